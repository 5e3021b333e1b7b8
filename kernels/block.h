/* Blocks of a frame: two rows of VEC samples, and the chroma that goes with them.
 *
 * The host defines the format: BYTES, BITS and SHIFT of a sample; CH, the samples of a pixel in
 * plane 0; CHROMA_ROWS in a block (0, 1 or 2); PLANAR where U and V have a plane each; ALPHA_LANE,
 * the fourth byte's place, and HAS_ALPHA; and the codes BLACK and WHITE. ODD is 1 where a
 * picture may start or end on an odd pixel of the canvas.
 *
 * With PACKED, which needs HOST_MEMORY, a pixel is a word of plane 0: its luma, LUMA_SHIFT bits up,
 * and its U or V. */
#ifndef BLOCK_H
#define BLOCK_H

#include "runs.h"

#define SRC_FRAME(f) SRC (f##0), SRC (f##1), SRC (f##2)
#define DST_FRAME(f) DST (f##0), DST (f##1), DST (f##2)
#define PASS_FRAME(f) PASS (f##0), PASS (f##1), PASS (f##2)

#define BLOCK_WIDTH (VEC / CH)
#define RUNS (2 + CHROMA_ROWS)
#define MAX_CODE ((1 << BITS) - 1)
#define NEUTRAL (1 << (BITS - 1))
#define SUB_Y (CHROMA_ROWS == 1)

/* Runs 0 and 1 are layer 0; the others are layer 1, with U and V interleaved. */
typedef struct {
  vcode run[RUNS];
} Block;

#define FOR_RUNS(r) FOR_UNROLLED (r, 0, RUNS)

INLINE vcode
alpha_lanes (void)
{
#define IS_ALPHA(i) -(CH == 4 && (i) % 4 == ALPHA_LANE)
  return (vcode) LANES (IS_ALPHA);
}

/* Each lane gets its pixel's alpha. */
INLINE vcode
spread_alpha (vcode v)
{
#define ITS_ALPHA(i) lane (v, (i) / 4 * 4 + ALPHA_LANE)
  return (vcode) LANES (ITS_ALPHA);
}

INLINE vcode
black_run (int r)
{
  return r >= 2           ? (vcode) NEUTRAL
         : alpha_lanes () ? (vcode) (HAS_ALPHA ? 0 : MAX_CODE)
                          : (vcode) BLACK;
}

INLINE Block
black_block (void)
{
  Block block;

  FOR_RUNS (r)
    block.run[r] = black_run (r);
  return block;
}

INLINE code
load_sample (SRC (p), int x, int y)
{
  return BYTES == 1 ? load_u8 (PASS (p), x, y) : load_u16 (PASS (p), 2 * x, y) >> SHIFT & MAX_CODE;
}

/* @n samples from sample @x on, in the first lanes. */
INLINE vcode
load_run (SRC (p), int x, int y, int n)
{
  const int size = n * BYTES;
  const uchar16 bytes = size >= 16 ? load16 (PASS (p), x * BYTES, y)
                        : size == 8
                            ? (uchar16) (load8 (PASS (p), x * BYTES, y), (uchar8) 0)
                            : (uchar16) (load4 (PASS (p), x * BYTES, y), (uchar4) 0, (uchar8) 0);

#if BYTES == 1
  return TO_CODE (FIRST_LANES (bytes));
#else
  const uchar16 more = size == 32 ? load16 (PASS (p), x * BYTES + 16, y) : (uchar16) 0;
  const ushort16 words = (ushort16) (as_ushort8 (bytes), as_ushort8 (more));

  return TO_CODE (FIRST_LANES (words) >> SHIFT & (vushort) MAX_CODE);
#endif
}

/* A CPU narrows with saturation, so a limit here costs nothing, and takes in those before it. */
INLINE vcode
storable (vcode v)
{
  return CPU && BYTES == 1 ? within (v, (vcode) 0, (vcode) MAX_CODE) : v;
}

/* The counterpart, in a row that ends at sample @end. A GPU's buffer has room past that. */
INLINE void
store_run (DST (p), int x, int y, vcode v, int n, int end, bool whole)
{
  const int size = n * BYTES, left = whole || (!CPU && !IMAGES) ? size : (end - x) * BYTES;

#if BYTES == 1
  const uchar16 bytes = WIDEN (uchar, CONVERT (uchar, VEC, v)), more = 0;
#else
  const ushort16 words = WIDEN (ushort, CONVERT (ushort, VEC, v << SHIFT));
  const uchar16 bytes = as_uchar16 (words.lo), more = as_uchar16 (words.hi);
#endif

  x *= BYTES;
  if (left < LEAST (size, 16))
    store16_part (PASS (p), x, y, bytes, left);
  else if (size >= 16)
    store16 (PASS (p), x, y, bytes);
  else if (size == 8)
    store8 (PASS (p), x, y, bytes.lo);
  else
    store4 (PASS (p), x, y, bytes.s0123);

  if (size == 32 && left >= 32)
    store16 (PASS (p), x + 16, y, more);
  else if (size == 32 && left > 16)
    store16_part (PASS (p), x + 16, y, more, left - 16);
}

