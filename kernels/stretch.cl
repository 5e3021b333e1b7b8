/* Resamples the columns of a blended pair, in three spans. A work-item computes one block. */
#include "sample.h"

INLINE vcode
stretch_run (SRC_FRAME (in), int2 in_size, ClsStretch map, float siting, int r, int x, int y)
{
#define OF_SPAN(term)                                       \
  (columns < (float) map.end[0]      ? (vfloat) map.term[0] \
      : columns < (float) map.end[1] ? (vfloat) map.term[1] \
                                     : (vfloat) map.term[2])
  const bool chroma = r >= 2;
  const float origin = chroma ? siting : 0;
  const vfloat columns = TO_FLOAT (x + (chroma ? lane_pixels (2) * 2 : lane_pixels (CH)));
  const vfloat from =
      (columns + (origin + 0.5f)) * OF_SPAN (scale) + OF_SPAN (offset) - (origin + 0.5f);
  const float row = chroma ? (y >> SUB_Y) + r - 2 : y + r;
  /* The middle span is the only one that can differ in scale from the others. */
  const float scale = x + BLOCK_WIDTH > map.end[0] && x < map.end[1] ? map.scale[1] : map.scale[0];
  const vfloat at = from * (chroma ? WHOLE / 2 : WHOLE);
  const int2 size = layer_size (in_size, chroma),
             taps = (int2) (clamp ((int) (scale + 0.5f), 1, 64), 1);
  const vcode sharp = round_sample (sample_run (PASS_FRAME (in), chroma, size, at, row * WHOLE));
  const vcode wide = taps.x == 1 ? sharp
                                 : sample_patch (PASS_FRAME (in), chroma, size, at, row * WHOLE,
                                       (float2) (scale * WHOLE, 0), 0, taps);
  const vcode mixed = TO_CODE (OF_SPAN (scale) > 1.0f) ? wide : sharp;

  return TO_CODE (columns < (float) map.end[2]) ? mixed : black_run (r);
}

__kernel void
stretch (__global const ClsJob *restrict jobs, SRC_FRAME (in), int2 in_size, ClsStretch map,
    float siting, DST_FRAME (out), int2 size)
{
  const ClsJob job = jobs[get_group_id (0)];

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const bool before = x + BLOCK_WIDTH <= map.end[0],
               after = x >= map.end[1] && x + BLOCK_WIDTH <= map.end[2];
    Block block;

    if ((before || after) && map.scale[0] == 1) {
      const int shift = before ? 0 : -(int) map.offset[2];

      block = load_block (
          PASS_FRAME (in), (ClsPlace){shift, 0, {shift, 0, shift + in_size.x, in_size.y}}, x, y);
    } else {
      FOR_RUNS (r)
        block.run[r] = stretch_run (PASS_FRAME (in), in_size, map, siting, r, x, y);
    }
    store_block (PASS_FRAME (out), size, x, y, block);
  }
}
