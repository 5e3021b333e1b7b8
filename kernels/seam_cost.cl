/* What it costs the seam to pass through each cell. A work-group takes one row of cells, which lies
 * across the straight seam. Differences are in 8-bit codes. */
#include "cells.h"
#include "gain.h"

/* What a code of U or V comes to in the mean of R, G and B, and what it adds there to a difference
 * in luma. */
#define CHROMA_WEIGHT 0.7f
#define CHROMA_ADDS 0.5f
#define MOST_WIDTH 16 /* pixels that are read of a cell's row */
#define OUTLOOK (RIG ? 0 : CLS_SEAM_OUTLOOK)

/* One large difference shows more than two of half its size. One of this size counts twice. */
#define DOUBLE_AT 80.0f
#define BESIDE_SHARE 0.0625f /* of each neighbour, which the blend mixes too */
#define NOISE_FLICKERS 1.75f /* the largest change that counts as noise */

/* A cell also pays a share of what is much worse within so many cells of it. The bound keeps the
 * seam from taking a bad way only because a good one leads past a bright edge. */
#define MARGIN 4
#define MARGIN_ROWS 2
#define ALONG_SHARE 0.3f /* of a difference in another row */
#define MARGIN_SPREADS 2.0f
#define MARGIN_SHARE 0.3f
#define MOST_MARGIN 6.0f

/* Codes a frame by which a cell's background follows its colour. */
#define BACKGROUND_DRIFT (1.0f / 32)
#define COVER_SPREADS 3.0f
#define MOST_COVER 20.0f

/* Of a cell: three colours of picture A, and the difference. */
#define MEASURES 4
#define DIFFERENCE (MEASURES - 1)

/* A cell that is measured in one piece has both its upper and its lower half in that. */
#define PIECES(cell) (CPU ? 1 : CLS_SEAM_PIECES (cell, RIG))
#define MOST_PIECES PIECES (MOST_WIDTH)
#define HALVES (MOST_PIECES == 1 ? 2 : 1)

/* For each lane of a block, in layers 0 and 1. */
typedef struct {
  vcode differences[2], colours[2];
} Sums;

/* Adds up one piece of four rows of the cell around (x, y), and of the next cells where a block is
 * wider. The pieces are the upper and the lower rows, of every other block if there are four. */
INLINE Sums
add_up (PICTURES, float x, float y, int cell, int wrap, int piece)
{
  const int width = LEAST (cell, MOST_WIDTH), skip = PIECES (cell) > 2 ? 2 : 1;
  const int top = ((int) (y - cell / 4) & ~1) + piece % 2 * cell / 2;
  int left = (int) (x - width / 2 + 1) & ~1;
  Sums sums = {{0, 0}, {0, 0}};

  /* A rig's cells can lie at the canvas's edge, or beyond it where that wraps. */
  if (RIG) {
    left += left < 0 ? wrap : left >= wrap ? -wrap : 0;
    left = MOST (LEAST (left, place_a.seen.x1 - width), 0) & ~1;
  }
  FOR_ROLLED_BY (u, left + piece / 2 * BLOCK_WIDTH, left + width, skip * BLOCK_WIDTH) {
    Block blocks[HALVES][2];

    /* All loads come first, so that a GPU waits for them at once. */
    FOR_UNROLLED (i, 0, 2 * HALVES)
      blocks[i / 2][i % 2] = load_either (PASS_PICTURES, i % 2, u, top + i / 2 * cell / 2, false);
    FOR_UNROLLED (lower, 0, HALVES) {
      const Block a = with_gains (blocks[lower][0], gains, false),
                  b = with_gains (blocks[lower][1], gains, true);
      const int next = top + lower * cell / 2 + cell;

      if (!RIG) {
        prefetch_block (PASS_FRAME (a), u - place_a.x, next - place_a.y);
        prefetch_block (PASS_FRAME (b), u - place_b.x, next - place_b.y);
      }
      FOR_RUNS (r) {
        sums.differences[r >= 2] += APART (a.run[r], b.run[r]);
        sums.colours[r >= 2] += a.run[r];
      }
    }
  }
  return sums;
}

/* Each of the four lanes that a pixel can have, summed over the run. */
INLINE float4
fold (vcode v)
{
#if VEC == 16
  return CONVERT (float, 4, v.s0123 + v.s4567 + v.s89ab + v.scdef);
#elif VEC == 8
  return CONVERT (float, 4, v.lo + v.hi);
#else
  return TO_FLOAT (v);
#endif
}

