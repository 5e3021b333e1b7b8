/* Reads one stream of one file, a sample at a time. */
#pragma once

#include <gst/gst.h>

/* What the stitcher takes as it is. A decoder that gives anything else is converted. */
#define CLS_READER_PICTURE_CAPS \
  "video/x-raw, format={ I420, NV12, I420_10LE, P010_10LE, YUY2, UYVY, RGBx, BGRx, RGBA, BGRA }"

typedef enum {
  CLS_READ_PACKETS, /* the pictures, not decoded */
  CLS_READ_PICTURES,
  CLS_READ_SOUND, /* interleaved floats */
} ClsReadKind;

typedef struct {
  ClsReadKind kind;
  guint rate, channels; /* for sound */
} ClsReadParams;

typedef struct {
  gboolean still;
  guint sound_rate, sound_channels; /* 0 without sound; a rate above 48000 is given as that */
  guint picture_streams;
  guint rotation;  /* degrees clockwise */
  gint64 duration; /* what the header says, or -1 */
} ClsFileInfo;

typedef struct ClsReader ClsReader;

/* Fails if the file has no such stream, or not one sample of it can be read. */
ClsReader *cls_reader_open (const char *path, const ClsReadParams *params, GError **error);
void cls_reader_free (ClsReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsReader, cls_reader_free)

ClsFileInfo cls_reader_info (ClsReader *self);

/* Goes on from a sample at or before the stream time @time; in a file that cannot seek, from its
 * first. */
gboolean cls_reader_seek (ClsReader *self, gint64 time, GError **error);

/* The next sample and its stream time, which is negative before the start of an edit list. NULL at
 * the end, and also where the file breaks off. */
GstSample *cls_reader_next (ClsReader *self, gint64 *time);
