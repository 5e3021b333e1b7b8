/* MOV and MP4 files, which the qtdemux of GStreamer 1.22 misreads in these ways:
 *
 *   lpcm sound           gets no timestamps, and is dropped when it is longer than a minute or two
 *   in32, fl32, fl64     are taken as big-endian, whatever the file says
 *   ipcm sound, DNxHR    are unknown
 *
 * So the demuxer is shown the same tracks under a description that it reads right. */
#pragma once

#include <gst/gst.h>

/* @pad gives a file's bytes to a demuxer that pulls them. Other kinds of file pass unchanged. */
void cls_quicktime_mend (GstPad *pad);

/* Without an edit list, the demuxer's segment cuts off the last frames of a track with B-frames.
 * This keeps them on its pad @video. @pad is the one above. */
void cls_quicktime_mend_video (GstPad *pad, GstPad *video);
