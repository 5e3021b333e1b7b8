/* The cameras of a calibration file. */
#pragma once

#include "rig/lens.h"
#include "rig/tree.h"

/* Reads one of the camN maps of a Kalibr camchain. */
gboolean cls_lens_read_kalibr (
    ClsLens *lens, const ClsTree *tree, const ClsNode *camera, GError **error);
