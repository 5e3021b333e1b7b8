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

#define VEC 16
#include "disparity_match.h"
#include "vectors.h"

/* TO_COSTS takes a column's sum, or the difference of two. */
#if WIDE
typedef uint Cost;
typedef uint16 Costs;
typedef uint4 FourCosts;
#define TO_COSTS(v) as_uint16 (convert_int16 (as_short16 (v)))
#define NO_COST 0xfffffu
#else
typedef ushort Cost;
typedef ushort16 Costs;
typedef ushort4 FourCosts;
#define TO_COSTS(v) (v)
#define NO_COST ((Cost) 0xffff)
#endif

#define RUN 16                              /* pixels that are searched and decided together */
#define RUNS (VECTORS << WIDE <= 8 ? 2 : 1) /* that are under way at once */
#define LANE_INDEX ((Costs) LANES (+))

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

/* A pixel's costs. So that each has two neighbours, NO_COST lies before and after them. */
typedef struct {
  Costs margin, vectors[VECTORS];
} Candidates;

/* A candidate's cost in lane 1, among its neighbours'. */
typedef struct __attribute__ ((packed, may_alias)) {
  FourCosts v;
} Neighbours;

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

/* In a and b, lanes go in groups of n. These take the groups of both in turn, from the first or the
 * last half of each part. A CPU shuffles fastest within parts of 16 bytes. */
#define PART MOST (WIDE ? 4 : 8, 2 * n)
#define IN_TURN(i, last) \
  lane_of (a, b,         \
      (i) / n % 2 * 16 + (i) / PART * PART + last * PART / 2 + (i) % PART / (2 * n) * n + (i) % n)
#define FIRST_IN_TURN(i) IN_TURN (i, 0)
#define LAST_IN_TURN(i) IN_TURN (i, 1)

/* @a and @b each hold costs of @n pixels in turn. The result has half as many for all of those
 * pixels, the least among them. So four steps search a run, with a pixel's result in its lane. */
#define DEFINE_FOLD(count)                                                                  \
  INLINE Costs fold_##count (Costs a, Costs b)                                              \
  {                                                                                         \
    const int n = count;                                                                    \
    const Costs first = (Costs) LANES (FIRST_IN_TURN), last = (Costs) LANES (LAST_IN_TURN); \
                                                                                            \
    return LEAST (first, last);                                                             \
  }
DEFINE_FOLD (1)
DEFINE_FOLD (2)
DEFINE_FOLD (4)
DEFINE_FOLD (8)

/* In each lane, the least cost; or with @wanted, the first candidate that costs so much. */
INLINE Costs
least_in_lanes (const Candidates *candidates, const Cost *wanted)
{
  Costs least = NO_COST;

  FOR_UNROLLED (i, 0, VECTORS) {
    const int v = VECTORS - 1 - i;
    const Costs costs = candidates->vectors[v];

    if (wanted)
      least = costs == *wanted ? LANE_INDEX + (Cost) (16 * v) : least;
    else
      least = i ? LEAST (least, costs) : costs;
  }
  return least;
}

/* The same for each pixel, over all of its lanes. */
INLINE Costs
least_in_run (const Candidates *run, const PerPixel *wanted)
{
#define PIXEL(i) least_in_lanes (&run[i], wanted ? &wanted->at[i] : 0)
  Costs fours[RUN / 4];

  FOR_ROLLED_BY (i, 0, RUN, 4)
    fours[i / 4] =
        fold_2 (fold_1 (PIXEL (i), PIXEL (i + 1)), fold_1 (PIXEL (i + 2), PIXEL (i + 3)));
  return fold_8 (fold_4 (fours[0], fours[1]), fold_4 (fours[2], fours[3]));
}

