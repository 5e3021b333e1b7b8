#include "media/sound.h"

#include "media/conversion.h"

#include <math.h>
#include <string.h>

/* Silence that is no loss: within a chapter, and where a camera's sound starts or ends. */
#define JITTER (60 * GST_MSECOND)
#define LOOSE_END (GST_SECOND / 2)

/* Positions are samples from the recording's first frame. */
typedef struct {
  const ClsRecording *recording;
  ClsSoundParams params;
  guint index;
  const ClsChapter *chapter;
  ClsReader *reader;
  gint64 position;

  GstSample *block;
  gint64 block_start, block_end;
} Track;

struct ClsSound {
  guint channels, n_tracks;
  Track tracks[];
};

static gint64
to_samples (const Track *self, gint64 time)
{
  return llround ((double) time * self->params.rate / GST_SECOND);
}

static gint64
to_time (const Track *self, gint64 samples)
{
  return llround ((double) samples * GST_SECOND / self->params.rate);
}

static gboolean
open_chapter (Track *self, GError **error)
{
  const ClsReadParams params = {
      CLS_READ_SOUND, self->params.rate, self->params.channels, self->index};
  gint64 skipped = to_time (self, self->position) - self->chapter->start;
  self->reader = cls_reader_open (self->chapter->path, &params, error);
  if (!self->reader)
    return FALSE;
  cls_reader_expect (self->reader, self->chapter->origin + self->chapter->length);
  return skipped < GST_SECOND ||
         cls_reader_seek (self->reader, self->chapter->origin + skipped, error);
}

static void
note_silence (const Track *self, gint64 from, gint64 to, gint64 harmless)
{
  if (to - from > harmless)
    cls_losses_add (self->params.losses, from, to);
}

/* Leaves no block after the last. */
static gboolean
next_block (Track *self, GError **error)
{
  const ClsChapter *end = self->recording->chapters + self->recording->n_chapters;
  const gint64 heard = to_time (self, MAX (self->position, 0));
  gint64 harmless = self->block ? JITTER : LOOSE_END;
  if (self->chapter == end)
    return TRUE;

  g_clear_pointer (&self->block, gst_sample_unref);
  for (; self->chapter < end; self->chapter++) {
    gint64 time;
    if (self->index >= self->chapter->sound_tracks)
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
      note_silence (self, heard, to_time (self, self->block_start), harmless);
      return TRUE;
    }
    g_clear_pointer (&self->reader, cls_reader_free);
    harmless = LOOSE_END;
  }
  note_silence (self, heard, self->recording->length, LOOSE_END);
  return TRUE;
}

static gboolean
read_track (Track *self, float *samples, gsize n, GError **error)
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

ClsSound *
cls_sound_new (const ClsRecording *recording, const ClsSoundParams *params, gint64 time)
{
  const guint n = MAX (recording->info.sound.tracks, 1);
  ClsSound *self = g_malloc (sizeof (ClsSound) + n * sizeof (Track));
  self->channels = params->channels;
  self->n_tracks = n;
  for (guint i = 0; i < n; i++) {
    Track *track = &self->tracks[i];
    *track = (Track){.recording = recording,
        .params = *params,
        .index = i,
        .chapter = cls_recording_chapter_at (recording, time),
        .block_end = G_MININT64 / 2};
    track->params.channels = n > 1 ? 1 : params->channels;
    track->position = to_samples (track, time);
  }
  return self;
}

void
cls_sound_free (ClsSound *self)
{
  for (guint i = 0; i < self->n_tracks; i++) {
    g_clear_pointer (&self->tracks[i].block, gst_sample_unref);
    g_clear_pointer (&self->tracks[i].reader, cls_reader_free);
  }
  g_free (self);
}

gboolean
cls_sound_read (ClsSound *self, float *samples, gsize n, GError **error)
{
  if (self->n_tracks == 1)
    return read_track (self->tracks, samples, n, error);

  g_autofree float *mono = g_new (float, n + 1);
  memset (samples, 0, n * self->channels * sizeof (float));
  for (guint track = 0; track < self->n_tracks; track++) {
    if (!read_track (&self->tracks[track], mono, n, error))
      return FALSE;
    for (guint channel = 0; channel < self->channels; channel++) {
      float share = cls_conversion_share (track, self->n_tracks, channel, self->channels);
      for (gsize i = 0; i < n; i++)
        samples[i * self->channels + channel] += share * mono[i];
    }
  }
  return TRUE;
}

guint
cls_sound_usual_channels (const ClsSoundInfo *sound)
{
  return sound->channels == 1 || sound->channels == 6 ? sound->channels : 2;
}
