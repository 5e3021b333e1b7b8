/* The blend of two aligned pictures, with a straight seam. */
#include "blend-reference.h"
#include "blend-support.h"

#include <math.h>

static Grid *
window_of (const TestPicture *picture, guint c, gint left, gint width)
{
  Grid *grid = grid_new (width, (gint) cls_video_component_height (&picture->video, c));

  for (gint y = 0; y < grid->height; y++)
    for (gint x = 0; x < width; x++)
      GRID (grid, x, y) = test_picture_get (picture, c, left + x, y);
  return grid;
}

/* The largest distance of a component from the textbook's blend, and from the inputs outside the
 * window. */
static double
distance_from_textbook (
    const TestPicture *out, TestPicture *const *in, guint c, gint overlap, ClsBlendParams params)
{
  const ClsFormat *format = out->video.format;
  const gint sub = c && format->model == CLS_MODEL_YUV, width = (overlap + sub) >> sub;
  const gint left = ((gint) in[0]->video.width - overlap) >> sub;
  g_autofree Grid *a = window_of (in[0], c, left, width), *b = window_of (in[1], c, 0, width);
  g_autofree Grid *mask = grid_new (width, a->height);
  const gint seam = overlap / 2;
  double worst = 0;

  for (gint i = 0; i < width * a->height; i++) {
    const gint first = i % width << sub;

    mask->at[i] = params.feather
                      ? CLAMP (0.5 + (seam - first - (sub ? 1 : 0.5)) / params.feather, 0, 1)
                      : first < seam;
  }

  g_autofree Grid *blend = grid_blend (a, b, mask, params.levels - sub);

  FOR_SAMPLES (out, c, x, y) {
    const gint u = (gint) x - left;
    const double code = test_picture_get (out, c, x, y);

    if (u < 0 || u >= width)
      g_assert_cmpuint (
          code, ==, u < 0 ? test_picture_get (in[0], c, x, y) : test_picture_get (in[1], c, u, y));
    else
      worst = MAX (worst, fabs (code - CLAMP (GRID (blend, u, y), 0, (1 << format->bits) - 1)));
  }
  return worst;
}

static double
check_textbook (TestPicture *const *in, gint overlap, ClsBlendParams params, ClsStorage storage)
{
  g_autoptr (TestBlend) blend =
      test_blend_new_pair (test_pair (in[0], in[1], overlap), in, params, storage);
  const TestPicture *out = test_blend_run (blend, in, 2);
  const ClsFormat *format = out->video.format;
  /* Chroma has no textbook result where its grids are half a sample apart. */
  const guint components =
      format->model == CLS_MODEL_GRAY ||
              (format->model == CLS_MODEL_YUV && (in[0]->video.width - overlap) % 2)
          ? 1
          : 3;
  double worst = 0;

  g_test_message ("%s %ux%u, overlap %d, %u levels, feather %u", format->name, out->video.width,
      out->video.height, overlap, params.levels, params.feather);
  for (guint c = 0; c < components; c++) {
    const double distance = distance_from_textbook (out, in, c, overlap, params);

    worst = MAX (worst, distance);
  }
  g_assert_cmpfloat (worst, <=, 1);
  return worst;
}

static void
check_random (const char *format, guint rounds, ClsStorage storage)
{
  for (guint round = 0; round < (test_small () ? 2 : rounds); round++) {
    const gint most = test_small () ? 24
                      : round % 3   ? 300
                                    : 20,
               overlap = RANDOM (1, most), height = RANDOM (1, test_small () ? 12 : 90);
    const ClsVideo videos[2] = {test_video (format, overlap + RANDOM (0, 40), height),
        test_video (format, overlap + RANDOM (0, 40), height)};
    g_autoptr (TestPicture) left = test_picture_new_random (&videos[0]),
                            right = test_picture_new_random (&videos[1]);
    ClsBlendParams params = STRAIGHT (test_small () ? 4 : 1 + round % 7);

    params.feather = round % 4 == 3 ? RANDOM (1, overlap) : 0;
    check_textbook ((TestPicture *[]){left, right, NULL}, overlap, params, storage);
  }
}

