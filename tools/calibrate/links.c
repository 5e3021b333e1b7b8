#include "calibrate/links.h"

#include "base/error.h"
#include "base/parallel.h"
#include "calibrate/feature.h"
#include "calibrate/match.h"

#include <math.h>

/* Matching every pair takes the square of the features of a moment, so these are bounded. */
#define FEATURES_A_MOMENT 40000
#define FEATURES_A_PICTURE 4000
#define MIN_FEATURES 12
#define MAX_CANDIDATES 400
/* Chance gives up to five or six cells; a clock or a caption covers too little of the overlap that
 * it implies. */
#define MIN_CELLS 8
#define MIN_COVERAGE 0.1
#define ATTEMPTS 3
/* Units. Matches that move less are burnt into the picture, and so is what lies around them. */
#define STILL 1.0
#define OVERLAY_REACH 25
#define SAME_PICTURE_SHARE 0.8
/* A glance is tried on pictures of so many pixels, and is enough if each link has so many cells. */
#define GLANCE_PIXELS 800000
#define GLANCE_CELLS (3 * MIN_CELLS)

typedef struct {
  const ClsRigModel *model;
  ClsLensType lens_type;
  gboolean glance;     /* at all moments but one */
  GPtrArray *features; /* by camera and moment */
  GArray *links;
  gboolean *same_picture; /* by link */
} Search;

static const GArray *
features_of (const Search *search, guint camera, guint moment)
{
  return search->features->pdata[camera * search->model->n_moments + moment];
}

static gboolean
is_glance (const Search *search, guint moment)
{
  return search->glance && moment != search->model->n_moments / 2;
}

static void
find_features (guint index, gpointer data)
{
  const Search *search = data;
  const ClsRigModel *model = search->model;
  guint limit = MIN (FEATURES_A_MOMENT / model->n_cameras, FEATURES_A_PICTURE);
  gboolean glance = is_glance (search, index % model->n_moments);

  search->features->pdata[index] = cls_features_find (&model->cameras[index / model->n_moments],
      index % model->n_moments, glance ? limit / 3 : limit, glance);
}

/* An overlay keeps its distance from one edge or the other where the pictures differ in size. */
static gboolean
stands_still (const ClsRigModel *model, const ClsMatch *match)
{
  const ClsModelCamera *a = &model->cameras[match->camera[0]],
                       *b = &model->cameras[match->camera[1]];
  double size_a[2] = {a->image.width, a->image.height},
         size_b[2] = {b->image.width, b->image.height};

  for (guint axis = 0; axis < 2; axis++) {
    double shift = match->at[1][axis] - match->at[0][axis], growth = size_b[axis] - size_a[axis];

    if (MIN (fabs (shift), fabs (shift - growth)) > STILL * a->unit)
      return FALSE;
  }
  return TRUE;
}

/* Removes the matches that begin within @reach units of one of @others. */
static void
remove_near (GArray *matches, const GArray *others, const ClsRigModel *model, double reach)
{
  for (guint i = matches->len; i-- > 0;) {
    const ClsMatch *match = cls_match_at (matches, i);
    double limit = reach * model->cameras[match->camera[0]].unit;

    for (guint j = 0; j < others->len; j++) {
      const double *other = cls_match_at (others, j)->at[0];

      if (fabs (other[0] - match->at[0][0]) <= limit &&
          fabs (other[1] - match->at[0][1]) <= limit) {
        g_array_remove_index_fast (matches, i);
        break;
      }
    }
  }
}

static gboolean
is_trusted (const ClsConsensus *consensus)
{
  /* A shore between sea and sky covers little too, but most matches agree on it, and it has moved
   * a good way across the picture. */
  gboolean band = consensus->agreement > 0.5 && consensus->overlap < 0.7;

  return consensus->cells >= MIN_CELLS &&
         consensus->coverage >= (band ? MIN_COVERAGE / 2 : MIN_COVERAGE);
}

static void
find_link (guint index, gpointer data)
{
  const Search *search = data;
  const ClsRigModel *model = search->model;
  ClsLink *link = cls_link_at (search->links, index);
  g_autoptr (GArray) still = cls_matches_new ();
  guint n_features = 0;

  link->candidates = cls_matches_new ();
  for (guint moment = 0; moment < model->n_moments; moment++) {
    ClsMatch pattern = {.camera = {link->camera[0], link->camera[1]},
        .moment = moment,
        .rough = is_glance (search, moment)};
    const GArray *first = features_of (search, link->camera[0], moment);

    cls_features_match (
        first, features_of (search, link->camera[1], moment), &pattern, link->candidates);
    n_features += first->len;
  }
  for (guint i = 0; i < link->candidates->len; i++) {
    if (stands_still (model, cls_match_at (link->candidates, i)))
      g_array_append_vals (still, cls_match_at (link->candidates, i), 1);
  }
  search->same_picture[index] =
      still->len > SAME_PICTURE_SHARE * link->candidates->len && still->len > n_features / 4;
  remove_near (link->candidates, still, model, OVERLAY_REACH);

  g_autoptr (GArray) left = cls_matches_thin (link->candidates, model, MAX_CANDIDATES);
  for (guint attempt = 0; attempt < ATTEMPTS && left->len >= MIN_CELLS; attempt++) {
    g_clear_pointer (&link->consensus.matches, g_array_unref);
    link->consensus = cls_consensus_find (model, search->lens_type, left);
    g_debug (
        "cameras %u and %u: %u of %u matches agree, in %u cells, covering %.2f; %u stand still",
        link->camera[0], link->camera[1], link->consensus.matches->len, left->len,
        link->consensus.cells, link->consensus.coverage, still->len);
    if (is_trusted (&link->consensus) || link->consensus.matches->len < MIN_CELLS)
      break;
    remove_near (left, link->consensus.matches, model, 0);
  }
}

