/* The pyramid of a join. A job's x and width count samples.
 *
 * Going down, the weighted difference, the mask and the weight are reduced. Going up, each level
 * gets the correction for either picture. Their difference is A - B continued into what only one
 * picture sees, so a band is the level's own mean difference less that continuation. */
#include "level.h"
#include "stamps.h"

#define RECIPROCAL(v) (CPU ? 1 / (v) : native_recip (v))
/* Below this weight a level fades out, and the coarser ones continue the difference. It is small,
 * so that the tip of an overlap goes by its own difference and not by that of the wide part. */
#define SURE_WEIGHT (1.0f / 256)
#define TEAM LEAST (CLS_TEAM, (int) get_local_size (0))

/* A team's job is at most 8 runs by 4 pairs of rows. */
#if CPU
#define FOR_TEAM_RUNS(job) FOR_EACH_RUN (job, VEC, 2)
#else
#define FOR_TEAM_RUNS(job)                                                           \
  _Pragma ("unroll 1") for (int run = get_local_id (0) % CLS_TEAM, x, y;             \
                            x = job.x + (run & 7) * VEC, y = job.y + (run >> 3) * 2, \
                            y < job.y + job.height;                                  \
                            run += TEAM) if (x < job.x + job.width)
#endif

/* Where a job may skip the runs that are far from the seam. */
typedef struct {
  ClsStampGrid grid;
  __global const uint *stamps;
  int map;
  int2 shift; /* from the level's pixels to the window's */
} Gate;

INLINE Gate
find_gate (ClsStampGrid grid, __global const uint *stamps, int level, int sub_y, ClsJob job)
{
  const int layer = job.kind & 1;

  grid.frame = level ? grid.frame : 0;
  return (Gate){grid, stamps,
      level > 1 || job.kind >> 1 >= CLS_BANDS_COLLAPSE ? STAMP_FEEDING
      : CPU && job.kind >> 1 == CLS_PLANE_MASK         ? STAMP_MASKED
                                                       : STAMP_CORRECTED,
      (int2) (level + layer, level + (layer & sub_y))};
}

INLINE bool
passes (Gate gate, int x, int y, int ch)
{
  return is_stamped (gate.grid, gate.stamps, gate.map, (uint) (x + VEC / 2) / ch << gate.shift.x,
      y << gate.shift.y);
}

/* Whether a run is one of level 1, and far from where the pictures meet. */
INLINE bool
is_far (Gate gate, ClsJob job, int x, int y, int ch)
{
  gate.map = STAMP_MASKED;
  return gate.shift.x == 1 + (job.kind & 1) && !passes (gate, x, y, ch);
}

/* Two runs, one above the other. Five rows are summed for each, over the run before the two that it
 * lies on, those, and the one after. The sums are made on @words, of which @keep has the bits that
 * count. Level 0's samples are below 2048, so two such sums fit 16 bits. */
#define DEFINE_REDUCE(vector, scalar, words, PICK)                                                \
  INLINE __attribute__ ((overloadable)) TwoRuns reduce_runs (                                     \
      __global const scalar *base, int start, ClsLevel fine, uint keep, int x, int y, int ch)     \
  {                                                                                               \
    const int last = VEC / ch - 1;                                                                \
    __global const words *rows[7];                                                                \
    vector sums[2][4];                                                                            \
    TwoRuns result;                                                                               \
    FOR_UNROLLED (k, 0, 7)                                                                        \
      rows[k] = (__global const words *) (base + (start + 2 * x +                                 \
                                                     reflect_index (k < 5 ? 2 * y + k - 2         \
                                                                          : LEAST (2 * y + k - 2, \
                                                                                fine.height + 1), \
                                                         fine.height) *                           \
                                                         fine.stride));                           \
    FOR_UNROLLED (i, 0, 2 * sizeof (scalar))                                                      \
      PREFETCH (base + (start + 2 * x + (2 * y + 5 + i % 4) * fine.stride + i / 4 * VEC));        \
    FOR_UNROLLED (i, 0, 4) {                                                                      \
      words column[7];                                                                            \
      FOR_UNROLLED (k, 0, 7)                                                                      \
        column[k] = PICK (rows[k][i - 1]);                                                        \
      FOR_UNROLLED (r, 0, 2)                                                                      \
        sums[r][i] = CAT (CAT (as_, scalar), VEC) (TAPS (column[2 * r], column[2 * r + 1],        \
            column[2 * r + 2], column[2 * r + 3], column[2 * r + 4]));                            \
    }                                                                                             \
    FOR_UNROLLED (r, 0, 2) {                                                                      \
      const vector *s = sums[r], even = take (s[1], s[2], 0, 2, ch),                              \
                   odd = take (s[1], s[2], 1, 2, ch);                                             \
      const vector before = take (take (s[0], s[0], last - 1, 0, ch), even, last, 1, ch);         \
      const vector outer = before + take (even, s[3], 1, 1, ch),                                  \
                   inner = odd + take (s[0], odd, last, 1, ch);                                   \
      result.row[r] = TAPS_OF_SUMS (TO_FLOAT (outer), TO_FLOAT (inner), TO_FLOAT (even));         \
    }                                                                                             \
    return result;                                                                                \
  }

