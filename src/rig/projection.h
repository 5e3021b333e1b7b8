/* Ways to flatten the sphere of directions, for lenses and canvases alike.
 *
 * A ray is (x right, y down, z ahead), of any length. A plane point is (u right, v down), about a
 * radian a unit near the axis. */
#pragma once

#include <glib.h>

typedef enum {
  CLS_PROJECTION_AUTO, /* the rig's own; it has no row */
  CLS_PROJECTION_RECTILINEAR,
  CLS_PROJECTION_CYLINDRICAL,
  CLS_PROJECTION_EQUIRECTANGULAR,
  CLS_PROJECTION_STEREOGRAPHIC,
  CLS_PROJECTION_PANINI,
  CLS_PROJECTION_FISHEYE, /* equidistant */
  CLS_PROJECTION_EQUISOLID,
  CLS_PROJECTION_ORTHOGRAPHIC,
  CLS_PROJECTION_THOBY,
  CLS_PROJECTION_MERCATOR,
  CLS_PROJECTION_MILLER,
  CLS_PROJECTION_HUGIN_PANINI, /* what Hugin calls Panini: stretched towards top and bottom */
  CLS_PROJECTION_GENERAL_PANINI,
  CLS_N_PROJECTIONS,
} ClsProjection;

typedef struct {
  const char *name; /* as a property's value */
  int pto_canvas;   /* f on a project's p line */
  int pto_lens;     /* f on an i line, or -1 */
  double max_fov;   /* of a canvas, in degrees */
  double fold;      /* radians from the axis where a lens of this kind ends; 0 for no such circle */
  gboolean turns;   /* u is the longitude, so a whole turn wraps */
  gboolean keeps_upright; /* verticals stay vertical, and a view is moved up or down by its crop */
  /* These give NAN where there is no such point. @shape is read by the general Panini alone. */
  double (*spread) (const double shape[3], double angle); /* u at that angle along the horizon */
  void (*to_plane) (const double shape[3], const double ray[3], double plane[2]);
  void (*to_ray) (const double shape[3], const double plane[2], double ray[3]);
} ClsProjectionInfo;

const ClsProjectionInfo *cls_projection_info (ClsProjection projection);

/* Pixels a plane unit, where @width pixels span @fov degrees; NAN if they cannot. */
double cls_projection_scale (
    ClsProjection projection, const double shape[3], double width, double fov);

/* The widest canvas, in degrees. */
double cls_projection_max_fov (ClsProjection projection, const double shape[3]);
