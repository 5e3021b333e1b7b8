/* What a GstClsAggregator refuses on its sink pads. Each refusal ends the element's stream. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Has the pad's buffers and segments checked from now on. */
void gst_cls_input_check_attach (GstPad *pad);

/* @caps as the parent class is to see them, or NULL if it cannot be given them at all. */
GstCaps *gst_cls_input_check_caps (GstPad *pad, const GstCaps *caps);

G_END_DECLS