/* A GPU adds two samples of level 0 in each word. */
#if CPU
typedef vushort FirstWords;
#define PICK_FIRST(v) ((v) & (vushort) (ushort) keep)
#else
typedef CAT (uint, HALF) FirstWords;
#define PICK_FIRST(v) ((v) &keep * 0x10001)
#endif
#define PICK_LATER(v) (v)
DEFINE_REDUCE (vushort, ushort, FirstWords, PICK_FIRST)
DEFINE_REDUCE (vfloat, float, vfloat, PICK_LATER)

INLINE int
plane_start (ClsLevel level, int which)
{
  return which == 0 ? level.start[0] : which == 1 ? level.start[1] : level.start[2];
}

/* A work-item computes two runs of a plane of @coarse. @first is level 0, where that is @fine. */
INLINE void
reduce (__global const ushort *first, bool from_first, __global float *levels, ClsLevel fine,
    ClsLevel coarse, ClsJob job, Gate gate, int ch, bool wraps)
{
  const int which = job.kind >> 1, from = plane_start (fine, which);
  const bool mask = from_first && which == CLS_PLANE_MASK,
             weight = from_first && which == CLS_PLANE_WEIGHT;
  const float scale = mask     ? 1.0f / 256 / CLS_MASK_ONE
                      : weight ? 1.0f / 256 / CLS_STATE_BOTH
                               : 1.0f / 256;
  const float bias = from_first && which == CLS_PLANE_DIFFERENCE ? CLS_DIFFERENCE_BIAS : 0;
  const uint keep = mask ? CLS_STATE_BOTH - 1 : weight ? CLS_STATE_BOTH : 0xffff;

  FOR_TEAM_RUNS (job) {
    if (!passes (gate, x, y, ch))
      continue;

    const TwoRuns sums = from_first ? reduce_runs (first, from, fine, keep, x, y, ch)
                                    : reduce_runs (levels, from, fine, keep, x, y, ch);

    FOR_UNROLLED (r, 0, 2)
      if (y + r < job.y + job.height)
        put (levels + (plane_start (coarse, which) + (y + r) * coarse.stride), x,
            sums.row[r] * scale - bias, coarse.width, ch, true, wraps);
  }
}

/* A work-item computes two runs, one above the other, of both corrections of @fine. */
INLINE void
collapse (__global float *levels, ClsLevel fine, ClsLevel coarse, ClsJob job, Gate gate, int ch,
    bool wraps)
{
  const bool top = job.kind >> 1 == CLS_BANDS_TOP;

  FOR_TEAM_RUNS (job) {
    if (!passes (gate, x, y, ch))
      continue;

    /* The output takes only the owner's correction here, and this level adds nothing to that. */
    if (CPU && !top && is_far (gate, job, x, y, ch)) {
      const bool second = *AT (levels, fine, CLS_PLANE_MASK, x, y) < 0.5f;
      const TwoRuns owned = expand (levels, coarse, second, (uint) x / ch & ~1, y & ~1, ch);

      FOR_UNROLLED (r, 0, 2)
        if (y + r < fine.height)
          put (ROW (levels, fine, second ? CLS_PLANE_FOR_B : CLS_PLANE_FOR_A, y + r), x,
              owned.row[r], fine.width, ch, false, wraps);
      continue;
    }

    TwoRuns for_a = {0}, for_b = {0};
    vfloat planes[2][3];

    FOR_UNROLLED (r, 0, 2) {
      FOR_UNROLLED (which, 0, 3) {
        PREFETCH (AT (levels, fine, which, x, y + r + 4));
        planes[r][which] =
            RUN (const vfloat, AT (levels, fine, which, x, LEAST (y + r, fine.height - 1)));
      }
    }
    if (!top) {
      for_a = expand (levels, coarse, false, (uint) x / ch & ~1, y & ~1, ch);
      for_b = expand (levels, coarse, true, (uint) x / ch & ~1, y & ~1, ch);
    }
    FOR_UNROLLED (r, 0, 2) {
      const vfloat difference = planes[r][CLS_PLANE_DIFFERENCE],
                   weight = planes[r][CLS_PLANE_WEIGHT], mask = planes[r][CLS_PLANE_MASK];
      const vfloat band = (difference - weight * (for_b.row[r] - for_a.row[r])) *
                          RECIPROCAL (MOST (weight, (vfloat) (top ? 1e-30f : SURE_WEIGHT)));

      if (y + r < fine.height) {
        put (ROW (levels, fine, CLS_PLANE_FOR_A, y + r), x, for_a.row[r] + (mask - 1) * band,
            fine.width, ch, false, wraps);
        put (ROW (levels, fine, CLS_PLANE_FOR_B, y + r), x, for_b.row[r] + mask * band, fine.width,
            ch, false, wraps);
      }
    }
  }
}

