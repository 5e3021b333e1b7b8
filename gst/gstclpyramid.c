/* clpyramid: one input, and a request pad for each level that is wanted. */
#include "gstclpyramidpad.h"
#include "gstclshost.h"
#include "gstclsmemory.h"
#include "gstclssettings.h"

#include <string.h>

#define FORMATS "{ GRAY8, GRAY16_LE, NV12, RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR }"

G_DECLARE_FINAL_TYPE (GstClPyramid, gst_cl_pyramid, GST, CL_PYRAMID, GstElement)

struct _GstClPyramid {
  GstElement parent;
  GstClsGlue *glue;
  GstPad *sinkpad;

  /* The streaming thread's. */
  GstCaps *caps;
  GstVideoInfo info;
  ClsVideo video;
  ClsPyramidParams params;
  ClsPyramid *plan;
};

G_DEFINE_TYPE (GstClPyramid, gst_cl_pyramid, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (clpyramid);
GST_ELEMENT_REGISTER_DEFINE (clpyramid, "clpyramid", GST_RANK_NONE, gst_cl_pyramid_get_type ());

static gboolean
collect_pad (GstElement *element, GstPad *pad, gpointer pads)
{
  g_ptr_array_add (pads, gst_object_ref (pad));
  return TRUE;
}

/* The source pads of this moment; any may be released while it is in use. */
static GPtrArray *
source_pads (GstClPyramid *self)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  gst_element_foreach_src_pad (GST_ELEMENT (self), collect_pad, pads);
  return pads;
}

static ClsPyramidParams
read_params (GstClPyramid *self)
{
  GstClsSettings *settings = gst_cls_settings_current (self);
  ClsPyramidParams params = {
      .scale = GST_CLS_GET (enum, settings, "scale"),
      .border = GST_CLS_GET (enum, settings, "border"),
      .border_value = GST_CLS_GET (uint, settings, "border-value"),
  };

  gst_cls_settings_unref (settings);
  return params;
}

static gboolean
mark_reconfigure (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_pad_mark_reconfigure (pad);
  return TRUE;
}

/* Negotiates where that is due, and leaves in @pads those that are ready for a buffer. */
static GstFlowReturn
negotiate (GstClPyramid *self, GPtrArray *pads, ClsPyramidScale scale, GError **error)
{
  if (scale != self->params.scale) {
    gst_element_foreach_src_pad (GST_ELEMENT (self), mark_reconfigure, NULL);
    g_clear_pointer (&self->plan, cls_pyramid_free);
    self->params.scale = scale;
  }

  for (guint i = 0; i < pads->len; i++) {
    GstClPyramidPad *pad = pads->pdata[i];
    GstFlowReturn flow = GST_FLOW_OK;

    if (gst_pad_check_reconfigure (&pad->parent) || !pad->pool)
      flow = gst_cl_pyramid_pad_negotiate (pad, self->glue, self->caps, scale, error);
    if (flow != GST_FLOW_OK && (flow != GST_FLOW_FLUSHING || GST_PAD_PARENT (pad)))
      return flow;
    if (!pad->pool)
      g_ptr_array_remove_index (pads, i--);
  }
  return GST_FLOW_OK;
}

static gboolean
update_plan (GstClPyramid *self, const ClsPyramidParams *params, GError **error)
{
  if (params->border != self->params.border || params->border_value != self->params.border_value ||
      params->wanted != self->params.wanted)
    g_clear_pointer (&self->plan, cls_pyramid_free);
  if (self->plan)
    return TRUE;
  self->params = *params;
  self->params.storage = gst_cls_glue_storage (self->glue, &self->video, 1);
  self->plan =
      cls_pyramid_new (gst_cls_glue_device (self->glue), &self->video, &self->params, error);
  return self->plan != NULL;
}

/* Whether level 0 can be the input buffer itself. */
static gboolean
passes_through (GstClPyramid *self, GstClPyramidPad *pad, GstBuffer *input)
{
  if (pad->level > 0)
    return FALSE;
  return pad->on_device
             ? gst_cls_memory_of (input, &self->info, gst_cls_glue_device (self->glue)) != NULL
             : gst_cls_has_plain_layout (input, &self->info);
}

