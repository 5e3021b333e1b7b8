/* The part of a canvas that is worth keeping. */
#pragma once

#include "rig/layout.h"

typedef enum {
  CLS_CROP_INNER, /* the largest rectangle that the cameras fill */
  CLS_CROP_OUTER, /* the smallest rectangle around all that they show */
} ClsCropMode;

typedef struct {
  guint x, y, width, height;
} ClsCropRect;

/* In the pixels of @layout's canvas; all four numbers are even, as encoders need. Fails where the
 * cameras show next to nothing of the canvas. */
gboolean cls_crop_find (
    const ClsLayout *layout, ClsCropMode mode, ClsCropRect *rect, GError **error);
