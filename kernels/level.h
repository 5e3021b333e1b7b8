/* The rows of a pyramid's levels. Whoever writes a row's ends also writes two pixels beyond them,
 * so that readers need no case for the border. */
#ifndef LEVEL_H
#define LEVEL_H

#include "runs.h"
#include "taps.h"

#define AT(base, level, which, x, y) ((base) + ((level).start[which] + (y) * (level).stride + (x)))
#define ROW(base, level, which, y) AT (base, level, which, 0, y)
#define RUN(type, pointer) (*(__global type *) (pointer))

/* A plane that is @reduced is read two pixels past its ends, which mirror it. One that is expanded
 * is read one pixel past them; there the finer level is mirrored, so the far end repeats. Around a
 * canvas, it may be read two past the far end. */
INLINE int
border_index (int i, int n, bool reduced, bool wraps)
{
  if (wraps)
    return n == 1 ? 0 : i < 0 ? i + n : i - n;
  return !reduced && i >= n ? n - 1 : reflect_index (i, n);
}

/* Stores the run at sample @x of a row of @width pixels. */
#define DEFINE_PUT(vector, scalar)                                                        \
  RARE __attribute__ ((overloadable)) void put_end (                                      \
      __global scalar *row, int x, vector v, int width, int ch, bool reduced, bool wraps) \
  {                                                                                       \
    if (x + VEC <= width * ch)                                                            \
      RUN (vector, row + x) = v;                                                          \
    else                                                                                  \
      FOR_UNROLLED (i, 0, VEC)                                                            \
        if (x + i < width * ch)                                                           \
          row[x + i] = lane (v, i);                                                       \
    FOR_UNROLLED (k, 0, 4) {                                                              \
      const int to = k % 2 ? width + k / 2 : -1 - k / 2,                                  \
                from = border_index (to, width, reduced, wraps) * ch - x;                 \
      if (!(reduced || k < 2 || (wraps && k == 3)) || from < 0 || from >= VEC)            \
        continue;                                                                         \
      FOR_UNROLLED (c, 0, 4) {                                                            \
        /* A varying lane would cost a GPU its registers. */                              \
        scalar picked = CPU ? lane (v, from + c % ch) : 0;                                \
        FOR_UNROLLED (i, 0, CPU ? 0 : VEC)                                                \
          if (i % ch == c)                                                                \
            picked += i == from + c ? lane (v, i) : 0;                                    \
        if (c < ch)                                                                       \
          row[to * ch + c] = picked;                                                      \
      }                                                                                   \
    }                                                                                     \
  }                                                                                       \
  INLINE __attribute__ ((overloadable)) void put (                                        \
      __global scalar *row, int x, vector v, int width, int ch, bool reduced, bool wraps) \
  {                                                                                       \
    if (x < 3 * ch || x + VEC > (width - 3) * ch)                                         \
      put_end (row, x, v, width, ch, reduced, wraps);                                     \
    else                                                                                  \
      RUN (vector, row + x) = v;                                                          \
  }
DEFINE_PUT (vfloat, float)
DEFINE_PUT (vshort, short)

typedef struct __attribute__ ((packed, aligned (4))) {
  hfloat v;
} Unaligned;

typedef struct {
  vfloat row[2];
} TwoRuns;

INLINE vfloat
zip_pixels (hfloat first, hfloat second, int ch)
{
#define ZIPPED(i) lane (both, (i) / ch % 2 * HALF + (i) / ch / 2 * ch + (i) % ch)
  const vfloat both = (vfloat) (first, second);

  return (vfloat) LANES (ZIPPED);
}

/* A correction's rows @y and @y + 1, from pixel @x on, of the level below @coarse. Where @y is odd,
 * only the first. */
INLINE TwoRuns
expand (__global const float *levels, ClsLevel coarse, bool for_b, int x, int y, int ch)
{
  const int row = y >> 1, last = coarse.height - 1;
  const float3 weights = (y & 1 ? (float3) (0, 4, 4) : (float3) (1, 6, 1)) * (1.0f / 64);
  hfloat columns[2][3];
  TwoRuns result;

  const int start = (for_b ? coarse.start[CLS_PLANE_FOR_B] : coarse.start[CLS_PLANE_FOR_A]) +
                    (((x + 1) >> 1) - 1) * ch;
  __global const float *above =
      levels + (start + (row ? row - 1 : LEAST (1, last)) * coarse.stride);
  __global const float *middle = levels + (start + row * coarse.stride);
  __global const float *below = levels + (start + LEAST (row + 1, last) * coarse.stride);

  PREFETCH (middle + 3 * coarse.stride);
  FOR_UNROLLED (i, 0, 3) {
    const hfloat a = RUN (const Unaligned, above + i * ch).v,
                 b = RUN (const Unaligned, middle + i * ch).v;
    const hfloat c = RUN (const Unaligned, below + i * ch).v;

    columns[0][i] = a * weights.x + b * weights.y + c * weights.z;
    columns[1][i] = (b + c) * (4.0f / 64);
  }
  FOR_UNROLLED (r, 0, 2) {
    const hfloat on = columns[r][0] + columns[r][2] + 6 * columns[r][1];
    const hfloat between = 4 * (columns[r][1] + (x & 1 ? columns[r][0] : columns[r][2]));

    result.row[r] = zip_pixels (x & 1 ? between : on, x & 1 ? on : between, ch);
  }
  return result;
}

#endif
