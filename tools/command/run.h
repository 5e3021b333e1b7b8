/* Runs the stitching pipeline to its end, or to Ctrl-C. */
#pragma once

#include "command/concealment.h"
#include "command/progress.h"

#include <gst/gst.h>

typedef struct {
  gint written; /* frames */
  ClsConcealments concealments;
} ClsRunTally;

/* From now on Ctrl-C, and a request to terminate, do not end the process, so that it can tidy up.
 */
void cls_run_catch_signals (void);

/* The signal that was caught last, or 0. */
int cls_run_signal (void);

/* The first signal ends every clrecordingsrc at one frame, which is a success; another gives up.
 * Frames are counted into the element named "encoder", and @skipped come before the first of them.
 * @output names the file in messages. */
gboolean cls_run (GstElement *pipeline, const char *output, guint skipped, ClsProgress *progress,
    ClsRunTally *tally, GError **error);
