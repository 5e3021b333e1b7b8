/* Keeps a GstClsAggregator's plan and output caps true to its inputs and settings. */
#pragma once

#include "gstclsaggregator.h"
#include "gstclsglue.h"

G_BEGIN_DECLS

/* What the subclass has made. */
typedef struct {
  gpointer data;
  void (*free) (gpointer data);
  char *warning;
} GstClsWork;

/* A plan with all that it was made from. It never changes. */
typedef struct {
  GstClsSetup setup;
  GstClsShape shape;
  guint32 pads; /* bit N: sink_N exists */
  GstCaps *input_caps[CLS_MAX_CAMERAS];
  GstCaps *output_caps;
  GstClsWork *work; /* shared between plans that differ in nothing that the subclass sees */
} GstClsPlan;

void gst_cls_plan_unref (GstClsPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClsPlan, gst_cls_plan_unref)

typedef struct GstClsPlanner GstClsPlanner;

GstClsPlanner *gst_cls_planner_new (GstClsAggregator *element, GstClsGlue *glue);
void gst_cls_planner_free (GstClsPlanner *self);

/* A reference to the present plan, or NULL. Any thread; it does not wait for one being made. */
GstClsPlan *gst_cls_planner_current (GstClsPlanner *self);

typedef enum {
  GST_CLS_PLANNED,
  GST_CLS_NO_INPUT,     /* no pad has caps */
  GST_CLS_PAD_EXPECTED, /* the output shows a pad that may yet be requested: call again */
  GST_CLS_PLAN_FAILED,  /* the error has been posted */
} GstClsPlanResult;

/* For the streaming thread. It makes a new plan only if something differs. */
GstClsPlanResult gst_cls_planner_update (GstClsPlanner *self, gboolean live);

/* Before the first frame: plans for the caps that upstream is likely to send, and runs that plan,
 * so that the driver has compiled all it needs. A wrong guess does no harm. Any thread. */
void gst_cls_planner_warm_up (GstClsPlanner *self);

/* After the streaming thread has stopped. */
void gst_cls_planner_clear (GstClsPlanner *self);

G_END_DECLS
