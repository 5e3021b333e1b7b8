/* Turns the probes' colours into gains, in one work-group. Everything is a logarithm, so a gain is
 * a sum. RED_LANE, GREEN_LANE and BLUE_LANE say where an RGB format keeps its colours. */
#include "basics.h"
#include "blend_types.h"
#include "plane.h"

#define BINS 96
#define SPAN 2.4f /* ratios further from 1 fall in the outer bins */
#define BIN_WIDTH (2 * SPAN / BINS)
#define FIXED 65536.0f
#define LEAST_PROBES 4
#define LARGEST_GAIN 1.0986f /* a factor of 3 */

typedef struct {
  int bins[3][BINS];
  int sums[3][3]; /* of the weights, of their errors, and of the probes that may disagree */
  float quartiles[3][3], count[3];
  float ratio[3], weight[3];
  float equations[3][CAMERAS][CAMERAS + 1];
} Work;

INLINE float
channel (float4 v, int c)
{
  return c == 0 ? v.x : c == 1 ? v.y : v.z;
}

/* Sets those quartiles of channel @c's histogram that fall into bin @i. */
INLINE void
find_quartiles (__local Work *work, int c, int i)
{
  const int here = work->bins[c][i];
  int count = 0, below = 0;

  if (!here)
    return;
#pragma unroll 16
  for (int k = 0; k < BINS; k++) {
    count += work->bins[c][k];
    below += k < i ? work->bins[c][k] : 0;
  }
  if (!below)
    work->count[c] = count;
  for (int q = 0; q < 3; q++)
    if (4 * below <= (q + 1) * count && (q + 1) * count < 4 * (below + here))
      work->quartiles[c][q] =
          (i - 0.5f + native_divide ((q + 1) * count * 0.25f - below, here)) * BIN_WIDTH - SPAN;
}

/* From the median to the nearer of the other quartiles. */
INLINE float
spread (__local const Work *work, int c)
{
  return fmin (
      work->quartiles[c][1] - work->quartiles[c][0], work->quartiles[c][2] - work->quartiles[c][1]);
}

/* Sets how much brighter an overlap's first camera is, in each channel, and how much that counts.
 * Probes far from the median show different things to the two cameras, and count for nothing. */
INLINE void
measure_overlap (__local Work *work, __global const float4 *values, int count)
{
  const int me = get_local_id (0), all = get_local_size (0);
  float weights[3] = {0, 0, 0}, errors[3] = {0, 0, 0};
  int unequal = 0;

  for (int i = me; i < 3 * BINS; i += all)
    work->bins[i / BINS][i % BINS] = 0;
  for (int i = me; i < 9; i += all) {
    work->sums[i / 3][i % 3] = work->quartiles[i / 3][i % 3] = 0;
    if (i < 3)
      work->count[i] = 0;
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int i = me; i < count; i += all)
    for (int c = 0; c < 3; c++) {
      const float a = channel (values[2 * i], c), b = channel (values[2 * i + 1], c);

      if (a < 0 && b < 0)
        atomic_inc (
            &work->bins[c][clamp ((int) ((a - b + SPAN) * (1 / BIN_WIDTH) + 0.5f), 0, BINS - 1)]);
    }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int i = me; i < 3 * BINS; i += all)
    find_quartiles (work, i / BINS, i % BINS);
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int i = me; i < count; i += all)
    for (int c = 0; c < 3; c++) {
      const float a = channel (values[2 * i], c), b = channel (values[2 * i + 1], c);
      const float error = a - b - work->quartiles[c][1],
                  far = native_divide (error, clamp (6 * spread (work, c), 0.08f, 0.4f));
      const float near = a < 0 && b < 0 ? fmax (1 - far * far, 0.0f) : 0;
      /* Bright probes count for more: the eye sees their error, and they have less noise. */
      const float weight = near * near * fmax (0.1f, 1.6f + 0.15f * (a + b));

      unequal |= values[2 * i].w != values[2 * i + 1].w;
      weights[c] += weight;
      errors[c] += weight * error;
    }
  for (int c = 0; c < 3; c++) {
    atomic_add (&work->sums[c][0], (int) (weights[c] * FIXED));
    atomic_add (&work->sums[c][1], (int) (errors[c] * FIXED));
    atomic_or (&work->sums[c][2], unequal);
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);

  for (int c = me; c < 3; c += all) {
    const bool known = work->count[c] >= LEAST_PROBES && work->sums[c][0] > 0;
    const float ratio = known && work->sums[c][2]
                            ? work->quartiles[c][1] + (float) work->sums[c][1] / work->sums[c][0]
                            : 0;
    /* What noise could explain is taken for agreement, with a ramp so that nothing jumps. */
    const float doubt = fmax (0.003f, 8 * spread (work, c) * rsqrt (work->count[c] + 1));

    work->ratio[c] = copysign (clamp (2 * (fabs (ratio) - doubt), 0.0f, fabs (ratio)), ratio);
    work->weight[c] = known ? work->count[c] / 256 + 0.25f : 0;
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
}

