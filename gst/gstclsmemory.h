/* CLMemory: one picture, which lies on the host, on the device or both.
 *
 * Each side is allocated when it is first used, and brought up to date when it is asked for. The
 * memory remembers the work that is under way on it, and only a map waits for that. On a CPU, its
 * frame in buffer storage is the host side itself. Any thread may call anything here. */
#pragma once

#include "device/frame.h"

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef struct GstClsMemory GstClsMemory;

/* @layout is that of the host side; its strides are multiples of 4. With @for_host, what kernels
 * write starts on its way there at once. */
GstMemory *gst_cls_memory_new (
    ClsDevice *device, const ClsVideo *video, const GstVideoInfo *layout, gboolean for_host);

/* @buffer's memory if it is ours, on @device, and holds just the picture that @info and the
 * buffer's video meta describe. Else NULL. */
GstClsMemory *gst_cls_memory_of (GstBuffer *buffer, const GstVideoInfo *info, ClsDevice *device);

/* The host side, once it is safe to read or write. */
gboolean gst_cls_memory_host (
    GstClsMemory *self, GstMapFlags access, ClsHostFrame *host, GError **error);

/* The frame, for kernels that are enqueued from now on. GST_MAP_WRITE alone discards the content.
 * gst_cls_memory_release() must follow those kernels. */
ClsFrame *gst_cls_memory_frame (
    GstClsMemory *self, ClsStorage storage, GstMapFlags access, GError **error);

/* Tells the memories that their kernels are enqueued. @fence gets the event that follows those.
 * Where it is NULL, frames that stay on the device cost no call into the driver. */
gboolean gst_cls_memory_release (
    ClsDevice *device, GstClsMemory *const *memories, guint count, cl_event *fence, GError **error);

/* Both start the transfer, if one is needed, that a later use would wait for. */
gboolean gst_cls_memory_upload (GstClsMemory *self, ClsStorage storage, GError **error);
gboolean gst_cls_memory_download (GstClsMemory *self, GError **error);

/* Uploads to the storage that was used last, if any was. */
void gst_cls_memory_prefetch (GstClsMemory *self);

gboolean gst_cls_memory_is_for_host (const GstClsMemory *self);

/* A new reference to the event of the last transfer, or NULL. */
cl_event gst_cls_memory_transfer (GstClsMemory *self);

G_END_DECLS
