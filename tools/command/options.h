/* The command line, checked as far as it can be without opening a file. */
#pragma once

#include "calibrate/calibrate.h"
#include "rig/rig.h"

typedef enum {
  CLS_JOB_STITCH,
  CLS_JOB_CALIBRATE,
  CLS_JOB_SYNC,
  CLS_JOB_DEVICES,
  CLS_JOB_VERSION,
} ClsJobKind;

typedef enum {
  CLS_CROP_UNSET,
  CLS_CROP_FOUND, /* by crop_mode */
  CLS_CROP_GIVEN, /* as crop_rect */
} ClsCropKind;

/* What was not given is zero. */
typedef struct {
  ClsJobKind job;
  GStrv inputs;
  guint n_inputs;
  char *output, *rig, *codec, *device;
  GStrv settings; /* NAME=VALUE, for the element */

  guint32 has_offset; /* a bit for each camera */
  double offsets[CLS_MAX_CAMERAS];
  gint64 start, duration; /* nanoseconds */

  ClsLensType lens_type;
  ClsLayoutParams aim; /* projection, fov and angles */
  ClsSize size;
  ClsCropKind crop;
  ClsCropMode crop_mode;
  ClsCropRect crop_rect;

  guint bitrate; /* kbit/s */
  gboolean preview, print_pipeline, force, quiet;
} ClsOptions;

/* Exits after --help. */
gboolean cls_options_parse (ClsOptions *self, char **argv, GError **error);
void cls_options_clear (ClsOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsOptions, cls_options_clear)
