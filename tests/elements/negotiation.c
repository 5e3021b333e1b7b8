/* The output's caps, and what is refused, through clblend. */
#include "scene.h"

#define PQ "format=P010_10LE,colorimetry=bt2100-pq"

/* Two grey cameras, in NV12 at 64x48 unless their caps say otherwise. */
static TestPipeline *
two_cameras (const char *left, const char *right, const char *elements)
{
  const char *camera = "videotestsrc num-buffers=3 pattern=solid-color foreground-color=0xff808080";

  return test_pipeline_new ("%s ! appsink name=out sync=false "
                            "%s ! video/x-raw,format=NV12,width=64,height=48,%s ! e.sink_0 "
                            "%s ! video/x-raw,format=NV12,width=64,height=48,%s ! e.sink_1",
      elements, camera, left, camera, right);
}

GST_START_TEST (the_output_follows_sink_0_and_the_deepest_input)
{
  static const struct {
    const char *left, *right, *downstream, *expected;
  } cases[] = {
      {"framerate=30/1", "framerate=25/1", "", "format=NV12,framerate=30/1"},
      {"framerate=30000/1001", "framerate=60/1", "", "framerate=60/1"},
      {"framerate=0/1", "framerate=0/1", "", "framerate=25/1"},
      {"format=NV12", "format=NV12", ",framerate=10/1", "framerate=10/1"},
      {"format=I420", "format=NV12", "", "format=I420"},
      {"format=NV12", "format=P010_10LE", "", "format=P010_10LE"},
      {"format=GRAY8", "format=NV12", "", "format=NV12"},
      {"format=NV12", "format=NV12", ",format={RGBx,GRAY8,I420}", "format=I420"},
      {"format=YUY2", "format=YUY2", ",format={NV12,UYVY}", "format=UYVY"},
      {"format=P010_10LE", "format=P010_10LE", ",format={NV12,I420_10LE}", "format=I420_10LE"},
      {"colorimetry=bt709,chroma-site=mpeg2", "colorimetry=bt601", "",
          "colorimetry=bt709,chroma-site=mpeg2"},
      {"format=NV12", "format=NV12", ",colorimetry=bt709", "colorimetry=bt709"},
      {"colorimetry=bt601", "colorimetry=bt601", ",format=GRAY8", "colorimetry=(string)1:4:16:4"},
      {"format=RGBx,colorimetry=(string)1:1:14:7", "format=RGBx,colorimetry=(string)1:1:14:7",
          ",format=P010_10LE", PQ},
      {"pixel-aspect-ratio=4/3", "pixel-aspect-ratio=4/3", "", "pixel-aspect-ratio=4/3"},
      {PQ ",content-light-level=(string)1000:400", PQ, "",
          PQ ",content-light-level=(string)1000:400"},
      {PQ ",mastering-display-info=(string)1:2:3:4:5:6:7:8:10000:1", PQ, "",
          "mastering-display-info=(string)1:2:3:4:5:6:7:8:10000:1"},
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *elements =
        g_strconcat (CUT " name=e ! video/x-raw", cases[i].downstream, NULL);
    g_autofree char *text = g_strconcat ("video/x-raw,", cases[i].expected, NULL);
    g_autoptr (GstStructure) expected = gst_structure_new_from_string (text);
    g_autoptr (TestPipeline) pipeline = two_cameras (cases[i].left, cases[i].right, elements);

    test_pipeline_play (pipeline);
    test_picture_free (test_pipeline_pull (pipeline));

    g_autofree char *actual = gst_structure_to_string (test_pipeline_caps (pipeline));

    fail_unless (gst_structure_is_subset (test_pipeline_caps (pipeline), expected), "%s is not %s",
        actual, text);
  }
}
GST_END_TEST

GST_START_TEST (inputs_in_other_codings_are_converted)
{
  ClsVideo video = test_video ("NV12", 64, 32);
  g_autoptr (TestPicture) left = scene_flat (64, 32, 126);
  g_autoptr (TestPicture) expected = scene_flat (112, 32, 126);

  /* 128 of 255 is 126 in studio range. */
  video.full_range = TRUE;
  for (const char *const *format = (const char *const[]){"NV12", "YUY2", "BGRx", NULL};
       *format != NULL; format++) {
    video.format = cls_format_find (*format);

    g_autoptr (TestPicture) right = test_picture_new (&video);

    test_picture_fill (right, (guint[4]){128, 128, 128, 255});

    g_autoptr (TestPicture) output = scene_join (CUT, left, right);

    test_picture_assert_near (output, expected, 0);
  }
}
GST_END_TEST