static void
clear_link (gpointer data)
{
  ClsLink *link = data;

  g_clear_pointer (&link->candidates, g_array_unref);
  g_clear_pointer (&link->consensus.matches, g_array_unref);
}

static int
compare_trust (gconstpointer a, gconstpointer b)
{
  return (int) ((const ClsLink *) b)->consensus.cells -
         (int) ((const ClsLink *) a)->consensus.cells;
}

static gboolean
check_features (const Search *search, GError **error)
{
  for (guint camera = 0; camera < search->model->n_cameras; camera++) {
    guint most = 0;

    for (guint moment = 0; moment < search->model->n_moments; moment++)
      most = MAX (most, features_of (search, camera, moment)->len);
    if (most < MIN_FEATURES)
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "%s shows nothing to calibrate by: it is blank, too dark or out of focus. Use pictures "
          "with detail where the cameras overlap",
          search->model->cameras[camera].input->name);
  }
  return TRUE;
}

/* The cameras that @links join to @camera, as bits. */
static guint32
joined_to (const GArray *links, guint camera)
{
  guint32 joined = 1U << camera, before;

  do {
    before = joined;
    for (guint i = 0; i < links->len; i++) {
      guint32 both =
          1U << cls_link_at (links, i)->camera[0] | 1U << cls_link_at (links, i)->camera[1];

      if (joined & both)
        joined |= both;
    }
  } while (joined != before);
  return joined;
}

static char *
list_names (const ClsRigModel *model, guint32 cameras)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < model->n_cameras; i++) {
    if (cameras >> i & 1)
      g_string_append_printf (names, "%s%s", names->len ? ", " : "", model->cameras[i].input->name);
  }
  return g_string_free (names, FALSE);
}

static gboolean
check_joined (const ClsRigModel *model, const GArray *links, GError **error)
{
  guint32 largest = 0;

  for (guint i = 0; i < model->n_cameras; i++) {
    guint32 joined = joined_to (links, i);

    if (__builtin_popcount (joined) > __builtin_popcount (largest))
      largest = joined;
  }
  if (__builtin_popcount (largest) == (int) model->n_cameras)
    return TRUE;

  g_autofree char *inside = list_names (model, largest), *outside = list_names (model, ~largest);
  return cls_fail (error, CLS_ERROR_SETTINGS,
      "found no overlap between %s and %s: the pictures do not overlap, or show nothing to match "
      "there. Neighbours should share a fifth of their view or more, with detail in it",
      outside, inside);
}

static GArray *
find_links (const ClsRigModel *model, ClsLensType lens_type, gboolean glance, GError **error)
{
  g_autoptr (GPtrArray) features = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GArray) links = g_array_new (FALSE, TRUE, sizeof (ClsLink));
  gboolean same_picture[CLS_MAX_CAMERAS * CLS_MAX_CAMERAS / 2] = {0};
  Search search = {model, lens_type, glance, features, links, same_picture};

  g_ptr_array_set_size (features, (int) (model->n_cameras * model->n_moments));
  cls_parallel_for (features->len, find_features, &search);
  if (!check_features (&search, error))
    return NULL;

  g_array_set_clear_func (links, clear_link);
  for (guint a = 0; a < model->n_cameras; a++) {
    for (guint b = a + 1; b < model->n_cameras; b++)
      g_array_append_vals (links, &(ClsLink){.camera = {a, b}}, 1);
  }
  cls_parallel_for (links->len, find_link, &search);

  for (guint i = links->len; i-- > 0;) {
    const ClsLink *link = cls_link_at (links, i);

    if (same_picture[i]) {
      cls_fail (error, CLS_ERROR_SETTINGS,
          "%s and %s show the same picture, or nothing but the same overlay. Give each camera "
          "once, with detail where they overlap",
          model->cameras[link->camera[0]].input->name, model->cameras[link->camera[1]].input->name);
      return NULL;
    }
    if (!is_trusted (&link->consensus))
      g_array_remove_index (links, i);
  }
  g_array_sort (links, compare_trust);
  return check_joined (model, links, error) ? g_steal_pointer (&links) : NULL;
}

static gboolean
is_enough (const ClsConsensus *weakest)
{
  guint exact = 0;

  for (guint i = 0; i < weakest->matches->len; i++)
    exact += !cls_match_at (weakest->matches, i)->rough;
  return weakest->cells >= GLANCE_CELLS && exact >= GLANCE_CELLS;
}

/* Where one moment shows enough, the others mostly repeat it. A glance at them still tells whether
 * the cameras move. */
GArray *
cls_links_find (const ClsRigModel *model, ClsLensType lens_type, GError **error)
{
  const ClsPicture *picture = model->cameras[0].pictures;

  if (model->n_moments > 1 && picture->width * picture->height >= GLANCE_PIXELS) {
    g_autoptr (GArray) links = find_links (model, lens_type, TRUE, NULL);

    if (links && is_enough (&cls_link_at (links, links->len - 1)->consensus))
      return g_steal_pointer (&links);
  }
  return find_links (model, lens_type, FALSE, error);
}
