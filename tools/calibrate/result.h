/* From a solved rig to what the user gets. */
#pragma once

#include "calibrate/model.h"

/* Levels the rig, and fills in the project, the summary and a warning of a poor fit. */
gboolean cls_result_fill (ClsCalibration *result, ClsRigModel *model, const GArray *matches,
    ClsCropMode crop, GError **error);
