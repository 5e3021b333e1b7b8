/* One work-item writes 16 columns of a row of the maps, for one picture, and steps on by the
 * launch's width. Outside the picture, its edge is repeated. */
#include "basics.h"
#include "disparity_job.h"
#include "plane.h"

/* Luma keeps 12 bits, the most with which a Sobel sum fits a short. */
#define FRACTION 4
#define TO_LUMA(words, layout) \
  (((words) << (ushort) (layout).shift & (ushort) (layout).mask) >> (ushort) (8 - FRACTION))

typedef struct {
  short16 luma, gradient;
} Filtered;

INLINE short
luma_at (SRC (picture), LumaLayout layout, int x, int y)
{
  return layout.bytes == 1 ? load_u8 (PASS (picture), x, y) << FRACTION
                           : TO_LUMA (load_u16 (PASS (picture), 2 * x, y), layout);
}

INLINE short16
luma_from (SRC (picture), LumaLayout layout, int x, int y)
{
  if (layout.bytes == 1)
    return convert_short16 (load16 (PASS (picture), x, y)) << (short) FRACTION;

  const ushort16 words = (ushort16) (as_ushort8 (load16 (PASS (picture), 2 * x, y)),
      as_ushort8 (load16 (PASS (picture), 2 * x + 16, y)));

  return as_short16 (TO_LUMA (words, layout));
}

/* @rows are the one above, the row itself, and the one below. */
INLINE Filtered
filter_inside (SRC (picture), LumaLayout layout, int x, int3 rows)
{
#define LUMA(dx, y) luma_from (PASS (picture), layout, x + (dx), y)
#define STEP(y) (LUMA (1, y) - LUMA (-1, y))
  return (Filtered){
      LUMA (0, rows.s1), STEP (rows.s0) + STEP (rows.s1) * (short) 2 + STEP (rows.s2)};
}

#if HOST_MEMORY
/* For columns that reach an edge of a picture of at least 32, from whole vectors. */
INLINE Filtered
filter_near_edge (SRC (picture), LumaLayout layout, int width, int x, int3 rows)
{
  const int start = x <= 0 ? 0 : width - 32;
  union {
    short16 vectors[4];
    short at[64];
  } luma, smoothed;

  FOR_UNROLLED (i, 0, 2) {
#define PART(y) luma_from (PASS (picture), layout, start + 16 * i, y)
    luma.vectors[1 + i] = PART (rows.s1);
    smoothed.vectors[1 + i] = PART (rows.s0) + luma.vectors[1 + i] * (short) 2 + PART (rows.s2);
  }
  luma.vectors[0] = luma.vectors[1].s0;
  luma.vectors[3] = luma.vectors[2].sf;
  smoothed.vectors[0] = smoothed.vectors[1].s0;
  smoothed.vectors[3] = smoothed.vectors[2].sf;
  x += 16 - start;
  return (Filtered){vload16 (0, luma.at + x),
      vload16 (0, smoothed.at + x + 1) - vload16 (0, smoothed.at + x - 1)};
}
#endif

INLINE Filtered
filter_at_edge (SRC (picture), LumaLayout layout, int width, int x, int3 rows)
{
  short luma[18], smoothed[18];

  if (x + 16 <= 0 || x >= width)
    return (Filtered){luma_at (PASS (picture), layout, x < 0 ? 0 : width - 1, rows.s1), 0};
#if HOST_MEMORY
  if (width >= 32)
    return filter_near_edge (PASS (picture), layout, width, x, rows);
#endif

  FOR_UNROLLED (i, 0, 18) {
    const int column = clamp (x - 1 + i, 0, width - 1);

    luma[i] = luma_at (PASS (picture), layout, column, rows.s1);
    smoothed[i] = luma_at (PASS (picture), layout, column, rows.s0) + 2 * luma[i] +
                  luma_at (PASS (picture), layout, column, rows.s2);
  }
  return (Filtered){vload16 (0, luma + 1), vload16 (0, smoothed + 2) - vload16 (0, smoothed)};
}

/* Column 0 of @map and of @texture, which may be NULL, is the picture's @first_x. */
INLINE void
filter_row (SRC (picture), LumaLayout layout, DisparityJob job, int first_x, int columns,
    __global uchar16 *map, __global uchar16 *texture)
{
  const int y = get_global_id (1);
  const int3 rows = (int3) (y > 0 ? y - 1 : y, y, y < job.height - 1 ? y + 1 : y);
  const short16 cap = (short) job.cap;

  for (int i = get_global_id (0); 16 * i < columns; i += get_global_size (0)) {
    const int x = first_x + 16 * i;
    const Filtered filtered = x > 0 && x + 16 < job.width
                                  ? filter_inside (PASS (picture), layout, x, rows)
                                  : filter_at_edge (PASS (picture), layout, job.width, x, rows);
    const short16 rounded = (filtered.gradient + (short) (1 << (FRACTION - 1))) >> (short) FRACTION;
    const short16 gradient = MOST (LEAST (rounded, cap), -cap);

    map[i] = convert_uchar16 (job.sobel ? gradient + cap : filtered.luma >> (short) FRACTION);
    if (texture)
      texture[i] = convert_uchar16 (MOST (gradient, -gradient));
  }
}

__kernel void
prefilter (SRC (left), SRC (right), __global uchar16 *maps, DisparityJob job)
{
  const size_t y = get_global_id (1), stride = job.stride / 16, map_size = stride * job.height;
  const int radius = job.block / 2, columns = job.width + 2 * radius;
  __global uchar16 *row = maps + y * stride;

  if (y >= job.height)
    return;
  if (get_global_id (2) == 0)
    filter_row (PASS (left), job.left, job, -radius, columns, row + MAP_LEFT * map_size,
        row + MAP_TEXTURE * map_size);
  else
    filter_row (PASS (right), job.right, job, -radius - job.max_disparity,
        columns + job.disparities - 1, row + MAP_RIGHT * map_size, 0);
}
