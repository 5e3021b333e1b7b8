/* What the parts of GstClsAggregator need of each other. Any thread may call these. */
#pragma once

#include "gstclsaggregator.h"

G_BEGIN_DECLS

/* Posts @error, which it takes, unless one has been posted, and ends the stream. */
void gst_cls_aggregator_fail (GstClsAggregator *self, GError *error);

/* A setting has changed. */
void gst_cls_aggregator_mark_changed (GstClsAggregator *self);

G_END_DECLS
