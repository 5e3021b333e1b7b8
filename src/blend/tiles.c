#include "blend/tiles.h"

#include <math.h>

ClsTiles *
cls_tiles_new_shaped (gint width, gint height, gint tile_width, gint tile_height)
{
  ClsTiles *tiles = g_new (ClsTiles, 1);

  *tiles = (ClsTiles){width, height, tile_width, tile_height, CLS_DIV_UP (width, tile_width),
      CLS_DIV_UP (height, tile_height), NULL};
  tiles->marks = g_malloc0_n (tiles->rows, tiles->columns);
  return tiles;
}

ClsTiles *
cls_tiles_new (gint width, gint height)
{
  return cls_tiles_new_shaped (width, height, CLS_TILE, CLS_TILE);
}

void
cls_tiles_free (ClsTiles *tiles)
{
  if (tiles)
    g_free (tiles->marks);
  g_free (tiles);
}

ClsRect
cls_rect_intersect (ClsRect a, ClsRect b)
{
  return (ClsRect){MAX (a.x0, b.x0), MAX (a.y0, b.y0), MIN (a.x1, b.x1), MIN (a.y1, b.y1)};
}

gboolean
cls_rect_is_empty (ClsRect rect)
{
  return rect.x0 >= rect.x1 || rect.y0 >= rect.y1;
}

ClsRect
cls_tiles_rect (const ClsTiles *tiles, gint column, gint row)
{
  gint x = column * tiles->tile_width, y = row * tiles->tile_height;

  return (ClsRect){
      x, y, MIN (x + tiles->tile_width, tiles->width), MIN (y + tiles->tile_height, tiles->height)};
}

/* The columns and rows that @rect touches. */
static ClsRect
touched (const ClsTiles *tiles, ClsRect rect)
{
  rect = cls_rect_intersect (rect, (ClsRect){0, 0, tiles->width, tiles->height});
  if (cls_rect_is_empty (rect))
    return (ClsRect){0};
  return (ClsRect){rect.x0 / tiles->tile_width, rect.y0 / tiles->tile_height,
      CLS_DIV_UP (rect.x1, tiles->tile_width), CLS_DIV_UP (rect.y1, tiles->tile_height)};
}

void
cls_tiles_mark (ClsTiles *tiles, ClsRect rect, guint8 mark)
{
  rect = touched (tiles, rect);
  for (gint row = rect.y0; row < rect.y1; row++)
    for (gint column = rect.x0; column < rect.x1; column++)
      CLS_MARK (tiles, column, row) |= mark;
}

ClsRect
cls_tiles_bounds (const ClsTiles *tiles)
{
  ClsRect bounds = {tiles->width, tiles->height, 0, 0};

  CLS_FOR_TILES (tiles, column, row) {
    if (CLS_MARK (tiles, column, row)) {
      ClsRect rect = cls_tiles_rect (tiles, column, row);

      bounds = (ClsRect){MIN (bounds.x0, rect.x0), MIN (bounds.y0, rect.y0),
          MAX (bounds.x1, rect.x1), MAX (bounds.y1, rect.y1)};
    }
  }
  return bounds;
}

void
cls_tiles_mark_near (ClsTiles *to, const ClsTiles *from, const ClsTileView *view)
{
  const gsize stride = from->columns + 1;
  const double scale_x = view->scale_x > 0 ? view->scale_x : 1,
               scale_y = view->scale_y > 0 ? view->scale_y : 1;
  /* The number of marks above and left of each corner. */
  g_autofree guint *sums = g_new0 (guint, stride * (from->rows + 1));

#define SUM(column, row) sums[(row) *stride + (column)]
  CLS_FOR_TILES (from, column, row)
    SUM (column + 1, row + 1) = SUM (column, row + 1) + SUM (column + 1, row) - SUM (column, row) +
                                (CLS_MARK (from, column, row) != 0);

  CLS_FOR_TILES (to, column, row) {
    const ClsRect own = cls_tiles_rect (to, column, row);

    for (gint turn = -view->wraps; turn <= view->wraps; turn++) {
      const gint x = turn * from->width;
      const ClsRect near = touched (from, (ClsRect){x + (gint) (own.x0 * scale_x) - view->margin_x,
                                              (gint) (own.y0 * scale_y) - view->margin_y,
                                              x + (gint) (own.x1 * scale_x) + view->margin_x,
                                              (gint) (own.y1 * scale_y) + view->margin_y});

      if (SUM (near.x1, near.y1) + SUM (near.x0, near.y0) !=
          SUM (near.x0, near.y1) + SUM (near.x1, near.y0))
        CLS_MARK (to, column, row) = 1;
    }
  }
#undef SUM
}
