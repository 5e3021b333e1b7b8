#include "base/error.h"
#include "base/rank.h"
#include "calibrate/adjust.h"
#include "calibrate/match.h"
#include "calibrate/patches.h"
#include "calibrate/solve.h"

#include <math.h>

/* The search begins on pictures this small, where it reaches 7° to each side. */
#define COARSE_SPAN 520
#define COARSE_PROBES 420
#define FINE_PROBES 2400
#define REACH 10
/* Units. */
#define TOLERANCE 4
/* Of the rim's sectors, how many must hold a match: at the least, and to look no further. */
#define SECTORS 72
#define MIN_SECTORS 8
#define PLENTY_OF_SECTORS 10

/* A rim is cropped where it has fallen to this share of its brightness, but no closer to the axis
 * than so many degrees. */
#define DIM 0.8
#define LEAST_HALF_FIELD 93

/* Degrees, the usual first: across a circle, and by which the second sensor is turned. */
static const double fields[] = {194, 206, 184, 218, 232, 246};
static const double rolls[] = {0, 180, 90, -90};

static void
assume (ClsRigModel *model, double fov, double roll)
{
  model->back_to_back = TRUE;
  model->second_pose = model->cameras[1].pose = cls_rotation_from_angles (180, 0, roll);
  for (guint i = 0; i < 2; i++) {
    ClsModelCamera *camera = &model->cameras[i];

    camera->image.lens = CLS_PROJECTION_FISHEYE;
    cls_model_camera_set_focal (camera, cls_model_camera_focal_for (camera, camera->span, fov));
  }
}

static GArray *
match_rims (const ClsRigModel *model, guint n_probes, guint reach)
{
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (ClsPatchProbe));
  GArray *matches = cls_matches_new ();

  cls_patch_probes_spread (model, (guint[2]){0, 1}, n_probes, probes);
  cls_patches_match (model, probes, reach, matches);
  g_debug ("%u of %u patches", matches->len, probes->len);
  return matches;
}

static guint
count_sectors (const ClsRigModel *model, const GArray *matches)
{
  g_autoptr (GArray) near = cls_matches_within (matches, model, TOLERANCE);
  const double *centre = model->cameras[0].centre;
  gboolean taken[SECTORS + 1] = {0};
  guint n = 0;

  for (guint i = 0; i < near->len; i++) {
    const double *at = cls_match_at (near, i)->at[0];
    guint sector =
        (guint) ((atan2 (at[1] - centre[1], at[0] - centre[0]) / G_PI + 1) * SECTORS / 2);

    n += !taken[sector];
    taken[sector] = TRUE;
  }
  g_debug ("%u of %u matches agree, in %u sectors", near->len, matches->len, n);
  return n;
}

/* Leaves the best of the usual designs in @model, whose pictures are the coarse ones. */
static void
search_designs (ClsRigModel *model)
{
  const ClsRigModel blank = *model;
  guint most = 0;

  assume (model, fields[0], rolls[0]);
  for (guint i = 0; i < G_N_ELEMENTS (fields) * G_N_ELEMENTS (rolls) && most < PLENTY_OF_SECTORS;
       i++) {
    ClsRigModel trial = blank;

    assume (&trial, fields[i / G_N_ELEMENTS (rolls)], rolls[i % G_N_ELEMENTS (rolls)]);

    g_autoptr (GArray) matches = match_rims (&trial, COARSE_PROBES, CLS_MAX_REACH);
    cls_adjust (&trial, matches, CLS_FREE_CENTRE);

    guint sectors = count_sectors (&trial, matches);
    if (sectors > most) {
      most = sectors;
      *model = trial;
    }
  }
}

static GArray *
refine (ClsRigModel *model, guint n_probes)
{
  GArray *matches = match_rims (model, n_probes, REACH);

  cls_adjust (model, matches, CLS_FREE_BARREL | CLS_FREE_CENTRE);
  return matches;
}

