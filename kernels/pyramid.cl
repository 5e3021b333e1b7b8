/* One step down a Gaussian pyramid. A work-item writes one block of a row on a GPU, and a band of
 * rows on a CPU. Rows of chroma are counted on from those of luma.
 */
#include "gaussian.h"

/* Where the centre of a pixel of the target lies in the source, with 32 bits of fraction. */
#define POSITION(r, column) ((ulong2) (column, (r).y) * (r).step + ((r).step - (1UL << 32)) / 2)

/* Of a position whose low 32 bits these are. */
#define FRACTION(as, bits) (as ((bits) >> 9 | 0x3f800000) - 1)

INLINE vfloat
channel_of (vuint pixels, int c)
{
  return CAT (as_float, VEC) (CHANNEL (pixels, c) + 0x4b000000) - 0x1p23f;
}

/* The pixels left and right of VEC positions, in two rows, and the positions' fractions. */
typedef struct {
  vuint left[2], right[2], fractions;
} Corners;

INLINE Corners
gather (SRC (p), Row r, ulong at, const int rows[2])
{
  Corners result = {.fractions = (uint) at + LANES_AS (uint, LANE_INDEX) * (uint) r.step.x};

  FOR_UNROLLED (t, 0, 2) {
    union {
      vuint all;
      uint at[VEC];
    } left, right;

    FOR_UNROLLED (i, 0, VEC) {
      int x = (at + i * r.step.x) >> 32;

      left.at[i] = pixel_at (PASS (p), r.channels, LEAST (x, r.from.x - 1), rows[t]);
      right.at[i] = pixel_at (PASS (p), r.channels, LEAST (x + 1, r.from.x - 1), rows[t]);
    }
    result.left[t] = left.all;
    result.right[t] = right.all;
  }
  return result;
}

#if HOST_MEMORY && defined(__AVX2__)

#define SHUFFLES(r, at) ((r).channels * BYTES == 1 && (int) ((at) >> 32) + 32 <= (r).from.x)

/* Bytes @index of the 16 from x on. */
INLINE uint8
pick (SRC (p), int x, int y, uint8 index)
{
  uint4 bytes = READ (uint4, p, x, y);

  return as_uint8 (__builtin_ia32_pshufb256 (__builtin_astype ((uint8) (bytes, bytes), Bytes32),
      __builtin_astype (index | 0x80808000, Bytes32)));
}

/* gather() for pixels of one byte, eight of which lie within 16 bytes. */
INLINE Corners
gather_bytes (SRC (p), Row r, ulong at, const int rows[2])
{
  ulong later = at + 8 * r.step.x;
  uint8 along = (uint8) (0, 1, 2, 3, 4, 5, 6, 7) * (uint) (r.step.x >> 8);
  uint16 place = (uint16) (along + ((uint) at >> 8), along + ((uint) later >> 8));
  uint16 index = place >> 24;
  Corners result = {.fractions = place << 8};

  FOR_UNROLLED (t, 0, 2) {
    result.left[t] = (uint16) (pick (PASS (p), at >> 32, rows[t], index.lo),
        pick (PASS (p), later >> 32, rows[t], index.hi));
    result.right[t] = (uint16) (pick (PASS (p), at >> 32, rows[t], index.lo + 1),
        pick (PASS (p), later >> 32, rows[t], index.hi + 1));
  }
  return result;
}

#else
#define SHUFFLES(r, at) false
#define gather_bytes gather
#endif

INLINE void
resize_block (SRC (p), DST (q), Row r, int x, bool shuffles)
{
  ulong2 at = POSITION (r, x);
  int top = at.y >> 32, rows[2] = {top, LEAST (top + 1, r.from.y - 1)}, size = r.channels * BYTES;
  Corners c = shuffles ? gather_bytes (PASS (p), r, at.x, rows) : gather (PASS (p), r, at.x, rows);
  vfloat across = FRACTION (CAT (as_float, VEC), c.fractions);
  float down = FRACTION (as_float, (uint) at.y);
  Lanes samples[4];

  FOR_UNROLLED (k, 0, 4) {
    if (k >= r.channels)
      continue;

    vfloat upper = channel_of (c.left[0], k), lower = channel_of (c.left[1], k);

    upper += (channel_of (c.right[0], k) - upper) * across;
    lower += (channel_of (c.right[1], k) - lower) * across;
    samples[k] =
        AS_LANES (CAT (as_uint, VEC) (upper + (lower - upper) * down + 0x1p23f) - 0x4b000000);
  }
  if (shuffles || x + VEC <= r.to.x)
    pack (PASS (q), x * size, r.y, 0, true, r.channels, BYTES, false, samples);
  else
    pack (PASS (q), x * size, r.y, (r.to.x - x) * size, false, r.channels, BYTES, false, samples);
}

INLINE void
resize_row (SRC (p), DST (q), Row r)
{
  int x = get_global_id (0) * VEC, end = CPU ? r.to.x : LEAST (x + 1, r.to.x);

  for (; SHUFFLES (r, POSITION (r, x).x); x += VEC)
    resize_block (PASS (p), PASS (q), r, x, true);
  for (; x < end; x += VEC)
    resize_block (PASS (p), PASS (q), r, x, false);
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
