/* Finds where pieces of one sound lie in another. */
#pragma once

#include <glib.h>

typedef struct {
  float *samples;
  gsize n;
} ClsSignal;

typedef struct {
  double lag; /* the sample of the whole at which the piece starts; it may hang over either end */
  /* How many times higher the peak is than the best other one: any other, and one further away
   * than an echo. Unrelated sounds give about 1. */
  double sharpness, uniqueness;
} ClsPeak;

/* Flattens the spectrum, so that wind, hum and the microphone's colour do not decide a match. */
void cls_signal_whiten (ClsSignal *signal);

typedef struct ClsCorrelator ClsCorrelator;

/* For pieces of @piece_length samples at @rate a second. Keeps nothing of @whole. */
ClsCorrelator *cls_correlator_new (const ClsSignal *whole, gsize piece_length, guint rate);
void cls_correlator_free (ClsCorrelator *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsCorrelator, cls_correlator_free)

ClsPeak cls_correlator_find (ClsCorrelator *self, const float *piece);
