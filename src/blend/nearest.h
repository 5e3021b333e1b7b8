/* For each corner of the canvas's tiles, the nearest of a set of points. */
#pragma once

#include "blend/tiles.h"

typedef struct {
  float dx, dy; /* from the corner to the point; infinite where there is none */
  gint id;
} ClsNear;

typedef struct {
  gint columns, rows; /* of corners */
  gint wrap;          /* the width of a canvas that wraps, else 0 */
  ClsNear *at;
} ClsNearest;

#define CLS_NEAR(nearest, column, row) \
  (&(nearest)->at[(gsize) (row) * (nearest)->columns + (column)])

ClsNearest *cls_nearest_new (const ClsTiles *canvas, gboolean wraps);
void cls_nearest_free (ClsNearest *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsNearest, cls_nearest_free)

/* Offers a point to the four corners of a tile. */
void cls_nearest_offer (ClsNearest *self, gint column, gint row, float x, float y, gint id);
/* Hands the points on to all other corners. */
void cls_nearest_spread (ClsNearest *self);
float cls_near_distance (const ClsNear *near);
