/* A guess at the rig. */
#pragma once

#include "calibrate/picture.h"
#include "rig/optics.h"

typedef struct {
  ClsImage image;   /* the lens; its angles stay 0, and its name is the input's own string */
  ClsRotation pose; /* from the camera to the world */
  guint lens;       /* cameras with the same number have their lenses adjusted as one */

  const ClsCalibrateInput *input;
  ClsCropRect part;           /* of the input's picture */
  const ClsPicture *pictures; /* one for each moment */
  double centre[2], radius;   /* of the image circle; the radius is 0 where there is none */
  double span;                /* pixels across the longer side, or the circle */
  /* Stored pixels in a "unit": about a thousandth of the picture. Errors and tolerances are in
   * units, so that they mean the same at any resolution. */
  double unit;
} ClsModelCamera;

/* A plain value. */
typedef struct {
  guint n_cameras, n_moments;
  ClsModelCamera cameras[CLS_MAX_CAMERAS];
  gboolean back_to_back; /* the two lenses of a 360° camera, nearly in @second_pose to each other */
  ClsRotation second_pose;
} ClsRigModel;

/* Pixels a radian, at the centre and before distortion. */
double cls_model_camera_focal (const ClsModelCamera *self);
void cls_model_camera_set_focal (ClsModelCamera *self, double focal);

/* The focal length at which a lens of the camera's kind sees @fov degrees across @pixels. */
double cls_model_camera_focal_for (const ClsModelCamera *self, double pixels, double fov);

ClsCrop cls_circle_crop (const double centre[2], double radius);
void cls_model_camera_set_circle (ClsModelCamera *self, const double centre[2], double radius);
gboolean cls_model_camera_shows (const ClsModelCamera *self, const double pixel[2]);
ClsOptics cls_model_camera_optics (const ClsModelCamera *self);

/* Whether the lens's distortion turns back inside the picture, which loses its corners. */
gboolean cls_model_folds (const ClsRigModel *self);

/* Whether the camera shows the world's @ray, and where. */
gboolean cls_model_camera_project (
    const ClsModelCamera *self, const ClsOptics *optics, const double ray[3], double pixel[2]);

/* Which of @side × @side cells of the camera's picture holds @pixel. */
guint cls_model_camera_cell (const ClsModelCamera *self, const double pixel[2], guint side);

/* Turns every camera by @turn, which is given in the world. */
void cls_model_turn (ClsRigModel *model, const ClsRotation *turn);

/* Fills one element of @optics for each camera. */
void cls_model_optics (const ClsRigModel *self, ClsOptics *optics);
