/* The pyramid of one join: its memory, and the launches from level 0 to the top and back to
 * level 1.
 *
 * Every level covers the whole window, and all of it is computed once. After that a frame computes
 * only what can change and what the output needs. */
#pragma once

#include "blend/tiles.h"

typedef struct {
  ClsRect window;
  gboolean wraps;
  guint levels;
  gint planes;               /* a bit for each plane that changes from frame to frame */
  const ClsTiles *compared;  /* of the window: where level 0 changes */
  const ClsTiles *corrected; /* of the window: where the output takes a correction */
} ClsBandsParams;

typedef enum { CLS_PASS_FIRST, CLS_PASS_DOWN, CLS_PASS_UP, CLS_PASS_STRIPS, CLS_PASSES } ClsPass;

/* Read-only for callers. */
typedef struct {
  const ClsContext *context;
  guint n_steps;
  guint64 first_bytes, level_bytes;
  cl_mem first, levels;          /* level 0, and all the others */
  ClsStep steps[CLS_MAX_LEVELS]; /* from each level to the next, if there is one */
  GArray *priming, *running;     /* launches */
  ClsKernel *kernels[CLS_PASSES];
} ClsBands;

#define CLS_ALL_PLANES (1 << CLS_PLANE_DIFFERENCE | 1 << CLS_PLANE_MASK | 1 << CLS_PLANE_WEIGHT)

/* How far from the seam so many bands change the picture by more than 1/40,000 of a step. */
gint cls_bands_reach (guint levels);
/* The most bands that reach no further than @distance; at least 1. */
guint cls_bands_fitting (gint distance);

ClsBands *cls_bands_new (const ClsContext *context, const ClsBandsParams *params, GError **error);
/* Makes the levels, which cls_bands_new() only measures. */
gboolean cls_bands_allocate (ClsBands *self, GError **error);
void cls_bands_free (ClsBands *self);

/* Reduces all of level 0. Once only. */
gboolean cls_bands_prime (ClsBands *self, GError **error);
gboolean cls_bands_run (ClsBands *self, ClsStampGrid grid, cl_mem stamps, GError **error);
