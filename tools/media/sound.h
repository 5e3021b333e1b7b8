/* A recording's sound on the time of its frames, across its chapters, with silence where it has
 * none. */
#pragma once

#include "media/losses.h"

typedef struct {
  guint rate, channels;
  /* The sound runs on unbroken until its timestamps are this far off. */
  gint64 tolerance;
  ClsLosses *losses; /* may be NULL */
} ClsSoundParams;

typedef struct ClsSound ClsSound;

/* Starts at @time, which may lie outside the recording. @recording must outlive the result. */
ClsSound *cls_sound_new (const ClsRecording *recording, const ClsSoundParams *params, gint64 time);
void cls_sound_free (ClsSound *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsSound, cls_sound_free)

/* Gives the next @n samples of each channel, interleaved. */
gboolean cls_sound_read (ClsSound *self, float *samples, gsize n, GError **error);

/* Mono, stereo and 5.1 have one usual order of channels. Anything else becomes stereo. */
guint cls_sound_usual_channels (const ClsSoundInfo *sound);
