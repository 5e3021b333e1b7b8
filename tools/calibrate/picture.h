/* A grey working copy of a part of a stored picture. */
#pragma once

#include "calibrate/calibrate.h"

typedef struct {
  float *pixels; /* 0 to 255 */
  guint width, height;
  double origin[2]; /* where the centre of the first pixel lies in the stored picture */
  double step[2];   /* stored pixels from one pixel to the next */
} ClsPicture;

/* Reduces @part of one moment of @input to at most about @max_pixels. */
void cls_picture_init (ClsPicture *self, const ClsCalibrateInput *input, guint moment,
    const ClsCropRect *part, double max_pixels);
void cls_picture_clear (ClsPicture *self);

/* The value at a position in the stored picture; NAN outside. */
float cls_picture_sample (const ClsPicture *self, const double stored[2]);
