/* The cheapest path through the cells of a strand, by one work-group.
 *
 * A path has a knot above its first row and one below each. Within a row it runs from knot to knot.
 * Rows can only be solved one after the other, so the search starts from both ends at once and
 * meets at the middle knot. */
#include "blend_types.h"
#include "cells.h"

#define STEP CLS_SEAM_MAX_STEP

/* A total is a cost times WAYS, which leaves its low bits for those of the cell that it is from. */
#define WAYS 16
#define UNREACHED (3 << 29)
#define REACHED(total) ((total) < UNREACHED / 4 * 3)

#define BATCH 8 /* rows whose costs a GPU waits for at once; even */
#define LEAST_SPREAD (CLS_SEAM_CODE / 2)

/* The totals at a knot, plus the part of a run's cost that goes by where it starts. The size puts
 * the two ends' copies into different memory banks. */
typedef struct {
  int before_first[STEP + 1], rightwards[MOST_CELLS];
  int leftwards[MOST_CELLS], after_last[STEP + 1];
} Totals;

/* Some cells of a row. */
typedef struct {
  Ints cost, left, right;
  int last; /* the last path's cell, at the knot from which the search enters the row */
} Cells;

typedef struct {
  __global const ClsSeamCosts *restrict rows;
  __local uchar *ways;  /* for each cell, where the best run through its row to it starts */
  __local uchar *taken; /* for each knot */
  int count, stride;
  ClsSeamPrices prices; /* times WAYS */
} Search;

/* The rows that an @end solves: 0 is the top, and 1 the bottom. */
#define SHARE(search, end) (((search).count + (end)) >> 1)
#define ROW(search, end, j) ((end) * ((search).count - 1) + (j) * (1 - 2 * (end)))

/* @costs points into the first array of a ClsSeamCosts. */
INLINE Cells
cells_at (__global const int *restrict costs, int last)
{
  return (Cells){CELLS_AT (__global const, Ints, costs),
      CELLS_AT (__global const, Ints, costs + MOST_CELLS),
      CELLS_AT (__global const, Ints, costs + 2 * MOST_CELLS), last};
}

/* Of an @end's row @j. Where a strand has just one, that also stands in for the next. */
INLINE Cells
load_cells (Search search, int end, int j, int k)
{
  return cells_at (search.rows[ROW (search, end, LEAST (j, search.count - 1))].costs + k,
      search.taken[ROW (search, end, j) + end]);
}

/* Each knot on the last path pays the price of leaving, and each of its runs earns that back. */
INLINE Ints
knot_price (ClsSeamPrices prices, int k, int last)
{
  const Ints away = APART (k + CELL_NUMBERS, (Ints) last), far = CLS_SEAM_FAR;

  return away > 0 ? prices.stray + LEAST (away, far) * prices.distance : (Ints) prices.leave;
}

/* Takes the totals with which paths come to the cells from @k on into the @next row. */
INLINE void
depart (__local Totals *totals, int k, Ints arrived, Cells next, ClsSeamPrices prices)
{
  const Ints total = (next.cost == CLS_SEAM_FORBIDDEN ? (Ints) UNREACHED : arrived) +
                     (knot_price (prices, k, next.last) + ((k + CELL_NUMBERS) & (WAYS - 1)));

  CELLS_AT (__local, Ints, totals->rightwards + k) = total + next.left * WAYS;
  CELLS_AT (__local, Ints, totals->leftwards + k) = total + next.right * WAYS;
}

/* The best totals through @row to its cells from @k on. The last path went to cell @to. */
INLINE Ints
arrive (__local const Totals *totals, int k, Cells row, int to, ClsSeamPrices prices)
{
  __local const int *rightwards = totals->rightwards, *leftwards = totals->leftwards;
  const Ints down = row.cost - row.left;
  const Ints aside = row.last < to ? row.right : row.left;
  const Ints kept = (row.last <= to ? rightwards : leftwards)[row.last] - prices.leave +
                    (row.last == to ? down : aside) * WAYS;
  const Ints straight = CELLS_AT (__local const, Ints, rightwards + k) + down * WAYS;
  Ints from_left = INT_MAX, from_right = INT_MAX;

  FOR_UNROLLED (i, 1, STEP + 1) {
    from_left = LEAST (from_left, CELLS_AT (__local const, Ints, rightwards + k - i));
    from_right = LEAST (from_right, CELLS_AT (__local const, Ints, leftwards + k + i));
  }

  const Ints sideways = LEAST (from_left + row.right * WAYS, from_right + row.left * WAYS);
  const Ints other = k + CELL_NUMBERS == to ? LEAST (kept, straight) : straight;

  return LEAST (sideways, other);
}

