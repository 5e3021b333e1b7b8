/* What the output shows: the rig's own panorama, aimed and brought to the output's size. */
#pragma once

#include "rig/camera.h"

typedef struct {
  ClsSize size; /* of the output */
  gboolean wraps;

  const ClsProjectionInfo *projection;
  double shape[3];
  double unit;      /* plane units a pixel */
  double origin[2]; /* the plane point of pixel (0, 0) */
  ClsRotation to_world;

  /* Homographies and regions count in the canvas's own pixels: output = zoom * own + offset. */
  ClsSize own;
  double zoom, offset[2];
} ClsView;

gboolean cls_view_init (
    ClsView *self, const ClsRig *rig, const ClsLayoutParams *params, GError **error);
