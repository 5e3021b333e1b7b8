/* Containers that do not say of every frame when it is shown. A decoder works the missing times out
 * from those that it is given, and with B-frames a mixture of both kinds misleads it:
 *
 *   AVI, ASF, some MXF     have only the order of decoding, which their demuxers give as both kinds
 *   MPEG streams (PS, TS)  have true times, but not for every frame
 *
 * So the decoder is shown only the kind that can be trusted. */
#pragma once

#include <gst/gst.h>

/* @decoder is one of pictures, and comes after the element that is called @demuxer. */
void cls_timestamps_mend (GstElement *decoder, const char *demuxer);
