/* Properties, sizes and pads that change while playing. */
#include "scene.h"

#include <gst/controller/controller.h>

static void
expect_step (TestPipeline *pipeline, guint frame, guint input_width, guint width, guint height)
{
  g_autoptr (TestPicture) left = scene_flat (input_width, 32, 20 + frame);
  g_autoptr (TestPicture) right = scene_flat (64, 32, 120 + frame);

  test_pipeline_push (pipeline, 0, left, frame);
  test_pipeline_push (pipeline, 1, right, frame);

  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  scene_assert_size (output, width, height);
  assert_equals_uint64 (test_pipeline_pts (pipeline), TEST_FRAME_TIME (frame));
  assert_equals_int (scene_left (output), 20 + frame);
  assert_equals_int (scene_right (output), 120 + frame);
}

GST_START_TEST (a_property_applies_from_the_next_frame)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  GObject *element = test_pipeline_get (pipeline, "e");

  expect_step (pipeline, 0, 64, 112, 32);
  g_object_set (element, "overlap", 24, NULL);
  expect_step (pipeline, 1, 64, 104, 32);
  gst_child_proxy_set (GST_CHILD_PROXY (element), "sink_1::ypos", 4, NULL);
  expect_step (pipeline, 2, 64, 104, 36);
}
GST_END_TEST

/* g_object_set() with several properties freezes the element in the same way. */
GST_START_TEST (no_frame_sees_half_a_change)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  GObject *element = test_pipeline_get (pipeline, "e");

  expect_step (pipeline, 0, 64, 112, 32);
  g_object_freeze_notify (element);
  g_object_set (element, "overlap", 24, NULL);
  expect_step (pipeline, 1, 64, 112, 32);
  g_object_set (element, "merge-width", 40, NULL);
  g_object_thaw_notify (element);
  expect_step (pipeline, 2, 64, 120, 32);
}
GST_END_TEST

static void
read_overlap (GObject *element, GParamSpec *pspec, gpointer overlap)
{
  g_object_get (element, "overlap", overlap, NULL);
}

GST_START_TEST (a_change_that_cannot_be_met_is_taken_back)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  GObject *element = test_pipeline_get (pipeline, "e");
  gint overlap = 0;

  expect_step (pipeline, 0, 64, 112, 32);
  g_signal_connect (element, "notify::overlap", G_CALLBACK (read_overlap), &overlap);
  g_object_set (element, "overlap", 5000, NULL);
  assert_equals_int (overlap, 5000);
  expect_step (pipeline, 1, 64, 112, 32);
  test_pipeline_expect_warning (pipeline, "overlap 5000 is wider than sink_0");
  assert_equals_int (overlap, 16);

  g_object_set (test_pipeline_get (pipeline, "e.sink_1"), "valid-x", 900, NULL);
  expect_step (pipeline, 2, 64, 112, 32);
  test_pipeline_expect_warning (pipeline, "valid-x 900");

  g_object_set (element, "merge-width", 20, NULL);
  expect_step (pipeline, 3, 64, 116, 32);
}
GST_END_TEST

static void
count_plans (GstDebugCategory *category, GstDebugLevel level, const char *file,
    const char *function, gint line, GObject *object, GstDebugMessage *message, gpointer count)
{
  if (g_str_has_prefix (gst_debug_message_get (message), "planning for"))
    g_atomic_int_inc ((gint *) count);
}

GST_START_TEST (a_plan_is_made_only_when_something_differs)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  GObject *element = test_pipeline_get (pipeline, "e");
  gint plans = 0;

  expect_step (pipeline, 0, 64, 112, 32);
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_plans, &plans, NULL);
  gst_debug_set_threshold_for_name ("clstitch", GST_LEVEL_INFO);

  g_object_set (element, "overlap", 16, "feather", 9, NULL);
  g_object_set (element, "feather", 0, NULL);
  gst_pad_send_event (test_pipeline_get (pipeline, "e.src"), gst_event_new_reconfigure ());
  expect_step (pipeline, 1, 64, 112, 32);
  assert_equals_int (g_atomic_int_get (&plans), 0);

  g_object_set (element, "overlap", 18, "feather", 2, NULL);
  expect_step (pipeline, 2, 64, 110, 32);
  assert_equals_int (g_atomic_int_get (&plans), 1);

  gst_debug_unset_threshold_for_name ("clstitch");
  gst_debug_remove_log_function (count_plans);
  gst_debug_add_log_function (gst_debug_log_default, NULL, NULL);
}
GST_END_TEST

static void
control (gpointer object, const char *property, double start, double per_frame)
{
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  for (guint frame = 0; frame < 4; frame++)
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source),
        TEST_FRAME_TIME (frame), start + per_frame * frame);
  gst_object_add_control_binding (
      object, gst_direct_control_binding_new_absolute (object, property, source));
}

GST_START_TEST (controllers_drive_the_element_and_its_pads)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);

  control (test_pipeline_get (pipeline, "e"), "overlap", 20, 4);
  control (test_pipeline_get (pipeline, "e.sink_1"), "ypos", 2, 2);
  for (guint frame = 0; frame < 4; frame++)
    expect_step (pipeline, frame, 64, 108 - 4 * frame, 34 + 2 * frame);
}
GST_END_TEST

GST_START_TEST (an_input_changes_size_with_or_without_the_output)
{
  static const guint widths[] = {64, 80, 80, 48, 64};

  for (guint fixed = 0; fixed < 2; fixed++) {
    g_autoptr (TestPipeline) pipeline =
        test_pipeline_new_joining (2, CUT " %s", fixed ? "merge-x=32" : "");

    for (guint frame = 0; frame < G_N_ELEMENTS (widths); frame++)
      expect_step (pipeline, frame, widths[frame], fixed ? 96 : widths[frame] + 48, 32);
  }
}
GST_END_TEST

