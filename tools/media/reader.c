#include "media/reader.h"

#include "base/error.h"
#include "media/colours.h"

#include <gst/app/gstappsink.h>
#include <gst/pbutils/pbutils.h>
#include <gst/video/video.h>

#define POLL (20 * GST_MSECOND)
/* Samples still arrive after a demuxer's error. Its end of stream follows them, but not every
 * element sends one. */
#define PATIENCE_AFTER_ERROR (5 * GST_SECOND)
/* decodebin waits for good on a stream of which nothing decodes. */
#define STALL (15 * GST_SECOND)
/* Demuxers look key frames up by decoding time, which is ahead of the time shown. */
#define SEEK_MARGIN (250 * GST_MSECOND)

/* Values of decodebin's GstAutoplugSelectResult, which has no public header. */
enum { AUTOPLUG_TRY, AUTOPLUG_EXPOSE };

struct ClsReader {
  char *path;
  ClsReadParams params;
  GstElement *pipeline, *sink;

  GMutex lock; /* for what the streaming threads write: info and tail */
  ClsFileInfo info;
  GstElement *tail; /* the pipeline owns it */

  GstSample *ahead; /* read, and not handed out yet */
  gint64 time;      /* of the sample read last */
  char *failure;
  gint reads; /* from the file; atomic */
};

static gboolean
is_sound (GstCaps *caps)
{
  return g_str_has_prefix (gst_structure_get_name (gst_caps_get_structure (caps, 0)), "audio/");
}

static gboolean
is_picture (GstCaps *caps)
{
  const char *name = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  return g_str_has_prefix (name, "video/") || g_str_has_prefix (name, "image/");
}

static gboolean
is_wanted (ClsReader *self, GstCaps *caps)
{
  return self->params.kind == CLS_READ_SOUND ? is_sound (caps) : is_picture (caps);
}

static int
on_autoplug_select (
    GstElement *bin, GstPad *pad, GstCaps *caps, GstElementFactory *factory, ClsReader *self)
{
  gboolean decodes = gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_DECODER);
  gboolean needed = self->params.kind != CLS_READ_PACKETS && is_wanted (self, caps);
  return decodes && !needed ? AUTOPLUG_EXPOSE : AUTOPLUG_TRY;
}

static void
on_have_type (GstElement *typefind, guint probability, GstCaps *caps, ClsReader *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  self->info.still =
      g_str_has_prefix (gst_structure_get_name (gst_caps_get_structure (caps, 0)), "image/");
}

static char *
describe_sound (const ClsReadParams *params, const GstStructure *fields)
{
  /* Channels without positions cannot be mixed down, so they get the first few. */
  int channels = 0;
  guint64 mask = 0;
  gst_structure_get_int (fields, "channels", &channels);
  gst_structure_get (fields, "channel-mask", GST_TYPE_BITMASK, &mask, NULL);
  g_autofree char *placing =
      channels > 2 && channels < 64 && mask == 0
          ? g_strdup_printf ("capssetter caps=\"audio/x-raw, channel-mask=(bitmask)0x%llx\" !",
                (1ull << channels) - 1)
          : g_strdup ("");
  return g_strdup_printf ("%s audioconvert ! audioresample ! capsfilter caps=\"audio/x-raw, "
                          "format=%s, layout=interleaved, rate=%u, channels=%u\"",
      placing, G_BYTE_ORDER == G_LITTLE_ENDIAN ? "F32LE" : "F32BE", params->rate, params->channels);
}

static char *
describe_pictures (GstCaps *caps, gboolean still)
{
  GstVideoInfo info;
  gboolean known = gst_caps_is_fixed (caps) && gst_video_info_from_caps (&info, caps);
  /* Left to itself, videoconvert gives up bits to keep 4:2:2. */
  gboolean deep = known && !still && GST_VIDEO_INFO_COMP_DEPTH (&info, 0) > 8;
  return g_strdup_printf ("%s videoconvert n-threads=0 ! capsfilter caps=\"%s\"",
      known && GST_VIDEO_INFO_IS_INTERLACED (&info) ? "deinterlace fields=top !" : "",
      deep ? "video/x-raw, format={ I420_10LE, P010_10LE }" : CLS_READER_PICTURE_CAPS);
}

