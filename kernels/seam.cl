/* Finds a seam. Cells lie in rows across the straight seam, 2 * reach + 1 in each. */
#include "gain.h"

/* Costs count quarters of an 8-bit code. */
#define COST_SCALE (4.0f / (1 << (BITS - 8)))
#define FORBIDDEN 255
#define INFINITE (1 << 28)

/* What is left after a frame of a disagreement that has gone. It keeps the seam out of the inside
 * of a plain moving object, where the cameras agree. */
#define MEMORY 0.85f

INLINE int
lane_sum (vcode v)
{
  int sum = 0;

  FOR_UNROLLED (i, 0, VEC)
    sum += lane (v, i);
  return sum;
}

/* One cell's mean disagreement in luma and chroma. */
__kernel void
seam_measure (PICTURES, __global const ClsSeamRow *restrict rows, int n_rows, int reach, int cell,
    int wrap, __global float *measured, int fresh)
{
  const int t = get_global_id (1);

  if (t >= n_rows)
    return;

  const ClsSeamRow row = rows[t];
  const int width = MOST (8, LEAST (cell, 16)), step = MOST (cell / 2, 2);

  /* A row with no choice may lie where only one picture has been made. */
  if (row.first == row.last)
    return;
  for (int k = row.first + get_global_id (0); k <= row.last; k += get_global_size (0)) {
    int left = (int) (row.x + k * row.step_x - width / 2 + 1) & ~1;
    const int top = (int) (row.y + k * row.step_y - cell / 2 + step / 2) & ~1;
    __global float *result = measured + (t * (2 * reach + 1) + reach + k);
    vcode sum = 0;

    if (wrap)
      left = (left + wrap) % wrap & ~1;
    for (int y = top; y < top + 2 * step; y += step)
      for (int x = left; x < left + width; x += BLOCK_WIDTH) {
        const Block a = LOAD_PICTURE (a, x, y), b = LOAD_PICTURE (b, x, y);

        FOR_RUNS (r)
          sum += MOST (a.run[r], b.run[r]) - LEAST (a.run[r], b.run[r]);
      }

    const float mean = lane_sum (sum) * COST_SCALE / (width * 4 * (CH == 4 ? 3 : 1));

    *result = fresh ? mean : MOST (mean, mix (mean, *result, MEMORY));
  }
}

/* One cell's cost: its own disagreement, and a share of the worst one near it as a margin. */
__kernel void
seam_spread (__global const ClsSeamRow *restrict rows, int n_rows, int reach,
    __global const float *restrict measured, __global uchar *costs)
{
  const int t = get_global_id (1), width = 2 * reach + 1;

  if (t >= n_rows)
    return;

  const ClsSeamRow row = rows[t];

  for (int k = get_global_id (0); k < width; k += get_global_size (0)) {
    float worst = 0;

    FOR_UNROLLED (dt, -1, 2)
      FOR_UNROLLED (dk, -2, 3) {
        const float near = measured[LEAST (MOST (t + dt, 0), n_rows - 1) * width +
                                    LEAST (MOST (k + dk, 0), width - 1)];

        worst = MOST (worst, near * (dk == -2 || dk == 2 ? 0.5f : 1.0f));
      }

    const float cost = 0.65f * measured[t * width + k] + 0.35f * worst;

    costs[t * width + k] = k - reach < row.first || k - reach > row.last
                               ? FORBIDDEN
                               : (uchar) LEAST (cost, FORBIDDEN - 1.0f);
  }
}

/* One work-group finds the cheapest path down one strand. A cell off the last frame's path costs
 * more, and so does leaving that path, so noise alone never moves it.
 *
 * @cells holds the strand's costs and then the way back from each, followed by the path. */
__kernel void
seam_path (__global const ClsStrand *restrict strands, int reach, int cell,
    __global const uchar *restrict costs, __global float *path, int fresh, __local uchar *cells,
    __local int *totals)
{
  const ClsStrand strand = strands[get_group_id (0)];
  const int me = get_local_id (0), all = get_local_size (0), width = 2 * reach + 1;
  const int stay = 16, stray = fresh ? 16 : 20, bend = 16, leave = fresh ? 0 : 16 * 96;
  __local uchar *taken = cells + strand.count * width;
  __local int *before = totals + 1, *after = totals + width + 3;

  costs += strand.first * width;
  path += strand.first;
  for (int i = me; i < strand.count * width; i += all)
    cells[i] = costs[i];
  for (int t = me; t < strand.count; t += all)
    taken[t] = fresh ? reach : (int) path[t] / cell + reach;
  for (int k = me; k < 2 * width + 4; k += all)
    totals[k] = k % (width + 2) == 0 || k % (width + 2) == width + 1 ? INFINITE : 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int t = 0, was = -2; t < strand.count; t++) {
    const int old = taken[t];

    for (int k = me; k < width; k += all) {
      const int cost = cells[t * width + k], toll = k == old ? 0 : leave;
      const int left = (before[k - 1] + bend + (k - 1 == was ? toll : 0)) * 4;
      const int straight = (before[k] + (k == was || !t ? toll : 0)) * 4 + 1;
      const int right = (before[k + 1] + bend + (k + 1 == was ? toll : 0)) * 4 + 2;
      const int side = LEAST (left, right), best = LEAST (side, straight);
      const int own =
          (cost + 2) * (k == old ? stay : stray) + (int) abs (k - reach) * 8 / (reach + 1);

      cells[t * width + k] = best & 3;
      after[k] = cost == FORBIDDEN ? INFINITE : LEAST ((best >> 2) + own, INFINITE);
    }
    barrier (CLK_LOCAL_MEM_FENCE);

    __local int *swapped = before;

    before = after;
    after = swapped;
    was = old;
  }

  if (me == 0) {
    int k = reach;

    for (int i = 0; i < width; i++)
      k = before[i] < before[k] ? i : k;
    for (int t = strand.count - 1; t >= 0; t--) {
      path[t] = (k - reach) * cell;
      k += cells[t * width + k] - 1;
    }
  }
}
