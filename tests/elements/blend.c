/* clblend's geometry, and the properties of the blend. */
#include "blend-support.h"
#include "scene.h"

static void
assert_split_returns (const char *format, const char *options, guint width, guint height)
{
  const guint overlap = 32, left_width = 80;
  g_autoptr (TestPicture) whole = scene_random (format, width, height);
  g_autoptr (TestPicture) left = test_picture_crop (whole, 0, 0, left_width, height);
  g_autoptr (TestPicture) right =
      test_picture_crop (whole, left_width - overlap, 0, width - left_width + overlap, height);
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new_joining (2, "clblend overlap=%u %s", overlap, options);

  for (guint frame = 0; frame < 2; frame++) {
    g_autoptr (TestPicture) output = scene_step (pipeline, left, right, frame);

    assert_equals_string (output->video.format->name, format);
    scene_assert_size (output, width, height);
    test_picture_assert_near (output, whole, 0);
  }
}

/* Each picture has a random stride and an odd offset. */
GST_START_TEST (a_split_picture_returns_in_every_format)
{
  static const char *const formats[] = {"NV12", "I420", "P010_10LE", "I420_10LE", "YUY2", "UYVY",
      "GRAY8", "RGBA", "BGRA", "ARGB", "ABGR", "RGBx", "BGRx", "xRGB", "xBGR"};

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    assert_split_returns (formats[i], "", 141, 37);
}
GST_END_TEST

GST_START_TEST (a_split_picture_returns_in_each_storage_and_with_parallax)
{
  assert_split_returns ("NV12", "storage=image", 140, 36);
  assert_split_returns ("NV12", "storage=buffer", 140, 36);
  assert_split_returns ("NV12", "parallax=true", 140, 36);
  assert_split_returns ("NV12", "! video/x-raw(memory:CLMemory) ! cldownload", 140, 36);
}
GST_END_TEST

/* @count columns of the output from @x on are an input's from @from on, @ypos rows lower. */
static void
assert_columns (const TestPicture *output, guint x, guint count, const TestPicture *input,
    guint from, gint ypos)
{
  for (gint y = 0; y < (gint) output->video.height; y++)
    for (guint i = 0; i < count; i++) {
      gboolean seen = input != NULL && y >= ypos && y - ypos < (gint) input->video.height;
      guint expected = seen ? test_picture_get (input, 0, from + i, y - ypos) : BLACK;
      guint actual = test_picture_get (output, 0, x + i, y);

      fail_unless (actual == expected, "(%u, %d) is %u, not %u", x + i, y, actual, expected);
    }
}

GST_START_TEST (the_parts_go_where_the_properties_say)
{
  static const struct {
    const char *options;
    guint width, height;
    struct {
      guint x, count, from;
      gint ypos;
    } parts[2];
  } cases[] = {
      {"", 120, 32, {{0, 64, 0, 0}, {64, 56, 0, 0}}},
      {"overlap=16", 104, 32, {{0, 56, 0, 0}, {64, 40, 16, 0}}},
      {"overlap=15", 105, 32, {{0, 49, 0, 0}, {64, 41, 15, 0}}},
      {"overlap=16 sink_0::valid-x=5 sink_0::valid-width=50 sink_1::valid-x=3 "
       "sink_1::valid-width=41",
          75, 32, {{0, 34, 5, 0}, {50, 25, 19, 0}}},
      {"overlap=16 sink_0::merge-x=30 sink_1::merge-x=7", 79, 32, {{0, 30, 0, 0}, {46, 33, 23, 0}}},
      {"overlap=16 sink_0::ypos=-3 sink_1::ypos=9", 104, 37, {{0, 48, 0, -3}, {64, 40, 16, 9}}},
      {"overlap=16 merge-x=40", 96, 32, {{0, 40, 8, 0}, {56, 40, 16, 0}}},
      {"overlap=16 merge-width=30", 118, 32, {{0, 48, 0, 0}, {78, 40, 16, 0}}},
      {"overlap=16 ! video/x-raw,width=90,height=20", 90, 20, {{0, 48, 0, 0}, {64, 26, 16, 0}}},
  };
  g_autoptr (TestPicture) left = scene_random ("NV12", 64, 32);
  g_autoptr (TestPicture) right = scene_random ("NV12", 56, 28);
  const TestPicture *inputs[] = {left, right};

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *elements = g_strconcat ("clblend " UNBLENDED " ", cases[i].options, NULL);
    g_autoptr (TestPicture) output = scene_join (elements, left, right);

    scene_assert_size (output, cases[i].width, cases[i].height);
    for (guint k = 0; k < 2; k++)
      assert_columns (output, cases[i].parts[k].x, cases[i].parts[k].count, inputs[k],
          cases[i].parts[k].from, cases[i].parts[k].ypos);
  }
}
GST_END_TEST

GST_START_TEST (what_no_input_covers_is_black)
{
  g_autoptr (TestPicture) input = scene_random ("NV12", 64, 32);
  g_autoptr (TestPicture) output = scene_join (
      "clblend overlap=16 merge-x=60 " UNBLENDED " ! video/x-raw,width=130", input, input);

  assert_columns (output, 0, 12, NULL, 0, 0);
  assert_columns (output, 12, 48, input, 0, 0);
  assert_columns (output, 124, 6, NULL, 0, 0);
}
GST_END_TEST

