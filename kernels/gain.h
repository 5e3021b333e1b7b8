/* Applies a camera's gains for R, G and B to a block in any format.
 *
 * What a gain adds is bounded by the distance to white, so highlights roll off and white stays
 * white; a gain of 1 adds exactly nothing. */
#ifndef GAIN_H
#define GAIN_H

#include "block.h"

/* A code times a factor, with GAIN_FRACTION fractional bits. @spare bits above the code's are in
 * use. */
#if CPU
#define GAIN_FRACTION (12 - BITS)
#define TIMES(v, factor, spare) mul_high ((v) << (15 - BITS - (spare)), factor)
#else
#define GAIN_FRACTION 13
#define TIMES(v, factor, spare) ((v) * (factor) >> (spare))
#endif

typedef struct {
  vcode first, from_chroma, from_luma, chroma, crossed, knee;
} Gain;

INLINE Gain
load_gain (__global const ClsGain *gain)
{
#define FACTORS(row) TO_CODE (REPEAT (*(__global const short4 *) gain->row))
#define PAIRS(row) \
  (CPU ? FACTORS (row) : TO_CODE (REPEAT ((*(__global const short2 *) gain->row).xyxy)))
  /* A GPU needs a register for each lane that it cannot see to be a repeat. */
  return (Gain){CPU || CH == 4 ? FACTORS (first) : (vcode) gain->first[0], PAIRS (from_chroma),
      PAIRS (from_luma), PAIRS (chroma), PAIRS (crossed), (vcode) (code) gain->knee};
}

/* How far @level is below @top, or 0. Real CPUs have an instruction for that if neither has a sign,
 * but Oclgrind has not. */
INLINE vcode
headroom (code top, vcode level)
{
#if CPU && (defined(__x86_64__) || defined(__aarch64__))
  return TO_CODE (CONVERT (ushort, VEC, level) < (ushort) top) ? (vcode) top - level : (vcode) 0;
#else
  return MAXIMUM ((vcode) top - level, (vcode) 0);
#endif
}

/* Each lane of an RGB format gets its pixel's green. */
INLINE vcode
spread_green (vcode v)
{
#define ITS_GREEN(i) lane (v, (i) / 4 * 4 + (ALPHA_LANE ? 1 : 2))
  return (vcode) LANES (ITS_GREEN);
}

/* Adds @change, up to so many quarters of the way from @level to white. What is dimmed rises
 * steeply near white, so R, G and B must do that together, or a faint tint would become a strong
 * one. */
INLINE vcode
add_gain (vcode v, vcode change, vcode level, code down, code up)
{
  const code quarter = 1 << (GAIN_FRACTION - 2), rounding = 2 * quarter;
  const vcode room = headroom (WHITE, level), room_to_dim = CH == 4 ? spread_green (room) : room;

  /* A GPU adds as it multiplies. */
  const code before = CPU ? 0 : rounding;

  v += (within (change + before, before - room_to_dim * (code) (quarter * down),
            before + room * (code) (quarter * up)) +
           (code) (rounding - before)) >>
       GAIN_FRACTION;
  return MAXIMUM (v, (vcode) 0);
}

INLINE Block
apply_gain (Block in, Gain gain)
{
  vcode from_chroma[2] = {0, 0};
  Block out;

  FOR_UNROLLED (r, 2, RUNS) {
    const vcode pair = in.run[r - 2] + swap_pairs (in.run[r - 2]), uv = in.run[r] - (vcode) NEUTRAL;
    /* Where brightness rolls off, so does the tint. */
    const vcode room = headroom (2 * WHITE, pair) >> (BITS - 6);
    const vcode luma = MINIMUM (pair - (vcode) (2 * BLACK), room * gain.knee >> (10 - BITS));
    const vcode part = TIMES (uv, gain.from_chroma, 0);
    const vcode change = TIMES (luma, gain.from_luma, 1) + TIMES (uv, gain.chroma, 0) +
                         TIMES (swap_pairs (uv), gain.crossed, 0);
    const vcode changed = add_gain (in.run[r], change, pair >> 1, 4, 4);

    from_chroma[r - 2] = from_chroma[1] = part + swap_pairs (part);
    out.run[r] = MINIMUM (changed, (vcode) MAX_CODE);
  }
  FOR_UNROLLED (r, 0, 2)
    out.run[r] = add_gain (in.run[r],
        TIMES (in.run[r] - (vcode) BLACK, gain.first, 0) + from_chroma[r], in.run[r], 6, 2);
  return out;
}

/* The two pictures of a join. GAINS is 0 where they have had their gains. */
#define PICTURES                                                    \
  SRC_FRAME (a), ClsPlace place_a, SRC_FRAME (b), ClsPlace place_b, \
      __global const ClsGain *restrict gains
#define PASS_PICTURES PASS_FRAME (a), place_a, PASS_FRAME (b), place_b, gains

/* Picture B's block if @second, else A's, before its gains. */
INLINE Block
load_either (PICTURES, bool second, int x, int y, bool whole)
{
#if IMAGES
  return second ? load_block (PASS_FRAME (b), place_b, x, y)
                : load_block (PASS_FRAME (a), place_a, x, y);
#else
#define EITHER(n) second ? b##n : a##n, second ? b##n##_at : a##n##_at
  const ClsPlace place = second ? place_b : place_a;

  if (whole)
    prefetch_block (EITHER (0), EITHER (1), EITHER (2), x - place.x, y - place.y + 4);
  return load_block_if (EITHER (0), EITHER (1), EITHER (2), place, x, y, whole);
#endif
}

/* A pair's cameras are numbers 0 and 1. */
INLINE Block
with_gains (Block block, __global const ClsGain *restrict gains, bool second)
{
  return GAINS && gains[second].active ? apply_gain (block, load_gain (gains + second)) : block;
}

#define IS_SECOND_a false
#define IS_SECOND_b true
#define LOAD_PICTURE(p, x, y) \
  with_gains (load_either (PASS_PICTURES, IS_SECOND_##p, x, y, false), gains, IS_SECOND_##p)

#endif
