/* Where the samples of a run lie in the camera. */
#ifndef WARP_POSITIONS_H
#define WARP_POSITIONS_H

#include "sample.h"

typedef struct {
  vfloat x, y;
} Positions;

/* Of run @r of the block at (left, top) of a tile, in 1 / WHOLE pixels of its layer from @corner,
 * plus @more. */
INLINE Positions
fitted_positions (__global const ClsWarpTile *restrict tile, float2 siting, float2 corner,
    float more, int r, int left, int top)
{
  const float2 scale = layer_scale (r >= 2) * WHOLE, origin = r >= 2 ? siting : (float2) 0;
  const vfloat u = TO_FLOAT (r >= 2 ? lane_pixels (2) * 2 : lane_pixels (CH)) + (left + origin.x);
  const float v = top + (r & 1) + origin.y;
  const float2 start =
      (TERM (at) - origin + v * (TERM (dv) + v * TERM (dvv))) * scale + (more - corner * WHOLE);
  const float2 slope = (TERM (du) + v * TERM (duv)) * scale, bend = TERM (duu) * scale;

  return (Positions){start.x + u * (slope.x + u * bend.x), start.y + u * (slope.y + u * bend.y)};
}

INLINE Positions
listed_positions (
    __global const ClsWarpTable *restrict table, float2 siting, int r, int left, int top)
{
#define LISTED(axis, i) \
  table->at[r >= 2][axis][top + (r & 1)][left + (r >= 2 ? (i) & ~1 : (i) / CH)]
#define LISTED_X(i) LISTED (0, i)
#define LISTED_Y(i) LISTED (1, i)
  const float2 scale = layer_scale (r >= 2) * WHOLE, origin = r >= 2 ? siting : (float2) 0;

  return (Positions){((vfloat) LANES (LISTED_X) - origin.x) * scale.x,
      ((vfloat) LANES (LISTED_Y) - origin.y) * scale.y};
}

#endif