/* Solves the rig on small copies of the pictures. */
static GArray *
find_roughly (ClsRigModel *model)
{
  ClsPicture pictures[2][CLS_MAX_MOMENTS] = {0};
  const ClsPicture *full[2];

  for (guint i = 0; i < 2; i++) {
    ClsModelCamera *camera = &model->cameras[i];
    double pixels = pow (COARSE_SPAN / camera->span, 2) * camera->part.width * camera->part.height;

    for (guint moment = 0; moment < model->n_moments; moment++)
      cls_picture_init (&pictures[i][moment], camera->input, moment, &camera->part, pixels);
    full[i] = camera->pictures;
    camera->pictures = pictures[i];
  }
  search_designs (model);

  GArray *matches = refine (model, COARSE_PROBES * model->n_moments);
  for (guint i = 0; i < 2; i++) {
    model->cameras[i].pictures = full[i];
    for (guint moment = 0; moment < model->n_moments; moment++)
      cls_picture_clear (&pictures[i][moment]);
  }
  return matches;
}

/* How bright a camera shows the circle @angle degrees off its axis, against the other camera. */
static double
relative_brightness (const ClsRigModel *model, const ClsOptics *optics, guint index, double angle)
{
  double ratios[720], off = CLS_RADIANS (angle);
  guint n = 0;

  for (guint i = 0; i < G_N_ELEMENTS (ratios); i++) {
    double around = CLS_RADIANS (i / 2.0), ray[3], pixel[2];
    float values[2];

    cls_rotation_apply (&model->cameras[index].pose,
        (double[3]){sin (off) * cos (around), sin (off) * sin (around), cos (off)}, ray);
    for (guint c = 0; c < 2; c++) {
      values[c] =
          cls_model_camera_project (&model->cameras[c], &optics[c], ray, pixel)
              ? cls_picture_sample (&model->cameras[c].pictures[i % model->n_moments], pixel)
              : NAN;
    }
    if (!isnan (values[0] + values[1]))
      ratios[n++] = (values[index] + 1) / (values[!index] + 1);
  }
  return n > 0 ? cls_median (ratios, n) : 0;
}

/* A circle fades out over its last few degrees, and a blend would smear that into the picture. */
static void
crop_dim_rims (ClsRigModel *model)
{
  ClsOptics optics[CLS_MAX_CAMERAS];

  cls_model_optics (model, optics);
  for (guint c = 0; c < 2; c++) {
    ClsModelCamera *camera = &model->cameras[c];
    double full = relative_brightness (model, optics, c, 90), angle = LEAST_HALF_FIELD;
    double ray[3], pixel[2], axis[2];

    while (angle < 135 && relative_brightness (model, optics, c, angle) > DIM * full)
      angle += 0.25;
    cls_rotation_apply (
        &camera->pose, (double[3]){sin (CLS_RADIANS (angle)), 0, cos (CLS_RADIANS (angle))}, ray);
    if (!cls_optics_to_pixel (&optics[c], ray, pixel) ||
        !cls_optics_to_pixel (&optics[c], optics[c].to_camera.m[2], axis))
      continue;
    g_debug ("camera %u is dim from %.1f degrees, at radius %.1f of %.1f", c, angle,
        pixel[0] - axis[0], camera->radius);
    if (pixel[0] - axis[0] < camera->radius)
      camera->image.crop = cls_circle_crop (axis, pixel[0] - axis[0]);
  }
}

GArray *
cls_solve_sphere (ClsRigModel *model, GError **error)
{
  g_autoptr (GArray) matches = find_roughly (model);
  ClsRigModel sharp = *model;
  g_autoptr (GArray) fine = refine (&sharp, FINE_PROBES);

  /* Soft or noisy pictures have nothing more to give at their full size. */
  if (3 * count_sectors (&sharp, fine) >= 2 * count_sectors (model, matches)) {
    *model = sharp;
    g_array_unref (matches);
    matches = refine (model, FINE_PROBES);
  }
  if (count_sectors (model, matches) >= MIN_SECTORS) {
    crop_dim_rims (model);
    return g_steal_pointer (&matches);
  }

  const ClsCalibrateInput *front = model->cameras[0].input, *back = model->cameras[1].input;
  cls_fail (error, CLS_ERROR_SETTINGS,
      "found no overlap between the two fisheye circles of %s%s%s: their rims do not overlap, or "
      "show nothing to match. Use one 360-degree camera's unstitched pictures, with detail a few "
      "metres away all around it",
      front->name, front == back ? "" : " and ", front == back ? "" : back->name);
  return NULL;
}
