/* One step down a Gaussian pyramid. A work-item writes one block of a row on a GPU, and a band of
 * rows on a CPU. Rows of chroma are counted on from those of luma.
 */
#include "gaussian.h"

INLINE void
blur_row (SRC (p), DST (q), Row r)
{
  const int step = 2 * LANES;
  int x = get_global_id (0) * step, end = CPU ? r.from.x : x + 1;
  Lanes samples[8];

#if CPU
  /* Along a row, each block's columns serve its neighbours too. */
  if (2 * step <= end) {
    Columns left = two_columns (PASS (p), r, -2), here = columns (PASS (p), r, 0, true);

    for (; x + 2 * step <= end; x += step) {
      Columns right = columns (PASS (p), r, x + step, true);

      blur_across (r, left, here, right, samples);
      write_block (PASS (q), r, x, true, samples);
      left = here;
      here = right;
    }
  }
#endif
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
