#include "gstclsaggregatorprivate.h"
#include "gstclspads.h"
#include "gstclsplanner.h"
#include "gstclsseek.h"
#include "gstclssinkpads.h"

#define PAD_POLL (10 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  GstClsGlue *glue;
  GstClsPlanner *planner;
  gint changed, failed, flushed; /* atomic */

  /* The streaming thread's. */
  GstClsPlan *plan;
  gboolean renegotiate;
  guint64 position; /* of the output, after the last frame */
} GstClsAggregatorPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstClsAggregator, gst_cls_aggregator, GST_TYPE_VIDEO_AGGREGATOR,
    G_ADD_PRIVATE (GstClsAggregator)
        G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, gst_cls_sink_pads_init_child_proxy))

static GstClsAggregatorPrivate *
private_of (gpointer self)
{
  return gst_cls_aggregator_get_instance_private (self);
}

#define PARENT GST_AGGREGATOR_CLASS (gst_cls_aggregator_parent_class)

void
gst_cls_aggregator_fail (GstClsAggregator *self, GError *error)
{
  gst_cls_glue_fail (private_of (self)->glue, error);
  g_atomic_int_set (&private_of (self)->failed, TRUE);
}

void
gst_cls_aggregator_mark_changed (GstClsAggregator *self)
{
  g_atomic_int_set (&private_of (self)->changed, TRUE);
}

void
gst_cls_aggregator_with_plan (GstClsAggregator *self, GFunc func, gpointer data)
{
  g_autoptr (GstClsPlan) plan = gst_cls_planner_current (private_of (self)->planner);

  if (plan != NULL)
    func (plan->work->data, data);
}

static GstSegment *
output_segment (gpointer self)
{
  return &GST_AGGREGATOR_PAD (GST_AGGREGATOR_SRC_PAD (self))->segment;
}

/* Caps depend on settings too, so the parent class's call only leaves a note for prepare(). */
static gboolean
negotiate (GstAggregator *aggregator)
{
  private_of (aggregator)->renegotiate = TRUE;
  return TRUE;
}

static GstFlowReturn
update_src_caps (GstAggregator *aggregator, GstCaps *downstream, GstCaps **caps)
{
  *caps = gst_caps_ref (private_of (aggregator)->plan->output_caps);
  return GST_FLOW_OK;
}

static gboolean
negotiated_src_caps (GstAggregator *aggregator, GstCaps *caps)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps) || !PARENT->negotiated_src_caps (aggregator, caps))
    return FALSE;

  /* A camera's nearest frame starts at most half a frame later. The parent class waits for one. */
  GstClockTime latency = gst_util_uint64_scale (GST_SECOND / 2, info.fps_d, info.fps_n);

  gst_aggregator_set_latency (aggregator, latency, latency);
  return TRUE;
}

static gboolean
has_caps (GstPad *pad, const GstCaps *caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);

  return current != NULL && gst_caps_is_equal (current, caps);
}

/* FALSE if a flush has come between, or after an error. */
static gboolean
send_caps (GstClsAggregator *self)
{
  GstClsAggregatorPrivate *priv = private_of (self);
  GstPad *srcpad = GST_AGGREGATOR_SRC_PAD (self);

  if (!priv->renegotiate && has_caps (srcpad, priv->plan->output_caps))
    return TRUE;

  priv->renegotiate =
      !PARENT->negotiate (GST_AGGREGATOR (self)) || !has_caps (srcpad, priv->plan->output_caps);
  if (!priv->renegotiate)
    return TRUE;

  GST_OBJECT_LOCK (srcpad);
  gboolean flushing = GST_PAD_IS_FLUSHING (srcpad);
  GST_OBJECT_UNLOCK (srcpad);

  if (!flushing) {
    g_autofree char *caps = gst_caps_to_string (priv->plan->output_caps);

    gst_cls_aggregator_fail (
        self, g_error_new (CLS_ERROR, CLS_ERROR_SETTINGS,
                  "downstream does not take %s: put a converter between", caps));
  }
  return FALSE;
}

