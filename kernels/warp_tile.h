/* The warp's path for a CPU: one layer of one tile that lies within the camera's picture. Positions
 * count from the corner of the tile's footprint, which lets them fit in shorts. */
#ifndef WARP_TILE_H
#define WARP_TILE_H

#include "sample.h"

#define FINE 7                /* fractional bits of a position */
#define LARGEST_FOOTPRINT 120 /* pixels; the change down a tile is kept doubled */

/* Where a tile lies in one layer of the camera, in that layer's pixels. */
typedef struct {
  float2 scale; /* from the camera's pixels */
  int2 corner, end;
} Footprint;

INLINE Footprint
find_footprint (__global const ClsWarpTile *tile, bool chroma)
{
  const float2 scale = chroma ? (float2) (0.5f, 1.0f / (1 << SUB_Y)) : (float2) 1;
  const float2 terms[5] = {
      TERM (du), TERM (dv), TERM (duv) * CLS_TILE, TERM (duu) * CLS_TILE, TERM (dvv) * CLS_TILE};
  float2 low = 0, high = 0;

  FOR_UNROLLED (i, 0, 5) {
    low += LEAST (terms[i], (float2) 0);
    high += MOST (terms[i], (float2) 0);
  }

  /* Room for the taps, the chroma's siting and rounding. */
  const float2 room = high - low + 1;

  return (Footprint){scale, CONVERT (int, 2, (TERM (at) + low * CLS_TILE - room) * scale + 4) - 4,
      CONVERT (int, 2, (TERM (at) + high * CLS_TILE + room) * scale) + 2};
}

INLINE bool
footprint_fits (Footprint foot, int2 size)
{
  return foot.corner.x >= 0 && foot.corner.y >= 0 && foot.end.x <= size.x && foot.end.y <= size.y &&
         foot.end.x - foot.corner.x < LARGEST_FOOTPRINT &&
         foot.end.y - foot.corner.y < LARGEST_FOOTPRINT;
}

INLINE void
prefetch_footprint (SRC_FRAME (f), bool chroma, Footprint foot)
{
  const int bytes = BYTES * (!chroma ? CH : PLANAR ? 1 : 2);

  FOR_ROLLED (y, foot.corner.y, LEAST (foot.end.y, foot.corner.y + LARGEST_FOOTPRINT)) {
    PREFETCH (
        chroma ? ADDRESS (f1, foot.corner.x * bytes, y) : ADDRESS (f0, foot.corner.x * bytes, y));
    PREFETCH (chroma ? ADDRESS (f1, foot.end.x * bytes, y) : ADDRESS (f0, foot.end.x * bytes, y));
    if (chroma && PLANAR)
      PREFETCH (ADDRESS (f2, foot.end.x * bytes, y));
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
sample_column (SRC_FRAME (f), bool chroma, __global const ClsWarpTile *tile, Footprint foot,
    float2 siting, float2 shift, int left, vcode *restrict out)
{
  const int step = chroma ? 1 << SUB_Y : 1, rows = CLS_TILE / step;
  const float2 origin = chroma ? siting : (float2) 0, start = origin + shift;
  const vfloat u = TO_FLOAT (chroma ? lane_pixels (2) * 2 : lane_pixels (CH)) + (left + start.x);
  const float2 at =
      (TERM (at) - origin + start.y * TERM (dv)) * foot.scale - CONVERT (float, 2, foot.corner);
  const float2 du = (TERM (du) + start.y * TERM (duv)) * foot.scale, duu = TERM (duu) * foot.scale;
  const float2 dv = (TERM (dv) + 2 * start.y * TERM (dvv)) * foot.scale * (2 * CLS_TILE),
               duv = TERM (duv) * foot.scale * (2 * CLS_TILE);
  const float2 dvv = TERM (dvv) * foot.scale * (float) (2 * CLS_TILE * step);

  const vshort top_x = to_fine (at.x + u * (du.x + u * duu.x)),
               top_y = to_fine (at.y + u * (du.y + u * duu.y));
  const vshort bend_x = to_fine (dvv.x), bend_y = to_fine (dvv.y);
  const Rows source = find_rows (PASS_FRAME (f), chroma, foot.corner.x, foot.corner.y);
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
warp_column (SRC_FRAME (f), bool chroma, __global const ClsWarpTile *tile, Footprint foot,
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