static guint
paint_ramp (guint component, guint x, guint y, gconstpointer start)
{
  return component == 0 ? GPOINTER_TO_UINT (start) + 2 * x : 128;
}

GST_START_TEST (global_scaling_stretches_the_whole_row)
{
  g_autoptr (TestPicture) left = scene_flat (48, 16, 0);
  g_autoptr (TestPicture) right = scene_flat (48, 16, 0);

  test_picture_paint (left, paint_ramp, GUINT_TO_POINTER (20));
  test_picture_paint (right, paint_ramp, GUINT_TO_POINTER (84));

  g_autoptr (TestPicture) output =
      scene_join ("clblend overlap=16 merge-width=96 scale-mode=global " UNBLENDED, left, right);

  /* 80 columns have become 160, so the ramp rises by one code a pixel throughout. */
  scene_assert_size (output, 160, 16);
  for (guint x = 2; x < 158; x++)
    fail_unless (ABS (test_picture_get (output, 0, x, 8) - (19.5 + x)) <= 1, "column %u", x);
}
GST_END_TEST

GST_START_TEST (levels_feather_and_exposure_each_soften_a_step)
{
  g_autoptr (TestPicture) left = scene_flat (192, 32, 100);
  g_autoptr (TestPicture) right = scene_flat (192, 32, 140);
  g_autoptr (TestPicture) cut = scene_join ("clblend overlap=128 " UNBLENDED, left, right);

  assert_equals_int (test_picture_largest_step (cut, 0, FALSE), 40);
  for (const char *const *option =
           (const char *const[]){"levels=0", "feather=64", "exposure=true", NULL};
       *option != NULL; option++) {
    g_autofree char *elements = g_strconcat ("clblend overlap=128 " UNBLENDED " ", *option, NULL);
    g_autoptr (TestPicture) output = scene_join (elements, left, right);
    guint step = test_picture_largest_step (output, 0, FALSE);

    fail_unless (step <= 2, "%s leaves %u", *option, step);
  }
}
GST_END_TEST

GST_START_TEST (the_dynamic_seam_and_each_debug_view_show_something_else)
{
  static const char *const options[] = {"seam=straight", "seam=dynamic", "debug-view=seam",
      "debug-view=difference", "debug-view=mask", "debug-view=mask debug-level=2",
      "debug-view=band", "debug-view=band debug-level=1"};
  g_autoptr (GPtrArray) outputs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) test_picture_free);
  g_autoptr (TestPicture) left = scene_flat (192, 32, 100);
  g_autoptr (TestPicture) right = scene_flat (192, 32, 104);

  /* Something that one camera alone sees, in the middle of the overlap. */
  for (guint i = 0; i < 12 * 32; i++)
    test_picture_set (right, 0, 58 + i % 12, i / 12, 200);

  for (guint i = 0; i < G_N_ELEMENTS (options); i++) {
    g_autofree char *elements =
        g_strconcat ("clblend overlap=128 levels=3 exposure=false ", options[i], NULL);

    g_ptr_array_add (outputs, scene_join (elements, left, right));
    for (guint k = 0; k < i; k++)
      fail_if (test_picture_difference (outputs->pdata[i], outputs->pdata[k]) == 0,
          "%s shows the same as %s", options[i], options[k]);
  }
}
GST_END_TEST

static double
gain_of (const GValue *gains, guint camera, guint channel)
{
  return g_value_get_double (
      gst_value_array_get_value (gst_value_array_get_value (gains, camera), channel));
}

GST_START_TEST (gains_can_be_read_while_playing)
{
  g_autoptr (TestPicture) dark = scene_flat (192, 32, 100);
  g_autoptr (TestPicture) bright = scene_flat (192, 32, 121);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, "clblend overlap=128");
  g_auto (GValue) gains = G_VALUE_INIT;

  g_object_get_property (test_pipeline_get (pipeline, "e"), "gains", &gains);
  assert_equals_int (gst_value_array_get_size (&gains), 0);

  test_picture_free (scene_step (pipeline, dark, bright, 0));
  g_object_get_property (test_pipeline_get (pipeline, "e"), "gains", &gains);
  assert_equals_int (gst_value_array_get_size (&gains), 2);

  /* Above black, the inputs are 84 and 105. */
  for (guint channel = 0; channel < 3; channel++)
    fail_unless (ABS (gain_of (&gains, 0, channel) / gain_of (&gains, 1, channel) - 1.25) < 0.03);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_split_picture_returns_in_every_format);
  tcase_add_test (tests, a_split_picture_returns_in_each_storage_and_with_parallax);
  tcase_add_test (tests, the_parts_go_where_the_properties_say);
  tcase_add_test (tests, what_no_input_covers_is_black);
  tcase_add_test (tests, global_scaling_stretches_the_whole_row);
  tcase_add_test (tests, levels_feather_and_exposure_each_soften_a_step);
  tcase_add_test (tests, the_dynamic_seam_and_each_debug_view_show_something_else);
  tcase_add_test (tests, gains_can_be_read_while_playing);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
