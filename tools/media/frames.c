#include "media/frames.h"

#include "base/error.h"

/* A time half way between two frames always goes to the earlier, however it was rounded. */
#define TIE (10 * GST_USECOND)
/* Frames that may fail to decode at a chapter's end, as in the last packets of a cut-off file. */
#define LOST_AT_END 8

struct ClsFrames {
  const ClsRecording *recording;
  const ClsChapter *chapter;
  ClsReader *reader;
  GstSample *shown, *next;
  gint64 next_time; /* from the chapter's start; after its end, of its last frame */
};

ClsFrames *
cls_frames_new (const ClsRecording *recording)
{
  ClsFrames *self = g_new0 (ClsFrames, 1);
  self->recording = recording;
  return self;
}

static void
close_chapter (ClsFrames *self)
{
  g_clear_pointer (&self->shown, gst_sample_unref);
  g_clear_pointer (&self->next, gst_sample_unref);
  g_clear_pointer (&self->reader, cls_reader_free);
  self->chapter = NULL;
}

void
cls_frames_free (ClsFrames *self)
{
  close_chapter (self);
  g_free (self);
}

static void
advance (ClsFrames *self)
{
  gint64 time;
  g_clear_pointer (&self->shown, gst_sample_unref);
  self->shown = self->next;
  self->next =
      self->shown && self->recording->info.still ? NULL : cls_reader_next (self->reader, &time);
  if (self->next)
    self->next_time = cls_recording_snap (self->recording, time - self->chapter->origin);
}

static gboolean
open_chapter (ClsFrames *self, const ClsChapter *chapter, gint64 time, GError **error)
{
  const ClsReadParams params = {.kind = CLS_READ_PICTURES};
  close_chapter (self);
  self->reader = cls_reader_open (chapter->path, &params, error);
  if (!self->reader || !cls_reader_seek (self->reader, chapter->origin + time + 2 * TIE, error))
    return FALSE;
  self->chapter = chapter;
  advance (self);
  return TRUE;
}

GstSample *
cls_frames_at (ClsFrames *self, gint64 time, GError **error)
{
  const ClsRecording *recording = self->recording;
  time = CLAMP (time + cls_recording_span (recording, 1) / 2 - TIE, 0, recording->length - 1);
  const ClsChapter *chapter = cls_recording_chapter_at (recording, time);
  time -= chapter->start;

  gboolean far = self->next && time > self->next_time + recording->key_interval + GST_SECOND;
  if ((chapter != self->chapter || far) && !open_chapter (self, chapter, time, error))
    return NULL;
  while (self->next && (!self->shown || self->next_time <= time))
    advance (self);

  if (!self->next && time > self->next_time + cls_recording_span (recording, LOST_AT_END)) {
    cls_fail (error, CLS_ERROR_FILE,
        "%s is damaged after %.1f seconds. Copy it again, or end before that with --duration.",
        chapter->path, (double) self->next_time / GST_SECOND);
    return NULL;
  }
  return self->shown;
}
