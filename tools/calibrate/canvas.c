#include "calibrate/canvas.h"

#include "base/rank.h"

#include <math.h>

/* Degrees: the widest and highest view that a projection shows without stretching it badly. */
#define MAX_FLAT_WIDTH 100
#define MAX_FLAT_LATITUDE 45
#define MAX_CYLINDER_LATITUDE 55
/* Covers the steps of a degree in which the view is measured. */
#define MARGIN 2

/* Whole degrees. */
typedef struct {
  double middle, width; /* of the longitudes */
  int latitude;         /* the furthest from the horizon */
} Extent;

static gboolean
is_seen (const ClsRigModel *model, const ClsOptics *optics, int longitude, int latitude)
{
  double across = CLS_RADIANS (longitude), up = CLS_RADIANS (latitude), pixel[2];
  double ray[3] = {sin (across) * cos (up), -sin (up), cos (across) * cos (up)};

  for (guint i = 0; i < model->n_cameras; i++) {
    if (cls_model_camera_project (&model->cameras[i], &optics[i], ray, pixel))
      return TRUE;
  }
  return FALSE;
}

static Extent
measure (const ClsRigModel *model)
{
  ClsOptics optics[CLS_MAX_CAMERAS];
  Extent extent = {.width = 360};
  int seen[360] = {0}, most = 0;

  cls_model_optics (model, optics);
  for (int longitude = 0; longitude < 360; longitude++) {
    for (int latitude = -90; latitude <= 90; latitude++) {
      if (is_seen (model, optics, longitude, latitude)) {
        seen[longitude]++;
        extent.latitude = MAX (extent.latitude, ABS (latitude));
      }
    }
    most = MAX (most, seen[longitude]);
  }

  /* The middle lies opposite the longest run of longitudes that show little. A rig that sees a pole
   * shows a little of them all, and is centred all the same. */
  for (int start = 0, longest = 0; start < 360; start++) {
    int thin = 0, empty = 0;

    for (; seen[(start + thin) % 360] < most / 4; thin++)
      empty += seen[(start + thin) % 360] == 0;
    if (thin > longest) {
      longest = thin;
      extent.middle = start + (thin - 1) / 2.0 + 180;
      extent.width = 360;
      for (int away = 180; away > 0 && empty > 0; away--) {
        if (seen[(int) (extent.middle + away) % 360] ||
            seen[(int) ceil (extent.middle - away) % 360])
          break;
        extent.width = MIN (2 * (away + MARGIN), 360);
      }
    }
  }
  return extent;
}

/* Pixels a radian in the middle of a typical camera. */
static double
typical_resolution (const ClsRigModel *model)
{
  double resolutions[CLS_MAX_CAMERAS];

  for (guint i = 0; i < model->n_cameras; i++) {
    const ClsImage *image = &model->cameras[i].image;

    resolutions[i] = cls_model_camera_focal (&model->cameras[i]);
    if (!image->circular)
      resolutions[i] *= 1 - image->a - image->b - image->c;
  }
  return cls_median (resolutions, model->n_cameras);
}

static guint
round_to (double size, guint multiple)
{
  return multiple * (guint) CLAMP (round (size / multiple), 1, (double) CLS_MAX_SIDE / multiple);
}

ClsPanorama
cls_canvas_choose (ClsRigModel *model)
{
  Extent extent = measure (model);
  ClsRotation turn = cls_rotation_from_angles (-extent.middle, 0, 0);
  ClsPanorama panorama = {.projection = CLS_PROJECTION_EQUIRECTANGULAR, .fov = extent.width};
  double latitude = CLS_RADIANS (MIN (extent.latitude + MARGIN, 90));
  double width = CLS_RADIANS (extent.width), height = 2 * latitude; /* in plane units */

  cls_model_turn (model, &turn);
  if (extent.width <= MAX_FLAT_WIDTH && extent.latitude <= MAX_FLAT_LATITUDE) {
    panorama.projection = CLS_PROJECTION_RECTILINEAR;
    height = 2 * tan (latitude) / cos (width / 2);
    width = 2 * tan (width / 2);
  } else if (extent.latitude <= MAX_CYLINDER_LATITUDE) {
    panorama.projection = CLS_PROJECTION_CYLINDRICAL;
    height = 2 * tan (latitude);
  }

  double resolution = MIN (typical_resolution (model), CLS_MAX_SIDE / MAX (width, height));
  panorama.width = round_to (width * resolution, extent.width == 360 ? 32 : 2);
  panorama.height = round_to (panorama.width * height / width, 2);
  return panorama;
}
