/* The quickest way down a column, for bytes on a CPU that can shuffle them. Unless the camera is
 * steeply turned or much finer than the canvas, the samples of half a run lie in a window of 16
 * bytes by a few rows. Those rows are loaded whole, and each lane picks its pixels from them. */
#ifndef WARP_WINDOW_H
#define WARP_WINDOW_H

#include "warp_column.h"

#if BYTES == 1 && defined(__AVX2__)
#define WINDOWS 1

typedef char Bytes __attribute__ ((vector_size (32)));

#define AS_BYTES(v) __builtin_astype ((vshort) (v), Bytes)
#define SHUFFLE(v, picks) as_short16 (__builtin_ia32_pshufb256 (AS_BYTES (v), AS_BYTES (picks)))

#define RUN_CHANNELS(chroma) ((chroma) ? 2 : CH)
#define WINDOW_WIDTH(chroma) (16 / RUN_CHANNELS (chroma)) /* pixels */
/* More cost as much as a load for each sample. */
#define MOST_WINDOW_ROWS(chroma) ((chroma) ? 6 : CH == 1 ? 10 : 4)

typedef struct {
  int2 lead; /* from the position of a half's first lane to the least of its positions */
  int rows;  /* 0 where the windows are too large, or leave the picture */
} Window;

/* @size is the layer's. */
INLINE Window
find_window (bool chroma, __global const ClsWarpTile *tile, int2 size)
{
  const ClsFootprint foot = tile->footprints[chroma];
  /* The bounds of the slope along any row of the tile, and a margin for the positions' rounding. */
  const float2 slope = TERM (du) + CLS_TILE / 2 * TERM (duv) + CLS_TILE * TERM (duu),
               doubt = (CLS_TILE / 2 + 1) *
                       (MOST (TERM (duv), -TERM (duv)) + 2 * MOST (TERM (duu), -TERM (duu)));
  const float2 length =
      layer_scale (chroma) * (float) ((HALF / RUN_CHANNELS (chroma) - 1) << chroma << FINE);
  const int2 least = CONVERT (int, 2, LEAST (slope - doubt, (float2) 0) * length) - 4,
             most = CONVERT (int, 2, MOST (slope + doubt, (float2) 0) * length) + 4;
  const int2 pixels = ((most - least + (1 << FINE) - 1) >> FINE) + 2;
  const int width = WINDOW_WIDTH (chroma);
  const bool fits = pixels.x <= width && pixels.y <= MOST_WINDOW_ROWS (chroma) && foot.x >= width &&
                    foot.y >= pixels.y && foot.x + foot.width + width <= size.x &&
                    foot.y + foot.height + pixels.y <= size.y;

  return (Window){least, fits ? pixels.y : 0};
}

/* One row of both halves' windows. Of planar chroma, U and V take eight bytes each. */
INLINE vshort
load_windows (Rows source, bool chroma, long first, long second)
{
#define PART(type, plane, offset) \
  (((__global const type##_in_row *) (source.start[plane] + (offset)))->v)
#define WORDS(more)                                                                                \
  as_short16 (                                                                                     \
      as_ushort16 ((uint8) (PART (uint4, 0, first + (more)), PART (uint4, 0, second + (more)))) >> \
          LAYER_SHIFT (chroma) &                                                                   \
      (ushort) MAX_CODE)
  if (PACKED)
    return as_short16 (__builtin_ia32_packuswb256 (WORDS (0), WORDS (16)));
  if (chroma && PLANAR)
    return as_short16 ((uint8) (PART (uint2, 0, first), PART (uint2, 1, first),
        PART (uint2, 0, second), PART (uint2, 1, second)));
  return as_short16 ((uint8) (PART (uint4, 0, first), PART (uint4, 0, second)));
}

/* An offset is worked out in shorts, and is the same for both planes. */
INLINE bool
suits_windows (Rows source)
{
  return source.stride[0] <= SHRT_MAX && source.stride[0] == source.stride[1];
}

/* Where a run's lanes lie. */
typedef struct {
  union {
    int8 all;
    int at[2][4];
  } corners;   /* the offset of each half's window */
  vshort x, y; /* from there */
} Picks;

INLINE Picks
find_picks (Rows source, bool chroma, Window window, vshort x, vshort y)
{
  const vshort whole = (short) -(1 << FINE), first_lane = 0x0100;
  const vshort left = (SHUFFLE (x, first_lane) + (short) window.lead.x) & whole,
               top = (SHUFFLE (y, first_lane) + (short) window.lead.y) & whole;
  const vshort corners = (TO_SHORT (lane_pixels (1) % 2 != 0) ? top : left) >> FINE,
               pitches = as_short16 ((int8) (PIXEL_BYTES (chroma) | source.stride[0] << 16));

  return (Picks){{__builtin_ia32_pmaddwd256 (corners, pitches)}, x - left, y - top};
}

INLINE vcode
pick_run (Rows source, bool chroma, const Picks *picks, int rows)
{
#define FIRST_BYTE(i) (short) (chroma && PLANAR ? (i) % 2 * 8 : (i) % size)
#define PICK(r) \
  SHUFFLE (load_windows (source, chroma, first + (r) *stride, second + (r) *stride), pairs)
  const int size = PLANE_CHANNELS (chroma);
  const long first = picks->corners.at[0][0], second = picks->corners.at[1][0],
             stride = source.stride[0];
  /* A lane's sample goes to its low byte, and the next pixel's to its high one. */
  const vshort pairs =
      ((picks->x >> FINE) * (short) size + (vshort) LANES (FIRST_BYTE)) * (short) 0x0101 +
      (short) (size << 8);
  vshort above = PICK (0), last = PICK (1), below = last;

  FOR_UNROLLED (r, 2, MOST_WINDOW_ROWS (false)) {
    if (r > 2 && (r >= MOST_WINDOW_ROWS (chroma) || r >= rows))
      break;

    const vshort next = PICK (r), lower = picks->y >= (short) ((r - 1) << FINE);

    above = lower ? last : above;
    below = lower ? next : below;
    last = next;
  }

  /* The weights are negative, as a signed byte cannot hold 128. */
  const Bytes weights = AS_BYTES ((picks->x & (short) (WHOLE - 1)) * (short) 0xff01 + (short) 0x80);

  above = __builtin_ia32_pmaddubsw256 (AS_BYTES (above), weights);
  below = __builtin_ia32_pmaddubsw256 (AS_BYTES (below), weights);
  return (mul_high (above - below, (picks->y & (short) (WHOLE - 1)) << (14 - FINE)) << 2) - above;
}

/* Writes the same to @out as gather_column(). In one loop, the CPU would wait for each offset. */
INLINE void
pick_column (Rows source, bool chroma, Column column, Window window, vcode *restrict out)
{
  Picks picks[CLS_TILE];

  FOR_ROLLED (v, 0, LAYER_ROWS (chroma)) {
    vshort x, y;

    step_column (&column, chroma, &x, &y);
    picks[v] = find_picks (source, chroma, window, x, y);
  }
  FOR_ROLLED (v, 0, LAYER_ROWS (chroma))
    out[v] = pick_run (source, chroma, &picks[v], window.rows);
}

#else
#define WINDOWS 0
#endif

#endif
