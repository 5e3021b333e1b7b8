/* The places at which the cameras' colours are compared. */
#pragma once

#include "blend/coverage.h"

typedef struct {
  guint n_cameras;
  GArray *probes[CLS_MAX_CAMERAS];  /* of ClsProbe */
  GArray *overlaps;                 /* of ClsOverlap */
  gint n_pairs;                     /* of slots */
  float priors[CLS_MAX_CAMERAS][3]; /* logarithms of the gains to start from; their sum is 0 */
} ClsProbes;

/* Both cameras' probes are in canvas pixels, within @area. */
void cls_probes_init_pair (ClsProbes *self, ClsRect area);
/* Each camera's probes are in its own pixels, all over its overlaps, also where the output does not
 * show them. A camera without a picture has no coverage. */
void cls_probes_init_rig (ClsProbes *self, const ClsLayout *layout, ClsCoverage *const *coverages);
void cls_probes_clear (ClsProbes *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsProbes, cls_probes_clear)