INLINE void
drop_missing_candidates (Candidates *run, DisparityJob job, int x)
{
  if (FIRST_CANDIDATE (job, x) == 0 && LAST_CANDIDATE (job, x + RUN - 1) == job.disparities - 1)
    return;
  for (int i = 0; i < RUN; i++) {
    const Cost first = LEAST (FIRST_CANDIDATE (job, x + i), job.disparities);
    const Cost end = MOST (LAST_CANDIDATE (job, x + i) + 1, 0);

    FOR_UNROLLED (v, 0, VECTORS) {
      const Costs index = LANE_INDEX + (Cost) (16 * v);

      run[i].vectors[v] = index < first || index >= end ? NO_COST : run[i].vectors[v];
    }
  }
}

/* What is known of a run's pixels. */
typedef struct {
  PerPixel cost, index, rival;
  union {
    Costs all[4];
    FourCosts at[RUN];
  } near;
  union {
    Ints all;
    int at[RUN];
  } texture;
} Found;

/* Each step is taken for all @runs before the next, which would otherwise wait for its results. */
INLINE void
search (Candidates *pixels, Found *found, int runs)
{
  FOR_ROLLED (r, 0, runs)
    found[r].cost.all = least_in_run (pixels + r * RUN, 0);
  FOR_ROLLED (r, 0, runs)
    found[r].index.all = least_in_run (pixels + r * RUN, &found[r].cost);
  FOR_ROLLED (r, 0, runs)
    FOR_UNROLLED (i, 0, RUN) {
      Cost *costs = (Cost *) pixels[r * RUN + i].vectors;
      Neighbours *best = (Neighbours *) (costs + found[r].index.at[i] - 1);

      found[r].near.at[i] = best->v;
      best->v |= (FourCosts) (NO_COST, NO_COST, NO_COST, 0);
    }
  FOR_ROLLED (r, 0, runs)
    found[r].rival.all = least_in_run (pixels + r * RUN, 0);
}

INLINE Search
result_of (const Found *found)
{
  const Costs *near = found->near.all;
  const Costs first = take (near[0], near[1], 0, 2, 1), last = take (near[2], near[3], 0, 2, 1);

  return (Search){TO_INTS (found->index.all), TO_INTS (found->cost.all),
      TO_INTS (take (first, last, 0, 2, 1)), TO_INTS (take (first, last, 1, 2, 1)),
      TO_INTS (found->rival.all), found->texture.all};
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
  const Costs padding = LANE_INDEX + (Cost) (16 * (VECTORS - 1)) >= (Cost) job.disparities
                            ? (Costs) NO_COST
                            : (Costs) 0;
  Row entering, leaving;
  Candidates pixels[RUNS * RUN + 1];
  Found found[RUNS];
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

  FOR_ROLLED (i, 0, RUNS * RUN + 1)
    pixels[i].margin = NO_COST;
  for (int left = tile.left; left < tile.right; left += RUNS * RUN) {
    const int runs = LEAST ((tile.right - left + RUN - 1) / RUN, RUNS);

    FOR_ROLLED (r, 0, runs) {
      Candidates *run = pixels + r * RUN;

      for (long i = 0, column = left + r * RUN - tile.left; i < RUN; i++, column++) {
        FOR_UNROLLED (v, 0, VECTORS) {
          costs[v] += TO_COSTS (step_down (tile.sums, &entering, &leaving, column + reach, v) -
                                tile.sums[column - 1][v]);
          run[i].vectors[v] = v == VECTORS - 1 ? costs[v] | padding : costs[v];
        }
        texture += tile.texture_sums[column + reach] - tile.texture_sums[column - 1];
        found[r].texture.at[i] = texture;
      }
      drop_missing_candidates (run, job, left + r * RUN);
    }
    search (pixels, found, runs);
    FOR_ROLLED (r, 0, runs) {
      const int x = left + r * RUN;
      const Ints values = decide (result_of (&found[r]), job, x + TO_INTS (LANE_INDEX), y);

      store_values (PASS (output), job, x, y, CONVERT (ushort, VEC, values));
    }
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
