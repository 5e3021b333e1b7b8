/* The calibrator on scenes whose truth is known. */
#include "rig/optics.h"
#include "scene.h"
#include "support.h"

#include <math.h>
#include <string.h>

#define MAX_SHOTS 8

typedef struct {
  const char *name;
  Filming filming;
  Shot shots[MAX_SHOTS]; /* up to the first without a fov */
  ClsLensType lens_type;
  gboolean one_frame;
  double hint;

  ClsProjection canvas;
  gboolean wraps;
  double tolerance; /* degrees; 0 for 0.25 */

  const char *warning; /* a pattern */
  const char *error;   /* a pattern */
} Case;

#define PAIR                              \
  {                                       \
    {.yaw = -22, .pitch = -8, .fov = 70}, \
    {                                     \
      .yaw = 22, .pitch = -8, .fov = 70   \
    }                                     \
  }
#define APART               \
  {                         \
    {.fov = 70},            \
    {                       \
      .yaw = 150, .fov = 70 \
    }                       \
  }
#define CIRCLES .width = 640, .height = 640, .round = TRUE

static const Case cases[] = {
    {.name = "finds-a-pair-despite-a-wrong-hint",
        .shots = PAIR,
        .hint = 23,
        .canvas = CLS_PROJECTION_CYLINDRICAL},
    {.name = "finds-action-cameras-that-look-down",
        .shots = {{40, -30, 0, 125, TRUE, 0, 0}, {-40, -30, 0, 125, TRUE, 0, 0}},
        .canvas = CLS_PROJECTION_EQUIRECTANGULAR},
    {.name = "tells-two-lenses-apart",
        .shots = {{.fov = 90}, {.yaw = 40, .fov = 55}},
        .canvas = CLS_PROJECTION_CYLINDRICAL},
    {.name = "closes-a-shuffled-ring",
        .shots = {{.fov = 90}, {.yaw = 180, .fov = 90}, {.yaw = 60, .fov = 90},
            {.yaw = 300, .fov = 90}, {.yaw = 120, .fov = 90}, {.yaw = 240, .fov = 90}},
        .canvas = CLS_PROJECTION_CYLINDRICAL,
        .wraps = TRUE},
    {.name = "joins-two-rows",
        .shots = {{.pitch = 12, .fov = 50}, {.yaw = 35, .pitch = -12, .fov = 50},
            {.pitch = -12, .fov = 50}, {.yaw = 35, .pitch = 12, .fov = 50}},
        .canvas = CLS_PROJECTION_RECTILINEAR},
    {.name = "folds-rotation-tags-into-the-roll",
        .shots = {{0, 0, 90, 70, FALSE, 90, 0}, {30, 0, -90, 70, FALSE, 270, 0}},
        .canvas = CLS_PROJECTION_RECTILINEAR},
    {.name = "takes-the-sky-for-up-where-one-camera-hangs",
        .filming = {.world = WORLD_FIELD},
        .shots = {{.roll = 180, .fov = 70}, {.yaw = 44, .fov = 70}},
        .canvas = CLS_PROJECTION_CYLINDRICAL,
        .warning = "*--roll 180*"},
    {.name = "sees-through-dark-and-noise",
        .filming = {.gain = 0.15, .noise = 2},
        .shots = PAIR,
        .canvas = CLS_PROJECTION_CYLINDRICAL,
        .tolerance = 0.6},
    {.name = "needs-only-a-shore",
        .filming = {.world = WORLD_SHORE, .width = 800, .height = 600},
        .shots = PAIR,
        .canvas = CLS_PROJECTION_CYLINDRICAL,
        .tolerance = 2},
    {.name = "ignores-a-caption",
        .filming = {.caption = TRUE, .n_moments = 2},
        .shots = PAIR,
        .canvas = CLS_PROJECTION_CYLINDRICAL},
    {.name = "warns-of-cameras-that-move",
        .filming = {.n_moments = 2},
        .shots = {{.fov = 70}, {.yaw = 44, .fov = 70, .drift = 2}},
        .canvas = CLS_PROJECTION_CYLINDRICAL,
        .tolerance = 4,
        .warning = "cam0 and cam1 move against each other*"},
    {.name = "sees-at-a-glance-that-large-pictures-move",
        .filming = {.width = 1040, .height = 780, .n_moments = 2},
        .shots = {{.fov = 70}, {.yaw = 44, .fov = 70, .drift = 2}},
        .canvas = CLS_PROJECTION_CYLINDRICAL,
        .tolerance = 4,
        .warning = "cam0 and cam1 move against each other*"},
    {.name = "recognises-a-dual-fisheye-frame",
        .filming = {CIRCLES},
        .shots = {{0, 0, 0, 197, TRUE, 0, 0}, {181.5, -1, 0, 197, TRUE, 0, 0}},
        .one_frame = TRUE,
        .canvas = CLS_PROJECTION_EQUIRECTANGULAR,
        .wraps = TRUE,
        .tolerance = 0.8},
    {.name = "levels-a-sphere-by-its-skyline",
        .filming = {.world = WORLD_FIELD, CIRCLES},
        .shots = {{0, 40, 20, 194, TRUE, 0, 0}, {180, -40, 160, 194, TRUE, 0, 0}},
        .lens_type = CLS_LENS_TYPE_DUAL_FISHEYE,
        .canvas = CLS_PROJECTION_EQUIRECTANGULAR,
        .wraps = TRUE,
        .tolerance = 1.5},

    {.name = "refuses-cameras-that-look-apart",
        .filming = {.caption = TRUE},
        .shots = APART,
        .error = "found no overlap between cam1 and cam0:*"},
    {.name = "names-the-camera-that-overlaps-none",
        .shots = {{.yaw = 180, .fov = 70}, {.fov = 70}, {.yaw = 40, .fov = 70}},
        .error = "found no overlap between cam0 and cam1, cam2:*"},
    {.name = "refuses-blank-pictures",
        .filming = {.world = WORLD_BLANK},
        .shots = PAIR,
        .error = "cam0 shows nothing*"},
    {.name = "refuses-noise",
        .filming = {.world = WORLD_BLANK, .noise = 10},
        .shots = PAIR,
        .error = "*show nothing*"},
    {.name = "refuses-a-blank-sphere",
        .filming = {.world = WORLD_BLANK, .width = 128, .height = 128, .round = TRUE},
        .shots = APART,
        .lens_type = CLS_LENS_TYPE_DUAL_FISHEYE,
        .error = "*circles of cam0 and cam1*show nothing*"},
    {.name = "refuses-one-picture-twice",
        .shots = {{.fov = 70}, {.fov = 70}},
        .error = "cam0 and cam1 show the same picture*"},
    {.name = "refuses-one-camera", .shots = {{.fov = 70}}, .error = "cam0 is only one camera*"},
    {.name = "refuses-tiny-pictures",
        .filming = {.width = 32, .height = 24},
        .shots = PAIR,
        .error = "cam0 is 32x24*"},
};

