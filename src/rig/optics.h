/* Between the pixels of a Hugin image and the directions of the world.
 *
 * The world's x points right, y down and z ahead, at yaw and pitch 0. The centre of the top left
 * pixel is (0, 0), as in control points. These are plain values: cheap to make, nothing to free. */
#pragma once

#include "rig/project.h"
#include "rig/rotation.h"

typedef struct {
  const ClsProjectionInfo *projection;
  ClsRotation to_camera;
  double scale;     /* pixels a plane unit */
  double radial[4]; /* factors of r^0 to r^3, r in pixels */
  double fold;      /* the r past which the distortion turns back, or INFINITY */
  double shift[2], shear[2], centre[2];
  gboolean translated;
  gboolean equidistant; /* the plane radius is the angle, which saves working that out again */
  double position[3], plane[3];
} ClsOptics;

/* FALSE if the image's lens cannot have its fov. */
gboolean cls_optics_init (ClsOptics *self, const ClsImage *image);

/* FALSE where the lens has no such pixel. The pixel may lie outside the picture or its crop. */
gboolean cls_optics_to_pixel (const ClsOptics *self, const double ray[3], double pixel[2]);

/* The same, and returns how many pixels are left until the lens ends: negative past its fold, NAN
 * where there is no such pixel. */
double cls_optics_project (const ClsOptics *self, const double ray[3], double pixel[2]);

/* Gives a ray of length 1. FALSE where no direction falls on @pixel. */
gboolean cls_optics_to_ray (const ClsOptics *self, const double pixel[2], double ray[3]);
