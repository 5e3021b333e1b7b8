/* One camera of a rig, whichever file it came from, and the rig that holds them. */
#pragma once

#include "rig/optics.h"
#include "rig/polygon.h"
#include "rig/rig.h"

typedef enum {
  CLS_CAMERA_IMAGE,      /* of a project */
  CLS_CAMERA_POSED,      /* a lens that points somewhere */
  CLS_CAMERA_HOMOGRAPHY, /* a lens that is laid on the canvas itself */
} ClsCameraKind;

typedef struct {
  ClsCameraKind kind;
  guint input;
  ClsSize size; /* of the picture that was calibrated; 0 by 0 where it is the stream's */

  ClsImage image; /* without its name */
  ClsOptics optics;
  double gain[3]; /* of light, for R, G and B */

  ClsLens lens;
  /* To the lens's axes: from a ray of the world or, with a homography, from a canvas's (x, y, 1).
   */
  ClsRotation to_lens;
} ClsCamera;

typedef struct {
  ClsPolygon *outline;
  guint owner;    /* the camera in whose pixels it is drawn; an exclusion is in each one's own */
  guint32 hidden; /* a bit for each camera that does not show what it encloses */
  gboolean includes;
} ClsRigMask;

struct ClsRig {
  ClsCamera cameras[CLS_MAX_CAMERAS];
  guint n_cameras;
  guint32 inputs;
  GArray *masks;        /* of ClsRigMask */
  ClsPanorama panorama; /* of width 0 where there is no project */
};

ClsRig *cls_rig_new (void);

/* Adds a camera whose @lens sees the world's rays through @to_lens. */
ClsCamera *cls_rig_add_lens (
    ClsRig *rig, guint input, const ClsLens *lens, const ClsRotation *to_lens);

/* Finds the pixel of a picture of @size that shows @point: a ray, or a place on the canvas. Returns
 * its distance to the edge of the picture, the crop or the lens; negative or NAN outside. */
double cls_camera_project (
    const ClsCamera *self, ClsSize size, const double point[3], double pixel[2]);

/* The size that the camera's pixels count in, given that of its @stream, which may be unknown. */
ClsSize cls_camera_size (const ClsCamera *self, ClsSize stream);

/* As cls_layout_photometry(), at a pixel of the calibrated picture. */
gboolean cls_camera_photometry (const ClsCamera *self, const double pixel[2], float factors[3]);