/* Ahead of the parent class, which syncs only the pads, and too late to change the caps. */
static void
sync_controllers (GstClsAggregator *self, GPtrArray *pads)
{
  GST_OBJECT_LOCK (self);
  const GstSegment *segment = output_segment (self);
  guint64 position = segment->position;

  if (!GST_CLOCK_TIME_IS_VALID (position))
    position = segment->rate > 0 ? segment->start : segment->stop;
  position = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, MAX (position, segment->start));
  GST_OBJECT_UNLOCK (self);

  if (!GST_CLOCK_TIME_IS_VALID (position))
    return;
  gst_object_sync_values (GST_OBJECT (self), position);
  for (guint i = 0; i < pads->len; i++)
    gst_object_sync_values (pads->pdata[i], position);
}

/* Brings the plan and the caps up to date. GST_FLOW_OK if a frame can be made. */
static GstFlowReturn
prepare (GstClsAggregator *self, GPtrArray *pads, gboolean timeout)
{
  GstClsAggregatorPrivate *priv = private_of (self);
  GstAggregator *aggregator = GST_AGGREGATOR (self);

  sync_controllers (self, pads);
  if (!g_atomic_int_compare_and_exchange (&priv->changed, TRUE, FALSE) && !priv->renegotiate &&
      priv->plan != NULL)
    return GST_FLOW_OK;

  gboolean live = GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (aggregator));

  switch (gst_cls_planner_update (priv->planner, live)) {
    case GST_CLS_NO_INPUT:
      /* There can only be gaps. On a timeout the parent class moves the position on. */
      for (guint i = 0; i < pads->len; i++)
        gst_cls_aggregator_pad_drop_gap (pads->pdata[i]);
      if (gst_cls_sink_pads_ended (pads))
        return GST_FLOW_EOS;
      return timeout ? GST_FLOW_OK : GST_AGGREGATOR_FLOW_NEED_DATA;
    case GST_CLS_PAD_EXPECTED:
      g_usleep (PAD_POLL);
      return GST_AGGREGATOR_FLOW_NEED_DATA;
    case GST_CLS_PLAN_FAILED:
      return GST_FLOW_ERROR;
    case GST_CLS_PLANNED:
      break;
  }

  gboolean first = priv->plan == NULL;

  g_clear_pointer (&priv->plan, gst_cls_plan_unref);
  priv->plan = gst_cls_planner_current (priv->planner);

  /* Going round again lets a pad that has just come deliver, and downstream answer the new caps,
   * before the parent class takes any buffer. */
  if (!send_caps (self) || first || gst_pad_needs_reconfigure (aggregator->srcpad))
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  return GST_FLOW_OK;
}

/* The parent class meets an input's new caps only when it has taken the frame's buffers. Left to
 * itself, it would then hold that frame back until the next has come. */
static GstFlowReturn
make_frame (GstClsAggregator *self, GPtrArray *pads, gboolean timeout)
{
  GstClsAggregatorPrivate *priv = private_of (self);
  gboolean started = priv->plan != NULL;

  for (;;) {
    GstFlowReturn flow = prepare (self, pads, timeout);

    if (flow == GST_FLOW_OK)
      flow = PARENT->aggregate (GST_AGGREGATOR (self), timeout);
    if (flow != GST_AGGREGATOR_FLOW_NEED_DATA || !started ||
        !gst_pad_check_reconfigure (GST_AGGREGATOR_SRC_PAD (self)))
      return flow;
    priv->renegotiate = TRUE;
  }
}

static guint32
pads_cookie (GstElement *element)
{
  GST_OBJECT_LOCK (element);
  guint32 cookie = element->pads_cookie;
  GST_OBJECT_UNLOCK (element);

  return cookie;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstClsAggregator *self = GST_CLS_AGGREGATOR (aggregator);
  GstClsAggregatorPrivate *priv = private_of (self);
  const guint32 cookie = pads_cookie (GST_ELEMENT (self));
  g_autoptr (GPtrArray) pads = gst_cls_pads (self, GST_PAD_SINK);
  GstSegment *segment = output_segment (self);
  GstFlowReturn flow = GST_FLOW_EOS;

  /* The parent class starts again from zero once the last pad has been released. */
  GST_OBJECT_LOCK (self);
  if (GST_CLOCK_TIME_IS_VALID (priv->position) && !GST_CLOCK_TIME_IS_VALID (segment->position))
    segment->position = priv->position;
  GST_OBJECT_UNLOCK (self);

  if (!g_atomic_int_get (&priv->failed) && !gst_cls_sink_pads_only_repeat (pads))
    flow = make_frame (self, pads, timeout);
  /* If the last pad has just been released, the parent class finds that all have ended. A true end
   * comes again. */
  if (flow == GST_FLOW_EOS && (pads->len == 0 || cookie != pads_cookie (GST_ELEMENT (self))))
    flow = GST_AGGREGATOR_FLOW_NEED_DATA;

  for (guint i = 0; i < pads->len; i++)
    gst_cls_aggregator_pad_report (pads->pdata[i], GST_ELEMENT (self));

  /* Told of an error, every source would add one of its own to ours. */
  return g_atomic_int_get (&priv->failed) ? GST_FLOW_EOS : flow;
}

