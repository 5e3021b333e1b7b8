/* Compares small patches of the two strips. */
#ifndef PARALLAX_PATCH_H
#define PARALLAX_PATCH_H

#include "basics.h"
#include "parallax_types.h"
#include "plane.h"

#define PATCH CLS_PARALLAX_PATCH

/* The variance of a patch, in codes squared, that may be noise alone. */
#define NOISE 2.0f

/* The likeness from which a patch starts to count, and from which it counts in full. */
#define DOUBTFUL 0.7f
#define SURE 0.95f

#if CPU && defined(__clang__)
#define TO_FLOATS(v) __builtin_convertvector(v, float8)
#else
#define TO_FLOATS convert_float8
#endif

#define WITHIN(v, low, high) LEAST (MOST (v, low), high)

typedef struct {
  __global const uchar *a, *b;
  int stride;
  ClsStripSize size;
} Strips;

/* The patches of both strips that a shift would bring to a point. B's lies between cells. */
typedef struct {
  int a, b; /* their first cells */
  float2 fraction;
  bool fits;
} Patches;

typedef struct {
  float mean_a, mean_b, variance_a, variance_b, covariance;
} Moments;

/* What a point has found, with how firmly it holds to that in each direction: an edge says nothing
 * about a shift along itself. */
typedef struct {
  float2 shift;
  float3 firmness; /* xx, xy and yy of a symmetric matrix */
} Find;

INLINE float
mean (float8 sums)
{
  const float4 four = sums.lo + sums.hi;
  const float2 two = four.lo + four.hi;

  return (two.x + two.y) * (1.0f / (PATCH * PATCH));
}

INLINE int
round_down (float v)
{
  return (int) (v + 1024) - 1024;
}

INLINE Patches
find_patches (Strips strips, ClsParallaxPoint point, float2 shift)
{
  const int back_x = round_down (-shift.x), back_y = round_down (-shift.y);
  const int x = round_down (point.column + point.share * shift.x) + 1 - PATCH / 2;
  const int wanted = round_down (point.row + point.share * shift.y) + 1 - PATCH / 2;
  const int y = WITHIN (wanted, MOST (1, -back_y), strips.size.rows - PATCH - 1 - MOST (back_y, 0));

  return (Patches){y * strips.stride + x, (y + back_y) * strips.stride + x + back_x,
      -shift - (float2) (back_x, back_y),
      LEAST (x - 1, x + back_x) >= 0 && x + MOST (back_x, 0) + PATCH < strips.size.columns};
}

/* Centred on grey, which keeps the sums of squares exact enough. */
INLINE float8
cells (__global const uchar *at)
{
#if CPU
  return TO_FLOATS (as_uchar8 (((__global const uint2_in_row *) at)->v)) - 128;
#else
  return TO_FLOATS (vload8 (0, at)) - 128;
#endif
}

INLINE float8
between (float8 from, float8 to, float part)
{
  return from + (to - from) * part;
}

/* Row @j of B's patch, interpolated along the row. */
#define ROW_OF_B(j)                                           \
  between (cells (strips.b + patches.b + (j) *strips.stride), \
      cells (strips.b + patches.b + (j) *strips.stride + 1), patches.fraction.x)

INLINE Moments
compare (Strips strips, Patches patches)
{
  float8 sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0, above = ROW_OF_B (0);

  FOR_UNROLLED (j, 0, PATCH) {
    const float8 a = cells (strips.a + patches.a + j * strips.stride), below = ROW_OF_B (j + 1);
    const float8 b = between (above, below, patches.fraction.y);

    sum_a += a;
    sum_b += b;
    aa += a * a;
    bb += b * b;
    ab += a * b;
    above = below;
  }

  const float a = mean (sum_a), b = mean (sum_b);

  return (Moments){a, b, mean (aa) - a * a, mean (bb) - b * b, mean (ab) - a * b};
}

/* The correlation, but lower for faint patches and for ones of unlike contrast. */
INLINE float
likeness (Moments m)
{
  return 2 * m.covariance / (m.variance_a + m.variance_b + NOISE);
}

/* Solves the system of the symmetric matrix @m. */
INLINE float2
solve (float3 m, float2 v)
{
  return (float2) (m.z * v.x - m.y * v.y, m.x * v.y - m.y * v.x) / (m.x * m.z - m.y * m.y);
}

/* One step of Lucas and Kanade's, which finds the fraction of a cell and what the matcher cannot:
 * the shift along the seam. */
INLINE Find
refine (Strips strips, Patches patches, Moments m, float2 shift)
{
  const float gain = native_sqrt ((m.variance_a + NOISE) / (m.variance_b + NOISE));
  float8 xx = 0, xy = 0, yy = 0, ex = 0, ey = 0, sum_x = 0, sum_y = 0, above = ROW_OF_B (0);

  FOR_UNROLLED (j, 0, PATCH) {
    __global const uchar *at = strips.a + patches.a + j * strips.stride;
    const float8 below = ROW_OF_B (j + 1), b = between (above, below, patches.fraction.y);
    const float8 error = (b - m.mean_b) * gain - (cells (at) - m.mean_a);
    const float8 x = (cells (at + 1) - cells (at - 1)) * 0.5f;
    const float8 y = (cells (at + strips.stride) - cells (at - strips.stride)) * 0.5f;

    sum_x += x;
    sum_y += y;
    xx += x * x;
    xy += x * y;
    yy += y * y;
    ex += error * x;
    ey += error * y;
    above = below;
  }

  /* An even slope looks the same when it is shifted as when it is brighter. */
  const float x = mean (sum_x), y = mean (sum_y);
  const float3 edges = (float3) (mean (xx) - x * x, mean (xy) - x * y, mean (yy) - y * y);
  const float strength = edges.x + edges.z + NOISE, damping = 0.05f * strength;
  const float2 step =
      solve (edges + (float3) (damping, 0, damping), (float2) (mean (ex), mean (ey)));
  const float trust = WITHIN ((likeness (m) - DOUBTFUL) / (SURE - DOUBTFUL), 0.0f, 1.0f);

  return (Find){shift + WITHIN (step, (float2) -1, (float2) 1), edges * (trust * trust / strength)};
}

#endif
