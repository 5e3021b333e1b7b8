/* Level 0 of a join. A work-item computes one block's difference, mask and weight. Jobs count
 * pixels of the window. With @blank, no picture is read and the difference is 0. */
#include "level.h"
#include "side.h"

INLINE vshort
difference (vcode a, vcode b, vcode both)
{
  return TO_SHORT (((a - b) & both & ~alpha_lanes ()) + (vcode) CLS_DIFFERENCE_BIAS);
}

INLINE void
differ_part (PICTURES, SEAM, __global short *first, ClsStep step, int blank, ClsJob job)
{

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const int left = join.window.x0 + x, top = join.window.y0 + y;

    if (!HOST_MEMORY && !is_corrected (join, stamps, left, top, 0))
      continue;

    const Side side = find_side (PASS_SEAM, place_a.seen, place_b.seen, left, top);
    const int owner = (side.a.x & side.a.y & side.b.x & side.b.y) == ALL_PIXELS
                          ? sole_owner (side, join.fade)
                          : 0;
    Block a = black_block (), b = a;

    if (!blank && (!CPU || (side.a.x | side.a.y)) && (!CPU || (side.b.x | side.b.y))) {
      a = LOAD_PICTURE (a, left, top);
      b = LOAD_PICTURE (b, left, top);
    }
    FOR_RUNS (r) {
      const ClsLevel level = step.fine[r >= 2];
      const int ch = r < 2 ? CH : 2, row = r < 2 ? y + r : (y >> SUB_Y) + r - 2;
      vcode mask = (vcode) (code) (owner == CLS_MERGE_A ? CLS_MASK_ONE : 0), both = -1;

      if (row >= level.height || x * CH >= level.width * ch)
        continue;
      if (!owner) {
        const Share share = find_share (side, join.fade, r, a.run[r], b.run[r], 0);

        mask = TO_CODE (nearest (share.by_seam * CLS_MASK_ONE));
        both = share.both;
      }
      put (ROW (first, level, CLS_PLANE_DIFFERENCE, row), x * CH,
          difference (a.run[r], b.run[r], both), level.width, ch, true, join.wraps);
      if (step.planes > 1 << CLS_PLANE_DIFFERENCE)
        put (ROW (first, level, CLS_PLANE_MASK, row), x * CH,
            TO_SHORT (mask | (both & (vcode) CLS_STATE_BOTH)), level.width, ch, true, join.wraps);
    }
  }
}

#if HOST_MEMORY
/* Tiles that both pictures see, on one side of the seam and away from the window's ends. */
RARE void
differ_plain_part (
    PICTURES, int2 origin, __global short *restrict first, ClsStep step, int owner, ClsJob job)
{
  const vshort state =
      (vshort) (short) (CLS_STATE_BOTH + (owner == CLS_MERGE_A ? CLS_MASK_ONE : 0));
  const bool moves =
      step.planes > 1 << CLS_PLANE_DIFFERENCE && job.kind & CLS_MERGE_A && job.kind & CLS_MERGE_B;

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const Block a = with_gains (
        load_either (PASS_PICTURES, false, origin.x + x, origin.y + y, true), gains, false);
    const Block b = with_gains (
        load_either (PASS_PICTURES, true, origin.x + x, origin.y + y, true), gains, true);

    FOR_RUNS (r) {
      const int row = r < 2 ? y + r : (y >> SUB_Y) + r - 2;

      RUN (vshort, ROW (first, step.fine[r >= 2], CLS_PLANE_DIFFERENCE, row) + x * CH) =
          difference (a.run[r], b.run[r], (vcode) (-1));
      if (moves)
        RUN (vshort, ROW (first, step.fine[r >= 2], CLS_PLANE_MASK, row) + x * CH) = state;
    }
  }
}
#endif

__kernel void
differ (__global const ClsJob *restrict jobs, PICTURES, SEAM, __global short *first, ClsStep step,
    int blank)
{
  ClsJob job = jobs[get_group_id (0)];

#if HOST_MEMORY
  const int2 origin = (int2) (join.window.x0, join.window.y0);

  job.kind |= CLS_MERGE_CORRECTED;
  while (job.width) {
    ClsJob part;
    const int owner = next_part (PASS_SEAM, place_a.seen, place_b.seen, origin, &job, &part);

    if (owner & IDLE)
      continue;
    if (owner)
      differ_plain_part (PASS_PICTURES, origin, first, step, owner, part);
    else
      differ_part (PASS_PICTURES, PASS_SEAM, first, step, blank, part);
  }
#else
  differ_part (PASS_PICTURES, PASS_SEAM, first, step, blank, job);
#endif
}

#if HOST_MEMORY && HAS_ALPHA
/* Stamps the tiles in which a picture is not opaque where both see. A work-item takes one job. */
__kernel void
stamp_clear (__global const ClsJob *restrict jobs, PICTURES, ClsJoinInfo join,
    __global const ushort *restrict bits, __global uint *stamps)
{
  const ClsJob job = jobs[get_group_id (0)];
  const ClsStampGrid grid = join.stamp_grid;

  stamps += (STAMP_CLEAR * grid.rows + job.y / CLS_TILE) * grid.columns;
  FOR_EACH_RUN (job, CLS_TILE, 2) {
    const int first = join.window.x0 + x, top = join.window.y0 + y;
    vcode common = MAX_CODE;

    FOR_UNROLLED (i, 0, 2 * CLS_TILE / BLOCK_WIDTH) {
      const int left = first + i / 2 * BLOCK_WIDTH;
      const bool edges = job.kind & CLS_MERGE_EDGES;
      const Block block = edges ? load_either (PASS_PICTURES, i % 2, left, top, false)
                                : load_either (PASS_PICTURES, i % 2, left, top, true);
      const uint2 unseen =
          RIG && edges ? ~(load_bits (bits, join.bits_stride, left, top) &
                             load_bits (bits + join.bits_plane, join.bits_stride, left, top))
                       : 0;

      FOR_RUNS (r)
        common &= block.run[r] | lanes_set (unseen, r);
    }
    if ((lane (common, ALPHA_LANE) & lane (common, 4 + ALPHA_LANE) & lane (common, 8 + ALPHA_LANE) &
            lane (common, 12 + ALPHA_LANE)) != MAX_CODE)
      stamps[x / CLS_TILE] = grid.frame;
  }
}
#endif
