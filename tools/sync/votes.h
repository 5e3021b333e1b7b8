/* Each piece of a camera's sound votes for a shift; the votes that lie on one line are the match.
 */
#pragma once

#include "sync/correlate.h"

typedef struct {
  double time;  /* seconds into the camera's recording */
  double shift; /* the reference's time there, less the camera's */
  double weight;
} ClsVote;

/* shift = offset + drift * time */
typedef struct {
  double offset, drift;
  guint n_votes; /* that agree */
  double weight; /* theirs */
  double rival;  /* the weight of the best line through the others */
} ClsLine;

/* What a peak counts for; 0 if it does not stand out. */
double cls_vote_weight (const ClsPeak *peak);

ClsLine cls_votes_fit (GArray *votes);
gboolean cls_line_agrees (const ClsLine *line, const ClsVote *vote);

/* Whether chance, or a sound that repeats, is ruled out. */
gboolean cls_line_is_match (const ClsLine *line);
