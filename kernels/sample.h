/* Bilinear samples of a frame, at any position for each lane. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "block.h"

/* Weights and results have this many fractional bits, which fills a short. */
#define FRACTION (15 - BITS)
#define WHOLE (1 << FRACTION)

/* Each lane's sample, and that of the pixel to its right. */
typedef struct {
  vcode left, right;
} Neighbours;

#if CPU && !IMAGES

/* A CPU pays for each load, so one load takes all that two pixels hold. The rows are those of
 * @plane and @other for the even and odd lanes, at each lane's offset in bytes. */
INLINE Neighbours
gather (__global const uchar *plane, __global const uchar *other, const volatile int *at,
    const volatile int *other_at, int ch)
{
#define FETCH(type, i) \
  (((__global const type##_in_row *) ((i) % 2 && ch == 1 ? other + other_at[i] : plane + at[i]))->v)
#define FETCH_SHORT(i) FETCH (ushort, i)
#define FETCH_WORD(i) FETCH (uint, i)
#define WORDS(skip, by)                                                                   \
  (uint8) (FETCH_WORD (skip), FETCH_WORD (skip + by), FETCH_WORD (skip + 2 * by),         \
      FETCH_WORD (skip + 3 * by), FETCH_WORD (skip + 4 * by), FETCH_WORD (skip + 5 * by), \
      FETCH_WORD (skip + 6 * by), FETCH_WORD (skip + 7 * by))

  if (BYTES == 1 && ch == 1) {
    const ushort16 pairs = (ushort16) LANES (FETCH_SHORT);

    return (Neighbours){as_short16 (pairs & (ushort16) 255), as_short16 (pairs >> 8)};
  }
  if (BYTES == 1 && ch == 2) {
    const uint8 pairs = WORDS (0, 2);

    return (Neighbours){as_short16 ((pairs & 255) | (pairs & 0xff00) << 8),
        as_short16 ((pairs >> 16 & 255) | pairs >> 24 << 16)};
  }
  if (BYTES == 1) {
    const uint8 pairs =
        (uint8) (FETCH (uint2, 0), FETCH (uint2, 4), FETCH (uint2, 8), FETCH (uint2, 12));

    return (Neighbours){TO_CODE (as_uchar16 (pairs.even)), TO_CODE (as_uchar16 (pairs.odd))};
  }

  ushort16 left, right;

  if (ch == 1) {
    const uint8 even = WORDS (0, 2), odd = WORDS (1, 2);

    left = as_ushort16 ((even & 0xffff) | odd << 16);
    right = as_ushort16 (even >> 16 | (odd & 0xffff0000));
  } else {
    left = as_ushort16 (WORDS (0, 2));
    plane += 4;
    right = as_ushort16 (WORDS (0, 2));
  }
  return (Neighbours){as_short16 (left >> SHIFT & (ushort16) MAX_CODE),
      as_short16 (right >> SHIFT & (ushort16) MAX_CODE)};
}

INLINE void
fetch_rows (SRC_FRAME (f), bool chroma, vint x, vint y, Neighbours rows[2])
{
  const int ch = !chroma ? CH : PLANAR ? 1 : 2;
  const bool two = chroma && PLANAR;
  const uint2 at = chroma ? f1_at : f0_at, other_at = two ? f2_at : at;
  __global const uchar *plane = (chroma ? f1 : f0) + at.x, *other = two ? f2 + f2_at.x : plane;
  /* Reading the offsets back from memory is cheaper than taking them out of a register. */
  volatile union {
    vint all;
    int at[VEC];
  } offsets, other_offsets;

  offsets.all = y * (int) at.y + x * (ch * BYTES);
  if (two)
    other_offsets.all = y * (int) other_at.y + x * BYTES;
  FOR_UNROLLED (r, 0, 2)
    rows[r] = gather (plane + r * (long) at.y, other + r * (long) other_at.y, offsets.at,
        two ? other_offsets.at : offsets.at, ch);
}

#else

INLINE code
fetch_lane (SRC_FRAME (f), bool chroma, int i, int x, int y)
{
  return !chroma   ? load_sample (PASS (f0), x * CH + i % CH, y)
         : !PLANAR ? load_sample (PASS (f1), x * 2 + i % 2, y)
         : i % 2   ? load_sample (PASS (f2), x, y)
                   : load_sample (PASS (f1), x, y);
}

INLINE void
fetch_rows (SRC_FRAME (f), bool chroma, vint x, vint y, Neighbours rows[2])
{
#define FETCH_LEFT(i) fetch_lane (PASS_FRAME (f), chroma, i, lane (x, i), lane (y, i) + r)
#define FETCH_RIGHT(i) fetch_lane (PASS_FRAME (f), chroma, i, lane (x, i) + 1, lane (y, i) + r)
  FOR_UNROLLED (r, 0, 2)
    rows[r] = (Neighbours){(vcode) LANES (FETCH_LEFT), (vcode) LANES (FETCH_RIGHT)};
}

#endif

/* The pixel before position @at, which counts 1 / WHOLE pixels, and the weight of the next one. */
INLINE vint
split_position (vfloat at, int size, vcode *weight)
{
  const vint rounded = TO_INT (at + 0.5f), above = MOST (rounded, (vint) 0);
  const vint fixed = LEAST (above, (vint) ((size - 1) * WHOLE));
  const vint pixel = LEAST (fixed >> FRACTION, (vint) (size - 2));

  *weight = TO_CODE (fixed - (pixel << FRACTION));
  return pixel;
}

/* Positions count 1 / WHOLE of the layer's pixels, of which there are at least 2 by 2. The result
 * has FRACTION fractional bits. */
INLINE vcode
sample_run (SRC_FRAME (f), bool chroma, int2 size, vfloat x, vfloat y)
{
  vcode across, down;
  const vint column = split_position (x, size.x, &across), row = split_position (y, size.y, &down);
  Neighbours rows[2];

  fetch_rows (PASS_FRAME (f), chroma, column, row, rows);

  const vcode top = (rows[0].left << FRACTION) + (rows[0].right - rows[0].left) * across;
  const vcode bottom = (rows[1].left << FRACTION) + (rows[1].right - rows[1].left) * across;

  return top + (mul_high (bottom - top, down << (14 - FRACTION)) << 2);
}

INLINE vcode
round_sample (vcode v)
{
  return (v + (vcode) (WHOLE / 2)) >> FRACTION;
}

/* The mean of @taps samples spread over the patch that @du and @dv span around each position. */
RARE vcode
sample_patch (
    SRC_FRAME (f), bool chroma, int2 size, vfloat x, vfloat y, float2 du, float2 dv, int2 taps)
{
  const float2 step_u = du / taps.x, step_v = dv / taps.y;
  vint sum = 0;

  FOR_ROLLED (v, 0, taps.y)
    FOR_ROLLED (u, 0, taps.x) {
      const float2 offset = step_u * (u - (taps.x - 1) * 0.5f) + step_v * (v - (taps.y - 1) * 0.5f);

      sum += TO_INT (chroma ? sample_run (PASS_FRAME (f), true, size, x + offset.x, y + offset.y)
                            : sample_run (PASS_FRAME (f), false, size, x + offset.x, y + offset.y));
    }
  return TO_CODE (TO_INT (TO_FLOAT (sum) * (1.0f / (taps.x * taps.y * WHOLE)) + 0.5f));
}

INLINE int2
layer_size (int2 size, bool chroma)
{
  return chroma ? (int2) ((size.x + 1) >> 1, (size.y + SUB_Y) >> SUB_Y) : size;
}

#endif
