/* Stamps the tiles around the seam. A work-item takes one tile that the seam can come to, and some
 * columns around it.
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
            outer = radius + 3;

  for (int i = first; i < LEAST (first + per_item, n_tiles); i++) {
    const ClsSeamTile tile = tiles[i];
    const int side = tile_side (join, path, field, join.window.x0 + tile.column * CLS_TILE,
        join.window.y0 + tile.row * CLS_TILE);

    if (get_global_id (0) == 0)
      sides[near.frame % 2 * n_tiles + i] = side;
    if (side && !(tile.alone & ~side) && side == sides[(near.frame + 1) % 2 * n_tiles + i])
      continue;

    /* Around a canvas, the last tile may be a narrow one. */
    for (int dx = (int) get_global_id (0) - outer - join.wraps; dx <= outer + join.wraps;
         dx += get_global_size (0)) {
      const int x = tile.column + dx,
                column = x + (join.wraps && x < 0                  ? near.columns
                                 : join.wraps && x >= near.columns ? -near.columns
                                                                   : 0);
      const int inner = (int) abs (dx) <= radius + join.wraps ? radius : -1;

      if (column < 0 || column >= near.columns)
        continue;
      FOR_ROLLED (y, MOST (tile.row - outer, 0), LEAST (tile.row + outer + 1, near.rows)) {
        stamps[(near.rows + y) * near.columns + column] = near.frame;
        if ((int) abs (y - tile.row) <= inner)
          stamps[y * near.columns + column] = near.frame;
      }
    }
  }
}
