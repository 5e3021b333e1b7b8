/* A seam that may move has far more room than the pyramid reaches from where it is. This finds, for
 * each frame and on the device, the tiles that it does reach, so that the others cost nothing. */
#pragma once

#include "blend/tiles.h"

/* Read-only for callers. */
typedef struct {
  const ClsContext *context;
  ClsStampGrid now;
  cl_mem stamps;
  cl_mem tiles, sides;
  gint n_tiles, radius;
  ClsKernel *kernel;
} ClsStamper;

/* Whether that saves more than it costs. @meetings and @compared are the window's tiles that the
 * seam can come to, and those that the pyramid then needs. */
gboolean cls_stamper_pays (
    const ClsContext *context, const ClsTiles *meetings, const ClsTiles *compared);

/* A mark of @meetings is 1 + the pictures that see some pixel of the tile alone. */
ClsStamper *cls_stamper_new (
    const ClsContext *context, const ClsTiles *meetings, guint levels, GError **error);
void cls_stamper_free (ClsStamper *self);

/* Starts a frame, and sets @info's stamp_grid. */
void cls_stamper_advance (ClsStamper *self, ClsJoinInfo *info);
gboolean cls_stamper_run (
    ClsStamper *self, const ClsJoinInfo *info, cl_mem path, cl_mem field, GError **error);