GST_START_TEST (transparency_counts_although_the_output_has_no_alpha)
{
  const ClsVideo video = test_video ("RGBA", 64, 32);
  g_autoptr (TestPicture) left = test_picture_new (&video), rgb = test_picture_new (&video);
  g_autoptr (TestPicture) yuv = scene_flat (64, 32, 126), expected = scene_flat (112, 32, 126);

  test_picture_fill (left, (guint[4]){128, 128, 128, 255});
  test_picture_fill (rgb, (guint[4]){128, 128, 128, 255});
  /* Clear red, on the left camera's side of the seam. */
  test_picture_set (left, 0, 50, 10, 255);
  test_picture_set (left, 3, 50, 10, 0);

  for (guint i = 0; i < 2; i++) {
    g_autoptr (TestPicture) output =
        scene_join (CUT " ! video/x-raw,format=NV12", left, i ? yuv : rgb);

    test_picture_assert_near (output, expected, 0);
  }
}
GST_END_TEST

GST_START_TEST (bits_that_alpha_costs_get_a_warning)
{
  g_autoptr (TestPipeline) pipeline =
      two_cameras ("format=RGBA", "format=P010_10LE", CUT " name=e");

  test_pipeline_play (pipeline);
  test_pipeline_expect_warning (pipeline, "blended in 8 bits");
}
GST_END_TEST

GST_START_TEST (each_input_may_be_in_either_memory)
{
  g_autoptr (TestPicture) left = scene_flat (64, 32, 60);
  g_autoptr (TestPicture) right = scene_flat (64, 32, 200);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "appsrc name=in1 format=time ! clupload ! video/x-raw(memory:CLMemory) ! e.sink_1 "
      "appsrc name=in0 format=time ! e.sink_0 " CUT " name=e ! appsink name=out sync=false");

  test_pipeline_play (pipeline);

  g_autoptr (TestPicture) output = scene_step (pipeline, left, right, 0);

  /* sink_1 was requested first, and still is the right. */
  assert_equals_int (scene_left (output), 60);
  assert_equals_int (scene_right (output), 200);
  fail_if (gst_caps_features_contains (
      gst_caps_get_features (gst_sample_get_caps (pipeline->sample), 0), "memory:CLMemory"));
}
GST_END_TEST

GST_START_TEST (what_cannot_be_done_ends_in_one_error)
{
  static const struct {
    const char *left, *right, *options, *message;
  } cases[] = {
      {"format=NV12", "format=NV12", "overlap=5000", "overlap 5000 is wider than sink_0 (64 px)"},
      {"format=NV12", "format=NV12", "overlap=40 sink_1::valid-width=30",
          "wider than the valid area of sink_1 (30 px)"},
      {"format=NV12", "format=NV12", "sink_1::valid-x=64", "valid-x 64 lies outside sink_1"},
      {"format=NV12", "format=NV12", "sink_0::valid-x=8 sink_0::valid-width=60",
          "valid-width 60 from valid-x 8"},
      {"format=NV12", "format=NV12", "overlap=16 sink_0::merge-x=50", "use 0 to 48"},
      {"format=NV12", "format=NV12", "merge-width=8", "merge-width 8"},
      {"format=NV12", "format=NV12", "sink_0::ypos=-48 sink_1::ypos=-99", "above the output"},
      {"format=NV12", "format=NV12", "merge-x=32768", "past the limit of 32768"},
      {"pixel-aspect-ratio=1/1", "pixel-aspect-ratio=4/3", "", "and sink_1 has 4/3"},
      {"format=NV12", PQ, "", "transfer function SDR, and sink_1 has PQ"},
      {PQ, PQ, "! video/x-raw,colorimetry=bt709", "downstream asks for SDR"},
      {"format=NV12", "format=NV12", "! video/x-raw,width=[1,100]", "the output is 128x48"},
      {"format=NV12", "format=NV12", "! video/x-raw,pixel-aspect-ratio=2/1", "aspect ratio 1/1"},
      {"format=NV12", "format=NV12", "! video/x-raw,framerate=0/1", "steady frame rate"},
      {"format=NV12", "format=NV12", "device=no-such-device", "no-such-device"},
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *elements = g_strconcat ("clblend name=e ", cases[i].options, NULL);
    g_autoptr (TestPipeline) pipeline = two_cameras (cases[i].left, cases[i].right, elements);

    test_pipeline_expect_error (pipeline, cases[i].message);
  }
}
GST_END_TEST

