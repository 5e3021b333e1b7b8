/* One work-group matches a tile of columns over a band of rows. For each row, a work-item first
 * moves the costs of 4 candidates of SEGMENT pixels down, in its registers, and hands them over in
 * local memory. Then it searches all candidates of one pixel.
 *
 * Costs are floats: a GPU adds them fastest, takes their magnitude for free, and they are exact up
 * to 2^24. They are offset by 2^23, which makes their low bits the cost as an integer.
 *
 *   VECTORS   chunks of 16 that hold all candidates
 *   BLOCK     the block's side
 *   SEGMENT   pixels of one work-item, a multiple of 16
 *   SEGMENTS  segments in a tile
 */
typedef int Ints;
#define TO_INTS convert_int
#define TO_FLOATS convert_float

#include "disparity_match.h"

#define QUADS (4 * VECTORS)
#define ITEMS (QUADS * SEGMENTS)
#define TILE (SEGMENT * SEGMENTS)
#define PITCH (QUADS + 1) /* odd, so that neighbouring pixels use different banks */

#define OFFSET 0x1p23f
#define OFFSET_BITS 0x4b000000u
#define COST_BITS 0x7fffffu
#define MISSING 0x1p21f /* added to a candidate that does not exist; above every real cost */

/* Where a work-item's part of a row starts, in the left and the right map. */
typedef struct {
  __global const uint *left, *right;
} Row;

INLINE Row
find_row (__global const uchar *maps, DisparityJob job, int x, int quad, int y)
{
  return (Row){(__global const uint *) (map_row (maps, job, MAP_LEFT, y) + x),
      (__global const uint *) (map_row (maps, job, MAP_RIGHT, y) + x) + quad};
}

/* Of the four candidates, for each of a word's four columns. */
INLINE float16
differences (Row row, int word)
{
  const float4 left = convert_float4 (as_uchar4 (row.left[word]));
  const float8 right = (float8) (convert_float4 (as_uchar4 (row.right[word])),
      convert_float4 (as_uchar4 (row.right[word + 1])));

  return fabs ((float16) (left.s0 - right.s0123, left.s1 - right.s1234, left.s2 - right.s2345,
      left.s3 - right.s3456));
}

/* A block's share of a row is the running sum at its last column, less that before its first. */
INLINE float4
add_column (float4 *costs, int column, float4 sum)
{
  if (column + 1 < SEGMENT)
    costs[column + 1] -= sum;
  if (column >= BLOCK - 1 && column < SEGMENT + BLOCK - 1)
    costs[column - (BLOCK - 1)] += sum;
  return sum;
}

/* Adds a row to the blocks and, once they are @full, takes another off. */
INLINE void
step_down (float4 *costs, Row entering, Row leaving, bool full)
{
  float4 sum = 0;

  FOR_UNROLLED (word, 0, (SEGMENT + BLOCK + 2) / 4) {
    float16 change = differences (entering, word);

    if (full)
      change -= differences (leaving, word);
    sum = add_column (costs, 4 * word, sum + change.s0123);
    sum = add_column (costs, 4 * word + 1, sum + change.s4567);
    sum = add_column (costs, 4 * word + 2, sum + change.s89ab);
    sum = add_column (costs, 4 * word + 3, sum + change.scdef);
  }
}

INLINE uint
least_of_chunk (__local const uint4 *chunk)
{
  const uint4 least = min (min (chunk[0], chunk[1]), min (chunk[2], chunk[3]));

  return min (min (least.s0, least.s1), min (least.s2, least.s3));
}

/* Returns a candidate's cost, and takes it out of the search. */
INLINE int
take (__local uint4 *candidates, int index)
{
  __local uint *cost = (__local uint *) candidates + index;
  const uint bits = *cost;

  *cost = OFFSET_BITS | COST_BITS;
  return bits & COST_BITS;
}

/* A key is a cost above a number of 8 bits. The best candidate and its neighbours lie in two chunks
 * at most, so the rival is in one of those, or is the least of one of the best three. */
