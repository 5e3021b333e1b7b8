/* Where the pixels of two aligned pictures go, and what fills their gaps. */
#include "blend-support.h"

#include <math.h>
#include <string.h>

static guint
expected_at (const ClsPair *pair, TestPicture *const *in, gint x, gint y)
{
  gint codes[2];

  for (guint i = 0; i < 2; i++) {
    const ClsPairInput *input = &pair->inputs[i];
    const gint column = x - pair->merge_x + input->merge_x, row = y - input->ypos;
    const gboolean shown = in[i] && column >= input->valid_x &&
                           column < input->valid_x + input->valid_width && row >= 0 &&
                           row < input->height &&
                           (i ? x >= pair->merge_x : x < pair->merge_x + pair->overlap);

    codes[i] = shown ? (gint) test_picture_get (in[i], 0, column, row) : -1;
  }

  const gint owner = x >= pair->merge_x + pair->overlap / 2;

  return codes[owner] >= 0 ? codes[owner] : codes[!owner] >= 0 ? codes[!owner] : 16;
}

static void
test_each_pixel_comes_from_its_place (ClsStorage storage)
{
  for (guint round = 0; round < (test_small () ? 3 : 80); round++) {
    const gint overlap = RANDOM (0, 30);
    const ClsVideo videos[2] = {test_video ("NV12", overlap + RANDOM (12, 60), RANDOM (1, 40)),
        test_video ("NV12", overlap + RANDOM (12, 60), RANDOM (9, 40))};
    g_autoptr (TestPicture) left = test_picture_new_random (&videos[0]),
                            right = test_picture_new_random (&videos[1]);
    ClsPair pair = test_pair (left, right, overlap);

    for (guint i = 0; i < 2; i++) {
      ClsPairInput *input = &pair.inputs[i];

      input->valid_x = RANDOM (0, 5);
      input->valid_width = input->width - input->valid_x - RANDOM (0, 5);
      input->merge_x = input->valid_x + RANDOM (0, input->valid_width - overlap);
      input->ypos = RANDOM (-8, 20);
    }
    pair.merge_x = RANDOM (1, 70);
    pair.width = round % 2 * RANDOM (1, 160);
    pair.height = round % 2 * RANDOM (1, 70);
    TEST_OK (cls_pair_resolve (&pair, &error));

    g_autoptr (TestBlend) blend =
        test_blend_new_pair (pair, (TestPicture *[]){left, right, NULL}, STRAIGHT (1), storage);

    for (guint present = 4; present-- > 0;) {
      TestPicture *in[] = {present & 1 ? left : NULL, present & 2 ? right : NULL};
      const TestPicture *out = test_blend_run (blend, in, 2);

      FOR_SAMPLES (out, 0, x, y)
        g_assert_cmpuint (
            test_picture_get (out, 0, x, y), ==, expected_at (&pair, in, (gint) x, (gint) y));
    }
  }
}

static guint
ramp (guint component, guint x, guint y, gconstpointer data)
{
  return component ? 128 : 20 + 2 * (x + GPOINTER_TO_UINT (data));
}

