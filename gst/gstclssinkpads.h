/* A GstClsAggregator's sink pads as a set: requests, GstChildProxy, and what is true of them all.
 */
#pragma once

#include "gstclsaggregator.h"

G_BEGIN_DECLS

void gst_cls_sink_pads_init_class (GstClsAggregatorClass *klass);
void gst_cls_sink_pads_init_child_proxy (GstChildProxyInterface *iface);

/* There are pads, and none will bring another buffer. */
gboolean gst_cls_sink_pads_ended (GPtrArray *pads);
/* They have ended, and each would repeat its last picture for ever. */
gboolean gst_cls_sink_pads_only_repeat (GPtrArray *pads);

/* FALSE if each pad's branch says that it is not live. */
gboolean gst_cls_sink_pads_may_be_live (gpointer element);

G_END_DECLS
