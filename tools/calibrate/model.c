#include "calibrate/model.h"

#include <math.h>

double
cls_model_camera_focal_for (const ClsModelCamera *self, double pixels, double fov)
{
  return cls_projection_scale (self->image.lens, (double[3]){0}, pixels, fov);
}

double
cls_model_camera_focal (const ClsModelCamera *self)
{
  return cls_model_camera_focal_for (self, self->image.width, self->image.fov);
}

void
cls_model_camera_set_focal (ClsModelCamera *self, double focal)
{
  double half = self->image.width / (2 * focal);

  self->image.fov =
      2 * CLS_DEGREES (self->image.lens == CLS_PROJECTION_FISHEYE ? half : atan (half));
}

ClsCrop
cls_circle_crop (const double centre[2], double radius)
{
  return (ClsCrop){(int) ceil (centre[0] - radius), (int) floor (centre[0] + radius) + 1,
      (int) ceil (centre[1] - radius), (int) floor (centre[1] + radius) + 1};
}

void
cls_model_camera_set_circle (ClsModelCamera *self, const double centre[2], double radius)
{
  self->centre[0] = centre[0];
  self->centre[1] = centre[1];
  self->radius = radius;
  self->span = 2 * radius;
  self->image.circular = TRUE;
  self->image.d = centre[0] - (self->image.width - 1) / 2.0;
  self->image.e = centre[1] - (self->image.height - 1) / 2.0;
  self->image.crop = cls_circle_crop (centre, radius);
}

gboolean
cls_model_camera_shows (const ClsModelCamera *self, const double pixel[2])
{
  double x = pixel[0] - self->centre[0], y = pixel[1] - self->centre[1];

  return pixel[0] >= self->part.x && pixel[0] <= self->part.x + self->part.width - 1 &&
         pixel[1] >= self->part.y && pixel[1] <= self->part.y + self->part.height - 1 &&
         (self->radius == 0 || x * x + y * y < self->radius * self->radius);
}

ClsOptics
cls_model_camera_optics (const ClsModelCamera *self)
{
  ClsOptics optics;

  /* This can fail only for a lens that then has no ray for any pixel, which callers handle. */
  cls_optics_init (&optics, &self->image);
  optics.to_camera = cls_rotation_inverse (&self->pose);
  return optics;
}

gboolean
cls_model_folds (const ClsRigModel *self)
{
  for (guint i = 0; i < self->n_cameras * 4; i++) {
    const ClsModelCamera *camera = &self->cameras[i / 4];
    ClsOptics optics = cls_model_camera_optics (camera);
    double ray[3], corner[2] = {camera->image.width * (i & 1), camera->image.height * (i >> 1 & 1)};

    if (camera->radius == 0 && !cls_optics_to_ray (&optics, corner, ray))
      return TRUE;
  }
  return FALSE;
}

gboolean
cls_model_camera_project (
    const ClsModelCamera *self, const ClsOptics *optics, const double ray[3], double pixel[2])
{
  return cls_optics_to_pixel (optics, ray, pixel) && cls_model_camera_shows (self, pixel);
}

guint
cls_model_camera_cell (const ClsModelCamera *self, const double pixel[2], guint side)
{
  double x = (pixel[0] - self->part.x) * side / self->part.width;
  double y = (pixel[1] - self->part.y) * side / self->part.height;

  return (guint) CLAMP (y, 0, side - 1) * side + (guint) CLAMP (x, 0, side - 1);
}

void
cls_model_turn (ClsRigModel *model, const ClsRotation *turn)
{
  for (guint c = 0; c < model->n_cameras; c++)
    model->cameras[c].pose = cls_rotation_multiply (turn, &model->cameras[c].pose);
}

void
cls_model_optics (const ClsRigModel *self, ClsOptics *optics)
{
  for (guint i = 0; i < self->n_cameras; i++)
    optics[i] = cls_model_camera_optics (&self->cameras[i]);
}
