/* MOV and MP4 files, which the qtdemux of GStreamer 1.22 misreads in these ways:
 *
 *   lpcm sound           gets no timestamps, and is dropped when it is longer than a minute or two
 *   in32, fl32, fl64     are taken as big-endian, whatever the file says
 *   ipcm sound, DNxHR    are unknown
 *   B-frames             without an edit list, the last are cut off
 *
 * So the demuxer is shown the same tracks under a description that it reads right. */
#pragma once

#include <gst/gst.h>

/* @pad gives a file's bytes to a demuxer that pulls them. Other kinds of file pass unchanged. */
void cls_quicktime_mend (GstPad *pad);
