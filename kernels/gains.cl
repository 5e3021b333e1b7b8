/* Turns the probes' colours into gains, in one work-group. Everything is a logarithm, so a gain is
 * a sum. RED_LANE, GREEN_LANE and BLUE_LANE say where an RGB format keeps its colours. */
#include "blend_types.h"
#include "gains_overlap.h"

#define LARGEST_GAIN 1.0986f /* a factor of 3 */
#define ANCHOR 1e-4f         /* the weight of a gain's own value, against the overlaps' */
#define PATIENCE 1.6f

typedef struct {
  Overlap overlap;
  float equations[3][CAMERAS][CAMERAS + 1];
} Work;

/* Adds what the overlap of cameras @i and @j says to the equations for the change of channel @c's
 * gains. */
INLINE void
add_overlap (__local Work *work, __global const float *logs, int i, int j, int c)
{
  const float2 finding = find_ratio (&work->overlap, c);
  const float ratio = finding.x, weight = finding.y;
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
  float common = 0, largest = 0;

  for (int i = 0; i < n; i++) {
    __local float *row = work->equations[c][i];

    row[CAMERAS] /= row[i];
    common += (logs[3 * i + c] + row[CAMERAS]) / n;
    largest = fmax (largest, fabs (row[CAMERAS]));
  }
  for (int i = 0; i < n; i++) {
    const float now = logs[3 * i + c];
    const float goal =
        clamp (now + work->equations[c][i][CAMERAS] - common, -LARGEST_GAIN, LARGEST_GAIN);
    const float next = fresh ? goal : mix (now, goal, fmin (0.15f + 16 * largest, 0.75f));

    logs[3 * i + c] = fabs (goal) < 1e-4f && fabs (next) < 1e-3f ? 0 : next;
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
        m[i][j] += colours.from_rgb[4 * i + c] * more[c] * colours.to_rgb[4 * c + j];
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

/* Gains that no overlap speaks for are held for a while, as a cover may soon be gone: the larger
 * they are, the shorter. Returns the new @silence, which past PATIENCE lets them go. */
INLINE float
count_silence (__global const float *logs, __global const float *restrict priors, uint heard, int n,
    float silence)
{
  float largest = 0;

  for (int i = 0; i < n; i++)
    for (int c = 0; !(heard >> i & 1) && c < 3; c++)
      largest = fmax (largest, fabs (logs[3 * i + c] - priors[3 * i + c]));
  return largest > 1e-4f ? silence + 0.05f + largest : 0;
}

/* @present has a bit for each camera with a picture. With @fresh, @logs start as @priors. After the
 * cameras' logarithms comes the silence. */
__kernel void
find_gains (__global const ClsOverlap *restrict overlaps, int n_overlaps,
    __global const float4 *restrict values, int n, uint present, ClsColours colours,
    __global const float *restrict priors, int fresh, __global float *logs, __global ClsGain *gains)
{
  const int me = get_local_id (0), all = get_local_size (0);
  const float silence = fresh ? 0 : logs[3 * CAMERAS];
  uint heard = 0;
  __local Work work;

  /* The small diagonal decides only what the overlaps leave open: that stays as it is, or after a
   * long silence goes back to the priors. */
  for (int i = me; i < 3 * n; i += all) {
    for (int j = 0; j < n; j++)
      work.equations[i % 3][i / 3][j] = j == i / 3 ? ANCHOR : 0;
    work.equations[i % 3][i / 3][CAMERAS] = silence > PATIENCE ? ANCHOR * (priors[i] - logs[i]) : 0;
    if (fresh)
      logs[i] = priors[i];
  }
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (int o = 0; o < n_overlaps; o++) {
    const ClsOverlap overlap = overlaps[o];
    const bool shown = present >> overlap.cameras[0] & present >> overlap.cameras[1] & 1;

    measure_overlap (&work.overlap, values + 2 * overlap.first, shown ? overlap.count : 0);
    if (me < 3 && shows_one_scene (&work.overlap)) {
      heard |= 1U << overlap.cameras[0] | 1U << overlap.cameras[1];
      for (int c = me; c < 3; c += all)
        add_overlap (&work, logs, overlap.cameras[0], overlap.cameras[1], c);
    }
    GROUP_BARRIER (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }

  solve (&work, n);
  /* Straight after a loop with a barrier, PoCL sends all work-items the way of the first. */
  GROUP_BARRIER (CLK_LOCAL_MEM_FENCE);
  for (int c = me; c < 3; c += all)
    follow (&work, logs, n, c, fresh);
  GROUP_BARRIER (CLK_GLOBAL_MEM_FENCE);
  for (int i = me; i < n; i += all)
    store_gain (gains + i, logs + 3 * i, colours);
  if (me == 0)
    logs[3 * CAMERAS] = count_silence (logs, priors, heard, n, silence);
}