static void
test_noise_matches_the_textbook (ClsStorage storage)
{
  check_random ("NV12", 60, storage);
}

static void
test_other_formats_match_the_textbook (void)
{
  static const char *const formats[] = {"GRAY8", "I420_10LE", "YUY2", "xRGB"};

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    check_random (formats[i], 21, CLS_STORAGE_BUFFER);
}

static guint
copy_sample (guint component, guint x, guint y, gconstpointer from)
{
  return test_picture_get (from, component, x, y);
}

/* Packed and planar 4:2:2 hold the same samples, and a CPU reads each in its own way. */
static void
test_packed_pixels_blend_as_planes_do (void)
{
  const ClsBlendParams params = {.seam = CLS_SEAM_STRAIGHT, .exposure = TRUE};

  for (guint round = 0; round < (test_small () ? 1 : 8); round++) {
    const gint most = test_small () ? 20 : 200, overlap = RANDOM (1, most);
    /* An odd column, which needs a program of its own, is in every round. */
    const ClsVideo video =
                       test_video ("UYVY", overlap + (RANDOM (0, most) | 1), RANDOM (1, most / 2)),
                   planar = test_video ("Y42B", video.width, video.height);
    g_autoptr (TestPicture) left = test_picture_new_random (&video),
                            right = test_picture_new_scene (&video),
                            planar_left = test_picture_new (&planar),
                            planar_right = test_picture_new (&planar);
    TestPicture *in[][3] = {{left, right}, {planar_left, planar_right}};
    ClsPair pair = test_pair (left, right, overlap);

    pair.inputs[1].ypos = round % 2 ? RANDOM (0, 5) : 0;
    for (guint i = 0; i < 2; i++)
      test_picture_paint (in[1][i], copy_sample, in[0][i]);

    g_autoptr (TestBlend) packed = test_blend_new_pair (pair, in[0], params, CLS_STORAGE_BUFFER),
                          planes = test_blend_new_pair (pair, in[1], params, CLS_STORAGE_BUFFER);
    const TestPicture *out = test_blend_run (packed, in[0], 2),
                      *expected = test_blend_run (planes, in[1], 2);

    for (guint c = 0; c < 3; c++)
      FOR_SAMPLES (out, c, x, y)
        g_assert_cmpuint (
            test_picture_get (out, c, x, y), ==, test_picture_get (expected, c, x, y));
  }
}

static void
test_photographs_match_the_textbook (void)
{
  g_autofree char *first = test_data_path ("photos/kayak/kayak_02.jpg"),
                  *second = test_data_path ("photos/kayak/kayak_01.jpg");

  if (!first || !second || test_small ())
    return;

  g_autoptr (TestPicture) left = test_picture_load (first, "NV12"),
                          right = test_picture_load (second, "NV12");

  for (guint levels = 1; levels <= 7; levels++)
    g_test_message ("%.3f codes off", check_textbook ((TestPicture *[]){left, right, NULL}, 700,
                                          STRAIGHT (levels), CLS_STORAGE_BUFFER));
}