/* outputs[i] belongs to pad i. */
static GstFlowReturn
fill (GstClPyramid *self, GPtrArray *pads, GstBuffer *input, GstBuffer **outputs)
{
  ClsStorage storage = self->params.storage;
  GError *error = NULL;
  ClsFrame *frames[CLS_PYRAMID_LEVELS] = {
      gst_cls_glue_input (self->glue, input, &self->info, storage, &error)};

  for (guint i = 0; !error && i < pads->len; i++) {
    GstClPyramidPad *pad = pads->pdata[i];

    if (outputs[i] == input)
      continue;

    ClsFrame *frame = gst_cls_glue_output (self->glue, outputs[i], &pad->info, storage, &error);

    if (pad->level > 0)
      frames[pad->level] = frame;
    else if (frame)
      cls_frame_copy (frames[0], frame, &error);
  }
  if (!error)
    cls_pyramid_run (self->plan, frames, &error);
  return gst_cls_glue_finish (self->glue, error);
}

/* The stream goes on while any branch takes it, and stops when one fails. */
static GstFlowReturn
combine (GstFlowReturn so_far, GstFlowReturn flow)
{
  gboolean goes_on = so_far == GST_FLOW_OK || so_far == GST_FLOW_EOS;

  if (so_far == GST_FLOW_NOT_LINKED)
    return flow;
  if (!goes_on || flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_EOS)
    return so_far;
  return flow;
}

static GstFlowReturn
process (GstClPyramid *self, GPtrArray *pads, GstBuffer *input)
{
  GstBuffer *outputs[CLS_PYRAMID_LEVELS] = {0};
  GstFlowReturn flow = GST_FLOW_OK, pushed = GST_FLOW_NOT_LINKED;
  gboolean has_work = FALSE;

  for (guint i = 0; flow == GST_FLOW_OK && i < pads->len; i++) {
    if (passes_through (self, pads->pdata[i], input))
      outputs[i] = gst_buffer_ref (input);
    else
      flow = gst_cl_pyramid_pad_acquire (pads->pdata[i], input, &outputs[i]);
    has_work |= outputs[i] != input;
  }
  if (flow == GST_FLOW_OK && has_work)
    flow = fill (self, pads, input, outputs);

  for (guint i = 0; i < pads->len; i++) {
    GstPad *pad = pads->pdata[i];

    if (flow != GST_FLOW_OK) {
      gst_clear_buffer (&outputs[i]);
      continue;
    }

    GstFlowReturn result = gst_pad_push (pad, outputs[i]);

    pushed = combine (pushed, is_released (pad) ? GST_FLOW_NOT_LINKED : result);
  }
  return flow == GST_FLOW_OK ? pushed : flow;
}

static GstFlowReturn
chain (GstPad *sinkpad, GstObject *parent, GstBuffer *buffer)
{
  GstClPyramid *self = GST_CL_PYRAMID (parent);
  g_autoptr (GstBuffer) input = buffer;
  g_autoptr (GPtrArray) pads = source_pads (self);
  ClsPyramidParams params = read_params (self);
  GError *error = NULL;

  if (!self->caps)
    return GST_FLOW_NOT_NEGOTIATED;

  GstFlowReturn flow = negotiate (self, pads, params.scale, &error);

  for (guint i = 0; i < pads->len; i++)
    params.wanted |= G_GUINT64_CONSTANT (1) << GST_CL_PYRAMID_PAD (pads->pdata[i])->level;
  if (flow == GST_FLOW_OK && update_plan (self, &params, &error))
    return process (self, pads, input);
  return error ? gst_cls_glue_fail (self->glue, error) : flow;
}

static void
forget_stream (GstClPyramid *self)
{
  g_autoptr (GPtrArray) pads = source_pads (self);

  for (guint i = 0; i < pads->len; i++)
    gst_cl_pyramid_pad_drop_pool (pads->pdata[i]);
  g_clear_pointer (&self->plan, cls_pyramid_free);
  gst_clear_caps (&self->caps);
}

static gboolean
set_caps (GstClPyramid *self, GstCaps *caps)
{
  g_autoptr (GPtrArray) pads = source_pads (self);
  GError *error = NULL;

  if (self->caps && gst_caps_is_equal (self->caps, caps))
    return TRUE;
  forget_stream (self);
  if (!gst_video_info_from_caps (&self->info, caps)) {
    cls_fail (&error, CLS_ERROR_SETTINGS, "the caps describe no picture that fits in memory");
  } else if (gst_cls_video_from_info (&self->video, &self->info, &error)) {
    self->caps = gst_caps_ref (caps);
    negotiate (self, pads, read_params (self).scale, &error);
  }
  if (!error)
    return TRUE;
  gst_cls_glue_fail (self->glue, error);
  return FALSE;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, event);

  g_autoptr (GstEvent) consumed = event;
  GstCaps *caps;

  gst_event_parse_caps (consumed, &caps);
  return set_caps (GST_CL_PYRAMID (parent), caps);
}

