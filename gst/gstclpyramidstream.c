/* clpyramid's streaming thread: from caps to a plan, and from a buffer to its levels. */
#include "gstclpyramid.h"
#include "gstclshost.h"
#include "gstclsmemory.h"
#include "gstclspads.h"
#include "gstclssettings.h"

static gboolean
is_released (gpointer pad)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (pad);

  return parent == NULL;
}

/* Bit N is set if src_N is among @pads. */
static guint64
levels_of (const GPtrArray *pads)
{
  guint64 levels = 0;

  for (guint i = 0; i < pads->len; i++)
    levels |= G_GUINT64_CONSTANT (1) << GST_CL_PYRAMID_PAD (pads->pdata[i])->level;
  return levels;
}

ClsPyramidParams
gst_cl_pyramid_params (GstClPyramid *self)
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
    if (flow != GST_FLOW_OK && (flow != GST_FLOW_FLUSHING || !is_released (pad)))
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
  return gst_cls_glue_finish (self->glue, error) == GST_FLOW_OK ? GST_FLOW_OK : GST_FLOW_EOS;
}

/* Takes the buffers. The stream goes on while any branch takes it, and stops when one fails. */
static GstFlowReturn
push (GPtrArray *pads, GstBuffer **outputs)
{
  GstFlowReturn best = GST_FLOW_NOT_LINKED, failure = GST_FLOW_OK;

  for (guint i = 0; i < pads->len; i++) {
    GstFlowReturn flow = gst_pad_push (pads->pdata[i], outputs[i]);

    if (flow == GST_FLOW_NOT_LINKED || is_released (pads->pdata[i]))
      continue;
    if (flow != GST_FLOW_OK && flow != GST_FLOW_EOS)
      failure = flow;
    else if (best != GST_FLOW_OK)
      best = flow;
  }
  return failure != GST_FLOW_OK ? failure : best;
}

static GstFlowReturn
process (GstClPyramid *self, GPtrArray *pads, GstBuffer *input)
{
  GstBuffer *outputs[CLS_PYRAMID_LEVELS] = {0};
  GstFlowReturn flow = GST_FLOW_OK;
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
  if (flow == GST_FLOW_OK)
    return push (pads, outputs);
  for (guint i = 0; i < pads->len; i++)
    gst_clear_buffer (&outputs[i]);
  return flow;
}

GstFlowReturn
gst_cl_pyramid_chain (GstPad *sinkpad, GstObject *parent, GstBuffer *buffer)
{
  GstClPyramid *self = GST_CL_PYRAMID (parent);
  g_autoptr (GstBuffer) input = buffer;
  g_autoptr (GPtrArray) pads = gst_cls_pads (self, GST_PAD_SRC);
  ClsPyramidParams params = gst_cl_pyramid_params (self);
  GError *error = NULL;

  if (gst_cls_glue_has_failed (self->glue))
    return GST_FLOW_EOS;
  if (!self->caps)
    return GST_FLOW_NOT_NEGOTIATED;

  GstFlowReturn flow = negotiate (self, pads, params.scale, &error);

  params.wanted = levels_of (pads);
  if (flow == GST_FLOW_OK && update_plan (self, &params, &error))
    return process (self, pads, input);
  if (!error)
    return flow;
  gst_cls_glue_fail (self->glue, error);
  return GST_FLOW_EOS;
}

void
gst_cl_pyramid_reset (GstClPyramid *self)
{
  g_autoptr (GPtrArray) pads = gst_cls_pads (self, GST_PAD_SRC);

  for (guint i = 0; i < pads->len; i++)
    gst_cl_pyramid_pad_drop_pool (pads->pdata[i]);
  g_clear_pointer (&self->plan, cls_pyramid_free);
  gst_clear_caps (&self->caps);
}

static void
set_caps (GstClPyramid *self, GstCaps *caps, GError **error)
{
  if (self->caps && gst_caps_is_equal (self->caps, caps))
    return;
  gst_cl_pyramid_reset (self);
  if (gst_cls_video_from_caps (&self->video, &self->info, caps, error))
    self->caps = gst_caps_ref (caps);
}

gboolean
gst_cl_pyramid_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClPyramid *self = GST_CL_PYRAMID (parent);
  GstEventType type = GST_EVENT_TYPE (event);
  gboolean failed = gst_cls_glue_has_failed (self->glue);
  GError *error = NULL;
  GstCaps *caps;

  if (type == GST_EVENT_CAPS && !failed) {
    gst_event_parse_caps (event, &caps);
    set_caps (self, caps, &error);
  }
  /* A pad that a flush kept from getting its caps must have them before the segment. */
  if ((type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT) && self->caps && !failed) {
    g_autoptr (GPtrArray) pads = gst_cls_pads (self, GST_PAD_SRC);

    negotiate (self, pads, gst_cl_pyramid_params (self).scale, &error);
  }
  if (error)
    gst_cls_glue_fail (self->glue, error);

  if (type != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return TRUE;
}
