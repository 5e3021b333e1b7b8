/* Keeps the range of full-range video, which action cameras record.
 *
 * GStreamer loses it in two ways. A container's colorimetry, whose range is often only a guess,
 * overrides the stream's own. And a range without a matrix is thrown away as invalid. */
#pragma once

#include <gst/gst.h>

/* Call it before connecting to the pad-added signal of @decodebin. */
void cls_colours_mend (GstElement *decodebin);
