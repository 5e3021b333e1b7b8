/* Bilinear samples of a frame, at any position for each lane. The colour of a clear pixel has no
 * part in them. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "block.h"

/* Weights and results have this many fractional bits, which fills a short. */
#define FRACTION (15 - BITS)
#define WHOLE (1 << FRACTION)

/* A term of the ClsWarpTile in hand. */
#define TERM(name) (*(__global const float2 *) tile->name)

#define PLANE_CHANNELS(chroma) (!(chroma) ? CH : PLANAR ? 1 : 2)

/* Each lane's sample, and that of the pixel to its right. */
typedef struct {
  vcode left, right;
} Neighbours;

/* Channel @c of the @ch at @pointer, which are loaded at once. */
#define CHANNEL_AT(space, pointer, c, ch)                            \
  (code) (((ch) *BYTES == 4      ? *(space const uint *) (pointer)   \
              : (ch) *BYTES == 2 ? *(space const ushort *) (pointer) \
                                 : *(pointer)) >>                    \
              (8 * BYTES * (c) + SHIFT) &                            \
          MAX_CODE)

#if HOST_MEMORY

/* A packed sample is read as a word of two bytes, whose other byte is dropped. */
#define SAMPLE_BYTES (BYTES << PACKED)
#define PIXEL_BYTES(chroma) (PLANE_CHANNELS (chroma) * SAMPLE_BYTES)
#define LAYER_SHIFT(chroma) (ushort) (!PACKED ? SHIFT : (chroma) ? 8 - LUMA_SHIFT : LUMA_SHIFT)

/* The planes of the even and of the odd lanes, from some pixel on. */
typedef struct {
  __global const uchar *start[2];
  uint stride[2];
} Rows;

/* Of the even and of the odd lanes, in bytes. */
typedef union {
  uint8 all[2];
  uint at[2][HALF];
} Offsets;

INLINE Rows
find_rows (SRC_FRAME (f), bool chroma, int x, int y)
{
  x *= PIXEL_BYTES (chroma);
  if (chroma && PLANAR)
    return (Rows){{ADDRESS (f1, x, y), ADDRESS (f2, x, y)}, {f1_at.y, f2_at.y}};
  if (chroma && !PACKED)
    return (Rows){{ADDRESS (f1, x, y), ADDRESS (f1, x, y)}, {f1_at.y, f1_at.y}};
  return (Rows){{ADDRESS (f0, x, y), ADDRESS (f0, x, y)}, {f0_at.y, f0_at.y}};
}

INLINE Offsets
find_offsets (Rows rows, bool chroma, vshort x, vshort y)
{
  const uint size = PIXEL_BYTES (chroma);
  Offsets offsets;

  offsets.all[0] = (as_uint8 (y) & 0xffff) * rows.stride[0] + (as_uint8 (x) & 0xffff) * size;
  if (PLANE_CHANNELS (chroma) == 1)
    offsets.all[1] = (as_uint8 (y) >> 16) * rows.stride[1] + (as_uint8 (x) >> 16) * size;
  return offsets;
}

/* From @below rows further down. A CPU pays for each load, so one takes all that two pixels hold.
 */
INLINE Neighbours
gather (Rows rows, bool chroma, const Offsets *offsets, int below)
{
#define FETCH(type, i)                                                                     \
  (((__global const type##_in_row *) (rows.start[(i) % 2] + below * rows.stride[(i) % 2] + \
                                      offsets->at[(i) % 2][(i) / 2]))                      \
          ->v)
#define FETCH_SHORT(i) FETCH (ushort, i)
#define FETCH_EVERY_SECOND(type, odd)                                                     \
  FETCH (type, odd), FETCH (type, odd + 2), FETCH (type, odd + 4), FETCH (type, odd + 6), \
      FETCH (type, odd + 8), FETCH (type, odd + 10), FETCH (type, odd + 12),              \
      FETCH (type, odd + 14)
  const int ch = PLANE_CHANNELS (chroma);

  if (SAMPLE_BYTES == 1 && ch == 1) {
    const ushort16 pairs = (ushort16) LANES (FETCH_SHORT);

    return (Neighbours){as_short16 (pairs & (ushort16) 255), as_short16 (pairs >> 8)};
  }
  if (SAMPLE_BYTES == 1 && ch == 2) {
    const uint8 pairs = (uint8) (FETCH_EVERY_SECOND (uint, 0));

    return (Neighbours){as_short16 ((pairs & 255) | (pairs & 0xff00) << 8),
        as_short16 ((pairs >> 16 & 255) | pairs >> 24 << 16)};
  }
  if (SAMPLE_BYTES == 1) {
    const uint8 pairs =
        (uint8) (FETCH (uint2, 0), FETCH (uint2, 4), FETCH (uint2, 8), FETCH (uint2, 12));

    return (Neighbours){TO_CODE (as_uchar16 (pairs.even)), TO_CODE (as_uchar16 (pairs.odd))};
  }

  ushort16 left, right;

  if (ch == 1) {
    const uint8 even = (uint8) (FETCH_EVERY_SECOND (uint, 0)),
                odd = (uint8) (FETCH_EVERY_SECOND (uint, 1));

    left = as_ushort16 ((even & 0xffff) | odd << 16);
    right = as_ushort16 (even >> 16 | (odd & 0xffff0000));
  } else {
    const uint16 pairs = (uint16) (FETCH_EVERY_SECOND (uint2, 0));

    left = as_ushort16 (pairs.even);
    right = as_ushort16 (pairs.odd);
  }
  return (Neighbours){as_short16 (left >> LAYER_SHIFT (chroma) & (ushort16) MAX_CODE),
      as_short16 (right >> LAYER_SHIFT (chroma) & (ushort16) MAX_CODE)};
}