GST_START_TEST (a_stream_that_cannot_be_joined_is_named)
{
  enum { INTERLACED, FLAGGED, UNTIMED, NO_CAPS, SHORT, HUGE, N_FAULTS };
  static const char *const messages[] = {"sink_1 is interlaced", "sink_1 is interlaced",
      "sink_1 gets frames without timestamps", "sink_1 gets frames without caps",
      "sink_1: ", "40000"};
  g_autoptr (TestPicture) picture = scene_flat (64, 32, 100);

  for (guint fault = 0; fault < N_FAULTS; fault++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
    GstCaps *caps = fault == NO_CAPS ? NULL : test_picture_caps (picture);
    GstBuffer *buffer = test_picture_buffer (picture, 0);

    if (fault == INTERLACED || fault == FLAGGED)
      gst_caps_set_simple (
          caps, "interlace-mode", G_TYPE_STRING, fault == FLAGGED ? "mixed" : "interleaved", NULL);
    if (fault == FLAGGED)
      GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    if (fault == UNTIMED)
      GST_BUFFER_PTS (buffer) = GST_CLOCK_TIME_NONE;
    if (fault == SHORT)
      gst_buffer_set_size (buffer, 100);
    if (fault == HUGE)
      gst_caps_set_simple (caps, "width", G_TYPE_INT, 40000, NULL);

    test_pipeline_push (pipeline, 0, picture, 0);
    test_pipeline_push_buffer (pipeline, 1, caps, buffer);
    test_pipeline_expect_error (pipeline, messages[fault]);
  }
}
GST_END_TEST

GST_START_TEST (a_stream_in_bytes_is_named)
{
  g_autoptr (TestPicture) picture = scene_flat (64, 32, 100);
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new ("appsrc name=in0 ! clblend name=e ! fakesink");

  test_pipeline_play (pipeline);
  test_pipeline_push (pipeline, 0, picture, 0);
  test_pipeline_expect_error (pipeline, "format=time");
}
GST_END_TEST

GST_START_TEST (progressive_frames_of_a_mixed_stream_are_taken)
{
  g_autoptr (TestPicture) picture = scene_flat (64, 32, 100);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  GstCaps *caps = test_picture_caps (picture);

  gst_caps_set_simple (caps, "interlace-mode", G_TYPE_STRING, "mixed", NULL);
  test_pipeline_push (pipeline, 0, picture, 0);
  test_pipeline_push_buffer (pipeline, 1, caps, test_picture_buffer (picture, 0));

  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  assert_equals_int (scene_right (output), 100);
}
GST_END_TEST

GST_START_TEST (pads_have_the_lowest_free_number_up_to_the_limit)
{
  g_autoptr (GstElement) element = gst_object_ref_sink (gst_element_factory_make ("clblend", NULL));
  g_autoptr (GstPad) right = gst_element_request_pad_simple (element, "sink_1");
  g_autoptr (GstPad) left = gst_element_request_pad_simple (element, "sink_%u");

  assert_equals_string (GST_PAD_NAME (left), "sink_0");
  fail_unless (gst_element_request_pad_simple (element, "sink_%u") == NULL);
  fail_unless (gst_element_request_pad_simple (element, "sink_2") == NULL);
  assert_equals_int (gst_child_proxy_get_children_count (GST_CHILD_PROXY (element)), 2);
  gst_element_release_request_pad (element, right);
  assert_equals_int (gst_child_proxy_get_children_count (GST_CHILD_PROXY (element)), 1);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_output_follows_sink_0_and_the_deepest_input);
  tcase_add_test (tests, inputs_in_other_codings_are_converted);
  tcase_add_test (tests, transparency_counts_although_the_output_has_no_alpha);
  tcase_add_test (tests, bits_that_alpha_costs_get_a_warning);
  tcase_add_test (tests, each_input_may_be_in_either_memory);
  tcase_add_test (tests, what_cannot_be_done_ends_in_one_error);
  tcase_add_test (tests, a_stream_that_cannot_be_joined_is_named);
  tcase_add_test (tests, a_stream_in_bytes_is_named);
  tcase_add_test (tests, progressive_frames_of_a_mixed_stream_are_taken);
  tcase_add_test (tests, pads_have_the_lowest_free_number_up_to_the_limit);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
