#include "sync/votes.h"

#include <math.h>

/* Seconds. Sounds from different sides reach two cameras a little apart. */
#define AGREEMENT 0.01
/* Several times what quartz clocks do, and enough for 30 frames a second stored as 29.97. */
#define MAX_DRIFT 1.2e-3
/* A change of shift under this many seconds, over all the votes, is not told from noise. */
#define LEAST_DRIFT 0.002
#define ENOUGH_WEIGHT 3

double
cls_vote_weight (const ClsPeak *peak)
{
  /* One clap is enough if it is the same clap. Two unrelated bangs give a peak that is unique but
   * not sharp, and clicks that coincide by chance one that is twice as high as the rest. */
  if (peak->sharpness >= 2.5)
    return ENOUGH_WEIGHT;
  if (peak->sharpness >= 1.5)
    return ENOUGH_WEIGHT / 2.0;
  return peak->uniqueness >= 1.15 ? 1 : 0;
}

gboolean
cls_line_agrees (const ClsLine *line, const ClsVote *vote)
{
  return fabs (line->offset + line->drift * vote->time - vote->shift) <= AGREEMENT;
}

static void
count (ClsLine *line, const ClsVote *votes, guint n)
{
  line->n_votes = 0;
  line->weight = 0;
  for (guint i = 0; i < n; i++)
    if (cls_line_agrees (line, &votes[i])) {
      line->n_votes++;
      line->weight += votes[i].weight;
    }
}

/* The heaviest of the lines through one or two votes. */
static ClsLine
search (const ClsVote *votes, guint n)
{
  ClsLine best = {0};
  for (guint i = 0; i < n; i++)
    for (guint j = i; j < n; j++) {
      double span = votes[j].time - votes[i].time;
      ClsLine line = {.drift = span != 0 ? (votes[j].shift - votes[i].shift) / span : 0};
      line.offset = votes[i].shift - line.drift * votes[i].time;
      count (&line, votes, n);
      if (fabs (line.drift) <= MAX_DRIFT && line.weight > best.weight)
        best = line;
    }
  return best;
}

/* Least squares over the votes that agree. A slope is kept only where they clearly show one. */
static void
refine (ClsLine *line, const ClsVote *votes, guint n)
{
  double time = 0, shift = 0, tt = 0, ts = 0, ss = 0, first = INFINITY, last = -INFINITY;
  for (guint i = 0; i < n; i++)
    if (cls_line_agrees (line, &votes[i])) {
      time += votes[i].time / line->n_votes;
      shift += votes[i].shift / line->n_votes;
      first = MIN (first, votes[i].time);
      last = MAX (last, votes[i].time);
    }
  for (guint i = 0; i < n; i++)
    if (cls_line_agrees (line, &votes[i])) {
      tt += (votes[i].time - time) * (votes[i].time - time);
      ts += (votes[i].time - time) * (votes[i].shift - shift);
      ss += (votes[i].shift - shift) * (votes[i].shift - shift);
    }

  line->drift = 0;
  if (line->n_votes >= 4 && tt > 0) {
    double slope = ts / tt, error = sqrt (MAX (ss - slope * ts, 0) / (line->n_votes - 2) / tt);
    if (fabs (slope) > 4 * error && fabs (slope) * (last - first) > LEAST_DRIFT)
      line->drift = slope;
  }
  line->offset = shift - line->drift * time;
}

ClsLine
cls_votes_fit (GArray *votes)
{
  const ClsVote *all = (const ClsVote *) votes->data;
  ClsLine line = search (all, votes->len);

  g_autofree ClsVote *others = g_new (ClsVote, votes->len + 1);
  guint n_others = 0;
  for (guint i = 0; i < votes->len; i++)
    /* An echo of the match is no rival. */
    if (fabs (line.offset + line.drift * all[i].time - all[i].shift) > 3 * AGREEMENT)
      others[n_others++] = all[i];
  line.rival = search (others, n_others).weight;

  refine (&line, all, votes->len);
  return line;
}

gboolean
cls_line_is_match (const ClsLine *line)
{
  return line->weight >= ENOUGH_WEIGHT && line->weight >= 2 * line->rival;
}