/* The cameras agree only along a band, which jumps from frame to frame, and the seam with it. */
static void
test_a_moving_seam_matches_the_textbook (void)
{
  const gint overlap = test_small () ? 96 : 900, height = test_small () ? 10 : 560;
  const ClsVideo video = test_video ("GRAY8", overlap + 5, height);
  g_autoptr (TestPicture) left = test_picture_new_random (&video),
                          right = test_picture_new (&video);
  TestPicture *in[] = {left, right, NULL};
  ClsBlendParams params = {.levels = test_small () ? 2 : 5, .seam = CLS_SEAM_DYNAMIC};
  g_autoptr (TestBlend) blend =
      test_blend_new_pair (test_pair (left, right, overlap), in, params, CLS_STORAGE_BUFFER);
  guint moves = 0;
  gint last = 0;

  params.debug_view = CLS_VIEW_MASK;

  g_autoptr (TestBlend) masks =
      test_blend_new_pair (test_pair (left, right, overlap), in, params, CLS_STORAGE_BUFFER);

  for (guint round = 0; round < (test_small () ? 1 : 3); round++) {
    const gint band = overlap * (round % 2 ? 7 : 3) / 10;
    gint seam = 0;

    FOR_SAMPLES (right, 0, x, y) {
      const guint code = test_picture_get (left, 0, MIN (x + 5, video.width - 1), y);

      test_picture_set (
          right, 0, x, y, ABS ((gint) x - band - (gint) y / 8) < 24 ? code : code / 3);
    }
    for (guint frame = 0; frame < (test_small () ? 2 : 12); frame++) {
      test_blend_run (blend, in, 2);
      test_blend_run (masks, in, 2);
    }

    g_autofree Grid *a = window_of (left, 0, 5, overlap), *b = window_of (right, 0, 0, overlap),
                    *mask = window_of (masks->output, 0, 5, overlap);

    for (gint i = 0; i < overlap * height; i++) {
      mask->at[i] /= 255;
      seam += i < overlap && mask->at[i] > 0.5;
    }
    moves += ABS (seam - last) > overlap / 5;
    last = seam;

    g_autofree Grid *expected = grid_blend (a, b, mask, params.levels);

    for (gint i = 0; i < overlap * height; i++)
      g_assert_cmpfloat_with_epsilon (
          test_picture_get (blend->output, 0, 5 + i % overlap, i / overlap),
          CLAMP (expected->at[i], 0, 255), 1);
  }
  g_assert_cmpuint (moves, ==, test_small () ? 1 : 3);
}

/* The right part of @whole from column @from on. On an odd column its chroma is the nearest. */
static TestPicture *
right_part (const TestPicture *whole, guint from)
{
  ClsVideo video = whole->video;

  video.width -= from;

  TestPicture *part = test_picture_new (&video);

  for (guint c = 0; c < test_picture_components (whole); c++)
    FOR_SAMPLES (part, c, x, y)
      test_picture_set (part, c, x, y,
          test_picture_get (
              whole, c, x + (c && video.format->model == CLS_MODEL_YUV ? from / 2 : from), y));
  return part;
}

static void
check_split (const char *format, guint rounds, ClsStorage storage)
{
  for (guint round = 0; round < (test_small () ? 1 : rounds); round++) {
    const gint width = RANDOM (2, test_small () ? 70
                                  : round % 4   ? 700
                                                : 30),
               from = RANDOM (0, width - 1), end = RANDOM (MAX (from, 1), width);
    const ClsVideo video = test_video (format, width, RANDOM (1, test_small () ? 12 : 130));
    g_autoptr (TestPicture) whole =
        round % 2 ? test_picture_new_random (&video) : test_picture_new_scene (&video);
    g_autoptr (TestPicture) left = test_picture_crop (whole, 0, 0, end, video.height),
                            right = right_part (whole, from);
    TestPicture *in[] = {left, right, NULL};
    g_autoptr (TestBlend) blend =
        test_blend_new_pair (test_pair (left, right, end - from), in, DEFAULTS, storage);

    g_test_message (
        "%s %dx%u, right from %d, left up to %d", format, width, video.height, from, end);
    for (guint frame = 0; frame < 2; frame++) {
      const TestPicture *out = test_blend_run (blend, in, 2);

      if (video.format->model != CLS_MODEL_YUV || from % 2 == 0)
        test_picture_assert_near (out, whole, 0);
      FOR_SAMPLES (out, 0, x, y)
        g_assert_cmpuint (test_picture_get (out, 0, x, y), ==, test_picture_get (whole, 0, x, y));
    }
  }
}

static void
test_a_split_picture_comes_back (ClsStorage storage)
{
  check_split ("NV12", 60, storage);
}

static void
test_a_split_picture_comes_back_in_other_formats (void)
{
  check_split ("P010_10LE", 12, CLS_STORAGE_BUFFER);
  check_split ("BGRA", 12, CLS_STORAGE_BUFFER);
}

