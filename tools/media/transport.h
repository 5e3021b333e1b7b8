/* MPEG transport streams, as camcorders write them. Where data is missing, tsdemux closes the hole
 * to half a second, which would put all that follows out of step. */
#pragma once

#include <gst/gst.h>

/* Gives the packets of @tsdemux the spacing that their own timestamps have, and flags a picture as
 * corrupted after data was lost. Uncompressed sound is put in a form that its decoder reads right.
 * It takes the sync handler of @bus, which is the pipeline's. */
void cls_transport_mend (GstElement *tsdemux, GstBus *bus);
