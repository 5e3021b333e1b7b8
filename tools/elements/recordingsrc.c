/* clrecordingsrc: one camera's frames or sound, on the time of the panorama.
 *
 * Frame N of the panorama is the recording's frame at start + speed * N / framerate. It does not
 * depend on first-frame, so parts that are made apart fit together. */
#include "elements/elements.h"
#include "media/frames.h"
#include "media/sound.h"

#include <gst/audio/audio.h>
#include <gst/base/gstpushsrc.h>
#include <gst/video/video.h>
#include <math.h>

/* Over one AAC frame: by so much a chapter's sound may be longer than its frames. */
#define SOUND_TOLERANCE (25 * GST_MSECOND)
#define MAX_SECONDS 1e7

G_DECLARE_FINAL_TYPE (GstClsRecordingSrc, gst_cls_recording_src, GST, CLS_RECORDING_SRC, GstPushSrc)

enum {
  PROP_LOCATION = 1,
  PROP_SOUND,
  PROP_FRAMERATE,
  PROP_START,
  PROP_SPEED,
  PROP_FIRST_FRAME,
  PROP_FRAMES,
  PROP_FRAMES_DONE,
  N_PROPS,
};

struct _GstClsRecordingSrc {
  GstPushSrc parent;
  /* Under the object's lock. */
  GValue values[N_PROPS];
  GstCaps *caps;

  ClsRecording *recording;
  ClsLosses *losses;
  ClsFrames *frames;
  ClsSound *sound;
  GstAudioInfo audio;
  GstCaps *decoded_caps;
  gboolean takes_meta;
  int fps_n, fps_d;
  double start, speed;
  guint first;
};

G_DEFINE_TYPE (GstClsRecordingSrc, gst_cls_recording_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DEFINE (
    clrecordingsrc, "clrecordingsrc", GST_RANK_NONE, gst_cls_recording_src_get_type ())

/* The panorama's @frames in units of which a second has @per_second. */
static guint64
convert (const GstClsRecordingSrc *self, guint64 frames, guint64 per_second)
{
  /* Rounded down, as an aggregator does: a nanosecond more at the end would get another frame. */
  return gst_util_uint64_scale (frames, self->fps_d * per_second, self->fps_n);
}

static gint64
recording_time (const GstClsRecordingSrc *self, guint done)
{
  double elapsed = (double) convert (self, (guint64) self->first + done, GST_SECOND);
  return llround (self->start * GST_SECOND + self->speed * elapsed);
}

static GstFlowReturn
fail (GstClsRecordingSrc *self, const GError *error)
{
  GST_ELEMENT_ERROR (self, RESOURCE, READ, ("%s", error->message), (NULL));
  return GST_FLOW_ERROR;
}

static void
offer_caps (GstClsRecordingSrc *self, GstCaps *caps)
{
  GST_OBJECT_LOCK (self);
  gst_caps_take (&self->caps, caps);
  GST_OBJECT_UNLOCK (self);
}

/* TRUE if the caps changed. */
static gboolean
follow_caps (GstClsRecordingSrc *self, GstSample *sample)
{
  GstCaps *decoded = gst_sample_get_caps (sample);
  if (self->decoded_caps && gst_caps_is_equal (decoded, self->decoded_caps))
    return FALSE;
  gst_caps_replace (&self->decoded_caps, decoded);

  GstCaps *caps = gst_caps_copy (decoded);
  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, self->fps_n, self->fps_d, NULL);
  offer_caps (self, caps);
  return TRUE;
}

static gboolean
start_frames (GstClsRecordingSrc *self, GError **error)
{
  self->frames = cls_frames_new (self->recording, self->losses);
  GstSample *sample = cls_frames_at (self->frames, recording_time (self, 0), error);
  return sample && follow_caps (self, sample);
}

static void
start_sound (GstClsRecordingSrc *self)
{
  const ClsSoundInfo *info = &self->recording->info.sound;
  const ClsSoundParams params = {
      .rate = info->rate ? info->rate : 48000,
      .channels = cls_sound_usual_channels (info),
      .tolerance = SOUND_TOLERANCE,
      .losses = self->losses,
  };
  GstAudioChannelPosition positions[6];
  gst_audio_channel_positions_from_mask ((int) params.channels,
      gst_audio_channel_get_fallback_mask ((int) params.channels), positions);
  gst_audio_info_set_format (
      &self->audio, GST_AUDIO_FORMAT_F32, (int) params.rate, (int) params.channels, positions);
  self->sound = cls_sound_new (self->recording, &params, recording_time (self, 0));
  offer_caps (self, gst_audio_info_to_caps (&self->audio));
}