static void
test_a_window_of_another_width_is_resampled (ClsStorage storage)
{
  const ClsVideo video = test_video ("NV12", 70, 6);
  g_autoptr (TestPicture) left = test_picture_new (&video), right = test_picture_new (&video);
  TestPicture *in[] = {left, right, NULL};

  test_picture_paint (left, ramp, NULL);
  test_picture_paint (right, ramp, GUINT_TO_POINTER (40));
  for (guint round = 0; round < 4; round++) {
    ClsPair pair = test_pair (left, right, 30);

    pair.merge_width = round % 2 ? 53 : 11;
    pair.scale_mode = round / 2 ? CLS_SCALE_GLOBAL : CLS_SCALE_LOCAL;

    g_autoptr (TestBlend) blend = test_blend_new_pair (pair, in, STRAIGHT (2), storage);
    const TestPicture *out = test_blend_run (blend, in, 2);

    g_assert_cmpuint (out->video.width, ==, 80 + pair.merge_width);
    FOR_SAMPLES (out, 0, x, y) {
      const gboolean in_window = x >= 40 && x < 40U + pair.merge_width;
      const double from = round / 2   ? (x + 0.5) * 110 / out->video.width - 0.5
                          : in_window ? 39.5 + (x - 39.5) * 30 / pair.merge_width
                          : x < 40    ? x
                                      : x + 30 - pair.merge_width;

      g_assert_cmpfloat_with_epsilon (test_picture_get (out, 0, x, y),
          20 + 2 * CLAMP (from, 0, 109), round / 2 || in_window ? 0.6 : 0.01);
      g_assert_cmpuint (test_picture_get (out, 1, x / 2, y / 2), ==, 128);
    }
  }
}

static void
test_a_transparent_pixel_is_not_seen (void)
{
  const ClsVideo video = test_video ("BGRA", 48, 12);
  g_autoptr (TestPicture) left = test_picture_new_flat (&video, 90, 90),
                          right = test_picture_new_flat (&video, 90, 90);
  TestPicture *in[] = {left, right, NULL};
  ClsPair pair = test_pair (left, right, 40);

  /* A hole of another colour in each picture's own half of the window, and one in both. */
  for (guint c = 0; c < 4; c++) {
    test_picture_set (left, c, 20, 3, c == 3 ? 0 : 250);
    test_picture_set (right, c, 30, 4, c == 3 ? 0 : 250);
    test_picture_set (left, c, 30, 8, 0);
    test_picture_set (right, c, 22, 8, 0);
  }
  pair.height = 14;

  g_autoptr (TestBlend) blend = test_blend_new_pair (pair, in, DEFAULTS, CLS_STORAGE_BUFFER);
  const TestPicture *out = test_blend_run (blend, in, 2);

  FOR_SAMPLES (out, 0, x, y) {
    const gboolean seen = y < 12 && !(x == 30 && y == 8);

    g_assert_cmpuint (test_picture_get (out, 3, x, y), ==, seen ? 255 : 0);
    if (seen)
      g_assert_cmpuint (test_picture_get (out, 0, x, y), ==, 90);
  }
}

/* Opaque grey, with clear white stripes that lie alike in two pictures 24 pixels apart. */
static guint
clear_stripes (guint component, guint x, guint y, gconstpointer data)
{
  const gboolean clear = x % 24 < 7;

  return component == 3 ? (clear ? 0 : 255) : clear ? 255 : 60;
}

static void
test_a_stretched_clear_pixel_lends_no_colour (void)
{
  const ClsVideo video = test_video ("BGRA", 72, 4);
  g_autoptr (TestPicture) picture = test_picture_new (&video);
  TestPicture *in[] = {picture, picture, NULL};
  ClsPair pair = test_pair (picture, picture, 48);

  test_picture_paint (picture, clear_stripes, NULL);
  for (pair.merge_width = 19; pair.merge_width < 100; pair.merge_width += 60) {
    g_autoptr (TestBlend) blend = test_blend_new_pair (pair, in, DEFAULTS, CLS_STORAGE_BUFFER);
    const TestPicture *out = test_blend_run (blend, in, 2);
    double opaque = 0;

    FOR_SAMPLES (out, 0, x, y) {
      opaque += test_picture_get (out, 3, x, y) / 255.0;
      if (test_picture_get (out, 3, x, y))
        g_assert_cmpuint (test_picture_get (out, 0, x, y), ==, 60);
    }
    g_assert_cmpfloat_with_epsilon (opaque / video.height, out->video.width * 17 / 24.0, 1);
  }
}

/* Where one picture must fill in for the other, a CPU blends only around the gaps and the seam. A
 * debug view has it blend the whole window, and that of the seam changes only a line. */
