/* A calibrated lens, as OpenCV, ROS, Kalibr and BoofCV describe one. A plain value. */
#pragma once

#include <glib.h>

typedef enum {
  CLS_LENS_AUTO, /* as the file says */
  CLS_LENS_PINHOLE,
  CLS_LENS_FISHEYE,
  /* These are only ever named by a file. */
  CLS_LENS_FOV,
  CLS_LENS_UNIFIED,
  CLS_LENS_EXTENDED_UNIFIED,
  CLS_LENS_DOUBLE_SPHERE,
} ClsLensModel;

#define CLS_MAX_COEFFICIENTS 14

typedef struct {
  ClsLensModel model;  /* never AUTO */
  guint width, height; /* of the calibrated pictures; 0 where the file does not say */
  double fx, fy, cx, cy, skew;
  double k[CLS_MAX_COEFFICIENTS]; /* distortion, in OpenCV's order for the model */
  double shape[2];                /* w; xi; alpha and beta; xi and alpha */
  double tilt[3][3];              /* of a pinhole camera's sensor, from the last two coefficients */
  double fold; /* the angle from the axis, in radians, past which the lens sees nothing */
} ClsLens;

/* Reads camera @index of a calibration file. @length may be -1; @name stands in the messages. */
gboolean cls_lens_parse (ClsLens *lens, const char *text, gssize length, const char *name,
    guint index, ClsLensModel model, GError **error);
gboolean cls_lens_load (
    ClsLens *lens, const char *path, guint index, ClsLensModel model, GError **error);

/* Works out tilt and fold from the other fields. The readers above have done so. */
void cls_lens_complete (ClsLens *lens);

/* The pixel of a @ray in the camera's own axes; NAN where the model has none. Returns the ray's
 * angle from the axis. */
double cls_lens_project (const ClsLens *lens, const double ray[3], double pixel[2]);