static void
narrow (GstCaps **caps, GstCaps *preferred)
{
  g_autoptr (GstCaps) wide = *caps;

  *caps = gst_caps_intersect_full (preferred, wide, GST_CAPS_INTERSECT_FIRST);
}

static void
answer_caps (GstClPyramid *self, GstPad *pad, GstQuery *query)
{
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (pad);
  GstCaps *filter;

  if (pad == self->sinkpad) {
    g_autoptr (GPtrArray) pads = source_pads (self);

    for (guint i = 0; i < pads->len; i++) {
      g_autoptr (GstCaps) wanted = gst_cl_pyramid_pad_input_caps (pads->pdata[i]);

      narrow (&caps, wanted);
    }
  } else {
    g_autoptr (GstCaps) input = gst_pad_peer_query_caps (self->sinkpad, NULL);
    g_autoptr (GstCaps) output =
        gst_cl_pyramid_pad_caps (GST_CL_PYRAMID_PAD (pad), input, read_params (self).scale);

    narrow (&caps, output);
  }

  gst_query_parse_caps (query, &filter);
  if (filter)
    narrow (&caps, filter);
  gst_query_set_caps_result (query, caps);
}

static gboolean
pad_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClPyramid *self = GST_CL_PYRAMID (parent);

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cls_glue_propose_allocation (self->glue, query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_cls_glue_query (self->glue, query) || gst_pad_query_default (pad, parent, query);
  answer_caps (self, pad, query);
  return TRUE;
}

/* A pad that joins a running stream starts with its events. The caps hold their place in the order
 * until the pad is negotiated, before its first buffer. */
