/* Moves a picture by a field that is given at the corners of its tiles. */
#ifndef PARALLAX_MOVE_H
#define PARALLAX_MOVE_H

#include "sample.h"

/* Interpolation blurs most halfway between two pixels. The weights are this much steeper than
 * linear ones, so a position within a quarter of a pixel is taken as on it. */
#define STEEPNESS 2

/* Where the pixels at a tile's corners come from, less where they are: x and y of the left corner,
 * then of the right one. */
typedef struct {
  float4 above, below;
} Moves;

/* For the tile of pixel (x, y). */
INLINE Moves
load_moves (__global const float2 *restrict moves, int stride, int x, int y)
{
  moves += (uint) y / CLS_TILE * stride + (uint) x / CLS_TILE;
  return (Moves){(float4) (moves[0], moves[1]), (float4) (moves[stride], moves[stride + 1])};
}

INLINE bool
is_still (Moves moves)
{
  const int4 bits = as_int4 (moves.above) | as_int4 (moves.below);

  return ((bits.x | bits.y | bits.z | bits.w) & INT_MAX) == 0;
}

/* The canvas pixel of each lane, from the block's first. */
INLINE vfloat
run_pixels (bool chroma)
{
  return TO_FLOAT (chroma ? lane_pixels (2) * 2 : lane_pixels (CH));
}

/* The result counts 1 / WHOLE pixels. */
INLINE vfloat
steepen (vfloat at)
{
  const vfloat pixel = TO_FLOAT (nearest (at - 0.5f));
  const vfloat part = (at - pixel - 0.5f) * STEEPNESS + 0.5f, above = MOST (part, (vfloat) 0);

  return (pixel + LEAST (above, (vfloat) 1)) * WHOLE;
}

/* The block at canvas pixel (x, y). */
INLINE Block
move_block (SRC_FRAME (f), ClsPlace place, int2 size, Moves moves, int x, int y)
{
  Block block;

  FOR_RUNS (r) {
    const bool chroma = r >= 2;
    const int row = y + (chroma ? r - 2 : r);
    const float4 ends =
        moves.above + (moves.below - moves.above) * ((uint) row % CLS_TILE * (1.0f / CLS_TILE));
    const vfloat across = (run_pixels (chroma) + (float) ((uint) x % CLS_TILE)) * (1.0f / CLS_TILE);
    const vfloat from_x = run_pixels (chroma) + (x - place.x + ends.x) + (ends.z - ends.x) * across;
    const vfloat from_y = (row - place.y + ends.y) + (ends.w - ends.y) * across;

    block.run[r] = round_sample (sample_run (PASS_FRAME (f), chroma, layer_size (size, chroma),
        steepen (from_x * layer_scale (chroma).x), steepen (from_y * layer_scale (chroma).y)));
  }
  return block;
}

#if HOST_MEMORY

/* A smooth field moves a tile almost as one piece. A CPU then need not gather each sample: it loads
 * whole runs at the few offsets that occur, and weighs them. */
#define MOST_TAPS 20
#define FINE 10 /* fractional bits of an offset, which is under MOST_TAPS */

/* In one layer's pixels. */
typedef struct {
  int2 first;  /* the first tap of the tile's first pixel */
  int2 count;  /* of the taps, in x and in y */
  Moves moves; /* from the first tap */
} Taps;

/* @origin is the tile's first pixel in the picture. */
INLINE Taps
find_taps (Moves moves, bool chroma, int2 origin)
{
  const float2 scale = layer_scale (chroma);
  const int2 sub = chroma ? (int2) (1, SUB_Y) : (int2) 0;
  const float2 odd = CONVERT (float, 2, origin &sub);
  const float4 above = (moves.above + odd.xyxy) * scale.xyxy,
               below = (moves.below + odd.xyxy) * scale.xyxy;
  const float4 least = LEAST (above, below), most = MOST (above, below);
  /* Conversion rounds down from above 0. */
  const float reach = 0.5f + 0.5f / STEEPNESS, lift = 4096;
  const int2 first = CONVERT (int, 2, LEAST (least.lo, least.hi) + (lift + 1 - reach)) - (int) lift;
  const int2 last = CONVERT (int, 2, MOST (most.lo, most.hi) + (lift + reach)) - (int) lift;
  const float2 start = CONVERT (float, 2, first);

  return (Taps){
      (origin >> sub) + first, last - first + 1, {above - start.xyxy, below - start.xyxy}};
}