/* The measures of the cell that starts at pixel @first of the sums. */
INLINE float4
measure (Sums sums, int first, int cell)
{
  const int width = LEAST (cell, MOST_WIDTH);
  const vcode pixels = TO_CODE (lane_pixels (CH));
  const vcode inside = (pixels >= (code) first) & (pixels < (code) (first + width));
  const vcode counted = inside & (HAS_ALPHA ? (vcode) -1 : ~alpha_lanes ());
  const float scale = 0.25f / (1 << (BITS - 8)) / (CH == 4 ? 3 : 1) / width;
  const float chroma_scale = scale * (4.0f / MOST (CHROMA_ROWS, 1));
  const float4 difference = fold (sums.differences[0] & counted) * scale +
                            fold (sums.differences[1] & inside) * (chroma_scale * CHROMA_ADDS);
  const float4 colour = fold (sums.colours[0] & counted) * scale,
               chroma = fold (sums.colours[1] & inside) * (chroma_scale * CHROMA_WEIGHT);

  return (float4) (CH == 4 ? (ALPHA_LANE ? colour.xyz : colour.yzw)
                           : (float3) (colour.x + colour.y + colour.z + colour.w,
                                 chroma.xy + chroma.zw),
      difference.x + difference.y + difference.z + difference.w);
}

/* Gives each piece of each of the row's cells its measures. */
INLINE void
measure_row (PICTURES, ClsSeamRow row, int reach, int cell, int wrap,
    __local float (*measured)[MOST_PIECES * MOST_CELLS])
{
  const int pieces = PIECES (cell);
  Sums sums = {{0, 0}, {0, 0}};

  FOR_ROLLED_BY (i, get_local_id (0), CLS_SEAM_STRIDE (reach) * pieces, get_local_size (0)) {
    const int k = (i >> (pieces >> 1)) - reach,
              pixel = RIG || !CPU ? 0 : i * cell & (BLOCK_WIDTH - 1);
    float4 means = 0;

    /* A row with no choice may lie where only one picture has been made. */
    if (k >= row.first - OUTLOOK && k <= row.last + OUTLOOK && row.first != row.last) {
      if (pixel == 0)
        sums = add_up (PASS_PICTURES, row.x + k * row.step_x, row.y + k * row.step_y, cell, wrap,
            i & (pieces - 1));
      means = measure (sums, pixel, cell);
    }
    measured[0][i] = means.x;
    measured[1][i] = means.y;
    measured[2][i] = means.z;
    measured[DIFFERENCE][i] = means.w;
  }
}

/* One of the measures of the cells from @first on. */
INLINE Floats
join_pieces (__local const float *measured, int first, int cell)
{
  Floats sum = 0;

  FOR_UNROLLED (piece, 0, MOST_PIECES)
    if (piece < PIECES (cell))
      sum += CELLS_AT (__local const, Floats, measured + first * PIECES (cell) + piece);
  return sum;
}

INLINE Floats
bounded (Floats v, float bound)
{
  v = MOST (v, (Floats) -bound);
  return LEAST (v, (Floats) bound);
}

/* Moves the background of some cells from where it was @before towards their colours, and returns
 * how far they are from it. */
INLINE Floats
follow_background (
    const Floats *now, const Floats *before, __global float *memory, int stride, int age)
{
  Floats distance = 0;

  FOR_UNROLLED (c, 0, DIFFERENCE) {
    distance += APART (now[c], before[c]);
    CELLS_AT (__global, Floats, memory + c * stride) =
        before[c] + bounded (now[c] - before[c], age < CLS_SEAM_SETTLED ? 1 : BACKGROUND_DRIFT);
  }
  return distance;
}

/* The worst difference around each of some cells, in which the farther ones count for less. */
INLINE Floats
worst_around (__local const float *differences)
{
  Floats worst = 0;

  FOR_UNROLLED (away, -MARGIN, MARGIN + 1) {
    const Floats near = CELLS_AT (__local const, Floats, differences + away) *
                        (1 - MOST (APART (away, 0) - 1.0f, 0.0f) / MARGIN);

    worst = MOST (worst, near);
  }
  return worst;
}

/* The worst difference that the rows above and below some cells of row @t had in the last frame. */
INLINE Floats
worst_along (__global const float *remembered, int t, int stride)
{
  Floats worst = 0;

  FOR_UNROLLED (away, -MARGIN_ROWS, MARGIN_ROWS + 1) {
    const int row = LEAST (MOST (t + away, 0), (int) get_num_groups (0) - 1);
    const Floats near =
        CELLS_AT (__global const, Floats, remembered + (row - t) * CLS_SEAM_MEMORIES * stride);

    worst = away ? MOST (worst, near) : worst;
  }
  return worst;
}

/* Fills in the parts of @row for this work-item's cells. */
INLINE void
price_runs (__local const int *costs, __global ClsSeamCosts *row, int stride)
{
  int sum = 0, done = 0;

  FOR_MY_FIRST_CELLS (first, stride) {
    FOR_ROLLED_BY (eight, done, first & ~7, 8)
      FOR_UNROLLED (i, 0, 8)
        sum += CLS_SEAM_PASSING (costs[eight + i]);
    done = first & ~7;

    int passed = sum;

    FOR_UNROLLED (i, 0, 8 - CELLS)
      passed += done + i < first ? CLS_SEAM_PASSING (costs[done + i]) : 0;
    FOR_UNROLLED (i, 0, CELLS) {
      const int cost = costs[first + i];

      row->right_parts[first + i] = CLS_SEAM_AT_END (cost) + passed;
      passed += CLS_SEAM_PASSING (cost);
      row->left_parts[first + i] = CLS_SEAM_AT_END (cost) - passed;
    }
  }
}

