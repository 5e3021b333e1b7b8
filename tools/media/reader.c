#include "media/reader.h"

#include "base/error.h"
#include "media/decoder.h"

#include <gst/app/gstappsink.h>
#include <string.h>

/* Demuxers look key frames up by decoding time, which is ahead of the time shown. */
#define SEEK_MARGIN (250 * GST_MSECOND)
/* A stream that ends so much before its time is looked for again, so much further on. */
#define FIRST_LEAP (GST_SECOND / 2)

struct ClsReader {
  char *path;
  ClsReadParams params;
  ClsDecoder *decoder;
  GstSample *ahead;               /* read, and not handed out yet */
  gint64 time;                    /* of the sample read last */
  ClsDamageKind verdict;          /* on the same */
  gint64 reached;                 /* the latest time handed out; packets come out of order */
  gint64 lead;                    /* of our times over the demuxer's stream times */
  gint64 stamp_zero;              /* the timestamp of our time 0 */
  GstClockTime stamp_stop;        /* the first that an edit list cuts off */
  gint64 last_untold;             /* the time of a frame at the end that no sample tells */
  gboolean reorders, has_untimed; /* packets */
  gint64 end;                     /* that is expected, or 0 */
};

/* An MPEG stream need not time its last frame, which is shown as the last packet ends. */
static void
note_untimed (ClsReader *self, GstBuffer *packet)
{
  if (!GST_BUFFER_DTS_IS_VALID (packet) || !GST_BUFFER_DURATION_IS_VALID (packet))
    return;
  self->has_untimed |= !GST_BUFFER_PTS_IS_VALID (packet);
  self->reorders |= GST_BUFFER_PTS_IS_VALID (packet) && packet->pts > packet->dts;
  if (self->has_untimed && self->reorders)
    self->last_untold = (gint64) (packet->dts + packet->duration) - self->stamp_zero;
}

/* A packet without a timestamp is taken to be at the time of the one before it. */
static gboolean
note_time (ClsReader *self, GstSample *sample)
{
  const ClsFileInfo info = cls_decoder_info (self->decoder);
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstSegment *segment = gst_sample_get_segment (sample);
  GstClockTime stamp = GST_BUFFER_PTS_IS_VALID (buffer) ? buffer->pts : buffer->dts;
  guint64 time;
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (stamp))
    return TRUE;
  int sign = gst_segment_to_stream_time_full (segment, GST_FORMAT_TIME, stamp, &time);
  self->time = sign * (gint64) time;
  /* matroskademux moves its zero whenever it meets an earlier packet, of any stream. */
  if (info.is_matroska) {
    self->lead = (gint64) stamp - self->time;
    self->time = (gint64) stamp;
  }
  self->stamp_zero = (gint64) stamp - self->time;
  self->stamp_stop = segment->stop;
  note_untimed (self, buffer);
  self->verdict = cls_damage_judge (cls_decoder_damage (self->decoder), buffer);
  return stamp < segment->stop || info.still;
}

static void
read_ahead (ClsReader *self)
{
  do {
    g_clear_pointer (&self->ahead, gst_sample_unref);
    self->ahead = self->decoder ? cls_decoder_pull (self->decoder) : NULL;
  } while (self->ahead && !note_time (self, self->ahead));

  if (!self->ahead && self->decoder) {
    GstClockTime stamp =
        cls_damage_last_broken (cls_decoder_damage (self->decoder), self->stamp_stop);
    if (stamp > 0)
      self->last_untold = MAX (self->last_untold, (gint64) stamp - self->stamp_zero);
  }
}

static void
stop (ClsReader *self)
{
  g_clear_pointer (&self->ahead, gst_sample_unref);
  g_clear_pointer (&self->decoder, cls_decoder_free);
}

