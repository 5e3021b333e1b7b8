/* Measures the cameras in their overlaps. A value is the logarithm of a colour, less 2, and a
 * number that is the same for two cameras only if they are known to agree. */
#include "block.h"

#define DARKEST 0.03f
#define BRIGHTEST 0.96f
#define UNUSABLE 1.0f /* a usable value is negative */

/* The mean colour at one probe of camera A or of camera B. */
__kernel void
exposure_probe (SRC_FRAME (a), ClsPlace place_a, int2 range_a, SRC_FRAME (b), ClsPlace place_b,
    int2 range_b, __global const ClsProbe *restrict probes, ClsColours colours,
    __global float4 *values)
{
  const int i = get_global_id (0);
  const bool second = get_global_id (1);
  const int2 range = second ? range_b : range_a;

  if (i >= range.y)
    return;

  const ClsProbe probe = probes[range.x + i];
  vcode first = 0, chroma = 0, peak = 0, least = MAX_CODE;
  float sums[4] = {0, 0, 0, 0}, rgb[3];
  bool clipped = false, clear = false;

  for (int y = probe.y; y < probe.y + CLS_PROBE_HEIGHT; y += 2)
    for (int x = probe.x; x < probe.x + CLS_PROBE_WIDTH; x += BLOCK_WIDTH) {
      const Block block = second ? load_block (PASS_FRAME (b), place_b, x, y)
                                 : load_block (PASS_FRAME (a), place_a, x, y);

      FOR_RUNS (r) {
        if (r < 2) {
          first += block.run[r];
          peak = MOST (peak, block.run[r]);
          least = LEAST (least, block.run[r]);
        } else {
          chroma += block.run[r] << (SUB_Y + 1);
        }
      }
    }
  FOR_UNROLLED (n, 0, VEC) {
    sums[CH == 4 ? n % 4 : 0] += lane (first, n) * (1.0f / (CLS_PROBE_WIDTH * CLS_PROBE_HEIGHT));
    if (CHROMA_ROWS)
      sums[1 + n % 2] += lane (chroma, n) * (1.0f / (CLS_PROBE_WIDTH * CLS_PROBE_HEIGHT));
    clipped |=
        (CH == 1 || n % 4 == GREEN_LANE) && lane (peak, n) > BLACK + 0.985f * (WHITE - BLACK);
    clear |= HAS_ALPHA && n % 4 == ALPHA_LANE && lane (least, n) == 0;
  }
  FOR_UNROLLED (c, 0, 3) {
    const float *m = colours.to_rgb + 4 * c;
    const float v =
        CH == 4 ? m[0] * sums[RED_LANE] + m[1] * sums[GREEN_LANE] + m[2] * sums[BLUE_LANE] + m[3]
                : m[0] * sums[0] + m[1] * sums[1] + m[2] * sums[2] + m[3];

    rgb[c] = clipped || clear || v < DARKEST || v > BRIGHTEST ? UNUSABLE
                                                              : native_log (v * probe.vignette) - 2;
  }
  /* Where chroma is resampled it never agrees exactly, so equal luma has to show that cameras do.
   */
  values[probe.slot] = (float4) (rgb[0], rgb[1], rgb[2], ODD ? sums[0] : probe.slot);
}
