#include "gstclsaggregatorpad.h"

#include "gstclsaggregatorprivate.h"

/* Long enough to bridge lost frames, short enough that a frozen camera is not taken for a live one.
 */
#define DEFAULT_HOLD (250 * GST_MSECOND)

typedef enum {
  CAMERA_UNKNOWN,
  CAMERA_ACTIVE,
  CAMERA_MISSING,
  CAMERA_ENDED,
} CameraState;

typedef struct {
  guint number;
  GstQuery *drain;
  GstCaps *caps;      /* of the present pictures */
  GstCaps *next_caps; /* announced; the parent class applies them with their first buffer */
  gboolean may_have_pending;
  CameraState state, reported;
  GstClockTime now;

  GMutex lock; /* a flush of this pad alone does not stop the streaming thread */
  GstBuffer *last;
  GstVideoInfo last_info;
  GstClockTime last_end; /* running time */
} GstClsAggregatorPadPrivate;

G_DEFINE_TYPE_WITH_PRIVATE (
    GstClsAggregatorPad, gst_cls_aggregator_pad, GST_TYPE_VIDEO_AGGREGATOR_PAD)

static GstClsAggregatorPadPrivate *
private_of (gpointer self)
{
  return gst_cls_aggregator_pad_get_instance_private (self);
}

GstClsAggregatorPad *
gst_cls_aggregator_pad_new (GstPadTemplate *template, guint number)
{
  g_autofree char *name = g_strdup_printf ("sink_%u", number);
  GstClsAggregatorPad *self =
      g_object_new (GST_PAD_TEMPLATE_GTYPE (template), "name", name, "direction", GST_PAD_SINK,
          "template", template, "max-last-buffer-repeat", (guint64) DEFAULT_HOLD, NULL);

  private_of (self)->number = number;
  return self;
}

guint
gst_cls_aggregator_pad_number (GstClsAggregatorPad *self)
{
  return private_of (self)->number;
}

GstQuery *
gst_cls_aggregator_pad_drain_query (GstClsAggregatorPad *self)
{
  return private_of (self)->drain;
}

static void
refuse (gpointer pad, const char *reason)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (pad);

  if (parent != NULL)
    gst_cls_aggregator_fail (GST_CLS_AGGREGATOR (parent),
        g_error_new (CLS_ERROR, CLS_ERROR_SETTINGS, "%s %s", GST_OBJECT_NAME (pad), reason));
}

static GstPadProbeReturn
check_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (!gst_pad_has_current_caps (pad))
    refuse (pad, "gets frames without caps: set caps on its source");
  else if (!GST_BUFFER_PTS_IS_VALID (GST_PAD_PROBE_INFO_BUFFER (info)))
    refuse (pad, "gets frames without timestamps, which cannot be paired: stamp them, or set "
                 "do-timestamp=true on a live source");
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_event (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);
  GstSegment segment;

  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    /* Through gaps flagged as missing data, the parent class would repeat a picture for ever. */
    info->data = gst_event_make_writable (event);
    gst_event_set_gap_flags (info->data, 0);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment (event, &segment);
    if (segment.format != GST_FORMAT_TIME) {
      refuse (pad, "gets a stream that is not measured in time: set format=time on its source, or "
                   "put rawvideoparse before it");
      /* The parent class would abort. */
      gst_segment_init (&segment, GST_FORMAT_TIME);
      gst_event_unref (event);
      info->data = gst_event_new_segment (&segment);
    }
  }
  return GST_PAD_PROBE_OK;
}

/* A branch that has not started may be unable to answer. That would fail the whole query, and the
 * other cameras would wait for it. The parent class asks again at its first frame. */
