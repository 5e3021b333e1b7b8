/* What both matchers do before and after their search. Each defines Ints first: int to decide on
 * one pixel, or a vector of them for as many pixels of a row. */
#ifndef DISPARITY_MATCH_H
#define DISPARITY_MATCH_H

#include "disparity_job.h"
#include "plane.h"

/* It does not matter how a function that is inlined would be passed its wide vectors. */
#ifdef __x86_64__
#pragma clang diagnostic ignored "-Wpsabi"
#endif

/* Where a block leaves a picture, or the true match may lie outside it, the best candidate is wrong
 * more often, so it has to win by so many times the usual margin. */
#define EDGE_CAUTION 5

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* The candidates of pixel x that lie in the right picture. */
#define FIRST_CANDIDATE(job, x) GREATER ((job).max_disparity - (x), 0)
#define LAST_CANDIDATE(job, x) \
  LESSER ((job).max_disparity - (x) + (job).width - 1, (job).disparities - 1)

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
  return maps + (size_t) (map * job.height + LESSER (GREATER (y, 0), job.height - 1)) * job.stride;
}

/* Where the V through the three costs has its tip, in 256ths from the best candidate towards the
 * one before. The float quotient is corrected, so that every device gives the same. */
INLINE Ints
fraction (Search s)
{
  const Ints lean = s.after - s.before;
  const Ints dividend = (lean < 0 ? -lean : lean) * 128;
  const Ints slope = GREATER (GREATER (s.before, s.after) - s.cost, 1);
  const Ints guess = TO_INTS (TO_FLOATS (dividend) / TO_FLOATS (slope));
  const Ints rest = dividend - guess * slope;
  const Ints quotient = rest < 0 ? guess - 1 : rest >= slope ? guess + 1 : guess;

  return lean < 0 ? -quotient : quotient;
}

/* The output value of pixel (x, y). */
INLINE Ints
decide (Search s, DisparityJob job, Ints x, int y)
{
  const int radius = job.block / 2, end = job.disparities - 1;
  const int from = radius + GREATER (job.max_disparity, 0);
  const int to = y < radius || y >= job.height - radius
                     ? 0
                     : job.width - radius + LESSER (job.max_disparity - end, 0);
  const Ints first = FIRST_CANDIDATE (job, x), last = LAST_CANDIDATE (job, x);
  const Ints inside = x >= from && x < to;
  const Ints margin = inside ? (Ints) job.uniqueness : (Ints) (job.uniqueness * EDGE_CAUTION);
  const Ints has_rival = s.index > first + 1 || s.index < last - 1;
  const Ints unique = has_rival ? s.rival * 100 > s.cost * (100 + margin) : inside;
  /* Beside a candidate that the picture's edge took away, the costs may well fall further. */
  const Ints cut_off =
      first > last || (s.index <= first && first > 0) || (s.index >= last && last < end);
  Ints value = end - s.index;

  if (job.output_bytes == 2)
    value = value * 256 + (s.index > first && s.index < last ? fraction (s) : 0);
  return unique && !cut_off && s.texture >= job.texture_threshold ? GREATER (value, 1) : 0;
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