static GstFlowReturn
aggregate_frames (GstVideoAggregator *aggregator, GstBuffer *buffer)
{
  GstClsAggregatorClass *klass = GST_CLS_AGGREGATOR_GET_CLASS (aggregator);
  GstClsAggregatorPrivate *priv = private_of (aggregator);
  const GstClsPlan *plan = priv->plan;
  const GstSegment *segment = output_segment (aggregator);
  g_autoptr (GPtrArray) pads = gst_cls_pads (aggregator, GST_PAD_SINK);
  GstBuffer *pictures[CLS_MAX_CAMERAS] = {NULL};
  ClsFrame *inputs[CLS_MAX_CAMERAS] = {NULL}, *output = NULL;
  GError *error = NULL;

  GST_OBJECT_LOCK (aggregator);
  GstClockTime now =
      gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));

  priv->position = GST_BUFFER_PTS (buffer) + (segment->rate > 0 ? GST_BUFFER_DURATION (buffer) : 0);
  GST_OBJECT_UNLOCK (aggregator);

  for (guint i = 0; i < pads->len && error == NULL; i++) {
    const GstVideoInfo *info = &GST_VIDEO_AGGREGATOR_PAD (pads->pdata[i])->info;
    guint n = gst_cls_aggregator_pad_number (pads->pdata[i]);

    pictures[n] = gst_cls_aggregator_pad_picture (pads->pdata[i], now);
    if (pictures[n] == NULL || plan->input_caps[n] == NULL || (plan->shape.inputs & 1U << n) == 0)
      continue;
    inputs[n] = gst_cls_glue_input (priv->glue, pictures[n], info, plan->setup.storage, &error);
    g_prefix_error (&error, "sink_%u: ", n);
  }

  if (g_atomic_int_compare_and_exchange (&priv->flushed, TRUE, FALSE) && klass->reset != NULL)
    klass->reset (plan->work->data);
  if (error == NULL)
    output =
        gst_cls_glue_output (priv->glue, buffer, &aggregator->info, plan->setup.storage, &error);
  if (output != NULL)
    klass->run (plan->work->data, inputs, output, &error);
  if (gst_cls_glue_finish (priv->glue, error) != GST_FLOW_OK)
    g_atomic_int_set (&priv->failed, TRUE);

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    gst_clear_buffer (&pictures[i]);
  return g_atomic_int_get (&priv->failed) ? GST_FLOW_ERROR : GST_FLOW_OK;
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    return gst_cls_aggregator_pad_set_caps (
        GST_CLS_AGGREGATOR_PAD (pad), event, aggregator, PARENT);
  return PARENT->sink_event (aggregator, pad, event);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  return gst_cls_glue_query (private_of (aggregator)->glue, query) ||
         gst_cls_aggregator_pad_query_caps (GST_CLS_AGGREGATOR_PAD (pad), query) ||
         PARENT->sink_query (aggregator, pad, query);
}

