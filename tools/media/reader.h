/* Reads one stream of one file, a sample at a time. */
#pragma once

#include "media/damage.h"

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
  guint rate, channels, track; /* for sound */
} ClsReadParams;

/* A file's sound is its first track. If that is mono, the mono tracks that follow it are further
 * channels: professional cameras keep each input in a track of its own. */
typedef struct {
  guint rate;             /* one above 48000 is given as that */
  guint channels, tracks; /* 0 without sound */
  guint other_tracks;
} ClsSoundInfo;

typedef struct {
  gboolean still, is_matroska, is_avi;
  ClsSoundInfo sound;
  gboolean has_unknown_sound; /* that no installed decoder takes */
  gboolean has_deep_dvd_pcm;  /* of more than 16 bits, which dvdlpcmdec garbles */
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

/* The stream should last until @end. If it breaks off before, it is taken up again past the damage.
 */
void cls_reader_expect (ClsReader *self, gint64 end);

/* Goes on from a sample at or before the stream time @time; in a file that cannot seek, from its
 * first. */
gboolean cls_reader_seek (ClsReader *self, gint64 time, GError **error);

/* The next sample and its stream time, which is negative before the start of an edit list. NULL at
 * the end, and also where the file breaks off. */
GstSample *cls_reader_next (ClsReader *self, gint64 *time);

/* About the picture that cls_reader_next() gave last. */
ClsDamageKind cls_reader_damage (ClsReader *self);

/* The latest time so far. At the end, packets that were too broken to be handed out count too. */
gint64 cls_reader_last_time (ClsReader *self);
