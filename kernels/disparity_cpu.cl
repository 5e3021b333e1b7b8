/* One work-item matches a tile of columns over a band of rows, with 16 candidates in a vector.
 *
 * It keeps, for each column and candidate, the sum of differences over the block's rows. A step
 * down adds one row to it and takes one off; a step to the right does the same with those sums.
 *
 *   VECTORS   vectors that hold all candidates
 *   WIDE      1 where a block's cost needs more than 16 bits
 *   MAX_SPAN  the most columns under a tile's blocks
 */
typedef int16 Ints;
#define TO_INTS convert_int16
#define TO_FLOATS convert_float16

#include "disparity_match.h"

#if WIDE
typedef uint Cost;
typedef uint16 Costs;
typedef uint8 HalfCosts;
#define TO_COSTS convert_uint16
#define NO_COST 0xfffffu
#else
typedef ushort Cost;
typedef ushort16 Costs;
typedef ushort8 HalfCosts;
#define TO_COSTS
#define NO_COST ((Cost) 0xffff)
#endif

#define RUN 16 /* pixels that are searched and decided together */
#define LANES ((Costs) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define EACH_VECTOR(v) _Pragma ("unroll") for (int v = 0; v < VECTORS; v++)

typedef struct __attribute__ ((packed, may_alias)) {
  short16 v;
} Unaligned;

/* The tile's part of a row of a map. */
typedef union {
  short16 vectors[MAX_SPAN / 16 + VECTORS + 2];
  short at[MAX_SPAN + 16 * VECTORS];
} Line;

typedef struct {
  Line left, right, texture;
} Row;

/* The costs of a pixel's candidates start at index 16, with room for a neighbour at each end. */
typedef union {
  Costs vectors[VECTORS + 2];
  Cost at[16 * (VECTORS + 2)];
} Candidates;

typedef union {
  Costs all;
  Cost at[RUN];
} PerPixel;

INLINE void
load_line (Line *line, __global const uchar *bytes, int count)
{
  for (int i = 0; i * 16 < count; i++)
    line->vectors[i] = convert_short16 (((__global const uchar16 *) bytes)[i]);
}

INLINE void
load_row (Row *row, __global const uchar *maps, DisparityJob job, int y, int span)
{
  load_line (&row->left, map_row (maps, job, MAP_LEFT, y), span);
  load_line (&row->right, map_row (maps, job, MAP_RIGHT, y), span + 16 * VECTORS);
  load_line (&row->texture, map_row (maps, job, MAP_TEXTURE, y), span);
}

INLINE ushort16
differences (const Row *row, int column, int v)
{
  const short16 difference =
      row->left.at[column] - ((const Unaligned *) &row->right.at[column + 16 * v])->v;

  return as_ushort16 (difference < (short) 0 ? -difference : difference);
}

INLINE Costs
step_down (
    __global ushort16 *restrict sums, const Row *entering, const Row *leaving, int column, int v)
{
  __global ushort16 *sum = &sums[column * VECTORS + v];

  *sum += differences (entering, column, v) - differences (leaving, column, v);
  return TO_COSTS (*sum);
}

INLINE Cost
least_lane (Costs costs)
{
  HalfCosts least = LESSER (costs.lo, costs.hi);

  least = LESSER (least, least.s45674567);
  least = LESSER (least, least.s23232323);
  return LESSER (least, least.s11111111).s0;
}

INLINE Cost
least_cost (const Candidates *candidates)
{
  Costs least = candidates->vectors[1];

  EACH_VECTOR (v)
  least = LESSER (least, candidates->vectors[1 + v]);
  return least_lane (least);
}

INLINE Cost
first_with_cost (const Candidates *candidates, Cost cost)
{
  Costs index = NO_COST;

  EACH_VECTOR (v)
  {
    const int from_end = VECTORS - 1 - v;

    index = candidates->vectors[1 + from_end] == cost ? LANES + (Cost) (16 * from_end) : index;
  }
  return least_lane (index);
}

INLINE void
drop_missing_candidates (Candidates *run, DisparityJob job, int x)
{
  if (FIRST_CANDIDATE (job, x) == 0 && LAST_CANDIDATE (job, x + RUN - 1) == job.disparities - 1)
    return;
  for (int i = 0; i < RUN; i++) {
    const Cost first = LESSER (FIRST_CANDIDATE (job, x + i), job.disparities);
    const Cost end = GREATER (LAST_CANDIDATE (job, x + i) + 1, 0);

    for (int v = 0; v < VECTORS; v++) {
      const Costs index = LANES + (Cost) (16 * v);

      run[i].vectors[1 + v] = index < first || index >= end ? NO_COST : run[i].vectors[1 + v];
    }
  }
}

