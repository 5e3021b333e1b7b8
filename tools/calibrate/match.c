#include "calibrate/match.h"

#include "base/rank.h"

#include <math.h>

/* The residual of a match that a lens has no direction for, in units. */
#define LOST 1000
#define THINNING_SIDE 20

GArray *
cls_matches_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (ClsMatch));
}

/* An angle would reward a lens for squeezing its points together, and a reprojection has no value
 * for a ray behind the camera. So the gap between the two rays is measured in the steps that a ray
 * takes when its pixel moves by a unit. */
void
cls_match_residual (const ClsMatch *match, const ClsRigModel *model, const ClsOptics *optics,
    guint side, double residual[2])
{
  const ClsOptics *own = &optics[match->camera[side]];
  const double *at = match->at[side];
  double unit = model->cameras[match->camera[side]].unit;
  double ray[3], gap[3], right[3], down[3];

  residual[0] = residual[1] = LOST;
  if (!cls_optics_to_ray (own, at, ray) ||
      !cls_optics_to_ray (own, (double[2]){at[0] + unit, at[1]}, right) ||
      !cls_optics_to_ray (own, (double[2]){at[0], at[1] + unit}, down) ||
      !cls_optics_to_ray (&optics[match->camera[!side]], match->at[!side], gap) ||
      cls_dot (ray, gap) < -0.5)
    return;

  /* Stereographic, so that it grows with the angle past a quarter turn too. */
  double stretch = 2 / (1 + cls_dot (ray, gap)), along = cls_dot (ray, gap);
  for (guint i = 0; i < 3; i++) {
    gap[i] = (gap[i] - along * ray[i]) * stretch;
    right[i] -= ray[i];
    down[i] -= ray[i];
  }

  double rr = cls_dot (right, right), rd = cls_dot (right, down), dd = cls_dot (down, down);
  double gr = cls_dot (gap, right), gd = cls_dot (gap, down);
  double determinant = rr * dd - rd * rd;

  if (determinant > 0) {
    residual[0] = (gr * dd - gd * rd) / determinant;
    residual[1] = (gd * rr - gr * rd) / determinant;
  }
}

double
cls_match_error (const ClsMatch *match, const ClsRigModel *model, const ClsOptics *optics)
{
  double first[2], second[2];

  cls_match_residual (match, model, optics, 0, first);
  cls_match_residual (match, model, optics, 1, second);
  return (hypot (first[0], first[1]) + hypot (second[0], second[1])) / 2;
}

double
cls_matches_median_error (const GArray *matches, const ClsRigModel *model)
{
  g_autofree double *errors = g_new (double, matches->len);
  ClsOptics optics[CLS_MAX_CAMERAS];

  cls_model_optics (model, optics);
  for (guint i = 0; i < matches->len; i++)
    errors[i] = cls_match_error (cls_match_at (matches, i), model, optics);
  return matches->len ? cls_median (errors, matches->len) : LOST;
}

GArray *
cls_matches_within (const GArray *matches, const ClsRigModel *model, double tolerance)
{
  GArray *kept = cls_matches_new ();
  ClsOptics optics[CLS_MAX_CAMERAS];

  cls_model_optics (model, optics);
  for (guint i = 0; i < matches->len; i++) {
    if (cls_match_error (cls_match_at (matches, i), model, optics) <= tolerance)
      g_array_append_vals (kept, cls_match_at (matches, i), 1);
  }
  return kept;
}

/* Steps through @n things in an order that favours no part of them: the fractions of multiples of
 * the golden ratio. */
static double
scatter (guint index)
{
  return fmod (index * 0.6180339887498949, 1);
}

GArray *
cls_matches_thin (const GArray *matches, const ClsRigModel *model, guint limit)
{
  const gsize n = model->n_cameras, cells = (gsize) THINNING_SIDE * THINNING_SIDE;
  g_autofree guint *in_cell = g_new0 (guint, n * n * cells);
  g_autofree ClsRanked *ranked = g_new (ClsRanked, matches->len);
  g_autofree guint *in_pair = g_new0 (guint, n * n);
  GArray *kept = cls_matches_new ();

  /* Each match is ranked within its cell, and by that rank within its pair. */
  for (guint i = 0; i < matches->len; i++)
    ranked[i] = (ClsRanked){scatter (i), i};
  for (guint pass = 0; pass < 2; pass++) {
    cls_ranked_sort (ranked, matches->len);
    for (guint i = 0; i < matches->len; i++) {
      const ClsMatch *match = cls_match_at (matches, ranked[i].index);
      gsize pair = match->camera[0] * n + match->camera[1];
      guint cell =
          cls_model_camera_cell (&model->cameras[match->camera[0]], match->at[0], THINNING_SIDE);
      guint *count = pass == 0 ? &in_cell[pair * cells + cell] : &in_pair[pair];

      ranked[i].rank = (*count)++ + scatter (ranked[i].index);
    }
  }
  cls_ranked_sort (ranked, matches->len);
  for (guint i = 0; i < MIN (matches->len, limit); i++)
    g_array_append_vals (kept, cls_match_at (matches, ranked[i].index), 1);
  return kept;
}
