/* The picture of any buffer, as the host sees it. */
#pragma once

#include "device/host.h"

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef struct {
  ClsVideo video;
  ClsHostFrame host;
  GstVideoFrame mapping;
  gboolean mapped;
} GstClsHostMap;

/* Refuses a buffer that does not hold the picture that @info describes. It takes no reference.
 * @self starts as zeros, and is unmapped whatever the result. */
gboolean gst_cls_host_map (GstClsHostMap *self, GstBuffer *buffer, const GstVideoInfo *info,
    GstMapFlags access, GError **error);
void gst_cls_host_unmap (GstClsHostMap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClsHostMap, gst_cls_host_unmap)

/* Whether the picture lies as @info says, so that a reader needs no video meta. */
gboolean gst_cls_has_plain_layout (GstBuffer *buffer, const GstVideoInfo *info);

/* Copies the picture between two buffers with these caps. */
gboolean gst_cls_host_copy (
    GstBuffer *from, GstBuffer *to, const GstVideoInfo *info, GError **error);

G_END_DECLS