/* Adds what one overlap says to the equations for the change of channel @c's gains. */
INLINE void
add_overlap (__local Work *work, __global const float *logs, int i, int j, int c)
{
  const float total = work->weight[0] + work->weight[1] + work->weight[2];
  float weight = work->weight[c], ratio = work->ratio[c];

  /* A channel that is black or clipped throughout follows the others. */
  if (weight == 0 && total > 0) {
    ratio = (work->weight[0] * work->ratio[0] + work->weight[1] * work->ratio[1] +
                work->weight[2] * work->ratio[2]) /
            total;
    weight = 0.25f;
  }

  const float left = weight * (ratio + logs[3 * i + c] - logs[3 * j + c]);

  work->equations[c][i][i] += weight;
  work->equations[c][j][j] += weight;
  work->equations[c][i][j] -= weight;
  work->equations[c][j][i] -= weight;
  work->equations[c][i][CAMERAS] -= left;
  work->equations[c][j][CAMERAS] += left;
}

/* Gauss-Jordan. The matrix is diagonally dominant, so it needs no pivoting. */
INLINE void
solve (__local Work *work, int n)
{
  for (int k = 0; k < n; k++) {
    for (int row = get_local_id (0); row < 3 * n; row += get_local_size (0)) {
      __local float *to = work->equations[row % 3][row / 3], *from = work->equations[row % 3][k];

      if (row / 3 != k) {
        const float factor = to[k] / from[k];

        for (int i = k; i < n; i++)
          to[i] -= factor * from[i];
        to[CAMERAS] -= factor * from[CAMERAS];
      }
    }
    GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
  }
}

/* Moves channel @c's gains towards the solution: all the way at first, then fast for a real change
 * and slowly for a small one. Their product stays 1, which keeps the overall brightness. */
INLINE void
follow (__local Work *work, __global float *logs, int n, int c, int fresh)
{
  float mean = 0, largest = 0;

  for (int i = 0; i < n; i++) {
    __local float *row = work->equations[c][i];

    row[CAMERAS] /= row[i];
    mean += (logs[3 * i + c] + row[CAMERAS]) / n;
    largest = fmax (largest, fabs (row[CAMERAS]));
  }
  for (int i = 0; i < n; i++) {
    const float now = logs[3 * i + c];
    const float goal =
        clamp (now + work->equations[c][i][CAMERAS] - mean, -LARGEST_GAIN, LARGEST_GAIN);
    const float next = fresh ? goal : mix (now, goal, fmin (0.3f + 8 * largest, 0.75f));

    logs[3 * i + c] = fabs (goal) < 1e-4f && fabs (next) < 5e-4f ? 0 : next;
  }
}

INLINE short
factor (float v)
{
  return convert_short_sat_rte (v * CLS_GAIN_ONE);
}

INLINE void
store_gain (__global ClsGain *to, __global const float *logs, ClsColours colours)
{
  float more[3], m[3][3];
  ClsGain gain = {.active = logs[0] != 0 || logs[1] != 0 || logs[2] != 0};

  for (int c = 0; c < 3; c++) {
    more[c] = logs[c] == 0 ? 0 : native_exp (logs[c]) - 1;
    gain.factors[c] = 1 + more[c];
  }
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) {
      m[i][j] = 0;
      for (int c = 0; c < 3; c++)
        m[i][j] += colours.from_rgb[i][c] * more[c] * colours.to_rgb[c][j];
    }
  /* A gain adds at most half the distance to white, and takes at most one and a half times it. */
  gain.knee = (int) fmin ((m[0][0] > 0 ? 8 : 24) / (fabs (m[0][0]) + 1e-6f), 255.0f);
  for (int n = 0; n < 4; n++) {
    const int own = 1 + n % 2, other = 2 - n % 2;

    gain.first[n] = factor (CH == 1           ? m[0][0]
                            : n == RED_LANE   ? more[0]
                            : n == GREEN_LANE ? more[1]
                            : n == BLUE_LANE  ? more[2]
                                              : 0);
    gain.from_chroma[n] = factor (m[0][own]);
    gain.from_luma[n] = factor (m[own][0]);
    gain.chroma[n] = factor (m[own][own]);
    gain.crossed[n] = factor (m[own][other]);
  }
  *to = gain;
}

/* @present has a bit for each camera with a picture. With @fresh, @logs start as @priors. */
__kernel void
find_gains (__global const ClsOverlap *restrict overlaps, int n_overlaps,
    __global const float4 *restrict values, int n, uint present, ClsColours colours,
    __global const float *restrict priors, int fresh, __global float *logs, __global ClsGain *gains)
{
  const int me = get_local_id (0), all = get_local_size (0);
  __local Work work;

  /* The small diagonal holds a gain where it is when no overlap says anything about it. */
  for (int i = me; i < 3 * n; i += all) {
    for (int j = 0; j <= CAMERAS; j++)
      work.equations[i % 3][i / 3][j] = j == i / 3 ? 1e-4f : 0;
    if (fresh)
      logs[i] = priors[i];
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (int o = 0; o < n_overlaps; o++) {
    const ClsOverlap overlap = overlaps[o];
    const bool shown = present >> overlap.cameras[0] & present >> overlap.cameras[1] & 1;

    measure_overlap (&work, values + 2 * overlap.first, shown ? overlap.count : 0);
    for (int c = me; c < 3; c += all)
      add_overlap (&work, logs, overlap.cameras[0], overlap.cameras[1], c);
    GROUP_BARRIER (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }

  solve (&work, n);
  for (int c = me; c < 3; c += all)
    follow (&work, logs, n, c, fresh);
  GROUP_BARRIER (CLK_GLOBAL_MEM_FENCE);
  for (int i = me; i < n; i += all)
    store_gain (gains + i, logs + 3 * i, colours);
}
