/* Places the cameras in time, and finds the frames that a job covers. */
#pragma once

#include "command/cameras.h"

/* Sets the cameras' times and n_frames, by --offset or else by sound, and says what it found. */
gboolean cls_cameras_align (ClsCameras *self, const ClsOptions *options, GError **error);

/* The frames that --start and --duration ask for. */
gboolean cls_cameras_range (
    const ClsCameras *self, const ClsOptions *options, ClsFrameRange *range, GError **error);
