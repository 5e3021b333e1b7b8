#include "sync/sync.h"

#include "media/sound.h"
#include "sync/votes.h"

#include <math.h>

/* Voices, claps and whistles' lower partials fit under 2 kHz, and a sample is a quarter of a
 * millisecond. */
#define RATE 4000
#define SILENCE 1e-5f

/* Seconds. Long pieces hear through more noise; drift smears the peak of a long piece. */
#define LONG_PIECE 8.0
#define SHORT_PIECE 1.0
#define MAX_PIECES 56
#define N_PROBES 12

/* Seconds read from the start of each recording. Most pairs match within the first, which spares
 * reading gigabytes from a card. */
static const double reaches[] = {60, 420};

typedef struct {
  const ClsRecording *reference, *camera;
  GArray *votes; /* of ClsVote, also those of no weight */
  ClsLine line;
  double heard; /* seconds from the start of each */
} Search;

static void
signal_clear (ClsSignal *signal)
{
  g_free (signal->samples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsSignal, signal_clear)

static double
seconds_of (const ClsRecording *recording)
{
  return (double) recording->length / GST_SECOND;
}

static gboolean
hear (const ClsRecording *recording, double start, double seconds, ClsSignal *out, GError **error)
{
  const ClsSoundParams params = {.rate = RATE, .channels = 1, .tolerance = 2 * GST_MSECOND};
  g_autoptr (ClsSound) sound = cls_sound_new (recording, &params, (gint64) (start * GST_SECOND));
  out->n = (gsize) (seconds * RATE) + 1;
  out->samples = g_new (float, out->n);
  return cls_sound_read (sound, out->samples, out->n, error);
}

static gboolean
is_silent (const ClsSignal *signal)
{
  for (gsize i = 0; i < signal->n; i++)
    if (fabsf (signal->samples[i]) > SILENCE)
      return FALSE;
  return TRUE;
}

static void
add_vote (Search *search, const ClsPeak *peak, double time, double shift)
{
  ClsVote vote = {time, shift, cls_vote_weight (peak)};
  /* A shift that agrees with nothing. */
  if (vote.weight == 0)
    vote.shift = NAN;
  g_array_append_val (search->votes, vote);
}

/* Looks for pieces of the shorter sound in the longer one. */
static void
compare (Search *search, const ClsSignal *reference, const ClsSignal *camera, double seconds)
{
  gboolean swapped = reference->n < camera->n;
  const ClsSignal *whole = swapped ? camera : reference, *cut = swapped ? reference : camera;
  gsize length = MIN (MAX (MIN ((gsize) (seconds * RATE), cut->n / 8), RATE / 2), cut->n);
  gsize n = MIN (cut->n / length, MAX_PIECES);
  g_autoptr (ClsCorrelator) correlator = cls_correlator_new (whole, length, RATE);

  g_array_set_size (search->votes, 0);
  for (gsize i = 0; i < n; i++) {
    gsize start = (cut->n - length) * i / MAX (n - 1, 1);
    ClsPeak peak = cls_correlator_find (correlator, cut->samples + start);
    double in_cut = ((double) start + (double) length / 2) / RATE;
    double in_whole = (peak.lag + (double) length / 2) / RATE;
    if (swapped)
      add_vote (search, &peak, in_whole, in_cut - in_whole);
    else
      add_vote (search, &peak, in_cut, in_whole - in_cut);
  }
  search->line = cls_votes_fit (search->votes);
}

static gboolean
is_sure (const ClsLine *line)
{
  return cls_line_is_match (line) && line->n_votes >= 3;
}

static gboolean
search_starts (Search *search, double reach, ClsSync *sync, GError **error)
{
  g_auto (ClsSignal) reference = {0}, camera = {0};
  if (!hear (
          search->reference, 0, MIN (reach, seconds_of (search->reference)), &reference, error) ||
      !hear (search->camera, 0, MIN (reach, seconds_of (search->camera)), &camera, error))
    return FALSE;
  search->heard = reach;
  sync->silent = is_silent (&reference) ? search->reference : NULL;
  sync->silent = is_silent (&camera) ? search->camera : sync->silent;
  if (sync->silent)
    return TRUE;

  cls_signal_whiten (&reference);
  cls_signal_whiten (&camera);
  compare (search, &reference, &camera, LONG_PIECE);
  if (!cls_line_is_match (&search->line) && MIN (reference.n, camera.n) > 8 * SHORT_PIECE * RATE)
    compare (search, &reference, &camera, SHORT_PIECE);
  return TRUE;
}

/* The camera's second at which either recording ends. */
static double
common_end (const Search *search)
{
  return MIN (seconds_of (search->camera), seconds_of (search->reference) - search->line.offset);
}

/* Follows the match through the rest of a long recording, to measure the drift. */
static gboolean
follow (Search *search, GError **error)
{
  const double first = search->heard - MAX (search->line.offset, 0);
  const double rest = common_end (search) - first;
  const double piece = fabs (search->line.drift) > 2e-4 ? SHORT_PIECE : LONG_PIECE / 2;
  const guint n = (guint) CLAMP (rest / (2 * LONG_PIECE), 0, N_PROBES);
  for (guint i = 1; i <= n; i++) {
    double time = first + (rest - piece) * i / n;
    double margin = 2 + 2e-4 * time;
    double around = search->line.offset + (1 + search->line.drift) * time - margin;
    g_auto (ClsSignal) reference = {0}, camera = {0};
    if (!hear (search->reference, around, piece + 2 * margin, &reference, error) ||
        !hear (search->camera, time, piece, &camera, error))
      return FALSE;
    cls_signal_whiten (&reference);
    cls_signal_whiten (&camera);
    g_autoptr (ClsCorrelator) correlator = cls_correlator_new (&reference, camera.n, RATE);
    ClsPeak peak = cls_correlator_find (correlator, camera.samples);
    add_vote (search, &peak, time + piece / 2, around + peak.lag / RATE - time);

    /* Where the sound later matches at another shift, the start keeps its own. */
    ClsLine line = cls_votes_fit (search->votes);
    if (fabs (line.offset - search->line.offset) < 0.1)
      search->line = line;
  }
  return TRUE;
}

static void
report (const Search *search, ClsSync *sync)
{
  const ClsLine *line = &search->line;
  double confirmed = 0;
  sync->verdict = line->n_votes >= 3 ? CLS_SYNC_SURE : CLS_SYNC_LIKELY;
  sync->offset = line->offset;
  sync->drift = line->drift;
  for (guint i = 0; i < search->votes->len; i++) {
    const ClsVote *vote = &g_array_index (search->votes, ClsVote, i);
    gboolean agrees = cls_line_agrees (line, vote);
    sync->n_agreeing += agrees;
    sync->n_pieces += agrees || (vote->time >= -line->offset && vote->time <= common_end (search));
    confirmed = agrees ? MAX (confirmed, vote->time) : confirmed;
  }
  sync->unconfirmed = MAX (common_end (search) - confirmed, 0);
}

gboolean
cls_sync_find (
    const ClsRecording *reference, const ClsRecording *camera, ClsSync *sync, GError **error)
{
  g_autoptr (GArray) votes = g_array_new (FALSE, FALSE, sizeof (ClsVote));
  Search search = {.reference = reference, .camera = camera, .votes = votes};
  const double longer = MAX (seconds_of (reference), seconds_of (camera));
  *sync = (ClsSync){0};

  for (guint i = 0; i < G_N_ELEMENTS (reaches) && !is_sure (&search.line) && search.heard < longer;
       i++)
    if (!search_starts (&search, reaches[i], sync, error))
      return FALSE;

  if (!cls_line_is_match (&search.line)) {
    sync->verdict = sync->silent ? CLS_SYNC_NO_SOUND : CLS_SYNC_NO_MATCH;
    return TRUE;
  }
  if (!follow (&search, error))
    return FALSE;
  report (&search, sync);
  return TRUE;
}
