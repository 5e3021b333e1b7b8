/* Where each camera's picture lies on the canvas: all that the blender knows of a rig.
 *
 * Coordinates are pixels, with the centre of the top left pixel at (0, 0). Those of a camera are in
 * its stream's resolution. A layout never changes, and any thread may call it. */
#pragma once

#include "base/limits.h"
#include "rig/rotation.h"

#include <glib.h>

typedef struct ClsLayout ClsLayout;

ClsLayout *cls_layout_ref (ClsLayout *layout);
void cls_layout_unref (ClsLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsLayout, cls_layout_unref)

typedef struct {
  guint width, height;
  gboolean wraps; /* the canvas's right edge continues at its left edge */
  guint n_cameras;
  guint inputs[CLS_MAX_CAMERAS]; /* the stream that each camera is in; two may share one */
} ClsCanvas;

const ClsCanvas *cls_layout_canvas (const ClsLayout *layout);

typedef struct {
  /* Smooth also past the edge of the picture and of the canvas, so that they can be interpolated;
   * NAN where the lens or the projection has no such point. */
  float x, y;
  /* Camera pixels to the edge of what the camera shows (picture, crop, masks, a lens's fold), or
   * canvas pixels to the edge of its region if that is less. Negative, or NAN, outside. */
  float inside;
} ClsMapped;

/* Maps the @n canvas points (x + i * step, y) into one camera. */
void cls_layout_map (const ClsLayout *layout, guint camera, double x, double y, double step,
    guint n, ClsMapped *out);

/* A flat map that holds all that one camera sees, whatever the output shows. It is the sphere
 * around the camera's axis, true to area, or where a homography places any camera, the whole
 * canvas. */
typedef struct {
  gboolean is_canvas;
  ClsRotation to_world; /* from the camera's rays */
  double size[2];       /* in radians, or in the canvas's own pixels */
  double scale;         /* about how many of the camera's pixels one of those is */
} ClsChart;

ClsChart cls_layout_chart (const ClsLayout *layout, guint camera);

/* Maps the point (@u, @v) of any camera's @chart, each from 0 to 1, into @camera. Regions do not
 * turn with the sphere, so they count only on the canvas. */
ClsMapped cls_layout_map_chart (
    const ClsLayout *layout, const ClsChart *chart, guint camera, double u, double v);

/* Factors for the coded (not linear) R, G and B at a camera's pixel, which undo the vignetting,
 * exposure and white balance that its rig file gives. FALSE where they are 1 for the whole camera.
 */
gboolean cls_layout_photometry (
    const ClsLayout *layout, guint camera, double x, double y, float factors[3]);
