/* clskip: drops the frames over which the stitcher's gains and seams settle. */
#include "elements/elements.h"

#include <gst/base/gstbasetransform.h>

G_DECLARE_FINAL_TYPE (GstClsSkip, gst_cls_skip, GST, CLS_SKIP, GstBaseTransform)

struct _GstClsSkip {
  GstBaseTransform parent;
  guint frames, dropped;
  GstClockTime origin;
};

G_DEFINE_TYPE (GstClsSkip, gst_cls_skip, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (clskip, "clskip", GST_RANK_NONE, gst_cls_skip_get_type ())

static gboolean
start (GstBaseTransform *base)
{
  GST_CLS_SKIP (base)->dropped = 0;
  GST_CLS_SKIP (base)->origin = GST_CLOCK_TIME_NONE;
  return TRUE;
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstClsSkip *self = GST_CLS_SKIP (base);
  if (self->dropped < self->frames) {
    self->dropped++;
    return GST_BASE_TRANSFORM_FLOW_DROPPED;
  }
  if (!GST_CLOCK_TIME_IS_VALID (self->origin))
    self->origin = buffer->pts;
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    buffer->pts -= MIN (self->origin, buffer->pts);
  buffer->dts = GST_CLOCK_TIME_NONE;
  return GST_FLOW_OK;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GST_CLS_SKIP (object)->frames = g_value_get_uint (value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_uint (value, GST_CLS_SKIP (object)->frames);
}

static void
gst_cls_skip_class_init (GstClsSkipClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  GST_BASE_TRANSFORM_CLASS (klass)->start = start;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_ip = transform_ip;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
      g_param_spec_uint ("frames", "Frames", "How many frames to drop", 0, G_MAXUINT, 0,
          CLS_TOOLS_PARAM | GST_PARAM_MUTABLE_READY));
  cls_add_filter_pads (GST_ELEMENT_CLASS (klass), "video/x-raw");
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Skip frames", "Filter/Video",
      "Drops the first frames, and moves the rest to time zero", CLS_TOOLS_AUTHOR);
}

static void
gst_cls_skip_init (GstClsSkip *self)
{
}