static gboolean
stop (GstBaseSrc *base)
{
  GstClsRecordingSrc *self = GST_CLS_RECORDING_SRC (base);
  g_clear_pointer (&self->frames, cls_frames_free);
  g_clear_pointer (&self->sound, cls_sound_free);
  g_clear_pointer (&self->losses, cls_losses_free);
  g_clear_pointer (&self->recording, cls_recording_free);
  gst_clear_caps (&self->decoded_caps);
  offer_caps (self, NULL);
  return TRUE;
}

static gboolean
start (GstBaseSrc *base)
{
  GstClsRecordingSrc *self = GST_CLS_RECORDING_SRC (base);
  g_autoptr (GError) error = NULL;
  g_autofree char *location = NULL;
  gboolean sound;
  g_object_get (self, "location", &location, "sound", &sound, "start", &self->start, "speed",
      &self->speed, "first-frame", &self->first, NULL);
  GST_OBJECT_LOCK (self);
  self->fps_n = gst_value_get_fraction_numerator (&self->values[PROP_FRAMERATE]);
  self->fps_d = gst_value_get_fraction_denominator (&self->values[PROP_FRAMERATE]);
  g_value_set_uint (&self->values[PROP_FRAMES_DONE], 0);
  GST_OBJECT_UNLOCK (self);
  if (!location) {
    GST_ELEMENT_ERROR (self, RESOURCE, NOT_FOUND, ("Set location to a file or a folder."), (NULL));
    return FALSE;
  }

  self->recording = cls_recording_open (location, &error);
  if (self->recording && self->fps_n == 0) {
    self->fps_n = self->recording->fps_n;
    self->fps_d = self->recording->fps_d;
  }
  if (self->recording)
    self->losses = cls_losses_new (
        self->recording, sound ? CLS_READ_SOUND : CLS_READ_PICTURES, recording_time (self, 0));
  if (self->recording && sound) {
    start_sound (self);
    return TRUE;
  }
  if (self->recording && start_frames (self, &error))
    return TRUE;
  fail (self, error);
  stop (base);
  return FALSE;
}

static GstCaps *
get_caps (GstBaseSrc *base, GstCaps *filter)
{
  GstClsRecordingSrc *self = GST_CLS_RECORDING_SRC (base);
  GST_OBJECT_LOCK (self);
  g_autoptr (GstCaps) caps =
      self->caps ? gst_caps_ref (self->caps) : gst_pad_get_pad_template_caps (base->srcpad);
  GST_OBJECT_UNLOCK (self);
  return filter ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&caps);
}

/* The frames are the decoder's, so no pool is needed. */
static gboolean
decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  GST_CLS_RECORDING_SRC (base)->takes_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  return TRUE;
}

/* A copy with the strides that the caps imply, or NULL. */
static GstBuffer *
copy_packed (GstSample *sample)
{
  GstVideoInfo info;
  GstVideoFrame from, to;
  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&from, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return NULL;
  GstBuffer *copy = gst_buffer_new_allocate (NULL, info.size, NULL);
  if (gst_video_frame_map (&to, &info, copy, GST_MAP_WRITE)) {
    gst_video_frame_copy (&to, &from);
    gst_video_frame_unmap (&to);
  } else {
    gst_clear_buffer (&copy);
  }
  gst_video_frame_unmap (&from);
  return copy;
}

static GstFlowReturn
create_frame (GstClsRecordingSrc *self, guint done, GstBuffer **buffer)
{
  g_autoptr (GError) error = NULL;
  GstSample *sample = cls_frames_at (self->frames, recording_time (self, done), &error);
  if (!sample)
    return fail (self, error);
  if (follow_caps (self, sample) && !gst_base_src_negotiate (GST_BASE_SRC (self)))
    return GST_FLOW_NOT_NEGOTIATED;

  GstBuffer *decoded = gst_sample_get_buffer (sample);
  if (self->takes_meta || !gst_buffer_get_video_meta (decoded)) {
    *buffer = gst_buffer_copy (decoded);
    gst_buffer_add_parent_buffer_meta (*buffer, decoded);
  } else {
    *buffer = copy_packed (sample);
  }
  if (!*buffer) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("A decoded frame cannot be read."), (NULL));
    return GST_FLOW_ERROR;
  }
  GST_BUFFER_FLAG_UNSET (*buffer, GST_BUFFER_FLAG_DISCONT);
  (*buffer)->dts = GST_CLOCK_TIME_NONE;
  (*buffer)->pts = convert (self, done, GST_SECOND);
  (*buffer)->duration = convert (self, done + 1ull, GST_SECOND) - (*buffer)->pts;
  return GST_FLOW_OK;
}

