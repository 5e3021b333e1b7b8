/* Keeps a GstClsAggregator's plan and output caps true to its inputs and settings. */
#pragma once

#include "gstclsglue.h"
#include "gstclsplan.h"

G_BEGIN_DECLS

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
