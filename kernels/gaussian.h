/* The 5x5 blur of a block of 2 * VEC pixels, from which pyramids are made.
 *
 * A pixel of the first plane has CHANNELS samples of BYTES bytes. CHROMA says that a second plane
 * follows, of half the size and two channels. BORDER is a ClsBorder. With HALVE, only the even
 * rows and columns are written.
 */
#ifndef GAUSSIAN_H
#define GAUSSIAN_H

#include "lanes.h"
#include "taps.h"

enum { REFLECT, REPLICATE, CONSTANT };

/* Holds a sample times 256. */
#if BYTES == 1
typedef Lane Sum;
typedef Lanes Sums;
#define WIDEN(v) (v)
#define NARROW(v) (v)
#else
typedef uint Sum;
typedef vuint Sums;
#define WIDEN(v) LANES_AS (uint, v)
#define NARROW(v) AS_LANES (v)
#endif

/* One row of the target, and the plane that it is made from. */
typedef struct {
  int channels;
  int2 from, to; /* sizes */
  ulong2 step;   /* their ratio, with 32 bits of fraction */
  int y;
  uint outside; /* the sample of a constant border */
} Row;

/* Where position i is read. What lies more than two past the end is of no use. */
INLINE int
inside (int i, int size)
{
  return BORDER == REFLECT ? reflect_index (LEAST (i, size + 1), size)
                           : MOST (LEAST (i, size - 1), 0);
}

INLINE bool
is_constant (int i, int size)
{
  return BORDER == CONSTANT && (uint) i >= (uint) size;
}

/* All channels of a pixel, the first in the low bits. */
INLINE uint
pixel_at (SRC (p), int channels, int x, int y)
{
  int size = channels * BYTES;

  return size == 4   ? as_uint (load4a (PASS (p), 4 * x, y))
         : size == 2 ? load_u16 (PASS (p), 2 * x, y)
                     : load_u8 (PASS (p), x, y);
}

#define CHANNEL(pixel, c) ((pixel) >> 8 * (c) & (BYTES == 2 ? 0xffff : 0xff))

/* The source row under tap t. */
#define TAP_ROW(r, t) (((r).y << HALVE) + (t) -2)

/* Channel c of column x, blurred downwards. */
INLINE Sum
column (SRC (p), Row r, int x, int c)
{
  uint v[5];

  FOR_UNROLLED (t, 0, 5) {
    int y = TAP_ROW (r, t);

    v[t] = CHANNEL (pixel_at (PASS (p), r.channels, inside (x, r.from.x), inside (y, r.from.y)), c);
    if (is_constant (x, r.from.x) | is_constant (y, r.from.y))
      v[t] = r.outside;
  }
  return TAPS (v[0], v[1], v[2], v[3], v[4]);
}

/* 2 * VEC columns, blurred downwards. */
typedef struct {
  Sums even[4], odd[4];
} Columns;

/* Blurs a run of pairs of pixels downwards: sums[k] is for sample k of each pair. */
#if HOST_MEMORY && BYTES == 1

/* Both bytes of a word are summed at once, and the low one's share is what the high one's leaves.
 * Only the sums need to be unweaved. */
INLINE void
blur_down (SRC (p), Row r, int x, bool whole, Sums sums[8])
{
  ushort16 v[5][4], low[4], high[4];

  FOR_UNROLLED (t, 0, 5) {
    int y = TAP_ROW (r, t);

    load_words (PASS (p), x * r.channels, inside (y, r.from.y), (r.from.x - x) * r.channels, whole,
        2 * r.channels, v[t]);
    FOR_UNROLLED (k, 0, 4)
      if (is_constant (y, r.from.y))
        v[t][k] = (ushort) (r.outside * 0x101);
  }
  FOR_UNROLLED (k, 0, 4) {
    high[k] = TAPS (v[0][k] >> 8, v[1][k] >> 8, v[2][k] >> 8, v[3][k] >> 8, v[4][k] >> 8);
    low[k] = TAPS (v[0][k], v[1][k], v[2][k], v[3][k], v[4][k]) - (high[k] << 8);
  }
  unweave (low, r.channels);
  unweave (high, r.channels);
  FOR_UNROLLED (k, 0, 8)
    sums[k] = k & 1 ? high[k / 2] : low[k / 2];
}

#else

INLINE void
blur_down (SRC (p), Row r, int x, bool whole, Sums sums[8])
{
  int n = 2 * r.channels, size = r.channels * BYTES;
  Sums v[8][5];

  FOR_UNROLLED (t, 0, 5) {
    int y = TAP_ROW (r, t);
    Lanes samples[8];

    unpack (
        PASS (p), x * size, inside (y, r.from.y), (r.from.x - x) * size, whole, n, BYTES, samples);
    FOR_UNROLLED (k, 0, 8)
      if (k < n)
        v[k][t] = is_constant (y, r.from.y) ? (Sums) r.outside : WIDEN (samples[k]);
  }
  FOR_UNROLLED (k, 0, 8)
    if (k < n)
      sums[k] = TAPS (v[k][0], v[k][1], v[k][2], v[k][3], v[k][4]);
}

