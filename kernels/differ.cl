/* Level 0 of a join. A work-item computes one block's difference, mask and weight. Jobs count
 * pixels of the window. With @blank, no picture is read and the difference is 0. */
#include "level.h"
#include "side.h"

__kernel void
differ (__global const ClsJob *restrict jobs, PICTURES, SEAM, __global short *first, ClsStep step,
    int blank)
{
  const ClsJob job = jobs[get_group_id (0)];
  const int border = join.wraps ? BORDER_WRAP : BORDER_REDUCE;

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const int left = join.window.x0 + x, top = join.window.y0 + y;
    const Side side = find_side (PASS_SEAM, place_a.seen, place_b.seen, left, top);
    const int owner = sole_owner (side, join.fade);
    const bool full = (side.a.x & side.a.y & side.b.x & side.b.y) == ALL_PIXELS;
    Block a = black_block (), b = a;

    if (!blank && (side.a.x | side.a.y) && (side.b.x | side.b.y)) {
      a = LOAD_PICTURE (a, left, top);
      b = LOAD_PICTURE (b, left, top);
    }
    FOR_RUNS (r) {
      const ClsLevel level = step.fine[r >= 2];
      const int ch = r < 2 ? CH : 2, row = r < 2 ? y + r : (y >> SUB_Y) + r - 2;
      vcode mask = (vcode) (code) (owner == CLS_MERGE_A ? CLS_MASK_ONE : 0), both = -1;

      if (row >= level.height || x * CH >= level.width * ch)
        continue;
      if (!owner || !full) {
        const Share share = find_share (side, join.fade, r, a.run[r], b.run[r], 0);

        mask = TO_CODE (TO_INT (share.by_seam * CLS_MASK_ONE + 0.5f));
        both = share.both;
      }
      put (ROW (first, level, CLS_PLANE_DIFFERENCE, row), x * CH,
          TO_SHORT ((a.run[r] - b.run[r]) & both & ~alpha_lanes ()), level.width, ch, border);
      if (step.planes > 1 << CLS_PLANE_DIFFERENCE)
        put (ROW (first, level, CLS_PLANE_MASK, row), x * CH,
            TO_SHORT (mask | (both & (vcode) CLS_STATE_BOTH)), level.width, ch, border);
    }
  }
}
