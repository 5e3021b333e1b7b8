/* A source pad of clpyramid: the caps and the buffers of one level. */
#pragma once

#include "filter/pyramid.h"
#include "gstclsglue.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_PYRAMID_PAD (gst_cl_pyramid_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstClPyramidPad, gst_cl_pyramid_pad, GST, CL_PYRAMID_PAD, GstPad)

struct _GstClPyramidPad {
  GstPad parent;
  guint level;

  /* The streaming thread's; valid where there is a pool. */
  GstBufferPool *pool;
  GstVideoInfo info;
  gboolean on_device;
};

/* What the pad can give for an input of @caps, in either memory. */
GstCaps *gst_cl_pyramid_pad_caps (
    GstClPyramidPad *self, const GstCaps *caps, ClsPyramidScale scale);

/* What the input can be, for the pad's peer to take its level. */
GstCaps *gst_cl_pyramid_pad_input_caps (GstClPyramidPad *self);

/* Sends the caps that follow from the fixed caps @input, and gets a pool. Where a flush comes in
 * between, the result says so and @error is not set. */
GstFlowReturn gst_cl_pyramid_pad_negotiate (GstClPyramidPad *self, GstClsGlue *glue,
    const GstCaps *input, ClsPyramidScale scale, GError **error);

void gst_cl_pyramid_pad_drop_pool (GstClPyramidPad *self);

/* A buffer to write, with the times and flags of @input and the metas that hold at any size. */
GstFlowReturn gst_cl_pyramid_pad_acquire (
    GstClPyramidPad *self, GstBuffer *input, GstBuffer **output);

G_END_DECLS
