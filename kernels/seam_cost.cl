/* What it costs the seam to pass through each cell. A work-group takes one row of cells, which lies
 * across the straight seam. Differences are in 8-bit codes. */
#include "gain.h"
#include "seam_types.h"

#define CHROMA_WEIGHT 0.7f /* what a code of U or V comes to in the mean of R, G and B */
#define OUTLOOK (RIG ? 0 : CLS_SEAM_OUTLOOK)

/* A cell also pays a share of what is worse within so many cells of it. */
#define MARGIN 4
#define MARGIN_SHARE 0.4f

/* Codes a frame by which a cell's background follows its colour. */
#define BACKGROUND_DRIFT (1.0f / 32)
#define MOST_COVER 16.0f

typedef struct {
  float difference;
  float3 colour; /* of picture A */
} Measure;

#define ABSOLUTE(v) MOST (v, -(v))

/* Each of the four lanes that a pixel can have, summed over the run. */
INLINE float4
fold (vcode v)
{
  const vfloat all = TO_FLOAT (v);

#if VEC == 4
  return all;
#else
  return all.lo + all.hi;
#endif
}

/* The means over four rows of the cell around (x, y). */
INLINE Measure
measure (PICTURES, float x, float y, int cell, int wrap)
{
  const int width = LEAST (cell, 16), top = (int) (y - cell / 4) & ~1;
  int left = (int) (x - width / 2 + 1) & ~1;
  vcode differences[2] = {0, 0}, colours[2] = {0, 0};

  if (wrap) {
    left += left < 0 ? wrap : left >= wrap ? -wrap : 0;
    left = LEAST (left, wrap - width) & ~1;
  }
  FOR_UNROLLED (half_cell, 0, 2)
    for (int i = 0; i < width; i += BLOCK_WIDTH) {
      const Block a = LOAD_PICTURE (a, left + i, top + half_cell * cell / 2),
                  b = LOAD_PICTURE (b, left + i, top + half_cell * cell / 2);

      FOR_RUNS (r) {
        differences[r >= 2] += ABSOLUTE (a.run[r] - b.run[r]);
        colours[r >= 2] += a.run[r];
      }
    }

  const vcode inside = TO_CODE (lane_pixels (CH) < width);
  const vcode counted = inside & (HAS_ALPHA ? (vcode) -1 : ~alpha_lanes ());
  const float scale = 1.0f / (1 << (BITS - 8)) / (4 * width);
  const float chroma_scale = scale * 4 / MOST (CHROMA_ROWS, 1);
  const float4 difference = fold (differences[0] & counted) * (CH == 4 ? scale / 3 : scale) +
                            fold (differences[1] & inside) * (CHROMA_WEIGHT * chroma_scale);
  const float4 first = fold (colours[0] & counted) * scale,
               chroma = fold (colours[1] & inside) * (CHROMA_WEIGHT * chroma_scale);

  return (Measure){difference.x + difference.y + difference.z + difference.w,
      CH == 4 ? (ALPHA_LANE ? first.xyz : first.yzw) / 3
              : (float3) (first.x + first.y + first.z + first.w, chroma.xy + chroma.zw)};
}

/* Takes a new measure into a cell's memory, which has its background in xyz and its difference in
 * w. Changes of the difference up to @noise are averaged over time; larger ones pass at once. */
INLINE float4
remember (float4 memory, Measure now, int age, float noise)
{
  const float averaged = memory.w + (now.difference - memory.w) / (age + 1);
  const float above = MOST (averaged, now.difference - noise);
  const float3 drift = age < CLS_SEAM_SETTLED ? 1 : BACKGROUND_DRIFT;
  const float3 off = now.colour - memory.xyz, not_below = MOST (off, -drift);

  return (float4) (memory.xyz + LEAST (not_below, drift), LEAST (above, now.difference + noise));
}

/* The worst difference around a cell, in which the farther ones count for less. */
INLINE float
worst_around (__local const float *difference)
{
  float worst = difference[0];

  FOR_UNROLLED (away, 1, MARGIN + 1) {
    const float near = MOST (difference[-away], difference[away]) * (1 - (away - 1.0f) / MARGIN);

    worst = MOST (worst, near);
  }
  return worst;
}

/* @age counts the frames that @path, @norms and @memory have seen. */
__kernel void
seam_cost (PICTURES, __global const ClsSeamRow *restrict rows, int reach, int cell, int wrap,
    int age, __global const float *restrict path, __global ClsSeamNorm *restrict norms,
    __global float4 *restrict memory, __global uchar *restrict costs)
{
  __local float differences[CLS_SEAM_STRIDE (CLS_SEAM_MAX_REACH) + 2 * MARGIN];
  __local float covers[CLS_SEAM_STRIDE (CLS_SEAM_MAX_REACH)];
  const int t = get_group_id (0), me = get_local_id (0), all = get_local_size (0);
  const int stride = CLS_SEAM_STRIDE (reach), taken = age ? (int) path[t] / cell + reach : reach;
  const float spread = age ? norms[t].spread * (1.0f / CLS_SEAM_CODE) : 0;
  const float noise = age ? norms[t].flicker * (3.0f / CLS_SEAM_CODE) : 0;
  const ClsSeamRow row = rows[t];

  memory += t * stride;
  if (!age && me == 0)
    norms[t] = (ClsSeamNorm){0, 0, 0, 0};
  for (int i = me; i < 2 * MARGIN; i += all)
    differences[i < MARGIN ? i : stride + i] = 0;
  for (int i = me; i < stride; i += all) {
    const int k = i - reach;
    float difference = 0, cover = 0;

    /* A row with no choice may lie where only one picture has been made. */
    if (k >= row.first - OUTLOOK && k <= row.last + OUTLOOK && row.first != row.last) {
      const Measure now =
          measure (PASS_PICTURES, row.x + k * row.step_x, row.y + k * row.step_y, cell, wrap);
      const float4 before = age ? memory[i] : (float4) (now.colour, now.difference);
      const float4 after = remember (before, now, age, noise);
      const float4 change = ABSOLUTE ((float4) (now.colour, now.difference) - before);

      if (age && i == taken)
        norms[t].row_flicker = CLS_SEAM_CODE * LEAST (change.w, noise + 1);
      memory[i] = after;
      difference = after.w;
      cover = change.x + change.y + change.z - now.difference;
    }
    differences[MARGIN + i] = difference;
    covers[i] = MOST (cover, 0.0f);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int i = me; i < stride; i += all) {
    const float own = differences[MARGIN + i];
    const float worse = worst_around (differences + MARGIN + i) - own - spread;
    /* The cameras agree on the inside of a plain object, but it covers the background. That counts
     * only above what the seam's own cell has, so it bars a way but never starts a move. */
    const float covered = covers[i] - covers[taken] - 4 * spread, cover = MOST (covered, 0.0f);
    const float cost = own + MARGIN_SHARE * MOST (worse, 0.0f) + LEAST (cover, MOST_COVER);
    const float root = native_sqrt (cost * CLS_SEAM_CODE) + 0.5f;

    costs[t * stride + i] = i - reach < row.first || i - reach > row.last
                                ? CLS_SEAM_FORBIDDEN
                                : (int) LEAST (root, CLS_SEAM_FORBIDDEN - 1.0f);
  }
}
