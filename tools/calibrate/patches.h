/* Matches by correlation, near where a rough rig expects them. Both cameras are resampled to one
 * small flat view first, so this works at the rim of a fisheye and on grass, where features fail.
 */
#pragma once

#include "calibrate/model.h"

#define CLS_MAX_REACH 20

typedef struct {
  guint camera[2];
  guint moment;
  double ray[3]; /* where in the world to look */
} ClsPatchProbe;

/* Appends to @matches those of the ClsPatchProbes in @probes that have one clear answer within
 * @reach pixels of the cameras' pictures. */
void cls_patches_match (
    const ClsRigModel *model, const GArray *probes, guint reach, GArray *matches);

/* Appends about @count ClsPatchProbes, spread over the moments and the overlap of the two cameras.
 */
void cls_patch_probes_spread (
    const ClsRigModel *model, const guint camera[2], guint count, GArray *probes);
