/* Finds a rig from what its cameras show: lenses, poses, a level horizon and a canvas. */
#pragma once

#include "calibrate/crop.h"
#include "rig/project.h"

/* More moments than this are not looked at. */
#define CLS_MAX_MOMENTS 5

/* Eight-bit luma, as stored: not turned by the rotation tag. It may be a reduced copy of the whole
 * stored picture; more than 2048 pixels on the longer side (of each circle) are of no use. */
typedef struct {
  const guint8 *pixels;
  guint width, height;
  gsize stride;
} ClsLuma;

/* One file, or one camera's folder. */
typedef struct {
  const char *name;    /* for the project's file name and for messages; distinct */
  guint width, height; /* stored size */
  guint rotation;      /* degrees clockwise that a player turns the picture: 0, 90, 180 or 270 */
  /* Moment i of every input shows the same instant. A still has one; the fewest count. */
  guint n_moments;
  const ClsLuma *moments;
  double fov_hint; /* degrees across the stored width, from EXIF; 0 for none */
} ClsCalibrateInput;

typedef enum {
  CLS_LENS_TYPE_AUTO,
  CLS_LENS_TYPE_RECTILINEAR,
  CLS_LENS_TYPE_FISHEYE,
  CLS_LENS_TYPE_DUAL_FISHEYE, /* one input with two circles, or two inputs with one each */
} ClsLensType;

typedef struct {
  ClsLensType lens_type;
  ClsCropMode crop;
} ClsCalibrateParams;

typedef struct {
  ClsProject *project; /* its file names are the inputs' names, in the inputs' order */
  char *summary;       /* one line for the user: lens, canvas, points and their mean error */
  GPtrArray *warnings; /* of strings, a sentence or two each */
} ClsCalibration;

/* Blocks for some seconds, on all cores. The same pictures always give the same result. */
ClsCalibration *cls_calibrate (const ClsCalibrateInput *inputs, guint n_inputs,
    const ClsCalibrateParams *params, GError **error);

void cls_calibration_free (ClsCalibration *calibration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsCalibration, cls_calibration_free)
