/* Rotations of rays (x right, y down, z ahead). Angles are degrees, by Hugin's convention: yaw
 * turns a camera right, pitch up, and roll clockwise as seen from behind it. */
#pragma once

#include <glib.h>

#define CLS_RADIANS(degrees) ((degrees) * (G_PI / 180))
#define CLS_DEGREES(radians) ((radians) * (180 / G_PI))

typedef struct {
  double m[3][3];
} ClsRotation;

/* Takes the rays of a camera with this pose into the world. */
ClsRotation cls_rotation_from_angles (double yaw, double pitch, double roll);
void cls_rotation_to_angles (const ClsRotation *self, double *yaw, double *pitch, double *roll);

/* The transpose, of any matrix. */
ClsRotation cls_rotation_inverse (const ClsRotation *self);

/* @second after @first. */
ClsRotation cls_rotation_multiply (const ClsRotation *second, const ClsRotation *first);

static inline double
cls_dot (const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* @out is neither @a nor @b. */
static inline void
cls_cross (const double a[3], const double b[3], double out[3])
{
  for (guint i = 0; i < 3; i++)
    out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* FALSE for a ray that has no direction. */
gboolean cls_normalise (double ray[3]);

/* Of any matrix: its transposed inverse, times its determinant. */
ClsRotation cls_cofactors (const ClsRotation *matrix);

/* @out must not be @ray. */
static inline void
cls_rotation_apply (const ClsRotation *self, const double ray[3], double out[3])
{
  for (guint i = 0; i < 3; i++)
    out[i] = cls_dot (self->m[i], ray);
}
