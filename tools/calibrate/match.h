/* The points that a guess at the rig is judged by. */
#pragma once

#include "calibrate/model.h"

/* One spot of the scene in two cameras. */
typedef struct {
  guint camera[2]; /* the lower number first */
  double at[2][2]; /* stored pixels in each */
  guint moment;
  /* Of the feature in the second camera to that in the first, in spans; 0 where not known. */
  float size_ratio;
  gboolean rough; /* from a glance: it tells what overlaps and what moves, but no lens */
} ClsMatch;

#define cls_match_at(matches, index) (&g_array_index (matches, ClsMatch, index))

GArray *cls_matches_new (void);

/* How far the model puts the two ends of @match apart, in units of its camera @side. */
void cls_match_residual (const ClsMatch *match, const ClsRigModel *model, const ClsOptics *optics,
    guint side, double residual[2]);
double cls_match_error (const ClsMatch *match, const ClsRigModel *model, const ClsOptics *optics);

/* The error in units that half of @matches stay below. */
double cls_matches_median_error (const GArray *matches, const ClsRigModel *model);

/* Those that the model explains to @tolerance units. */
GArray *cls_matches_within (const GArray *matches, const ClsRigModel *model, double tolerance);

/* At most about @limit of them, spread evenly over the pairs of cameras and their overlaps. */
GArray *cls_matches_thin (const GArray *matches, const ClsRigModel *model, guint limit);
