/* From a solved rig to what the user gets. */
#pragma once

#include "calibrate/model.h"

/* Levels the rig, and fills in the project and the summary. */
gboolean cls_result_fill (ClsCalibration *result, ClsRigModel *model, const GArray *matches,
    ClsCropMode crop, GError **error);
