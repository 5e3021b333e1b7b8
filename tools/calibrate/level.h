/* Turns a rig as a whole, so that its horizon is level. */
#pragma once

#include "calibrate/model.h"

void cls_level (ClsRigModel *model);

/* Turns every camera by @turn, which is given in the world. */
void cls_model_turn (ClsRigModel *model, const ClsRotation *turn);
