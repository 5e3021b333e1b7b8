/* Gets the buffers that wait on an aggregator's pads on their way to a GPU.
 *
 * One in ordinary memory is copied to pinned memory as it arrives, in its own stream's thread, so
 * the cameras are copied side by side. Nothing is reported here: the step that uses a buffer tries
 * again. */
#pragma once

#include "device/device.h"

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct GstClsIntake GstClsIntake;

/* For the pads that @element gets from now on. */
GstClsIntake *gst_cls_intake_new (GstElement *element);
void gst_cls_intake_free (GstClsIntake *self);

/* Both while the pads are inactive. The device is the caller's, and lasts until the stop. */
void gst_cls_intake_start (GstClsIntake *self, ClsDevice *device);
void gst_cls_intake_stop (GstClsIntake *self);

/* Uploads what has arrived. It is called after a step has been enqueued: NVIDIA's driver makes a
 * step wait for uploads that were enqueued before it, even those that it does not need. */
void gst_cls_intake_upload (GstClsIntake *self);

G_END_DECLS