/* With U = x and V = 2y in half pixels, resampled chroma lies on the same ramps. */
static void
test_chroma_at_an_odd_offset_is_resampled (void)
{
  const ClsVideo video = test_video ("NV12", 41, 20);
  g_autoptr (TestPicture) left = test_picture_new_flat (&video, 100, 0),
                          right = test_picture_new_flat (&video, 100, 0);
  TestPicture *in[] = {left, right, NULL};
  ClsPair pair = test_pair (left, right, 0);

  FOR_SAMPLES (right, 1, x, y) {
    test_picture_set (right, 1, x, y, 4 * (41 + 2 * x) / 2);
    test_picture_set (right, 2, x, y, 4 * (3 + 2 * y));
  }
  pair.inputs[1].ypos = 3;

  g_autoptr (TestBlend) blend = test_blend_new_pair (pair, in, STRAIGHT (1), CLS_STORAGE_BUFFER);
  const TestPicture *out = test_blend_run (blend, in, 2);

  for (guint y = 2; y < 11; y++) {
    for (guint x = 21; x < 41; x++) {
      g_assert_cmpuint (test_picture_get (out, 1, x, y), ==, 4 * x);
      g_assert_cmpuint (test_picture_get (out, 2, x, y), ==, 8 * y);
    }
  }
}

static void
test_no_step_at_the_edges_of_the_window (void)
{
  for (gint overlap = 4; overlap < (test_small () ? 30 : 900); overlap += overlap / 3 + 1) {
    const ClsVideo video = test_video ("NV12", overlap + 20, test_small () ? 8 : 64);
    g_autoptr (TestPicture) left = test_picture_new_flat (&video, 100, 100),
                            right = test_picture_new_flat (&video, 140, 140);
    TestPicture *in[] = {left, right, NULL};
    ClsPair pair = test_pair (left, right, overlap);

    pair.inputs[1].ypos = overlap % 2 * 6;

    g_autoptr (TestBlend) blend = test_blend_new_pair (pair, in, STRAIGHT (0), CLS_STORAGE_BUFFER);
    const TestPicture *out = test_blend_run (blend, in, 2);

    for (guint y = 6; y < video.height; y++) {
      g_assert_cmpuint (test_picture_get (out, 0, 20, y), ==, 100);
      g_assert_cmpuint (test_picture_get (out, 0, 19 + overlap, y), ==, 140);
      g_assert_cmpuint (test_picture_get (out, 1, 10, y / 2), ==, 100);
      g_assert_cmpuint (test_picture_get (out, 1, (19 + overlap) / 2, y / 2), ==, 140);
    }
    if (overlap >= 96)
      g_assert_cmpuint (test_picture_largest_step (out, 0, FALSE), <=, 2);
  }
}

static void
test_a_feather_ends_with_the_window (void)
{
  const ClsVideo video = test_video ("NV12", 60, 4);
  g_autoptr (TestPicture) left = test_picture_new_flat (&video, 100, 100),
                          right = test_picture_new_flat (&video, 140, 140);
  TestPicture *in[] = {left, right, NULL};
  g_autoptr (TestBlend) blend = test_blend_new_pair (
      test_pair (left, right, 40), in, (ClsBlendParams){.feather = 1000}, CLS_STORAGE_BUFFER);
  const TestPicture *out = test_blend_run (blend, in, 2);

  FOR_SAMPLES (out, 0, x, y)
    g_assert_cmpfloat_with_epsilon (
        test_picture_get (out, 0, x, y), CLAMP (x + 80.5, 100, 140), 0.6);
}

