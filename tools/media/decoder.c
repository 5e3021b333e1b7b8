#include "media/decoder.h"

#include "media/avi.h"
#include "media/colours.h"
#include "media/conversion.h"
#include "media/quicktime.h"
#include "media/timestamps.h"
#include "media/transport.h"

#include <gst/app/gstappsink.h>
#include <gst/pbutils/pbutils.h>
#include <gst/video/video.h>

#define POLL (20 * GST_MSECOND)
/* Samples still arrive after a demuxer's error. Its end of stream follows them, but not every
 * element sends one. */
#define PATIENCE_AFTER_ERROR (5 * GST_SECOND)
/* decodebin waits for good on a stream of which nothing decodes. */
#define STALL (15 * GST_SECOND)

/* Values of decodebin's GstAutoplugSelectResult, which has no public header. */
enum { AUTOPLUG_TRY, AUTOPLUG_EXPOSE, AUTOPLUG_SKIP };

struct ClsDecoder {
  ClsReadParams params;
  GstElement *pipeline, *sink;
  GstPad *source; /* of the file's bytes */
  ClsDamage *damage;
  GstClockTime patience; /* for a sample, while nothing moves */
  char *failure;
  gint reads; /* from the file; atomic */

  GMutex lock; /* for the rest, which the streaming threads write */
  ClsFileInfo info;
  GstElement *tail;    /* the pipeline owns it */
  const char *demuxer; /* its factory's name, or "" */
  gboolean has_streams, has_video;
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
is_wanted (ClsDecoder *self, GstCaps *caps)
{
  return self->params.kind == CLS_READ_SOUND ? is_sound (caps) : is_picture (caps);
}

/* y4mdec seeks to the wrong bytes. mpeg4videoparse takes apart the B-frames that Xvid packs
 * together, and is not needed where a container has told the frames apart. */
static gboolean
does_harm (const char *element, GstCaps *caps)
{
  return g_str_equal (element, "y4mdec") ||
         (g_str_equal (element, "mpeg4videoparse") &&
             gst_structure_has_field (gst_caps_get_structure (caps, 0), "width"));
}

static int
on_autoplug_select (
    GstElement *bin, GstPad *pad, GstCaps *caps, GstElementFactory *factory, ClsDecoder *self)
{
  if (does_harm (GST_OBJECT_NAME (factory), caps))
    return AUTOPLUG_SKIP;
  gboolean decodes = gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_DECODER);
  gboolean needed = self->params.kind != CLS_READ_PACKETS && is_wanted (self, caps);
  /* Only its decoder tells the channels of PCM in an MPEG stream. */
  needed |=
      is_sound (caps) && !gst_structure_has_field (gst_caps_get_structure (caps, 0), "channels");
  return decodes && !needed ? AUTOPLUG_EXPOSE : AUTOPLUG_TRY;
}

static void
on_have_type (GstElement *typefind, guint probability, GstCaps *caps, ClsDecoder *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  self->info.still = g_str_has_prefix (type, "image/");
  self->info.is_matroska = strstr (type, "matroska") || strstr (type, "webm");
  self->info.is_avi = g_str_equal (type, "video/x-msvideo");
}

static void
on_unknown_type (GstElement *bin, GstPad *pad, GstCaps *caps, ClsDecoder *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  self->info.has_unknown_sound |= is_sound (caps);
}

static void
on_stream_added (GstElement *demuxer, GstPad *pad, ClsDecoder *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean is_video = g_str_has_prefix (GST_PAD_NAME (pad), "video");
  if (is_video)
    cls_quicktime_mend_video (self->source, pad);
  if (is_video && !self->has_video && self->params.kind != CLS_READ_SOUND)
    cls_damage_watch (self->damage, pad);
  self->has_video |= is_video;
  self->has_streams = TRUE;
}

static void
on_element_added (GstBin *bin, GstElement *element, ClsDecoder *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstElementFactory *factory = gst_element_get_factory (element);
  if (GST_IS_VIDEO_DECODER (element))
    cls_timestamps_mend (element, self->demuxer);
  if (!factory || !gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_DEMUXER))
    return;
  self->demuxer = GST_OBJECT_NAME (factory);
  if (g_str_equal (self->demuxer, "tsdemux"))
    cls_transport_mend (element, GST_ELEMENT_BUS (self->pipeline));
  g_signal_connect (element, "pad-added", G_CALLBACK (on_stream_added), self);
}