#endif

INLINE Columns
columns (SRC (p), Row r, int x, bool whole)
{
  Sums all[8];
  Columns result;

  blur_down (PASS (p), r, x, whole, all);
  FOR_UNROLLED (k, 0, 8) {
    if (k >= 2 * r.channels)
      continue;

    int c = k % r.channels, odd = k / r.channels;
    Sums sums = all[k];

    if (!whole) {
      Sums index = WIDEN (LANE_INDEX * (Lanes) 2 + (Lanes) odd), end = (Sums) (r.from.x - x);
      Sums beyond = index == end ? (Sums) column (PASS (p), r, r.from.x, c)
                                 : (Sums) column (PASS (p), r, r.from.x + 1, c);

      sums = index < end ? sums : beyond;
    }
    if (odd)
      result.odd[c] = sums;
    else
      result.even[c] = sums;
  }
  return result;
}

/* Stands in for the columns next to a block: every lane holds columns x and x + 1. */
INLINE Columns
two_columns (SRC (p), Row r, int x)
{
  Columns result;

  FOR_UNROLLED (c, 0, 4) {
    if (c >= r.channels)
      continue;
    result.even[c] = column (PASS (p), r, x, c);
    result.odd[c] = column (PASS (p), r, x + 1, c);
  }
  return result;
}

#define ROUNDED(sums) NARROW (((sums) + (Sums) 128) >> 8)

/* Gives the channels of the even pixels, and then those of the odd ones. */
INLINE void
blur_across (Row r, Columns left, Columns here, Columns right, Lanes samples[8])
{
  FOR_UNROLLED (c, 0, 4) {
    if (c >= r.channels)
      continue;

    Sums even = here.even[c], odd = here.odd[c];
    Sums even_after = RIGHT_OF (even, right.even[c]), odd_after = RIGHT_OF (odd, right.odd[c]);
    Sums even_before = LEFT_OF (even, left.even[c]), odd_before = LEFT_OF (odd, left.odd[c]);

    samples[c] = ROUNDED (TAPS (even_before, odd_before, even, odd, even_after));
    samples[r.channels + c] = ROUNDED (TAPS (odd_before, even, odd, even_after, odd_after));
  }
}

/* Writes what columns x and on of the source have come to. */
INLINE void
write_block (DST (q), Row r, int x, bool whole, const Lanes samples[8])
{
  int size = r.channels * BYTES, to_x = x >> HALVE;

  pack (PASS (q), to_x * size, r.y, (r.to.x - to_x) * size, whole, r.channels * 2 >> HALVE, BYTES,
      false, samples);
}

INLINE void
blur_block (SRC (p), Row r, int x, bool whole, Lanes samples[8])
{
  blur_across (r, two_columns (PASS (p), r, x - 2), columns (PASS (p), r, x, whole),
      two_columns (PASS (p), r, x + 2 * VEC), samples);
}

#if CPU

/* Along a row, each block's columns serve its neighbours too. */
INLINE void
blur_row (SRC (p), DST (q), Row r)
{
  const int step = 2 * VEC, end = r.from.x / step * step, size = r.channels * BYTES << HALVE;
  const Columns beyond = two_columns (PASS (p), r, r.from.x);
  const Columns rest = end < r.from.x ? columns (PASS (p), r, end, false) : beyond;
  Columns left = two_columns (PASS (p), r, -2), here = rest;
  Lanes samples[8];

  if (end > 0) {
    here = columns (PASS (p), r, 0, true);
    for (int x = step; x < end; x += step) {
      const Columns right = columns (PASS (p), r, x, true);

      /* What the next row adds, in the order of memory. */
      FOR_UNROLLED (line, 0, 4)
        if (64 * line < size * step)
          PREFETCH (ADDRESS (p, size * x + 64 * line, TAP_ROW (r, 5)));
      blur_across (r, left, here, right, samples);
      write_block (PASS (q), r, x - step, true, samples);
      left = here;
      here = right;
    }
    blur_across (r, left, here, rest, samples);
    write_block (PASS (q), r, end - step, true, samples);
    left = here;
  }
  if (end < r.from.x) {
    Columns right = beyond;

    /* A part that lacks one column reaches the second one past the row. */
    FOR_UNROLLED (c, 0, 4)
      right.even[c] = beyond.odd[c];
    blur_across (r, left, rest, right, samples);
    write_block (PASS (q), r, end, false, samples);
  }
}

#else

/* Of the row, the work-item's block. */
INLINE void
blur_row (SRC (p), DST (q), Row r)
{
  const int step = 2 * VEC;
  int x = get_global_id (0) * step, end = x + 1;
  Lanes samples[8];

  if (x + step <= r.from.x) {
    blur_block (PASS (p), r, x, true, samples);
    write_block (PASS (q), r, x, true, samples);
    x += step;
  }
  if (x < LEAST (end, r.from.x)) {
    blur_block (PASS (p), r, x, false, samples);
    write_block (PASS (q), r, x, false, samples);
  }
}

#endif

#endif
