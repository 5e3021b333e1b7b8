/* One work-item writes 16 columns of a row of the maps, for one picture, and steps on by the
 * launch's width. Outside the picture, its edge is repeated. */
#include "disparity_job.h"
#include "plane.h"

/* Luma keeps 12 bits, the most with which a Sobel sum fits a short. */
#define FRACTION 4

INLINE ushort
sample (SRC (picture), LumaLayout luma, int x, int y)
{
  return luma.bytes == 1 ? load_u8 (PASS (picture), x, y) : load_u16 (PASS (picture), 2 * x, y);
}

static __attribute__ ((noinline)) ushort16
samples_at_edge (SRC (picture), LumaLayout luma, int width, int x, int y)
{
  union {
    ushort16 all;
    ushort at[16];
  } samples;

  for (int i = 0; i < 16; i++)
    samples.at[i] = sample (PASS (picture), luma, clamp (x + i, 0, width - 1), y);
  return samples.all;
}

INLINE short16
load_luma (SRC (picture), LumaLayout luma, int width, int x, int y)
{
  ushort16 words;

  if (x >= 0 && x + 16 <= width) {
    if (luma.bytes == 1)
      words = convert_ushort16 (load16 (PASS (picture), x, y));
    else
      words = (ushort16) (as_ushort8 (load16 (PASS (picture), 2 * x, y)),
          as_ushort8 (load16 (PASS (picture), 2 * x + 16, y)));
  } else if (x + 15 <= 0 || x >= width - 1) {
    words = sample (PASS (picture), luma, x < 0 ? 0 : width - 1, y);
  } else {
    words = samples_at_edge (PASS (picture), luma, width, x, y);
  }
  return as_short16 (
      (words << (ushort) luma.shift & (ushort) luma.mask) >> (ushort) (8 - FRACTION));
}

INLINE void
filter_row (SRC (picture), LumaLayout luma, DisparityJob job, int first_x, __global uchar *map,
    __global uchar *texture)
{
  const int y = get_global_id (1);
  const int above = y > 0 ? y - 1 : y, below = y < job.height - 1 ? y + 1 : y;
  const short16 cap = (short) job.cap;

#define LUMA(dx, row) load_luma (PASS (picture), luma, job.width, first_x + column + (dx), row)
#define STEP(row) (LUMA (1, row) - LUMA (-1, row))
  for (int column = get_global_id (0) * 16; column < job.stride;
       column += get_global_size (0) * 16) {
    short16 gradient = STEP (above) + STEP (y) * (short) 2 + STEP (below);

    gradient = (gradient + (short) (1 << (FRACTION - 1))) >> (short) FRACTION;
    gradient = gradient > cap ? cap : gradient;
    gradient = gradient < -cap ? -cap : gradient;
    *(__global uchar16 *) (map + column) =
        convert_uchar16 (job.sobel ? gradient + cap : LUMA (0, y) >> (short) FRACTION);
    if (texture)
      *(__global uchar16 *) (texture + column) =
          convert_uchar16 (gradient < (short) 0 ? -gradient : gradient);
  }
}

__kernel void
prefilter (SRC (left), SRC (right), __global uchar *maps, DisparityJob job)
{
  const size_t y = get_global_id (1), map_bytes = (size_t) job.stride * job.height;
  __global uchar *row = maps + y * job.stride;

  if (y >= job.height)
    return;
  if (get_global_id (2) == 0)
    filter_row (PASS (left), job.left, job, -(job.block / 2), row + MAP_LEFT * map_bytes,
        row + MAP_TEXTURE * map_bytes);
  else
    filter_row (PASS (right), job.right, job, -(job.block / 2) - job.max_disparity,
        row + MAP_RIGHT * map_bytes, 0);
}
