#include "rig/camera.h"

#include <math.h>

/* Codes go with light to this power in the middle tones of Hugin's mean response curve. */
#define RESPONSE_EXPONENT 0.65
/* A vignetting polynomial runs wild outside the part of the picture that it was fitted to. */
#define MAX_VIGNETTING 8.0

static double
inside_rectangle (const ClsCrop *box, const double pixel[2])
{
  double x = pixel[0] + 0.5, y = pixel[1] + 0.5;
  double across = MIN (x - box->left, box->right - x), down = MIN (y - box->top, box->bottom - y);

  return MIN (across, down);
}

/* Hugin centres this circle half a pixel right of and below the middle of its box. */
static double
inside_circle (const ClsCrop *box, const double pixel[2])
{
  double x = pixel[0] - (box->left + box->right) / 2.0,
         y = pixel[1] - (box->top + box->bottom) / 2.0;

  return MIN (box->right - box->left, box->bottom - box->top) / 2.0 - sqrt (x * x + y * y);
}

double
cls_camera_project (const ClsCamera *self, ClsSize size, const double point[3], double pixel[2])
{
  const ClsCrop picture = {0, (int) size.width, 0, (int) size.height}, *crop = &self->image.crop;
  double lens, cropped = INFINITY;

  if (self->kind == CLS_CAMERA_IMAGE) {
    lens = cls_optics_project (&self->optics, point, pixel);
    if (cls_crop_is_set (crop))
      cropped = self->image.circular ? inside_circle (crop, pixel) : inside_rectangle (crop, pixel);
  } else {
    double ray[3];

    cls_rotation_apply (&self->to_lens, point, ray);
    lens = (self->lens.fold - cls_lens_project (&self->lens, ray, pixel)) * self->lens.fx;
  }
  if (!isfinite (pixel[0] + pixel[1]))
    return NAN;

  double inside = inside_rectangle (&picture, pixel);

  inside = MIN (inside, cropped);
  return MIN (inside, lens);
}

ClsSize
cls_camera_size (const ClsCamera *self, ClsSize stream)
{
  if (self->size.width)
    return self->size;
  if (stream.width && stream.height)
    return stream;
  /* No frame comes before the caps, so a guess from the lens's centre serves until then. */
  return (ClsSize){(guint) CLAMP (2 * self->lens.cx + 1, 1, CLS_MAX_SIDE),
      (guint) CLAMP (2 * self->lens.cy + 1, 1, CLS_MAX_SIDE)};
}

gboolean
cls_camera_photometry (const ClsCamera *self, const double pixel[2], float factors[3])
{
  const ClsImage *image = &self->image;
  const double *k = image->vignetting;

  factors[0] = factors[1] = factors[2] = 1;
  if (self->kind != CLS_CAMERA_IMAGE ||
      (self->gain[0] == 1 && self->gain[1] == 1 && self->gain[2] == 1 && k[0] == 1 && k[1] == 0 &&
          k[2] == 0 && k[3] == 0))
    return FALSE;

  /* The radius is 1 in the corners. */
  double width = image->width, height = image->height;
  double x = pixel[0] - (width - 1) / 2 - image->vignetting_shift[0];
  double y = pixel[1] - (height - 1) / 2 - image->vignetting_shift[1];
  double r2 = 4 * (x * x + y * y) / (width * width + height * height);
  double falloff = k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3]));

  falloff = fmin (fmax (falloff, 1 / MAX_VIGNETTING), MAX_VIGNETTING);
  for (guint i = 0; i < 3; i++)
    factors[i] = (float) pow (self->gain[i] / falloff, image->linear ? 1 : RESPONSE_EXPONENT);
  return TRUE;
}
