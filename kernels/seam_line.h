/* Where a join's seam is in this frame. RIG is as in side.h. */
#ifndef SEAM_LINE_H
#define SEAM_LINE_H

#include "runs.h"

#define FAR 1e6f

/* How many pixels towards B the seam has moved, at a fractional row. A row's middle is a whole
 * number, and @path is for its lower edge. */
INLINE float
seam_offset (ClsJoinInfo join, __global const float *restrict path, float row)
{
  if (!join.seam_rows)
    return 0;

  const float last = join.seam_rows - 1, above = MOST (row - 0.5f, 0.0f),
              inside = LEAST (above, last);
  const int i = (int) inside;

  return path[i] + (path[i + 1] - path[i]) * (inside - i);
}

/* CLS_MERGE_A or CLS_MERGE_B where all of the tile at (x, y) is on that side of the seam; else 0.
 */
INLINE int
tile_side (ClsJoinInfo join, __global const float *restrict path,
    __global const float2 *restrict field, int x, int y)
{
#if RIG
  field += (uint) y / CLS_TILE * join.field_stride + (uint) x / CLS_TILE;

  const float4 above = vload4 (0, (__global const float *) field),
               below = vload4 (0, (__global const float *) (field + join.field_stride));
  const float4 least = LEAST (above, below), most = MOST (above, below);
  const float2 low = LEAST (least.lo, least.hi), high = MOST (most.lo, most.hi);
#else
  const float2 low = (float2) (join.seam_x - x - CLS_TILE, y * join.cell_scale - 0.5f);
  const float2 high = (float2) (join.seam_x - x, (y + CLS_TILE - 1) * join.cell_scale - 0.5f);
#endif
  float back = join.seam_rows ? FAR : 0, on = -back;

  for (int t = MOST ((int) (low.y - 0.5f), 0);
       t <= LEAST ((int) (high.y + 0.5f), join.seam_rows - 1); t++) {
    back = LEAST (back, path[t]);
    on = MOST (on, path[t]);
  }
  return (low.x + back - 1) * join.fade >= 0.5f   ? CLS_MERGE_A
         : (high.x + on + 1) * join.fade <= -0.5f ? CLS_MERGE_B
                                                  : 0;
}

#endif
