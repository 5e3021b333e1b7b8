/* The pass that writes a join's output. A work-item computes one block: the picture that owns it,
 * with its gains, plus the pyramid's correction for that picture.
 *
 * In a rig, picture A is the output itself. A block is read before it is written, and by no other
 * work-item. */
#include "level.h"
#include "side.h"

/* A rig's output holds picture A already, unless the parallax has MOVED that. */
#define HOLDS_A (RIG && !IMAGES && !MOVED)

typedef struct {
  vfloat run[RUNS];
} Correction;

/* One picture's correction at pixel (x, y) of the window. A rig's window lies
 * on the grid of the blocks, which the masks below tell the compiler. */
INLINE Correction
expand_correction (__global const float *levels, ClsStep step, bool for_b, int x, int y)
{
  const TwoRuns first = expand (levels, step.coarse[0], for_b, RIG ? x & ~1 : x, y & ~1, CH);
  Correction c;

  FOR_RUNS (r)
    c.run[r] = r < 2 ? first.row[r] : (vfloat) 0;
#if CHROMA_ROWS
  if (step.coarse[1].width) {
    const TwoRuns chroma =
        expand (levels, step.coarse[1], for_b, RIG ? x >> 2 << 1 : x >> 1, y >> SUB_Y, 2);

    c.run[RUNS - 1] = chroma.row[1];
    c.run[2] = chroma.row[0];
  }
#endif
  return c;
}

/* The same at a pixel of the canvas, and 0 outside the window. */
INLINE Correction
find_correction (
    __global const float *levels, ClsStep step, ClsRect window, bool for_b, int x, int y)
{
  const int left = x - window.x0, width = window.x1 - window.x0;
  Correction c = expand_correction (
      levels, step, for_b, LEAST (MOST (left, -BLOCK_WIDTH), width), y - window.y0);

  if (!RIG && (left < 0 || left + BLOCK_WIDTH > width))
    FOR_RUNS (r) {
      const vint pixels = left + (r < 2 ? lane_pixels (CH) : lane_pixels (2) * 2);

      c.run[r] = pixels >= 0 && pixels < width ? c.run[r] : (vfloat) 0;
    }
  return c;
}

/* With CHAINED, what rounding leaves of a block's correction is kept for the next join, in 1 / 128
 * codes, so that a pixel is rounded only once. The last join leaves zeros for the next frame. */
typedef struct {
  CAT (char, VEC) run[RUNS];
} Rest;

#define RESTS __global Rest *rests, int2 size
#define PASS_RESTS rests, size

INLINE __global Rest *
find_rest (RESTS, int x, int y)
{
  return rests + (y / 2 * ((size.x + BLOCK_WIDTH - 1) / BLOCK_WIDTH) + x / BLOCK_WIDTH);
}

/* The block's rest is picture A's, whose share is @of_a. */
INLINE Block
add_correction (Block block, Correction change, Correction of_a, RESTS, int kind, int x, int y)
{
  rests = find_rest (PASS_RESTS, x, y);
  FOR_RUNS (r) {
    if (CHAINED)
      change.run[r] += TO_FLOAT (rests->run[r]) * of_a.run[r] * (1.0f / 128);

    const vint whole = nearest (change.run[r]);

    if (CHAINED)
      rests->run[r] = CONVERT (char, VEC,
          nearest ((change.run[r] - TO_FLOAT (whole)) * (kind & CLS_MERGE_AGAIN ? 128.0f : 0.0f)));
    block.run[r] = within (block.run[r] + TO_CODE (whole), (vcode) 0, (vcode) MAX_CODE);
  }
  return block;
}

INLINE Correction
evenly (float value)
{
  Correction c;

  FOR_RUNS (r)
    c.run[r] = value;
  return c;
}

/* Any tiles: the seam, the feather or a picture's edge may run through them. */
INLINE void
mix_part (
    PICTURES, SEAM, __global const float *levels, ClsStep step, DST_FRAME (out), RESTS, ClsJob job)
{
  const int named = job.kind & (CLS_MERGE_A | CLS_MERGE_B);

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const bool corrected =
        job.kind & CLS_MERGE_CORRECTED && is_corrected (join, stamps, x & -CLS_TILE, y, CLS_TILE);
    const bool keeps_a = HOLDS_A && !CHAINED && !corrected;

    if (keeps_a && named == CLS_MERGE_A && !(job.kind & CLS_MERGE_EDGES))
      continue;

    Side side = find_side (PASS_SEAM, place_a.seen, place_b.seen, x, y);

    /* Where the plan names one picture, the other may not have been made. */
    if (named != (CLS_MERGE_A | CLS_MERGE_B)) {
      side.distance = named == CLS_MERGE_A ? FAR : -FAR;
      side.slope = 0;
    }

    const int owner = sole_owner (side, join.fade),
              shown = owner ? owner
                            : named & ((side.a.x | side.a.y ? CLS_MERGE_A : 0) |
                                          (side.b.x | side.b.y ? CLS_MERGE_B : 0));
    const bool second = shown == CLS_MERGE_B;
    Block out = black_block ();
    Correction change = evenly (0), of_a = evenly (!second);

    if (keeps_a && owner == CLS_MERGE_A)
      continue;
    if (shown)
      out = with_gains (load_either (PASS_PICTURES, second, x, y, false), gains, second);
    if (shown && corrected)
      change = find_correction (levels, step, join.window, second, x, y);
    if (shown == (CLS_MERGE_A | CLS_MERGE_B)) {
      const Block b = LOAD_PICTURE (b, x, y);
      Correction for_b = evenly (0);

      if (corrected)
        for_b = find_correction (levels, step, join.window, true, x, y);
      FOR_RUNS (r) {
        const Share share =
            find_share (side, join.fade, r, out.run[r], b.run[r], -(join.window.x0 & 1));

        change.run[r] = for_b.run[r] + share.mask * (TO_FLOAT (out.run[r] - b.run[r]) +
                                                        change.run[r] - for_b.run[r]);
        out.run[r] = b.run[r];
        of_a.run[r] = share.mask;
      }
    }
    if (CHAINED || corrected || !owner)
      out = add_correction (out, change, of_a, PASS_RESTS, job.kind, x, y);
    if (!owner)
      FOR_RUNS (r)
        out.run[r] = lanes_set (side.a | side.b, r) ? out.run[r] : black_run (r);
    store_block (PASS_FRAME (out), size, x, y, out);
  }
}

