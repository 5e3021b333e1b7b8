#include "rig/view.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

#define SURVEY_DEGREES 2

static guint
count_kind (const ClsRig *rig, ClsCameraKind kind)
{
  guint n = 0;

  for (guint i = 0; i < rig->n_cameras; i++)
    n += rig->cameras[i].kind == kind;
  return n;
}

/* Widens @reach, in degrees left or right and up or down, to what @camera sees. */
static void
survey (const ClsCamera *camera, ClsSize size, double reach[2])
{
  const double *axis = camera->to_lens.m[2];

  reach[0] = fmax (reach[0], fabs (CLS_DEGREES (atan2 (axis[0], axis[2]))));
  reach[1] = fmax (reach[1], fabs (CLS_DEGREES (asin (axis[1]))));
  for (int down = -90; down <= 90; down += SURVEY_DEGREES) {
    double level = cos (CLS_RADIANS (down)), y = sin (CLS_RADIANS (down));

    for (int right = -180; right < 180; right += SURVEY_DEGREES) {
      if (ABS (right) <= reach[0] && ABS (down) <= reach[1])
        continue;

      double ray[3] = {level * sin (CLS_RADIANS (right)), y, level * cos (CLS_RADIANS (right))};
      double pixel[2];

      if (cls_camera_project (camera, size, ray, pixel) >= 0) {
        reach[0] = MAX (reach[0], ABS (right));
        reach[1] = MAX (reach[1], ABS (down));
      }
    }
  }
}

/* Pixels a radian on the lens's axis, which in some models is not the focal length. */
static double
resolution (const ClsLens *lens)
{
  const double angle = 1e-4;
  double pixel[2];

  cls_lens_project (lens, (double[3]){angle, 0, 1}, pixel);
  return (pixel[0] - lens->cx) / angle;
}

static guint
even_side (double pixels)
{
  return 2 * (guint) fmin (fmax (round (pixels / 2), 1), CLS_MAX_SIDE / 2.0);
}

/* Without a project: all that the posed cameras see, as sharp as the sharpest of them. */
static ClsPanorama
own_panorama (const ClsRig *rig, const ClsLayoutParams *params)
{
  double reach[2] = {0, 0}, sharpest = 1;

  if (rig->panorama.width)
    return rig->panorama;
  for (guint i = 0; i < rig->n_cameras; i++) {
    const ClsCamera *camera = &rig->cameras[i];

    if (camera->kind == CLS_CAMERA_POSED) {
      survey (camera, cls_camera_size (camera, params->streams[camera->input]), reach);
      sharpest = fmax (sharpest, resolution (&camera->lens));
    }
  }

  double fov = fmin (2 * (reach[0] + SURVEY_DEGREES), 360);
  double tall = fmin (2 * (reach[1] + SURVEY_DEGREES), 180);
  double per_degree = fmin (CLS_RADIANS (sharpest), CLS_MAX_SIDE / fmax (fov, tall));
  /* A multiple of four makes a whole sphere exactly twice as wide as high. */
  guint width = 2 * even_side (fov * per_degree / 2);

  return (ClsPanorama){CLS_PROJECTION_EQUIRECTANGULAR, {CLS_USUAL_COMPRESSION}, width,
      even_side (width * tall / fov), .fov = fov};
}

static ClsCrop
shown_part (const ClsPanorama *panorama)
{
  return cls_crop_is_set (&panorama->crop)
             ? panorama->crop
             : (ClsCrop){0, (int) panorama->width, 0, (int) panorama->height};
}

static gboolean
check_size (const char *what, ClsSize size, GError **error)
{
  return (size.width <= CLS_MAX_SIDE && size.height <= CLS_MAX_SIDE) ||
         cls_fail (error, CLS_ERROR_SETTINGS, "the %s of %ux%u is larger than %d pixels a side",
             what, size.width, size.height, CLS_MAX_SIDE);
}

static gboolean
own_size (
    const ClsRig *rig, const ClsPanorama *panorama, ClsSize asked, ClsSize *size, GError **error)
{
  ClsCrop part = shown_part (panorama);
  ClsSize natural = {(guint) (part.right - part.left), (guint) (part.bottom - part.top)};

  if (count_kind (rig, CLS_CAMERA_HOMOGRAPHY) && !(asked.width && asked.height))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "a homography does not say how large the canvas is; set canvas-width and canvas-height");
  *size = asked.width || asked.height ? asked : natural;
  if (!size->width)
    size->width = even_side ((double) asked.height * natural.width / natural.height);
  if (!size->height)
    size->height = even_side ((double) asked.width * natural.height / natural.width);
  return check_size ("canvas", *size, error);
}

