/* Aiming, sizes, regions, homographies and the distance to a camera's edge. */
#include "rig/optics.h"
#include "support.h"

#include <math.h>

/* A camera that sees the whole sphere at two pixels a degree, with (359.5, 179.5) straight ahead.
 */
#define SPHERE "i w720 h360 f4 v360 n\"a\"\n"
#define FULL "p f2 w360 h180 v360\n" SPHERE

static void
assert_looks_at (const ClsLayout *layout, double x, double y, double right, double up)
{
  assert_maps_to (layout, 0, x, y, 359.5 + 2 * right, 179.5 - 2 * up);
}

static void
assert_refused (const char *text, const ClsLayoutParams *params, const char *part)
{
  GError *error = NULL;
  g_autoptr (ClsRig) rig = cls_rig_parse (text, -1, "rig", NULL);

  g_assert_null (cls_layout_new (rig, params, &error));
  assert_error_says (&error, part);
}

static ClsLens
sample_lens (void)
{
  g_autofree char *text = sample_text ("opencv.yml");
  ClsLens lens;

  g_assert_true (cls_lens_parse (&lens, text, -1, "lens", 0, CLS_LENS_AUTO, NULL));
  return lens;
}

static void
test_aim_cuts_a_flat_view (void)
{
  ClsLayoutParams params = {CLS_PROJECTION_RECTILINEAR, 90, .yaw = 40, .output = {200, 100}};
  g_autoptr (ClsLayout) turned = layout_of_text (FULL, &params);

  assert_looks_at (turned, 99.5, 49.5, 40, 0);
  assert_looks_at (turned, 199.5, 49.5, 85, 0);
  g_assert_false (cls_layout_canvas (turned)->wraps);

  params.pitch = 25;
  params.roll = 90;

  g_autoptr (ClsLayout) rolled = layout_of_text (FULL, &params);

  assert_looks_at (rolled, 99.5, 49.5, 40, 25);
  assert_looks_at (rolled, 199.5, 49.5, 40, -20);
}

static void
test_aim_equals_an_edited_project (void)
{
  for (ClsProjection p = CLS_PROJECTION_AUTO + 1; p < CLS_N_PROJECTIONS; p++) {
    g_autofree char *text =
        g_strdup_printf ("p f%d w360 h180 v130\n" SPHERE, cls_projection_info (p)->pto_canvas);
    g_autoptr (ClsLayout) expected = layout_of_text (text, NULL);
    g_autoptr (ClsLayout) aimed = layout_of_text (FULL, &(ClsLayoutParams){p, .fov = 130});

    assert_same_layout (expected, aimed);
  }
}

static void
test_aim_keeps_the_middle_of_a_crop (void)
{
  const char *text = "p f2 w200 h180 v200 S20,180,100,140\n" SPHERE;
  g_autoptr (ClsLayout) zoomed = layout_of_text (text, &(ClsLayoutParams){.fov = 80});
  g_autoptr (ClsLayout) upright =
      layout_of_text (text, &(ClsLayoutParams){.projection = CLS_PROJECTION_CYLINDRICAL});
  g_autoptr (ClsLayout) flat =
      layout_of_text (text, &(ClsLayoutParams){CLS_PROJECTION_RECTILINEAR, .fov = 80});

  assert_looks_at (zoomed, 159.5, 19.5, 40, -30);
  assert_looks_at (upright, 159.5, 19.5, 80, -30);
  assert_looks_at (flat, 159.5, 19.5, 40, 0);
}

static void
test_impossible_settings_are_named (void)
{
  assert_refused (FULL, &(ClsLayoutParams){.projection = CLS_PROJECTION_RECTILINEAR},
      "360 degrees wide, as the rig is");
  assert_refused (FULL, &(ClsLayoutParams){.fov = 400}, "400 degrees");
  assert_refused (FULL, &(ClsLayoutParams){.fov = -1}, "-1 degrees");
  assert_refused (FULL, &(ClsLayoutParams){.yaw = NAN}, "finite");
  assert_refused (FULL, &(ClsLayoutParams){.canvas = {40000, 10}}, "40000x10");
  assert_refused (FULL, &(ClsLayoutParams){.regions = {"1 2 3"}}, "\"1 2 3\" of sink_0");
  assert_refused (FULL, &(ClsLayoutParams){.regions = {"400 0 9 9"}}, "outside the 360x180");
}

