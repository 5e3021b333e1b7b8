/* ADPCM in AVI. avidemux times it by a number of bytes a second that it works out wrongly: by a
 * little for stereo, and by half for mono. So it is told to count the blocks instead. */
#pragma once

#include <gst/gst.h>

/* @pad gives a file's bytes to a demuxer that pulls them. Other kinds of file pass unchanged. */
void cls_avi_mend (GstPad *pad);
