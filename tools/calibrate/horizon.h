/* Finds which way is down from the scene itself. The two lenses of a 360° camera say nothing about
 * its tilt, but they see the whole skyline and everything that stands upright. */
#pragma once

#include "calibrate/model.h"

/* In the world of a rig that is level by its cameras. FALSE unless all moments clearly agree. */
gboolean cls_horizon_find (const ClsRigModel *model, double down[3]);
