/* One step down a Gaussian pyramid. A work-item writes one block of a row on a GPU, and a band of
 * rows on a CPU. Rows of chroma are counted on from those of luma.
 *
 * A pixel of the first plane has CHANNELS samples of BYTES bytes. CHROMA says that a second plane
 * follows, of half the size and two channels. BORDER is a ClsBorder.
 */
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
typedef GLUE (uint, LANES) Sums;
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

  UNROLLED (t, 5) {
    int y = TAP_ROW (r, t);

    v[t] = CHANNEL (pixel_at (PASS (p), r.channels, inside (x, r.from.x), inside (y, r.from.y)), c);
    if (is_constant (x, r.from.x) | is_constant (y, r.from.y))
      v[t] = r.outside;
  }
  return TAPS (v[0], v[1], v[2], v[3], v[4]);
}

/* 2 * LANES columns, blurred downwards. */
typedef struct {
  Sums even[4], odd[4];
} Columns;

INLINE Columns
columns (SRC (p), Row r, int x, bool whole)
{
  int n = 2 * r.channels, size = r.channels * BYTES;
  Sums v[8][5];
  Columns result;

  UNROLLED (t, 5) {
    int y = TAP_ROW (r, t);
    Lanes samples[8];

    unpack (
        PASS (p), x * size, inside (y, r.from.y), (r.from.x - x) * size, whole, n, BYTES, samples);
    UNROLLED (k, 8)
      if (k < n)
        v[k][t] = is_constant (y, r.from.y) ? (Sums) r.outside : WIDEN (samples[k]);
  }

  UNROLLED (k, 8) {
    if (k >= n)
      continue;

    int c = k % r.channels, odd = k / r.channels;
    Sums sums = TAPS (v[k][0], v[k][1], v[k][2], v[k][3], v[k][4]);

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

  UNROLLED (c, 4) {
    if (c >= r.channels)
      continue;
    result.even[c] = column (PASS (p), r, x, c);
    result.odd[c] = column (PASS (p), r, x + 1, c);
  }
  return result;
}

#define ROUNDED(sums) NARROW (((sums) + (Sums) 128) >> 8)

/* Blurs across, and writes what columns x and on of the source come to. */
INLINE void
write_block (DST (q), Row r, int x, bool whole, Columns left, Columns here, Columns right)
{
  int size = r.channels * BYTES, to_x = x >> HALVE;
  Lanes samples[8];

  UNROLLED (c, 4) {
    if (c >= r.channels)
      continue;

    Sums even = here.even[c], odd = here.odd[c];
    Sums even_after = RIGHT_OF (even, right.even[c]), odd_after = RIGHT_OF (odd, right.odd[c]);
    Sums even_before = LEFT_OF (even, left.even[c]), odd_before = LEFT_OF (odd, left.odd[c]);

    samples[c] = ROUNDED (TAPS (even_before, odd_before, even, odd, even_after));
    samples[r.channels + c] = ROUNDED (TAPS (odd_before, even, odd, even_after, odd_after));
  }
  pack (PASS (q), to_x * size, r.y, (r.to.x - to_x) * size, whole, r.channels * 2 >> HALVE, BYTES,
      samples);
}

INLINE void
blur_block (SRC (p), DST (q), Row r, int x, bool whole)
{
  write_block (PASS (q), r, x, whole, two_columns (PASS (p), r, x - 2),
      columns (PASS (p), r, x, whole), two_columns (PASS (p), r, x + 2 * LANES));
}

INLINE void
blur_row (SRC (p), DST (q), Row r)
{
  const int step = 2 * LANES;
  int x = get_global_id (0) * step, end = CPU ? r.from.x : x + 1;

#if CPU
  /* Along a row, each block's columns serve its neighbours too. */
  if (2 * step <= end) {
    Columns left = two_columns (PASS (p), r, -2), here = columns (PASS (p), r, 0, true);

    for (; x + 2 * step <= end; x += step) {
      Columns right = columns (PASS (p), r, x + step, true);

      write_block (PASS (q), r, x, true, left, here, right);
      left = here;
      here = right;
    }
  }
#endif
  if (x + step <= r.from.x) {
    blur_block (PASS (p), PASS (q), r, x, true);
    x += step;
  }
  if (x < LEAST (end, r.from.x))
    blur_block (PASS (p), PASS (q), r, x, false);
}

typedef GLUE (uint, LANES) Pixels;
typedef GLUE (float, LANES) Floats;

/* Of a position in the source, whose low 32 bits these are. */
#define FRACTION(as, bits) (as ((bits) >> 9 | 0x3f800000) - 1)

INLINE Floats
channel_of (Pixels pixels, int c)
{
  return GLUE (as_float, LANES) (CHANNEL (pixels, c) + 0x4b000000) - 0x1p23f;
}

/* The pixels of row y on both sides of LANES positions, the first of which is @at. */
INLINE void
gather (SRC (p), Row r, ulong at, int y, Pixels *left, Pixels *right)
{
#if CPU && !IMAGES
  /* At a step under 1.25, lane i wants pixel i of one of five runs that start side by side. */
  int first = at >> 32, size = r.channels * BYTES;

  if (r.step.x < 5UL << 30 && first + LANES + 5 <= r.from.x) {
    Pixels index = LANES_AS (uint, LANE_INDEX), runs[6];
    Pixels ahead = (index * ((uint) r.step.x >> 16) + ((uint) at >> 16) +
                       ((index * ((uint) r.step.x & 0xffff) + ((uint) at & 0xffff)) >> 16)) >>
                   16;

    UNROLLED (i, 6) {
      int x = (first + i) * size;

      runs[i] = size == 4   ? READ (uint16, p, x, y)
                : size == 2 ? LANES_AS (uint, READ (ushort16, p, x, y))
                            : LANES_AS (uint, READ (uchar16, p, x, y));
    }
    *left = runs[0];
    *right = runs[1];
    UNROLLED (i, 4) {
      *left = as_int16 (ahead) > i ? runs[i + 1] : *left;
      *right = as_int16 (ahead) > i ? runs[i + 2] : *right;
    }
    return;
  }
#endif
  union {
    Pixels all;
    uint at[LANES];
  } a, b;

  UNROLLED (i, LANES) {
    int x = (at + i * r.step.x) >> 32;

    a.at[i] = pixel_at (PASS (p), r.channels, LEAST (x, r.from.x - 1), y);
    b.at[i] = pixel_at (PASS (p), r.channels, LEAST (x + 1, r.from.x - 1), y);
  }
  *left = a.all;
  *right = b.all;
}

INLINE void
resize_block (SRC (p), DST (q), Row r, int x)
{
  ulong2 at = (ulong2) (x, r.y) * r.step + (r.step - (1UL << 32)) / 2;
  int top = at.y >> 32, bottom = LEAST (top + 1, r.from.y - 1), size = r.channels * BYTES;
  float down = FRACTION (as_float, (uint) at.y);
  Pixels a, b, c, d;
  Lanes samples[4];

  gather (PASS (p), r, at.x, top, &a, &b);
  gather (PASS (p), r, at.x, bottom, &c, &d);

  Pixels fractions = (uint) at.x + LANES_AS (uint, LANE_INDEX) * (uint) r.step.x;
  Floats across = FRACTION (GLUE (as_float, LANES), fractions);

  UNROLLED (k, 4) {
    if (k >= r.channels)
      continue;

    Floats upper = channel_of (a, k), lower = channel_of (c, k);

    upper += (channel_of (b, k) - upper) * across;
    lower += (channel_of (d, k) - lower) * across;
    samples[k] =
        AS_LANES (GLUE (as_uint, LANES) (upper + (lower - upper) * down + 0x1p23f) - 0x4b000000);
  }
  if (x + LANES <= r.to.x)
    pack (PASS (q), x * size, r.y, 0, true, r.channels, BYTES, samples);
  else
    pack (PASS (q), x * size, r.y, (r.to.x - x) * size, false, r.channels, BYTES, samples);
}

INLINE void
resize_row (SRC (p), DST (q), Row r)
{
  int x = get_global_id (0) * LANES, end = CPU ? r.to.x : LEAST (x + 1, r.to.x);

  for (; x < end; x += LANES)
    resize_block (PASS (p), PASS (q), r, x);
}

#define ROWS_KERNEL(name, do_row)                                                                 \
  __kernel void name (SRC (from0), SRC (from1), DST (to0), DST (to1), int2 from, int2 to,         \
      ulong4 steps, uint outside, int band)                                                       \
  {                                                                                               \
    int2 from_chroma = (from + 1) >> 1, to_chroma = (to + 1) >> 1;                                \
                                                                                                  \
    for (int i = 0; i < (CPU ? band : 1); i++) {                                                  \
      int y = get_global_id (1) * band + i;                                                       \
                                                                                                  \
      if (y < to.y)                                                                               \
        do_row (PASS (from0), PASS (to0), (Row){CHANNELS, from, to, steps.lo, y, outside});       \
      else if (CHROMA && y - to.y < to_chroma.y)                                                  \
        do_row (                                                                                  \
            PASS (from1), PASS (to1), (Row){2, from_chroma, to_chroma, steps.hi, y - to.y, 128}); \
    }                                                                                             \
  }

ROWS_KERNEL (blur, blur_row)
#if !HALVE
ROWS_KERNEL (resize, resize_row)
#endif