INLINE Search
search (__local uint4 *candidates)
{
  uint first = UINT_MAX, second = UINT_MAX, third = UINT_MAX;
  Search s;

  FOR_UNROLLED (chunk, 0, VECTORS) {
    const uint key = least_of_chunk (candidates + 4 * chunk) << 8 | chunk;

    third = min (third, max (second, key));
    second = min (second, max (first, key));
    first = min (first, key);
  }

  const int chunk = first & 0xff;
  uint4 keys = UINT_MAX;

  FOR_UNROLLED (quad, 0, 4)
    keys = min (keys, candidates[4 * chunk + quad] * 256 + (4u * quad + (uint4) (0, 1, 2, 3)));

  const int lane = min (min (keys.s0, keys.s1), min (keys.s2, keys.s3)) & 0xff;
  const int other = clamp (lane < 8 ? chunk - 1 : chunk + 1, 0, VECTORS - 1);

  s.index = 16 * chunk + lane;
  s.cost = take (candidates, s.index);
  s.before = take (candidates, max (s.index - 1, 0));
  s.after = take (candidates, min (s.index + 1, 16 * VECTORS - 1));
  s.rival = min (((second & 0xff) == other ? third : second) >> 8,
      min (least_of_chunk (candidates + 4 * chunk), least_of_chunk (candidates + 4 * other)) &
          COST_BITS);
  return s;
}

__kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
match (__global const uchar *restrict maps, DST (output), DisparityJob job)
{
  __local uint4 candidates[TILE * PITCH];
  __local int texture_sums[TILE + BLOCK - 1];
  __local ushort16 values[TILE / 16];

  const int item = get_local_id (0), quad = item % QUADS, segment = item / QUADS * SEGMENT;
  const int left = get_group_id (0) * TILE, top = get_group_id (1) * job.band;
  const int bottom = min (top + job.band, job.height);
  float4 costs[SEGMENT];

  FOR_UNROLLED (i, 0, SEGMENT) {
    const int4 index = 4 * quad + (int4) (0, 1, 2, 3);
    const int x = left + segment + i;

    costs[i] = index < FIRST_CANDIDATE (job, x) || index > LAST_CANDIDATE (job, x)
                   ? (float4) (OFFSET + MISSING)
                   : (float4) OFFSET;
  }

  maps += left;
  for (int column = item; column < TILE + BLOCK - 1; column += ITEMS) {
    int sum = 0;

    FOR_UNROLLED (i, 0, BLOCK)
      sum += map_row (maps, job, MAP_TEXTURE, top - BLOCK / 2 - 1 + i)[column];
    texture_sums[column] = sum;
  }
#pragma unroll 1
  for (int y = top - BLOCK / 2 - 1; y < top + BLOCK / 2; y++) {
    const Row row = find_row (maps, job, segment, quad, y);

    step_down (costs, row, row, false);
  }

  for (int y = top; y < bottom; y++) {
    const int y_in = y + BLOCK / 2, y_out = y_in - BLOCK;

    for (int column = item; column < TILE + BLOCK - 1; column += ITEMS)
      texture_sums[column] += map_row (maps, job, MAP_TEXTURE, y_in)[column] -
                              map_row (maps, job, MAP_TEXTURE, y_out)[column];
    step_down (costs, find_row (maps, job, segment, quad, y_in),
        find_row (maps, job, segment, quad, y_out), true);
    FOR_UNROLLED (i, 0, SEGMENT)
      candidates[(segment + i) * PITCH + quad] = as_uint4 (costs[i]);
    barrier (CLK_LOCAL_MEM_FENCE);

    for (int i = item; i < TILE; i += ITEMS) {
      Search found = search (candidates + i * PITCH);

      found.texture = 0;
      FOR_UNROLLED (column, 0, BLOCK)
        found.texture += texture_sums[i + column];
      ((__local ushort *) values)[i] = decide (found, job, left + i, y);
    }
    barrier (CLK_LOCAL_MEM_FENCE);

    for (int i = item; i < TILE / 16; i += ITEMS)
      store_values (PASS (output), job, left + 16 * i, y, values[i]);
  }
}
