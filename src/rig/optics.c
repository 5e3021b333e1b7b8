#include "rig/optics.h"

#include <math.h>

#define BISECTIONS 60

static double
distort (const double radial[4], double r)
{
  return r * (radial[0] + r * (radial[1] + r * (radial[2] + r * radial[3])));
}

static double
slope (const double radial[4], double r)
{
  return radial[0] + r * (2 * radial[1] + r * (3 * radial[2] + r * 4 * radial[3]));
}

/* Where the slope, positive at 0 and not at @high, crosses zero. */
static double
find_peak (const double radial[4], double high)
{
  double low = 0;

  for (guint i = 0; i < BISECTIONS; i++) {
    double middle = (low + high) / 2;

    *(slope (radial, middle) > 0 ? &low : &high) = middle;
  }
  return low;
}

/* The slope is a cubic: monotonic between its turning points, so only those and @far are tried. */
static double
find_fold (const double radial[4], double far)
{
  double a = 12 * radial[3], b = 6 * radial[2], c = 2 * radial[1];
  double q = -(b + copysign (sqrt (b * b - 4 * a * c), b)) / 2;
  double stops[3] = {fmin (q / a, c / q), fmax (q / a, c / q), far};

  if (radial[0] <= 0)
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS (stops); i++)
    if (stops[i] > 0 && stops[i] <= far && slope (radial, stops[i]) <= 0)
      return find_peak (radial, stops[i]);
  return INFINITY;
}

gboolean
cls_optics_init (ClsOptics *self, const ClsImage *image)
{
  ClsCrop frame = {0, (int) image->width, 0, (int) image->height};

  if (image->lens_in_crop)
    frame = image->crop;

  double width = frame.right - frame.left, height = frame.bottom - frame.top;
  double unit = MIN (width, height) / 2;
  ClsRotation pose = cls_rotation_from_angles (image->yaw, image->pitch, image->roll);
  ClsRotation plane = cls_rotation_from_angles (image->plane_yaw, image->plane_pitch, 0);
  const double *moved = image->translation;

  *self = (ClsOptics){
      .projection = cls_projection_info (image->lens),
      .equidistant = image->lens == CLS_PROJECTION_FISHEYE,
      .to_camera = cls_rotation_inverse (&pose),
      .scale = cls_projection_scale (image->lens, NULL, width, image->fov),
      .radial = {1 - image->a - image->b - image->c, image->c / unit, image->b / (unit * unit),
          image->a / (unit * unit * unit)},
      .shift = {image->d, image->e},
      .shear = {image->g / height, image->t / width},
      .centre = {frame.left + (width - 1) / 2, frame.top + (height - 1) / 2},
      .translated = moved[0] != 0 || moved[1] != 0 || moved[2] != 0,
      .position = {moved[0], moved[1], -moved[2]},
      .plane = {plane.m[0][2], plane.m[1][2], plane.m[2][2]},
  };
  self->fold = find_fold (self->radial, 1e6 * unit);
  return self->scale > 0;
}

double
cls_optics_project (const ClsOptics *self, const double ray[3], double pixel[2])
{
  double moved[3], local[3], plane[2], margin = INFINITY;

  if (self->translated) {
    /* The scene is taken to be a plane at distance 1, which ends at its horizon. */
    double towards = cls_dot (ray, self->plane);

    for (guint i = 0; i < 3; i++)
      moved[i] = ray[i] - self->position[i] * towards;
    margin = self->scale * towards / sqrt (cls_dot (ray, ray));
    ray = moved;
  }
  cls_rotation_apply (&self->to_camera, ray, local);
  self->projection->to_plane (NULL, local, plane);

  double radius = sqrt (plane[0] * plane[0] + plane[1] * plane[1]), r = radius * self->scale;
  const double *k = self->radial;
  double factor = self->scale * (k[0] + r * (k[1] + r * (k[2] + r * k[3])));
  double x = plane[0] * factor + self->shift[0], y = plane[1] * factor + self->shift[1];

  pixel[0] = self->centre[0] + x + self->shear[0] * y;
  pixel[1] = self->centre[1] + y + self->shear[1] * x;
  if (self->projection->fold > 0) {
    double angle = self->equidistant
                       ? radius
                       : atan2 (sqrt (local[0] * local[0] + local[1] * local[1]), local[2]);

    margin = MIN (margin, self->scale * (self->projection->fold - angle));
  }
  return isfinite (r) ? MIN (margin, self->fold - r) : NAN;
}

gboolean
cls_optics_to_pixel (const ClsOptics *self, const double ray[3], double pixel[2])
{
  return cls_optics_project (self, ray, pixel) >= 0;
}

/* Newton's method, kept inside a bracket. NAN past the fold. */
static double
undistort (const ClsOptics *self, double target)
{
  double low = 0, high = self->fold, r = MIN (target, high / 2);

  if (isfinite (high) && target > distort (self->radial, high))
    return NAN;
  for (guint i = 0; i < BISECTIONS; i++) {
    double error = distort (self->radial, r) - target;

    if (fabs (error) < 1e-10)
      break;
    *(error < 0 ? &low : &high) = r;
    r -= error / slope (self->radial, r);
    if (!(r > low && r < high))
      r = (low + high) / 2;
  }
  return r;
}

gboolean
cls_optics_to_ray (const ClsOptics *self, const double pixel[2], double ray[3])
{
  double u = pixel[0] - self->centre[0], v = pixel[1] - self->centre[1];
  double determinant = 1 - self->shear[0] * self->shear[1];
  double x = (u - self->shear[0] * v) / determinant - self->shift[0];
  double y = (v - self->shear[1] * u) / determinant - self->shift[1];
  double distorted = sqrt (x * x + y * y), r = undistort (self, distorted) / self->scale;
  double factor = distorted > 0 ? r / distorted : 0;
  double plane[2] = {x * factor, y * factor}, local[3];
  ClsRotation pose = cls_rotation_inverse (&self->to_camera);

  if (self->projection->fold > 0 && r > G_PI)
    return FALSE;
  self->projection->to_ray (NULL, plane, local);
  cls_rotation_apply (&pose, local, ray);
  if (self->translated) {
    double reach = (1 - cls_dot (self->position, self->plane)) / cls_dot (ray, self->plane);

    if (!(reach > 0))
      return FALSE;
    for (guint i = 0; i < 3; i++)
      ray[i] = self->position[i] + reach * ray[i];
  }
  return cls_normalise (ray);
}
