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

/* The correction in plane @which of level 1, which is 0 outside the window. */
INLINE Correction
find_correction (
    __global const float *levels, ClsStep step, ClsRect window, int which, int x, int y)
{
  const int left = x - window.x0, top = y - window.y0, width = window.x1 - window.x0;
  Correction c;

  FOR_RUNS (r)
    c.run[r] = 0;
  if (left <= -BLOCK_WIDTH || left >= width)
    return c;

  const Expanded first = expand (levels, step.coarse[0], which, left, top, CH);

  c.run[0] = first.row[0];
  c.run[1] = first.row[1];
#if CHROMA_ROWS
  if (step.coarse[1].width) {
    const Expanded chroma = expand (levels, step.coarse[1], which, left >> 1, top >> SUB_Y, 2);

    c.run[2] = SUB_Y && (top & 2) ? chroma.row[1] : chroma.row[0];
    if (!SUB_Y)
      c.run[RUNS - 1] = chroma.row[1];
  }
#endif
  if (left < 0 || left + BLOCK_WIDTH > width)
    FOR_RUNS (r) {
      const vint pixels = left + (r < 2 ? lane_pixels (CH) : lane_pixels (2) * 2);

      c.run[r] = pixels >= 0 && pixels < width ? c.run[r] : (vfloat) 0;
    }
  return c;
}

INLINE vcode
add_rounded (vcode v, vfloat change)
{
  /* The offset makes the conversion, which cuts towards 0, round to the nearest. */
  return within (v + TO_CODE (TO_INT (change + 4096.5f) - 4096), (vcode) 0, (vcode) MAX_CODE);
}

/* A block that the seam, the feather or a picture's edge runs through. */
INLINE Block
mix_blocks (Block a, Block b, Side side, ClsJoinInfo join, __global const float *levels,
    ClsStep step, bool corrected, int x, int y)
{
  Correction for_a = {0}, for_b = {0};
  Block out;

  if (corrected) {
    for_a = find_correction (levels, step, join.window, CLS_PLANE_FOR_A, x, y);
    for_b = find_correction (levels, step, join.window, CLS_PLANE_FOR_B, x, y);
  }
  FOR_RUNS (r) {
    const Share share = find_share (side, join.fade, r, a.run[r], b.run[r], -(join.window.x0 & 1));
    const vfloat to_a = TO_FLOAT (a.run[r] - b.run[r]) + for_a.run[r] - for_b.run[r];

    out.run[r] = add_rounded (b.run[r], for_b.run[r] + share.mask * to_a);
    out.run[r] = share.any ? out.run[r] : black_run (r);
  }
  return out;
}

__kernel void
merge (__global const ClsJob *restrict jobs, PICTURES, SEAM, __global const float *restrict levels,
    ClsStep step, DST_FRAME (out), int2 size)
{
  const ClsJob job = jobs[get_group_id (0)];
  const int named = job.kind & (CLS_MERGE_A | CLS_MERGE_B);
  const bool corrected = job.kind & CLS_MERGE_CORRECTED;

  if (job.kind == 0) {
    FOR_EACH_RUN (job, BLOCK_WIDTH, 2)
      store_block (PASS_FRAME (out), size, x, y, black_block ());
    return;
  }
  if (job.kind == CLS_MERGE_A) {
    FOR_EACH_RUN (job, BLOCK_WIDTH, 2)
      store_block (PASS_FRAME (out), size, x, y, LOAD_PICTURE (a, x, y));
    return;
  }
  if (job.kind == CLS_MERGE_B) {
    FOR_EACH_RUN (job, BLOCK_WIDTH, 2)
      store_block (PASS_FRAME (out), size, x, y, LOAD_PICTURE (b, x, y));
    return;
  }

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    Side side = find_side (PASS_SEAM, place_a.seen, place_b.seen, x, y);
    Block a = black_block (), b = a;

    /* Where the plan names one picture, the other may not have been made. */
    if (named == CLS_MERGE_A || named == CLS_MERGE_B) {
      side.distance = named == CLS_MERGE_A ? FAR : -FAR;
      side.slope = 0;
    }

    const int owner = sole_owner (side, join.fade);

    if (owner != CLS_MERGE_B && (side.a.x | side.a.y))
      a = LOAD_PICTURE (a, x, y);
    if (owner != CLS_MERGE_A && (side.b.x | side.b.y))
      b = LOAD_PICTURE (b, x, y);

    if (!owner) {
      a = mix_blocks (a, b, side, join, levels, step, corrected, x, y);
    } else {
      if (owner == CLS_MERGE_B)
        a = b;
      if (corrected) {
        const Correction c = find_correction (levels, step, join.window,
            owner == CLS_MERGE_A ? CLS_PLANE_FOR_A : CLS_PLANE_FOR_B, x, y);

        FOR_RUNS (r)
          a.run[r] = add_rounded (a.run[r], c.run[r]);
      }
    }
    store_block (PASS_FRAME (out), size, x, y, a);
  }
}