/* Puts what a stream of @caps needs between @pad and the sink. */
static void
link_tail (ClsReader *self, GstPad *pad, GstCaps *caps)
{
  g_autofree char *description = NULL;
  if (self->params.kind == CLS_READ_SOUND)
    description = describe_sound (&self->params, gst_caps_get_structure (caps, 0));
  else if (self->params.kind == CLS_READ_PICTURES)
    description = describe_pictures (caps, self->info.still);
  self->tail = gst_parse_bin_from_description_full (
      description ? description : "identity", TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  if (!self->tail)
    return;

  g_autoptr (GstPad) sink = gst_element_get_static_pad (self->tail, "sink");
  gst_bin_add (GST_BIN (self->pipeline), self->tail);
  gst_element_link (self->tail, self->sink);
  gst_element_sync_state_with_parent (self->tail);
  gst_pad_link (pad, sink);
}

static void
on_pad_added (GstElement *bin, GstPad *pad, ClsReader *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  if (!caps)
    return;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  if (is_sound (caps) && !self->info.sound_rate) {
    int rate = 48000, channels = 2;
    gst_structure_get_int (fields, "rate", &rate);
    gst_structure_get_int (fields, "channels", &channels);
    self->info.sound_rate = MIN (rate, 48000);
    self->info.sound_channels = channels;
  }
  /* An image/ stream beside a video is a thumbnail. */
  self->info.picture_streams += g_str_has_prefix (gst_structure_get_name (fields), "video/");

  if (!self->tail && is_wanted (self, caps))
    link_tail (self, pad, caps);
}

static void
on_no_more_pads (GstElement *bin, ClsReader *self)
{
  g_mutex_lock (&self->lock);
  gboolean linked = self->tail != NULL;
  g_mutex_unlock (&self->lock);
  if (!linked)
    GST_ELEMENT_ERROR (bin, STREAM, WRONG_TYPE,
        ("it has no %s that can be decoded",
            self->params.kind == CLS_READ_SOUND ? "sound" : "video"),
        (NULL));
}

static void
note_rotation (ClsReader *self, GstEvent *event)
{
  GstTagList *tags;
  GstVideoOrientationMethod method;
  gst_event_parse_tag (event, &tags);
  if (gst_video_orientation_from_tag (tags, &method) && method <= GST_VIDEO_ORIENTATION_90L) {
    G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
    self->info.rotation = 90 * method;
  }
}

static GstPadProbeReturn
on_sink_traffic (GstPad *pad, GstPadProbeInfo *info, gpointer self)
{
  if (GST_IS_EVENT (info->data) && GST_EVENT_TYPE (info->data) == GST_EVENT_TAG)
    note_rotation (self, info->data);
  /* Without this a decoder copies each frame to take its padding off. */
  if (GST_IS_QUERY (info->data) && GST_QUERY_TYPE (info->data) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_meta (info->data, GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
  }
  return GST_PAD_PROBE_OK;
}

/* Keeps the first reason on the bus. TRUE if there was an error. */
static gboolean
read_bus (ClsReader *self)
{
  gboolean failed = FALSE;
  GstMessage *message;
  while ((message = gst_bus_pop_filtered (
              GST_ELEMENT_BUS (self->pipeline), GST_MESSAGE_ERROR | GST_MESSAGE_ELEMENT))) {
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      g_autoptr (GError) error = NULL;
      gst_message_parse_error (message, &error, NULL);
      if (!self->failure)
        self->failure = g_strdup (error->message);
      failed = TRUE;
    } else if (gst_is_missing_plugin_message (message) && !self->failure) {
      g_autofree char *missing = gst_missing_plugin_message_get_description (message);
      if (!strstr (missing, "meta/"))
        self->failure = g_strdup_printf (
            "GStreamer has no %s; its libav and bad plugins have the usual ones", missing);
    }
    gst_message_unref (message);
  }
  return failed;
}

/* A packet without a timestamp is taken to be at the time of the one before it. */
static gboolean
note_time (ClsReader *self, GstSample *sample)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstSegment *segment = gst_sample_get_segment (sample);
  GstClockTime stamp = GST_BUFFER_PTS_IS_VALID (buffer) ? buffer->pts : buffer->dts;
  guint64 time;
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (stamp))
    return TRUE;
  int sign = gst_segment_to_stream_time_full (segment, GST_FORMAT_TIME, stamp, &time);
  self->time = sign * (gint64) time;
  return stamp < segment->stop || self->info.still;
}

static GstPadProbeReturn
count_read (GstPad *pad, GstPadProbeInfo *info, gpointer reads)
{
  g_atomic_int_inc ((gint *) reads);
  return GST_PAD_PROBE_OK;
}

/* Gives up when neither the file nor the sink has moved for a while: @patience after an error. */
static GstSample *
pull (ClsReader *self, GstClockTime patience)
{
  GstAppSink *sink = GST_APP_SINK (self->sink);
  GstClockTime limit = STALL;
  gint reads = 0;
  for (GstClockTime idle = 0; idle < limit; idle += POLL) {
    GstSample *sample = gst_app_sink_try_pull_sample (sink, POLL);
    if (sample && note_time (self, sample))
      return sample;
    if (sample || reads != g_atomic_int_get (&self->reads))
      idle = 0;
    reads = g_atomic_int_get (&self->reads);
    g_clear_pointer (&sample, gst_sample_unref);
    if (read_bus (self))
      limit = patience;
    if (gst_app_sink_is_eos (sink))
      break;
  }
  return NULL;
}

