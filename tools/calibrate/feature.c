#include "calibrate/feature.h"

#include "base/rank.h"

#include <math.h>
#include <stdlib.h>
#include <vl/sift.h>

/* Far below the usual, in codes: grass and snow at dusk have little contrast. The limit on the
 * count keeps the strongest where there are many. */
#define MIN_CONTRAST 0.4
#define LEVELS 3
#define GRID_SIDE 12
/* A picture with fewer pixels is enlarged first. */
#define SMALL_PICTURE 200000
/* The best match's distance must be below this share of the runner-up's. */
#define CLEAR_LEAD 0.82

static void
stored_position (const ClsPicture *picture, const VlSiftKeypoint *key, double at[2])
{
  at[0] = picture->origin[0] + key->x * picture->step[0];
  at[1] = picture->origin[1] + key->y * picture->step[1];
}

/* The current octave's keypoints, best first. Each stronger one in its cell counts against a
 * keypoint, or a row of trees would take them all. */
static ClsRanked *
rank_keypoints (const VlSiftFilt *sift, const ClsModelCamera *camera, const ClsPicture *picture)
{
  const VlSiftKeypoint *keys = vl_sift_get_keypoints (sift);
  guint n = vl_sift_get_nkeypoints (sift), in_cell[GRID_SIDE * GRID_SIDE] = {0};
  ClsRanked *ranked = g_new (ClsRanked, n);

  for (guint i = 0; i < n; i++) {
    gsize row = (gsize) (keys[i].is - sift->s_min) * sift->octave_height + keys[i].iy;

    ranked[i] = (ClsRanked){-fabsf (sift->dog[row * sift->octave_width + keys[i].ix]), i};
  }
  cls_ranked_sort (ranked, n);
  for (guint i = 0; i < n; i++) {
    double at[2];

    stored_position (picture, &keys[ranked[i].index], at);
    ranked[i].rank /= 3 + in_cell[cls_model_camera_cell (camera, at, GRID_SIDE)]++;
  }
  cls_ranked_sort (ranked, n);
  return ranked;
}

static void
describe (VlSiftFilt *sift, const VlSiftKeypoint *key, ClsFeature *feature, GArray *features)
{
  double angles[4];
  int n_angles = vl_sift_calc_keypoint_orientations (sift, angles, key);

  for (int a = 0; a < MIN (n_angles, 2); a++) {
    float bins[CLS_DESCRIPTOR_SIZE] = {0}, sum = G_MINFLOAT;

    vl_sift_calc_keypoint_descriptor (sift, bins, key, angles[a]);
    for (guint i = 0; i < CLS_DESCRIPTOR_SIZE; i++)
      sum += bins[i];
    /* Square roots keep a few large bins from deciding the distance. */
    for (guint i = 0; i < CLS_DESCRIPTOR_SIZE; i++)
      feature->descriptor[i] = (guint8) fminf (700 * sqrtf (bins[i] / sum), 255);
    g_array_append_vals (features, feature, 1);
  }
}

GArray *
cls_features_find (const ClsModelCamera *camera, guint moment, guint limit, gboolean glance)
{
  const ClsPicture *picture = &camera->pictures[moment];
  GArray *features = g_array_new (FALSE, FALSE, sizeof (ClsFeature));
  int first_octave = glance ? 1 : picture->width * picture->height < SMALL_PICTURE ? -1 : 0;
  VlSiftFilt *sift =
      vl_sift_new ((int) picture->width, (int) picture->height, -1, LEVELS, first_octave);

  vl_sift_set_peak_thresh (sift, MIN_CONTRAST);
  for (int status = vl_sift_process_first_octave (sift, picture->pixels); status == VL_ERR_OK;
       status = vl_sift_process_next_octave (sift)) {
    vl_sift_detect (sift);

    g_autofree ClsRanked *ranked = rank_keypoints (sift, camera, picture);
    guint until = features->len + (limit - MIN (features->len, limit)) * 3 / 5;

    for (int i = 0; i < vl_sift_get_nkeypoints (sift) && features->len < until; i++) {
      const VlSiftKeypoint *key = &vl_sift_get_keypoints (sift)[ranked[i].index];
      ClsFeature feature = {.size = (float) (key->sigma * picture->step[0] / camera->span)};

      stored_position (picture, key, feature.at);
      if (cls_model_camera_shows (camera, feature.at))
        describe (sift, key, &feature, features);
    }
  }
  vl_sift_delete (sift);
  return features;
}

typedef struct {
  int best, runner_up;
  guint index;
} Favourite;

static inline void
consider (Favourite *favourite, int distance, guint index)
{
  if (distance < favourite->best)
    *favourite = (Favourite){distance, favourite->best, index};
  else if (distance < favourite->runner_up)
    favourite->runner_up = distance;
}

/* Compilers turn this loop into the processor's sum of absolute differences. */
static inline int
distance_between (const ClsFeature *a, const ClsFeature *b)
{
  int sum = 0;

  for (guint i = 0; i < CLS_DESCRIPTOR_SIZE; i++)
    sum += abs (a->descriptor[i] - b->descriptor[i]);
  return sum;
}

void
cls_features_match (
    const GArray *first, const GArray *second, const ClsMatch *pattern, GArray *matches)
{
  const ClsFeature *a = (ClsFeature *) first->data, *b = (ClsFeature *) second->data;
  guint n_a = first->len, n_b = second->len;

  if (n_a < 2 || n_b < 2)
    return;

  g_autofree Favourite *of_a = g_new0 (Favourite, n_a + n_b);
  Favourite *of_b = of_a + n_a;

  for (guint i = 0; i < n_a + n_b; i++)
    of_a[i].best = of_a[i].runner_up = G_MAXINT;
  for (guint i = 0; i < n_a; i++) {
    for (guint j = 0; j < n_b; j++) {
      int distance = distance_between (&a[i], &b[j]);

      consider (&of_a[i], distance, j);
      consider (&of_b[j], distance, i);
    }
  }

  const ClsFeature *last = NULL;
  for (guint i = 0; i < n_a; i++) {
    guint j = of_a[i].index;
    ClsMatch match = *pattern;

    if (of_b[j].index != i ||
        of_a[i].best >= CLEAR_LEAD * ((double) of_a[i].runner_up + of_b[j].runner_up) / 2)
      continue;
    /* A keypoint with two orientations is still one point. */
    if (last && last->at[0] == a[i].at[0] && last->at[1] == a[i].at[1])
      continue;
    last = &a[i];
    for (guint axis = 0; axis < 2; axis++) {
      match.at[0][axis] = a[i].at[axis];
      match.at[1][axis] = b[j].at[axis];
    }
    match.size_ratio = b[j].size / a[i].size;
    g_array_append_val (matches, match);
  }
}
