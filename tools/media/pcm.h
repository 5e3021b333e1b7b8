/* Uncompressed sound in MOV and MP4, which the qtdemux of GStreamer 1.22 misreads in three ways:
 *
 *   lpcm              gets no timestamps, and is dropped when it is longer than a minute or two
 *   in32, fl32, fl64  are taken as big-endian, whatever the file says
 *   ipcm              is unknown
 *
 * So the demuxer is shown the same sound under a description that it reads right. */
#pragma once

#include <gst/gst.h>

/* @pad gives a file's bytes to a demuxer that pulls them. Other kinds of file pass unchanged. */
void cls_pcm_mend (GstPad *pad);
