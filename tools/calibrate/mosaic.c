#include "base/parallel.h"
#include "calibrate/adjust.h"
#include "calibrate/assemble.h"
#include "calibrate/match.h"
#include "calibrate/patches.h"
#include "calibrate/solve.h"
#include "calibrate/warnings.h"

#include <math.h>

/* Units. */
#define TOLERANCE 8
#define PROBE_REACH 10
#define PROBES_A_PAIR 1200
#define PROBES 4000
/* By how much a richer lens must lower the cost: about that share of the error. */
#define WORTHWHILE 0.1
/* A narrow fisheye with distortion is a rectilinear lens by another name: a tie goes to the latter.
 */
#define FISHEYE_HANDICAP 0.05
#define FOLD_HANDICAP 0.6
/* A kind of lens that costs this much more than the other is given up early. */
#define HOPELESS 0.7

typedef struct {
  ClsRigModel model;
  GArray *matches;
  double cost;
} Candidate;

/* The kinds of lens that are still in the running, the best first. */
typedef struct {
  guint n;
  Candidate candidates[2];
  const GArray *links;
  const GArray *matches; /* that all are judged by */
} Contest;

static void
enter (Contest *contest, const ClsRigModel *model, ClsProjection lens)
{
  ClsRigModel *own = &contest->candidates[contest->n++].model;

  *own = *model;
  for (guint i = 0; i < own->n_cameras; i++)
    own->cameras[i].image.lens = lens;
}

static void
assemble_candidate (guint index, gpointer data)
{
  Contest *contest = data;
  Candidate *candidate = &contest->candidates[index];

  candidate->matches = cls_assemble (&candidate->model, contest->links);
}

static double
handicapped (const ClsRigModel *model, double cost)
{
  return cost + (model->cameras[0].image.lens == CLS_PROJECTION_FISHEYE ? FISHEYE_HANDICAP : 0) +
         (cls_model_folds (model) ? FOLD_HANDICAP : 0);
}

static void
adjust_candidate (guint index, gpointer data)
{
  Contest *contest = data;
  Candidate *candidate = &contest->candidates[index];

  double cost = cls_adjust (&candidate->model, contest->matches, CLS_FREE_BARREL);

  candidate->cost = handicapped (&candidate->model, cost);
}

static void
hold_round (Contest *contest, const GArray *matches)
{
  Candidate *candidates = contest->candidates;
  g_autoptr (GArray) some = cls_matches_thin (matches, &candidates[0].model, CLS_MAX_ADJUSTED);

  contest->matches = some;
  cls_parallel_for (contest->n, adjust_candidate, contest);
  if (contest->n == 2 && candidates[1].cost < candidates[0].cost) {
    Candidate better = candidates[1];

    candidates[1] = candidates[0];
    candidates[0] = better;
  }
  if (contest->n == 2 && candidates[1].cost > candidates[0].cost + HOPELESS)
    contest->n = 1;
}

/* The features that the rig explains, and patches from all over each overlap: features crowd where
 * the detail is, and leave the lens free to be wrong everywhere else. */
static GArray *
collect_matches (const ClsRigModel *model, const GArray *links)
{
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (ClsPatchProbe));
  GArray *matches = cls_matches_new ();
  guint a_pair = MIN (PROBES_A_PAIR, PROBES / links->len + 10);

  for (guint i = 0; i < links->len; i++) {
    const ClsLink *link = cls_link_at (links, i);
    g_autoptr (GArray) near = cls_matches_within (link->candidates, model, TOLERANCE);

    for (guint j = 0; j < near->len; j++) {
      if (!cls_match_at (near, j)->rough)
        g_array_append_vals (matches, cls_match_at (near, j), 1);
    }
    cls_patch_probes_spread (model, link->camera, a_pair, probes);
  }

  guint n_features = matches->len;
  cls_patches_match (model, probes, PROBE_REACH, matches);
  g_debug ("%u features and %u of %u patches", n_features, matches->len - n_features, probes->len);
  return matches;
}

/* Tries a lens of its own for each camera, an axis off the centre, and a distortion that waves.
 * Returns what it was worth setting free. */
static ClsFreedom
enrich (Candidate *best, const GArray *matches)
{
  g_autoptr (GArray) some = cls_matches_thin (matches, &best->model, CLS_MAX_ADJUSTED);
  static const ClsFreedom extras[] = {CLS_FREE_NOTHING, CLS_FREE_CENTRE, CLS_FREE_WAVE};
  ClsFreedom freedom = CLS_FREE_BARREL;

  for (guint e = 0; e < G_N_ELEMENTS (extras); e++) {
    ClsRigModel trial = best->model;

    for (guint i = 0; i < trial.n_cameras && extras[e] == CLS_FREE_NOTHING; i++)
      trial.cameras[i].lens = i;

    double cost = handicapped (&trial, cls_adjust (&trial, some, freedom | extras[e]));
    if (cost < best->cost - WORTHWHILE) {
      best->model = trial;
      best->cost = cost;
      freedom |= extras[e];
    }
  }
  return freedom;
}

GArray *
cls_solve_mosaic (ClsRigModel *model, ClsLensType lens_type, GPtrArray *warnings, GError **error)
{
  g_autoptr (GArray) links = cls_links_find (model, lens_type, error);

  if (!links)
    return NULL;

  g_autofree Contest *contest = g_new0 (Contest, 1);
  Candidate *best = &contest->candidates[0];

  contest->links = links;
  if (lens_type != CLS_LENS_TYPE_FISHEYE)
    enter (contest, model, CLS_PROJECTION_RECTILINEAR);
  if (lens_type != CLS_LENS_TYPE_RECTILINEAR)
    enter (contest, model, CLS_PROJECTION_FISHEYE);
  cls_parallel_for (contest->n, assemble_candidate, contest);

  /* The wrong kind of lens may have failed to close a ring, so the one with more links sets them.
   */
  g_autoptr (GArray) first = g_steal_pointer (&contest->candidates[0].matches);
  g_autoptr (GArray) second = g_steal_pointer (&contest->candidates[1].matches);
  hold_round (contest, second && second->len > first->len ? second : first);

  GArray *matches = collect_matches (&best->model, links);
  hold_round (contest, matches);

  /* A richer lens brings parts of the overlap within reach that the plain one missed. */
  ClsFreedom freedom = enrich (best, matches);
  if (freedom != CLS_FREE_BARREL) {
    g_array_unref (matches);
    matches = collect_matches (&best->model, links);

    g_autoptr (GArray) some = cls_matches_thin (matches, &best->model, CLS_MAX_ADJUSTED);
    cls_adjust (&best->model, some, freedom);
  }
  *model = best->model;
  cls_warnings_find (model, links, matches, warnings);
  return matches;
}