#if PACKED
ACCESS (vushort)

INLINE vcode
load_packed (SRC (p), bool chroma, int x, int y)
{
  const ushort shift = chroma ? 8 - LUMA_SHIFT : LUMA_SHIFT;

  return TO_CODE (READ (vushort, p, 2 * x, y) >> shift & (vushort) MAX_CODE);
}

INLINE void
store_packed (DST (p), int x, int y, vcode luma, vcode chroma, int end, bool whole)
{
  const vushort words = CONVERT (ushort, VEC, luma << LUMA_SHIFT | chroma << (8 - LUMA_SHIFT));

  if (whole || x + VEC <= end)
    WRITE (vushort, p, 2 * x, y) = words;
  else
    FOR_ROLLED (i, 0, end - x)
      WRITE (ushort, p, 2 * (x + i), y) = lane (words, i);
}
#endif

/* From chroma pixel @x on. */
INLINE vcode
load_chroma (SRC_FRAME (f), int x, int y)
{
#if HOST_MEMORY && PLANAR && BYTES == 1 && VEC == 16
  /* Bytes take fewer shuffles than codes do. */
  return TO_CODE (((uchar16) (load8 (PASS (f1), x, y), load8 (PASS (f2), x, y))).s08192a3b4c5d6e7f);
#endif
  if (PLANAR)
    return interleave (load_run (PASS (f1), x, y, HALF), load_run (PASS (f2), x, y, HALF), 0);
  return load_run (PASS (f1), 2 * x, y, VEC);
}

INLINE code
load_lane (SRC_FRAME (f), bool chroma, int lane, int x, int y)
{
  if (PACKED)
    return load_u8 (
        PASS (f0), chroma ? 4 * x + lane % 2 * 2 + !LUMA_SHIFT : 2 * x + !!LUMA_SHIFT, y);
  return !chroma    ? load_sample (PASS (f0), x * CH + lane % CH, y)
         : !PLANAR  ? load_sample (PASS (f1), x * 2 + lane % 2, y)
         : lane % 2 ? load_sample (PASS (f2), x, y)
                    : load_sample (PASS (f1), x, y);
}

#if HOST_MEMORY
RARE vcode
load_clamped (SRC_FRAME (f), bool chroma, int x, int y, int first, int last)
{
  union {
    vcode all;
    code at[VEC];
  } lanes;

  FOR_ROLLED (i, 0, VEC)
    lanes.at[i] = load_lane (
        PASS_FRAME (f), chroma, i, LEAST (MOST (x + (chroma ? i / 2 : i / CH), first), last), y);
  return lanes.all;
}
#endif

/* A run of one layer. Rows outside @rect repeat its edge, and lanes outside it hold anything. */
INLINE vcode
load_layer (SRC_FRAME (f), bool chroma, int x, int y, ClsRect rect, bool whole)
{
  y = LEAST (MOST (y, rect.y0), rect.y1 - 1);
#if HOST_MEMORY
  if (!whole && (x < rect.x0 || x + (chroma ? HALF : BLOCK_WIDTH) > rect.x1))
    return load_clamped (PASS_FRAME (f), chroma, x, y, rect.x0, rect.x1 - 1);
#endif
#if PACKED
  return load_packed (PASS (f0), chroma, chroma ? 2 * x : x, y);
#else
  return chroma ? load_chroma (PASS_FRAME (f), x, y) : load_run (PASS (f0), x * CH, y, VEC);
#endif
}

/* Twice the chroma halfway between pixel @x and the one @odd further on. */
INLINE vcode
load_between (SRC_FRAME (f), int x, int odd, int y, ClsRect rect, bool whole)
{
  const vcode left = load_layer (PASS_FRAME (f), true, x, y, rect, whole);
  const vcode right = load_layer (PASS_FRAME (f), true, x + odd, y, rect, whole);
  const vint pixels = lane_pixels (2) + x;

  if (whole)
    return left + right;
  return (TO_CODE (pixels < rect.x0) ? right : left) +
         (TO_CODE (pixels + odd >= rect.x1) ? left : right);
}

/* The block at canvas pixel (x, y), with y even, which touches the columns that the picture sees.
 * Its chroma starts at the next even x. One that is @whole lies within those columns, by 2 * ODD.
 */
