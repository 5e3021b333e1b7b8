/* The positions of a column of runs in a tile, as a CPU steps down it. They count from the corner
 * of the tile's footprint, which lets them fit in shorts. */
#ifndef WARP_COLUMN_H
#define WARP_COLUMN_H

#include "sample.h"

#define FINE 7 /* fractional bits of a position */

#define LAYER_ROWS(chroma) (CLS_TILE >> ((chroma) &SUB_Y))

typedef struct {
  vshort top, fall, bend;
} Axis;

typedef struct {
  Axis x, y;
  vshort down; /* the part of the tile that is done, in 1 / 32768 */
} Column;

INLINE vshort
to_fine (vfloat v)
{
  return TO_SHORT (nearest (v * (1 << FINE)));
}

/* From pixel @left of the tile on. @shift moves all samples, in pixels of the canvas. */
INLINE Column
start_column (bool chroma, __global const ClsWarpTile *tile, float2 siting, float2 shift, int left)
{
  const ClsFootprint foot = tile->footprints[chroma];
  const int step = CLS_TILE / LAYER_ROWS (chroma);
  const float2 origin = chroma ? siting : (float2) 0, start = origin + shift;
  const vfloat u = TO_FLOAT (chroma ? lane_pixels (2) * 2 : lane_pixels (CH)) + (left + start.x);
  const float2 at =
      (TERM (at) - origin + start.y * TERM (dv)) * layer_scale (chroma) - (float2) (foot.x, foot.y);
  const float2 du = (TERM (du) + start.y * TERM (duv)) * layer_scale (chroma),
               duu = TERM (duu) * layer_scale (chroma);
  const float2 dv = (TERM (dv) + 2 * start.y * TERM (dvv)) * layer_scale (chroma) * (2 * CLS_TILE),
               duv = TERM (duv) * layer_scale (chroma) * (2 * CLS_TILE);
  const float2 dvv = TERM (dvv) * layer_scale (chroma) * (float) (2 * CLS_TILE * step);

#define AXIS(a)                                                                          \
  {                                                                                      \
    to_fine (at.a + u * (du.a + u * duu.a)), to_fine (dv.a + u * duv.a), to_fine (dvv.a) \
  }
  return (Column){AXIS (x), AXIS (y), 0};
}

/* Gives the next row's positions. */
INLINE void
step_column (Column *column, bool chroma, vshort *x, vshort *y)
{
  *x = column->x.top + mul_high (column->x.fall, column->down);
  *y = column->y.top + mul_high (column->y.fall, column->down);
  column->x.fall += column->x.bend;
  column->y.fall += column->y.bend;
  column->down += (vshort) (short) (32768 / LAYER_ROWS (chroma));
}

#endif
