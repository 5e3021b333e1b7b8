/* Two steps down a grey half-scale pyramid, for a GPU, where a launch costs more than a small
 * level.
 *
 * A work-group makes one tile of the middle level, with a margin that it keeps in local memory
 * alone, and from there the tile of the last level. A tile of the middle level is TILE_BLOCKS
 * blocks by TILE_ROWS rows.
 */
#include "gaussian.h"

#define KEPT_BLOCKS (TILE_BLOCKS + 2)
#define KEPT_ROWS (TILE_ROWS + 3)

typedef struct {
  uint pairs[KEPT_ROWS][KEPT_BLOCKS * VEC / 2]; /* of 16-bit samples */
} Kept;

/* @corner is the pixel of the middle level that @kept starts with. */
INLINE void
halve_into_tile (SRC (p), DST (q), Row r, int2 corner, __local Kept *kept)
{
  for (int i = get_local_id (0); i < KEPT_BLOCKS * KEPT_ROWS; i += get_local_size (0)) {
    int block = i % KEPT_BLOCKS, row = i / KEPT_BLOCKS, x = 2 * (corner.x + block * VEC);
    bool whole = x + 2 * VEC <= r.from.x;
    Lanes samples[8];

    r.y = corner.y + row;
    if ((uint) x >= (uint) r.from.x || (uint) r.y >= (uint) r.to.y)
      continue;
    if (whole)
      blur_block (PASS (p), r, x, true, samples);
    else
      blur_block (PASS (p), r, x, false, samples);

    if ((uint) (block - 1) < TILE_BLOCKS && (uint) (row - 2) < TILE_ROWS)
      write_block (PASS (q), r, x, whole, samples);

    LaneArray lanes = {samples[0]};

    FOR_UNROLLED (k, 0, VEC / 2)
      kept->pairs[row][block * VEC / 2 + k] = lanes.at[2 * k] | lanes.at[2 * k + 1] << 16;
  }
}

INLINE uint
kept_column (const __local Kept *kept, Row r, int2 corner, int x)
{
  int column = inside (x, r.from.x) - corner.x;
  uint v[5];

  FOR_UNROLLED (t, 0, 5) {
    int y = TAP_ROW (r, t);

    v[t] = kept->pairs[inside (y, r.from.y) - corner.y][column >> 1] >> (column & 1) * 16 & 0xffff;
    if (is_constant (x, r.from.x) | is_constant (y, r.from.y))
      v[t] = r.outside;
  }
  return TAPS (v[0], v[1], v[2], v[3], v[4]);
}

/* A work-item writes four bytes at a time. */
INLINE void
halve_from_tile (DST (q), Row r, int2 corner, const __local Kept *kept)
{
  const int words = TILE_BLOCKS * VEC / 2 * BYTES / 4;

  for (int i = get_local_id (0); i < words * TILE_ROWS / 2; i += get_local_size (0)) {
    int x = (corner.x + VEC) / 2 + i % words * 4 / BYTES;
    uint word = 0;

    r.y = (corner.y + 2) / 2 + i / words;
    if (x >= r.to.x || r.y >= r.to.y)
      continue;
    FOR_UNROLLED (k, 0, 4 / BYTES) {
      uint v[5];

      FOR_UNROLLED (t, 0, 5)
        v[t] = kept_column (kept, r, corner, 2 * (x + k) + t - 2);
      word |= (TAPS (v[0], v[1], v[2], v[3], v[4]) + 128) >> 8 << 8 * BYTES * k;
    }
    store4 (PASS (q), x * BYTES, r.y, as_uchar4 (word));
  }
}

__kernel void
halve_twice (SRC (from), DST (middle), DST (to), int2 size, uint outside)
{
  __local Kept kept;
  int2 halved = (size + 1) >> 1;
  int2 corner = (int2) (((int) get_global_id (1) * TILE_BLOCKS - 1) * VEC,
      (int) get_global_id (2) * TILE_ROWS - 2);
  Row first = {1, size, halved, (ulong2) 0, 0, outside};
  Row second = {1, halved, (halved + 1) >> 1, (ulong2) 0, 0, outside};

  halve_into_tile (PASS (from), PASS (middle), first, corner, &kept);
  barrier (CLK_LOCAL_MEM_FENCE);
  halve_from_tile (PASS (to), second, corner, &kept);
}
