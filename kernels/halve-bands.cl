/* Up to four steps down a half-scale pyramid in HOST_MEMORY, where a launch costs more than a small
 * level.
 *
 * A work-item takes a band of rows through all levels, while they are in its cache. From the second
 * level on it leaves out the rows at its edges, which need its neighbours' too. In a second launch,
 * with @at_edges, a work-item makes those between its band and the next.
 */
#include "gaussian.h"

/* The rows that are left out above and below an edge. No other rows need them. */
#define ABOVE 1
#define BELOW 2

typedef struct {
  __global uchar *bytes;
  uint2 at;
} Plane;

/* @band counts rows of the first level that is made. It is a multiple of 8, and at least 32. */
INLINE void
halve_plane (const Plane *planes, Row r, int band, int steps, bool at_edges)
{
  const int top = get_global_id (1) * band, bottom = top + band, rows = (r.from.y + 1) >> 1;

  if ((at_edges ? bottom : top) >= rows)
    return;
  FOR_ROLLED (i, 0, steps) {
    const Plane from = planes[i], to = planes[i + 1];
    int first = (top >> i) + (i && top ? BELOW : 0);
    int end = (bottom >> i) - (i && bottom < rows ? ABOVE : 0);

    if (at_edges) {
      first = end;
      end += i ? ABOVE + BELOW : 0;
    }
    r.to = (r.from + 1) >> 1;
    for (r.y = first; r.y < LEAST (end, r.to.y); r.y++)
      blur_row (from.bytes, from.at, to.bytes, to.at, r);
    r.from = r.to;
  }
}

#define PLANE(p) __global uchar *p, uint2 p##_at
#define LEVEL(n) PLANE (first##n), PLANE (last##n)
#define LEVELS(p)                                               \
  {                                                             \
    {PASS (p##0)}, {PASS (p##1)}, {PASS (p##2)}, {PASS (p##3)}, \
    {                                                           \
      PASS (p##4)                                               \
    }                                                           \
  }

/* @bands is for the first plane and for chroma. */
__kernel void
halve_bands (LEVEL (0), LEVEL (1), LEVEL (2), LEVEL (3), LEVEL (4), int2 size, uint outside,
    int2 bands, int steps, int at_edges)
{
  const Plane first[] = LEVELS (first), last[] = LEVELS (last);

  halve_plane (first, (Row){CHANNELS, size, .outside = outside}, bands.x, steps, at_edges);
  if (CHROMA)
    halve_plane (last, (Row){2, (size + 1) >> 1, .outside = 128}, bands.y, steps, at_edges);
}