/* The angle in degrees between the true and the found ray through the centre of a camera, or half
 * way to one of its corners. The rig as a whole is free to turn by @yaw. */
static double
miss_at (const ClsProject *project, const Footage *footage, const Case *test, guint camera,
    guint spot, double *yaw)
{
  const ClsImage *image = cls_project_image (project, camera);
  guint width = image->width / (test->one_frame ? 2 : 1);
  double x = spot ? (spot & 1 ? 0.25 : -0.25) * width : 0,
         y = spot ? (spot & 2 ? 0.25 : -0.25) * image->height : 0;
  double pixel[2] = {x + (width - 1) / 2.0 + (test->one_frame ? camera * width : 0),
      y + (image->height - 1) / 2.0};
  double found[3], truth[3];
  Shot shot = test->shots[camera];
  ClsOptics optics;

  g_assert_cmpstr (image->name, ==, footage->inputs[test->one_frame ? 0 : camera].name);
  g_assert_true (cls_optics_init (&optics, image) && cls_optics_to_ray (&optics, pixel, found));
  if (isnan (*yaw))
    *yaw = CLS_DEGREES (atan2 (found[0], found[2])) - shot.yaw;
  shot.yaw += *yaw;
  shot_ray (&shot, width, x, y, truth);
  return CLS_DEGREES (acos (MIN (cls_dot (found, truth), 1)));
}

