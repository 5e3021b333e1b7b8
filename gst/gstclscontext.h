/* One device for all elements of a pipeline, through GstContext. */
#pragma once

#include "device/device.h"

#include <gst/gst.h>

G_BEGIN_DECLS

/* The device for @element: the one that its neighbours or its bin have, if that fits @selector and
 * the application's own OpenCL context; else a new one, which it announces. */
ClsDevice *gst_cls_context_obtain (GstElement *element, const char *selector, GError **error);

/* TRUE if @query is one that asks for the device, which is then its answer. */
gboolean gst_cls_context_answer (GstQuery *query, ClsDevice *device);

G_END_DECLS
