/* Calibrates from frames that the cameras took at the same moments. */
#pragma once

#include "command/cameras.h"

/* Samples @range, and says what was found. If @frames is not NULL, it gets one GstSample of each
 * camera, all from one moment. */
ClsProject *cls_sample_and_calibrate (const ClsCameras *cameras, ClsFrameRange range,
    const ClsOptions *options, GPtrArray *frames, GError **error);