/* Puts what a stream of @caps needs between @pad and the sink. */
static void
link_tail (ClsDecoder *self, GstPad *pad, GstCaps *caps)
{
  g_autofree char *description = cls_conversion_describe (&self->params, caps, self->info.still);
  self->tail = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  if (!self->tail)
    return;

  g_autoptr (GstPad) sink = gst_element_get_static_pad (self->tail, "sink");
  gst_bin_add (GST_BIN (self->pipeline), self->tail);
  gst_element_link (self->tail, self->sink);
  gst_element_sync_state_with_parent (self->tail);
  gst_pad_link (pad, sink);
}

static void
note_sound (ClsFileInfo *info, const GstStructure *fields)
{
  int rate = 48000, channels = 2;
  gst_structure_get_int (fields, "rate", &rate);
  gst_structure_get_int (fields, "channels", &channels);
  ClsSoundInfo *sound = &info->sound;
  if (sound->tracks == 0) {
    *sound = (ClsSoundInfo){.rate = MIN (rate, 48000), .channels = channels, .tracks = 1};
  } else if (channels == 1 && sound->channels == sound->tracks && sound->other_tracks == 0) {
    sound->channels++;
    sound->tracks++;
  } else {
    sound->other_tracks++;
  }
}

static void
on_pad_added (GstElement *bin, GstPad *pad, ClsDecoder *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  if (!caps)
    return;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  guint track = self->info.sound.tracks + self->info.sound.other_tracks;
  if (is_sound (caps))
    note_sound (&self->info, fields);
  if (track == 0 && g_str_equal (self->demuxer, "mpegpsdemux"))
    self->info.has_deep_dvd_pcm |=
        !g_strcmp0 (gst_structure_get_string (fields, "format"), "S24BE");
  /* An image/ stream beside a video is a thumbnail. */
  self->info.picture_streams += g_str_has_prefix (gst_structure_get_name (fields), "video/");

  if (!self->tail && is_wanted (self, caps) && (!is_sound (caps) || track == self->params.track))
    link_tail (self, pad, caps);
}

static void
on_no_more_pads (GstElement *bin, ClsDecoder *self)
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
note_rotation (ClsDecoder *self, GstEvent *event)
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

/* How long samples may still take after the error @message: none come of a file that has shown no
 * stream, or that decodebin has given up. */
static GstClockTime
patience_after (ClsDecoder *self, GstMessage *message)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean given_up = g_str_equal (GST_MESSAGE_SRC_NAME (message), "decode");
  return self->tail || (self->has_streams && !given_up) ? PATIENCE_AFTER_ERROR : 0;
}

static void
read_bus (ClsDecoder *self)
{
  GstMessage *message;
  while ((message = gst_bus_pop_filtered (
              GST_ELEMENT_BUS (self->pipeline), GST_MESSAGE_ERROR | GST_MESSAGE_ELEMENT))) {
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      g_autoptr (GError) error = NULL;
      gst_message_parse_error (message, &error, NULL);
      if (!self->failure)
        self->failure = g_strdup (error->message);
      GstClockTime after = patience_after (self, message);
      self->patience = MIN (self->patience, after);
    } else if (gst_is_missing_plugin_message (message) && !self->failure) {
      g_autofree char *missing = gst_missing_plugin_message_get_description (message);
      if (!strstr (missing, "meta/"))
        self->failure = g_strdup_printf (
            "GStreamer has no %s; its libav and bad plugins have the usual ones", missing);
    }
    gst_message_unref (message);
  }
}

static GstPadProbeReturn
count_read (GstPad *pad, GstPadProbeInfo *info, gpointer reads)
{
  g_atomic_int_inc ((gint *) reads);
  return GST_PAD_PROBE_OK;
}

/* A disk may take any time to wake up. A read holds the pad's lock. */
static gboolean
waits_for_disk (ClsDecoder *self)
{
  gboolean is_free = GST_PAD_STREAM_TRYLOCK (self->source);
  if (is_free)
    GST_PAD_STREAM_UNLOCK (self->source);
  return !is_free;
}