static gboolean
start_over (ClsReader *self, GError **error)
{
  stop (self);
  self->time = 0;
  self->decoder = cls_decoder_new (self->path, &self->params, error);
  read_ahead (self);
  if (self->ahead || !self->decoder)
    return self->ahead != NULL;

  const char *failure = cls_decoder_failure (self->decoder);
  g_autofree char *reason =
      g_strdup (failure                               ? failure
                : self->params.kind == CLS_READ_SOUND ? "none of its sound decodes"
                                                      : "none of its frames decodes");
  if (g_str_has_suffix (reason, "."))
    reason[strlen (reason) - 1] = '\0';
  return cls_fail (error, CLS_ERROR_FILE,
      "cannot read %s (%s). Is it a whole recording or picture? A copy that was cut off has to be "
      "made again, and a rare format converted to a usual one, such as H.264 in an MP4.",
      self->path, reason);
}

ClsReader *
cls_reader_open (const char *path, const ClsReadParams *params, GError **error)
{
  g_autoptr (ClsReader) self = g_new0 (ClsReader, 1);
  self->path = g_strdup (path);
  self->params = *params;
  return start_over (self, error) ? g_steal_pointer (&self) : NULL;
}

void
cls_reader_free (ClsReader *self)
{
  stop (self);
  g_free (self->path);
  g_free (self);
}

ClsFileInfo
cls_reader_info (ClsReader *self)
{
  ClsFileInfo info = cls_decoder_info (self->decoder);
  if (!gst_element_query_duration (
          cls_decoder_sink (self->decoder), GST_FORMAT_TIME, &info.duration))
    info.duration = -1;
  /* Some muxers write the time of the end, and some the length. */
  else if (info.duration <= self->lead)
    info.duration += self->lead;
  return info;
}

void
cls_reader_expect (ClsReader *self, gint64 end)
{
  self->end = end;
}

/* Leaves no sample ahead if it fails. */
static void
seek (ClsReader *self, gint64 time, GstSeekFlags flags)
{
  g_clear_pointer (&self->ahead, gst_sample_unref);
  if (gst_element_seek_simple (cls_decoder_sink (self->decoder), GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH | flags, MAX (time - self->lead, 0)))
    read_ahead (self);
}

gboolean
cls_reader_seek (ClsReader *self, gint64 time, GError **error)
{
  if (self->ahead && time < self->time + 2 * SEEK_MARGIN && time >= self->time)
    return TRUE;

  /* Without an index a demuxer goes to the time itself, and frames come from the next key frame. */
  for (gint64 margin = SEEK_MARGIN; margin == SEEK_MARGIN || margin < time; margin *= 4) {
    seek (self, time - margin, GST_SEEK_FLAG_ACCURATE);
    if (!self->ahead && !gst_app_sink_is_eos (GST_APP_SINK (cls_decoder_sink (self->decoder))))
      break;
    /* The B-frames that open a group are lost, and the key frame may get their time. */
    if (self->ahead && self->time <= time - SEEK_MARGIN / 2)
      return TRUE;
  }
  return start_over (self, error);
}

static void
pass_what_was_read (ClsReader *self)
{
  while (self->ahead && self->time <= self->reached)
    read_ahead (self);
}

/* Damage can end a demuxer for good, so a new one is sent to ever later key frames. */
static void
leap_over_damage (ClsReader *self)
{
  const gint64 reached = self->reached;
  for (gint64 leap = FIRST_LEAP; !self->ahead && reached + leap < self->end;
       leap += MAX (leap / 2, FIRST_LEAP)) {
    if (!start_over (self, NULL))
      break;
    seek (self, reached + leap, GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_AFTER);
    pass_what_was_read (self);
  }
  if (!self->ahead)
    self->end = 0;
}

GstSample *
cls_reader_next (ClsReader *self, gint64 *time)
{
  if (!self->ahead)
    read_ahead (self);
  if (!self->ahead && self->end > 0)
    leap_over_damage (self);
  *time = self->time;
  self->reached = self->ahead ? MAX (self->reached, self->time) : self->reached;
  return g_steal_pointer (&self->ahead);
}

ClsDamageKind
cls_reader_damage (ClsReader *self)
{
  return self->verdict;
}

gint64
cls_reader_last_time (ClsReader *self)
{
  return MAX (self->reached, self->last_untold);
}
