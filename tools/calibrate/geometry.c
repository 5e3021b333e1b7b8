#include "calibrate/geometry.h"

#include <math.h>

ClsRotation
cls_basis (const double first[3], const double second[3])
{
  ClsRotation frame = {{{first[0], first[1], first[2]}}};

  cls_normalise (frame.m[0]);
  cls_cross (frame.m[0], second, frame.m[2]);
  cls_normalise (frame.m[2]);
  cls_cross (frame.m[2], frame.m[0], frame.m[1]);
  return frame;
}

static ClsRotation
frame_between (const double a[3], const double b[3])
{
  return cls_basis ((double[3]){a[0] + b[0], a[1] + b[1], a[2] + b[2]}, b);
}

ClsRotation
cls_rotation_from_pairs (const ClsRayPair *a, const ClsRayPair *b)
{
  ClsRotation from = frame_between (a->from, b->from), to = frame_between (a->to, b->to);

  to = cls_rotation_inverse (&to);
  return cls_rotation_multiply (&to, &from);
}

static double
norm (const ClsRotation *matrix)
{
  return sqrt (cls_dot (matrix->m[0], matrix->m[0]) + cls_dot (matrix->m[1], matrix->m[1]) +
               cls_dot (matrix->m[2], matrix->m[2]));
}

/* The answer is the rotation nearest to the sum of to · fromᵀ. Adding a matrix's cofactors to it
 * keeps that rotation and evens out its singular values, also where the least is 0 or negative. */
ClsRotation
cls_rotation_fit (const ClsRayPair *pairs, guint n)
{
  ClsRotation sum = {0};

  for (guint p = 0; p < n; p++) {
    for (guint i = 0; i < 9; i++)
      sum.m[i / 3][i % 3] += pairs[p].to[i / 3] * pairs[p].from[i % 3];
  }
  for (guint round = 0; round < 16; round++) {
    ClsRotation other = cls_cofactors (&sum);
    double sum_norm = norm (&sum), other_norm = norm (&other);

    for (guint i = 0; i < 9; i++)
      sum.m[i / 3][i % 3] = sum.m[i / 3][i % 3] / sum_norm + other.m[i / 3][i % 3] / other_norm;
  }
  return cls_basis (sum.m[0], sum.m[1]);
}

void
cls_least_direction (const ClsRotation *matrix, const double near[3], double out[3])
{
  ClsRotation inverse = cls_cofactors (matrix);

  for (guint i = 0; i < 3; i++)
    out[i] = near[i];
  for (guint round = 0; round < 100; round++) {
    cls_rotation_apply (&inverse, (double[3]){out[0], out[1], out[2]}, out);
    cls_normalise (out);
  }
}