/* Each loop is over the whole run, so that no vector load waits for the scalar stores before it. */
INLINE Search
search (Candidates *run)
{
  PerPixel index, cost, before, after, rival;

  for (int i = 0; i < RUN; i++) {
    cost.at[i] = least_cost (&run[i]);
    index.at[i] = first_with_cost (&run[i], cost.at[i]);
  }
  for (int i = 0; i < RUN; i++) {
    Cost *best = &run[i].at[16 + index.at[i]];

    before.at[i] = best[-1];
    after.at[i] = best[1];
    best[-1] = best[0] = best[1] = NO_COST;
  }
  for (int i = 0; i < RUN; i++)
    rival.at[i] = least_cost (&run[i]);
  return (Search){TO_INTS (index.all), TO_INTS (cost.all), TO_INTS (before.all),
      TO_INTS (after.all), TO_INTS (rival.all), 0};
}

__kernel void
match (__global const uchar *restrict maps, DST (output), DisparityJob job,
    __global ushort16 *restrict scratch)
{
  const int left = get_global_id (0) * job.tile, top = get_global_id (1) * job.band;
  const int right = LESSER (left + job.tile, job.width),
            bottom = LESSER (top + job.band, job.height);
  const int radius = job.block / 2, reach = job.block - 1;
  const int span = (right - left + RUN - 1) / RUN * RUN + reach;
  const Costs padding =
      LANES + (Cost) (16 * (VECTORS - 1)) >= (Cost) job.disparities ? (Costs) NO_COST : (Costs) 0;
  __global ushort16 *sums =
      scratch +
      (get_global_id (1) * get_global_size (0) + get_global_id (0)) * (job.tile + reach) * VECTORS;
  Row entering, leaving;
  Line texture_sums;
  Candidates run[RUN];

  maps += left;
  for (int i = 0; i < span * VECTORS; i++)
    sums[i] = 0;
  for (int i = 0; i * 16 < span; i++)
    texture_sums.vectors[i] = 0;
  for (int i = 0; i < RUN; i++)
    run[i].vectors[0] = run[i].vectors[VECTORS + 1] = NO_COST;

  for (int y = top - radius - 1; y < top + radius; y++) {
    load_row (&entering, maps, job, y, span);
    for (int column = 0; column < span; column++)
      EACH_VECTOR (v)
    sums[column * VECTORS + v] += differences (&entering, column, v);
    for (int i = 0; i * 16 < span; i++)
      texture_sums.vectors[i] += entering.texture.vectors[i];
  }

  for (int y = top; y < bottom; y++) {
    Costs costs[VECTORS];
    int texture = 0;

    load_row (&entering, maps, job, y + radius, span);
    load_row (&leaving, maps, job, y - radius - 1, span);
    for (int i = 0; i * 16 < span; i++)
      texture_sums.vectors[i] += entering.texture.vectors[i] - leaving.texture.vectors[i];

    EACH_VECTOR (v)
    costs[v] = 0;
    for (int column = 0; column < reach; column++) {
      EACH_VECTOR (v)
      costs[v] += step_down (sums, &entering, &leaving, column, v);
      texture += texture_sums.at[column];
    }

    for (int x = left; x < right; x += RUN) {
      union {
        Ints all;
        int at[RUN];
      } textures;

      for (int i = 0; i < RUN; i++) {
        const int column = x - left + i;

        EACH_VECTOR (v)
        {
          costs[v] += step_down (sums, &entering, &leaving, column + reach, v);
          run[i].vectors[1 + v] = v == VECTORS - 1 ? costs[v] | padding : costs[v];
          costs[v] -= TO_COSTS (sums[column * VECTORS + v]);
        }
        textures.at[i] = texture += texture_sums.at[column + reach];
        texture -= texture_sums.at[column];
      }
      drop_missing_candidates (run, job, x);

      Search found = search (run);

      found.texture = textures.all;
      store_values (
          PASS (output), job, x, y, convert_ushort16 (decide (found, job, x + TO_INTS (LANES), y)));
    }
  }
}
