/* What clpyramid's two files share. gstclpyramidstream.c has the functions. */
#pragma once

#include "gstclpyramidpad.h"

G_BEGIN_DECLS

G_DECLARE_FINAL_TYPE (GstClPyramid, gst_cl_pyramid, GST, CL_PYRAMID, GstElement)

struct _GstClPyramid {
  GstElement parent;
  GstClsGlue *glue;
  GstPad *sinkpad;

  /* The streaming thread's. */
  GstCaps *caps;
  GstVideoInfo info;
  ClsVideo video;
  ClsPyramidParams params;
  ClsPyramid *plan;
};

/* What the properties say now. */
ClsPyramidParams gst_cl_pyramid_params (GstClPyramid *self);

GstFlowReturn gst_cl_pyramid_chain (GstPad *sinkpad, GstObject *parent, GstBuffer *buffer);
gboolean gst_cl_pyramid_sink_event (GstPad *pad, GstObject *parent, GstEvent *event);
/* Forgets the caps, and all that was made for them. */
void gst_cl_pyramid_reset (GstClPyramid *self);

G_END_DECLS
