#include "rig/rotation.h"

#include <math.h>

/* Turns axis @from towards axis @to. */
static ClsRotation
turn (guint from, guint to, double degrees)
{
  ClsRotation r = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  r.m[from][from] = r.m[to][to] = cos (CLS_RADIANS (degrees));
  r.m[to][from] = sin (CLS_RADIANS (degrees));
  r.m[from][to] = -r.m[to][from];
  return r;
}

ClsRotation
cls_rotation_from_angles (double yaw, double pitch, double roll)
{
  ClsRotation right = turn (2, 0, yaw), up = turn (1, 2, pitch), clockwise = turn (0, 1, roll);
  ClsRotation aimed = cls_rotation_multiply (&right, &up);

  return cls_rotation_multiply (&aimed, &clockwise);
}

void
cls_rotation_to_angles (const ClsRotation *self, double *yaw, double *pitch, double *roll)
{
  double level = hypot (self->m[0][2], self->m[2][2]);

  *pitch = CLS_DEGREES (atan2 (-self->m[1][2], level));
  if (level > 1e-9) {
    *yaw = CLS_DEGREES (atan2 (self->m[0][2], self->m[2][2]));
    *roll = CLS_DEGREES (atan2 (self->m[1][0], self->m[1][1]));
  } else {
    /* Straight up or down, yaw and roll are one turn. */
    *yaw = CLS_DEGREES (atan2 (-self->m[2][0], self->m[0][0]));
    *roll = 0;
  }
}

ClsRotation
cls_rotation_inverse (const ClsRotation *self)
{
  ClsRotation r;

  for (guint i = 0; i < 3; i++)
    for (guint j = 0; j < 3; j++)
      r.m[i][j] = self->m[j][i];
  return r;
}

ClsRotation
cls_rotation_multiply (const ClsRotation *second, const ClsRotation *first)
{
  ClsRotation columns = cls_rotation_inverse (first), r;

  for (guint i = 0; i < 3; i++)
    cls_rotation_apply (&columns, second->m[i], r.m[i]);
  return r;
}

gboolean
cls_normalise (double ray[3])
{
  double length = sqrt (cls_dot (ray, ray));

  for (guint i = 0; i < 3; i++)
    ray[i] /= MAX (length, G_MINDOUBLE);
  return length > 0;
}

ClsRotation
cls_cofactors (const ClsRotation *matrix)
{
  ClsRotation result;

  for (guint i = 0; i < 3; i++)
    cls_cross (matrix->m[(i + 1) % 3], matrix->m[(i + 2) % 3], result.m[i]);
  return result;
}
