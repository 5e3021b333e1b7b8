#include "rig/projection.h"

#include "rig/rotation.h"

#include <math.h>

/* Michel Thoby's fit of the Nikkor 10.5 mm fisheye: r = GAIN sin (RATE angle). */
#define THOBY_GAIN 1.47
#define THOBY_RATE 0.713

static double
length (double a, double b)
{
  return sqrt (a * a + b * b);
}

/* Projections around the axis: a ray keeps its bearing, and its angle becomes a radius. */

static void
around_to_plane (const double ray[3], double side, double radius, double plane[2])
{
  plane[0] = side > 0 ? ray[0] / side * radius : radius;
  plane[1] = side > 0 ? ray[1] / side * radius : 0;
}

static void
around_to_ray (const double plane[2], double radius, double angle, double ray[3])
{
  double factor = radius > 0 ? sin (angle) / radius : 0;

  ray[0] = plane[0] * factor;
  ray[1] = plane[1] * factor;
  ray[2] = cos (angle);
}

#define DEFINE_AROUND(name, radius_of_angle, angle_of_radius)                               \
  static double name##_spread (const double shape[3], double angle)                         \
  {                                                                                         \
    return radius_of_angle;                                                                 \
  }                                                                                         \
  static void name##_to_plane (const double shape[3], const double ray[3], double plane[2]) \
  {                                                                                         \
    double side = length (ray[0], ray[1]);                                                  \
    around_to_plane (ray, side, name##_spread (shape, atan2 (side, ray[2])), plane);        \
  }                                                                                         \
  static void name##_to_ray (const double shape[3], const double plane[2], double ray[3])   \
  {                                                                                         \
    double radius = length (plane[0], plane[1]);                                            \
    around_to_ray (plane, radius, angle_of_radius, ray);                                    \
  }

/* Projections around the vertical: u is the longitude, and v depends on the latitude alone. */
#define DEFINE_TURNING(name, v_of_latitude, latitude_of_v)                                  \
  static void name##_to_plane (const double shape[3], const double ray[3], double plane[2]) \
  {                                                                                         \
    double latitude = atan2 (ray[1], length (ray[0], ray[2]));                              \
    plane[0] = atan2 (ray[0], ray[2]);                                                      \
    plane[1] = v_of_latitude;                                                               \
  }                                                                                         \
  static void name##_to_ray (const double shape[3], const double plane[2], double ray[3])   \
  {                                                                                         \
    double v = plane[1], latitude = latitude_of_v;                                          \
    ray[0] = sin (plane[0]) * cos (latitude);                                               \
    ray[1] = sin (latitude);                                                                \
    ray[2] = cos (plane[0]) * cos (latitude);                                               \
  }

/* clang-format off */
DEFINE_AROUND (fisheye, angle, radius)
DEFINE_AROUND (stereographic, angle < G_PI ? 2 * tan (angle / 2) : NAN, 2 * atan (radius / 2))
DEFINE_AROUND (equisolid, 2 * sin (angle / 2), 2 * asin (radius / 2))
DEFINE_AROUND (thoby, THOBY_GAIN * sin (THOBY_RATE * angle), asin (radius / THOBY_GAIN) / THOBY_RATE)
/* Past its rim the radius grows on, so that a picture can be wider than its circle. */
DEFINE_AROUND (orthographic, angle <= G_PI_2 ? sin (angle) : 2 - sin (angle), asin (radius))

DEFINE_TURNING (equirectangular, latitude, v)
DEFINE_TURNING (cylindrical, tan (latitude), atan (v))
DEFINE_TURNING (mercator, asinh (tan (latitude)), atan (sinh (v)))
DEFINE_TURNING (miller, asinh (tan (0.8 * latitude)) / 0.8, atan (sinh (0.8 * v)) / 0.8)
/* clang-format on */

static double
rectilinear_spread (const double shape[3], double angle)
{
  return angle < G_PI_2 ? tan (angle) : NAN;
}

static void
rectilinear_to_plane (const double shape[3], const double ray[3], double plane[2])
{
  double factor = ray[2] > 0 ? 1 / ray[2] : NAN;

  plane[0] = ray[0] * factor;
  plane[1] = ray[1] * factor;
}

static void
rectilinear_to_ray (const double shape[3], const double plane[2], double ray[3])
{
  ray[0] = plane[0];
  ray[1] = plane[1];
  ray[2] = 1;
}

/* The Paninis are a cylinder, seen from a point behind its axis (Sharpless, Postle and German).
 * The plain one is seen from the cylinder's wall. */

static void
panini_to_plane (const double shape[3], const double ray[3], double plane[2])
{
  double factor = 2 / (length (ray[0], ray[2]) + ray[2]);

  plane[0] = ray[0] * factor;
  plane[1] = ray[1] * factor;
}

static void
panini_to_ray (const double shape[3], const double plane[2], double ray[3])
{
  ray[0] = plane[0];
  ray[1] = plane[1];
  ray[2] = 1 - plane[0] * plane[0] / 4;
}

static void
hugin_panini_to_plane (const double shape[3], const double ray[3], double plane[2])
{
  double level = length (ray[0], ray[2]), slope = ray[1] / level;
  double raised[3] = {ray[0], fabs (slope) < G_PI_2 ? tan (slope) * level : NAN, ray[2]};

  panini_to_plane (shape, raised, plane);
}

static void
hugin_panini_to_ray (const double shape[3], const double plane[2], double ray[3])
{
  double level = 1 + plane[0] * plane[0] / 4;

  panini_to_ray (shape, plane, ray);
  ray[1] = atan (ray[1] / level) * level;
}

/* How far behind the axis the eye is, in radii, for Hugin's compression of 0 to 150. */
static double
eye_distance (const double shape[3])
{
  return 1.5 / (3.0001 - shape[0] / 50) - 1.5 / 3.0001;
}

/* What "tops" or "bottoms" divides a height by, to straighten horizontal lines. */
static double
squeeze (const double shape[3], double height, double longitude)
{
  double amount = shape[height < 0 ? 1 : 2] / 100, eye = eye_distance (shape);

  if (amount < 0)
    return 1 / (1 + 2 * eye / (eye + 1) * amount * (cos (0.92 * longitude) - 1));
  return amount > 0 && fabs (cos (longitude)) > 0.01 ? 1 / (1 + amount * (1 / cos (longitude) - 1))
                                                     : 1;
}

static double
general_panini_spread (const double shape[3], double angle)
{
  double eye = eye_distance (shape), depth = eye + cos (angle);

  return depth > 0 && 1 + eye * cos (angle) > 0 ? (eye + 1) * sin (angle) / depth : NAN;
}

static void
general_panini_to_plane (const double shape[3], const double ray[3], double plane[2])
{
  double eye = eye_distance (shape), longitude = atan2 (ray[0], ray[2]);
  double height = ray[1] / length (ray[0], ray[2]) * (eye + 1) / (eye + cos (longitude));

  plane[0] = general_panini_spread (shape, longitude);
  plane[1] = height / squeeze (shape, height, longitude);
}

static void
general_panini_to_ray (const double shape[3], const double plane[2], double ray[3])
{
  double eye = eye_distance (shape), bearing = atan (plane[0] / (eye + 1));
  double longitude = bearing + asin (eye * sin (bearing));

  ray[0] = sin (longitude);
  ray[2] = cos (longitude);
  ray[1] = plane[1] * squeeze (shape, plane[1], longitude) * (eye + ray[2]) / (eye + 1);
}

#define FUNCTIONS(spread, name) spread##_spread, name##_to_plane, name##_to_ray
#define AROUND(name) FALSE, FALSE, FUNCTIONS (name, name)
#define TURNING(name) 0, TRUE, TRUE, FUNCTIONS (fisheye, name)
#define PANINI(spread, name) 0, FALSE, TRUE, FUNCTIONS (spread, name)

/* clang-format off */
static const ClsProjectionInfo projections[CLS_N_PROJECTIONS] = {
  [CLS_PROJECTION_RECTILINEAR]     = { "rectilinear",      0,  0, 179, 0, AROUND (rectilinear) },
  [CLS_PROJECTION_STEREOGRAPHIC]   = { "stereographic",    4, 10, 359, 0, AROUND (stereographic) },
  [CLS_PROJECTION_FISHEYE]         = { "fisheye",          3,  3, 360, G_PI, AROUND (fisheye) },
  [CLS_PROJECTION_EQUISOLID]       = { "equisolid",       15, 21, 360, G_PI, AROUND (equisolid) },
  [CLS_PROJECTION_ORTHOGRAPHIC]    = { "orthographic",    14,  8, 180, G_PI_2, AROUND (orthographic) },
  [CLS_PROJECTION_THOBY]           = { "thoby",           20, 20, 252, G_PI_2 / THOBY_RATE, AROUND (thoby) },
  [CLS_PROJECTION_CYLINDRICAL]     = { "cylindrical",      1,  1, 360, TURNING (cylindrical) },
  [CLS_PROJECTION_EQUIRECTANGULAR] = { "equirectangular",  2,  4, 360, TURNING (equirectangular) },
  [CLS_PROJECTION_MERCATOR]        = { "mercator",         5, -1, 360, TURNING (mercator) },
  [CLS_PROJECTION_MILLER]          = { "miller",          11, -1, 360, TURNING (miller) },
  [CLS_PROJECTION_PANINI]          = { "panini",          16, -1, 359, PANINI (stereographic, panini) },
  [CLS_PROJECTION_HUGIN_PANINI]    = { "hugin-panini",    12, -1, 359, PANINI (stereographic, hugin_panini) },
  [CLS_PROJECTION_GENERAL_PANINI]  = { "general-panini",  19, -1, 320, PANINI (general_panini, general_panini) },
};
/* clang-format on */

const ClsProjectionInfo *
cls_projection_info (ClsProjection projection)
{
  g_return_val_if_fail (projection > CLS_PROJECTION_AUTO && projection < CLS_N_PROJECTIONS, NULL);
  return &projections[projection];
}

double
cls_projection_scale (ClsProjection projection, const double shape[3], double width, double fov)
{
  double spread = cls_projection_info (projection)->spread (shape, CLS_RADIANS (fov) / 2);

  return fov > 0 && spread > 1e-9 ? width / 2 / spread : NAN;
}

double
cls_projection_max_fov (ClsProjection projection, const double shape[3])
{
  if (projection != CLS_PROJECTION_GENERAL_PANINI)
    return cls_projection_info (projection)->max_fov;

  /* As in Hugin, the eye looks no further than 80 degrees to a side, nor past the cylinder. */
  double eye = eye_distance (shape), bearing = CLS_RADIANS (80);
  double reach = eye * sin (bearing);

  return 2 * CLS_DEGREES (reach < 1 ? bearing + asin (reach) : acos (-1 / eye));
}
