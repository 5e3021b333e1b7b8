/* Wrong bytes inside an H.264 frame. libav paints over them, and says so only in its log, without
 * the stream's name. So the places are noted during the run, and afterwards each camera is decoded
 * there alone. */
#pragma once

#include "command/cameras.h"

#define CLS_MAX_CONCEALMENTS 10

typedef struct {
  gint heard; /* complaints so far */
  guint n;
  guint frames[CLS_MAX_CONCEALMENTS]; /* from the run's first */
} ClsConcealments;

/* Call it once, before the run. */
void cls_concealments_listen (ClsConcealments *self);

/* Call it for each @frame that leaves the stitcher. */
void cls_concealments_note (ClsConcealments *self, guint frame);

/* Warns of each camera that is damaged at a noted place. Nothing else may be decoding. */
void cls_concealments_tell (
    const ClsConcealments *self, const ClsCameras *cameras, ClsFrameRange range);