/* In 1.22, a flush lets upstream free a queued query while the streaming thread answers it. The
 * proposal need not wait its turn, and a drain has no answer, so the pad's own can stand in. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cls_glue_propose_allocation (private_of (aggregator)->glue, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN)
    query = gst_cls_aggregator_pad_drain_query (GST_CLS_AGGREGATOR_PAD (pad));
  return PARENT->sink_query_pre_queue (aggregator, pad, query);
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return gst_cls_seek_query (aggregator, query);
  return gst_cls_glue_query (private_of (aggregator)->glue, query) ||
         PARENT->src_query (aggregator, query);
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return gst_cls_seek (aggregator, event, PARENT);
  return PARENT->src_event (aggregator, event);
}

static gboolean
decide_allocation (GstAggregator *aggregator, GstQuery *query)
{
  return gst_cls_glue_decide_allocation (private_of (aggregator)->glue, query);
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  g_atomic_int_set (&private_of (aggregator)->flushed, TRUE);
  GST_OBJECT_LOCK (aggregator);
  private_of (aggregator)->position = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (aggregator);
  return PARENT->flush (aggregator);
}

static gboolean
stop (GstAggregator *aggregator)
{
  GstClsAggregatorPrivate *priv = private_of (aggregator);
  g_autoptr (GPtrArray) pads = gst_cls_pads (aggregator, GST_PAD_SINK);

  /* The next stream reads its files again. */
  gst_cls_settings_renew_files (aggregator);
  for (guint i = 0; i < pads->len; i++) {
    gst_cls_settings_renew_files (pads->pdata[i]);
    gst_cls_aggregator_pad_stop (pads->pdata[i]);
  }
  g_clear_pointer (&priv->plan, gst_cls_plan_unref);
  gst_cls_planner_clear (priv->planner);
  priv->position = GST_CLOCK_TIME_NONE;
  g_atomic_int_set (&priv->failed, FALSE);
  return PARENT->stop (aggregator);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClsAggregatorPrivate *priv = private_of (element);

  /* Live sources start after this element, so they lose nothing while it waits for the driver. */
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING && gst_cls_sink_pads_may_be_live (element))
    gst_cls_planner_warm_up (priv->planner);
  return gst_cls_glue_change_state (priv->glue, gst_cls_aggregator_parent_class, transition);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (!gst_cls_glue_set_property (private_of (object)->glue, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (!gst_cls_glue_get_property (private_of (object)->glue, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
dispatch_properties_changed (GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  if (gst_cls_settings_commit (object, n_pspecs, pspecs))
    gst_cls_aggregator_mark_changed (GST_CLS_AGGREGATOR (object));
  G_OBJECT_CLASS (gst_cls_aggregator_parent_class)
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

static void
finalize (GObject *object)
{
  gst_cls_planner_free (private_of (object)->planner);
  gst_cls_glue_free (private_of (object)->glue);
  G_OBJECT_CLASS (gst_cls_aggregator_parent_class)->finalize (object);
}

void
gst_cls_aggregator_class_add_pads (
    GstClsAggregatorClass *klass, const char *sink_formats, const char *src_formats, GType pad_type)
{
  g_autoptr (GstCaps) sink = gst_cls_caps_new (sink_formats);
  g_autoptr (GstCaps) src = gst_cls_caps_new (src_formats);

  gst_type_mark_as_plugin_api (pad_type, 0);
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new_with_gtype ("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, sink, pad_type));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new_with_gtype ("src", GST_PAD_SRC,
                                     GST_PAD_ALWAYS, src, GST_TYPE_AGGREGATOR_PAD));
}

static void
gst_cls_aggregator_class_init (GstClsAggregatorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->dispatch_properties_changed = dispatch_properties_changed;
  object_class->finalize = finalize;
  gst_cls_glue_install_properties (object_class);

  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  gst_cls_sink_pads_init_class (klass);

  aggregator_class->negotiate = negotiate;
  aggregator_class->update_src_caps = update_src_caps;
  aggregator_class->negotiated_src_caps = negotiated_src_caps;
  aggregator_class->decide_allocation = decide_allocation;
  aggregator_class->sink_event = sink_event;
  aggregator_class->sink_query = sink_query;
  aggregator_class->sink_query_pre_queue = sink_query_pre_queue;
  aggregator_class->src_event = src_event;
  aggregator_class->src_query = src_query;
  aggregator_class->aggregate = aggregate;
  aggregator_class->flush = flush;
  aggregator_class->stop = stop;
  GST_VIDEO_AGGREGATOR_CLASS (klass)->aggregate_frames = aggregate_frames;
  gst_type_mark_as_plugin_api (GST_TYPE_CLS_AGGREGATOR, 0);
}

static void
gst_cls_aggregator_init (GstClsAggregator *self)
{
  GstClsAggregatorPrivate *priv = private_of (self);

  priv->glue = gst_cls_glue_new (GST_ELEMENT (self));
  priv->planner = gst_cls_planner_new (self, priv->glue);
  priv->position = GST_CLOCK_TIME_NONE;

  /* Recordings and live streams seldom start at zero, and the frames before would be black. */
  g_object_set (self, "start-time-selection", GST_AGGREGATOR_START_TIME_SELECTION_FIRST, NULL);
}
