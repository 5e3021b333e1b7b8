/* The cheapest path through the cells of a strand, by one work-group.
 *
 * Rows can only be solved one after the other, so the search starts from both ends at once and
 * meets in the middle. An odd number of rows gets one more, which is passed over. */
#include "blend_types.h"
#include "cells.h"

#define STEP CLS_SEAM_MAX_STEP
/* STEP more at either end of a row, and so many that two rows lie in different memory banks. */
#define TOTALS (MOST_CELLS + 16)

/* A total is a cost times WAYS, which leaves its low bits for the step that leads to it. */
#define WAYS 8
#define UNREACHED (1 << 30)
#define REACHED(total) ((total) < UNREACHED / 8 * 7)

#define LEAST_SPREAD (CLS_SEAM_CODE * 3 / 4)

/* The last path's step into a row. */
typedef struct {
  int from, to;
} Step;

INLINE Ints
step_total (Ints slant, int from, int to)
{
  return slant * (MOST (2 * APART (from, to) - 1, 0) * WAYS) + (STEP + from - to);
}

/* The best totals from the row @before into the cells from @k on, which cost @cost. Each cell of
 * the last path pays the price of leaving, and each of its steps earns that back. */
INLINE Ints
arrive (__local const int *before, int k, Ints cost, Step last, ClsSeamPrices prices)
{
  const Ints slant = (cost * 11 >> 5) + prices.bend;
  const Ints kept =
      before[last.from] - prices.leave * WAYS + step_total (slant, last.from, last.to);
  Ints best = k + CELL_NUMBERS == last.to ? kept : (Ints) (UNREACHED + STEP);

  FOR_UNROLLED (i, 0, 2 * STEP + 1) {
    const Ints total =
        CELLS_AT (__local const, Ints, before + k + i - STEP) + step_total (slant, i, STEP);

    best = LEAST (best, total);
  }
  return best;
}

/* Finds the totals of the cells of @row from @k on, and puts the step back from each in place of
 * its cost. */
INLINE void
advance (__local const int *before, __local int *after, __local uchar *row, int k, Step last,
    ClsSeamPrices prices)
{
  const Ints root = CELLS_AS (Ints, CELLS_AT (__local, Bytes, row + k)), cost = root * root;
  const Ints away = APART (k + CELL_NUMBERS, (Ints) last.to), far = CLS_SEAM_FAR;
  const Ints best = arrive (before, k, cost, last, prices);
  const Ints own =
      cost + (away > 0 ? prices.stray + LEAST (away, far) * prices.distance : (Ints) prices.leave);

  CELLS_AT (__local, Bytes, row + k) = CELLS_AS (Bytes, best & (WAYS - 1));
  CELLS_AT (__local, Ints, after + k) =
      root == CLS_SEAM_FORBIDDEN ? (Ints) UNREACHED : (best & -WAYS) + own * WAYS;
}

/* Fills in the rows from both ends to the middle. Even work-items take the top and odd ones the
 * bottom; a group of one takes both. @all is a power of two. */
INLINE void
sweep (__local int (*totals)[2][TOTALS], __local uchar *cells, __local const uchar *taken,
    int count, int stride, ClsSeamPrices prices, int all)
{
  const int me = get_local_id (0), ends = LEAST (all, 2), middle = (count + 1) / 2;

  for (int j = 0; j < middle; j++) {
    for (int turn = 0; turn < 2; turn += ends) {
      const int end = turn + (me & 1), t = end ? 2 * middle - 1 - j : j;
      const Step last = {taken[j == 0 ? t : end ? t + 1 : t - 1], taken[t]};

      for (int part = 0; part < MOST_CELLS; part += all / ends * CELLS) {
        const int k = part + (me >> 1) * CELLS;

        if (k >= stride || t == count)
          break;
        advance (totals[j & 1][end] + STEP, totals[~j & 1][end] + STEP, cells + t * stride, k, last,
            prices);
      }
    }
    GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
  }
}

/* Follows the steps from the best of the @whole paths' totals to both ends. */
INLINE void
walk_back (__local const int *whole, __local const uchar *cells, int stride, int n_rows,
    __local uchar *taken)
{
  int down = 0, least = INT_MAX;

  for (int eight = 0; eight < stride; eight += 8)
    FOR_UNROLLED (k, 0, 8) {
      down = whole[eight + k] < least ? eight + k : down;
      least = LEAST (whole[eight + k], least);
    }
  for (int t = n_rows / 2 - 1, up = down + (least & (WAYS - 1)) - STEP;; t--) {
    taken[t] = up;
    taken[n_rows - 1 - t] = down;
    if (t == 0)
      break;

    const int up_step = cells[t * stride + up], down_step = cells[(n_rows - 1 - t) * stride + down];

    up += up_step - STEP;
    down += down_step - STEP;
  }
}

