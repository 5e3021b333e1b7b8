/* Puts one camera of a rig on the canvas. */
#pragma once

#include "blend/coverage.h"

typedef struct ClsWarp ClsWarp;

/* The coverage outlives the warp. */
ClsWarp *cls_warp_new (const ClsContext *context, const ClsCoverage *coverage, GError **error);
void cls_warp_free (ClsWarp *self);

/* Chooses the work: @kinds has 1 + the kind of its job for each tile of the canvas that is wanted.
 * Tiles of @blank, which may be NULL, are made black. */
gboolean cls_warp_choose (
    ClsWarp *self, const ClsTiles *kinds, const ClsTiles *blank, GError **error);

/* @bits, from @bits_start on, is the bitmap of what the camera sees. */
gboolean cls_warp_run (ClsWarp *self, const ClsFrame *input, cl_mem bits, gint bits_start,
    ClsFrame *output, ClsFrame *aside, GError **error);