static void
stop (ClsReader *self)
{
  g_clear_pointer (&self->ahead, gst_sample_unref);
  gst_element_set_state (self->sink, GST_STATE_NULL);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
}

static gboolean
start (ClsReader *self, GError **error)
{
  self->time = 0;
  if (self->tail)
    gst_bin_remove (GST_BIN (self->pipeline), g_steal_pointer (&self->tail));
  self->info = (ClsFileInfo){0};
  /* The sink plays before any data flows: once it waits with a full queue, it holds a lock that the
   * change to PLAYING needs. The rest runs in PAUSED, as there is no clock to follow. */
  gst_element_set_locked_state (self->sink, TRUE);
  gst_element_set_state (self->sink, GST_STATE_PLAYING);
  if (gst_element_set_state (self->pipeline, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE)
    self->ahead = pull (self, 5 * POLL);
  if (self->ahead)
    return TRUE;

  read_bus (self);
  g_autofree char *reason =
      g_strdup (self->failure                         ? self->failure
                : self->params.kind == CLS_READ_SOUND ? "none of its sound decodes"
                                                      : "none of its frames decodes");
  if (g_str_has_suffix (reason, "."))
    reason[strlen (reason) - 1] = '\0';
  return cls_fail (error, CLS_ERROR_FILE,
      "cannot read %s (%s). Is it a whole recording or picture? A copy that was cut off has to be "
      "made again.",
      self->path, reason);
}

ClsReader *
cls_reader_open (const char *path, const ClsReadParams *params, GError **error)
{
  g_autoptr (ClsReader) self = g_new0 (ClsReader, 1);
  g_autofree char *description = g_strdup_printf (
      "filesrc name=file ! decodebin name=decode "
      "appsink name=sink sync=false async=false enable-last-sample=false max-buffers=%d",
      params->kind == CLS_READ_PICTURES ? 2 : 64);
  g_mutex_init (&self->lock);
  self->path = g_strdup (path);
  self->params = *params;
  self->pipeline = gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!self->pipeline)
    return NULL;
  gst_object_ref_sink (self->pipeline);
  gst_pb_utils_init ();

  GstBin *bin = GST_BIN (self->pipeline);
  g_autoptr (GstElement) file = gst_bin_get_by_name (bin, "file");
  g_autoptr (GstElement) decode = gst_bin_get_by_name (bin, "decode");
  g_autoptr (GstElement) typefind = gst_bin_get_by_name (GST_BIN (decode), "typefind");
  self->sink = gst_bin_get_by_name (bin, "sink");
  g_object_set (file, "location", path, NULL);
  if (params->kind == CLS_READ_PICTURES)
    cls_colours_mend (decode);
  g_signal_connect (typefind, "have-type", G_CALLBACK (on_have_type), self);
  g_signal_connect (decode, "autoplug-select", G_CALLBACK (on_autoplug_select), self);
  g_signal_connect (decode, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (decode, "no-more-pads", G_CALLBACK (on_no_more_pads), self);

  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->sink, "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      on_sink_traffic, self, NULL);
  g_autoptr (GstPad) source = gst_element_get_static_pad (file, "src");
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, count_read, &self->reads, NULL);
  return start (self, error) ? g_steal_pointer (&self) : NULL;
}

void
cls_reader_free (ClsReader *self)
{
  if (self->pipeline)
    stop (self);
  gst_clear_object (&self->sink);
  gst_clear_object (&self->pipeline);
  g_mutex_clear (&self->lock);
  g_free (self->failure);
  g_free (self->path);
  g_free (self);
}

ClsFileInfo
cls_reader_info (ClsReader *self)
{
  g_mutex_lock (&self->lock);
  ClsFileInfo info = self->info;
  g_mutex_unlock (&self->lock);
  if (!gst_element_query_duration (self->sink, GST_FORMAT_TIME, &info.duration))
    info.duration = -1;
  return info;
}

gboolean
cls_reader_seek (ClsReader *self, gint64 time, GError **error)
{
  if (self->ahead && time < self->time + 2 * SEEK_MARGIN && time >= self->time)
    return TRUE;

  g_clear_pointer (&self->ahead, gst_sample_unref);
  if (gst_element_seek_simple (self->sink, GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, MAX (time - SEEK_MARGIN, 0)))
    self->ahead = pull (self, 5 * POLL);
  if (self->ahead && self->time <= time)
    return TRUE;

  stop (self);
  return start (self, error);
}

GstSample *
cls_reader_next (ClsReader *self, gint64 *time)
{
  GstSample *sample =
      self->ahead ? g_steal_pointer (&self->ahead) : pull (self, PATIENCE_AFTER_ERROR);
  *time = self->time;
  return sample;
}
