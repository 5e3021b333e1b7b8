/* The warp's path for a GPU, for a tile with one tap that lies within the camera's picture. Its
 * footprint is copied to local memory first: neighbouring work-items read different rows of a
 * slanted camera, which the cache would serve one at a time. */
#ifndef WARP_PATCH_H
#define WARP_PATCH_H

#include "warp_positions.h"

/* A row has a word to spare for its alignment, which also spreads a column over the banks. */
#define PITCH(chroma) ((CLS_PATCH_SIDE >> (chroma)) * PLANE_CHANNELS (chroma) * BYTES / 4 + 1)
#define PATCH_ROWS(chroma) (CLS_PATCH_SIDE >> ((chroma) &SUB_Y))

#define CHROMA_PATCH_ROWS (CHROMA_ROWS ? PATCH_ROWS (1) : 1)
#define PATCH_WORDS (PATCH_ROWS (0) * PITCH (0) + (1 + PLANAR) * CHROMA_PATCH_ROWS * PITCH (1))

typedef struct {
  uint luma[PATCH_ROWS (0) * PITCH (0)];
  uint chroma[1 + PLANAR][CHROMA_PATCH_ROWS * PITCH (1)];
  /* Each patch starts a tile's width further along the banks, as its neighbours read at once. */
  uint gap[32 - (PATCH_WORDS - CLS_TILE * CH * BYTES / 4) % 32];
} Patch;

/* Member @me of a team copies every eighth word of every fourth row. The loads of a column are all
 * under way at once. */
INLINE void
stage_plane (SRC (p), bool chroma, ClsFootprint foot, __local uint *words, int me)
{
  const int size = PLANE_CHANNELS (chroma) * BYTES, left = foot.x * size & ~3, row = me >> 3;
  const int count = ((foot.x + foot.width) * size - left + 3) >> 2;

  FOR_ROLLED_BY (i, me & 7, count, 8) {
    uint loaded[CLS_PATCH_SIDE / 4] = {0};
#if IMAGES
#define WORD_BELOW(rows) as_uint (load4a (PASS (p), left + 4 * i, foot.y + row + (rows)))
#else
    __global const uint *first = (__global const uint *) ADDRESS (p, left + 4 * i, foot.y + row);
#define WORD_BELOW(rows) first[(rows) / 4 * p_at.y]
#endif

    FOR_UNROLLED (k, 0, CLS_PATCH_SIDE / 4)
      if (4 * k < PATCH_ROWS (chroma) && 4 * k < foot.height - row)
        loaded[k] = WORD_BELOW (4 * k);
    FOR_UNROLLED (k, 0, CLS_PATCH_SIDE / 4)
      if (4 * k < PATCH_ROWS (chroma))
        words[(row + 4 * k) * PITCH (chroma) + i] = loaded[k];
  }
}

INLINE void
stage_tile (SRC_FRAME (f), __global const ClsWarpTile *tile, __local Patch *patch, int me)
{
  stage_plane (PASS (f0), false, tile->footprints[0], patch->luma, me);
  if (CHROMA_ROWS)
    stage_plane (PASS (f1), true, tile->footprints[1], patch->chroma[0], me);
  if (PLANAR)
    stage_plane (PASS (f2), true, tile->footprints[1], patch->chroma[PLANAR], me);
}

/* Run @r of the block at (left, top) of a tile, as codes. */
INLINE vcode
sample_staged (__local const Patch *patch, __global const ClsWarpTile *restrict tile, float2 siting,
    int r, int left, int top)
{
  const bool chroma = r >= 2;
  const ClsFootprint foot = tile->footprints[chroma];
  const int ch = PLANE_CHANNELS (chroma), size = ch * BYTES, zero = as_int (ROUNDER) >> FRACTION;
  /* With the rounder added, a position's low bits are its fixed-point form. */
  const Positions at = fitted_positions (
      tile, siting, (float2) (foot.x & ~(4 / size - 1), foot.y), ROUNDER, r, left, top);
  const vint column = CAT (as_int, VEC) (at.x), row = CAT (as_int, VEC) (at.y);
  const vint offset =
      ((row >> FRACTION) - zero) * (4 * PITCH (chroma)) + ((column >> FRACTION) - zero) * size;
  Neighbours rows[2];

#define STAGED(i, right)                                                                  \
  CHANNEL_AT (__local,                                                                    \
      (__local const uchar *) ((chroma ? patch->chroma[(i) % 2 * PLANAR] : patch->luma) + \
                               below * PITCH (chroma)) +                                  \
          lane (offset, i) + (right) *size,                                               \
      (i) % ch, ch)
#define STAGED_LEFT(i) STAGED (i, 0)
#define STAGED_RIGHT(i) STAGED (i, 1)
  FOR_UNROLLED (below, 0, 2)
    rows[below] = (Neighbours){(vcode) LANES (STAGED_LEFT), (vcode) LANES (STAGED_RIGHT)};
  return (weigh (rows[0], rows[1], column & (WHOLE - 1), row & (WHOLE - 1), WHOLE) +
             WHOLE * WHOLE / 2) >>
         2 * FRACTION;
}

#endif
