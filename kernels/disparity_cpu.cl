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

/* TO_COSTS takes a column's sum, or the difference of two. */
#if WIDE
typedef uint Cost;
typedef uint16 Costs;
typedef uint8 HalfCosts;
#define TO_COSTS(v) as_uint16 (convert_int16 (as_short16 (v)))
#define NO_COST 0xfffffu
#else
typedef ushort Cost;
typedef ushort16 Costs;
typedef ushort8 HalfCosts;
#define TO_COSTS(v) (v)
#define NO_COST ((Cost) 0xffff)
#endif

#define RUN 16 /* pixels that are searched and decided together */
#define LANES ((Costs) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

typedef ushort16 ColumnSums[VECTORS];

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

typedef union {
  Costs vectors[VECTORS];
  Cost at[16 * VECTORS];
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
differences (const Row *row, size_t column, size_t v)
{
  const short16 difference =
      row->left.at[column] - ((const Unaligned *) &row->right.at[column + 16 * v])->v;

  return as_ushort16 (MOST (difference, -difference));
}

INLINE ushort16
step_down (__global ColumnSums *sums, const Row *entering, const Row *leaving, size_t column, int v)
{
  return sums[column][v] += differences (entering, column, v) - differences (leaving, column, v);
}

INLINE Cost
least_lane (Costs costs)
{
  HalfCosts least = LEAST (costs.lo, costs.hi);

  least = LEAST (least, least.s45674567);
  least = LEAST (least, least.s23232323);
  return LEAST (least, least.s11111111).s0;
}

INLINE Cost
least_cost (const Candidates *candidates)
{
  Costs least = candidates->vectors[0];

  FOR_UNROLLED (v, 0, VECTORS)
    least = LEAST (least, candidates->vectors[v]);
  return least_lane (least);
}

INLINE Cost
first_with_cost (const Candidates *candidates, Cost cost)
{
  Costs index = NO_COST;

  FOR_UNROLLED (v, 0, VECTORS) {
    const int from_end = VECTORS - 1 - v;

    index = candidates->vectors[from_end] == cost ? LANES + (Cost) (16 * from_end) : index;
  }
  return least_lane (index);
}

INLINE void
drop_missing_candidates (Candidates *run, DisparityJob job, int x)
{
  if (FIRST_CANDIDATE (job, x) == 0 && LAST_CANDIDATE (job, x + RUN - 1) == job.disparities - 1)
    return;
  for (int i = 0; i < RUN; i++) {
    const Cost first = LEAST (FIRST_CANDIDATE (job, x + i), job.disparities);
    const Cost end = MOST (LAST_CANDIDATE (job, x + i) + 1, 0);

    for (int v = 0; v < VECTORS; v++) {
      const Costs index = LANES + (Cost) (16 * v);

      run[i].vectors[v] = index < first || index >= end ? NO_COST : run[i].vectors[v];
    }
  }
}

/* Each loop is over the whole run, so that no vector load waits for the scalar stores before it. */
INLINE Search
search (Candidates *run, Ints texture)
{
  PerPixel index, cost, before, after, rival;

  for (int i = 0; i < RUN; i++)
    cost.at[i] = least_cost (&run[i]);
  for (int i = 0; i < RUN; i++)
    index.at[i] = first_with_cost (&run[i], cost.at[i]);
  for (int i = 0; i < RUN; i++) {
    const int best = index.at[i];
    Cost *at = run[i].at, *previous = &at[MOST (best - 1, 0)];
    Cost *next = &at[LEAST (best + 1, 16 * VECTORS - 1)];

    before.at[i] = *previous;
    after.at[i] = *next;
    *previous = at[best] = *next = NO_COST;
  }
  for (int i = 0; i < RUN; i++)
    rival.at[i] = least_cost (&run[i]);
  return (Search){TO_INTS (index.all), TO_INTS (cost.all), TO_INTS (before.all),
      TO_INTS (after.all), TO_INTS (rival.all), texture};
}

/* What a work-item carries from row to row. Column -1 of both sums is zero. */
typedef struct {
  __global const uchar *maps; /* from the tile's first column */
  int left, right, span;      /* its pixels, and how many columns their blocks cover */
  __global ColumnSums *sums;
  short *texture_sums;
} Tile;

INLINE void
add_texture (Tile tile, const Row *row, short sign)
{
  for (int i = 0; i * 16 < tile.span; i++)
    ((Unaligned *) tile.texture_sums)[i].v += sign * row->texture.vectors[i];
}

INLINE void
add_row (Tile tile, DisparityJob job, int y)
{
  Row row;

  load_row (&row, tile.maps, job, y, tile.span);
  add_texture (tile, &row, 1);
  for (int column = 0; column < tile.span; column++)
    FOR_UNROLLED (v, 0, VECTORS)
      tile.sums[column][v] += differences (&row, column, v);
}

INLINE void
match_row (Tile tile, DST (output), DisparityJob job, int y)
{
  const long reach = job.block - 1;
  const Costs padding =
      LANES + (Cost) (16 * (VECTORS - 1)) >= (Cost) job.disparities ? (Costs) NO_COST : (Costs) 0;
  Row entering, leaving;
  Costs costs[VECTORS] = {0};
  int texture = 0;

  load_row (&entering, tile.maps, job, y + job.block / 2, tile.span);
  load_row (&leaving, tile.maps, job, y - job.block / 2 - 1, tile.span);
  add_texture (tile, &entering, 1);
  add_texture (tile, &leaving, -1);
  for (int column = 0; column < reach; column++) {
    FOR_UNROLLED (v, 0, VECTORS)
      costs[v] += TO_COSTS (step_down (tile.sums, &entering, &leaving, column, v));
    texture += tile.texture_sums[column];
  }

  for (int x = tile.left; x < tile.right; x += RUN) {
    Candidates run[RUN];
    union {
      Ints all;
      int at[RUN];
    } textures;

    for (long i = 0, column = x - tile.left; i < RUN; i++, column++) {
      FOR_UNROLLED (v, 0, VECTORS) {
        costs[v] += TO_COSTS (step_down (tile.sums, &entering, &leaving, column + reach, v) -
                              tile.sums[column - 1][v]);
        run[i].vectors[v] = v == VECTORS - 1 ? costs[v] | padding : costs[v];
      }
      texture += tile.texture_sums[column + reach] - tile.texture_sums[column - 1];
      textures.at[i] = texture;
    }
    drop_missing_candidates (run, job, x);

    const Ints values = decide (search (run, textures.all), job, x + TO_INTS (LANES), y);

    store_values (PASS (output), job, x, y, convert_ushort16 (values));
  }
}

/* @scratch has a block's width and a tile's of columns for each work-item. */
__kernel void
match (__global const uchar *restrict maps, DST (output), DisparityJob job,
    __global ushort16 *restrict scratch)
{
  const size_t item = get_global_id (1) * get_global_size (0) + get_global_id (0);
  const int left = get_global_id (0) * job.tile, right = LEAST (left + job.tile, job.width);
  const int top = get_global_id (1) * job.band, bottom = LEAST (top + job.band, job.height);
  short texture_sums[16 + MAX_SPAN + 16] = {0};
  const Tile tile = {maps + left, left, right, (right - left + RUN - 1) / RUN * RUN + job.block - 1,
      (__global ColumnSums *) scratch + item * (job.tile + job.block) + 1, texture_sums + 16};

  for (int column = -1; column < tile.span; column++)
    FOR_UNROLLED (v, 0, VECTORS)
      tile.sums[column][v] = 0;
  for (int y = top - job.block / 2 - 1; y < top + job.block / 2; y++)
    add_row (tile, job, y);
  for (int y = top; y < bottom; y++)
    match_row (tile, PASS (output), job, y);
}
