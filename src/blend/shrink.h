/* Halves a camera's picture, again and again, for the tiles that would else need many taps. */
#pragma once

#include "blend/coverage.h"

typedef struct ClsShrink ClsShrink;

/* The coverage outlives it. */
ClsShrink *cls_shrink_new (const ClsContext *context, const ClsCoverage *coverage, GError **error);
void cls_shrink_free (ClsShrink *self);

/* @pictures starts with the camera's, and gets each half in turn. */
gboolean cls_shrink_run (ClsShrink *self, const ClsFrame **pictures, GError **error);
