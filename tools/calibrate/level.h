/* Turns a rig as a whole, so that its horizon is level. */
#pragma once

#include "calibrate/model.h"

/* Adds to @warnings where up and down are a guess. */
void cls_level (ClsRigModel *model, GPtrArray *warnings);
