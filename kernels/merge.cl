/* The pass that writes a join's output. A work-item computes one block: the picture that owns it,
 * with its gains, plus the pyramid's correction for that picture.
 *
 * In a rig, picture A is the output itself. A block is read before it is written, and by no other
 * work-item. */
#include "level.h"
#include "side.h"

typedef struct {
  vfloat run[RUNS];
} Correction;

/* The correction in plane @which of level 1, at pixel (x, y) of the window. A rig's window lies
 * on the grid of the blocks, which the masks below tell the compiler. */
INLINE Correction
expand_correction (__global const float *levels, ClsStep step, int which, int x, int y)
{
  const Expanded first = expand (levels, step.coarse[0], which, RIG ? x & ~1 : x, y & ~1, CH);
  Correction c;

  FOR_RUNS (r)
    c.run[r] = r < 2 ? first.row[r] : (vfloat) 0;
#if CHROMA_ROWS
  if (step.coarse[1].width) {
    const Expanded chroma =
        expand (levels, step.coarse[1], which, RIG ? x >> 2 << 1 : x >> 1, y >> SUB_Y, 2);

    c.run[RUNS - 1] = chroma.row[1];
    c.run[2] = chroma.row[0];
  }
#endif
  return c;
}

/* The same at a pixel of the canvas, and 0 outside the window. */
INLINE Correction
find_correction (
    __global const float *levels, ClsStep step, ClsRect window, int which, int x, int y)
{
  const int left = x - window.x0, width = window.x1 - window.x0;
  Correction c = expand_correction (
      levels, step, which, LEAST (MOST (left, -BLOCK_WIDTH), width), y - window.y0);

  if (!RIG && (left < 0 || left + BLOCK_WIDTH > width))
    FOR_RUNS (r) {
      const vint pixels = left + (r < 2 ? lane_pixels (CH) : lane_pixels (2) * 2);

      c.run[r] = pixels >= 0 && pixels < width ? c.run[r] : (vfloat) 0;
    }
  return c;
}

INLINE vcode
add_rounded (vcode v, vfloat change)
{
  return within (v + TO_CODE (nearest (change)), (vcode) 0, (vcode) MAX_CODE);
}

/* Any tiles: the seam, the feather or a picture's edge may run through them. */
INLINE void
mix_part (PICTURES, SEAM, __global const float *levels, ClsStep step, DST_FRAME (out), int2 size,
    ClsJob job)
{
  const int named = job.kind & (CLS_MERGE_A | CLS_MERGE_B);

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    Side side = find_side (PASS_SEAM, place_a.seen, place_b.seen, x, y);
    Block out = black_block (), b = out;
    Correction for_a = {0}, for_b = {0};

    /* Where the plan names one picture, the other may not have been made. */
    if (named != (CLS_MERGE_A | CLS_MERGE_B)) {
      side.distance = named == CLS_MERGE_A ? FAR : -FAR;
      side.slope = 0;
    }

    /* The work-items of a GPU would all wait for the one that needs both pictures. */
    const int owner = CPU ? sole_owner (side, join.fade) : 0;
    const bool shows_a =
        owner != CLS_MERGE_B && named & CLS_MERGE_A && (RIG || (side.a.x | side.a.y));
    const bool shows_b =
        owner != CLS_MERGE_A && named & CLS_MERGE_B && (RIG || (side.b.x | side.b.y));

    if (shows_a)
      out = LOAD_PICTURE (a, x, y);
    if (shows_b)
      b = LOAD_PICTURE (b, x, y);
    if (shows_a && job.kind & CLS_MERGE_CORRECTED)
      for_a = find_correction (levels, step, join.window, CLS_PLANE_FOR_A, x, y);
    if (shows_b && job.kind & CLS_MERGE_CORRECTED)
      for_b = find_correction (levels, step, join.window, CLS_PLANE_FOR_B, x, y);

    FOR_RUNS (r) {
      const Share share =
          find_share (side, join.fade, r, out.run[r], b.run[r], -(join.window.x0 & 1));
      const vfloat to_a = TO_FLOAT (out.run[r] - b.run[r]) + for_a.run[r] - for_b.run[r];

      out.run[r] =
          share.any ? add_rounded (b.run[r], for_b.run[r] + share.mask * to_a) : black_run (r);
    }
    store_block (PASS_FRAME (out), size, x, y, out);
  }
}

#if HOST_MEMORY

/* Whole tiles of one picture, which lie in the window if they are @corrected. */
INLINE void
sole_part (PICTURES, bool second, bool gained, bool corrected,
    __global const float *restrict levels, ClsStep step, ClsRect window, DST_FRAME (out),
    ClsJob job)
{
  const Gain gain = load_gain (gains + second);

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    Block block = load_either (PASS_PICTURES, second, x, y, true);

    if (gained)
      block = apply_gain (block, gain);
    if (corrected) {
      const Correction c =
          expand_correction (levels, step, CLS_PLANE_FOR_A + second, x - window.x0, y - window.y0);

      FOR_RUNS (r)
        block.run[r] = add_rounded (block.run[r], c.run[r]);
    }
    store_block_if (PASS_FRAME (out), 0, x, y, block, true);
  }
}

INLINE void
merge_job (PICTURES, SEAM, __global const float *levels, ClsStep step, DST_FRAME (out), int2 size,
    ClsJob job)
{
  while (job.width) {
    ClsJob part;
    const int owner = next_part (PASS_SEAM, place_a.seen, place_b.seen, 0, &job, &part);
    const bool second = owner == CLS_MERGE_B, gained = GAINS && gains[second].active;

#define SOLE_PART(gained, corrected) \
  sole_part (                        \
      PASS_PICTURES, second, gained, corrected, levels, step, join.window, PASS_FRAME (out), part)
    if (!owner)
      mix_part (PASS_PICTURES, PASS_SEAM, levels, step, PASS_FRAME (out), size, part);
    else if (job.kind & CLS_MERGE_CORRECTED)
      SOLE_PART (gained, true);
    else if (gained)
      SOLE_PART (true, false);
    else
      SOLE_PART (false, false);
  }
}

#else

INLINE void
merge_job (PICTURES, SEAM, __global const float *levels, ClsStep step, DST_FRAME (out), int2 size,
    ClsJob job)
{
  const bool second = job.kind == CLS_MERGE_B;

  if (RIG || (job.kind != CLS_MERGE_A && !second)) {
    mix_part (PASS_PICTURES, PASS_SEAM, levels, step, PASS_FRAME (out), size, job);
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
    ClsStep step, DST_FRAME (out), int2 size)
{
  const ClsJob job = jobs[get_group_id (0)];

  if (job.kind) {
    merge_job (PASS_PICTURES, PASS_SEAM, levels, step, PASS_FRAME (out), size, job);
    return;
  }
  FOR_EACH_RUN (job, BLOCK_WIDTH, 2)
    store_block (PASS_FRAME (out), size, x, y, black_block ());
}
