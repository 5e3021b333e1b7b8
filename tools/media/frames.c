#include "media/frames.h"

/* A time half way between two frames always goes to the earlier, however it was rounded. */
#define TIE (10 * GST_USECOND)
/* Frames that may fail to decode at a chapter's end, as in the last packets of a cut-off file. */
#define LOST_AT_END 8
/* Cameras leave out a frame or two by themselves, but not so many. */
#define LONG_PAUSE (GST_SECOND / 4)

struct ClsFrames {
  const ClsRecording *recording;
  ClsLosses *losses;
  const ClsChapter *chapter;
  ClsReader *reader;
  GstSample *shown, *next;
  gint64 next_time; /* from the chapter's start; after its end, of its last frame */
};

ClsFrames *
cls_frames_new (const ClsRecording *recording, ClsLosses *losses)
{
  ClsFrames *self = g_new0 (ClsFrames, 1);
  self->recording = recording;
  self->losses = losses;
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

/* The frame that is shown was to last until @due. */
static void
note_losses (ClsFrames *self, gint64 due)
{
  const gint64 start = self->chapter->start, frame = cls_recording_span (self->recording, 1);
  const gint64 next = self->next ? self->next_time : self->chapter->length, pause = next - due;
  ClsDamageKind damage = self->next ? cls_reader_damage (self->reader) : CLS_DAMAGE_NONE;
  gint64 harmless = damage ? 0 : self->next ? LONG_PAUSE : LOST_AT_END * frame;
  if (self->shown && pause > MAX (harmless, frame / 2))
    cls_losses_add (self->losses, start + due, start + next);
  if (damage == CLS_DAMAGE_HERE)
    cls_losses_add (self->losses, start + next, start + next + frame);
}

static void
advance (ClsFrames *self)
{
  gint64 time, due = self->next_time + cls_recording_span (self->recording, 1);
  g_clear_pointer (&self->shown, gst_sample_unref);
  self->shown = self->next;
  self->next =
      self->shown && self->recording->info.still ? NULL : cls_reader_next (self->reader, &time);
  if (self->next)
    self->next_time = cls_recording_snap (self->recording, time - self->chapter->origin);
  note_losses (self, due);
}

static gboolean
open_chapter (ClsFrames *self, const ClsChapter *chapter, gint64 time, GError **error)
{
  const ClsReadParams params = {.kind = CLS_READ_PICTURES};
  close_chapter (self);
  self->reader = cls_reader_open (chapter->path, &params, error);
  if (!self->reader || !cls_reader_seek (self->reader, chapter->origin + time + 2 * TIE, error))
    return FALSE;
  cls_reader_expect (self->reader, chapter->origin + chapter->length);
  self->chapter = chapter;
  advance (self);
  /* The first frames do not decode, so the first that does stands in for them. */
  if (self->next && self->next_time > time + LONG_PAUSE)
    cls_losses_add (self->losses, chapter->start, chapter->start + self->next_time);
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
  return self->shown;
}
