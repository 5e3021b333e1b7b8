/* The two passes of the parallax correction that read the pictures. */
#include "parallax_move.h"
#include "parallax_types.h"

/* A plane that is a buffer whatever the pictures are. */
#define STRIP(p) __global uchar *restrict p, uint2 p##_at

/* The mean brightness of the cell around canvas position @at, which spreads into its left and right
 * neighbours so that fine detail does not alias. */
INLINE uint
reduce_cell (SRC_FRAME (f), ClsPlace place, int cell, float2 at)
{
  const int width = MOST (2 * cell, BLOCK_WIDTH);
  const int x = (int) (at.x + 0.5f) - width / 2, y = (int) (at.y + 0.5f) - cell / 2;
  const int left = LEAST (MOST (x, place.seen.x0), place.seen.x1 - width) - place.x;
  const int top = LEAST (MOST (y, place.seen.y0), place.seen.y1 - cell) - place.y;
  vint weighted = 0;
  int sum = 0;

  FOR_UNROLLED (i, 0, width / BLOCK_WIDTH) {
    const vcode offset = TO_CODE (lane_pixels (CH) * 2 + (2 * i * BLOCK_WIDTH + 1 - width));
    const vcode tent = (vcode) (code) (2 * cell) - MOST (offset, -offset);
    vcode columns = 0;

    FOR_UNROLLED (j, 0, cell)
      columns += load_run (PASS (f0), (left + i * BLOCK_WIDTH) * CH, top + j, VEC);
    weighted += TO_INT ((columns >> (BITS - 8)) * (MOST (tent, (vcode) 0) & ~alpha_lanes ()));
  }
  FOR_UNROLLED (i, 0, VEC)
    sum += lane (weighted, i);

  const uint total = 2 * cell * cell * cell * (CH == 4 ? 3 : 1);

  return LEAST ((sum + total / 2) / total, 255u);
}

INLINE void
reduce_row (SRC_FRAME (f), ClsPlace place, ClsSeamRow row, int columns, __global uchar *strip)
{
  for (int column = get_global_id (0); column < columns; column += get_global_size (0)) {
    const float k = LEAST (MOST (column - columns / 2, row.first), row.last);
    const float2 at = (float2) (row.x + k * row.step_x, row.y + k * row.step_y);

    strip[column] = row.first > row.last ? 0 : reduce_cell (PASS_FRAME (f), place, CELL, at);
  }
}

/* A work-item computes cells of one row of one strip. Past the overlap, a row repeats its end. */
__kernel void
parallax_reduce (SRC_FRAME (a), ClsPlace place_a, SRC_FRAME (b), ClsPlace place_b,
    __global const ClsSeamRow *restrict rows, ClsStripSize size, STRIP (strip_a), STRIP (strip_b))
{
  const int t = get_global_id (1);

  if (t >= size.rows)
    return;
  if (get_global_id (2) == 0)
    reduce_row (
        PASS_FRAME (a), place_a, rows[t], size.columns, strip_a + strip_a_at.x + t * strip_a_at.y);
  else
    reduce_row (
        PASS_FRAME (b), place_b, rows[t], size.columns, strip_b + strip_b_at.x + t * strip_b_at.y);
}

INLINE void
move_blocks (SRC_FRAME (f), ClsPlace place, int2 size, __global const float2 *restrict field,
    int stride, DST_FRAME (out), ClsRect bounds, ClsJob job)
{
  const int2 out_size = (int2) (bounds.x1 - bounds.x0, bounds.y1 - bounds.y0);

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const int left = bounds.x0 + x, top = bounds.y0 + y;
    const Moves moves = load_moves (field, stride, x, y);

    if (left + BLOCK_WIDTH > place.seen.x0 && left < place.seen.x1)
      store_block (PASS_FRAME (out), out_size, x, y,
          is_still (moves) ? load_block (PASS_FRAME (f), place, left, top)
                           : move_block (PASS_FRAME (f), place, size, moves, left, top));
  }
}

INLINE void
move_job (SRC_FRAME (f), ClsPlace place, int2 size, __global const float2 *restrict field,
    int stride, DST_FRAME (out), ClsRect bounds, ClsJob job)
{
#if HOST_MEMORY
  for (int x = job.x; x < job.x + job.width; x += CLS_TILE) {
    const ClsJob tile = {x, job.y, LEAST (job.x + job.width - x, CLS_TILE), job.height};
    const Moves moves = load_moves (field, stride, x, job.y);
    const int2 origin = (int2) (bounds.x0 + x - place.x, bounds.y0 + job.y - place.y);

    if (is_still (moves) || LEAST (tile.width, tile.height) < CLS_TILE ||
        !move_tile (PASS_FRAME (f), size, moves, origin, PASS_FRAME (out), x, job.y))
      move_blocks (PASS_FRAME (f), place, size, field, stride, PASS_FRAME (out), bounds, tile);
  }
#else
  move_blocks (PASS_FRAME (f), place, size, field, stride, PASS_FRAME (out), bounds, job);
#endif
}

/* A work-item computes one block of the picture that its job's kind names. Jobs count pixels of
 * @bounds, which the outputs cover. B's moves follow A's by @plane. */
__kernel void
parallax_move (__global const ClsJob *restrict jobs, SRC_FRAME (a), ClsPlace place_a, int2 size_a,
    SRC_FRAME (b), ClsPlace place_b, int2 size_b, __global const float2 *restrict moves, int first,
    int stride, int plane, DST_FRAME (out_a), DST_FRAME (out_b), ClsRect bounds)
{
  const ClsJob job = jobs[get_group_id (0)];

  if (job.kind == CLS_MERGE_A)
    move_job (
        PASS_FRAME (a), place_a, size_a, moves + first, stride, PASS_FRAME (out_a), bounds, job);
  else
    move_job (PASS_FRAME (b), place_b, size_b, moves + first + plane, stride, PASS_FRAME (out_b),
        bounds, job);
}
