/* The outline of a mask, and how far a point is from it. */
#pragma once

#include <glib.h>

typedef struct ClsPolygon ClsPolygon;

/* @points are x, y, x, y, ... Free the result with g_free(). */
ClsPolygon *cls_polygon_new (const double *points, guint n_points);

/* The distance to the outline, negative where the outline winds around the point; or @limit, if
 * that is less. */
double cls_polygon_distance (const ClsPolygon *self, const double point[2], double limit);
