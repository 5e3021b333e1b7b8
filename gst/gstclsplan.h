/* A GstClsAggregator's plan as a value. gstclsplanner.h decides when one is made. */
#pragma once

#include "gstclsaggregator.h"

G_BEGIN_DECLS

/* What the subclass has made. */
typedef struct {
  gpointer data;
  void (*free) (gpointer data);
  char *warning;
} GstClsWork;

/* A plan with all that it was made from. Once it is complete, it never changes. */
typedef struct {
  GstClsSetup setup;
  GstClsShape shape;
  guint32 pads; /* bit N: sink_N exists */
  GstCaps *input_caps[CLS_MAX_CAMERAS];
  GstCaps *output_caps;
  GstClsWork *work; /* shared between plans that differ in nothing that the subclass sees */
} GstClsPlan;

GstClsPlan *gst_cls_plan_new (void);
GstClsPlan *gst_cls_plan_ref (GstClsPlan *plan);
void gst_cls_plan_unref (GstClsPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClsPlan, gst_cls_plan_unref)

/* A new one with the pads and input caps of @inputs, and the settings of @settings. */
GstClsPlan *gst_cls_plan_combine (const GstClsPlan *inputs, const GstClsPlan *settings);

gboolean gst_cls_plan_same_settings (const GstClsPlan *a, const GstClsPlan *b);
/* Whether the subclass would make the same work for both. */
gboolean gst_cls_plan_same_setup (const GstClsPlan *a, const GstClsPlan *b);

/* Runs @plan on blank frames and waits, so that the driver has compiled all that it needs. */
gboolean gst_cls_plan_rehearse (
    const GstClsPlan *plan, const GstClsAggregatorClass *klass, GError **error);

G_END_DECLS
