/* Seeks on a GstClsAggregator. GstAggregator stops at a flushing seek, and starts again only when
 * every sink pad has been flushed; these see to it that it does. */
#pragma once

#include <gst/base/gstaggregator.h>

G_BEGIN_DECLS

/* Seekable if every linked pad is. */
gboolean gst_cls_seek_query (GstAggregator *aggregator, GstQuery *query);

/* Hands @event, which it takes, to @parent_class as an accurate seek, unless a camera cannot seek.
 */
gboolean gst_cls_seek (
    GstAggregator *aggregator, GstEvent *event, const GstAggregatorClass *parent_class);

G_END_DECLS
