/* Gains that even out the cameras. */
#include "rig-support.h"
#include "rig/rig.h"

#include <math.h>

#define OVERLAP (test_small () ? 32U : 120U)

typedef struct {
  TestPicture *scene, *in[3];
  TestBlend *blend;
} Pair;

static void
pair_clear (Pair *pair)
{
  test_blend_free (pair->blend);
  test_picture_free (pair->scene);
  test_picture_free (pair->in[0]);
  test_picture_free (pair->in[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

static void
add_noise (TestPicture *picture, gint codes)
{
  for (guint c = 0; codes && c < MIN (test_picture_components (picture), 3); c++)
    FOR_SAMPLES (picture, c, x, y)
      test_picture_set (picture, c, x, y,
          test_picture_get (picture, c, x, y) + g_test_rand_int_range (-codes, codes + 1));
}

/* A new frame of both cameras, with the right one's R, G and B multiplied. */
static void
film (Pair *pair, const double factors[3], gint noise)
{
  const guint width = (pair->scene->video.width + OVERLAP) / 2;

  for (guint i = 0; i < 2; i++) {
    g_clear_pointer (&pair->in[i], test_picture_free);
    pair->in[i] =
        test_picture_crop (pair->scene, i * (width - OVERLAP), 0, width, pair->scene->video.height);
    if (i && factors)
      test_picture_scale (pair->in[i], factors);
    add_noise (pair->in[i], noise);
  }
}

static Pair
pair_new (const char *format, ClsStorage storage)
{
  const ClsVideo video = test_video (format, OVERLAP + 80, test_small () ? 24 : 160);
  Pair pair = {.scene = test_picture_new_scene (&video)};

  film (&pair, NULL, 0);
  pair.blend = test_blend_new_pair (
      test_pair (pair.in[0], pair.in[1], (gint) OVERLAP), pair.in, DEFAULTS, storage);
  return pair;
}

/* The output over the scene, in one channel, where only one camera sees. */
static double
brightness (const Pair *pair, guint camera, guint c)
{
  const ClsVideo *video = &pair->scene->video;
  double shown = 0, given = 0;

  for (guint y = 0; y < video->height; y++) {
    for (guint x = camera * (video->width - 40), end = x + 40; x < end; x++) {
      double out[3], scene[3];

      test_picture_rgb (pair->blend->output, x, y, out);
      test_picture_rgb (pair->scene, x, y, scene);
      shown += out[c];
      given += scene[c];
    }
  }
  return shown / given;
}

static double
gap (const Pair *pair)
{
  double worst = 0;

  for (guint c = 0; c < 3; c++) {
    const double here = fabs (brightness (pair, 1, c) / brightness (pair, 0, c) - 1);

    worst = MAX (worst, here);
  }
  return worst;
}

static const double cast[3] = {1.25 * 1.08, 1.25, 1.25 * 0.88};

static void
check_first_frame (const char *format, const double factors[3], ClsStorage storage)
{
  g_auto (Pair) pair = pair_new (format, storage);
  float gains[CLS_MAX_CAMERAS][3];

  film (&pair, factors, test_small () ? 0 : 3);
  test_blend_run (pair.blend, pair.in, 2);
  g_test_message ("%s: %.2f%% left", format, 100 * gap (&pair));
  g_assert_cmpfloat (gap (&pair), <, 0.015);

  /* The cameras meet halfway. */
  g_assert_cmpuint (cls_blender_gains (pair.blend->blender, gains), ==, 2);
  for (guint c = 0; c < 3; c++) {
    g_assert_cmpfloat_with_epsilon (gains[0][c], sqrt (factors[c]), 0.015);
    g_assert_cmpfloat_with_epsilon (gains[0][c] * gains[1][c], 1, 0.001);
  }
}

static void
test_the_first_frame_is_right (ClsStorage storage)
{
  check_first_frame ("NV12", cast, storage);
  check_first_frame ("NV12", (double[]){0.34, 0.34, 0.36}, storage);
}

static void
test_the_first_frame_is_right_in_other_formats (void)
{
  check_first_frame ("P010_10LE", cast, CLS_STORAGE_BUFFER);
  check_first_frame ("BGRA", cast, CLS_STORAGE_BUFFER);
}

static void
test_noise_makes_no_flicker (void)
{
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);
  float gains[CLS_MAX_CAMERAS][3], least = INFINITY, most = 0;

  for (guint frame = 0; frame < (test_small () ? 1 : 40); frame++) {
    film (&pair, cast, 6);
    test_blend_run (pair.blend, pair.in, 2);
    cls_blender_gains (pair.blend->blender, gains);
    least = MIN (least, gains[0][1]);
    most = MAX (most, gains[0][1]);
  }
  g_test_message ("%.3f codes at mid-grey", (most - least) * 110);
  g_assert_cmpfloat ((most - least) * 110, <, 0.25);
}

static void
test_a_change_is_followed_and_undone (void)
{
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);
  double last = INFINITY;

  if (test_too_slow ())
    return;
  test_blend_run (pair.blend, pair.in, 2);
  film (&pair, cast, 0);
  for (guint frame = 0; frame < 12; frame++) {
    test_blend_run (pair.blend, pair.in, 2);
    g_assert_cmpfloat (gap (&pair), <=, last + 0.001);
    last = gap (&pair);
  }
  g_assert_cmpfloat (last, <, 0.03);

  film (&pair, NULL, 0);
  for (guint frame = 0; frame < 60; frame++)
    test_blend_run (pair.blend, pair.in, 2);
  test_picture_assert_near (pair.blend->output, pair.scene, 0);
}

/* A third of the overlap shows something else to one camera, and the sky is blown in both. */
static void
test_strangers_and_highlights_are_ignored (void)
{
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);
  float gains[CLS_MAX_CAMERAS][3];

  if (test_too_slow ())
    return;
  film (&pair, cast, 0);
  for (guint c = 0; c < 3; c++) {
    FOR_SAMPLES (pair.in[0], c, x, y) {
      if (y << (c > 0) < 8) {
        test_picture_set (pair.in[0], c, x, y, c ? 128 : 235);
        test_picture_set (pair.in[1], c, x, y, c ? 128 : 235);
      } else if (c == 0 && x < OVERLAP / 3) {
        test_picture_set (pair.in[1], c, x, y, 60);
      }
    }
  }

  const TestPicture *out = test_blend_run (pair.blend, pair.in, 2);

  cls_blender_gains (pair.blend->blender, gains);
  for (guint c = 0; c < 3; c++) {
    g_assert_cmpfloat_with_epsilon (gains[0][c] / gains[1][c], cast[c], 0.02);
    g_assert_cmpuint (test_picture_get (out, c, 0, 0), ==, c ? 128 : 235);
    g_assert_cmpuint (
        test_picture_get (out, c, (out->video.width - 1) >> (c > 0), 0), ==, c ? 128 : 235);
  }
}