INLINE void
fetch_rows (SRC_FRAME (f), bool chroma, vint x, vint y, Neighbours rows[2])
{
  const Rows source = find_rows (PASS_FRAME (f), chroma, 0, 0);
  const Offsets offsets = find_offsets (source, chroma, TO_SHORT (x), TO_SHORT (y));

  FOR_UNROLLED (r, 0, 2)
    rows[r] = gather (source, chroma, &offsets, r);
}

#elif !IMAGES

INLINE void
fetch_rows (SRC_FRAME (f), bool chroma, vint x, vint y, Neighbours rows[2])
{
  const int ch = PLANE_CHANNELS (chroma);

  /* The loads of a pixel's lanes and of its neighbours differ only by a constant. */
#define START(i)                                                                \
  (!chroma                ? ADDRESS (f0, lane (x, i) * CH * BYTES, lane (y, i)) \
      : PLANAR && (i) % 2 ? ADDRESS (f2, lane (x, i) * BYTES, lane (y, i))      \
                          : ADDRESS (f1, lane (x, i) * ch * BYTES, lane (y, i)))
#define FETCH(i, right)                            \
  CHANNEL_AT (__global,                            \
      START (i) +                                  \
          r * (!chroma                ? f0_at.y    \
                  : PLANAR && (i) % 2 ? f2_at.y    \
                                      : f1_at.y) + \
          (right) *ch * BYTES,                     \
      (i) % ch, ch)
#define FETCH_LEFT(i) FETCH (i, 0)
#define FETCH_RIGHT(i) FETCH (i, 1)
  FOR_UNROLLED (r, 0, 2)
    rows[r] = (Neighbours){(vcode) LANES (FETCH_LEFT), (vcode) LANES (FETCH_RIGHT)};
}

#else

INLINE void
fetch_rows (SRC_FRAME (f), bool chroma, vint x, vint y, Neighbours rows[2])
{
#define FETCH_LEFT(i) load_lane (PASS_FRAME (f), chroma, i, lane (x, i), lane (y, i) + r)
#define FETCH_RIGHT(i) load_lane (PASS_FRAME (f), chroma, i, lane (x, i) + 1, lane (y, i) + r)
  FOR_UNROLLED (r, 0, 2)
    rows[r] = (Neighbours){(vcode) LANES (FETCH_LEFT), (vcode) LANES (FETCH_RIGHT)};
}

#endif

/* The pixel before position @at, which counts 1 / WHOLE pixels, and the weight of the next one. */
INLINE vint
split_position (vfloat at, int size, vcode *weight)
{
  const vfloat above = MAXIMUM (at, (vfloat) 0);
  const vint fixed = nearest (MINIMUM (above, (vfloat) ((size - 1) * WHOLE)));
  const vint pixel = LEAST (fixed >> FRACTION, (vint) (size - 2));

  *weight = TO_CODE (fixed - (pixel << FRACTION));
  return pixel;
}

#if !CPU
/* Exactly; @down counts up to @whole. */
INLINE vint
weigh (Neighbours above, Neighbours below, vint across, vint down, int whole)
{
  const vint upper = above.left * (WHOLE - across) + above.right * across,
             lower = below.left * (WHOLE - across) + below.right * across;

  return upper * (whole - down) + lower * down;
}
#endif

