/* What the two pictures of a rig's join see, and the straight seam between them: the line that is
 * as far from what A alone sees as from what B alone sees. */
#pragma once

#include "blend/coverage.h"

/* The marks of a tile. */
#define CLS_SEEN_BY_A 1 /* it has a pixel that A alone sees */
#define CLS_SEEN_BY_B 2
#define CLS_SEEN_BY_BOTH 4
#define CLS_SEEN_BY_NONE 8

typedef struct {
  ClsTiles *tiles;
  gboolean wraps;
  gsize bits_plane;
  guint16 *bits; /* A's bitmap and then B's, with a short for each row of each tile */
  /* For each corner of the tiles, the distance to the seam, which is positive on A's side, and the
   * nearest of the seam's rows. */
  cl_float2 *corners;
} ClsField;

#define CLS_CORNER(field, column, row) \
  (&(field)->corners[(gsize) (row) * ((field)->tiles->columns + 1) + (column)])

/* @sides has a bit for each camera of A, and of B. The rows are left at 0. */
ClsField *cls_field_new (
    const ClsCanvas *canvas, ClsCoverage *const *coverages, const guint32 sides[2]);
void cls_field_free (ClsField *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsField, cls_field_free)

/* The tiles of @within to which an overlap leads without crossing a gap. */
ClsTiles *cls_field_connect (const ClsField *self, const ClsTiles *within);

/* Brings @x onto a canvas that wraps; FALSE for a point that is not on the canvas. */
gboolean cls_field_holds (const ClsField *self, float *x, float y);
gboolean cls_field_both_see (const ClsField *self, float x, float y);
/* Every pixel within @margin of one of the canvas, as far as the canvas goes. */
gboolean cls_field_both_see_around (const ClsField *self, gint x, gint y, gint margin);
/* Interpolated; a point off the canvas counts as on its edge. */
float cls_field_distance (const ClsField *self, float x, float y);