static void
test_another_output_size_keeps_the_field (void)
{
  g_autoptr (ClsLayout) low = layout_of_text (FULL, &(ClsLayoutParams){.output = {1440, 101}});
  g_autoptr (ClsLayout) half = layout_of_text (FULL, &(ClsLayoutParams){.canvas = {180, 0}});
  g_autoptr (ClsLayout) cropped =
      layout_of_text ("p f2 w360 h180 v360 S0,358,0,180\n" SPHERE, NULL);

  assert_looks_at (low, 719.5 + 400, 50 - 40, 100, 10);
  g_assert_true (cls_layout_canvas (low)->wraps);
  g_assert_cmpuint (cls_layout_canvas (half)->height, ==, 90);
  g_assert_false (cls_layout_canvas (cropped)->wraps);
}

static void
test_another_stream_size_scales_about_the_corner (void)
{
  g_autofree char *text = sample_text ("hugin.pto");
  g_autoptr (ClsLayout) own = layout_of_text (text, NULL);
  g_autoptr (ClsLayout) large = layout_of_text (text, &(ClsLayoutParams){.streams = {{1200, 600}}});
  g_autoptr (ClsLayout) square = layout_of_text (text, &(ClsLayoutParams){.streams = {{400, 400}}});
  ClsMapped at = map_at (own, 1, 600, 100), scaled = map_at (large, 1, 600, 100);
  float expected[3], factors[3];

  assert_maps_to (large, 1, 600, 100, 3 * at.x + 1, 3 * at.y + 1);
  assert_maps_to (square, 1, 600, 100, at.x, 2 * at.y + 0.5);
  g_assert_cmpfloat_with_epsilon (scaled.inside, 3 * at.inside, 1e-3);
  g_assert_true (cls_layout_photometry (own, 1, at.x, at.y, expected));
  g_assert_true (cls_layout_photometry (large, 1, scaled.x, scaled.y, factors));
  g_assert_cmpfloat_with_epsilon (factors[0], expected[0], 1e-5);
  g_assert_false (cls_layout_photometry (own, 2, 0, 0, factors));
  g_assert_null (cls_layout_warning (large));
  g_assert_nonnull (strstr (cls_layout_warning (square), "sink_0 is 400x400"));
}

/* One canvas pixel is at most a few camera pixels in these rigs, so a larger step is a jump. */
static void
test_inside_has_no_jumps (void)
{
  enum { WIDTH = 720, PARTS = 8, N = WIDTH * PARTS };
  static const char *const names[] = {"hugin.pto", "camchain.yaml"};
  g_autofree ClsMapped *row = g_new (ClsMapped, N);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *text = sample_text (names[i]);
    g_autoptr (ClsLayout) layout = layout_of_text (
        text, &(ClsLayoutParams){.fov = 360, .canvas = {WIDTH, 300}, .regions = {"50 20 600 250"}});

    for (guint line = 0; line < 3 * 30; line++) {
      guint camera = line % 3, y = line / 3 * 10;

      cls_layout_map (layout, camera, 0, y, 1.0 / PARTS, N, row);
      for (guint x = 1; x < N; x++)
        if (row[x].inside > 0 || row[x - 1].inside > 0)
          g_assert_cmpfloat (fabsf (row[x].inside - row[x - 1].inside), <, 1);
      if (row[N - PARTS].inside > 0)
        assert_maps_to (layout, camera, WIDTH - 1, y, row[N - PARTS].x, row[N - PARTS].y);
    }
  }
}

static void
test_region_counts_in_canvas_pixels (void)
{
  ClsPlacement plain = {.homography = "1 0 0  0 1 0  0 0 1"};
  ClsLayoutParams params = {.canvas = {400, 300},
      .streams = {{4000, 3000}},
      .regions = {"100 0 300 200"},
      .output = {800, 600}};
  g_autoptr (ClsLayout) layout = layout_of_placement (&plain, &params);

  assert_maps_to (layout, 0, 200.5, 100.5, 100, 50);
  g_assert_cmpfloat (map_at (layout, 0, 200, 200).inside, ==, 0.5);
  g_assert_cmpfloat (map_at (layout, 0, 500, 400).inside, ==, -0.5);
  /* The canvas's own edge does not count. */
  g_assert_cmpfloat (map_at (layout, 0, 799, 300).inside, ==, 99.5);
}

/* The ground seen from above: the picture's row 100 is the horizon, and the rows over it, the sky,
 * would land on the canvas's rows from 400 down. */
