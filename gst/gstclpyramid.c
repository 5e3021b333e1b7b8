/* clpyramid: one input, and a request pad for each level that is wanted. */
#include "gstclpyramid.h"

#include "gstclelements.h"
#include "gstclspads.h"
#include "gstclssettings.h"

#define FORMATS "{ GRAY8, GRAY16_LE, NV12, RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR }"

G_DEFINE_TYPE (GstClPyramid, gst_cl_pyramid, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (clpyramid, "clpyramid", GST_RANK_NONE, gst_cl_pyramid_get_type ());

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
    g_autoptr (GPtrArray) pads = gst_cls_pads (self, GST_PAD_SRC);

    for (guint i = 0; i < pads->len; i++) {
      g_autoptr (GstCaps) wanted = gst_cl_pyramid_pad_input_caps (pads->pdata[i]);

      narrow (&caps, wanted);
    }
  } else {
    g_autoptr (GstCaps) input = gst_pad_peer_query_caps (self->sinkpad, NULL);
    g_autoptr (GstCaps) output = gst_cl_pyramid_pad_caps (
        GST_CL_PYRAMID_PAD (pad), input, gst_cl_pyramid_params (self).scale);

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

    ClsPyramidScale scale = gst_cl_pyramid_params (GST_CL_PYRAMID (GST_PAD_PARENT (sinkpad))).scale;
    g_autoptr (GstCaps) both = gst_cl_pyramid_pad_caps (pad, input, scale);
    g_autoptr (GstCaps) on_host = gst_caps_copy_nth (both, 1);

    copy = gst_event_new_caps (on_host);
  }
  gst_pad_store_sticky_event (pad, copy ? copy : *event);
  return TRUE;
}

static GstPad *
request_new_pad (GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  GstClPyramid *self = GST_CL_PYRAMID (element);
  guint level;

  if (!gst_cls_pads_choose_number (self, templ, name, CLS_PYRAMID_LEVELS, &level))
    return NULL;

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
    gst_cl_pyramid_reset (self);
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

  gst_cls_settings_install (
      klass, g_param_spec_enum ("scale", "Scale", "The step in size from one level to the next",
                 scale, CLS_PYRAMID_HALF, GST_CLS_SETTING));
  gst_cls_settings_install (
      klass, g_param_spec_enum ("border", "Border", "What the blur sees beyond the picture's edge",
                 border, CLS_BORDER_REFLECT, GST_CLS_SETTING));
  gst_cls_settings_install (
      klass, g_param_spec_uint ("border-value", "Border value",
                 "The code of a constant border, up to 255 in 8 bits; its chroma is neutral", 0,
                 G_MAXUINT16, 0, GST_CLS_SETTING));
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
  self->sinkpad =
      gst_pad_new_from_template (gst_element_get_pad_template (element, "sink"), "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_cl_pyramid_chain);
  gst_pad_set_event_function (self->sinkpad, gst_cl_pyramid_sink_event);
  gst_pad_set_query_function (self->sinkpad, pad_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (element, self->sinkpad);
}
