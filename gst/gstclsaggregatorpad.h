/* One camera of a GstClsAggregator: its caps, and its picture for each output frame. */
#pragma once

#include <gst/video/gstvideoaggregator.h>

G_BEGIN_DECLS

#define GST_TYPE_CLS_AGGREGATOR_PAD (gst_cls_aggregator_pad_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClsAggregatorPad, gst_cls_aggregator_pad, GST, CLS_AGGREGATOR_PAD, GstVideoAggregatorPad)

struct _GstClsAggregatorPadClass {
  GstVideoAggregatorPadClass parent_class;
};

/* The rest is for GstClsAggregator alone, and for its streaming thread where nothing else is said.
 */

GstClsAggregatorPad *gst_cls_aggregator_pad_new (GstPadTemplate *template, guint number);

/* The N of sink_N. Any thread. */
guint gst_cls_aggregator_pad_number (GstClsAggregatorPad *self);

/* TRUE if @query was about caps, and is answered: inputs are converted, so each may have any of the
 * template's. Any thread. */
gboolean gst_cls_aggregator_pad_query_caps (GstClsAggregatorPad *self, GstQuery *query);

/* One that lives as long as the pad. Any thread. */
GstQuery *gst_cls_aggregator_pad_drain_query (GstClsAggregatorPad *self);

/* Hands a caps event, which it takes, to @parent_class. */
gboolean gst_cls_aggregator_pad_set_caps (
    GstClsAggregatorPad *self, GstEvent *event, GstAggregator *parent, gpointer parent_class);

/* A reference to the caps of the pad's present pictures, or NULL before the first. */
GstCaps *gst_cls_aggregator_pad_caps (GstClsAggregatorPad *self);

/* The caps that upstream has sent or is likely to send, or NULL. Any thread. */
GstCaps *gst_cls_aggregator_pad_guess_caps (GstClsAggregatorPad *self);

/* A reference to the picture for the output frame at running time @now, or NULL. It matches the
 * pad's info. Only within aggregate_frames. */
GstBuffer *gst_cls_aggregator_pad_picture (GstClsAggregatorPad *self, GstClockTime now);

/* Drops the next buffer if it stands for a gap. */
void gst_cls_aggregator_pad_drop_gap (GstClsAggregatorPad *self);

/* Tells the bus if the camera has gone or come since the last call. */
void gst_cls_aggregator_pad_report (GstClsAggregatorPad *self, GstElement *parent);

/* After the streaming thread has stopped. */
void gst_cls_aggregator_pad_stop (GstClsAggregatorPad *self);

G_END_DECLS
