/* Whether a camera has a picture: it holds the last one for a while, and tells the bus when the
 * camera goes and comes. Each sink pad of a GstClsAggregator has one. */
#pragma once

#include <gst/video/gstvideoaggregator.h>

G_BEGIN_DECLS

typedef enum {
  GST_CLS_CAMERA_UNKNOWN,
  GST_CLS_CAMERA_ACTIVE,
  GST_CLS_CAMERA_MISSING,
  GST_CLS_CAMERA_ENDED,
} GstClsCameraState;

/* Starts as zeros. Times are running times. */
typedef struct {
  GstClsCameraState state, reported;
  GstClockTime now;
  GstBuffer *last;
  GstVideoInfo last_info;
  GstClockTime last_end;
} GstClsPresence;

/* Whether @buffer, which may be NULL, stands for a gap event. */
gboolean gst_cls_is_gap (GstBuffer *buffer);

/* A reference to @pad's picture for the output frame at @now, or NULL. */
GstBuffer *gst_cls_presence_picture (
    GstClsPresence *self, GstVideoAggregatorPad *pad, GstClockTime now, gboolean ended);

/* Posts "camera-state" from @element, if the state has changed since the last call. */
void gst_cls_presence_report (
    GstClsPresence *self, GstElement *element, const char *pad_name, guint camera);

G_END_DECLS
