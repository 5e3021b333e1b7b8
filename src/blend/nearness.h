/* A seam that may move has far more room than the pyramid reaches from where it is. This finds, for
 * each frame and on the device, the tiles that it does reach, so that the others cost nothing. */
#pragma once

#include "blend/tiles.h"

/* Read-only for callers. */
typedef struct {
  const ClsContext *context;
  ClsNearness now;
  cl_mem stamps;
  cl_mem tiles, sides;
  gint n_tiles, radius;
  ClsKernel *kernel;
} ClsNearMap;

/* Whether that saves more than it costs. @meetings and @compared are the window's tiles that the
 * seam can come to, and those that the pyramid then needs. */
gboolean cls_near_map_pays (
    const ClsContext *context, const ClsTiles *meetings, const ClsTiles *compared);

/* A mark of @meetings is 1 + the pictures that see some pixel of the tile alone. */
ClsNearMap *cls_near_map_new (
    const ClsContext *context, const ClsTiles *meetings, guint levels, GError **error);
void cls_near_map_free (ClsNearMap *self);

/* Starts a frame, and sets @info's nearness. */
void cls_near_map_advance (ClsNearMap *self, ClsJoinInfo *info);
gboolean cls_near_map_run (
    ClsNearMap *self, const ClsJoinInfo *info, cl_mem path, cl_mem field, GError **error);