/* The brighter camera alone sees a bluish grey that fades to white. */
static void
check_tint_of_highlights (const char *format)
{
  g_auto (Pair) pair = pair_new (format, CLS_STORAGE_BUFFER);
  const gboolean rgb = pair.scene->video.format->model == CLS_MODEL_RGB;
  const guint height = pair.scene->video.height, shift = pair.scene->video.format->bits - 8;

  film (&pair, (double[]){0.33, 0.33, 0.33}, 0);
  for (guint c = 0; c < 3; c++) {
    FOR_SAMPLES (pair.in[0], c, x, y) {
      const guint level = 150 + 80 * y / height;

      if (x << (c && !rgb) < 16)
        test_picture_set (pair.in[0], c, x, y,
            rgb ? level + (c == 2) * 20 : (guint[]){level - 8, 137, 127}[c] << shift);
    }
  }
  test_blend_run (pair.blend, pair.in, 2);
  for (guint y = 0; y < height; y++) {
    double in[3], out[3];

    test_picture_rgb (pair.in[0], 4, y, in);
    test_picture_rgb (pair.blend->output, 4, y, out);
    g_assert_cmpfloat (out[1], <, in[1] - 0.05);
    g_assert_cmpfloat (out[2] - out[1], <, in[2] - in[1] + 0.005);
    g_assert_cmpfloat (out[2] - out[1], >, (in[2] - in[1]) / 2 - 0.005);
  }
}

static void
test_dimmed_highlights_gain_no_colour (void)
{
  check_tint_of_highlights ("NV12");
  check_tint_of_highlights ("P010_10LE");
  check_tint_of_highlights ("BGRA");
}

static void
test_an_overlap_that_says_nothing_changes_nothing (void)
{
  static const struct {
    guint left, right, overlap;
  } cases[] = {{16, 18, 24}, {235, 255, 24}, {16, 235, 24}, {100, 140, 2}, {100, 140, 0}};
  const ClsVideo video = test_video ("NV12", 40, 32);
  float gains[CLS_MAX_CAMERAS][3];

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPicture) left = test_picture_new_flat (&video, cases[i].left, 128),
                            right = test_picture_new_flat (&video, cases[i].right, 128);
    TestPicture *in[] = {left, right, NULL};
    g_autoptr (TestBlend) blend = test_blend_new_pair (
        test_pair (left, right, (gint) cases[i].overlap), in, DEFAULTS, CLS_STORAGE_BUFFER);

    g_assert_cmpuint (test_picture_get (test_blend_run (blend, in, 2), 0, 0, 0), ==, cases[i].left);
    cls_blender_gains (blend->blender, gains);
    for (guint n = 0; n < 6; n++)
      g_assert_cmpfloat (gains[n / 3][n % 3], ==, 1);
  }
}

