/* A rig is where the cameras look; with the sizes of the streams and an aim it makes a layout.
 * A rig never changes, and any thread may use it. */
#pragma once

#include "rig/layout.h"
#include "rig/lens.h"
#include "rig/project.h"

typedef struct ClsRig ClsRig;

ClsRig *cls_rig_ref (ClsRig *rig);
void cls_rig_unref (ClsRig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsRig, cls_rig_unref)

/* Reads a Hugin or PTGui project or a Kalibr camchain, told apart by their content. @length may be
 * -1; @name stands in the messages. */
ClsRig *cls_rig_parse (const char *text, gssize length, const char *name, GError **error);
ClsRig *cls_rig_load (const char *path, GError **error);

ClsRig *cls_rig_new_from_project (const ClsProject *project, GError **error);

/* One camera of a rig that has no file. */
typedef struct {
  guint input;         /* the N of sink_N, below CLS_MAX_CAMERAS */
  const ClsLens *lens; /* may be NULL with a homography */
  double yaw, pitch, roll;
  const char *homography; /* nine numbers, instead of the pose; or NULL, or empty */
} ClsPlacement;

ClsRig *cls_rig_new_from_placements (const ClsPlacement *placements, guint n, GError **error);

/* Bit N is set if the rig has a camera in sink_N. A file's inputs are 0 to some count. */
guint32 cls_rig_inputs (const ClsRig *rig);

typedef struct {
  guint width, height;
} ClsSize;

/* All zero takes everything from the rig. */
typedef struct {
  ClsProjection projection;
  double fov;              /* degrees across the output's width; 0 is the rig's */
  double yaw, pitch, roll; /* where the output looks, in degrees, on top of the rig */
  ClsSize canvas;          /* the canvas's own size; one side alone keeps the rig's aspect */

  /* By input number. */
  ClsSize streams[CLS_MAX_CAMERAS];      /* 0 by 0 for one without caps yet */
  double pixel_aspects[CLS_MAX_CAMERAS]; /* width over height of a pixel; 0 is square */
  const char *regions[CLS_MAX_CAMERAS];  /* "x y width height" on the canvas; or NULL, or empty */

  ClsSize output; /* what downstream chose; 0 by 0 is the canvas's size */
} ClsLayoutParams;

/* The size to offer downstream. It does not depend on projection, fov, angles or output, so aiming
 * never renegotiates. */
gboolean cls_rig_canvas_size (
    const ClsRig *rig, const ClsLayoutParams *params, ClsSize *size, GError **error);

/* The layout keeps a reference to @rig, and nothing of @params. */
ClsLayout *cls_layout_new (ClsRig *rig, const ClsLayoutParams *params, GError **error);

/* What the user should be told although the layout works, or NULL. */
const char *cls_layout_warning (const ClsLayout *layout);