GstSample *
cls_decoder_pull (ClsDecoder *self)
{
  GstAppSink *sink = GST_APP_SINK (self->sink);
  gint reads = 0;
  for (GstClockTime idle = 0; idle <= self->patience; idle += POLL) {
    GstSample *sample = gst_app_sink_try_pull_sample (sink, POLL);
    if (sample)
      return sample;
    if (waits_for_disk (self) || reads != g_atomic_int_get (&self->reads))
      idle = 0;
    reads = g_atomic_int_get (&self->reads);
    read_bus (self);
    if (gst_app_sink_is_eos (sink))
      break;
  }
  return NULL;
}

static void
connect_all (ClsDecoder *self, const char *path)
{
  GstBin *bin = GST_BIN (self->pipeline);
  g_autoptr (GstElement) file = gst_bin_get_by_name (bin, "file");
  g_autoptr (GstElement) decode = gst_bin_get_by_name (bin, "decode");
  g_autoptr (GstElement) typefind = gst_bin_get_by_name (GST_BIN (decode), "typefind");
  self->sink = gst_bin_get_by_name (bin, "sink");
  g_object_set (file, "location", path, NULL);
  if (self->params.kind == CLS_READ_PICTURES)
    cls_colours_mend (decode);
  g_signal_connect (typefind, "have-type", G_CALLBACK (on_have_type), self);
  g_signal_connect (decode, "autoplug-select", G_CALLBACK (on_autoplug_select), self);
  g_signal_connect (decode, "unknown-type", G_CALLBACK (on_unknown_type), self);
  g_signal_connect (decode, "element-added", G_CALLBACK (on_element_added), self);
  g_signal_connect (decode, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (decode, "no-more-pads", G_CALLBACK (on_no_more_pads), self);

  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->sink, "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      on_sink_traffic, self, NULL);
  self->source = gst_element_get_static_pad (file, "src");
  gst_pad_add_probe (self->source, GST_PAD_PROBE_TYPE_BUFFER, count_read, &self->reads, NULL);
  cls_avi_mend (self->source);
  cls_quicktime_mend (self->source);
}

ClsDecoder *
cls_decoder_new (const char *path, const ClsReadParams *params, GError **error)
{
  g_autofree char *description = g_strdup_printf (
      "filesrc name=file ! decodebin name=decode "
      "appsink name=sink sync=false async=false enable-last-sample=false max-buffers=%d",
      params->kind == CLS_READ_PICTURES ? 2 : 64);
  GstElement *pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return NULL;

  ClsDecoder *self = g_new0 (ClsDecoder, 1);
  g_mutex_init (&self->lock);
  self->params = *params;
  self->demuxer = "";
  self->pipeline = gst_object_ref_sink (pipeline);
  self->damage = cls_damage_new ();
  gst_pb_utils_init ();
  connect_all (self, path);

  /* The sink plays before any data flows: once it waits with a full queue, it holds a lock that the
   * change to PLAYING needs. The rest runs in PAUSED, as there is no clock to follow. */
  gst_element_set_locked_state (self->sink, TRUE);
  gst_element_set_state (self->sink, GST_STATE_PLAYING);
  if (gst_element_set_state (self->pipeline, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE)
    self->patience = STALL;
  return self;
}

void
cls_decoder_free (ClsDecoder *self)
{
  gst_element_set_state (self->sink, GST_STATE_NULL);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_object_unref (self->source);
  gst_object_unref (self->sink);
  gst_object_unref (self->pipeline);
  cls_damage_free (self->damage);
  g_mutex_clear (&self->lock);
  g_free (self->failure);
  g_free (self);
}

GstElement *
cls_decoder_sink (ClsDecoder *self)
{
  return self->sink;
}

const char *
cls_decoder_failure (ClsDecoder *self)
{
  read_bus (self);
  return self->failure;
}

ClsFileInfo
cls_decoder_info (ClsDecoder *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  return self->info;
}

ClsDamage *
cls_decoder_damage (ClsDecoder *self)
{
  return self->damage;
}
