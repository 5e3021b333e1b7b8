/* What the probes of one overlap say: how much brighter its first camera is, and whether to believe
 * it. A work-group finds it together. Everything is a logarithm. */
#ifndef GAINS_OVERLAP_H
#define GAINS_OVERLAP_H

#include "basics.h"
#include "plane.h"

#define BINS 96
#define SPAN 2.4f /* ratios further from 1 fall in the outer bins */
#define BIN_WIDTH (2 * SPAN / BINS)
#define FIXED 65536.0f
#define LEAST_PROBES 4
#define MIDDLE (-3.0f)  /* about that of the usable values */
#define NOISE 0.008f    /* of white: the largest spread of the probes that a sensor makes */
#define WIDEST_GAP 2.2f /* a factor of 9, which two gains can still bridge */
#define USUAL_GAP 1.5f
#define USUAL_CAST 0.45f /* between two channels' ratios */

enum { SUM_A, SUM_B, SUM_AA, SUM_BB, SUM_AB, MOMENTS };

typedef struct {
  int bins[3][BINS];
  int sums[3][2];       /* of the weights, and of their errors */
  int moments[MOMENTS]; /* of the cameras' values in the roughest channel, about MIDDLE */
  float to_mean;        /* from one of those */
  int unequal;
  float quartiles[3][3], count[3];
  float ratio[3], spread[3], weight[3]; /* the weight is 0 for a channel that says nothing */
} Overlap;

INLINE float
channel (float4 v, int c)
{
  return c == 0 ? v.x : c == 1 ? v.y : v.z;
}

/* Sets those quartiles of channel @c's histogram that fall into bin @i. */
INLINE void
find_quartiles (__local Overlap *o, int c, int i)
{
  const int here = o->bins[c][i];
  int count = 0, below = 0;

  if (!here)
    return;
#pragma unroll 16
  for (int k = 0; k < BINS; k++) {
    count += o->bins[c][k];
    below += k < i ? o->bins[c][k] : 0;
  }
  if (!below)
    o->count[c] = count;
  for (int q = 0; q < 3; q++)
    if (4 * below <= (q + 1) * count && (q + 1) * count < 4 * (below + here))
      o->quartiles[c][q] =
          (i - 0.5f + native_divide ((q + 1) * count * 0.25f - below, here)) * BIN_WIDTH - SPAN;
}

/* From the median to the nearer of the other quartiles. */
INLINE float
spread (__local const Overlap *o, int c)
{
  return fmin (o->quartiles[c][1] - o->quartiles[c][0], o->quartiles[c][2] - o->quartiles[c][1]);
}

/* Of the channels that have enough probes, the one in which the cameras agree least. */
INLINE int
roughest_channel (__local const Overlap *o)
{
  const float enough = fmax (fmax (o->count[0], o->count[1]), o->count[2]) / 2;
  float most = -1;
  int roughest = 0;

  for (int c = 0; c < 3; c++)
    if (o->count[c] >= enough && spread (o, c) > most) {
      most = spread (o, c);
      roughest = c;
    }
  return roughest;
}

/* Sets how much brighter an overlap's first camera is, in each channel, and how much that counts.
 * Probes far from the median show different things to the two cameras, and count for nothing. */