/* The sound under one frame. */
static GstFlowReturn
create_sound (GstClsRecordingSrc *self, guint done, GstBuffer **buffer)
{
  g_autoptr (GError) error = NULL;
  const guint64 rate = self->audio.rate, first = self->first;
  guint64 origin = convert (self, first, rate);
  guint64 from = convert (self, first + done, rate) - origin;
  guint64 n = convert (self, first + done + 1, rate) - origin - from;
  g_autofree float *samples = g_malloc_n (n + 1, self->audio.bpf);
  if (!cls_sound_read (self->sound, samples, n, &error))
    return fail (self, error);

  *buffer = gst_buffer_new_memdup (samples, n * self->audio.bpf);
  (*buffer)->pts = gst_util_uint64_scale (from, GST_SECOND, rate);
  (*buffer)->duration = gst_util_uint64_scale (from + n, GST_SECOND, rate) - (*buffer)->pts;
  return GST_FLOW_OK;
}

static GstFlowReturn
create (GstPushSrc *base, GstBuffer **buffer)
{
  GstClsRecordingSrc *self = GST_CLS_RECORDING_SRC (base);
  GST_OBJECT_LOCK (self);
  guint done = g_value_get_uint (&self->values[PROP_FRAMES_DONE]);
  guint frames = g_value_get_uint (&self->values[PROP_FRAMES]);
  gint64 end = self->recording->length - cls_recording_span (self->recording, 1) / 2;
  gboolean ended = frames ? done >= frames : recording_time (self, done) >= end;
  g_value_set_uint (&self->values[PROP_FRAMES_DONE], done + !ended);
  GST_OBJECT_UNLOCK (self);

  for (char *loss; (loss = cls_losses_take (self->losses, recording_time (self, done), ended));
       g_free (loss))
    GST_ELEMENT_WARNING (self, STREAM, DECODE, ("%s", loss), (NULL));
  if (ended)
    return GST_FLOW_EOS;
  return self->sound ? create_sound (self, done, buffer) : create_frame (self, done, buffer);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (value, &GST_CLS_RECORDING_SRC (object)->values[id]);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (&GST_CLS_RECORDING_SRC (object)->values[id], value);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  for (guint id = 1; id < N_PROPS; id++)
    g_value_unset (&GST_CLS_RECORDING_SRC (object)->values[id]);
  G_OBJECT_CLASS (gst_cls_recording_src_parent_class)->finalize (object);
}

static GParamSpec *specs[N_PROPS];

static void
install_properties (GObjectClass *klass)
{
  const GParamFlags flags = CLS_TOOLS_PARAM | GST_PARAM_MUTABLE_READY;
  specs[PROP_LOCATION] = g_param_spec_string (
      "location", "Location", "A video, a still, or a folder of chapters", NULL, flags);
  specs[PROP_SOUND] =
      g_param_spec_boolean ("sound", "Sound", "Give the sound, not the frames", FALSE, flags);
  specs[PROP_FRAMERATE] = gst_param_spec_fraction ("framerate", "Frame rate",
      "The rate to give frames at; 0/1 is the recording's", 0, 1, G_MAXINT, 1, 0, 1, flags);
  specs[PROP_START] = g_param_spec_double ("start", "Start",
      "The recording's second that frame 0 shows", -MAX_SECONDS, MAX_SECONDS, 0, flags);
  specs[PROP_SPEED] = g_param_spec_double ("speed", "Speed",
      "The recording's seconds in one of ours, for the frames of a drifting camera", 0.5, 2, 1,
      flags);
  specs[PROP_FIRST_FRAME] = g_param_spec_uint (
      "first-frame", "First frame", "The frame to begin with", 0, G_MAXUINT, 0, flags);
  specs[PROP_FRAMES] =
      g_param_spec_uint ("frames", "Frames", "How many frames to give; 0 is all that are left", 0,
          G_MAXUINT, 0, CLS_TOOLS_PARAM | GST_PARAM_MUTABLE_PLAYING);
  specs[PROP_FRAMES_DONE] = g_param_spec_uint ("frames-done", "Frames done",
      "How many frames were begun", 0, G_MAXUINT, 0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (klass, N_PROPS, specs);
}

static void
gst_cls_recording_src_class_init (GstClsRecordingSrcClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GstBaseSrcClass *base = GST_BASE_SRC_CLASS (klass);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  base->start = start;
  base->stop = stop;
  base->get_caps = get_caps;
  base->decide_allocation = decide_allocation;
  GST_PUSH_SRC_CLASS (klass)->create = create;
  install_properties (object);

  g_autoptr (GstCaps) caps =
      gst_caps_from_string (CLS_READER_PICTURE_CAPS "; audio/x-raw, format=" GST_AUDIO_NE (F32));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Camera recording",
      "Source/File", "Decodes a camera's chapters as one stream, from an exact frame",
      CLS_TOOLS_AUTHOR);
}

static void
gst_cls_recording_src_init (GstClsRecordingSrc *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
  for (guint id = 1; id < N_PROPS; id++)
    g_param_value_set_default (
        specs[id], g_value_init (&self->values[id], G_PARAM_SPEC_VALUE_TYPE (specs[id])));
}
