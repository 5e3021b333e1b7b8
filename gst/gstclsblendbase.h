/* What clblend and clstitch share: the properties of the blend, and the blender as the plan. A
 * subclass only describes the geometry. */
#pragma once

#include "blend/blender.h"
#include "gstclsaggregator.h"

G_BEGIN_DECLS

#define GST_TYPE_CLS_BLEND_BASE (gst_cls_blend_base_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClsBlendBase, gst_cls_blend_base, GST, CLS_BLEND_BASE, GstClsAggregator)

struct _GstClsBlendBaseClass {
  GstClsAggregatorClass parent_class;
};

void gst_cls_blend_base_class_add_pads (GstClsBlendBaseClass *klass, GType pad_type);

/* For a subclass's plan(): exactly one of @pair and @layout is given. */
ClsBlender *gst_cls_blend_base_plan (const GstClsSetup *setup, const ClsPair *pair,
    ClsLayout *layout, ClsBlender *previous, GError **error);

G_END_DECLS
