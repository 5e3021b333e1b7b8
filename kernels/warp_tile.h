/* The warp's path for a CPU: one layer of one tile that lies within the camera's picture. Positions
 * count from the corner of the tile's footprint, which lets them fit in shorts. */
#ifndef WARP_TILE_H
#define WARP_TILE_H

#include "sample.h"

#define FINE 7                /* fractional bits of a position */
#define LARGEST_FOOTPRINT 120 /* pixels; the change down a tile is kept doubled */

INLINE bool
footprint_fits (ClsFootprint foot)
{
  return foot.width && foot.width < LARGEST_FOOTPRINT && foot.height < LARGEST_FOOTPRINT;
}

INLINE void
prefetch_footprint (SRC_FRAME (f), bool chroma, ClsFootprint foot)
{
  const Rows rows = find_rows (PASS_FRAME (f), chroma, foot.x, foot.y);

  FOR_ROLLED (y, 0, LEAST (foot.height, LARGEST_FOOTPRINT)) {
    PREFETCH (rows.start[0] + y * rows.stride[0]);
    PREFETCH (rows.start[1] + y * rows.stride[1] + foot.width * PLANE_CHANNELS (chroma) * BYTES);
  }
}

INLINE vshort
to_fine (vfloat v)
{
  return TO_SHORT (nearest (v * (1 << FINE)));
}

/* Writes a column of runs, from pixel @left of the tile, to @out, with
 * FRACTION fractional bits. @shift moves all samples, in pixels of the canvas. */
INLINE void
sample_column (SRC_FRAME (f), bool chroma, __global const ClsWarpTile *tile, ClsFootprint foot,
    float2 siting, float2 shift, int left, vcode *restrict out)
{
  const int step = chroma ? 1 << SUB_Y : 1, rows = CLS_TILE / step;
  const float2 origin = chroma ? siting : (float2) 0, start = origin + shift;
  const vfloat u = TO_FLOAT (chroma ? lane_pixels (2) * 2 : lane_pixels (CH)) + (left + start.x);
  const float2 at =
      (TERM (at) - origin + start.y * TERM (dv)) * layer_scale (chroma) - (float2) (foot.x, foot.y);
  const float2 du = (TERM (du) + start.y * TERM (duv)) * layer_scale (chroma),
               duu = TERM (duu) * layer_scale (chroma);
  const float2 dv = (TERM (dv) + 2 * start.y * TERM (dvv)) * layer_scale (chroma) * (2 * CLS_TILE),
               duv = TERM (duv) * layer_scale (chroma) * (2 * CLS_TILE);
  const float2 dvv = TERM (dvv) * layer_scale (chroma) * (float) (2 * CLS_TILE * step);

  const vshort top_x = to_fine (at.x + u * (du.x + u * duu.x)),
               top_y = to_fine (at.y + u * (du.y + u * duu.y));
  const vshort bend_x = to_fine (dvv.x), bend_y = to_fine (dvv.y);
  const Rows source = find_rows (PASS_FRAME (f), chroma, foot.x, foot.y);
  vshort fall_x = to_fine (dv.x + u * duv.x), fall_y = to_fine (dv.y + u * duv.y), down = 0;
  vshort across[CLS_TILE], between[CLS_TILE];
  Offsets offsets[CLS_TILE];

  /* The offsets go through memory, from which single ones are cheaper to take than from a register.
   */
  FOR_ROLLED (v, 0, rows) {
    const vshort x = top_x + mul_high (fall_x, down), y = top_y + mul_high (fall_y, down);

    offsets[v] = find_offsets (source, chroma, x >> FINE, y >> FINE);
    across[v] = (x & (vshort) ((1 << FINE) - 1)) >> (FINE - FRACTION);
    between[v] = (y & (vshort) ((1 << FINE) - 1)) << (14 - FINE);
    fall_x += bend_x;
    fall_y += bend_y;
    down += (vshort) (short) (32768 / rows);
  }
  FOR_ROLLED (v, 0, rows)
    out[v] = interpolate (gather (source, chroma, &offsets[v], 0),
        gather (source, chroma, &offsets[v], 1), across[v], between[v]);
}

/* The same as codes, over all of the tile's taps. */
INLINE void
warp_column (SRC_FRAME (f), bool chroma, __global const ClsWarpTile *tile, ClsFootprint foot,
    float2 siting, int left, vcode *restrict out)
{
  const int rows = chroma ? CLS_TILE >> SUB_Y : CLS_TILE,
            taps = SHRINKS ? tile->taps_u * tile->taps_v : 1;
  const float2 pixel = chroma ? (float2) (2, 1 << SUB_Y) : (float2) 1,
               count = (float2) (tile->taps_u, tile->taps_v);
  vint sums[CLS_TILE];
  vcode samples[CLS_TILE];

  FOR_ROLLED (tap, 0, taps) {
    const float2 shift =
        taps == 1
            ? (float2) 0
            : (((float2) (tap % tile->taps_u, tap / tile->taps_u) + 0.5f) / count - 0.5f) * pixel;

    sample_column (PASS_FRAME (f), chroma, tile, foot, siting, shift, left, samples);
    if (taps > 1)
      FOR_ROLLED (v, 0, rows)
        sums[v] = TO_INT (samples[v]) + (tap ? sums[v] : (vint) 0);
  }
  if (taps > 1)
    FOR_ROLLED (v, 0, rows)
      out[v] = mean_sample (sums[v], taps);
  else
    FOR_UNROLLED (v, 0, rows)
      out[v] = round_sample (samples[v]);
}

#endif
