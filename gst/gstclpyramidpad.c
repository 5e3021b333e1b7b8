#include "gstclpyramidpad.h"

G_DEFINE_TYPE (GstClPyramidPad, gst_cl_pyramid_pad, GST_TYPE_PAD)

GstCaps *
gst_cl_pyramid_pad_caps (GstClPyramidPad *self, const GstCaps *caps, ClsPyramidScale scale)
{
  g_autoptr (GstCaps) scaled = gst_caps_copy (caps);

  for (guint i = 0; self->level > 0 && i < gst_caps_get_size (scaled); i++) {
    GstStructure *fields = gst_caps_get_structure (scaled, i);
    gint width, height;

    if (gst_structure_get_int (fields, "width", &width) &&
        gst_structure_get_int (fields, "height", &height)) {
      ClsVideo size =
          cls_pyramid_level (&(ClsVideo){.width = width, .height = height}, scale, self->level);

      gst_structure_set (
          fields, "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height, NULL);
    } else {
      gst_structure_remove_fields (fields, "width", "height", NULL);
    }
  }
  return gst_cls_caps_in_any_memory (scaled);
}

GstCaps *
gst_cl_pyramid_pad_input_caps (GstClPyramidPad *self)
{
  g_autoptr (GstCaps) caps = gst_caps_make_writable (gst_pad_peer_query_caps (&self->parent, NULL));

  for (guint i = 0; self->level > 0 && i < gst_caps_get_size (caps); i++)
    gst_structure_remove_fields (gst_caps_get_structure (caps, i), "width", "height", NULL);
  return gst_cls_caps_in_any_memory (caps);
}

void
gst_cl_pyramid_pad_drop_pool (GstClPyramidPad *self)
{
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
}

static GstFlowReturn
refuse (GstClPyramidPad *self, const GstCaps *offered, GError **error)
{
  GstVideoInfo *info = &self->info;
  g_autofree char *text = gst_caps_to_string (offered);

  if (GST_PAD_IS_FLUSHING (self))
    return GST_FLOW_FLUSHING;
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "%s gives %dx%d %s, which downstream does not take: ask for that, or convert after it\n%s",
      GST_PAD_NAME (self), info->width, info->height, GST_VIDEO_INFO_NAME (info), text);
  return GST_FLOW_NOT_NEGOTIATED;
}

GstFlowReturn
gst_cl_pyramid_pad_negotiate (GstClPyramidPad *self, GstClsGlue *glue, const GstCaps *input,
    ClsPyramidScale scale, GError **error)
{
  GstPad *pad = &self->parent;
  g_autoptr (GstCaps) offered = gst_cl_pyramid_pad_caps (self, input, scale);
  g_autoptr (GstCaps) caps = gst_caps_copy_nth (offered, 0);
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (pad, offered);

  gst_cl_pyramid_pad_drop_pool (self);
  gst_video_info_from_caps (&self->info, caps);
  if (gst_caps_is_empty (taken))
    return refuse (self, offered, error);

  taken = gst_cls_caps_choose_memory (pad, taken);
  self->on_device = gst_cls_caps_on_device (taken);
  if (!self->on_device)
    gst_caps_set_features (caps, 0, NULL);
  if (!gst_pad_set_caps (pad, caps))
    return refuse (self, offered, error);

  self->pool = gst_cls_glue_output_pool (glue, pad, caps, error);
  return self->pool ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static gboolean
copy_meta (GstBuffer *input, GstMeta **meta, gpointer output)
{
  const GstMetaInfo *info = (*meta)->info;
  GstMetaTransformCopy whole = {.region = FALSE, .size = -1};

  if (info->transform_func && !gst_meta_api_type_has_tag (info->api, _gst_meta_tag_memory) &&
      !gst_meta_api_type_has_tag (info->api, g_quark_from_string (GST_META_TAG_VIDEO_SIZE_STR)) &&
      info->api != GST_PARENT_BUFFER_META_API_TYPE)
    info->transform_func (output, *meta, input, _gst_meta_transform_copy, &whole);
  return TRUE;
}

GstFlowReturn
gst_cl_pyramid_pad_acquire (GstClPyramidPad *self, GstBuffer *input, GstBuffer **output)
{
  GstFlowReturn flow = gst_buffer_pool_acquire_buffer (self->pool, output, NULL);

  if (flow != GST_FLOW_OK)
    return flow;
  gst_buffer_copy_into (*output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_buffer_foreach_meta (input, copy_meta, *output);
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  gst_cl_pyramid_pad_drop_pool (GST_CL_PYRAMID_PAD (object));
  G_OBJECT_CLASS (gst_cl_pyramid_pad_parent_class)->finalize (object);
}

static void
gst_cl_pyramid_pad_class_init (GstClPyramidPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_cl_pyramid_pad_init (GstClPyramidPad *self)
{
}