/* Runs so many frames, and gives the left camera's gains over the right one's. */
static void
run_frames (Pair *pair, guint frames, double ratios[3])
{
  float gains[CLS_MAX_CAMERAS][3];

  for (guint frame = 0; frame < frames; frame++)
    test_blend_run (pair->blend, pair->in, 2);
  cls_blender_gains (pair->blend->blender, gains);
  for (guint c = 0; c < 3; c++)
    ratios[c] = gains[0][c] / gains[1][c];
}

static void
assert_ratios (Pair *pair, guint frames, const double expected[3], double tolerance)
{
  double ratios[3];

  run_frames (pair, frames, ratios);
  for (guint c = 0; c < 3; c++)
    g_assert_cmpfloat (fabs (ratios[c] / expected[c] - 1), <=, tolerance);
}

static const double ones[3] = {1, 1, 1};

/* Stripes that the right camera sees three rows lower: the probes differ by up to a third. */
static void
test_misalignment_hides_no_gap (void)
{
  static const double gaps[] = {0.75, 0.88, 0.94, 0.96, 0.97, 0.98, 0.99, 1, 1.04, 1.25};
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);
  double ratios[3], last = 0;

  for (guint n = 0; !test_too_slow () && n < G_N_ELEMENTS (gaps); n++) {
    for (guint i = 0; i < 2; i++) {
      test_picture_fill (pair.in[i], (guint[]){0, 122, 132, 255});
      FOR_SAMPLES (pair.in[i], 0, x, y) {
        const guint column = i ? x + 40 : x;

        test_picture_set (pair.in[i], 0, x, y,
            16 + (guint) (100 * exp (0.45 * sin ((y + 3 * i) * G_PI / 10 + column * 0.05))));
      }
    }
    test_picture_scale (pair.in[1], (double[]){gaps[n], gaps[n], gaps[n]});
    cls_blender_reset (pair.blend->blender);
    run_frames (&pair, 1, ratios);
    g_assert_cmpfloat_with_epsilon (ratios[1] / gaps[n], 1, 0.015);
    g_assert_cmpfloat_with_epsilon (ratios[0] / ratios[2], 1, 0.02);
    /* A drift of the cameras is not magnified. */
    g_assert_cmpfloat (ratios[1] - last, <, 1.4 * (gaps[n] - (n ? gaps[n - 1] : 0)) + 0.002);
    last = ratios[1];
  }
}

static void
test_noisy_cameras_that_agree_get_no_gains (void)
{
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);

  for (gint round = 0; !test_too_slow () && round < 12; round++) {
    if (round == 6)
      test_picture_scale (pair.scene, (double[]){0.3, 0.3, 0.3});
    film (&pair, NULL, 2 + round % 6 * 2);
    cls_blender_reset (pair.blend->blender);
    assert_ratios (&pair, 1, ones, 0);
  }
}

/* The right camera shows one colour, with some noise. */
static void
cover (Pair *pair, const guint codes[4])
{
  test_picture_fill (pair->in[1], codes);
  add_noise (pair->in[1], 2);
}

static void
test_a_covered_camera_does_not_spoil_the_other (void)
{
  /* A finger, a lens cap, a blue screen, a grey card, and no light at all. */
  static const guint covers[][4] = {
      {83, 110, 168}, {28, 128, 128}, {28, 216, 120}, {160, 128, 128}, {18, 128, 128}};
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);

  for (guint i = 0; i < (test_small () ? 1 : G_N_ELEMENTS (covers)); i++) {
    cover (&pair, covers[i]);
    cls_blender_reset (pair.blend->blender);
    assert_ratios (&pair, 1, ones, 0);
  }
  if (test_small ())
    return;

  /* The gains outlast a short cover, and not a long one. */
  film (&pair, cast, 0);
  assert_ratios (&pair, 20, cast, 0.01);
  cover (&pair, covers[0]);
  assert_ratios (&pair, 15, cast, 0.01);
  assert_ratios (&pair, 75, ones, 0);
  film (&pair, cast, 0);
  assert_ratios (&pair, 12, cast, 0.03);
}

