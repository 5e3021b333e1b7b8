/* The inputs of a job, and how they lie in time. */
#pragma once

#include "command/options.h"
#include "media/recording.h"

typedef struct {
  ClsRecording *recording;
  ClsSize size;
  guint square_width; /* of the picture with square pixels, at the same height */
  guint depth;        /* bits */
  /* The panorama's second t is the recording's second start + speed * t. */
  double start, speed;
  double offset; /* the seconds that it started after camera 0 */
} ClsInput;

typedef struct {
  guint n;
  ClsInput all[CLS_MAX_CAMERAS];
  gboolean stills;
  const ClsRecording *clock; /* camera 0, whose frames the panorama has */
  guint n_frames;            /* that all cameras recorded */
} ClsCameras;

typedef struct {
  guint first, n;
} ClsFrameRange;

gboolean cls_cameras_open (ClsCameras *self, const ClsOptions *options, GError **error);
void cls_cameras_clear (ClsCameras *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsCameras, cls_cameras_clear)

/* Sets the cameras' times and n_frames, by --offset or else by sound, and says what it found. */
gboolean cls_cameras_align (ClsCameras *self, const ClsOptions *options, GError **error);

/* The frames that --start and --duration ask for. */
gboolean cls_cameras_range (
    const ClsCameras *self, const ClsOptions *options, ClsFrameRange *range, GError **error);

/* How long @frames of the panorama take. */
double cls_cameras_seconds (const ClsCameras *self, guint frames);
