#include "media/sound.h"

#include <math.h>
#include <string.h>

/* Positions are samples from the recording's first frame. */
struct ClsSound {
  const ClsRecording *recording;
  ClsSoundParams params;
  const ClsChapter *chapter;
  ClsReader *reader;
  gint64 position;

  GstSample *block;
  gint64 block_start, block_end;
};

static gint64
to_samples (const ClsSound *self, gint64 time)
{
  return llround ((double) time * self->params.rate / GST_SECOND);
}

static gint64
to_time (const ClsSound *self, gint64 samples)
{
  return llround ((double) samples * GST_SECOND / self->params.rate);
}

ClsSound *
cls_sound_new (const ClsRecording *recording, const ClsSoundParams *params, gint64 time)
{
  ClsSound *self = g_new0 (ClsSound, 1);
  self->recording = recording;
  self->params = *params;
  self->chapter = cls_recording_chapter_at (recording, time);
  self->position = to_samples (self, time);
  self->block_end = G_MININT64 / 2;
  return self;
}

void
cls_sound_free (ClsSound *self)
{
  g_clear_pointer (&self->block, gst_sample_unref);
  g_clear_pointer (&self->reader, cls_reader_free);
  g_free (self);
}

static gboolean
open_chapter (ClsSound *self, GError **error)
{
  const ClsReadParams params = {CLS_READ_SOUND, self->params.rate, self->params.channels};
  gint64 skipped = to_time (self, self->position) - self->chapter->start;
  self->reader = cls_reader_open (self->chapter->path, &params, error);
  return self->reader && (skipped < GST_SECOND || cls_reader_seek (self->reader,
                                                      self->chapter->origin + skipped, error));
}

/* Leaves no block after the last. */
static gboolean
next_block (ClsSound *self, GError **error)
{
  const ClsChapter *end = self->recording->chapters + self->recording->n_chapters;
  g_clear_pointer (&self->block, gst_sample_unref);
  for (; self->chapter < end; self->chapter++) {
    gint64 time;
    if (!self->chapter->has_sound)
      continue;
    if (!self->reader && !open_chapter (self, error))
      return FALSE;
    self->block = cls_reader_next (self->reader, &time);
    if (self->block) {
      gint64 start = to_samples (self, self->chapter->start + time - self->chapter->origin);
      gsize bytes = gst_buffer_get_size (gst_sample_get_buffer (self->block));
      gboolean follows = ABS (start - self->block_end) <= to_samples (self, self->params.tolerance);
      self->block_start = follows ? self->block_end : start;
      self->block_end =
          self->block_start + (gint64) (bytes / sizeof (float) / self->params.channels);
      break;
    }
    g_clear_pointer (&self->reader, cls_reader_free);
  }
  return TRUE;
}

gboolean
cls_sound_read (ClsSound *self, float *samples, gsize n, GError **error)
{
  const gsize channels = self->params.channels, size = channels * sizeof (float);
  const gint64 first = self->position, end = first + (gint64) n;
  memset (samples, 0, n * size);
  while (self->position < end) {
    if (self->position >= self->block_end && !next_block (self, error))
      return FALSE;
    if (!self->block)
      break;
    gint64 from = MAX (self->position, self->block_start), to = MIN (end, self->block_end);
    if (from < to)
      gst_buffer_extract (gst_sample_get_buffer (self->block), (from - self->block_start) * size,
          samples + (from - first) * channels, (to - from) * size);
    self->position = MAX (self->position, to);
  }
  self->position = end;
  return TRUE;
}
