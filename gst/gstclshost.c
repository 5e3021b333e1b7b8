#include "gstclshost.h"

#include "gstclscaps.h"

static gboolean
meta_fits (const GstVideoMeta *meta, const GstVideoInfo *info)
{
  return meta->format == GST_VIDEO_INFO_FORMAT (info) && meta->width >= (guint) info->width &&
         meta->height >= (guint) info->height && meta->n_planes == GST_VIDEO_INFO_N_PLANES (info);
}

/* GStreamer believes a meta's strides. */
static gboolean
plane_fits (const GstClsHostMap *self, guint plane)
{
  const GstMapInfo *map = &self->mapping.map[self->mapping.meta ? plane : 0];
  gint64 stride = self->host.stride[plane], row_bytes = cls_video_row_bytes (&self->video, plane);
  gint64 first = (gint64) ((guintptr) self->host.data[plane] - (guintptr) map->data);
  gint64 last = first + stride * (cls_video_rows (&self->video, plane) - 1);
  gint64 size = (gint64) map->size;

  if (ABS (stride) < row_bytes)
    return FALSE;
  /* A meta that maps in its own way need not tell the extent. */
  return first < 0 || first >= size || (last >= 0 && MAX (first, last) + row_bytes <= size);
}

static gboolean
refuse (GstBuffer *buffer, const GstVideoInfo *info, GError **error)
{
  return cls_fail (error, CLS_ERROR_SETTINGS,
      "a buffer of %" G_GSIZE_FORMAT " bytes cannot be mapped as the %dx%d %s picture that its "
      "caps describe; check the caps, and the buffer's video meta",
      gst_buffer_get_size (buffer), info->width, info->height, GST_VIDEO_INFO_NAME (info));
}

gboolean
gst_cls_host_map (GstClsHostMap *self, GstBuffer *buffer, const GstVideoInfo *info,
    GstMapFlags access, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (!gst_cls_video_from_info (&self->video, info, error))
    return FALSE;
  self->mapped =
      (!meta || meta_fits (meta, info)) &&
      gst_video_frame_map (&self->mapping, info, buffer, access | GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
  if (!self->mapped)
    return refuse (buffer, info, error);

  for (guint p = 0; p < self->video.format->n_planes; p++) {
    self->host.data[p] = GST_VIDEO_FRAME_PLANE_DATA (&self->mapping, p);
    self->host.stride[p] = GST_VIDEO_FRAME_PLANE_STRIDE (&self->mapping, p);
    if (!plane_fits (self, p))
      return refuse (buffer, info, error);
  }
  return TRUE;
}

void
gst_cls_host_unmap (GstClsHostMap *self)
{
  if (self->mapped)
    gst_video_frame_unmap (&self->mapping);
  self->mapped = FALSE;
}

gboolean
gst_cls_has_plain_layout (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint p = 0; meta && p < GST_VIDEO_INFO_N_PLANES (info); p++)
    if (meta->offset[p] != info->offset[p] || meta->stride[p] != info->stride[p])
      return FALSE;
  return TRUE;
}

gboolean
gst_cls_host_copy (GstBuffer *from, GstBuffer *to, const GstVideoInfo *info, GError **error)
{
  g_auto (GstClsHostMap) source = {0};
  g_auto (GstClsHostMap) target = {0};

  if (!gst_cls_host_map (&source, from, info, GST_MAP_READ, error) ||
      !gst_cls_host_map (&target, to, info, GST_MAP_WRITE, error))
    return FALSE;
  cls_host_frame_copy (&source.video, &source.host, &target.host);
  return TRUE;
}