INLINE Block
load_block_if (SRC_FRAME (f), ClsPlace place, int x, int y, bool whole)
{
  const ClsRect rect = {place.seen.x0 - place.x, place.seen.y0 - place.y, place.seen.x1 - place.x,
      place.seen.y1 - place.y};
  const ClsRect halved = {
      rect.x0 >> 1, rect.y0 >> SUB_Y, (rect.x1 + 1) >> 1, (rect.y1 + SUB_Y) >> SUB_Y};
  const int left = x - place.x, top = y - place.y;
  Block block;

  FOR_RUNS (r) {
    const int column = (left + (ODD & x)) >> 1, row = (top + r - 2) >> SUB_Y;

    if (r < 2) {
      block.run[r] = load_layer (PASS_FRAME (f), false, left, top + r, rect, whole);
      /* The gain of a chroma sample goes by both of its pixels. */
      if (ODD && CHROMA_ROWS && !whole)
        block.run[r] =
            TO_CODE (lane_pixels (1) + left < rect.x0 || lane_pixels (1) + left >= rect.x1)
                ? swap_pairs (block.run[r])
                : block.run[r];
    } else if (!ODD) {
      block.run[r] = load_layer (PASS_FRAME (f), true, column, row, halved, whole);
    } else {
      /* Where the chroma grids are half a sample apart, the neighbours are averaged. */
      block.run[r] = (load_between (PASS_FRAME (f), column, place.x & 1, row, halved, whole) +
                         load_between (PASS_FRAME (f), column, place.x & 1, row + (place.y & SUB_Y),
                             halved, whole) +
                         (vcode) 2) >>
                     2;
    }
  }
  return block;
}

INLINE Block
load_block (SRC_FRAME (f), ClsPlace place, int x, int y)
{
  return load_block_if (PASS_FRAME (f), place, x, y, false);
}

/* Asks for the block at pixel (x, y) of the frame itself, which may lie outside it. */
INLINE void
prefetch_block (SRC_FRAME (f), int x, int y)
{
  FOR_RUNS (r) {
    if (r < 2)
      PREFETCH (ADDRESS (f0, x * CH * BYTES << PACKED, y + r));
    else if (!PACKED)
      PREFETCH (ADDRESS (f1, (x >> PLANAR) * BYTES, (y >> SUB_Y) + r - 2));
    if (r >= 2 && PLANAR)
      PREFETCH (ADDRESS (f2, (x >> 1) * BYTES, (y >> SUB_Y) + r - 2));
  }
}

/* x is a multiple of the block's width. One that is @whole lies within the frame. */
INLINE void
store_block_if (DST_FRAME (f), int2 size, int x, int y, Block block, bool whole)
{
  const int chroma_width = (size.x + 1) / 2;

  FOR_RUNS (r) {
    const vcode v = storable (block.run[r]);
    const int row = r < 2 ? y + r : (y >> SUB_Y) + r - 2;

    if (!whole && (r & 1) && y + 1 >= size.y)
      continue;
#if PACKED
    if (r < 2)
      store_packed (PASS (f0), x, row, v, block.run[r + 2], chroma_width * 2, whole);
#else
    if (r < 2) {
      store_run (PASS (f0), x * CH, row, v, VEC, size.x * CH, whole);
#if HOST_MEMORY && PLANAR && BYTES == 1 && VEC == 16
    } else if (whole) {
      const uchar16 bytes = CONVERT (uchar, 16, v);

      store8 (PASS (f1), x >> 1, row, bytes.even);
      store8 (PASS (f2), x >> 1, row, bytes.odd);
#endif
    } else if (PLANAR) {
      store_run (PASS (f1), x >> 1, row, take (v, v, 0, 2, 1), HALF, chroma_width, whole);
      store_run (PASS (f2), x >> 1, row, take (v, v, 1, 2, 1), HALF, chroma_width, whole);
    } else {
      store_run (PASS (f1), x, row, v, VEC, chroma_width * 2, whole);
    }
#endif
  }
}

INLINE void
store_block (DST_FRAME (f), int2 size, int x, int y, Block block)
{
  store_block_if (PASS_FRAME (f), size, x, y, block, false);
}

/* A bit for each pixel of a block's two rows. */
#define ALL_PIXELS ((1u << BLOCK_WIDTH) - 1)

/* -1 in each lane of run @r that has a bit set. A chroma sample needs just one of its pixels. */
INLINE vcode
lanes_set (uint2 bits, int r)
{
#define LANE_BITS(i) (code) (r < 2 ? 1 << (i) / CH : 3 << ((i) & ~1))
  const uint row = r == 2 && SUB_Y ? bits.x | bits.y : r & 1 ? bits.y : bits.x;

  return ((vcode) (code) row & (vcode) LANES (LANE_BITS)) != (vcode) 0;
}

/* From a bitmap of the canvas, which is @stride tiles wide and has a short for each row of each. */
INLINE uint2
load_bits (__global const ushort *bits, int stride, int x, int y)
{
  bits += ((uint) y / CLS_TILE * stride + (uint) x / CLS_TILE) * CLS_TILE + (uint) y % CLS_TILE;
  return (uint2) (bits[0], bits[1]) >> (uint) x % CLS_TILE & ALL_PIXELS;
}

#endif