static void
check_gaps (const char *format, gint ypos, ClsSeamMode seam)
{
  const gint overlap = test_small () ? 100 : 600, height = test_small () ? 20 : 300;
  const ClsVideo video = test_video (format, overlap + 22, height);
  g_autoptr (TestPicture) left = test_picture_new (&video), right = test_picture_new (&video);
  TestPicture *in[] = {left, right, NULL};
  ClsPair pair = test_pair (left, right, overlap);
  ClsBlendParams params = {.levels = test_small () ? 2 : 5, .seam = seam};

  pair.inputs[1].ypos = ypos;

  g_autoptr (TestBlend) blend = test_blend_new_pair (pair, in, params, CLS_STORAGE_BUFFER);

  params.debug_view = CLS_VIEW_SEAM;

  g_autoptr (TestBlend) whole = test_blend_new_pair (pair, in, params, CLS_STORAGE_BUFFER);

  for (guint frame = 0; frame < (test_small () ? 2 : 8); frame++) {
    guint lined = 0;

    for (guint i = 0; i < 2; i++) {
      const guint side = 1 << RANDOM (0, 6), u = RANDOM (0, overlap), v = RANDOM (0, height - 1),
                  base = RANDOM (40, 160), hole = frame % 2 ? 0 : 200;

      FOR_SAMPLES (in[i], 0, x, y) {
        const guint alpha = x - u < side && y - v < side ? hole : 255;

        for (guint c = 0; c < test_picture_components (in[i]); c++)
          test_picture_set (in[i], c, x, y, c < 3 ? base + (x * 7 ^ y * 5) % 40 : alpha);
      }
    }
    test_blend_run (blend, in, 2);
    test_blend_run (whole, in, 2);
    FOR_SAMPLES (blend->output, 0, x, y) {
      const guint expected = test_picture_get (whole->output, 0, x, y);

      if (expected == 255)
        lined++;
      else
        g_assert_cmpfloat_with_epsilon (
            (double) test_picture_get (blend->output, 0, x, y), (double) expected, 1.5);
    }
    g_assert_cmpuint (lined, <, overlap * height / 10);
  }
}

static void
test_gaps_are_filled_as_in_a_blend_of_the_whole_window (void)
{
  for (ClsSeamMode seam = CLS_SEAM_STRAIGHT; seam <= CLS_SEAM_DYNAMIC; seam++) {
    check_gaps ("BGRA", 0, seam);
    check_gaps ("BGRA", RANDOM (1, 18), seam);
    check_gaps ("GRAY8", RANDOM (1, 18), seam);
  }
}

static void
test_a_row_too_wide_to_stretch_is_refused (void)
{
  ClsPair pair = {.inputs = {{20000, 2, .merge_x = -1}, {20000, 2, .merge_x = -1}},
      .overlap = 7000,
      .merge_x = -1,
      .merge_width = 100};
  g_autoptr (GError) error = NULL;

  g_assert_false (cls_pair_resolve (&pair, &error));
  g_assert_nonnull (strstr (error->message, "merge-width 100 is applied the row is 33000 px wide"));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func (
      "/place/a-row-too-wide-to-stretch-is-refused", test_a_row_too_wide_to_stretch_is_refused);
  test_add_storages (
      "/place/each-pixel-comes-from-its-place", test_each_pixel_comes_from_its_place);
  test_add_storages (
      "/place/a-window-of-another-width-is-resampled", test_a_window_of_another_width_is_resampled);
  g_test_add_func ("/place/a-transparent-pixel-is-not-seen", test_a_transparent_pixel_is_not_seen);
  test_add_formats ("/place/a-stretched-clear-pixel-lends-no-colour",
      test_a_stretched_clear_pixel_lends_no_colour);
  test_add_formats ("/place/gaps-are-filled-as-in-a-blend-of-the-whole-window",
      test_gaps_are_filled_as_in_a_blend_of_the_whole_window);
  return test_run ();
}
