#include "gstclsaggregatorpad.h"

#include "gstclsaggregatorprivate.h"
#include "gstclsinputcheck.h"
#include "gstclspresence.h"

/* Long enough to bridge lost frames, short enough that a frozen camera is not taken for a live one.
 */
#define DEFAULT_HOLD (250 * GST_MSECOND)

typedef struct {
  guint number;
  GstQuery *drain;
  GstCaps *caps;      /* of the present pictures */
  GstCaps *next_caps; /* announced; the parent class applies them with their first buffer */
  gboolean may_have_pending;
  GstClsPresence presence;
  GMutex lock; /* over its picture: a flush of this pad alone does not stop the streaming thread */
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

/* Through gaps flagged as missing data, the parent class would repeat a picture for ever. */
static GstPadProbeReturn
clear_gap_flags (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP) {
    info->data = gst_event_make_writable (info->data);
    gst_event_set_gap_flags (info->data, 0);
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

gboolean
gst_cls_aggregator_pad_set_caps (
    GstClsAggregatorPad *self, GstEvent *event, GstAggregator *parent, gpointer parent_class)
{
  GstAggregatorClass *klass = parent_class;
  GstAggregatorPad *pad = GST_AGGREGATOR_PAD (self);
  GstCaps *given;

  gst_event_parse_caps (event, &given);

  g_autoptr (GstCaps) caps = gst_cls_input_check_caps (GST_PAD (self), given);

  gst_event_unref (event);
  if (caps == NULL)
    return FALSE;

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

void
gst_cls_aggregator_pad_drop_gap (GstClsAggregatorPad *self)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (GST_AGGREGATOR_PAD (self));

  if (gst_cls_is_gap (next))
    gst_aggregator_pad_drop_buffer (GST_AGGREGATOR_PAD (self));
}

GstBuffer *
gst_cls_aggregator_pad_picture (GstClsAggregatorPad *self, GstClockTime now)
{
  GstClsAggregatorPadPrivate *priv = private_of (self);
  gboolean ended = gst_aggregator_pad_is_eos (GST_AGGREGATOR_PAD (self));
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);

  return gst_cls_presence_picture (&priv->presence, GST_VIDEO_AGGREGATOR_PAD (self), now, ended);
}

void
gst_cls_aggregator_pad_report (GstClsAggregatorPad *self, GstElement *parent)
{
  GstClsAggregatorPadPrivate *priv = private_of (self);

  gst_cls_presence_report (&priv->presence, parent, GST_OBJECT_NAME (self), priv->number);
}

void
gst_cls_aggregator_pad_stop (GstClsAggregatorPad *self)
{
  GstClsAggregatorPadPrivate *priv = private_of (self);

  priv->presence.state = priv->presence.reported = GST_CLS_CAMERA_UNKNOWN;
  gst_clear_caps (&priv->caps);
  gst_clear_caps (&priv->next_caps);
}

static GstFlowReturn
flush (GstAggregatorPad *pad, GstAggregator *parent)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&private_of (pad)->lock);

  gst_clear_buffer (&private_of (pad)->presence.last);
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
  gst_clear_buffer (&private_of (object)->presence.last);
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
  gst_cls_input_check_attach (pad);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, clear_gap_flags, NULL, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_latency, NULL, NULL);
}
