/* Runs of VEC samples, and the walk over a job's runs. */
#ifndef RUNS_H
#define RUNS_H

#include "blend_types.h"
#include "vectors.h"

#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#if VEC == 4
#define HALF 2
#define FIRST_LANES(v) (v).s0123
#define WIDEN(type, v) (type##16) (v, (type##4) 0, (type##8) 0)
#define REPEAT(v) (v)
#elif VEC == 8
#define HALF 4
#define FIRST_LANES(v) (v).lo
#define WIDEN(type, v) (type##16) (v, (type##8) 0)
#define REPEAT(v) (v).s01230123
#else
#define HALF 8
#define FIRST_LANES(v) (v)
#define WIDEN(type, v) (v)
#define REPEAT(v) (v).s0123012301230123
#endif

typedef CAT (float, HALF) hfloat;

#define TO_FLOAT(v) CONVERT (float, VEC, v)
#define TO_INT(v) CONVERT (int, VEC, v)
#define TO_SHORT(v) CONVERT (short, VEC, v)

/* Codes stay within 16 bits, which a CPU does twice as many of and a GPU only pays for. */
#if CPU
typedef short code;
typedef vshort vcode;
#define TO_CODE TO_SHORT
#else
typedef int code;
typedef vint vcode;
#define TO_CODE TO_INT
#endif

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