/* Solves the cells from @k on of an end's row @j, and returns their ways. */
INLINE Bytes
advance (__local Totals *totals, int j, int k, Cells row, Cells next, ClsSeamPrices prices)
{
  const Ints best = arrive (totals + (j & 1) * 2, k, row, next.last, prices);
  const Ints first = k + CELL_NUMBERS - STEP, unreached = UNREACHED;

  depart (totals + (~j & 1) * 2, k,
      row.cost == CLS_SEAM_FORBIDDEN ? unreached : LEAST (best & -WAYS, unreached), next, prices);
  return CELLS_AS (Bytes, first + ((best - first) & (WAYS - 1)));
}

/* Even work-items take the top and odd ones the bottom; a group of one takes both. */
#define FOR_MY_CELLS(search, end, k)                                                  \
  for (int end = get_local_id (0) & 1; end < 2; end += LEAST (get_local_size (0), 2)) \
    FOR_ROLLED_BY (                                                                   \
        k, get_local_id (0) / 2 * CELLS, (search).stride, (get_local_size (0) + 1) / 2 * CELLS)

INLINE void
sweep (Search search, __local Totals *totals)
{
  for (int j = 0; j < SHARE (search, 1); j++) {
    FOR_MY_CELLS (search, end, k)
      if (j < SHARE (search, end))
        CELLS_AT (__local, Bytes, search.ways + ROW (search, end, j) * search.stride + k) =
            advance (totals + end, j, k, load_cells (search, end, j, k),
                load_cells (search, end, j + 1, k), search.prices);
    GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
  }
}

#if !CPU
/* The same where each cell has its own work-item, and the strand has rows to spare past the middle.
 * Every instruction in this loop adds to a GPU's time for the frame. */
INLINE void
sweep_in_batches (Search search, __local Totals *totals)
{
  const int end = get_local_id (0) & 1, k = get_local_id (0) / 2, on = 1 - 2 * end;
  const int share = k < search.stride ? SHARE (search, end) : 0, start = ROW (search, end, 0);
  const int row_step = on * (int) (sizeof (ClsSeamCosts) / sizeof (int));
  __global const int *costs = search.rows[start].costs + k;
  __local const uchar *taken = search.taken + start + end;
  __local uchar *way = search.ways + start * search.stride + k;

  FOR_ROLLED_BY (j, 0, SHARE (search, 1), BATCH) {
    Cells rows[BATCH + 1];

    if (j < share)
      FOR_UNROLLED (i, 0, BATCH + 1)
        rows[i] = cells_at (costs + (j + i) * row_step, taken[(j + i) * on]);
    FOR_UNROLLED (i, 0, BATCH) {
      if (j + i < share)
        *way = advance (totals + end, i, k, rows[i], rows[i + 1], search.prices);
      way += on * search.stride;
      barrier (CLK_LOCAL_MEM_FENCE);
    }
  }
}
#endif

/* The totals with which an @end has come to the middle knot, at its cells from @k on. */
INLINE Ints
at_middle (Search search, __local const Totals *totals, int end, int k)
{
  const int j = SHARE (search, end);

  return (CELLS_AT (__local const, Ints, totals[(j & 1) * 2 + end].rightwards + k) & -WAYS) -
         load_cells (search, end, j, k).left * WAYS;
}

/* Follows the ways from the best of the @whole paths' totals to both ends. */
INLINE void
walk_back (Search search, __local const int *whole)
{
  const int middle = SHARE (search, 0);
  int up = 0, least = INT_MAX;

  FOR_ROLLED_BY (eight, 0, search.stride, 8)
    FOR_UNROLLED (k, 0, 8) {
      up = whole[eight + k] < least ? eight + k : up;
      least = LEAST (whole[eight + k], least);
    }

  int down = search.count % 2 ? search.ways[middle * search.stride + up] : up;
  __local const uchar *above = search.ways + middle * search.stride;
  __local const uchar *below = search.ways + (search.count - middle) * search.stride;

  for (int t = middle; t > 0; t--, below += search.stride) {
    const int next_up = (above -= search.stride)[up], next_down = below[down];

    search.taken[t] = up;
    search.taken[search.count - t] = down;
    up = next_up;
    down = next_down;
  }
  search.taken[0] = up;
  search.taken[search.count] = down;
}

