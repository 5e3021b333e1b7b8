/* The output caps of a GstClsAggregator, from its inputs' and from what downstream takes. */
#pragma once

#include "gstclsaggregator.h"

G_BEGIN_DECLS

/* Fixed caps for @srcpad. @inputs goes by pad number, has NULL for a pad without caps, and at least
 * one that is not. Refuses inputs that cannot be joined into one right picture. */
GstCaps *gst_cls_output_caps_choose (const GstClsAggregatorClass *klass, GstPad *srcpad,
    GstCaps *const inputs[CLS_MAX_CAMERAS], const GstClsShape *shape, GError **error);

G_END_DECLS
