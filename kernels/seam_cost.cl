/* What it costs the seam to pass through each cell. A work-group takes one row of cells, which lies
 * across the straight seam. Differences are in 8-bit codes. */
#include "cells.h"
#include "gain.h"

#define CHROMA_WEIGHT 0.7f /* what a code of U or V comes to in the mean of R, G and B */
#define MOST_WIDTH 16      /* pixels that are read of a cell's row */
#define OUTLOOK (RIG ? 0 : CLS_SEAM_OUTLOOK)

/* A cell also pays a share of what is worse within so many cells of it. The bound keeps the seam
 * from taking a bad way only because a good one leads past a bright edge. */
#define MARGIN 4
#define MARGIN_SHARE 0.75f
#define MOST_MARGIN 6.0f

/* Codes a frame by which a cell's background follows its colour. */
#define BACKGROUND_DRIFT (1.0f / 32)
#define MOST_COVER 14.0f

#define DIFFERENCE (CLS_SEAM_MEASURES - 1)

/* For each lane of a block, in layers 0 and 1. */
typedef struct {
  vcode differences[2], colours[2];
} Sums;

/* Adds up four rows of the cell around (x, y), and of the next ones where a block is wider. */
INLINE Sums
add_up (PICTURES, float x, float y, int cell, int wrap)
{
  const int width = LEAST (cell, MOST_WIDTH), top = (int) (y - cell / 4) & ~1;
  int left = (int) (x - width / 2 + 1) & ~1;
  Sums sums = {{0, 0}, {0, 0}};

  /* A rig's cells can lie at the canvas's edge, or beyond it where that wraps. */
  if (RIG) {
    left += left < 0 ? wrap : left >= wrap ? -wrap : 0;
    left = MOST (LEAST (left, place_a.seen.x1 - width), 0) & ~1;
  }
  for (int u = left; u < left + width; u += BLOCK_WIDTH) {
    Block blocks[2][2];

    /* All loads come first, so that a GPU waits for them at once. */
    FOR_UNROLLED (i, 0, 4)
      blocks[i / 2][i % 2] = load_either (PASS_PICTURES, i % 2, u, top + i / 2 * cell / 2, false);
    FOR_UNROLLED (lower, 0, 2) {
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
  const float chroma_scale = scale * (CHROMA_WEIGHT * 4 / MOST (CHROMA_ROWS, 1));
  const float4 difference = fold (sums.differences[0] & counted) * scale +
                            fold (sums.differences[1] & inside) * chroma_scale;
  const float4 colour = fold (sums.colours[0] & counted) * scale,
               chroma = fold (sums.colours[1] & inside) * chroma_scale;

  return (float4) (CH == 4 ? (ALPHA_LANE ? colour.xyz : colour.yzw)
                           : (float3) (colour.x + colour.y + colour.z + colour.w,
                                 chroma.xy + chroma.zw),
      difference.x + difference.y + difference.z + difference.w);
}

INLINE Floats
bounded (Floats v, float bound)
{
  v = MOST (v, (Floats) -bound);
  return LEAST (v, (Floats) bound);
}

/* Moves the background of some cells towards their colours, and returns how far they are from it.
 */
INLINE Floats
follow_background (__local const float *now, __global float *memory, int stride, int age)
{
  Floats distance = 0;

  FOR_UNROLLED (c, 0, DIFFERENCE) {
    const Floats colour = CELLS_AT (__local const, Floats, now + c * MOST_CELLS);
    const Floats before = age ? CELLS_AT (__global, Floats, memory + c * stride) : colour;

    distance += APART (colour, before);
    CELLS_AT (__global, Floats, memory + c * stride) =
        before + bounded (colour - before, age < CLS_SEAM_SETTLED ? 1 : BACKGROUND_DRIFT);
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

/* @age counts the frames that @path, @norms and @memory have seen. */
__kernel void
seam_cost (PICTURES, __global const ClsSeamRow *restrict rows, int reach, int cell, int wrap,
    int age, __global const float *restrict path, __global ClsSeamNorm *restrict norms,
    __global float *restrict memory, __global uchar *restrict costs)
{
  __local float measured[CLS_SEAM_MEASURES][MOST_CELLS], covers[MOST_CELLS];
  __local float differences[MARGIN + MOST_CELLS + MARGIN];
  const int t = get_group_id (0), me = get_local_id (0), all = get_local_size (0);
  const int stride = CLS_SEAM_STRIDE (reach), taken = age ? (int) path[t] / cell + reach : reach;
  const float spread = age ? norms[t].spread * (1.0f / CLS_SEAM_CODE) : 0;
  const float noise = age ? norms[t].flicker * (3.0f / CLS_SEAM_CODE) : 0;
  const ClsSeamRow row = rows[t];

  memory += t * CLS_SEAM_MEASURES * stride;
  for (int i = me; i < 2 * MARGIN; i += all)
    differences[i < MARGIN ? i : stride + i] = 0;

  for (int first = me * CELLS; first < stride; first += all * CELLS) {
    __global float *remembered = memory + DIFFERENCE * stride + first;
    Sums sums = {{0, 0}, {0, 0}};

    FOR_ROLLED (i, first, first + CELLS) {
      const int k = i - reach, pixel = RIG ? 0 : (i - first) * cell & (BLOCK_WIDTH - 1);
      float4 means = 0;

      /* A row with no choice may lie where only one picture has been made. */
      if (k >= row.first - OUTLOOK && k <= row.last + OUTLOOK && row.first != row.last) {
        if (pixel == 0)
          sums = add_up (PASS_PICTURES, row.x + k * row.step_x, row.y + k * row.step_y, cell, wrap);
        means = measure (sums, pixel, cell);
      }
      measured[0][i] = means.x;
      measured[1][i] = means.y;
      measured[2][i] = means.z;
      measured[DIFFERENCE][i] = means.w;
      if (i == taken && age) {
        const float change = APART (means.w, remembered[i - first]);

        norms[t].row_flicker = CLS_SEAM_CODE * LEAST (change, noise + 1);
      } else if (i == taken) {
        norms[t] = (ClsSeamNorm){0, 0, 0, 0};
      }
    }

    const Floats now = CELLS_AT (__local, Floats, measured[DIFFERENCE] + first);
    const Floats before = age ? CELLS_AT (__global, Floats, remembered) : now;
    /* Changes as small as the noise are averaged over time, and larger ones pass at once. */
    const Floats difference = now + bounded ((before - now) * (age / (age + 1.0f)), noise);
    const Floats cover = follow_background (measured[0] + first, memory + first, stride, age) - now;

    CELLS_AT (__global, Floats, remembered) = difference;
    CELLS_AT (__local, Floats, differences + MARGIN + first) = difference;
    CELLS_AT (__local, Floats, covers + first) = MOST (cover, (Floats) 0);
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int first = me * CELLS; first < stride; first += all * CELLS) {
    const Ints k = first - reach + CELL_NUMBERS;
    const Floats own = CELLS_AT (__local, Floats, differences + MARGIN + first), zero = 0;
    const Floats worse = worst_around (differences + MARGIN + first) - own - 1.25f * spread;
    /* The cameras agree on the inside of a plain object, but it covers the background. That counts
     * only above what the seam's own cell has, so it bars a way but never starts a move. */
    const Floats cover = CELLS_AT (__local, Floats, covers + first) - (covers[taken] + 2 * spread);
    const Floats cost = own + bounded (MARGIN_SHARE * MOST (worse, zero), MOST_MARGIN) +
                        bounded (MOST (cover, zero), MOST_COVER);
    const Ints root = CELLS_AS (
        Ints, bounded (native_sqrt (cost * CLS_SEAM_CODE) + 0.5f, CLS_SEAM_FORBIDDEN - 1));

    CELLS_AT (__global, Bytes, costs + t * stride + first) =
        CELLS_AS (Bytes, k < row.first || k > row.last ? (Ints) CLS_SEAM_FORBIDDEN : root);
  }
}