INLINE void
measure_overlap (__local Overlap *o, __global const float4 *values, int count)
{
  const int me = get_local_id (0), all = get_local_size (0);
  float weights[3] = {0, 0, 0}, errors[3] = {0, 0, 0}, moments[MOMENTS] = {0, 0, 0, 0, 0};
  int unequal = 0;

  for (int i = me; i < 3 * BINS; i += all)
    o->bins[i / BINS][i % BINS] = 0;
  for (int i = me; i < 9; i += all) {
    o->quartiles[i / 3][i % 3] = 0;
    if (i < 3)
      o->count[i] = o->sums[i][0] = o->sums[i][1] = 0;
    if (i < MOMENTS)
      o->moments[i] = 0;
    if (i == 0)
      o->unequal = 0;
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int i = me; i < count; i += all)
    for (int c = 0; c < 3; c++) {
      const float a = channel (values[2 * i], c), b = channel (values[2 * i + 1], c);

      if (a < 0 && b < 0)
        atomic_inc (
            &o->bins[c][clamp ((int) ((a - b + SPAN) * (1 / BIN_WIDTH) + 0.5f), 0, BINS - 1)]);
    }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int i = me; i < 3 * BINS; i += all)
    find_quartiles (o, i / BINS, i % BINS);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  const int roughest = roughest_channel (o);

  for (int i = me; i < count; i += all) {
    const float4 first = values[2 * i], second = values[2 * i + 1];
    const float x = channel (first, roughest) - MIDDLE, y = channel (second, roughest) - MIDDLE;

    for (int c = 0; c < 3; c++) {
      const float a = channel (first, c), b = channel (second, c);
      const float error = a - b - o->quartiles[c][1],
                  far = native_divide (error, clamp (6 * spread (o, c), 0.08f, 1.2f));
      const float near = a < 0 && b < 0 ? fmax (1 - far * far, 0.0f) : 0;
      /* Bright probes count for more: the eye sees their error, and they have less noise. */
      const float weight = near * near * fmax (0.02f, 1.6f + 0.15f * (a + b));

      weights[c] += weight;
      errors[c] += weight * error;
    }
    unequal |= first.w != second.w;
    if (x < -MIDDLE && y < -MIDDLE) {
      moments[SUM_A] += x;
      moments[SUM_B] += y;
      moments[SUM_AA] += x * x;
      moments[SUM_BB] += y * y;
      moments[SUM_AB] += x * y;
    }
  }
  for (int c = 0; c < 3; c++) {
    atomic_add (&o->sums[c][0], (int) (weights[c] * FIXED));
    atomic_add (&o->sums[c][1], (int) (errors[c] * FIXED));
  }
  FOR_UNROLLED (m, 0, MOMENTS)
    atomic_add (&o->moments[m], (int) (moments[m] * FIXED));
  atomic_or (&o->unequal, unequal);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int c = me; c < 3; c += all) {
    const bool known = o->count[c] >= LEAST_PROBES && o->sums[c][0] > 0;

    o->ratio[c] = known && o->unequal ? o->quartiles[c][1] + native_divide ((float) o->sums[c][1],
                                                                 (float) o->sums[c][0])
                                      : 0;
    o->spread[c] = known ? spread (o, c) : SPAN;
    o->weight[c] = known ? o->count[c] / 256 + 0.25f : 0;
    if (c == roughest)
      o->to_mean = native_recip (FIXED * fmax (o->count[c], 1.0f));
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
}

INLINE float
mean (__local const Overlap *o, int moment)
{
  return o->moments[moment] * o->to_mean;
}

INLINE float
least_spread (__local const Overlap *o)
{
  return fmin (fmin (o->spread[0], o->spread[1]), o->spread[2]);
}

/* False where a camera is covered or has failed. Pictures that clearly vary together need no more
 * proof; others need two signs. */
INLINE bool
shows_one_scene (__local const Overlap *o)
{
  const float a = mean (o, SUM_A), b = mean (o, SUM_B);
  const float variance_a = mean (o, SUM_AA) - a * a, variance_b = mean (o, SUM_BB) - b * b,
              shared = 2 * (mean (o, SUM_AB) - a * b);
  const float rougher = fmax (variance_a, variance_b), plainer = fmin (variance_a, variance_b);
  float least = SPAN, most = -SPAN;

  FOR_UNROLLED (c, 0, 3)
    if (o->weight[c] > 0) {
      least = fmin (least, o->ratio[c]);
      most = fmax (most, o->ratio[c]);
    }

  const float gap = fmax (least, -most);
  const bool usual = gap < USUAL_GAP && most - least < USUAL_CAST;
  const bool correlated = shared > (usual ? 0.15f : 0.75f) * (rougher + plainer);
  const bool one_ratio = least_spread (o) < 0.6f * BIN_WIDTH;
  const bool one_contrast = rougher < 3 * plainer + 0.05f * 0.05f;

  return gap < WIDEST_GAP && (correlated || usual + one_ratio + one_contrast >= 2);
}

/* The ratio to even out in channel @c, and its weight. */
INLINE float2
find_ratio (__local const Overlap *o, int c)
{
  /* A spread that is too wide for noise comes from misalignment, which is no sign that the cameras
   * agree. The probes' values are 2 less than their logarithms. */
  const float level = native_exp ((mean (o, SUM_A) + mean (o, SUM_B)) / 2 + MIDDLE + 2);
  const float noisy = fmin (native_divide (NOISE, level * least_spread (o)), 1.0f);
  float explained = 1, total = 0, sum = 0;

  FOR_UNROLLED (k, 0, 3) {
    const float doubt = fmax (0.003f, 8 * noisy * o->spread[k] * native_rsqrt (o->count[k] + 1));

    explained = fmin (explained, native_divide (doubt, fabs (o->ratio[k]) + 1e-6f));
    total += o->weight[k];
    sum += o->weight[k] * o->ratio[k];
  }

  /* What noise could explain in every channel is taken for agreement. The way from there is
   * gentle, so that nothing pumps, and the same for all channels, so that it adds no cast. */
  const float share = fmin (1.25f * (1 - explained), 1.0f);

  /* A channel that is black or clipped throughout follows the others. */
  return o->weight[c] > 0 ? (float2) (share * o->ratio[c], o->weight[c])
                          : (float2) (share * native_divide (sum, total), 0.25f);
}

#endif