GST_START_TEST (an_input_that_shrinks_below_the_overlap_is_an_error)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  g_autoptr (TestPicture) narrow = scene_flat (8, 32, 100);

  expect_step (pipeline, 0, 64, 112, 32);
  for (guint i = 0; i < 4; i++)
    test_pipeline_push (pipeline, i % 2, narrow, 1 + i / 2);
  test_pipeline_expect_error (pipeline, "overlap 16 is wider than sink_0 (8 px)");
}
GST_END_TEST

static void
add_camera (TestPipeline *pipeline, const char *name)
{
  GstElement *source =
      gst_element_factory_make_full ("appsrc", "name", name, "format", GST_FORMAT_TIME, NULL);

  gst_bin_add (GST_BIN (pipeline->pipeline), source);
  fail_unless (gst_element_link (source, test_pipeline_get (pipeline, "e")));
  gst_element_sync_state_with_parent (source);
}

GST_START_TEST (pads_are_released_and_added)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  g_autoptr (TestPicture) right = scene_flat (64, 32, 121);

  expect_step (pipeline, 0, 80, 128, 32);
  scene_remove_camera (pipeline, "in0", "e.sink_0");
  test_pipeline_push (pipeline, 1, right, 1);

  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  scene_assert_size (output, 128, 32);
  assert_equals_int (scene_left (output), BLACK);
  assert_equals_int (scene_right (output), 121);

  add_camera (pipeline, "in0");
  expect_step (pipeline, 2, 48, 96, 32);

  /* Time goes on even after a spell without any pad. */
  scene_remove_camera (pipeline, "in0", "e.sink_0");
  scene_remove_camera (pipeline, "in1", "e.sink_1");
  add_camera (pipeline, "in0");
  add_camera (pipeline, "in1");
  expect_step (pipeline, 3, 48, 96, 32);
}
GST_END_TEST

/* As gst-launch-1.0 does after a decodebin. */
GST_START_TEST (the_first_frame_waits_for_a_pad_that_is_requested_late)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (1, CUT);
  g_autoptr (TestPicture) picture = scene_flat (64, 32, 77);

  test_pipeline_push (pipeline, 0, picture, 0);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  add_camera (pipeline, "in1");
  test_pipeline_push (pipeline, 1, picture, 0);

  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  assert_equals_int (scene_left (output), 77);
  assert_equals_int (scene_right (output), 77);
}
GST_END_TEST

GST_START_TEST (a_restart_forgets_the_caps_and_the_error_before_it)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  g_autoptr (TestPicture) narrow = scene_flat (8, 32, 100);

  test_pipeline_push (pipeline, 0, narrow, 0);
  test_pipeline_push (pipeline, 1, narrow, 0);
  test_pipeline_expect_error (pipeline, "overlap 16");

  /* In 1.22, appsink would stay at its end. */
  gst_pad_send_event (test_pipeline_get (pipeline, "out.sink"), gst_event_new_flush_start ());
  gst_pad_send_event (test_pipeline_get (pipeline, "out.sink"), gst_event_new_flush_stop (TRUE));

  for (guint width = 64; width <= 96; width += 32) {
    gst_element_set_state (pipeline->pipeline, GST_STATE_READY);
    test_pipeline_play (pipeline);
    expect_step (pipeline, 0, width, width + 48, 32);

    /* New caps, whose first frame never comes. */
    g_autoptr (GstCaps) caps = test_picture_caps (narrow);

    gst_pad_send_event (test_pipeline_get (pipeline, "e.sink_0"), gst_event_new_caps (caps));
    scene_drain (test_pipeline_get (pipeline, "e.sink_0"));
  }
}
GST_END_TEST

GST_START_TEST (many_instances_run_side_by_side)
{
  g_autoptr (GPtrArray) pipelines =
      g_ptr_array_new_with_free_func ((GDestroyNotify) test_pipeline_free);
  g_autoptr (TestPicture) whole = scene_random ("NV12", 128, 32);

  for (guint i = 0; i < 8; i++) {
    guint overlap = 32 + 2 * i;
    g_autoptr (TestPicture) left = test_picture_crop (whole, 0, 0, 48 + overlap, 32);
    g_autoptr (TestPicture) right = test_picture_crop (whole, 48, 0, 80, 32);

    g_ptr_array_add (pipelines, test_pipeline_new_joining (2, "clblend overlap=%u", overlap));
    for (guint k = 0; k < 20; k++)
      test_pipeline_push (pipelines->pdata[i], k % 2, k % 2 == 0 ? left : right, k / 2);
  }
  for (guint i = 0; i < 80; i++) {
    g_autoptr (TestPicture) output = test_pipeline_pull (pipelines->pdata[i % 8]);

    test_picture_assert_near (output, whole, 0);
  }
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_property_applies_from_the_next_frame);
  tcase_add_test (tests, no_frame_sees_half_a_change);
  tcase_add_test (tests, a_change_that_cannot_be_met_is_taken_back);
  tcase_add_test (tests, a_plan_is_made_only_when_something_differs);
  tcase_add_test (tests, controllers_drive_the_element_and_its_pads);
  tcase_add_test (tests, an_input_changes_size_with_or_without_the_output);
  tcase_add_test (tests, an_input_that_shrinks_below_the_overlap_is_an_error);
  tcase_add_test (tests, pads_are_released_and_added);
  tcase_add_test (tests, the_first_frame_waits_for_a_pad_that_is_requested_late);
  tcase_add_test (tests, a_restart_forgets_the_caps_and_the_error_before_it);
  tcase_add_test (tests, many_instances_run_side_by_side);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
