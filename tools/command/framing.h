/* The rig of a job, with the user's aim and crop. */
#pragma once

#include "command/cameras.h"

typedef struct {
  ClsRig *rig;
  ClsProject *project;    /* NULL while the rig is the file of --rig, as it is */
  ClsLayoutParams params; /* with the aim that is left for the element */
  ClsSize size;
} ClsFraming;

/* Takes @project, which a calibration made; for NULL it reads --rig. */
gboolean cls_framing_init (ClsFraming *self, ClsProject *project, const ClsCameras *cameras,
    const ClsOptions *options, GError **error);
void cls_framing_clear (ClsFraming *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsFraming, cls_framing_clear)

/* Whether an output of @size is a full equirectangular sphere. */
gboolean cls_framing_is_sphere (const ClsFraming *self, ClsSize size);
