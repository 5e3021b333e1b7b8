/* The warp's path for a CPU: one layer of one tile that has a footprint. */
#ifndef WARP_TILE_H
#define WARP_TILE_H

#include "warp_positions.h"
#include "warp_window.h"

INLINE void
prefetch_footprint (SRC_FRAME (f), bool chroma, ClsFootprint foot)
{
  const Rows rows = find_rows (PASS_FRAME (f), chroma, foot.x, foot.y);

  FOR_ROLLED (y, 0, foot.height) {
    PREFETCH (rows.start[0] + y * rows.stride[0]);
    PREFETCH (rows.start[1] + y * rows.stride[1] + foot.width * PIXEL_BYTES (chroma));
  }
}

/* The pixel before position @at, and in @past the rest. At the picture's @edge, it has to be kept
 * within the footprint's @size. */
INLINE vshort
split_fine (vshort at, bool edge, int size, vshort *past)
{
  if (edge)
    at = within (at, (vshort) 0, (vshort) (short) ((size - 1) << FINE));

  const vshort pixel = edge ? LEAST (at >> FINE, (vshort) (short) (size - 2)) : at >> FINE;

  *past = at - (pixel << FINE);
  return pixel;
}

/* Writes a column's samples to @out, with FRACTION fractional bits. Where there is a @table, that
 * has the positions, from pixel @left on. */
INLINE void
gather_column (Rows source, bool chroma, Column column, __global const ClsWarpTable *table,
    float2 siting, int left, ClsFootprint foot, bool edge, vcode *restrict out)
{
  vshort across[CLS_TILE], between[CLS_TILE];
  Offsets offsets[CLS_TILE];

  /* The offsets go through memory, from which single ones are cheaper to take than from a register.
   */
  FOR_ROLLED (v, 0, LAYER_ROWS (chroma)) {
    vshort x, y;

    if (table) {
      const Positions at =
          listed_positions (table, siting, 2 * chroma, left, v << (chroma & SUB_Y));

      x = to_fine (at.x * (1.0f / WHOLE) - (float) foot.x);
      y = to_fine (at.y * (1.0f / WHOLE) - (float) foot.y);
    } else {
      step_column (&column, chroma, &x, &y);
    }
    offsets[v] = find_offsets (source, chroma, split_fine (x, edge, foot.width, &x),
        split_fine (y, edge, foot.height, &y));
    across[v] = x >> (FINE - FRACTION);
    between[v] = y << (14 - FINE);
  }
  FOR_ROLLED (v, 0, LAYER_ROWS (chroma))
    out[v] = interpolate (gather (source, chroma, &offsets[v], 0),
        gather (source, chroma, &offsets[v], 1), across[v], between[v]);
}

/* The same over all of the tile's taps, from its pixel @left on. @size is the layer's. */
INLINE void
warp_column (SRC_FRAME (f), int2 size, bool chroma, __global const ClsWarpTile *tile,
    __global const ClsWarpTable *tables, float2 siting, int left, vcode *restrict out)
{
  const ClsFootprint foot = tile->footprints[chroma];
  const Rows source = find_rows (PASS_FRAME (f), chroma, foot.x, foot.y);
  const bool edge =
      !foot.x || !foot.y || foot.x + foot.width == size.x || foot.y + foot.height == size.y;
  const int taps = SHRINKS ? tile->taps_u * tile->taps_v : 1;
  const float2 pixel = chroma ? (float2) (2, 1 << SUB_Y) : (float2) 1,
               count = (float2) (tile->taps_u, tile->taps_v);
  vint sums[CLS_TILE];
#if WINDOWS
  const Window window = find_window (chroma, tile, size);
#endif

  FOR_ROLLED (tap, 0, taps) {
    const float2 shift =
        taps == 1
            ? (float2) 0
            : (((float2) (tap % tile->taps_u, tap / tile->taps_u) + 0.5f) / count - 0.5f) * pixel;
    const Column column = start_column (chroma, tile, siting, shift, left);

#if WINDOWS
    if (!tile->table && window.rows && suits_windows (source))
      pick_column (source, chroma, column, window, out);
    else
#endif
      gather_column (source, chroma, column, tile->table ? tables + tile->table - 1 : 0, siting,
          left, foot, edge, out);
    if (taps > 1)
      FOR_ROLLED (v, 0, LAYER_ROWS (chroma))
        sums[v] = TO_INT (out[v]) + (tap ? sums[v] : (vint) 0);
  }
  if (taps > 1)
    FOR_ROLLED (v, 0, LAYER_ROWS (chroma))
      out[v] = mean_sample (sums[v], taps) << FRACTION;
}

#endif
