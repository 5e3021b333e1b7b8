/* The pipeline that decodes, stitches, encodes and muxes. */
#pragma once

#include "command/encoding.h"
#include "command/framing.h"
#include "command/launch.h"

typedef struct {
  const ClsOptions *options;
  const ClsCameras *cameras;
  const ClsFraming *framing;
  const ClsEncoding *encoding;
  ClsFrameRange range;
  guint skipped; /* frames before the range that are stitched and thrown away */
  const char *rig_path;
} ClsStitchPlan;

/* Checks the NAME=VALUE pairs of --set against the element. */
gboolean cls_pipeline_check_settings (const ClsOptions *options, GError **error);

/* The stitcher is named "stitch", the video's encoder "encoder" and the sink "file". */
ClsLaunchLine *cls_pipeline_describe (const ClsStitchPlan *plan, const char *output);