/* Takes the new path's mean, spread and flicker into the norm that it was found with. */
INLINE ClsSeamNorm
follow (ClsSeamNorm norm, int age, int mean, int spread, int flicker)
{
  /* It rises slowly, or an object that presses on the seam would hold it fast. */
  const int most = age < CLS_SEAM_SETTLED ? INT_MAX : norm.spread + norm.spread / 16;
  const int frames = age < CLS_SEAM_SETTLED ? LEAST (age, 2) : 16;

  return (ClsSeamNorm){mean, LEAST (spread + LEAST_SPREAD, most),
      age ? norm.flicker + (flicker - norm.flicker) / frames : mean / 4, 0};
}

/* @path holds the last frame's offsets, unless @age is 0. @words has room for an even number of
 * rows of costs, and a byte more for each. */
__kernel void
seam_path (__global const ClsStrand *restrict strands, int reach, int cell, int age,
    __global const uchar *restrict costs, __global float *restrict path,
    __global ClsSeamNorm *restrict norms, __local uint2 *words)
{
  __local int totals[2][2][TOTALS], sums[3];
  const ClsStrand strand = strands[get_group_id (0)];
  const int me = get_local_id (0), all = get_local_size (0);
  const int stride = CLS_SEAM_STRIDE (reach), middle = (strand.count + 1) / 2, n_rows = 2 * middle;
  __local uchar *cells = (__local uchar *) words, *taken = cells + n_rows * stride;

  costs += strand.first * stride;
  path += strand.first;
  norms += strand.first;

  const ClsSeamNorm norm = norms[0];
  const ClsSeamPrices prices = cls_seam_prices (norm, age);

  for (int i = me, last = strand.count * stride / 8 - 1; i <= last; i += 4 * all) {
    uint2 four[4];

    /* A GPU waits for the four at once. */
    FOR_UNROLLED (j, 0, 4)
      four[j] = ((__global const uint2 *) costs)[LEAST (i + j * all, last)];
    FOR_UNROLLED (j, 0, 4)
      if (i + j * all <= last)
        words[i + j * all] = four[j];
  }
  for (int t = me; t < n_rows; t += all)
    taken[t] = age ? (int) path[LEAST (t, strand.count - 1)] / cell + reach : reach;
  for (int i = me; i < TOTALS; i += all)
    FOR_UNROLLED (j, 0, 4)
      totals[j / 2][j % 2][i] = i >= STEP && i < STEP + stride ? 0 : UNREACHED;
  if (me == 0)
    sums[0] = sums[1] = sums[2] = 0;
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  /* With the size as a constant, a row needs no loop. */
  if (all == CLS_SEAM_GROUP)
    sweep (totals, cells, taken, strand.count, stride, prices, CLS_SEAM_GROUP);
  else
    sweep (totals, cells, taken, strand.count, stride, prices, all);

  __local int *whole = totals[~middle & 1][0];

  for (int k = me * CELLS; k < stride; k += all * CELLS) {
    const Ints root =
        middle < strand.count
            ? CELLS_AS (Ints, CELLS_AT (__global const, Bytes, costs + middle * stride + k))
            : 0;
    const Ints lower = CELLS_AT (__local, Ints, totals[middle & 1][1] + STEP + k);
    const Ints upper = arrive (totals[middle & 1][0] + STEP, k, root * root,
        (Step){taken[middle - 1], taken[middle]}, prices);

    CELLS_AT (__local, Ints, whole + k) =
        REACHED (upper) && REACHED (lower) ? upper + lower : (Ints) INT_MAX;
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
  if (me == 0)
    walk_back (whole, cells, stride, n_rows, taken);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  int sum = 0, flickers = 0, deviations = 0;

  for (int t = me; t < strand.count; t += all) {
    const int root = costs[t * stride + taken[t]];

    path[t] = (taken[t] - reach) * cell;
    sum += root * root;
    flickers += norms[t].row_flicker;
  }
  atomic_add (&sums[0], sum);
  atomic_add (&sums[1], flickers);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  const int mean = sums[0] / strand.count;

  for (int t = me; t < strand.count; t += all) {
    const int root = costs[t * stride + taken[t]];

    deviations += APART (root * root, mean);
  }
  atomic_add (&sums[2], deviations);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int t = me; t < strand.count; t += all)
    norms[t] = follow (norm, age, mean, sums[2] / strand.count, sums[1] / strand.count);
}