gboolean
cls_rig_canvas_size (
    const ClsRig *rig, const ClsLayoutParams *params, ClsSize *size, GError **error)
{
  ClsPanorama panorama = own_panorama (rig, params);

  return own_size (rig, &panorama, params->canvas, size, error);
}

/* The plane point in the middle of the output. A crop that is off centre stays so, unless the user
 * asks for a projection that is aimed by its axis. */
static void
find_middle (const ClsPanorama *panorama, ClsProjection projection, double middle[2])
{
  const ClsProjectionInfo *info = cls_projection_info (projection);
  ClsCrop part = shown_part (panorama);
  double scale =
      cls_projection_scale (panorama->projection, panorama->shape, panorama->width, panorama->fov);
  double ray[3];

  middle[0] = (part.left + part.right - (double) panorama->width) / 2 / scale;
  middle[1] = (part.top + part.bottom - (double) panorama->height) / 2 / scale;
  if (projection == panorama->projection)
    return;
  cls_projection_info (panorama->projection)->to_ray (panorama->shape, middle, ray);
  info->to_plane (panorama->shape, ray, middle);
  if (!info->keeps_upright || !isfinite (middle[0] + middle[1]))
    middle[0] = middle[1] = 0;
}

static gboolean
aim (ClsView *self, const ClsPanorama *panorama, const ClsLayoutParams *params, GError **error)
{
  ClsProjection projection = params->projection ? params->projection : panorama->projection;
  double fov = params->fov != 0 ? params->fov : panorama->fov;
  double max_fov = cls_projection_max_fov (projection, panorama->shape);
  ClsCrop part = shown_part (panorama);
  /* The rig's field of view spans its panorama before the crop; the user's spans the output. */
  double span = self->size.width *
                (params->fov != 0 ? 1 : panorama->width / (double) (part.right - part.left));
  double scale = cls_projection_scale (projection, panorama->shape, span, fov), middle[2];

  self->projection = cls_projection_info (projection);
  if (!(fov <= max_fov && scale > 0))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "a %s output cannot be %g degrees wide%s; set fov above 0 and to at most %.0f",
        self->projection->name, fov, params->fov != 0 ? "" : ", as the rig is", floor (max_fov));
  if (!isfinite (params->yaw + params->pitch + params->roll))
    return cls_fail (error, CLS_ERROR_SETTINGS, "yaw %g, pitch %g and roll %g must be finite",
        params->yaw, params->pitch, params->roll);

  find_middle (panorama, projection, middle);
  memcpy (self->shape, panorama->shape, sizeof self->shape);
  self->unit = 1 / scale;
  self->origin[0] = middle[0] - (self->size.width - 1.0) / 2 / scale;
  self->origin[1] = middle[1] - (self->size.height - 1.0) / 2 / scale;
  self->to_world = cls_rotation_from_angles (params->yaw, params->pitch, params->roll);
  self->wraps = self->projection->turns && fabs (2 * G_PI * scale - self->size.width) < 0.25;
  return TRUE;
}

gboolean
cls_view_init (ClsView *self, const ClsRig *rig, const ClsLayoutParams *params, GError **error)
{
  ClsPanorama panorama = own_panorama (rig, params);
  guint flat = count_kind (rig, CLS_CAMERA_HOMOGRAPHY);

  *self = (ClsView){0};
  if (!own_size (rig, &panorama, params->canvas, &self->own, error) ||
      !check_size ("output", params->output, error))
    return FALSE;
  if (flat == rig->n_cameras && (params->projection || params->fov != 0 || params->yaw != 0 ||
                                    params->pitch != 0 || params->roll != 0))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "projection, fov, yaw, pitch and roll cannot aim cameras that a homography places; leave "
        "them unset");

  self->size = params->output.width && params->output.height ? params->output : self->own;
  self->zoom = (double) self->size.width / self->own.width;
  self->offset[0] = (self->zoom - 1) / 2;
  self->offset[1] = (self->size.height - 1.0 - self->zoom * (self->own.height - 1.0)) / 2;
  if (!aim (self, &panorama, params, error))
    return FALSE;
  self->wraps = self->wraps && flat == 0;
  return TRUE;
}