static gboolean
copy_sticky_event (GstPad *sinkpad, GstEvent **event, gpointer pad)
{
  g_autoptr (GstEvent) copy = NULL;
  GstCaps *input;

  if (GST_EVENT_TYPE (*event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (*event, &input);

    ClsPyramidScale scale = read_params (GST_CL_PYRAMID (GST_PAD_PARENT (sinkpad))).scale;
    g_autoptr (GstCaps) both = gst_cl_pyramid_pad_caps (pad, input, scale);
    g_autoptr (GstCaps) on_host = gst_caps_copy_nth (both, 1);

    copy = gst_event_new_caps (on_host);
  }
  gst_pad_store_sticky_event (pad, copy ? copy : *event);
  return TRUE;
}

/* The level that @name asks for; without one, the lowest that has no pad. */
static gboolean
choose_level (GstClPyramid *self, const char *name, guint *level)
{
  g_autoptr (GPtrArray) pads = source_pads (self);
  guint64 taken = 0, number = 0;

  for (guint i = 0; i < pads->len; i++)
    taken |= G_GUINT64_CONSTANT (1) << GST_CL_PYRAMID_PAD (pads->pdata[i])->level;
  if (!name || strchr (name, '%')) {
    while (number < CLS_PYRAMID_LEVELS - 1 && taken >> number & 1)
      number++;
  } else if (!g_str_has_prefix (name, "src_") ||
             !g_ascii_string_to_unsigned (name + 4, 10, 0, CLS_PYRAMID_LEVELS - 1, &number, NULL)) {
    return FALSE;
  }
  *level = number;
  return !(taken >> number & 1);
}

static GstPad *
request_new_pad (GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  GstClPyramid *self = GST_CL_PYRAMID (element);
  guint level;

  if (!choose_level (self, name, &level)) {
    GST_WARNING_OBJECT (self, "no pad %s: there is one for each level from 0 to %d",
        GST_STR_NULL (name), CLS_PYRAMID_LEVELS - 1);
    return NULL;
  }

  g_autofree char *pad_name = g_strdup_printf ("src_%u", level);
  GstPad *pad = g_object_new (
      GST_TYPE_CL_PYRAMID_PAD, "name", pad_name, "direction", GST_PAD_SRC, "template", templ, NULL);

  GST_CL_PYRAMID_PAD (pad)->level = level;
  gst_pad_set_query_function (pad, pad_query);
  if (gst_pad_is_active (self->sinkpad)) {
    gst_pad_set_active (pad, TRUE);
    gst_pad_sticky_events_foreach (self->sinkpad, copy_sticky_event, pad);
  }
  return gst_element_add_pad (element, pad) ? pad : NULL;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  g_autoptr (GstPad) kept = gst_object_ref (pad);

  /* In this order, so that a pad which flushes for this reason is known to be released. */
  gst_element_remove_pad (element, kept);
  gst_pad_set_active (kept, FALSE);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClPyramid *self = GST_CL_PYRAMID (element);
  GstStateChangeReturn result =
      gst_cls_glue_change_state (self->glue, gst_cl_pyramid_parent_class, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    forget_stream (self);
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (!gst_cls_glue_set_property (GST_CL_PYRAMID (object)->glue, id, value))
    gst_cls_settings_set_property (object, id, value, pspec);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (!gst_cls_glue_get_property (GST_CL_PYRAMID (object)->glue, id, value))
    gst_cls_settings_get_property (object, id, value, pspec);
}

static void
dispatch_properties_changed (GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  gst_cls_settings_commit (object, n_pspecs, pspecs);
  G_OBJECT_CLASS (gst_cl_pyramid_parent_class)
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

static void
finalize (GObject *object)
{
  gst_cls_glue_free (GST_CL_PYRAMID (object)->glue);
  G_OBJECT_CLASS (gst_cl_pyramid_parent_class)->finalize (object);
}

static void
install_settings (GObjectClass *klass)
{
  static const GEnumValue scales[] = {
      {CLS_PYRAMID_HALF, "Each level is half as wide as the one before", "half"},
      {CLS_PYRAMID_ORB, "Every fourth level is half as wide", "orb"},
      {0, NULL, NULL},
  };
  static const GEnumValue borders[] = {
      {CLS_BORDER_REFLECT, "The picture, mirrored at its last pixel", "reflect"},
      {CLS_BORDER_REPLICATE, "The last pixel", "replicate"},
      {CLS_BORDER_CONSTANT, "border-value", "constant"},
      {0, NULL, NULL},
  };
  GType scale = g_enum_register_static ("GstClPyramidScale", scales);
  GType border = g_enum_register_static ("GstClPyramidBorder", borders);

  gst_type_mark_as_plugin_api (scale, 0);
  gst_type_mark_as_plugin_api (border, 0);
  gst_cls_settings_install (klass, g_param_spec_enum ("scale", "Scale",
      "The step in size from one level to the next", scale, CLS_PYRAMID_HALF, GST_CLS_SETTING));
  gst_cls_settings_install (klass, g_param_spec_enum ("border", "Border",
      "What the blur sees beyond the picture's edge", border, CLS_BORDER_REFLECT, GST_CLS_SETTING));
  gst_cls_settings_install (klass, g_param_spec_uint ("border-value", "Border value",
      "The code of a constant border, up to 255 in 8 bits; its chroma is neutral", 0, G_MAXUINT16,
      0, GST_CLS_SETTING));
}

static void
gst_cl_pyramid_class_init (GstClPyramidClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->dispatch_properties_changed = dispatch_properties_changed;
  object_class->finalize = finalize;
  gst_cls_glue_install_properties (object_class);
  install_settings (object_class);

  element_class->change_state = change_state;
  element_class->request_new_pad = request_new_pad;
  element_class->release_pad = release_pad;
  gst_element_class_set_static_metadata (element_class, "OpenCL Gaussian pyramid",
      "Filter/Converter/Video/Scaler", "Gives level N of each frame's Gaussian pyramid on src_N",
      "The gst-clstitch project");
  gst_cls_add_pad_template (element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, FORMATS);
  gst_cls_add_pad_template (element_class, "src_%u", GST_PAD_SRC, GST_PAD_REQUEST, FORMATS);
}

static void
gst_cl_pyramid_init (GstClPyramid *self)
{
  GstElement *element = GST_ELEMENT (self);

  self->glue = gst_cls_glue_new (element);
  self->sinkpad = gst_pad_new_from_template (gst_element_get_pad_template (element, "sink"), "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, pad_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (element, self->sinkpad);
}
