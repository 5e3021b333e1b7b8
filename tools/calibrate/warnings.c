#include "calibrate/warnings.h"

#include "calibrate/match.h"

#include <string.h>

/* Units. */
#define TOLERANCE 2.5
#define LOOSE_TOLERANCE 12
#define POOR_MEDIAN 4

#define POOR_SHARE 0.4
#define MIN_MATCHES 15
#define MAX_MATCHES 400

/* Whether a rotation of its own explains far more of this moment than the rig's does. Someone who
 * walks close by leaves the background's matches standing, and so does not count. */
static gboolean
has_moved (const ClsRigModel *model, const ClsLink *link, guint moment)
{
  g_autoptr (GArray) all = cls_matches_new ();

  for (guint i = 0; i < link->candidates->len; i++) {
    if (cls_match_at (link->candidates, i)->moment == moment)
      g_array_append_vals (all, cls_match_at (link->candidates, i), 1);
  }
  if (all->len < MIN_MATCHES)
    return FALSE;

  g_autoptr (GArray) some = cls_matches_thin (all, model, MAX_MATCHES);
  g_autoptr (GArray) explained = cls_matches_within (some, model, TOLERANCE);
  guint own = cls_consensus_count (model, some, TOLERANCE);

  g_debug ("cameras %u and %u, moment %u: the rig explains %u matches, a rotation of its own %u",
      link->camera[0], link->camera[1], moment, explained->len, own);
  return own >= MIN_MATCHES && own > 4 * explained->len;
}

/* Gives the first two cameras that do. */
static gboolean
find_moving (const ClsRigModel *model, const GArray *links, guint cameras[2])
{
  for (guint i = 0; i < links->len && model->n_moments > 1; i++) {
    for (guint moment = 0; moment < model->n_moments; moment++) {
      if (has_moved (model, cls_link_at (links, i), moment)) {
        memcpy (cameras, cls_link_at (links, i)->camera, 2 * sizeof *cameras);
        return TRUE;
      }
    }
  }
  return FALSE;
}

/* Of the features that look alike and lie in the overlap, the share that the rig brings together.
 */
static double
share_explained (const ClsRigModel *model, const GArray *links)
{
  ClsOptics optics[CLS_MAX_CAMERAS];
  double inside = 1, explained = 1;

  cls_model_optics (model, optics);
  for (guint l = 0; l < links->len; l++) {
    const GArray *candidates = cls_link_at (links, l)->candidates;

    for (guint i = 0; i < candidates->len; i++) {
      const ClsMatch *match = cls_match_at (candidates, i);
      guint other = match->camera[1];
      double ray[3], pixel[2];

      if (cls_optics_to_ray (&optics[match->camera[0]], match->at[0], ray) &&
          cls_model_camera_project (&model->cameras[other], &optics[other], ray, pixel)) {
        inside++;
        explained += cls_match_error (match, model, optics) < LOOSE_TOLERANCE;
      }
    }
  }
  g_debug ("the rig explains %.0f of %.0f features in the overlaps", explained, inside);
  return explained / inside;
}

void
cls_warnings_find (
    const ClsRigModel *model, const GArray *links, const GArray *matches, GPtrArray *warnings)
{
  guint moving[2];

  if (find_moving (model, links, moving)) {
    g_ptr_array_add (warnings,
        g_strdup_printf ("%s and %s move against each other, so no fixed rig fits the whole "
                         "recording. Switch in-camera stabilisation off, mount the cameras "
                         "rigidly, and check that the recordings are in sync",
            model->cameras[moving[0]].input->name, model->cameras[moving[1]].input->name));
  } else if (cls_matches_median_error (matches, model) > POOR_MEDIAN ||
             share_explained (model, links) < POOR_SHARE) {
    g_ptr_array_add (warnings,
        g_strdup (
            "no rig fits these pictures well, so the joins may show. That happens where the "
            "cameras stand far apart for the distance of the scene: move them closer together"));
  }
  if (cls_model_folds (model)) {
    g_ptr_array_add (
        warnings, g_strdup ("the lens bends its corners more than the rig can describe, so they "
                            "are left out. A wide-angle lens usually needs --lens-type fisheye"));
  }
}