/* @across has FRACTION fractional bits, as the result has, and @down has 14. */
INLINE vcode
interpolate (Neighbours above, Neighbours below, vcode across, vcode down)
{
#if !CPU
  return weigh (above, below, across, down, 1 << 14) >> 14;
#else
  const vcode top = (above.left << FRACTION) + (above.right - above.left) * across;
  const vcode bottom = (below.left << FRACTION) + (below.right - below.left) * across;

  return top + (mul_high (bottom - top, down) << 2);
#endif
}

/* Whether one of these codes' pixels is neither clear nor opaque, as one between such two is. */
INLINE bool
is_translucent (vcode v)
{
  const vcode between = (v + (vcode) 1) & (vcode) (MAX_CODE - 1);
  code any = 0;

  FOR_UNROLLED (i, 0, HAS_ALPHA ? BLOCK_WIDTH : 0)
    any |= lane (between, 4 * i + ALPHA_LANE);
  return any;
}

#if HAS_ALPHA
/* What each lane counts for in a mean: a colour as much as its pixel's alpha. Where all pixels are
 * clear, they count alike. */
INLINE vfloat
opacity (vcode v)
{
  return TO_FLOAT (alpha_lanes () ? (vcode) 1 : spread_alpha (v)) + 1e-4f;
}

/* As interpolate(), but both weights have FRACTION fractional bits. */
RARE vcode
interpolate_translucent (Neighbours above, Neighbours below, vcode across, vcode down)
{
  vfloat sum = 0, total = 0;

  FOR_UNROLLED (i, 0, 4) {
    const Neighbours row = i / 2 ? below : above;
    const vcode v = i % 2 ? row.right : row.left;
    const vfloat weight = TO_FLOAT (i % 2 ? across : (vcode) WHOLE - across) *
                          TO_FLOAT (i / 2 ? down : (vcode) WHOLE - down) * opacity (v);

    sum += weight * TO_FLOAT (v);
    total += weight;
  }
  return TO_CODE (nearest (sum / total * WHOLE));
}
#endif

INLINE vcode
round_sample (vcode v)
{
  return (v + (vcode) (WHOLE / 2)) >> FRACTION;
}

/* Positions count 1 / WHOLE of the layer's pixels, of which there are at least 2 by 2. */
INLINE vcode
sample_run (SRC_FRAME (f), bool chroma, int2 size, vfloat x, vfloat y)
{
  vcode across, down;
  const vint column = split_position (x, size.x, &across), row = split_position (y, size.y, &down);
  Neighbours rows[2];

  fetch_rows (PASS_FRAME (f), chroma, column, row, rows);

  const vcode plain = interpolate (rows[0], rows[1], across, down << (14 - FRACTION));

#if HAS_ALPHA
  if (is_translucent (round_sample (plain)))
    return interpolate_translucent (rows[0], rows[1], across, down);
#endif
  return plain;
}

INLINE vcode
mean_sample (vint sum, int count)
{
  return TO_CODE (TO_INT (TO_FLOAT (sum) * (1.0f / (count * WHOLE)) + 0.5f));
}

/* The mean of @taps samples spread over the patch that @du and @dv span around each position. */
RARE vcode
sample_patch (
    SRC_FRAME (f), bool chroma, int2 size, vfloat x, vfloat y, float2 du, float2 dv, int2 taps)
{
  const float2 step_u = du / taps.x, step_v = dv / taps.y;
#if HAS_ALPHA
  vfloat sum = 0, total = 0;
#else
  vint sum = 0;
#endif

  FOR_ROLLED (v, 0, taps.y)
    FOR_ROLLED (u, 0, taps.x) {
      const float2 offset = step_u * (u - (taps.x - 1) * 0.5f) + step_v * (v - (taps.y - 1) * 0.5f);
      const vcode tap = chroma
                            ? sample_run (PASS_FRAME (f), true, size, x + offset.x, y + offset.y)
                            : sample_run (PASS_FRAME (f), false, size, x + offset.x, y + offset.y);

#if HAS_ALPHA
      const vfloat weight = opacity (round_sample (tap));

      sum += weight * TO_FLOAT (tap);
      total += weight;
#else
      sum += TO_INT (tap);
#endif
    }
#if HAS_ALPHA
  return TO_CODE (nearest (sum / (total * WHOLE)));
#else
  return mean_sample (sum, taps.x * taps.y);
#endif
}

/* A layer's pixels in one of the picture's. */
INLINE float2
layer_scale (bool chroma)
{
  return chroma ? (float2) (0.5f, 1.0f / (1 << SUB_Y)) : (float2) 1;
}

INLINE int2
layer_size (int2 size, bool chroma)
{
  return chroma ? (int2) ((size.x + 1) >> 1, (size.y + SUB_Y) >> SUB_Y) : size;
}

#endif
