/* Tells the true matches between two cameras from the false, with no knowledge of their lenses. */
#pragma once

#include "calibrate/model.h"

typedef struct {
  GArray *matches;
  double focal_ratio; /* of the second camera's to the first's, in spans */
  double agreement;   /* the share of all matches that these are */
  double overlap;     /* the share of the first picture that the second would show */
  double coverage;    /* the share of that overlap in which there are matches */
  guint cells;        /* in how many parts of the picture; a measure of trust */
} ClsConsensus;

/* The most widely spread of @matches that one rotation explains, under any lenses of @lens_type.
 * All of @matches are between the same two cameras, and there are two or more. */
ClsConsensus cls_consensus_find (
    const ClsRigModel *model, ClsLensType lens_type, const GArray *matches);

/* The same, with the model's own lenses. Returns how many agree to @tolerance units. */
guint cls_consensus_count (const ClsRigModel *model, const GArray *matches, double tolerance);