static void
test_a_camera_that_is_left_alone_loses_its_gains (void)
{
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);
  const double dim[3] = {0.25, 0.25, 0.25};

  if (test_too_slow ())
    return;
  film (&pair, dim, 0);
  assert_ratios (&pair, 1, dim, 0.03);
  g_clear_pointer (&pair.in[1], test_picture_free);
  assert_ratios (&pair, 30, ones, 0.01);
  assert_ratios (&pair, 30, ones, 0);
}

/* Nothing in them varies together, and lenses that darken towards their rims do the opposite. */
static void
test_blank_walls_are_evened_out (void)
{
  static const struct {
    double ratio, falloff;
    gint noise;
  } walls[] = {{0.8, 0, 0}, {0.16, 0, 0}, {0.8, 0, 6}, {0.33, 0, 3}, {0.8, 0.2, 2}};
  g_auto (Pair) pair = pair_new ("NV12", CLS_STORAGE_BUFFER);

  for (guint n = 0; !test_too_slow () && n < G_N_ELEMENTS (walls); n++) {
    const double ratio = walls[n].ratio;

    for (guint i = 0; i < 2; i++) {
      const double width = pair.in[i]->video.width;

      test_picture_fill (pair.in[i], (guint[]){0, 128, 128, 255});
      FOR_SAMPLES (pair.in[i], 0, x, y) {
        const double light = 1 - walls[n].falloff * (i ? width - 1 - x : x) / width;

        test_picture_set (pair.in[i], 0, x, y, 16 + (guint) lrint (200 * light * (i ? ratio : 1)));
      }
      add_noise (pair.in[i], walls[n].noise);
    }
    cls_blender_reset (pair.blend->blender);
    assert_ratios (&pair, 1, (double[]){ratio, ratio, ratio}, 0.02);
  }
}

static void
test_a_ring_of_cameras_is_solved_at_once (void)
{
  static const double exposures[] = {1, 1.3, 0.7, 1.1, 0.85, 1.2};
  const ClsVideo video = test_video ("NV12", 160, 90);
  g_autoptr (GString) text = g_string_new ("p f1 w700 h90 v360\n");
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func ((GDestroyNotify) test_picture_free);
  TestPicture *in[7] = {NULL};
  float gains[CLS_MAX_CAMERAS][3];

  if (test_too_slow ())
    return;
  for (guint i = 0; i < 6; i++) {
    g_string_append_printf (text, "i w160 h90 f0 v80 y%u n\"%u\"\n", 60 * i, i);
    g_ptr_array_add (owned,
        in[i] = test_picture_new_flat (&video, 16 + (guint) lrint (100 * exposures[i]), 128));
  }

  g_autoptr (TestBlend) blend =
      test_blend_new_rig (test_layout (text->str, in), in, DEFAULTS, CLS_STORAGE_BUFFER);
  const TestPicture *out = test_blend_run (blend, in, 6);

  g_assert_cmpuint (cls_blender_gains (blend->blender, gains), ==, 6);
  for (guint i = 0; i < 6; i++)
    g_assert_cmpfloat_with_epsilon (gains[i][1] * exposures[i], gains[0][1], 0.005);
  for (guint x = 0; x < 700; x++)
    g_assert_cmpfloat_with_epsilon (test_picture_get (out, 0, x, 45), 116, 1.5);
}

/* The gains of two cameras that get darker towards their rims, as lenses make them. */
static void
find_gains_in_view (ClsRig *rig, ClsLayoutParams params, float gains[CLS_MAX_CAMERAS][3])
{
  const ClsVideo video = test_video ("NV12", 200, 200);
  g_auto (Inputs) in = {.count = 2};
  ClsLayout *layout = NULL;

  for (guint i = 0; i < 2; i++) {
    params.streams[i] = (ClsSize){200, 200};
    in.at[i] = test_picture_new_flat (&video, 0, 128);
    FOR_SAMPLES (in.at[i], 0, x, y) {
      const double falloff = 1 - 0.3 * pow (hypot (x - 99.5, y - 99.5) / 100, 2);

      test_picture_set (in.at[i], 0, x, y, 16 + (guint) lrint ((i ? 120 : 150) * falloff));
    }
  }
  TEST_OK (layout = cls_layout_new (rig, &params, &error));

  g_autoptr (TestBlend) blend = test_blend_new_rig (layout, in.at, DEFAULTS, CLS_STORAGE_BUFFER);

  test_blend_run (blend, in.at, 2);
  cls_blender_gains (blend->blender, gains);
}

