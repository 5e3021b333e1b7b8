/* What one camera recorded: a still, a video, or a folder of chapters laid end to end.
 *
 * A recording's time is in nanoseconds from its first frame. Each chapter takes as long as its
 * frames do, whatever its container and its sound say, so that joins do not add up to a shift. */
#pragma once

#include "media/reader.h"

typedef struct {
  char *path;
  gint64 origin;        /* the stream time of its first frame */
  gint64 start, length; /* in the recording's time */
  guint sound_tracks;
} ClsChapter;

typedef struct {
  char *path;
  ClsFileInfo info; /* of the first chapter; the sound is the first that any chapter has */
  int fps_n, fps_d;
  gint64 length;
  gint64 key_interval; /* about how much a seek has to decode */
  guint n_chapters;
  ClsChapter *chapters;
  GPtrArray *warnings; /* of strings */
} ClsRecording;

/* Reads the start and the end of each chapter, and decodes nothing. */
ClsRecording *cls_recording_open (const char *path, GError **error);
void cls_recording_free (ClsRecording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsRecording, cls_recording_free)

/* The chapter that holds @time; outside the recording, the first or the last. */
const ClsChapter *cls_recording_chapter_at (const ClsRecording *self, gint64 time);

/* How long @frames frames take. */
gint64 cls_recording_span (const ClsRecording *self, guint64 frames);

/* @time, put on the grid of frames if it is only off by a container's rounding. */
gint64 cls_recording_snap (const ClsRecording *self, gint64 time);
