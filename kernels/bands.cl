/* The pyramid of a join. A job's kind is its layer; its x and width count samples.
 *
 * Going down, the weighted difference, the mask and the weight are reduced. Going up, each level
 * gets the correction for either picture. Their difference is A - B continued into what only one
 * picture sees, so a band is the weighted difference less the weight times that continuation. */
#include "level.h"

/* Sums of five rows: the run before the two that an output run lies on, those, and the one after.
 * Level 0's codes and masks are below 1024, so two such sums fit a short. */
#define DEFINE_REDUCE(vector, scalar, PICK)                                                   \
  INLINE __attribute__ ((overloadable)) vfloat reduce_run (                                   \
      __global const scalar *levels, ClsLevel fine, int which, int x, int y, int ch)          \
  {                                                                                           \
    vector rows[5], sums[4];                                                                  \
    FOR_UNROLLED (i, 0, sizeof (scalar))                                                      \
      PREFETCH (ROW (levels, fine, sizeof (scalar) == 2 && which ? CLS_PLANE_MASK : which,    \
                    2 * y + 5 + i % 2) +                                                      \
                2 * x + i / 2 * VEC);                                                         \
    FOR_UNROLLED (i, 0, 4) {                                                                  \
      FOR_UNROLLED (k, 0, 5)                                                                  \
        rows[k] =                                                                             \
            PICK (levels, reflect_index (2 * y + k - 2, fine.height), 2 * x + (i - 1) * VEC); \
      sums[i] = rows[0] + rows[4] + (scalar) 4 * (rows[1] + rows[3]) + (scalar) 6 * rows[2];  \
    }                                                                                         \
    const int last = VEC / ch - 1;                                                            \
    const vector even = take (sums[1], sums[2], 0, 2, ch),                                    \
                 odd = take (sums[1], sums[2], 1, 2, ch);                                     \
    const vector before = take (take (sums[0], sums[0], last - 1, 0, ch), even, last, 1, ch); \
    const vector outer = before + take (even, sums[3], 1, 1, ch),                             \
                 inner = odd + take (sums[0], odd, last, 1, ch);                              \
    return TAPS_OF_SUMS (TO_FLOAT (outer), TO_FLOAT (inner), TO_FLOAT (even));                \
  }

INLINE vshort
pick_first (__global const short *levels, ClsLevel fine, int which, int y, int x)
{
  const vshort v = RUN (const vshort, ROW (levels, fine, LEAST (which, CLS_PLANE_MASK), y) + x);

  return which == CLS_PLANE_DIFFERENCE ? v
         : which == CLS_PLANE_MASK     ? v & (vshort) (CLS_STATE_BOTH - 1)
                                       : v >> 11;
}

#define PICK_FIRST(levels, y, x) pick_first (levels, fine, which, y, x)
#define PICK_LATER(levels, y, x) RUN (const vfloat, ROW (levels, fine, which, y) + (x))
DEFINE_REDUCE (vshort, short, PICK_FIRST)
DEFINE_REDUCE (vfloat, float, PICK_LATER)

INLINE void
put_corrections (__global float *levels, ClsLevel level, int x, int y, vfloat for_a, vfloat for_b,
    int ch, int wraps)
{
  const int border = wraps ? BORDER_WRAP : BORDER_EXPAND;

  put (ROW (levels, level, CLS_PLANE_FOR_A, y), x, for_a, level.width, ch, border);
  put (ROW (levels, level, CLS_PLANE_FOR_B, y), x, for_b, level.width, ch, border);
}

/* @first is level 0, or NULL where the finer level is one of @levels. */
INLINE void
reduce_job (__global const short *first, bool from_first, __global float *levels, ClsStep step,
    ClsJob job, int layer)
{
  const ClsLevel fine = step.fine[layer], coarse = step.coarse[layer];
  const int ch = layer ? 2 : CH;

  FOR_EACH_RUN (job, VEC, 1) {
    vfloat value[3] = {0, 0, 0};

    FOR_UNROLLED (which, 0, 3) {
      const float scale =
          from_first && which == CLS_PLANE_MASK ? 1.0f / 256 / CLS_MASK_ONE : 1.0f / 256;

      if (step.planes >> which & 1)
        value[which] = scale * (from_first ? reduce_run (first, fine, which, x, y, ch)
                                           : reduce_run (levels, fine, which, x, y, ch));
      else if (step.top[layer])
        value[which] = RUN (const vfloat, ROW (levels, coarse, which, y) + x);
    }
    FOR_UNROLLED (which, 0, 3)
      if (step.planes >> which & 1)
        put (ROW (levels, coarse, which, y), x, value[which], coarse.width, ch,
            step.wraps ? BORDER_WRAP : BORDER_REDUCE);

    if (step.top[layer]) {
      const vfloat band = value[CLS_PLANE_DIFFERENCE] / (value[CLS_PLANE_WEIGHT] + 1e-30f);
      const vfloat mask = value[CLS_PLANE_MASK];

      put_corrections (levels, coarse, x, y, (mask - 1) * band, mask * band, ch, step.wraps);
    }
  }
}

INLINE void
collapse_job (__global float *levels, ClsStep step, ClsJob job, int layer)
{
  const ClsLevel fine = step.fine[layer], coarse = step.coarse[layer];
  const int ch = layer ? 2 : CH;

  FOR_EACH_RUN (job, VEC, 2) {
    const Expanded for_a = expand (levels, coarse, CLS_PLANE_FOR_A, (uint) x / ch & ~1, y & ~1, ch);
    const Expanded for_b = expand (levels, coarse, CLS_PLANE_FOR_B, (uint) x / ch & ~1, y & ~1, ch);
    vfloat mask[2], band[2];

    FOR_UNROLLED (r, 0, 2) {
#define AT(which) RUN (const vfloat, ROW (levels, fine, which, LEAST (y + r, fine.height - 1)) + x)
      FOR_UNROLLED (which, 0, 3)
        PREFETCH (ROW (levels, fine, which, y + r + 4) + x);
      mask[r] = AT (CLS_PLANE_MASK);
      band[r] = AT (CLS_PLANE_DIFFERENCE) - AT (CLS_PLANE_WEIGHT) * (for_b.row[r] - for_a.row[r]);
    }
    FOR_UNROLLED (r, 0, 2)
      if (y + r < fine.height)
        put_corrections (levels, fine, x, y + r, for_a.row[r] + (mask[r] - 1) * band[r],
            for_b.row[r] + mask[r] * band[r], ch, step.wraps);
  }
}

/* One run of level 1. */
__kernel void
reduce_first (__global const ClsJob *restrict jobs, __global float *levels, ClsStep step,
    __global const short *restrict first)
{
  const ClsJob job = jobs[get_group_id (0)];

  if (CH == 1 && job.kind)
    reduce_job (first, true, levels, step, job, 1);
  else
    reduce_job (first, true, levels, step, job, 0);
}

/* One run of a later level. */
__kernel void
reduce (__global const ClsJob *restrict jobs, __global float *levels, ClsStep step)
{
  const ClsJob job = jobs[get_group_id (0)];

  if (CH == 1 && job.kind)
    reduce_job (0, false, levels, step, job, 1);
  else
    reduce_job (0, false, levels, step, job, 0);
}

/* Two runs, one above the other, of the finer level's corrections. */
__kernel void
collapse (__global const ClsJob *restrict jobs, __global float *levels, ClsStep step)
{
  const ClsJob job = jobs[get_group_id (0)];

  if (CH == 1 && job.kind)
    collapse_job (levels, step, job, 1);
  else
    collapse_job (levels, step, job, 0);
}
