/* The lens models: from a ray to a pixel. */
#include "rig/lens.h"

#include "rig/rotation.h"

#include <math.h>

#define SCAN_STEP CLS_RADIANS (0.5)
#define SCAN_BEARINGS 8

typedef struct {
  double x, y, z; /* of length 1 */
  double side;    /* from the axis */
  double angle;
} Ray;

/* OpenCV's rational, tangential and thin-prism terms, on the plane at distance @depth. */
static void
distort (const ClsLens *lens, const Ray *ray, double depth, double point[2])
{
  const double *k = lens->k;
  double factor = depth > 0 ? 1 / depth : NAN, x = ray->x * factor, y = ray->y * factor;
  double r2 = x * x + y * y;
  double radial =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));

  point[0] = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) + r2 * (k[8] + r2 * k[9]);
  point[1] = y * radial + 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y) + r2 * (k[10] + r2 * k[11]);
}

static void
at_radius (const Ray *ray, double radius, double point[2])
{
  double factor = ray->side > 0 ? radius / ray->side : 0;

  point[0] = ray->x * factor;
  point[1] = ray->y * factor;
}

static void
pinhole (const ClsLens *lens, const Ray *ray, double point[2])
{
  double flat[3] = {0, 0, 1};

  distort (lens, ray, ray->z, flat);

  double depth = cls_dot (lens->tilt[2], flat), factor = depth > 0 ? 1 / depth : NAN;

  point[0] = cls_dot (lens->tilt[0], flat) * factor;
  point[1] = cls_dot (lens->tilt[1], flat) * factor;
}

/* Kannala and Brandt. */
static void
fisheye (const ClsLens *lens, const Ray *ray, double point[2])
{
  const double *k = lens->k;
  double a2 = ray->angle * ray->angle;

  at_radius (ray, ray->angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))), point);
}

/* Devernay and Faugeras. */
static void
field_of_view (const ClsLens *lens, const Ray *ray, double point[2])
{
  double w = MAX (fabs (lens->shape[0]), 1e-6);

  at_radius (ray, atan2 (2 * tan (w / 2) * ray->side, ray->z) / w, point);
}

/* Mei and Rives. */
static void
unified (const ClsLens *lens, const Ray *ray, double point[2])
{
  distort (lens, ray, ray->z + lens->shape[0], point);
}

/* Khomutenko, Garcia and Martinet. */
static void
extended_unified (const ClsLens *lens, const Ray *ray, double point[2])
{
  double alpha = lens->shape[0], beta = lens->shape[1];
  double distance = sqrt (beta * ray->side * ray->side + ray->z * ray->z);

  distort (lens, ray, alpha * distance + (1 - alpha) * ray->z, point);
}

/* Usenko, Demmel and Cremers. */
static void
double_sphere (const ClsLens *lens, const Ray *ray, double point[2])
{
  double z = ray->z + lens->shape[0], alpha = lens->shape[1];

  distort (lens, ray, alpha * sqrt (ray->side * ray->side + z * z) + (1 - alpha) * z, point);
}

static const struct {
  void (*project) (const ClsLens *lens, const Ray *ray, double point[2]);
  double max_degrees;
} models[] = {
    [CLS_LENS_PINHOLE] = {pinhole, 89},
    [CLS_LENS_FISHEYE] = {fisheye, 180},
    [CLS_LENS_FOV] = {field_of_view, 180},
    [CLS_LENS_UNIFIED] = {unified, 180},
    [CLS_LENS_EXTENDED_UNIFIED] = {extended_unified, 180},
    [CLS_LENS_DOUBLE_SPHERE] = {double_sphere, 180},
};

double
cls_lens_project (const ClsLens *lens, const double ray[3], double pixel[2])
{
  double factor = 1 / sqrt (cls_dot (ray, ray)), point[2];
  Ray unit = {.x = ray[0] * factor, .y = ray[1] * factor, .z = ray[2] * factor};

  unit.side = sqrt (unit.x * unit.x + unit.y * unit.y);
  unit.angle = atan2 (unit.side, unit.z);
  models[lens->model].project (lens, &unit, point);
  pixel[0] = lens->fx * point[0] + lens->skew * point[1] + lens->cx;
  pixel[1] = lens->fy * point[1] + lens->cy;
  return unit.angle;
}

/* How far out along @bearing the ray at @angle from the axis lands. */
static double
reach (const ClsLens *lens, double bearing, double angle)
{
  double across = cos (bearing), down = sin (bearing), side = sin (angle), point[2];
  Ray ray = {across * side, down * side, cos (angle), side, angle};

  models[lens->model].project (lens, &ray, point);
  return point[0] * across + point[1] * down;
}

static double
find_peak (const ClsLens *lens, double bearing, double low, double high)
{
  while (high - low > 1e-6) {
    double third = (high - low) / 3;

    if (reach (lens, bearing, low + third) < reach (lens, bearing, high - third))
      low += third;
    else
      high -= third;
  }
  return low;
}

/* Where the picture stops growing along @bearing, or @limit. A fitted rational model often has a
 * pole and a zero that all but cancel, so one step back is not yet a fold: it takes three. */
static double
find_fold (const ClsLens *lens, double bearing, double limit)
{
  double last = 0;
  guint setbacks = 0;

  for (guint i = 1; setbacks > 0 || (i - 1) * SCAN_STEP < limit; i++) {
    double now = reach (lens, bearing, i * SCAN_STEP);

    setbacks = now > last && now > 0 ? 0 : setbacks + 1;
    if (setbacks == 3) {
      double peak = (i - 3) * SCAN_STEP;
      double fold = find_peak (lens, bearing, MAX (peak - SCAN_STEP, 0), peak + SCAN_STEP);

      return MIN (fold, limit);
    }
    last = now;
  }
  return limit;
}

void
cls_lens_complete (ClsLens *lens)
{
  /* The sensor is turned about x, then about y, and the ray meets it there. */
  ClsRotation about_x = cls_rotation_from_angles (0, -CLS_DEGREES (lens->k[12]), 0);
  ClsRotation about_y = cls_rotation_from_angles (-CLS_DEGREES (lens->k[13]), 0, 0);
  ClsRotation turn = cls_rotation_multiply (&about_y, &about_x);

  for (guint column = 0; column < 3; column++) {
    for (guint row = 0; row < 2; row++)
      lens->tilt[row][column] =
          turn.m[2][2] * turn.m[row][column] - turn.m[row][2] * turn.m[2][column];
    lens->tilt[2][column] = turn.m[2][column];
  }

  lens->fold = CLS_RADIANS (models[lens->model].max_degrees);
  for (guint i = 0; i < SCAN_BEARINGS; i++)
    lens->fold = find_fold (lens, 2 * G_PI * i / SCAN_BEARINGS, lens->fold);
}