/* @age counts the frames that @path, @norms and @memory have seen. @odd is 1 in every other. */
__kernel void
seam_cost (PICTURES, __global const ClsSeamRow *restrict rows, int reach, int cell, int wrap,
    int age, int odd, __global const float *restrict path, __global ClsSeamNorm *restrict norms,
    __global float *restrict memory, __global ClsSeamCosts *restrict costs)
{
  __local float measured[MEASURES][MOST_PIECES * MOST_CELLS], covers[MOST_CELLS],
      changes[MOST_CELLS];
  /* The threats are the differences that the margin is kept from. */
  __local float differences[MARGIN + MOST_CELLS + MARGIN], threats[MARGIN + MOST_CELLS + MARGIN];
  __local int row_costs[MOST_CELLS];
  const int t = get_group_id (0), stride = CLS_SEAM_STRIDE (reach);
  const float offset = path[t];
  const ClsSeamNorm norm = norms[t];
  const ClsSeamRow row = rows[t];

  memory += t * CLS_SEAM_MEMORIES * stride;
  measure_row (PASS_PICTURES, row, reach, cell, wrap, measured);
  FOR_ROLLED_BY (i, get_local_id (0), 2 * MARGIN, get_local_size (0))
    differences[i < MARGIN ? i : stride + i] = threats[i < MARGIN ? i : stride + i] = 0;
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  const int taken = age ? (int) offset / cell + reach : reach;
  const float spread = age ? norm.spread * (1.0f / CLS_SEAM_CODE) : 0;
  const float noise = age ? norm.flicker * (NOISE_FLICKERS / CLS_SEAM_CODE) : 0;

  FOR_MY_FIRST_CELLS (first, stride) {
    __global const float *remembered = memory + (DIFFERENCE + !odd) * stride + first;
    Floats now[MEASURES], before[MEASURES], along = 0;

    FOR_UNROLLED (c, 0, MEASURES)
      now[c] = before[c] = join_pieces (measured[c], first, cell);

    const Floats weighed =
        bounded (now[DIFFERENCE] * (1 + now[DIFFERENCE] * (1 / DOUBLE_AT)), CLS_SEAM_MOST_CODES);

    before[DIFFERENCE] = weighed;
    /* All loads come first, so that a GPU waits for them at once. */
    if (age) {
      FOR_UNROLLED (c, 0, MEASURES)
        before[c] = CELLS_AT (
            __global const, Floats, c < DIFFERENCE ? memory + c * stride + first : remembered);
      along = ALONG_SHARE * worst_along (remembered, t, stride);
    }

    /* Changes as small as the noise are averaged over time, and larger ones pass at once. */
    const Floats change = before[DIFFERENCE] - weighed;
    const Floats difference = weighed + bounded (change * (age / (age + 1.0f)), noise);
    const Floats cover =
        follow_background (now, before, memory + first, stride, age) - now[DIFFERENCE];

    CELLS_AT (__local, Floats, changes + first) = change;
    CELLS_AT (__global, Floats, memory + (DIFFERENCE + odd) * stride + first) = difference;
    CELLS_AT (__local, Floats, differences + MARGIN + first) = difference;
    CELLS_AT (__local, Floats, threats + MARGIN + first) = MOST (difference, along);
    CELLS_AT (__local, Floats, covers + first) = MOST (cover, (Floats) 0);
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  FOR_MY_FIRST_CELLS (first, stride) {
    const Ints k = first - reach + CELL_NUMBERS, forbidden = k < row.first || k > row.last;
    const Floats own = CELLS_AT (__local, Floats, differences + MARGIN + first), zero = 0;
    const Floats beside = CELLS_AT (__local, Floats, differences + MARGIN + first - 1) +
                          CELLS_AT (__local, Floats, differences + MARGIN + first + 1) - 2 * own;
    const Floats worse = worst_around (threats + MARGIN + first) - own - MARGIN_SPREADS * spread;
    /* The cameras agree on the inside of a plain object, but it covers the background. That counts
     * only above what the seam's own cell has, so it bars a way but never starts a move. */
    const Floats cover =
        CELLS_AT (__local, Floats, covers + first) - (covers[taken] + COVER_SPREADS * spread);
    const Floats codes = own + BESIDE_SHARE * beside +
                         bounded (MARGIN_SHARE * MOST (worse, zero), MOST_MARGIN) +
                         bounded (MOST (cover, zero), MOST_COVER);
    const Ints cost = CELLS_AS (Ints, bounded (codes, CLS_SEAM_MOST_CODES) * CLS_SEAM_CODE + 0.5f);

    CELLS_AT (__global, Ints, costs[t].costs + first) =
        forbidden ? (Ints) CLS_SEAM_FORBIDDEN : cost;
    CELLS_AT (__local, Ints, row_costs + first) = cost;
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  price_runs (row_costs, costs + t, stride);
  if (get_local_id (0) == 0 && age)
    norms[t].row_flicker = CLS_SEAM_CODE * LEAST (APART (changes[taken], 0.0f), noise + 1);
  else if (get_local_id (0) == 0)
    norms[t] = (ClsSeamNorm){0, 0, 0, 0};
}
