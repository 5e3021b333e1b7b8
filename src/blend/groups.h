/* Which of a rig's cameras are joined at once, and in what order. */
#pragma once

#include "blend/coverage.h"

typedef struct {
  guint count, least;               /* no way to form them has fewer than the least */
  guint32 cameras[CLS_MAX_CAMERAS]; /* a bit for each; those of a group share no tile */
  gboolean is_notched;              /* three cameras come together at the edge of what all see */
} ClsGroups;

/* @cameras has a bit for each that may have a picture. */
ClsGroups cls_groups_form (const ClsCanvas *canvas, ClsCoverage *const *coverages, guint32 cameras);