#if HOST_MEMORY

/* Whole tiles of one picture, which lie in the window if they are @corrected. */
INLINE void
sole_part (PICTURES, bool second, bool gained, bool corrected,
    __global const float *restrict levels, ClsStep step, ClsRect window, DST_FRAME (out), RESTS,
    ClsJob job)
{
  const Gain gain = load_gain (gains + second);

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    Block block = load_either (PASS_PICTURES, second, x, y, true);

    prefetch_block (PASS_FRAME (out), x, y + 2);
    if (gained)
      block = apply_gain (block, gain);
    if (corrected)
      block = add_correction (block,
          expand_correction (levels, step, second, x - window.x0, y - window.y0), evenly (!second),
          PASS_RESTS, job.kind, x, y);
    else if (CHAINED && (second || !(job.kind & CLS_MERGE_AGAIN)))
      *find_rest (PASS_RESTS, x, y) = (Rest){0};
    store_block_if (PASS_FRAME (out), 0, x, y, block, true);
  }
}

INLINE void
merge_job (
    PICTURES, SEAM, __global const float *levels, ClsStep step, DST_FRAME (out), RESTS, ClsJob job)
{
  while (job.width) {
    ClsJob part;
    const int found = next_part (PASS_SEAM, place_a.seen, place_b.seen, 0, &job, &part),
              owner = found & ~IDLE;
    const bool second = owner == CLS_MERGE_B, gained = GAINS && gains[second].active;

#define SOLE_PART(gained, corrected)                                              \
  sole_part (PASS_PICTURES, second, gained, corrected, levels, step, join.window, \
      PASS_FRAME (out), PASS_RESTS, part)
    if (!owner)
      mix_part (PASS_PICTURES, PASS_SEAM, levels, step, PASS_FRAME (out), PASS_RESTS, part);
    else if (job.kind & CLS_MERGE_CORRECTED && !(found & IDLE))
      SOLE_PART (gained, true);
    else if (gained)
      SOLE_PART (true, false);
    else if (!HOLDS_A || second || (CHAINED && !(job.kind & CLS_MERGE_AGAIN)))
      SOLE_PART (false, false);
  }
}

#else

INLINE void
merge_job (
    PICTURES, SEAM, __global const float *levels, ClsStep step, DST_FRAME (out), RESTS, ClsJob job)
{
  const bool second = job.kind == CLS_MERGE_B;

  if (RIG || (job.kind != CLS_MERGE_A && !second)) {
    mix_part (PASS_PICTURES, PASS_SEAM, levels, step, PASS_FRAME (out), PASS_RESTS, job);
    return;
  }
  /* Several loads are under way at once, or the copy would wait on the memory's latency. */
  FOR_EACH_RUN (job, BLOCK_WIDTH, 2 * CLS_COPY_BLOCKS) {
    const bool gained = GAINS && gains[second].active;
    const Gain gain = load_gain (gains + second);
    Block blocks[CLS_COPY_BLOCKS];

    FOR_UNROLLED (i, 0, CLS_COPY_BLOCKS)
      blocks[i] = load_either (PASS_PICTURES, second, x, y + 2 * i, false);
    FOR_UNROLLED (i, 0, CLS_COPY_BLOCKS)
      if (i == 0 || y + 2 * i < size.y)
        store_block (PASS_FRAME (out), size, x, y + 2 * i,
            gained ? apply_gain (blocks[i], gain) : blocks[i]);
  }
}

#endif

__kernel void
merge (__global const ClsJob *restrict jobs, PICTURES, SEAM, __global const float *restrict levels,
    ClsStep step, DST_FRAME (out), RESTS)
{
  const ClsJob job = jobs[get_group_id (0)];

  if (job.kind) {
    merge_job (PASS_PICTURES, PASS_SEAM, levels, step, PASS_FRAME (out), PASS_RESTS, job);
    return;
  }
  FOR_EACH_RUN (job, BLOCK_WIDTH, 2)
    store_block (PASS_FRAME (out), size, x, y, black_block ());
}
