#include "calibrate/motion.h"

/* Units. */
#define TOLERANCE 2.5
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

void
cls_motion_check (const ClsRigModel *model, const GArray *links, GPtrArray *warnings)
{
  for (guint i = 0; i < links->len && model->n_moments > 1; i++) {
    const ClsLink *link = cls_link_at (links, i);

    for (guint moment = 0; moment < model->n_moments; moment++) {
      if (has_moved (model, link, moment)) {
        g_ptr_array_add (warnings,
            g_strdup_printf ("%s and %s move against each other, so no fixed rig fits the whole "
                             "recording. Switch in-camera stabilisation off, mount the cameras "
                             "rigidly, and check that the recordings are in sync",
                model->cameras[link->camera[0]].input->name,
                model->cameras[link->camera[1]].input->name));
        return;
      }
    }
  }
}
