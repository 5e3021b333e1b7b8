/* An element's way to the device and back, step by step. gstclsglue.h has the contract.
 *
 * CLMemory is used where it is, and takes care of its own order. Any other buffer is done with when
 * the step ends: a CPU works in it and is waited for, and for a GPU it is copied through pinned
 * memory. So no buffer is held, and no pool upstream runs dry. */
#pragma once

#include "device/frame.h"

#include <gst/video/video.h>

G_BEGIN_DECLS

/* Belongs to the streaming thread. */
typedef struct GstClsStream GstClsStream;

GstClsStream *gst_cls_stream_new (ClsDevice *device);
/* Waits for the steps that are under way. */
void gst_cls_stream_free (GstClsStream *self);

/* @access is GST_MAP_READ or GST_MAP_WRITE. */
ClsFrame *gst_cls_stream_frame (GstClsStream *self, GstBuffer *buffer, const GstVideoInfo *info,
    ClsStorage storage, GstMapFlags access, GError **error);

/* Ends the step. Unless it is @complete, its outputs are given up. */
gboolean gst_cls_stream_finish (GstClsStream *self, gboolean complete, GError **error);

G_END_DECLS
