#include "sync/correlate.h"

#include <gst/fft/gstfftf32.h>
#include <math.h>
#include <string.h>

#define WHITEN_LENGTH 512
enum { WHITEN_BINS = WHITEN_LENGTH / 2 + 1 };
/* A band this far under the mean power holds only the codec's and the resampler's noise. */
#define WHITEN_FLOOR 1e-3

/* Seconds around a peak that belong to it: its own width, and its echoes. */
#define PEAK_WIDTH 0.003
#define ECHO_WIDTH 0.05

typedef GstFFTF32Complex Complex;

/* The frame that starts half a frame before @centre, under a sine window. */
static void
analyse (GstFFTF32 *fft, const ClsSignal *signal, const float *window, gsize centre, Complex *bins)
{
  float frame[WHITEN_LENGTH];
  for (gsize i = 0; i < WHITEN_LENGTH; i++) {
    gsize at = centre + i - WHITEN_LENGTH / 2;
    frame[i] =
        at < signal->n && isfinite (signal->samples[at]) ? signal->samples[at] * window[i] : 0;
  }
  gst_fft_f32_fft (fft, frame, bins);
}

void
cls_signal_whiten (ClsSignal *signal)
{
  GstFFTF32 *forward = gst_fft_f32_new (WHITEN_LENGTH, FALSE);
  GstFFTF32 *inverse = gst_fft_f32_new (WHITEN_LENGTH, TRUE);
  const gsize hop = WHITEN_LENGTH / 2;
  float window[WHITEN_LENGTH], frame[WHITEN_LENGTH], gains[WHITEN_BINS];
  Complex bins[WHITEN_BINS];
  double power[WHITEN_BINS] = {0}, mean = 0;
  for (guint i = 0; i < WHITEN_LENGTH; i++)
    window[i] = (float) sin (G_PI * (i + 0.5) / WHITEN_LENGTH);

  for (gsize centre = 0; centre < signal->n; centre += hop) {
    analyse (forward, signal, window, centre, bins);
    for (guint k = 0; k < WHITEN_BINS; k++)
      power[k] += bins[k].r * bins[k].r + bins[k].i * bins[k].i;
  }
  /* The lowest bands are a microphone's offset and rumble. */
  const guint lowest = 6;
  for (guint k = lowest; k < WHITEN_BINS; k++)
    mean += power[k] / WHITEN_BINS;
  for (guint k = 0; k < WHITEN_BINS; k++)
    gains[k] = k >= lowest && mean > 0 ? (float) (1 / sqrt (power[k] + WHITEN_FLOOR * mean)) : 0;

  g_autofree float *white = g_new0 (float, signal->n + 2 * (gsize) WHITEN_LENGTH);
  for (gsize centre = 0; centre < signal->n + hop; centre += hop) {
    analyse (forward, signal, window, centre, bins);
    for (guint k = 0; k < WHITEN_BINS; k++)
      bins[k] = (Complex){bins[k].r * gains[k], bins[k].i * gains[k]};
    gst_fft_f32_inverse_fft (inverse, bins, frame);
    for (guint i = 0; i < WHITEN_LENGTH; i++)
      white[centre + i] += frame[i] * window[i] / WHITEN_LENGTH;
  }
  memcpy (signal->samples, white + hop, signal->n * sizeof (float));
  gst_fft_f32_free (forward);
  gst_fft_f32_free (inverse);
}

/* Overlap-save: the whole, with a piece's length of silence before it, is cut into sections of
 * length samples that start step apart. */
struct ClsCorrelator {
  GstFFTF32 *forward, *inverse;
  guint rate;
  gsize piece_length, length, step, n_bins, n_sections;
  Complex *sections, *piece, *product;
  float *scratch, *scores;
};

ClsCorrelator *
cls_correlator_new (const ClsSignal *whole, gsize piece_length, guint rate)
{
  ClsCorrelator *self = g_new0 (ClsCorrelator, 1);
  self->rate = rate;
  self->piece_length = piece_length;
  self->length = (gsize) 1 << g_bit_storage (3 * piece_length);
  self->step = self->length - piece_length;
  self->n_bins = self->length / 2 + 1;
  self->n_sections = (whole->n + piece_length) / self->step + 1;
  self->forward = gst_fft_f32_new ((int) self->length, FALSE);
  self->inverse = gst_fft_f32_new ((int) self->length, TRUE);
  self->sections = g_new (Complex, self->n_sections * self->n_bins);
  self->piece = g_new (Complex, self->n_bins);
  self->product = g_new (Complex, self->n_bins);
  self->scratch = g_new (float, self->length);
  self->scores = g_new (float, self->n_sections * self->step);

  for (gsize s = 0; s < self->n_sections; s++) {
    for (gsize i = 0; i < self->length; i++) {
      gsize at = s * self->step + i - piece_length;
      self->scratch[i] = at < whole->n ? whole->samples[at] : 0;
    }
    gst_fft_f32_fft (self->forward, self->scratch, self->sections + s * self->n_bins);
  }
  return self;
}

void
cls_correlator_free (ClsCorrelator *self)
{
  gst_fft_f32_free (self->forward);
  gst_fft_f32_free (self->inverse);
  g_free (self->sections);
  g_free (self->piece);
  g_free (self->product);
  g_free (self->scratch);
  g_free (self->scores);
  g_free (self);
}

static void
score_all_lags (ClsCorrelator *self, const float *piece)
{
  memset (self->scratch, 0, self->length * sizeof (float));
  memcpy (self->scratch, piece, self->piece_length * sizeof (float));
  gst_fft_f32_fft (self->forward, self->scratch, self->piece);

  for (gsize s = 0; s < self->n_sections; s++) {
    for (gsize k = 0; k < self->n_bins; k++) {
      Complex a = self->sections[s * self->n_bins + k], b = self->piece[k];
      self->product[k] = (Complex){a.r * b.r + a.i * b.i, a.i * b.r - a.r * b.i};
    }
    gst_fft_f32_inverse_fft (self->inverse, self->product, self->scratch);
    /* Microphones differ in polarity. */
    for (gsize i = 0; i < self->step; i++)
      self->scores[s * self->step + i] = fabsf (self->scratch[i]);
  }
}

/* The highest score more than @width seconds from @best. */
static float
highest_other (const ClsCorrelator *self, gsize best, double width)
{
  const gsize n = self->n_sections * self->step, reach = (gsize) (width * self->rate);
  float highest = G_MINFLOAT;
  for (gsize i = 0; i < n; i++)
    if (self->scores[i] > highest && (i + reach < best || i > best + reach))
      highest = self->scores[i];
  return highest;
}

ClsPeak
cls_correlator_find (ClsCorrelator *self, const float *piece)
{
  score_all_lags (self, piece);
  gsize best = 0;
  for (gsize i = 1; i < self->n_sections * self->step; i++)
    if (self->scores[i] > self->scores[best])
      best = i;
  return (ClsPeak){
      .lag = (double) best - (double) self->piece_length,
      .sharpness = self->scores[best] / highest_other (self, best, PEAK_WIDTH),
      .uniqueness = self->scores[best] / highest_other (self, best, ECHO_WIDTH),
  };
}