static void
check_result (const Case *test, const Footage *footage, guint n_shots, const ClsCalibration *result)
{
  /* Through the text, as the plugin gets it. */
  g_autofree char *text = cls_project_to_pto (result->project);
  g_autoptr (ClsProject) project = NULL;
  double yaw = NAN, worst = 0;

  TEST_OK (project = cls_project_parse (text, -1, "rig.pto", &error));
  g_assert_cmpuint (project->images->len, ==, n_shots);
  for (guint i = 0; i < n_shots * 5; i++)
    worst = fmax (worst, miss_at (project, footage, test, i / 5, i % 5, &yaw));
  g_test_message ("%s; %.2f degrees off", result->summary, worst);
  /* Levelling leans a few tenths of a degree towards the cameras' own tilt. */
  g_assert_cmpfloat (
      worst, <, (test->tolerance > 0 ? test->tolerance : 0.25) + fabs (test->shots[0].pitch) / 20);

  const ClsPanorama *panorama = &project->panorama;
  g_assert_cmpint (panorama->projection, ==, test->canvas);
  g_assert_cmpint (panorama->fov == 360 && panorama->crop.left == 0 &&
                       panorama->crop.right % panorama->width == 0,
      ==, test->wraps);
  g_assert_cmpuint (project->points->len, >=, 20);

  g_assert_cmpuint (result->warnings->len, ==, test->warning != NULL);
  if (test->warning)
    g_assert_true (g_pattern_match_simple (test->warning, result->warnings->pdata[0]));
}

static void
run_case (gconstpointer data)
{
  const Case *test = data;
  ClsCalibrateParams params = {.lens_type = test->lens_type};
  g_autoptr (GError) error = NULL;
  guint n = 0;

  while (n < MAX_SHOTS && test->shots[n].fov > 0)
    n++;

  g_autoptr (Footage) footage = footage_new (&test->filming, test->shots, n);
  for (guint i = 0; i < n; i++)
    footage->inputs[i].fov_hint = test->hint;
  if (test->one_frame)
    footage_join (footage);

  g_autoptr (ClsCalibration) result = cls_calibrate (footage->inputs, footage->n, &params, &error);
  if (test->error) {
    g_assert_null (result);
    g_test_message ("%s", error->message);
    g_assert_true (g_pattern_match_simple (test->error, error->message));
  } else {
    g_assert_no_error (error);
    check_result (test, footage, n, result);
  }
}

static ClsProject *
calibrate (const Footage *footage, ClsCropMode crop)
{
  g_autoptr (ClsCalibration) result = NULL;

  TEST_OK (result = cls_calibrate (
               footage->inputs, footage->n, &(ClsCalibrateParams){.crop = crop}, &error));
  return g_steal_pointer (&result->project);
}

static void
test_reduced_copies_describe_the_stored_size (void)
{
  g_autoptr (Footage) footage = footage_new (&(Filming){0}, (Shot[]) PAIR, 2);

  for (guint i = 0; i < 2; i++) {
    footage->inputs[i].width *= 4;
    footage->inputs[i].height *= 4;
  }

  g_autoptr (ClsProject) project = calibrate (footage, CLS_CROP_INNER);
  const ClsImage *left = cls_project_image (project, 0), *right = cls_project_image (project, 1);
  double focal = 2080 / 2.0 / tan (CLS_RADIANS (35));

  g_assert_cmpuint (left->width, ==, 2080);
  g_assert_cmpfloat_with_epsilon (right->yaw - left->yaw, 44, 0.3);
  g_assert_cmpfloat_with_epsilon (
      project->panorama.width / CLS_RADIANS (project->panorama.fov), focal, focal / 50);
}

static void
test_only_the_crop_differs_between_runs (void)
{
  g_autoptr (Footage) footage = footage_new (&(Filming){0}, (Shot[]) PAIR, 2);
  g_autoptr (ClsProject) inner = calibrate (footage, CLS_CROP_INNER);
  g_autoptr (ClsProject) outer = calibrate (footage, CLS_CROP_OUTER);

  g_assert_cmpint (outer->panorama.crop.top, <, inner->panorama.crop.top);
  g_assert_cmpint (outer->panorama.crop.bottom, >, inner->panorama.crop.bottom);
  outer->panorama.crop = inner->panorama.crop;

  g_autofree char *first = cls_project_to_pto (inner), *second = cls_project_to_pto (outer);
  g_assert_cmpstr (first, ==, second);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/calibrate/", cases[i].name, NULL);

    g_test_add_data_func (path, &cases[i], run_case);
  }
  g_test_add_func ("/calibrate/reduced-copies-describe-the-stored-size",
      test_reduced_copies_describe_the_stored_size);
  g_test_add_func (
      "/calibrate/only-the-crop-differs-between-runs", test_only_the_crop_differs_between_runs);
  return test_run ();
}
