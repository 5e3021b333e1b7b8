/* Plans a pyramid: where its levels lie, and the jobs of each launch. It calls no OpenCL.
 *
 * A launch for each level would leave a GPU idle most of the time. So there the coarse levels are
 * one launch, in which each work-group takes a strip of rows of a layer down to the top and back
 * up, with its own copy of the rows that it needs from its neighbours' strips. On a CPU,
 * a layer is one strip. */
#pragma once

#include "blend/bands.h"

typedef struct {
  ClsPass pass;
  GArray *jobs;  /* of ClsJob */
  GArray *steps; /* of ClsStep: as many for each strip, whose jobs they name */
  guint strips;
} ClsPlannedLaunch;

typedef struct {
  guint64 first_samples, level_samples; /* shorts of level 0, and floats of the others */
  ClsStep steps[CLS_MAX_LEVELS];        /* from each level to the next */
  GArray *priming, *running;            /* of ClsPlannedLaunch */
} ClsCascade;

/* @group is the size of a work-group that takes a strip. */
void cls_cascade_init (
    ClsCascade *self, const ClsContext *context, const ClsBandsParams *params, guint group);
void cls_cascade_clear (ClsCascade *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsCascade, cls_cascade_clear)
