/* The debug views. A work-item draws over one block of the result. */
#include "level.h"
#include "side.h"
#include "view_types.h"

/* Level 0 comes from @first, with the mask scaled to 1 as in the other levels. */
INLINE float
level_sample (__global const short *first, __global const float *levels, ClsLevel level, int number,
    int which, int x, int y)
{
  if (number)
    return ROW (levels, level, which, y)[x];

  const int v = ROW (first, level, which, y)[x];

  return which == CLS_PLANE_DIFFERENCE ? v - CLS_DIFFERENCE_BIAS
         : which == CLS_PLANE_MASK     ? (float) (v % CLS_STATE_BOTH) / CLS_MASK_ONE
                                       : v / CLS_STATE_BOTH;
}

/* From black at 0 to white at 1, for channel @c of pixel (x, y) of the window; NAN to draw nothing.
 * @step lies between level @number and the next. */
static float
shade (__global const short *first, __global const float *levels, ClsStep step, int view,
    int number, int x, int y, int c)
{
#define SAMPLE(which) level_sample (first, levels, step.fine[0], number, which, x *CH + c, y)
  x >>= number;
  y >>= number;
  if (view == CLS_VIEW_MASK)
    return SAMPLE (CLS_PLANE_MASK);
  if (SAMPLE (CLS_PLANE_WEIGHT) == 0)
    return NAN;
  if (view == CLS_VIEW_DIFFERENCE)
    return fabs (SAMPLE (CLS_PLANE_DIFFERENCE)) / (WHITE - BLACK);

  float band = SAMPLE (CLS_PLANE_DIFFERENCE);

  if (step.coarse[0].width) {
    const TwoRuns for_a = expand (levels, step.coarse[0], false, x, y, CH);
    const TwoRuns for_b = expand (levels, step.coarse[0], true, x, y, CH);

    band -= SAMPLE (CLS_PLANE_WEIGHT) * lane (for_b.row[0] - for_a.row[0], c);
  }
  return 0.5f + band / (WHITE - BLACK);
}

__kernel void
view (__global const ClsJob *restrict jobs, SRC_FRAME (in), ClsRect seen_a, ClsRect seen_b, SEAM,
    __global const short *first, __global const float *levels, ClsStep step, int view, int number,
    float4 line, float line_width, DST_FRAME (out), int2 size)
{
  const ClsJob job = jobs[get_group_id (0)];

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const Side side = find_side (PASS_SEAM, seen_a, seen_b, x, y);
    const Side above = find_side (PASS_SEAM, seen_a, seen_b, x, MOST (y - 2, 0));
    const Block in = load_block (PASS_FRAME (in), (ClsPlace){0, 0, {0, 0, size.x, size.y}}, x, y);
    union {
      Block block;
      code at[RUNS][VEC];
    } out;

    FOR_RUNS (r)
      out.block.run[r] = in.run[r];
    FOR_ROLLED (i, 0, 2 * VEC) {
      const int r = i / VEC, n = i % VEC, pixel = n / CH, c = n % CH;
      const uint sees_a = (r ? side.a.y : side.a.x) >> pixel & 1,
                 sees_b = (r ? side.b.y : side.b.x) >> pixel & 1;
      const float distance =
          r ? side.distance.y + side.slope.y * pixel : side.distance.x + side.slope.x * pixel;
      float4 colour = line;

      if (x + pixel < join.window.x0 || x + pixel >= join.window.x1 || y + r >= join.window.y1 ||
          !(sees_a | sees_b) || (CH == 4 && c == ALPHA_LANE))
        continue;
      /* A rig's window is wider than its overlaps, and would hide the masks of the earlier joins.
       */
      if (!(sees_a & sees_b) && (view == CLS_VIEW_SEAM || (RIG && view == CLS_VIEW_MASK)))
        continue;
      if (view == CLS_VIEW_SEAM) {
        /* Where the seam runs sideways, it passes between two pixels that are far from it. */
        const float up =
            r ? side.distance.x + side.slope.x * pixel : above.distance.y + above.slope.y * pixel;
        const float left = distance - (r ? side.slope.y : side.slope.x);

        if (fabs (distance) > line_width / 2 && distance * up > 0 && distance * left > 0)
          continue;
      } else {
        const float grey = shade (first, levels, step, view, number, x + pixel - join.window.x0,
            y + r - join.window.y0, c);

        if (isnan (grey))
          continue;
        colour = BLACK + clamp (grey, 0.0f, 1.0f) * (WHITE - BLACK);
        if (CHROMA_ROWS)
          colour.yz = NEUTRAL;
      }
      out.at[r][n] = (c == 0 ? colour.x : c == 1 ? colour.y : c == 2 ? colour.z : colour.w) + 0.5f;
#if CHROMA_ROWS
      out.at[2 + (r >> SUB_Y)][n & ~1] = colour.y;
      out.at[2 + (r >> SUB_Y)][n | 1] = colour.z;
#endif
    }
    store_block (PASS_FRAME (out), size, x, y, out.block);
  }
}
