/* The warp's path for a GPU: each tile's footprint is copied to local memory first. Neighbouring
 * work-items read different rows of a slanted camera, which the cache would serve one at a time. */
#ifndef WARP_PATCH_H
#define WARP_PATCH_H

#include "sample.h"

#define LUMA_WORDS (400 * BYTES * CH)
#define CHROMA_WORDS (CHROMA_ROWS * 224 * BYTES)

typedef struct {
  uint words[LUMA_WORDS + CHROMA_WORDS];
} Patch;

/* How a footprint lies in a patch. U and V have half the room each where they are planes. */
typedef struct {
  int start, other; /* words */
  int pitch;        /* words; odd, which spreads a column over the banks */
  int skip;         /* bytes from a row's first word to its first pixel */
  bool fits;
} Staged;

INLINE Staged
find_staged (__global const ClsWarpTile *tile, bool chroma)
{
  const ClsFootprint foot = tile->footprints[chroma];
  const int size = PLANE_CHANNELS (chroma) * BYTES, skip = foot.x * size & 3,
            pitch = (skip + foot.width * size + 3) >> 2 | 1;
  const int start = chroma ? LUMA_WORDS : 0, room = chroma ? CHROMA_WORDS >> PLANAR : LUMA_WORDS;

  return (Staged){start, start + (chroma && PLANAR ? room : 0), pitch, skip,
      foot.width && foot.height * pitch <= room && (!SHRINKS || tile->taps_u * tile->taps_v == 1)};
}

/* This work-item is number @me of the @all that share the copy. */
INLINE void
stage_plane (SRC (p), int size, ClsFootprint foot, int pitch, __local uint *words, int me, int all)
{
  const int count = foot.height * pitch;
  const float rows_in_word = native_recip ((float) pitch);

  /* Four loads are under way at once. */
  for (int first = me; first < count; first += 4 * all) {
    uint loaded[4];

    FOR_UNROLLED (k, 0, 4) {
      const int i = LEAST (first + k * all, count - 1), row = (i + 0.5f) * rows_in_word;

      loaded[k] =
          as_uint (load4a (PASS (p), (foot.x * size & ~3) + 4 * (i - row * pitch), foot.y + row));
    }
    FOR_UNROLLED (k, 0, 4)
      if (first + k * all < count)
        words[first + k * all] = loaded[k];
  }
}

INLINE void
stage_tile (SRC_FRAME (f), __global const ClsWarpTile *tile, __local Patch *patch, int me, int all)
{
  const Staged luma = find_staged (tile, false), chroma = find_staged (tile, true);

  if (luma.fits)
    stage_plane (PASS (f0), CH * BYTES, tile->footprints[0], luma.pitch, patch->words, me, all);
  if (CHROMA_ROWS && chroma.fits)
    stage_plane (PASS (f1), PLANE_CHANNELS (true) * BYTES, tile->footprints[1], chroma.pitch,
        patch->words + chroma.start, me, all);
  if (PLANAR && chroma.fits)
    stage_plane (
        PASS (f2), BYTES, tile->footprints[1], chroma.pitch, patch->words + chroma.other, me, all);
}

/* As sample_run(), with positions that count from the footprint's corner. */
INLINE vcode
sample_staged (__local const Patch *patch, Staged staged, bool chroma, vfloat x, vfloat y)
{
  const int ch = PLANE_CHANNELS (chroma);
  const vint column = nearest (x), row = nearest (y);
  const vint at = (row >> FRACTION) * (4 * staged.pitch) + (column >> FRACTION) * (ch * BYTES);
  Neighbours rows[2];

#define STAGED(i, right)                                                                \
  CHANNEL_AT (__local,                                                                  \
      (__local const uchar *) (patch->words + ((i) % 2 ? staged.other : staged.start) + \
                               r * staged.pitch) +                                      \
          staged.skip + lane (at, i) + (right) *ch * BYTES,                             \
      (i) % ch, ch)
#define STAGED_LEFT(i) STAGED (i, 0)
#define STAGED_RIGHT(i) STAGED (i, 1)
  FOR_UNROLLED (r, 0, 2)
    rows[r] = (Neighbours){(vcode) LANES (STAGED_LEFT), (vcode) LANES (STAGED_RIGHT)};
  return interpolate (
      rows[0], rows[1], column & (WHOLE - 1), (row & (WHOLE - 1)) << (14 - FRACTION));
}

#endif
