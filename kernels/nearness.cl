/* Stamps the tiles around the seam. A work-item takes one tile that the seam can come to, and some
 * rows around it.
 *
 * A tile counts if the pictures meet in it, or if its side is not that of the last frame, as its
 * mask has then to be made anew. @sides has a map for the even frames and one for the odd. */
#include "side.h"

__kernel void
stamp_near (__global const ClsSeamTile *restrict tiles, int n_tiles, ClsJoinInfo join,
    __global const float *restrict path, __global const float2 *restrict field,
    __global uchar *sides, int radius, __global uint *stamps)
{
  const ClsNearness near = join.nearness;
  const int per_item = CPU ? CLS_SEAM_TILES_IN_ITEM : 1, first = get_global_id (1) * per_item,
            outer = radius + 2;

  for (int i = first; i < LEAST (first + per_item, n_tiles); i++) {
    const ClsSeamTile tile = tiles[i];
    const int side = tile_side (join, path, field, join.window.x0 + tile.column * CLS_TILE,
        join.window.y0 + tile.row * CLS_TILE);

    if (get_global_id (0) == 0)
      sides[near.frame % 2 * n_tiles + i] = side;
    if (side && !(tile.alone & ~side) && side == sides[(near.frame + 1) % 2 * n_tiles + i])
      continue;

    for (int dy = (int) get_global_id (0) - outer; dy <= outer; dy += get_global_size (0)) {
      for (int map = dy < -radius || dy > radius;
           map < 2 && tile.row + dy >= 0 && tile.row + dy < near.rows; map++) {
        __global uint *row = stamps + (map * near.rows + tile.row + dy) * near.columns;
        /* Around a canvas, the last tile may be a narrow one. */
        const int reach = (map ? outer : radius) + join.wraps;

        for (int x = MOST (tile.column - reach, 0);
             x <= LEAST (tile.column + reach, near.columns - 1); x++)
          row[x] = near.frame;
        for (int x = 0;
             join.wraps && x <= LEAST (tile.column + reach - near.columns, near.columns - 1); x++)
          row[x] = near.frame;
        for (int x = MOST (tile.column - reach + near.columns, 0); join.wraps && x < near.columns;
             x++)
          row[x] = near.frame;
      }
    }
  }
}
