/* Solves the gains of all cameras at once, on the device, into the context's buffers. */
#pragma once

#include "blend/probes.h"

typedef struct ClsExposure ClsExposure;

ClsExposure *cls_exposure_new (const ClsContext *context, const ClsProbes *probes, GError **error);
void cls_exposure_free (ClsExposure *self);

/* Both go by camera. A camera may be without a frame. */
gboolean cls_exposure_run (
    ClsExposure *self, const ClsFrame *const *frames, const ClsPlace *places, GError **error);
