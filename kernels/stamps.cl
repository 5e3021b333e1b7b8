/* Stamps the tiles around the seam. A work-item takes one tile that the seam can come to, and some
 * columns around it.
 *
 * A tile counts if the pictures meet in it, if one is not opaque there, or if its side is not that
 * of the last frame, as its mask has then to be made anew. @sides has a map for the even frames and
 * one for the odd. */
#include "seam_line.h"
#include "stamps.h"

INLINE void
stamp (__global uint *corner, ClsStampGrid grid, int from, int to, int rows)
{
#if CPU
  FOR_ROLLED (y, 0, from < to ? rows : 0)
    for (int x = from; x < to; x++)
#else
  FOR_ROLLED_BY (x, from + get_global_id (0), to, get_global_size (0))
    for (int y = 0; y < rows; y++)
#endif
      corner[y * grid.columns + x] = grid.frame;
}

__kernel void
stamp_near (__global const ClsSeamTile *restrict tiles, int n_tiles, ClsJoinInfo join,
    __global const float *restrict path, __global const float2 *restrict field,
    __global uchar *sides, int radius, __global uint *stamps)
{
  const ClsStampGrid grid = join.stamp_grid;
  const int per_item = CPU ? CLS_SEAM_TILES_IN_ITEM : 1, first = get_global_id (1) * per_item;
  /* The last that was stamped, whose surroundings need not be again. */
  ClsSeamTile last = {0, -1, 0};

  for (int i = first; i < LEAST (first + per_item, n_tiles); i++) {
    const ClsSeamTile tile = tiles[i];
    const int side = tile_side (join, path, field, join.window.x0 + tile.column * CLS_TILE,
        join.window.y0 + tile.row * CLS_TILE);

    if (get_global_id (0) == 0)
      sides[grid.frame % 2 * n_tiles + i] = side;
    if (side && !(tile.alone & ~side) && side == sides[(grid.frame + 1) % 2 * n_tiles + i] &&
        !(CPU &&
            is_stamped (grid, stamps, STAMP_CLEAR, tile.column * CLS_TILE, tile.row * CLS_TILE)))
      continue;

    FOR_UNROLLED (n, 0, 2 + CPU) {
      const int map = n < 2 ? n : STAMP_MASKED;
      /* Around a canvas, the last tile may be a narrow one. */
      const int down = n < 2 ? radius + 3 * n : 1, across = down + n / 2 + join.wraps;
      const int from = MOST (tile.column - across,
                    tile.row == last.row ? last.column + across + 1 : INT_MIN),
                to = tile.column + across + 1;
      const int top = MOST (tile.row - down, 0),
                rows = LEAST (tile.row + down + 1, grid.rows) - top;
      __global uint *corner = stamps + (map * grid.rows + top) * grid.columns;

      FOR_ROLLED (turn, -join.wraps, join.wraps + 1)
        stamp (corner, grid, MOST (from + turn * grid.columns, 0),
            LEAST (to + turn * grid.columns, grid.columns), rows);
    }
    last = tile;
  }
}