INLINE bool
taps_fit (Taps taps, bool chroma, int2 size)
{
  const int2 end = taps.first + taps.count - 1 + layer_size ((int2) CLS_TILE, chroma);

  size = layer_size (size, chroma);
  return taps.count.x * taps.count.y <= MOST_TAPS && taps.first.x >= 0 && taps.first.y >= 0 &&
         end.x <= size.x && end.y <= size.y;
}

/* The weight of the next tap at a position @past one. Both have FINE fractional bits. */
INLINE vcode
passed (vcode past)
{
  const code rise = (1 << FINE) / STEEPNESS, flat = ((1 << FINE) - rise) / 2;

  return within (past - flat, (vcode) 0, (vcode) rise) * (vcode) STEEPNESS;
}

/* Writes a column of runs, from pixel @left of the tile, to @out. */
INLINE void
move_column (SRC_FRAME (f), bool chroma, Taps taps, int left, vcode *restrict out)
{
  const int rows = chroma ? CLS_TILE >> SUB_Y : CLS_TILE;
  const vfloat across = (run_pixels (chroma) + (float) left) * (1.0f / CLS_TILE);
  const float4 top = taps.moves.above * (1 << FINE),
               fall = (taps.moves.below - taps.moves.above) * ((1 << FINE) / rows);
#define ACROSS(from, to) TO_CODE (nearest ((from) + ((to) - (from)) * across))
  const vcode fall_x = ACROSS (fall.x, fall.z), fall_y = ACROSS (fall.y, fall.w);
  vcode at_x = ACROSS (top.x, top.z), at_y = ACROSS (top.y, top.w);
  const int x = taps.first.x + (chroma ? left / 2 : left);

#define TAP(i, j)                                                         \
  (chroma ? load_chroma (PASS_FRAME (f), x + (i), taps.first.y + v + (j)) \
          : load_run (PASS (f0), (x + (i)) * CH, taps.first.y + v + (j), VEC))
  FOR_ROLLED (v, 0, rows) {
    vcode sum = 0, above = 0;

    FOR_ROLLED (j, 0, taps.count.y) {
      vcode before = TAP (0, j), row = before << FRACTION, past = at_x;

      FOR_ROLLED (i, 1, taps.count.x) {
        const vcode next = TAP (i, j);

        row += (next - before) * (passed (past) >> (FINE - FRACTION));
        before = next;
        past -= (vcode) (1 << FINE);
      }
      sum = j ? sum + (mul_high (row - above, passed (at_y - (vcode) (code) ((j - 1) << FINE))
                                                  << (14 - FINE))
                          << 2)
              : row;
      above = row;
    }
    out[v] = round_sample (sum);
    at_x += fall_x;
    at_y += fall_y;
  }
}

/* The whole tile at pixel (x, y) of the output, and @origin of the picture. FALSE where its taps
 * are too many or leave the picture, or where it mixes clear pixels in. */
INLINE bool
move_tile (SRC_FRAME (f), int2 size, Moves moves, int2 origin, DST_FRAME (out), int x, int y)
{
  const Taps luma = find_taps (moves, false, origin), chroma = find_taps (moves, true, origin);

  if (!taps_fit (luma, false, size) || (CHROMA_ROWS && !taps_fit (chroma, true, size)))
    return false;

  FOR_ROLLED (column, 0, CLS_TILE / BLOCK_WIDTH) {
    vcode layers[2][CLS_TILE];

    move_column (PASS_FRAME (f), false, luma, column * BLOCK_WIDTH, layers[0]);
    if (CHROMA_ROWS)
      move_column (PASS_FRAME (f), true, chroma, column * BLOCK_WIDTH, layers[1]);
    FOR_ROLLED (v, 0, CLS_TILE / 2) {
      Block block;

      FOR_RUNS (r)
        block.run[r] = r < 2 ? layers[0][2 * v + r] : layers[1][CHROMA_ROWS * v + r - 2];
      if (is_translucent (block.run[0]) || is_translucent (block.run[1]))
        return false;
      prefetch_block (PASS_FRAME (f), luma.first.x + 64, luma.first.y + 2 * v);
      store_block_if (PASS_FRAME (out), 0, x + column * BLOCK_WIDTH, y + 2 * v, block, true);
    }
  }
  return true;
}

#endif

#endif