static void
check_views (ClsRig *rig, const ClsLayoutParams *views, guint n)
{
  float first[CLS_MAX_CAMERAS][3], gains[CLS_MAX_CAMERAS][3];

  find_gains_in_view (rig, views[0], first);
  g_assert_cmpfloat_with_epsilon (first[1][1] / first[0][1], 1.25, 0.025);
  for (guint i = 1; i < n; i++) {
    find_gains_in_view (rig, views[i], gains);
    g_assert_cmpfloat_with_epsilon (gains[0][1], first[0][1], 1e-4);
  }
}

static void
test_the_view_does_not_change_the_gains (void)
{
  /* Back to back, and through long lenses whose overlap is a speck on the sphere. */
  static const struct {
    const char *lens;
    double apart;
  } rigs[] = {{"f2 v220", 180}, {"f0 v3", 2}};

  if (test_too_slow ())
    return;
  for (guint i = 0; i < G_N_ELEMENTS (rigs); i++) {
    const double apart = rigs[i].apart;
    g_autofree char *text = g_strdup_printf ("p f2 w128 h64 v360\n"
                                             "i w200 h200 %s y0 n\"0\"\n"
                                             "i w200 h200 %s y%d n\"1\"\n",
        rigs[i].lens, rigs[i].lens, (gint) apart);
    /* All of it, a sliver of the overlap, and none. */
    const ClsLayoutParams views[] = {{0},
        {CLS_PROJECTION_RECTILINEAR, .fov = apart / 3, .yaw = apart / 4},
        {CLS_PROJECTION_RECTILINEAR, .fov = apart / 9}};
    g_autoptr (ClsRig) rig = NULL;

    TEST_OK (rig = cls_rig_parse (text, -1, "test", &error));
    check_views (rig, views, G_N_ELEMENTS (views));
  }
}

/* The output shows only the middle rows of the canvas, which only the second camera sees. */
static void
test_a_cropped_canvas_keeps_its_gains (void)
{
  const ClsPlacement placements[] = {
      {0, .homography = "1 0 0 0 1 0 0 0 1"}, {1, .homography = "1 0 0 0 1 140 0 0 1"}};
  const ClsLayoutParams views[] = {{.canvas = {200, 600}, .regions = {"0 0 200 200"}},
      {.canvas = {200, 600}, .regions = {"0 0 200 200"}, .output = {200, 32}}};
  g_autoptr (ClsRig) rig = NULL;

  if (test_too_slow ())
    return;
  TEST_OK (rig = cls_rig_new_from_placements (placements, 2, &error));
  check_views (rig, views, G_N_ELEMENTS (views));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_storages ("/exposure/the-first-frame-is-right", test_the_first_frame_is_right);
  test_add_formats ("/exposure/the-first-frame-is-right-in-other-formats",
      test_the_first_frame_is_right_in_other_formats);
  g_test_add_func ("/exposure/noise-makes-no-flicker", test_noise_makes_no_flicker);
  g_test_add_func (
      "/exposure/a-change-is-followed-and-undone", test_a_change_is_followed_and_undone);
  g_test_add_func (
      "/exposure/strangers-and-highlights-are-ignored", test_strangers_and_highlights_are_ignored);
  g_test_add_func ("/exposure/an-overlap-that-says-nothing-changes-nothing",
      test_an_overlap_that_says_nothing_changes_nothing);
  g_test_add_func (
      "/exposure/a-ring-of-cameras-is-solved-at-once", test_a_ring_of_cameras_is_solved_at_once);
  g_test_add_func (
      "/exposure/the-view-does-not-change-the-gains", test_the_view_does_not_change_the_gains);
  g_test_add_func (
      "/exposure/a-cropped-canvas-keeps-its-gains", test_a_cropped_canvas_keeps_its_gains);
  g_test_add_func ("/exposure/misalignment-hides-no-gap", test_misalignment_hides_no_gap);
  g_test_add_func ("/exposure/noisy-cameras-that-agree-get-no-gains",
      test_noisy_cameras_that_agree_get_no_gains);
  g_test_add_func ("/exposure/a-covered-camera-does-not-spoil-the-other",
      test_a_covered_camera_does_not_spoil_the_other);
  g_test_add_func ("/exposure/a-camera-that-is-left-alone-loses-its-gains",
      test_a_camera_that_is_left_alone_loses_its_gains);
  g_test_add_func ("/exposure/blank-walls-are-evened-out", test_blank_walls_are_evened_out);
  test_add_formats (
      "/exposure/dimmed-highlights-gain-no-colour", test_dimmed_highlights_gain_no_colour);
  return test_run ();
}
