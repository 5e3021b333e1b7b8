#include "calibrate/assemble.h"

#include "calibrate/adjust.h"
#include "calibrate/geometry.h"
#include "calibrate/match.h"

#include <math.h>

/* Focal lengths that differ by less are taken for one lens at first. */
#define SAME_LENS 1.15
#define MATCHES_A_LINK 60
/* Units. A link that misses by less than the first is part of the rig; one that misses by more is
 * false, or closes a ring and has the errors of all its links to take up. */
#define NEAR 60
#define FITS 8
#define MAX_RINGS_TRIED 6

/* The links that join each camera to one placed before it, starting at camera 0. */
typedef struct {
  guint n;
  struct {
    guint link, parent, child;
    double focal_ratio;
  } branches[CLS_MAX_CAMERAS];
} Tree;

static Tree
grow_tree (const GArray *links)
{
  Tree tree = {0};
  guint32 placed = 1;

  for (guint i = 0; i < links->len;) {
    const ClsLink *link = cls_link_at (links, i);
    guint side = placed >> link->camera[0] & 1;

    if (side == (placed >> link->camera[1] & 1)) {
      i++;
      continue;
    }
    tree.branches[tree.n].link = i;
    tree.branches[tree.n].parent = link->camera[!side];
    tree.branches[tree.n].child = link->camera[side];
    tree.branches[tree.n++].focal_ratio = pow (link->consensus.focal_ratio, side ? 1 : -1);
    placed |= 1U << link->camera[side];
    i = 0;
  }
  return tree;
}

static void
place_child (ClsRigModel *model, guint parent, guint child, const GArray *matches)
{
  g_autofree ClsRayPair *pairs = g_new0 (ClsRayPair, matches->len);
  guint side = child > parent, n = 0;

  model->cameras[child].pose = cls_rotation_from_angles (0, 0, 0);

  ClsOptics from = cls_model_camera_optics (&model->cameras[child]);
  ClsOptics to = cls_model_camera_optics (&model->cameras[parent]);
  for (guint i = 0; i < matches->len; i++) {
    const ClsMatch *match = cls_match_at (matches, i);

    n += cls_optics_to_ray (&from, match->at[side], pairs[n].from) &&
         cls_optics_to_ray (&to, match->at[!side], pairs[n].to);
  }
  if (n >= 2)
    model->cameras[child].pose = cls_rotation_fit (pairs, n);
}

/* Places all cameras, given the focal length of the first in spans. Returns a cost. */
static double
place_all (ClsRigModel *model, const Tree *tree, const GPtrArray *matches, double focal)
{
  ClsModelCamera *cameras = model->cameras;
  double cost = 0;

  cls_model_camera_set_focal (&cameras[0], focal * cameras[0].span);
  for (guint i = 0; i < tree->n; i++) {
    ClsModelCamera *parent = &cameras[tree->branches[i].parent],
                   *child = &cameras[tree->branches[i].child];
    const GArray *own = matches->pdata[tree->branches[i].link];
    gboolean alike = fabs (log (tree->branches[i].focal_ratio)) < log (SAME_LENS);

    child->lens = alike ? parent->lens : tree->branches[i].child;
    cls_model_camera_set_focal (child, cls_model_camera_focal (parent) / parent->span *
                                           child->span *
                                           (alike ? 1 : tree->branches[i].focal_ratio));
    place_child (model, tree->branches[i].parent, tree->branches[i].child, own);
    cost += log (cls_matches_median_error (own, model) + 0.5);
  }
  return cost / tree->n + cls_focal_surprise (&cameras[0]) / 30;
}

static void
sweep_focal (ClsRigModel *model, const Tree *tree, const GPtrArray *matches)
{
  gboolean fisheye = model->cameras[0].image.lens == CLS_PROJECTION_FISHEYE;
  double widest = cls_model_camera_focal_for (&model->cameras[0], 1, fisheye ? 250 : 130);
  double best = widest, least = INFINITY;

  for (guint step = 0; step < (fisheye ? 14 : 34); step++) {
    double focal = widest * pow (1.1, step), cost = place_all (model, tree, matches, focal);

    if (cost < least) {
      least = cost;
      best = focal;
    }
  }
  place_all (model, tree, matches, best);
}

static GArray *
gather (const GPtrArray *matches, const gboolean *used)
{
  GArray *all = cls_matches_new ();

  for (guint i = 0; i < matches->len; i++) {
    const GArray *own = matches->pdata[i];

    if (used[i])
      g_array_append_vals (all, own->data, own->len);
  }
  return all;
}

static void
adjust_to (ClsRigModel *model, const GPtrArray *matches, const gboolean *used, ClsFreedom freedom)
{
  g_autoptr (GArray) all = gather (matches, used);
  g_autoptr (GArray) some = cls_matches_thin (all, model, CLS_MAX_ADJUSTED / 2);

  cls_adjust (model, some, freedom | CLS_FREE_BARREL);
}

/* Marks the links that the model explains to @tolerance. */
static void
use_near (const ClsRigModel *model, const GPtrArray *matches, gboolean *used, double tolerance)
{
  for (guint i = 0; i < matches->len; i++)
    used[i] |= cls_matches_median_error (matches->pdata[i], model) < tolerance;
}

/* Bends the rig to take in one more link, if the others then still fit. */
static void
try_to_close (ClsRigModel *model, const GPtrArray *matches, gboolean *used, guint link)
{
  ClsRigModel trial = *model;

  used[link] = TRUE;
  adjust_to (&trial, matches, used, CLS_NO_OUTLIERS);
  for (guint i = 0; i < matches->len; i++) {
    double before = i == link ? 0 : cls_matches_median_error (matches->pdata[i], model);

    if (used[i] && cls_matches_median_error (matches->pdata[i], &trial) > before + FITS) {
      used[link] = FALSE;
      return;
    }
  }
  *model = trial;
  use_near (model, matches, used, NEAR);
}

GArray *
cls_assemble (ClsRigModel *model, const GArray *links)
{
  g_autoptr (GPtrArray) matches = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autofree gboolean *used = g_new0 (gboolean, links->len);
  Tree tree = grow_tree (links);

  for (guint i = 0; i < links->len; i++)
    g_ptr_array_add (matches,
        cls_matches_thin (cls_link_at (links, i)->consensus.matches, model, MATCHES_A_LINK));
  for (guint i = 0; i < tree.n; i++)
    used[tree.branches[i].link] = TRUE;

  sweep_focal (model, &tree, matches);
  adjust_to (model, matches, used, CLS_FREE_NOTHING);
  if (links->len > tree.n) {
    use_near (model, matches, used, NEAR);
    adjust_to (model, matches, used, CLS_NO_OUTLIERS);
    use_near (model, matches, used, NEAR);
  }
  for (guint i = 0, tried = 0; i < links->len && tried < MAX_RINGS_TRIED; i++) {
    if (!used[i]) {
      try_to_close (model, matches, used, i);
      tried++;
    }
  }
  return gather (matches, used);
}