static void
test_homography_leaves_out_what_is_behind (void)
{
  static const char *const scaled[] = {
      "100 300 -62000  0 400 -50000  0 1 -100", "-1,-3,620, 0,-4,500, 0,-0.01,1"};
  ClsLayoutParams params = {.canvas = {600, 800}, .streams = {{640, 480}}};

  for (guint i = 0; i < G_N_ELEMENTS (scaled); i++) {
    g_autoptr (ClsLayout) layout =
        layout_of_placement (&(ClsPlacement){.homography = scaled[i]}, &params);

    assert_maps_to (layout, 0, 300, 300, 320, 200);
    g_assert_cmpfloat (map_at (layout, 0, 300, 300).inside, >, 0);
    g_assert_false (map_at (layout, 0, 300, 600).inside >= 0);
  }

  g_autoptr (ClsLayout) mirrored =
      layout_of_placement (&(ClsPlacement){.homography = "-1 0 599 0 1 0 0 0 1"}, &params);

  assert_maps_to (mirrored, 0, 9, 7, 590, 7);
}

static void
test_bad_placements_are_named (void)
{
  ClsLens lens = sample_lens ();
  const struct {
    ClsPlacement placement;
    ClsLayoutParams params;
    const char *part;
  } cases[] = {
      {{.input = 3}, .part = "where sink_3 looks"},
      {{.input = 32, .lens = &lens}, .part = "sink_32"},
      {{.homography = "1 0 0 0 1 0 0 0"}, .part = "nine numbers"},
      {{.homography = "1 2 3 2 4 6 0 0 1"}, .part = "singular"},
      {{.homography = "1 0 0 0 1 0 0 0 1", .yaw = 5}, .part = "both a homography and"},
      {{.homography = "1 0 0 0 1 0 0 0 1"}, .part = "canvas-width"},
      {{.homography = "1 0 0 0 1 0 0 0 1"}, {.fov = 9, .canvas = {9, 9}}, "cannot aim"},
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GError *error = NULL;
    g_autoptr (ClsRig) rig = cls_rig_new_from_placements (&cases[i].placement, 1, &error);

    g_assert_null (rig ? cls_layout_new (rig, &cases[i].params, &error) : NULL);
    assert_error_says (&error, cases[i].part);
  }
}

/* angle (1 - angle^2 / 3) peaks at one radian, and is back at the picture's centre at 99 degrees.
 */
static void
test_lens_sees_nothing_past_its_fold (void)
{
  ClsLens lens = {CLS_LENS_FISHEYE, 640, 480, 200, 200, 320, 240, .k = {-1.0 / 3}};

  cls_lens_complete (&lens);
  g_assert_cmpfloat_with_epsilon (lens.fold, 1, 1e-5);

  g_autoptr (ClsLayout) layout = layout_of_placement (
      &(ClsPlacement){.lens = &lens}, &(ClsLayoutParams){.fov = 360, .canvas = {360, 180}});

  for (guint degrees = 0; degrees < 180; degrees++)
    g_assert_cmpint (map_at (layout, 0, 179.5 + degrees, 89.5).inside > 0, ==, degrees <= 57);
}

static void
test_published_lens_folds (void)
{
  g_autofree char *path =
      g_strdup_printf ("%s/fisheye/surround-car/left.yaml", g_getenv ("CLS_TEST_DATA"));
  ClsLens lens;

  if (!g_file_test (path, G_FILE_TEST_EXISTS)) {
    g_test_skip ("no test data");
    return;
  }
  g_assert_true (cls_lens_load (&lens, path, 0, CLS_LENS_FISHEYE, NULL));
  g_assert_cmpfloat_with_epsilon (CLS_DEGREES (lens.fold), 86.9, 0.05);
}

static void
test_posed_cameras_get_a_canvas_that_holds_them (void)
{
  ClsLens lens = sample_lens ();
  g_autoptr (ClsLayout) layout =
      layout_of_placement (&(ClsPlacement){.lens = &lens, .yaw = 30, .pitch = 10}, NULL);
  const ClsCanvas *canvas = cls_layout_canvas (layout);
  /* It sees up to about 70 degrees right and 37 up, at 500 pixels a radian. */
  g_assert_cmpfloat_with_epsilon (canvas->width, 500 * CLS_RADIANS (2 * 72), 60);
  g_assert_cmpfloat_with_epsilon (canvas->height, 500 * CLS_RADIANS (2 * 38), 60);
  for (guint i = 0; i < canvas->width; i++) {
    g_assert_false (map_at (layout, 0, i, -1).inside > 0);
    g_assert_false (map_at (layout, 0, canvas->width, i).inside > 0);
  }
}

