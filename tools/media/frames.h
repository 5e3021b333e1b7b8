/* A recording's frames by time, across its chapters. */
#pragma once

#include "media/losses.h"

typedef struct ClsFrames ClsFrames;

/* @recording must outlive the result, and so must @losses, which may be NULL. */
ClsFrames *cls_frames_new (const ClsRecording *recording, ClsLosses *losses);
void cls_frames_free (ClsFrames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsFrames, cls_frames_free)

/* The frame nearest to @time, or where frames are missing the last before it. @time never goes
 * back. The sample belongs to @self, until the next call. */
GstSample *cls_frames_at (ClsFrames *self, gint64 time, GError **error);