/* Takes the new path's mean, spread and flicker into the norm that it was found with. */
INLINE ClsSeamNorm
follow (ClsSeamNorm norm, int age, int mean, int spread, int flicker)
{
  /* It rises slowly, or an object that presses on the seam would hold it fast. */
  const int most = age < CLS_SEAM_SETTLED ? INT_MAX : norm.spread + norm.spread / 8;
  const int frames = age < CLS_SEAM_SETTLED ? LEAST (age, 2) : 16;

  return (ClsSeamNorm){mean, LEAST (spread + LEAST_SPREAD, most),
      age ? norm.flicker + (flicker - norm.flicker) / frames : mean / 4, 0};
}

/* @path holds the last frame's offsets below each row, unless @age is 0. @bytes has one for each
 * cell and each knot. A group's size is a power of two. */
__kernel void
seam_path (__global const ClsStrand *restrict strands, int reach, int cell, int age,
    __global const ClsSeamCosts *restrict rows, __global float *restrict path,
    __global ClsSeamNorm *restrict norms, __local uchar *bytes)
{
  __local Totals totals[4]; /* the top's and the bottom's at even knots, and at odd ones */
  __local int sums[3];
  const ClsStrand strand = strands[get_group_id (0)];
  const int me = get_local_id (0), all = get_local_size (0), stride = CLS_SEAM_STRIDE (reach);
  const ClsSeamNorm norm = norms[strand.first];
  const ClsSeamPrices prices = cls_seam_prices (norm, age);
  const Search search = {rows + strand.first, bytes, bytes + strand.count * stride, strand.count,
      stride, {prices.leave * WAYS, prices.stray * WAYS, prices.distance * WAYS}};
  int sum = 0, flickers = 0, deviations = 0;

  path += strand.first;
  norms += strand.first;
  FOR_ROLLED_BY (t, me, strand.count + 1, all) {
    search.taken[t] = age ? (int) path[MOST (t - 1, 0)] / cell + reach : reach;
    flickers += t ? norms[t - 1].row_flicker : 0;
  }
  FOR_ROLLED_BY (i, me, 4 * STEP, all)
    totals[i % 4].before_first[1 + i / 4] = (totals[i % 4].leftwards + stride)[i / 4] = UNREACHED;
  if (me == 0)
    sums[0] = sums[1] = sums[2] = 0;
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  FOR_MY_CELLS (search, end, k) {
    const Cells first = load_cells (search, end, 0, k);

    depart (totals + end, k,
        k + CELL_NUMBERS == first.last ? (Ints) -search.prices.leave : (Ints) 0, first,
        search.prices);
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

#if !CPU
  if (all == CLS_SEAM_GROUP && strand.count > 2 * BATCH)
    sweep_in_batches (search, totals);
  else
#endif
    sweep (search, totals);

  __local int *whole = totals[0].leftwards;

  FOR_MY_FIRST_CELLS (k, stride) {
    const Ints upper = at_middle (search, totals, 0, k), lower = at_middle (search, totals, 1, k);
    const Ints twice = knot_price (search.prices, k, search.taken[SHARE (search, 0)]);

    CELLS_AT (__local, Ints, whole + k) =
        REACHED (upper) && REACHED (lower) ? upper / 2 + (lower - twice) / 2 : (Ints) INT_MAX;
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
  if (me == 0)
    walk_back (search, whole);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  FOR_ROLLED_BY (t, me, strand.count, all) {
    path[t] = (search.taken[t + 1] - reach) * cell;
    sum += search.rows[t].costs[search.taken[t + 1]];
  }
  atomic_add (&sums[0], sum);
  atomic_add (&sums[1], flickers);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  const int mean = sums[0] / strand.count;

  FOR_ROLLED_BY (t, me, strand.count, all)
    deviations += APART (search.rows[t].costs[search.taken[t + 1]], mean);
  atomic_add (&sums[2], deviations);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  FOR_ROLLED_BY (t, me, strand.count, all)
    norms[t] = follow (norm, age, mean, sums[2] / strand.count, sums[1] / strand.count);
}