static GstPadProbeReturn
answer_latency (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY || (info->type & GST_PAD_PROBE_TYPE_PULL) != 0)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  if (peer == NULL || !gst_pad_query (peer, query))
    gst_query_set_latency (query, FALSE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

gboolean
gst_cls_aggregator_pad_query_caps (GstClsAggregatorPad *self, GstQuery *query)
{
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS && GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return FALSE;

  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (GST_PAD (self));

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    gst_query_set_accept_caps_result (query, gst_caps_can_intersect (caps, template));
    return TRUE;
  }

  /* In our order, so that a source that can make anything makes what is fastest. */
  gst_query_parse_caps (query, &caps);
  if (caps != NULL)
    gst_caps_take (&template, gst_caps_intersect_full (template, caps, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, template);
  return TRUE;
}

/* The parent class tells only the info, which lacks the HDR metadata. */
static void
follow_info (GstClsAggregatorPad *self)
{
  GstClsAggregatorPadPrivate *priv = private_of (self);
  const GstVideoInfo *info = &GST_VIDEO_AGGREGATOR_PAD (self)->info;
  GstVideoInfo next;

  if (priv->next_caps != NULL && info->finfo != NULL &&
      gst_video_info_from_caps (&next, priv->next_caps) && gst_video_info_is_equal (&next, info))
    gst_caps_replace (&priv->caps, priv->next_caps);
}

static const char interlaced[] = "is interlaced, and its fields would be mixed: put deinterlace "
                                 "before it";

gboolean
gst_cls_aggregator_pad_set_caps (
    GstClsAggregatorPad *self, GstEvent *event, GstAggregator *parent, gpointer parent_class)
{
  GstAggregatorClass *klass = parent_class;
  GstAggregatorPad *pad = GST_AGGREGATOR_PAD (self);
  GstCaps *given;
  GstVideoInfo info;

  gst_event_parse_caps (event, &given);

  g_autoptr (GstCaps) caps = gst_caps_copy (given);

  gst_event_unref (event);
  if (!gst_video_info_from_caps (&info, caps)) {
    refuse (self, "has caps that describe no picture: give them a format, width and height");
    return FALSE;
  }

  /* Many decoders say "mixed" of progressive video; there each frame's flag decides. */
  if (GST_VIDEO_INFO_IS_INTERLACED (&info) && info.interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED)
    refuse (self, interlaced);
  gst_caps_set_simple (caps, "interlace-mode", G_TYPE_STRING, "progressive", NULL);

  GstClsAggregatorPadPrivate *priv = private_of (self);
  GstVideoAggregatorPad *video_pad = GST_VIDEO_AGGREGATOR_PAD (self);
  gboolean at_once = !gst_video_aggregator_pad_has_current_buffer (video_pad);

  follow_info (self);
  gst_caps_replace (&priv->next_caps, caps);

  /* The parent class applies a pad's first caps at once, and later ones with their first buffer.
   * Without a picture there is no reason to wait, and to plan for caps that never had one. */
  if (at_once) {
    GST_OBJECT_LOCK (parent);
    gst_video_info_init (&video_pad->info);
    GST_OBJECT_UNLOCK (parent);
  }
  /* Pending caps outlive a flush and a stop, and would override these. A repeat replaces them. */
  if (at_once && priv->may_have_pending)
    klass->sink_event (parent, pad, gst_event_new_caps (caps));
  priv->may_have_pending = priv->may_have_pending || !at_once;
  return klass->sink_event (parent, pad, gst_event_new_caps (caps));
}

GstCaps *
gst_cls_aggregator_pad_caps (GstClsAggregatorPad *self)
{
  follow_info (self);
  return private_of (self)->caps != NULL ? gst_caps_ref (private_of (self)->caps) : NULL;
}

GstCaps *
gst_cls_aggregator_pad_guess_caps (GstClsAggregatorPad *self)
{
  GstPad *pad = GST_PAD (self);
  GstCaps *caps = gst_pad_get_current_caps (pad);

  if (caps != NULL || !gst_pad_is_linked (pad))
    return caps;

  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (pad, NULL);

  /* In upstream's order: a decoder names its usual format first. */
  caps = gst_caps_intersect_full (offered, template, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (caps)) {
    gst_caps_unref (caps);
    return NULL;
  }
  caps = gst_caps_make_writable (gst_caps_truncate (caps));
  gst_structure_fixate_field_nearest_int (gst_caps_get_structure (caps, 0), "width", 1920);
  gst_structure_fixate_field_nearest_int (gst_caps_get_structure (caps, 0), "height", 1080);
  return gst_caps_fixate (caps);
}

static gboolean
is_gap (GstBuffer *buffer)
{
  return buffer != NULL && gst_buffer_get_size (buffer) == 0 &&
         GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP);
}

void
gst_cls_aggregator_pad_drop_gap (GstClsAggregatorPad *self)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (GST_AGGREGATOR_PAD (self));

  if (is_gap (next))
    gst_aggregator_pad_drop_buffer (GST_AGGREGATOR_PAD (self));
}

/* A picture without a duration lasts for as long as the parent class offers it. */
static void
note_picture (GstClsAggregatorPad *self, GstBuffer *picture, GstClockTime now)
{
  GstClsAggregatorPadPrivate *priv = private_of (self);
  GstClockTime duration = GST_BUFFER_DURATION (picture);

  if (!GST_CLOCK_TIME_IS_VALID (duration) || duration == 0) {
    priv->last_end = now + 1;
  } else if (picture != priv->last) {
    GST_OBJECT_LOCK (self);
    double rate = ABS (GST_AGGREGATOR_PAD (self)->segment.rate);
    GST_OBJECT_UNLOCK (self);

    priv->last_end = now + (GstClockTime) ((double) duration / rate);
  }
  gst_buffer_replace (&priv->last, picture);
  priv->last_info = GST_VIDEO_AGGREGATOR_PAD (self)->info;
}

static gboolean
may_hold (GstClsAggregatorPad *self, GstClockTime now, gboolean ended)
{
  guint64 hold;
  gboolean repeats;

  g_object_get (self, "max-last-buffer-repeat", &hold, "repeat-after-eos", &repeats, NULL);
  if (ended && repeats)
    return TRUE;
  return GST_CLOCK_TIME_IS_VALID (hold) ? now - private_of (self)->last_end < hold : !ended;
}

