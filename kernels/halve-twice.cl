/* Two steps down a half-scale pyramid, for a GPU, where a launch costs more than a small level.
 *
 * A work-group makes one tile of the middle level, with a margin that it keeps in local memory
 * alone, and from there the tile of the last level. A tile of the middle level is TILE_BLOCKS
 * blocks by TILE_ROWS rows. Rows of chroma tiles are counted on from those of luma.
 */
#include "gaussian.h"

#define KEPT_BLOCKS (TILE_BLOCKS + 2)
#define KEPT_ROWS (TILE_ROWS + 3)

typedef struct {
  uint pairs[KEPT_ROWS][KEPT_BLOCKS * LANES / 2]; /* of 16-bit samples */
} Kept;

/* @corner is the pixel of the middle level that kept[] starts with. */
INLINE void
halve_into_tile (SRC (p), DST (q), Row r, int2 corner, __local Kept *kept)
{
  for (int i = get_local_id (0); i < KEPT_BLOCKS * KEPT_ROWS; i += get_local_size (0)) {
    int block = i % KEPT_BLOCKS, row = i / KEPT_BLOCKS, x = 2 * (corner.x + block * LANES);
    bool whole = x + 2 * LANES <= r.from.x;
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
    UNROLLED (c, 4) {
      if (c >= r.channels)
        continue;

      LaneArray lanes = {samples[c]};

      UNROLLED (k, LANES / 2)
        kept[c].pairs[row][block * LANES / 2 + k] = lanes.at[2 * k] | lanes.at[2 * k + 1] << 16;
    }
  }
}

INLINE uint
kept_column (const __local Kept *kept, Row r, int2 corner, int x)
{
  int column = inside (x, r.from.x) - corner.x;
  uint v[5];

  UNROLLED (t, 5) {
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
  int size = r.channels * BYTES, words = TILE_BLOCKS * LANES / 2 * size / 4;

  for (int i = get_local_id (0); i < words * TILE_ROWS / 2; i += get_local_size (0)) {
    int x = (corner.x + LANES) / 2 + i % words * 4 / size;
    uint word = 0;

    r.y = (corner.y + 2) / 2 + i / words;
    if (x >= r.to.x || r.y >= r.to.y)
      continue;
    UNROLLED (k, 4 / BYTES) {
      uint v[5];

      UNROLLED (t, 5)
        v[t] = kept_column (&kept[k % r.channels], r, corner, 2 * (x + k / r.channels) + t - 2);
      word |= (TAPS (v[0], v[1], v[2], v[3], v[4]) + 128) >> 8 << 8 * BYTES * k;
    }
    store4 (PASS (q), x * size, r.y, as_uchar4 (word));
  }
}

#define HALF(size) (((size) + 1) >> 1)
#define STEP(channels, size, outside) ((Row){channels, size, HALF (size), (ulong2) 0, 0, outside})

__kernel void
halve_twice (SRC (from0), SRC (from1), DST (middle0), DST (middle1), DST (to0), DST (to1),
    int2 size, uint outside)
{
  __local Kept kept[CHROMA ? 2 : CHANNELS];
  int luma_tiles = (HALF (size.y) + TILE_ROWS - 1) / TILE_ROWS, tile = get_global_id (2);
  bool chroma = CHROMA && tile >= luma_tiles;
  int2 corner = (int2) (((int) get_global_id (1) * TILE_BLOCKS - 1) * LANES,
      (chroma ? tile - luma_tiles : tile) * TILE_ROWS - 2);

  if (chroma)
    halve_into_tile (PASS (from1), PASS (middle1), STEP (2, HALF (size), 128), corner, kept);
  else
    halve_into_tile (PASS (from0), PASS (middle0), STEP (CHANNELS, size, outside), corner, kept);
  barrier (CLK_LOCAL_MEM_FENCE);
  if (chroma)
    halve_from_tile (PASS (to1), STEP (2, HALF (HALF (size)), 128), corner, kept);
  else
    halve_from_tile (PASS (to0), STEP (CHANNELS, HALF (size), outside), corner, kept);
}
