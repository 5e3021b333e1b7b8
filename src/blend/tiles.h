/* Maps with a byte for each tile of a picture. */
#pragma once

#include "blend/context.h"

#define CLS_GPU_GROUP 128 /* work-items */

typedef struct {
  gint width, height; /* of the picture */
  gint tile_width, tile_height;
  gint columns, rows;
  guint8 *marks; /* 0 is a tile without work */
} ClsTiles;

/* Unmarked tiles of CLS_TILE pixels a side. */
ClsTiles *cls_tiles_new (gint width, gint height);
ClsTiles *cls_tiles_new_shaped (gint width, gint height, gint tile_width, gint tile_height);
void cls_tiles_free (ClsTiles *tiles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsTiles, cls_tiles_free)

#define CLS_MARK(tiles, column, row) ((tiles)->marks[(gsize) (row) * (tiles)->columns + (column)])
#define CLS_FOR_TILES(tiles, column, row)            \
  for (gint row = 0; (row) < (tiles)->rows; (row)++) \
    for (gint column = 0; (column) < (tiles)->columns; (column)++)

/* A tile's pixels within the picture. */
ClsRect cls_tiles_rect (const ClsTiles *tiles, gint column, gint row);
/* Adds @mark to every tile that touches @rect. */
void cls_tiles_mark (ClsTiles *tiles, ClsRect rect, guint8 mark);
/* Of the marked tiles; empty where there is none. */
ClsRect cls_tiles_bounds (const ClsTiles *tiles);

/* How one map's picture lies on another's. */
typedef struct {
  double scale_x, scale_y; /* the other's pixels in one of its own; 0 counts as 1 */
  gint margin_x, margin_y; /* in the other's pixels */
  gboolean wraps;
} ClsTileView;

/* Sets to 1 each tile of @to that lies within the margin of a marked tile of @from. */
void cls_tiles_mark_near (ClsTiles *to, const ClsTiles *from, const ClsTileView *view);

ClsRect cls_rect_intersect (ClsRect a, ClsRect b);
gboolean cls_rect_is_empty (ClsRect rect);
