/* Where a join's parallax is measured and where its pictures may move. No OpenCL. */
#pragma once

#include "blend/join.h"
#include "parallax_types.h"

typedef struct {
  ClsTiles *tiles; /* of the canvas: those of which both pictures are at hand */
  ClsRect bounds;  /* of those tiles */
  ClsStripSize size;
  GArray *rows;   /* of ClsSeamRow; cell 0 is the strip's middle column */
  GArray *points; /* of ClsParallaxPoint */

  /* The corners of the tiles in the bounds are numbered by rows, with a margin all around. */
  gint first_corner, corner_stride, n_corners;
} ClsStrip;

/* FALSE where the overlap is too small to match; @self must be cleared even then. */
gboolean cls_strip_init (ClsStrip *self, const ClsJoinShape *shape);
void cls_strip_clear (ClsStrip *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsStrip, cls_strip_clear)