static void
test_a_ten_bit_step_blends_without_banding (void)
{
  const ClsVideo video = test_video ("P010_10LE", 400, 4);
  g_autoptr (TestPicture) left = test_picture_new_flat (&video, 500, 512),
                          right = test_picture_new_flat (&video, 560, 512);
  TestPicture *in[] = {left, right, NULL};
  g_autoptr (TestBlend) blend = test_blend_new_pair (test_pair (left, right, 384), in,
      (ClsBlendParams){.seam = CLS_SEAM_STRAIGHT}, CLS_STORAGE_BUFFER);

  g_assert_cmpuint (test_picture_largest_step (test_blend_run (blend, in, 2), 0, FALSE), ==, 1);
}

static void
test_debug_views_show_the_pyramid (ClsStorage storage)
{
  const ClsVideo video = test_video ("NV12", 44, 10);
  g_autoptr (TestPicture) left = test_picture_new_scene (&video),
                          right = test_picture_new_scene (&video);
  TestPicture *in[] = {left, right, NULL};
  g_autofree Grid *mask = grid_new (40, 10), *difference = window_of (left, 0, 4, 40);

  for (gint i = 0; i < 400; i++) {
    mask->at[i] = i % 40 < 20;
    difference->at[i] -= test_picture_get (right, 0, i % 40, i / 40);
  }

  g_autofree Grid *mask_1 = grid_reduce (mask), *level_1 = grid_reduce (difference),
                  *level_2 = grid_reduce (level_1);
  g_autofree Grid *low = grid_expand (level_2, 20, 5);

  for (ClsDebugView view = CLS_VIEW_SEAM; view <= CLS_VIEW_BAND; view++) {
    const ClsBlendParams params = {.levels = 3, .debug_view = view, .debug_level = 1};
    g_autoptr (TestBlend) blend =
        test_blend_new_pair (test_pair (left, right, 40), in, params, storage);
    const TestPicture *out = test_blend_run (blend, in, 2);

    FOR_SAMPLES (out, 0, x, y) {
      const gint u = (gint) x - 4;
      const guint code = test_picture_get (out, 0, x, y);

      if (u < 0)
        g_assert_cmpuint (code, ==, test_picture_get (left, 0, x, y));
      else if (view == CLS_VIEW_SEAM)
        g_assert_true ((test_picture_get (out, 2, x / 2, y / 2) > 200) == (u >= 18 && u < 22));
      else if (u < 40)
        g_assert_cmpfloat_with_epsilon (code,
            view == CLS_VIEW_DIFFERENCE ? 16 + fabs (GRID (difference, u, y))
            : view == CLS_VIEW_MASK
                ? 16 + 219 * GRID (mask_1, u / 2, y / 2)
                : 125.5 + GRID (level_1, u / 2, y / 2) - GRID (low, u / 2, y / 2),
            0.51);
    }
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_storages ("/pair/noise-matches-the-textbook", test_noise_matches_the_textbook);
  test_add_formats (
      "/pair/other-formats-match-the-textbook", test_other_formats_match_the_textbook);
  test_add_formats (
      "/pair/packed-pixels-blend-as-planes-do", test_packed_pixels_blend_as_planes_do);
  g_test_add_func ("/pair/photographs-match-the-textbook", test_photographs_match_the_textbook);
  g_test_add_func (
      "/pair/a-moving-seam-matches-the-textbook", test_a_moving_seam_matches_the_textbook);
  test_add_storages ("/pair/a-split-picture-comes-back", test_a_split_picture_comes_back);
  test_add_formats ("/pair/a-split-picture-comes-back-in-other-formats",
      test_a_split_picture_comes_back_in_other_formats);
  g_test_add_func (
      "/pair/chroma-at-an-odd-offset-is-resampled", test_chroma_at_an_odd_offset_is_resampled);
  g_test_add_func (
      "/pair/no-step-at-the-edges-of-the-window", test_no_step_at_the_edges_of_the_window);
  g_test_add_func (
      "/pair/a-ten-bit-step-blends-without-banding", test_a_ten_bit_step_blends_without_banding);
  g_test_add_func ("/pair/a-feather-ends-with-the-window", test_a_feather_ends_with_the_window);
  test_add_storages ("/pair/debug-views-show-the-pyramid", test_debug_views_show_the_pyramid);
  return test_run ();
}
