/* Runs of VEC samples, and the walk over a job's runs. */
#ifndef RUNS_H
#define RUNS_H

#include "basics.h"
#include "blend_types.h"
#include "plane.h"

#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#if VEC == 4
#define HALF 2
#define LANES(f) (f (0), f (1), f (2), f (3))
#define FIRST_LANES(v) (v).s0123
#define WIDEN(type, v) (type##16) (v, (type##4) 0, (type##8) 0)
#define REPEAT(v) (v)
#elif VEC == 8
#define HALF 4
#define LANES(f) (f (0), f (1), f (2), f (3), f (4), f (5), f (6), f (7))
#define FIRST_LANES(v) (v).lo
#define WIDEN(type, v) (type##16) (v, (type##8) 0)
#define REPEAT(v) (v).s01230123
#else
#define HALF 8
#define LANES(f)                                                                                 \
  (f (0), f (1), f (2), f (3), f (4), f (5), f (6), f (7), f (8), f (9), f (10), f (11), f (12), \
      f (13), f (14), f (15))
#define FIRST_LANES(v) (v)
#define WIDEN(type, v) (v)
#define REPEAT(v) (v).s0123012301230123
#endif

typedef CAT (float, VEC) vfloat;
typedef CAT (float, HALF) hfloat;
typedef CAT (int, VEC) vint;
typedef CAT (short, VEC) vshort;
typedef CAT (ushort, VEC) vushort;

/* The conversion functions of CPU drivers split wide vectors, and hide multiply-high from the
 * compiler. */
#if CPU && defined(__clang__)
#define CONVERT(type, n, v) __builtin_convertvector(v, CAT (type, n))
#else
#define CONVERT(type, n, v) CAT (convert_##type, n) (v)
#endif
#define TO_FLOAT(v) CONVERT (float, VEC, v)
#define TO_INT(v) CONVERT (int, VEC, v)
#define TO_SHORT(v) CONVERT (short, VEC, v)

/* Codes stay within 16 bits, which a CPU does twice as many of and a GPU only pays for. */
#if CPU
typedef short code;
typedef vshort vcode;
#define TO_CODE TO_SHORT
#define RARE static __attribute__ ((noinline))
#else
typedef int code;
typedef vint vcode;
#define TO_CODE TO_INT
#define RARE INLINE
#endif

#define FOR_UNROLLED(i, from, end) _Pragma ("unroll") for (int i = (from); i < (end); i++)
#define FOR_ROLLED_BY(i, from, end, by) \
  _Pragma ("unroll 1") for (int i = (from); i < (end); i += (by))
#define FOR_ROLLED(i, from, end) FOR_ROLLED_BY (i, from, end, 1)

/* A CPU that works in the frames' own memory: it has no slack around a row, and gains from loops
 * that have no case for an edge. */
#define HOST_MEMORY (CPU && !IMAGES)

/* Rows of a narrow window are too short for a CPU to notice that they will be read. */
#if HOST_MEMORY && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(pointer) __builtin_prefetch ((const void *) (size_t) (pointer))
#else
#define PREFETCH(pointer)
#endif

/* For each type: one lane; and pixels @first, @first + @step, ... of @a followed by @b, which have
 * @ch lanes each. With constant numbers these compile to shuffles. */
#define TAKEN(i) lane_of (a, b, (first + (i) / ch * step) * ch + (i) % ch)
#define DEFINE_LANES(vector, scalar)                                               \
  INLINE __attribute__ ((overloadable)) scalar lane (vector v, int i)              \
  {                                                                                \
    return v[i];                                                                   \
  }                                                                                \
  INLINE __attribute__ ((overloadable)) scalar lane_of (vector a, vector b, int i) \
  {                                                                                \
    return i < VEC ? lane (a, i) : lane (b, i - VEC);                              \
  }                                                                                \
  INLINE __attribute__ ((overloadable)) vector take (                              \
      vector a, vector b, int first, int step, int ch)                             \
  {                                                                                \
    return (vector) LANES (TAKEN);                                                 \
  }
DEFINE_LANES (vfloat, float)
DEFINE_LANES (vshort, short)
DEFINE_LANES (vushort, ushort)
DEFINE_LANES (vint, int)

/* The pixel that each lane belongs to. */
INLINE vint
lane_pixels (int ch)
{
#define PIXEL(i) (i) / ch
  return (vint) LANES (PIXEL);
}

INLINE vcode
swap_pairs (vcode v)
{
#define SWAPPED(i) lane (v, (i) ^ 1)
  return (vcode) LANES (SWAPPED);
}

INLINE vcode
mul_high (vcode a, vcode b)
{
#if CPU && VEC == 16 && defined(__AVX2__)
  return __builtin_ia32_pmulhw256 (a, b);
#else
  return TO_CODE ((TO_INT (a) * TO_INT (b)) >> 16);
#endif
}

#define ROUNDER 0x1.8p23f

/* Rounds numbers below 2^22, without a conversion: the sum's low bits are the result. */
INLINE vint
nearest (vfloat v)
{
  return CAT (as_int, VEC) (v + ROUNDER) - as_int (ROUNDER);
}

/* For two of one type. A GPU's compiler does not always find its instructions in a comparison. */
#if CPU
#define MINIMUM LEAST
#define MAXIMUM MOST
#else
#define MINIMUM min
#define MAXIMUM max
#endif

INLINE vcode
within (vcode v, vcode low, vcode high)
{
  v = MAXIMUM (v, low);
  return MINIMUM (v, high);
}

/* Runs the next statement with (x, y) at each run of @w by @h that falls to this work-item. */
#if CPU
#define FOR_EACH_RUN(job, w, h)                         \
  for (int y = job.y; y < job.y + job.height; y += (h)) \
    for (int x = job.x; x < job.x + job.width; x += (w))
#else
#define FOR_EACH_RUN(job, w, h)                                                     \
  for (int across = (job.width + (w) -1) / (w), run = get_local_id (0), down, x, y; \
       down = (run + 0.5f) * native_recip ((float) across),                         \
           x = job.x + (run - down * across) * (w), y = job.y + down * (h),         \
           y < job.y + job.height;                                                  \
       run += get_local_size (0))
#endif

#endif
