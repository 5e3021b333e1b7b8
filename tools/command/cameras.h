/* The inputs of a job. */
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

/* How long @frames of the panorama take. */
double cls_cameras_seconds (const ClsCameras *self, guint frames);
