#include "pyramid-reference.h"
#include "support.h"

#include <gst/app/app.h>

#define SOURCE "appsrc name=in0 format=time"
#define SINK "appsink name=out sync=false async=false"
#define CONSTANT "clpyramid name=e border=constant border-value=40"

static const ClsPyramidParams constant = {.border = CLS_BORDER_CONSTANT, .border_value = 40};

static TestPicture *
push_random (TestPipeline *p, guint width, guint height, guint frame)
{
  ClsVideo video = test_video ("NV12", width, height);
  TestPicture *picture = test_picture_new_random (&video);

  test_pipeline_play (p);
  test_pipeline_push (p, 0, picture, frame);
  return picture;
}

static void
assert_level (
    const TestPicture *actual, const TestPicture *base, const ClsPyramidParams *params, guint level)
{
  g_autoptr (TestPicture) expected =
      test_picture_crop (base, 0, 0, base->video.width, base->video.height);

  for (guint i = 1; i <= level; i++) {
    g_autoptr (TestPicture) before = expected;
    ClsVideo video = cls_pyramid_level (&base->video, params->scale, i);

    expected = pyramid_reference (before, &video, params);
  }
  test_picture_assert_near (actual, expected, params->scale == CLS_PYRAMID_ORB);
}

static void
assert_next (TestPipeline *p, guint frame, const ClsPyramidParams *params, guint level)
{
  g_autoptr (TestPicture) in = push_random (p, 77 + frame / 2, 21, frame);
  g_autoptr (TestPicture) out = test_pipeline_pull (p);

  assert_level (out, in, params, level);
  fail_unless_equals_uint64 (test_pipeline_pts (p), TEST_FRAME_TIME (frame));
}

static void
assert_sink_has (GstElement *sink, const TestPicture *in, guint level)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (GST_APP_SINK (sink));
  g_autoptr (TestPicture) out = test_picture_from_sample (sample);

  assert_level (out, in, &constant, level);
}

GST_START_TEST (each_pad_gives_its_level)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (SOURCE
      " ! %s" CONSTANT " e.src_3 ! " SINK " e.src_0 ! appsink name=zero sync=false async=false"
      " e.src_1 ! cldownload ! appsink name=one sync=false async=false",
      __i__ ? "clupload ! " : "");

  for (guint frame = 0; frame < 3; frame++) {
    g_autoptr (TestPicture) in = push_random (p, 131 - 30 * frame, 45, frame);
    g_autoptr (TestPicture) out = test_pipeline_pull (p);

    assert_level (out, in, &constant, 3);
    assert_sink_has (test_pipeline_get (p, "zero"), in, 0);
    assert_sink_has (test_pipeline_get (p, "one"), in, 1);
  }
  test_pipeline_end (p, 0);
  fail_unless (test_pipeline_pull (p) == NULL);
}
GST_END_TEST

GST_START_TEST (properties_change_while_playing)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (SOURCE " ! " CONSTANT " e.src_1 ! " SINK);
  ClsPyramidParams params = constant;

  assert_next (p, 0, &params, 1);
  params.border_value = 200;
  g_object_set (test_pipeline_get (p, "e"), "border-value", 200, NULL);
  assert_next (p, 2, &params, 1);
  params = (ClsPyramidParams){.scale = CLS_PYRAMID_ORB};
  g_object_set (test_pipeline_get (p, "e"), "scale", params.scale, "border", params.border, NULL);
  assert_next (p, 3, &params, 1);
}
GST_END_TEST

GST_START_TEST (pads_come_and_go_while_playing)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (
      SOURCE " ! " CONSTANT " e.src_2 ! " SINK " appsink name=late sync=false async=false");
  GstElement *element = test_pipeline_get (p, "e");

  assert_next (p, 0, &constant, 2);

  g_autoptr (GstPad) pad = gst_element_request_pad_simple (element, "src_1");

  assert_next (p, 1, &constant, 2);
  fail_unless_equals_int (gst_pad_link (pad, test_pipeline_get (p, "late.sink")), GST_PAD_LINK_OK);

  g_autoptr (TestPicture) in = push_random (p, 77, 21, 2);

  test_picture_free (test_pipeline_pull (p));
  /* The frame before may just have reached the new link. */
  for (GstClockTime pts = 0; pts != TEST_FRAME_TIME (2);) {
    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (test_pipeline_get (p, "late"));
    g_autoptr (TestPicture) out = test_picture_from_sample (sample);

    pts = GST_BUFFER_PTS (gst_sample_get_buffer (sample));
    if (pts == TEST_FRAME_TIME (2))
      assert_level (out, in, &constant, 1);
  }
  gst_element_release_request_pad (element, pad);
  assert_next (p, 3, &constant, 2);
}
GST_END_TEST

GST_START_TEST (a_branch_that_ends_leaves_the_others_running)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (
      SOURCE " ! " CONSTANT " e.src_1 ! " SINK " e.src_2 ! fakesink num-buffers=1 async=false");

  for (guint frame = 0; frame < 4; frame++)
    assert_next (p, frame, &constant, 1);
}
GST_END_TEST

GST_START_TEST (a_seek_reaches_the_source)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (
      "videotestsrc num-buffers=90 ! video/x-raw,format=NV12,width=64,height=48,framerate=30/1 "
      "! " CONSTANT " e.src_1 ! queue max-size-buffers=1 ! " SINK
      " max-buffers=1 e.src_2 ! queue ! fakesink async=false");

  test_pipeline_play (p);
  test_picture_free (test_pipeline_pull (p));
  test_pipeline_settle (p);
  fail_unless (gst_element_seek_simple (
      test_pipeline_get (p, "out"), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 10 * GST_SECOND));
  test_picture_free (test_pipeline_pull (p));
  fail_unless_equals_uint64 (test_pipeline_pts (p), 10 * GST_SECOND);
}
GST_END_TEST

GST_START_TEST (pads_are_named_by_level)
{
  g_autoptr (GstElement) e = gst_object_ref_sink (gst_element_factory_make ("clpyramid", NULL));
  g_autoptr (GstPad) zero = gst_element_request_pad_simple (e, "src_0");
  g_autoptr (GstPad) last = gst_element_request_pad_simple (e, "src_63");
  g_autoptr (GstPad) next = gst_element_request_pad_simple (e, "src_%u");

  fail_unless (zero != NULL && last != NULL);
  fail_unless_equals_string (GST_PAD_NAME (next), "src_1");
  fail_unless (gst_element_request_pad_simple (e, "src_64") == NULL);
}
GST_END_TEST

GST_START_TEST (faults_are_named)
{
  static const char *const cases[][2] = {
      {"border=constant border-value=300 e.src_1", "border-value 300"},
      {"e.src_1 ! video/x-raw,width=50", "src_1 gives 32x24 NV12"},
  };
  g_autoptr (TestPipeline) p =
      test_pipeline_new (SOURCE " ! clpyramid name=e %s ! " SINK, cases[__i__][0]);

  test_picture_free (push_random (p, 64, 48, 0));
  test_pipeline_expect_error (p, cases[__i__][1]);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, each_pad_gives_its_level, 0, 2);
  tcase_add_test (tests, properties_change_while_playing);
  tcase_add_test (tests, pads_come_and_go_while_playing);
  tcase_add_test (tests, a_branch_that_ends_leaves_the_others_running);
  tcase_add_test (tests, a_seek_reaches_the_source);
  tcase_add_test (tests, pads_are_named_by_level);
  tcase_add_loop_test (tests, faults_are_named, 0, 2);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