/* The parent class holds a picture for the set time only through a stall: not at all through a gap
 * or past the end, and without limit when the next one is far ahead. */
GstBuffer *
gst_cls_aggregator_pad_picture (GstClsAggregatorPad *self, GstClockTime now)
{
  GstClsAggregatorPadPrivate *priv = private_of (self);
  GstVideoAggregatorPad *pad = GST_VIDEO_AGGREGATOR_PAD (self);
  gboolean ended = gst_aggregator_pad_is_eos (GST_AGGREGATOR_PAD (self));
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);
  GstBuffer *current = gst_video_aggregator_pad_get_current_buffer (pad);

  if (current != NULL && !is_gap (current))
    note_picture (self, current, now);
  else if ((current == NULL && !ended) ||
           (priv->last != NULL && !gst_video_info_is_equal (&priv->last_info, &pad->info)))
    gst_clear_buffer (&priv->last);

  priv->now = now;
  if (priv->last == NULL || (now >= priv->last_end && !may_hold (self, now, ended))) {
    if (priv->last != current)
      gst_clear_buffer (&priv->last);
    priv->state = ended ? CAMERA_ENDED : CAMERA_MISSING;
    return NULL;
  }
  priv->state = CAMERA_ACTIVE;
  if (GST_BUFFER_FLAG_IS_SET (priv->last, GST_VIDEO_BUFFER_FLAG_INTERLACED))
    refuse (self, interlaced);
  return gst_buffer_ref (priv->last);
}

void
gst_cls_aggregator_pad_report (GstClsAggregatorPad *self, GstElement *parent)
{
  static const char *const names[] = {
      [CAMERA_ACTIVE] = "active", [CAMERA_MISSING] = "missing", [CAMERA_ENDED] = "ended"};
  GstClsAggregatorPadPrivate *priv = private_of (self);
  CameraState before = priv->reported;

  priv->reported = priv->state;
  if (priv->state == before || (before == CAMERA_UNKNOWN && priv->state == CAMERA_ACTIVE))
    return;

  gst_element_post_message (
      parent, gst_message_new_element (GST_OBJECT (parent),
                  gst_structure_new ("camera-state", "pad", G_TYPE_STRING, GST_OBJECT_NAME (self),
                      "camera", G_TYPE_UINT, priv->number, "state", G_TYPE_STRING,
                      names[priv->state], "running-time", G_TYPE_UINT64, priv->now, NULL)));
  /* A branch that has just started may have more latency than the pipeline allows for. */
  if (priv->state == CAMERA_ACTIVE)
    gst_element_post_message (parent, gst_message_new_latency (GST_OBJECT (parent)));
}

void
gst_cls_aggregator_pad_stop (GstClsAggregatorPad *self)
{
  private_of (self)->state = private_of (self)->reported = CAMERA_UNKNOWN;
  gst_clear_caps (&private_of (self)->caps);
  gst_clear_caps (&private_of (self)->next_caps);
}

static GstFlowReturn
flush (GstAggregatorPad *pad, GstAggregator *parent)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&private_of (pad)->lock);

  gst_clear_buffer (&private_of (pad)->last);
  return GST_AGGREGATOR_PAD_CLASS (gst_cls_aggregator_pad_parent_class)->flush (pad, parent);
}

static void
dispatch_properties_changed (GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  if (gst_cls_settings_commit (object, n_pspecs, pspecs)) {
    g_autoptr (GstObject) parent = gst_object_get_parent (GST_OBJECT (object));

    if (parent != NULL)
      gst_cls_aggregator_mark_changed (GST_CLS_AGGREGATOR (parent));
  }
  G_OBJECT_CLASS (gst_cls_aggregator_pad_parent_class)
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

static void
finalize (GObject *object)
{
  gst_cls_aggregator_pad_stop (GST_CLS_AGGREGATOR_PAD (object));
  gst_clear_buffer (&private_of (object)->last);
  gst_query_unref (private_of (object)->drain);
  g_mutex_clear (&private_of (object)->lock);
  G_OBJECT_CLASS (gst_cls_aggregator_pad_parent_class)->finalize (object);
}

static void
gst_cls_aggregator_pad_class_init (GstClsAggregatorPadClass *klass)
{
  G_OBJECT_CLASS (klass)->dispatch_properties_changed = dispatch_properties_changed;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = flush;
  /* These would map each frame for the CPU. */
  GST_VIDEO_AGGREGATOR_PAD_CLASS (klass)->prepare_frame = NULL;
  GST_VIDEO_AGGREGATOR_PAD_CLASS (klass)->clean_frame = NULL;
}

static void
gst_cls_aggregator_pad_init (GstClsAggregatorPad *self)
{
  GstPad *pad = GST_PAD (self);

  g_mutex_init (&private_of (self)->lock);
  private_of (self)->drain = gst_query_new_drain ();
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, check_buffer, NULL, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, check_event, NULL, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_latency, NULL, NULL);
}