__kernel void
reduce_first (__global const ClsJob *restrict jobs, __global float *levels, ClsStampGrid grid,
    __global const uint *restrict stamps, ClsStep step, __global const ushort *restrict first)
{
  const int number = (uint) get_global_id (0) / TEAM;

  if (number >= step.n_jobs)
    return;

  const ClsJob job = jobs[number];
  const Gate gate = find_gate (grid, stamps, step.skipping_level, step.sub_y, job);

  if (CH == 1 && job.kind & 1)
    reduce (first, true, levels, step.fine[1], step.coarse[1], job, gate, 2, step.wraps);
  else
    reduce (first, true, levels, step.fine[0], step.coarse[0], job, gate, CH, step.wraps);
}

#define STEPS                                                                      \
  __global const ClsJob *restrict jobs, __global float *levels, ClsStampGrid grid, \
      __global const uint *restrict stamps, __global const ClsStep *restrict steps

/* The jobs of the first of @steps that fall to this work-item's team. */
INLINE void
take_step (STEPS, bool down, bool up)
{
  const int teams = (uint) get_global_size (0) / TEAM;

  FOR_ROLLED_BY (number, (uint) get_global_id (0) / TEAM, steps->n_jobs, teams) {
    const ClsJob job = jobs[steps->first_job + number];
    const Gate gate = find_gate (grid, stamps, steps->skipping_level, steps->sub_y, job);
    const int layer = CH == 1 && job.kind & 1;
    const ClsLevel fine = steps->fine[layer], coarse = steps->coarse[layer];
    const bool collapses = up && (!down || job.kind >> 1 >= CLS_BANDS_COLLAPSE);

    if (collapses && layer)
      collapse (levels, fine, coarse, job, gate, 2, steps->wraps);
    else if (collapses)
      collapse (levels, fine, coarse, job, gate, CH, steps->wraps);
    else if (layer)
      reduce (0, false, levels, fine, coarse, job, gate, 2, steps->wraps);
    else
      reduce (0, false, levels, fine, coarse, job, gate, CH, steps->wraps);
  }
}

#if !CPU
/* A kernel for each direction needs fewer registers than one for both. */
__kernel void
step_down (STEPS, int n_steps)
{
  take_step (jobs, levels, grid, stamps, steps, true, false);
}

__kernel void
step_up (STEPS, int n_steps)
{
  take_step (jobs, levels, grid, stamps, steps, false, true);
}
#endif

/* A work-group takes the @n_steps steps of one strip. */
__kernel void
cascade (STEPS, int n_steps)
{
  steps += get_global_id (1) * n_steps;
  /* This never holds. It brings the steps and their jobs into the cache at once, and not one by
   * one. */
  if ((steps[get_local_id (0) % n_steps].n_jobs | steps[get_local_id (0) % n_steps].fine[0].width |
          jobs[LEAST (steps->first_job + (int) get_local_id (0),
                   steps[n_steps - 1].first_job + steps[n_steps - 1].n_jobs)]
              .kind) < 0)
    steps = 0;
  for (int i = 0; i < n_steps; i++) {
    take_step (jobs, levels, grid, stamps, steps + i, true, true);
    GROUP_BARRIER (CLK_GLOBAL_MEM_FENCE);
  }
}
