/* Applies a camera's gains for R, G and B to a block in any format.
 *
 * What a gain adds is bounded by the distance to white, so highlights roll off and white stays
 * white; a gain of 1 adds exactly nothing. */
#ifndef GAIN_H
#define GAIN_H

#include "block.h"

/* A code shifted up to 15 bits, times a factor, has this many fractional bits. */
#define GAIN_FRACTION (12 - BITS)

typedef struct {
  vcode first, from_chroma, from_luma, chroma, crossed;
} Gain;

INLINE Gain
load_gain (__global const ClsGain *gain)
{
#define FACTORS(row) TO_CODE (REPEAT (vload4 (0, gain->row)))
  return (Gain){FACTORS (first), FACTORS (from_chroma), FACTORS (from_luma), FACTORS (chroma),
      FACTORS (crossed)};
}

INLINE vcode
add_gain (vcode v, vcode change, vcode low, vcode high)
{
  change = within (change, low, high) + (vcode) (1 << (GAIN_FRACTION - 1));
  return within (v + (change >> GAIN_FRACTION), (vcode) 0, (vcode) MAX_CODE);
}

INLINE vcode
room_to_white (vcode v)
{
  return ((vcode) WHITE - LEAST (v, (vcode) WHITE)) << GAIN_FRACTION;
}

INLINE Block
apply_gain (Block in, Gain gain)
{
  vcode from_chroma[2] = {0, 0};
  Block out;

  FOR_UNROLLED (r, 2, RUNS) {
    const vcode row = in.run[r - 2], pair = row + swap_pairs (row);
    const vcode luma = (pair - (vcode) (2 * BLACK)) << (14 - BITS),
                room = room_to_white (pair >> 1);
    const vcode uv = (in.run[r] - (vcode) NEUTRAL) << (15 - BITS);
    const vcode part = mul_high (uv, gain.from_chroma);

    from_chroma[r - 2] = from_chroma[1] = part + swap_pairs (part);
    out.run[r] = add_gain (in.run[r],
        mul_high (luma, gain.from_luma) + mul_high (uv, gain.chroma) +
            mul_high (swap_pairs (uv), gain.crossed),
        -room, room);
  }
  FOR_UNROLLED (r, 0, 2) {
    const vcode v = in.run[r], room = room_to_white (v);

    out.run[r] =
        add_gain (v, mul_high ((v - (vcode) BLACK) << (15 - BITS), gain.first) + from_chroma[r],
            -(room << 2), room - (room >> 2));
  }
  return out;
}

/* A camera's block as the blend sees it. GAINS is 0 where the picture has had its gains. */
INLINE Block
load_gained (SRC_FRAME (f), ClsPlace place, __global const ClsGain *restrict gains, int x, int y)
{
  const Block block = load_block (PASS_FRAME (f), place, x, y);

  return GAINS && gains[place.camera].active ? apply_gain (block, load_gain (gains + place.camera))
                                             : block;
}

/* The two pictures of a join. */
#define PICTURES                                                    \
  SRC_FRAME (a), ClsPlace place_a, SRC_FRAME (b), ClsPlace place_b, \
      __global const ClsGain *restrict gains
#define PASS_PICTURES PASS_FRAME (a), place_a, PASS_FRAME (b), place_b, gains
#define LOAD_PICTURE(p, x, y) load_gained (PASS_FRAME (p), place_##p, gains, x, y)

#endif
