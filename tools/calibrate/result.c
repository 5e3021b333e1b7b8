#include "calibrate/result.h"

#include "calibrate/canvas.h"
#include "calibrate/level.h"
#include "calibrate/match.h"
#include "rig/rig.h"

#include <math.h>

#define POINTS_A_CAMERA 80
/* A match is no control point past this many times the median error. Hugin's optimiser has no
 * defence against parallax, so where the median is high, only the better half are. */
#define OUTLIER 2.5
#define HIGH_MEDIAN 4 /* units */

static void
add_images (ClsProject *project, const ClsRigModel *model)
{
  for (guint i = 0; i < model->n_cameras; i++) {
    const ClsModelCamera *camera = &model->cameras[i];
    ClsImage image = camera->image;
    guint first = 0;

    /* In Hugin, the images of one lens have one size. */
    while (model->cameras[first].lens != camera->lens ||
           model->cameras[first].image.width != image.width ||
           model->cameras[first].image.height != image.height)
      first++;
    image.lens_group = (image.circular ? i : first) + 1;
    image.name = g_strdup (camera->input->name);
    cls_rotation_to_angles (&camera->pose, &image.yaw, &image.pitch, &image.roll);
    g_array_append_val (project->images, image);
  }
}

static int
compare_pairs (gconstpointer a, gconstpointer b)
{
  const guint *x = ((const ClsMatch *) a)->camera, *y = ((const ClsMatch *) b)->camera;

  return (int) (x[0] * CLS_MAX_CAMERAS + x[1]) - (int) (y[0] * CLS_MAX_CAMERAS + y[1]);
}

/* Returns their mean error as Hugin counts it: the angle, in pixels of the panorama's width. */
static double
add_points (ClsProject *project, const ClsRigModel *model, const GArray *matches, double tolerance)
{
  g_autoptr (GArray) near = cls_matches_within (matches, model, tolerance);
  g_autoptr (GArray) some = cls_matches_thin (near, model, POINTS_A_CAMERA * model->n_cameras);
  ClsOptics optics[CLS_MAX_CAMERAS];
  double angles = 0;

  cls_model_optics (model, optics);
  g_array_sort (some, compare_pairs);
  for (guint i = 0; i < some->len; i++) {
    const ClsMatch *match = cls_match_at (some, i);
    ClsControlPoint point;
    double rays[2][3];

    for (guint side = 0; side < 2; side++) {
      point.image[side] = match->camera[side];
      point.x[side] = match->at[side][0];
      point.y[side] = match->at[side][1];
      cls_optics_to_ray (&optics[match->camera[side]], match->at[side], rays[side]);
    }
    angles += acos (MIN (cls_dot (rays[0], rays[1]), 1));
    g_array_append_val (project->points, point);
  }
  return CLS_DEGREES (angles) / MAX (some->len, 1) * project->panorama.width /
         project->panorama.fov;
}

static gboolean
add_crop (ClsProject *project, ClsCropMode mode, GError **error)
{
  g_autoptr (ClsRig) rig = cls_rig_new_from_project (project, error);
  ClsLayoutParams params = {0};
  ClsCropRect rect;

  if (!rig)
    return FALSE;

  g_autoptr (ClsLayout) layout = cls_layout_new (rig, &params, error);
  if (!layout || !cls_crop_find (layout, mode, &rect, error))
    return FALSE;
  if (rect.width < project->panorama.width || rect.height < project->panorama.height) {
    project->panorama.crop = (ClsCrop){
        (int) rect.x, (int) (rect.x + rect.width), (int) rect.y, (int) (rect.y + rect.height)};
  }
  return TRUE;
}

static char *
summarise (const ClsProject *project, const ClsRigModel *model, double mean_error)
{
  const ClsPanorama *panorama = &project->panorama;
  const ClsCrop *crop = &panorama->crop;
  GString *text = g_string_new (NULL);
  double narrowest = INFINITY, widest = 0;

  for (guint i = 0; i < model->n_cameras; i++) {
    const ClsModelCamera *camera = &model->cameras[i];
    double fov =
        round (camera->image.fov * (camera->radius > 0 ? camera->span / camera->image.width : 1));

    narrowest = MIN (narrowest, fov);
    widest = MAX (widest, fov);
  }
  g_string_printf (text, "%u %s lenses of %.0f", model->n_cameras,
      model->cameras[0].image.lens == CLS_PROJECTION_FISHEYE ? "fisheye" : "rectilinear",
      narrowest);
  if (widest > narrowest)
    g_string_append_printf (text, " to %.0f", widest);
  g_string_append_printf (text, " degrees; %s canvas of %ux%u; %u points, mean error %.1f px",
      cls_projection_info (panorama->projection)->name,
      crop->right ? (guint) (crop->right - crop->left) : panorama->width,
      crop->right ? (guint) (crop->bottom - crop->top) : panorama->height, project->points->len,
      mean_error);
  return g_string_free (text, FALSE);
}

gboolean
cls_result_fill (ClsCalibration *result, ClsRigModel *model, const GArray *matches,
    ClsCropMode crop, GError **error)
{
  ClsProject *project = result->project = cls_project_new ();
  double typical = cls_matches_median_error (matches, model);

  cls_level (model, result->warnings);
  project->panorama = cls_canvas_choose (model);
  add_images (project, model);

  double mean_error = add_points (
      project, model, matches, CLAMP (OUTLIER * typical, 1, MAX (typical, HIGH_MEDIAN)));
  /* A sphere stays whole: players expect that, and a speck that neither lens sees would halve it.
   */
  if (!model->back_to_back && !add_crop (project, crop, error))
    return FALSE;

  result->summary = summarise (project, model, mean_error);
  return TRUE;
}
