#include "disparity-reference.h"
#include "support.h"

#define SHIFT 6
/* One search for all tests, so that the driver builds one program. */
#define ELEMENT "cldisparity disparities=32 block-size=5"

typedef struct {
  TestPicture *left, *right;
} Pair;

static void
pair_clear (Pair *pair)
{
  test_picture_free (pair->left);
  test_picture_free (pair->right);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

static Pair
pair_new (const char *left_format, const char *right_format, guint width, guint height)
{
  const ClsVideo left = test_video (left_format, width, height);
  const ClsVideo right = test_video (right_format, width, height);
  const Pair pair = {test_picture_new_random (&left), test_picture_new_random (&right)};

  for (guint y = 0; y < height; y++)
    for (guint x = SHIFT; x < width; x++)
      test_picture_set (pair.right, 0, x - SHIFT, y,
          test_picture_get (pair.left, 0, x, y) << right.format->bits >> left.format->bits);
  return pair;
}

static ClsDisparityParams
element_params (void)
{
  ClsDisparityParams params = CLS_DISPARITY_DEFAULTS;

  params.disparities = 32;
  params.block_size = 5;
  return params;
}

static void
push (TestPipeline *pipeline, const Pair *pair, guint frame)
{
  test_pipeline_push (pipeline, 0, pair->left, frame);
  test_pipeline_push (pipeline, 1, pair->right, frame);
}

static void
expect_disparity (
    TestPipeline *pipeline, const Pair *pair, const ClsDisparityParams *params, const char *format)
{
  const ClsVideo video = test_video (format, pair->left->video.width, pair->left->video.height);
  g_autoptr (TestPicture) actual = test_pipeline_pull (pipeline);
  g_autoptr (TestPicture) expected = test_picture_new (&video);
  const gint unit = video.format->bytes == 2 ? 256 : 1;

  ck_assert (actual != NULL);
  ck_assert_str_eq (actual->video.format->name, format);
  reference_disparity (pair->left, pair->right, params, expected);
  test_picture_assert_near (actual, expected, 0);

  const gint middle = (gint) test_picture_get (actual, 0, video.width / 2, video.height / 2);

  ck_assert_int_le (ABS (middle - (SHIFT - params->min_disparity) * unit), unit / 2);
}

GST_START_TEST (takes_the_luma_of_every_format)
{
  const ClsDisparityParams params = element_params ();
  guint count;
  const ClsFormat *formats = cls_formats (&count);

  for (guint i = 0; i < count; i++) {
    if (formats[i].model == CLS_MODEL_RGB)
      continue;

    g_auto (Pair) pair = pair_new (formats[i].name, i % 2 ? formats[i].name : "NV12", 91, 23);
    g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, ELEMENT);

    push (pipeline, &pair, 0);
    expect_disparity (pipeline, &pair, &params, "GRAY16_LE");
  }
}
GST_END_TEST;

GST_START_TEST (every_property_reaches_the_matcher)
{
  const ClsDisparityParams params = {20, -9, 5, CLS_PREFILTER_NONE, 40, 800, 90};
  g_auto (Pair) pair = pair_new ("GRAY8", "GRAY8", 90, 40);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2,
      "cldisparity block-size=5 disparities=20 min-disparity=-9 prefilter=none prefilter-cap=40 "
      "texture-threshold=800 uniqueness=90 ! video/x-raw,format=GRAY8 ! identity");

  /* Strong stripes keep the middle above the threshold. */
  for (guint y = 15; y < 25; y++)
    for (guint x = 40; x < 50; x++) {
      const guint code = x * x / 20 % 2 * 100 + 10 * (x - 40) + y;

      test_picture_set (pair.left, 0, x, y, code);
      test_picture_set (pair.right, 0, x - SHIFT, y, code);
    }
  push (pipeline, &pair, 0);
  expect_disparity (pipeline, &pair, &params, "GRAY8");
}
GST_END_TEST;

GST_START_TEST (follows_changes_while_playing)
{
  ClsDisparityParams params = element_params ();
  g_auto (Pair) first = pair_new ("I420", "I420", 80, 30);
  g_auto (Pair) second = pair_new ("YUY2", "YUY2", 122, 17);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, ELEMENT);

  push (pipeline, &first, 0);
  expect_disparity (pipeline, &first, &params, "GRAY16_LE");

  params.min_disparity = -4;
  g_object_set (test_pipeline_get (pipeline, "e"), "min-disparity", -4, NULL);
  push (pipeline, &first, 1);
  expect_disparity (pipeline, &first, &params, "GRAY16_LE");

  /* After new caps, the aggregator waits for one more frame. */
  push (pipeline, &second, 2);
  push (pipeline, &second, 3);
  expect_disparity (pipeline, &second, &params, "GRAY16_LE");
  expect_disparity (pipeline, &second, &params, "GRAY16_LE");

  g_object_set (test_pipeline_get (pipeline, "e"), "block-size", 8, NULL);
  push (pipeline, &second, 4);
  test_pipeline_expect_warning (pipeline, "block-size 8 is even");
  expect_disparity (pipeline, &second, &params, "GRAY16_LE");
}
GST_END_TEST;

GST_START_TEST (nothing_matches_after_a_camera_has_ended)
{
  const ClsDisparityParams params = element_params ();
  const ClsVideo video = test_video ("GRAY16_LE", 80, 30);
  g_auto (Pair) pair = pair_new ("GRAY8", "GRAY8", 80, 30);
  g_autoptr (TestPicture) nothing = test_picture_new (&video);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, ELEMENT);

  push (pipeline, &pair, 0);
  expect_disparity (pipeline, &pair, &params, "GRAY16_LE");
  test_pipeline_end (pipeline, 1);

  g_autoptr (TestPicture) output = NULL;

  /* Its last picture is held for a quarter of a second. */
  for (guint frame = 1; frame < 10; frame++) {
    test_pipeline_push (pipeline, 0, pair.left, frame);
    g_clear_pointer (&output, test_picture_free);
    output = test_pipeline_pull (pipeline);
  }
  test_picture_fill (nothing, (const guint[4]){0});
  test_picture_assert_near (output, nothing, 0);
}
GST_END_TEST;

static void
expect_refusal (const char *properties, guint right_width, const char *text)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "cldisparity name=e %s ! fakesink videotestsrc ! video/x-raw,width=64,height=48 ! e.sink_0 "
      "videotestsrc ! video/x-raw,width=%u,height=48 ! e.sink_1",
      properties, right_width);

  test_pipeline_expect_error (pipeline, text);
}

GST_START_TEST (refuses_what_cannot_be_matched)
{
  expect_refusal ("block-size=20", 64, "block-size 20 is even: use 19 or 21");
  expect_refusal ("", 80, "the left picture is 64x48 and the right one 80x48");
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, takes_the_luma_of_every_format);
  tcase_add_test (tests, every_property_reaches_the_matcher);
  tcase_add_test (tests, follows_changes_while_playing);
  tcase_add_test (tests, nothing_matches_after_a_camera_has_ended);
  tcase_add_test (tests, refuses_what_cannot_be_matched);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