static void
test_pixels_and_rays_invert_each_other (void)
{
  for (ClsProjection p = CLS_PROJECTION_AUTO + 1; p < CLS_N_PROJECTIONS; p++) {
    const double shape[3] = {70, 30, -40}, scale = cls_projection_scale (p, shape, 400, 100);
    ClsImage image = {.width = 400,
        .height = 300,
        .lens = p,
        .fov = 90,
        .yaw = 20,
        .pitch = -15,
        .roll = 100,
        .a = 0.01,
        .b = -0.04,
        .c = 0.02,
        .d = 5,
        .e = -7,
        .g = 3,
        .t = -4,
        .translation = {0.1, -0.1, 0.2},
        .plane_yaw = 10};
    ClsOptics optics;

    for (guint i = 0; i < 50; i++) {
      double pixel[2] = {g_test_rand_double_range (0, 400), g_test_rand_double_range (0, 300)};
      double plane[2] = {(pixel[0] - 200) / scale, (pixel[1] - 150) / scale}, ray[3], back[2];

      cls_projection_info (p)->to_ray (shape, plane, ray);
      cls_projection_info (p)->to_plane (shape, ray, back);
      g_assert_cmpfloat (scale * hypot (back[0] - plane[0], back[1] - plane[1]), <, 1e-6);
      if (cls_projection_info (p)->pto_lens < 0)
        continue;
      g_assert_true (cls_optics_init (&optics, &image) && cls_optics_to_ray (&optics, pixel, ray) &&
                     cls_optics_to_pixel (&optics, ray, back));
      g_assert_cmpfloat (hypot (back[0] - pixel[0], back[1] - pixel[1]), <, 1e-6);
    }
  }
}

static void
test_angles_come_back_from_a_rotation (void)
{
  static const double poses[][3] = {{30, -40, 170}, {-120, 5, -3}, {25, 90, 0}, {25, -90, 0}};

  for (guint i = 0; i < G_N_ELEMENTS (poses); i++) {
    ClsRotation rotation = cls_rotation_from_angles (poses[i][0], poses[i][1], poses[i][2]);
    double back[3];

    cls_rotation_to_angles (&rotation, &back[0], &back[1], &back[2]);
    for (guint j = 0; j < 3; j++)
      g_assert_cmpfloat_with_epsilon (back[j], poses[i][j], 1e-6);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rig/layout/aim-cuts-a-flat-view", test_aim_cuts_a_flat_view);
  g_test_add_func ("/rig/layout/aim-equals-an-edited-project", test_aim_equals_an_edited_project);
  g_test_add_func (
      "/rig/layout/aim-keeps-the-middle-of-a-crop", test_aim_keeps_the_middle_of_a_crop);
  g_test_add_func ("/rig/layout/impossible-settings-are-named", test_impossible_settings_are_named);
  g_test_add_func (
      "/rig/layout/another-output-size-keeps-the-field", test_another_output_size_keeps_the_field);
  g_test_add_func ("/rig/layout/another-stream-size-scales-about-the-corner",
      test_another_stream_size_scales_about_the_corner);
  g_test_add_func ("/rig/layout/inside-has-no-jumps", test_inside_has_no_jumps);
  g_test_add_func (
      "/rig/layout/region-counts-in-canvas-pixels", test_region_counts_in_canvas_pixels);
  g_test_add_func ("/rig/layout/homography-leaves-out-what-is-behind",
      test_homography_leaves_out_what_is_behind);
  g_test_add_func ("/rig/layout/bad-placements-are-named", test_bad_placements_are_named);
  g_test_add_func (
      "/rig/layout/lens-sees-nothing-past-its-fold", test_lens_sees_nothing_past_its_fold);
  g_test_add_func ("/rig/layout/published-lens-folds", test_published_lens_folds);
  g_test_add_func ("/rig/layout/posed-cameras-get-a-canvas-that-holds-them",
      test_posed_cameras_get_a_canvas_that_holds_them);
  g_test_add_func (
      "/rig/layout/pixels-and-rays-invert-each-other", test_pixels_and_rays_invert_each_other);
  g_test_add_func (
      "/rig/layout/angles-come-back-from-a-rotation", test_angles_come_back_from_a_rotation);
  return g_test_run ();
}
