/* What both matchers do before and after their search. Each defines Ints first: int to decide on
 * one pixel, or a vector of them for as many pixels of a row. */
#ifndef DISPARITY_MATCH_H
#define DISPARITY_MATCH_H

#include "basics.h"
#include "disparity_job.h"
#include "plane.h"

/* Where a block leaves a picture, or the true match may lie outside it, the best candidate is wrong
 * more often, so it has to win by so many times the usual margin. */
#define EDGE_CAUTION 5

/* The candidates of pixel x that lie in the right picture. */
#define FIRST_CANDIDATE(job, x) MOST ((job).max_disparity - (x), 0)
#define LAST_CANDIDATE(job, x) \
  LEAST ((job).max_disparity - (x) + (job).width - 1, (job).disparities - 1)

/* All bits where a < b, in an int and in a vector alike, which the operator does not give. */
#define BELOW(a, b) (((a) - (b)) >> 31)

typedef struct {
  Ints index;         /* of the cheapest candidate; of equal ones, the first */
  Ints cost;          /* its sum of absolute differences */
  Ints before, after; /* the costs of its neighbours */
  Ints rival;         /* the least cost of all others */
  Ints texture;
} Search;

/* Rows above and below the picture repeat its first and last. */
INLINE __global const uchar *
map_row (__global const uchar *maps, DisparityJob job, int map, int y)
{
  return maps + (size_t) (map * job.height + LEAST (MOST (y, 0), job.height - 1)) * job.stride;
}

/* Where the V through the three costs has its tip, in 256ths from the best candidate towards the
 * one before. The float quotient errs low and is then corrected, so every device gives the same. */
INLINE Ints
fraction (Search s)
{
  const Ints lean = s.after - s.before, sign = BELOW (lean, 0);
  const Ints dividend = MOST (lean, -lean) * 128, slope = MOST (s.before, s.after) - s.cost;
  const Ints guess = TO_INTS (TO_FLOATS (dividend) / (TO_FLOATS (slope) * 1.0001f + 0.0001f));
  const Ints quotient = guess - BELOW ((guess + 1) * slope - 1, dividend);

  return (quotient ^ sign) - sign;
}

/* The output value of pixel (x, y). */
INLINE Ints
decide (Search s, DisparityJob job, Ints x, int y)
{
  const int radius = job.block / 2, end = job.disparities - 1;
  const int from = radius + MOST (job.max_disparity, 0);
  const int to = y < radius || y >= job.height - radius
                     ? 0
                     : job.width - radius + LEAST (job.max_disparity - end, 0);
  const Ints first = FIRST_CANDIDATE (job, x), last = LAST_CANDIDATE (job, x);
  const Ints at_edge = BELOW (x, from) | BELOW (to - 1, x);
  const Ints margin = job.uniqueness + (at_edge & job.uniqueness * (EDGE_CAUTION - 1));
  const Ints has_rival = BELOW (first + 1, s.index) | BELOW (s.index, last - 1);
  const Ints unique =
      (has_rival & BELOW (s.cost * (100 + margin), s.rival * 100)) | ~(has_rival | at_edge);
  const Ints has_before = BELOW (first, s.index), has_after = BELOW (s.index, last);
  /* Beside a candidate that the picture's edge took away, the costs may well fall further. */
  const Ints cut_off =
      BELOW (last, first) | (BELOW (0, first) & ~has_before) | (BELOW (last, end) & ~has_after);
  Ints value = end - s.index;

  if (job.output_bytes == 2)
    value = value * 256 + (fraction (s) & has_before & has_after);
  value -= BELOW (value, 1);
  return value & unique & ~cut_off & ~BELOW (s.texture, job.texture_threshold);
}

INLINE void
store_bytes (DST (output), int row_bytes, int x, int y, uchar16 bytes)
{
  if (x + 16 <= row_bytes)
    store16 (PASS (output), x, y, bytes);
  else if (x < row_bytes)
    store16_part (PASS (output), x, y, bytes, row_bytes - x);
}

/* x is a multiple of 16. */
INLINE void
store_values (DST (output), DisparityJob job, int x, int y, ushort16 values)
{
  if (job.output_bytes == 1) {
    store_bytes (PASS (output), job.width, x, y, convert_uchar16 (values));
  } else {
    store_bytes (PASS (output), 2 * job.width, 2 * x, y, as_uchar16 (values.lo));
    store_bytes (PASS (output), 2 * job.width, 2 * x + 16, y, as_uchar16 (values.hi));
  }
}

#endif
