/* Chooses the picture that a levelled rig is best shown in. */
#pragma once

#include "calibrate/model.h"

/* Turns the rig about the vertical so that what it sees is centred, and returns a panorama without
 * a crop that holds all of it at the cameras' own resolution. */
ClsPanorama cls_canvas_choose (ClsRigModel *model);
