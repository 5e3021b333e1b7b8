/* Recordings: which frames go together, cameras that start late or end early, and seeks. */
#include "scene.h"

/* Frames @first to @end, each with 20 + its number as luma. */
static void
push_frames (TestPipeline *pipeline, guint input, guint first, guint end)
{
  for (guint frame = first; frame < end; frame++) {
    g_autoptr (TestPicture) picture = scene_flat (64, 32, 20 + frame);

    test_pipeline_push (pipeline, input, picture, frame);
  }
}

static void
expect_frame (TestPipeline *pipeline, guint frame, guint left, guint right)
{
  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  fail_if (output == NULL, "frame %u is missing", frame);
  fail_unless (ABS (GST_CLOCK_DIFF (test_pipeline_pts (pipeline), TEST_FRAME_TIME (frame))) <= 1);
  scene_assert_size (output, 112, 32);
  fail_unless (scene_left (output) == left && scene_right (output) == right,
      "frame %u shows %u and %u, not %u and %u", frame, scene_left (output), scene_right (output),
      left, right);
}

static void
end_both (TestPipeline *pipeline)
{
  test_pipeline_end (pipeline, 0);
  test_pipeline_end (pipeline, 1);
}

GST_START_TEST (a_camera_that_ends_early_is_held_briefly_and_the_other_goes_on)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);

  push_frames (pipeline, 0, 0, 3);
  push_frames (pipeline, 1, 0, 15);
  end_both (pipeline);
  for (guint frame = 0; frame < 15; frame++)
    expect_frame (pipeline, frame, frame <= 2 + HELD ? 20 + MIN (frame, 2) : BLACK, 20 + frame);
  fail_unless (test_pipeline_pull (pipeline) == NULL);
  assert_equals_uint64 (
      scene_expect_camera (pipeline, "sink_0", "ended"), TEST_FRAME_TIME (3 + HELD));
}
GST_END_TEST

GST_START_TEST (the_output_starts_with_the_first_camera_and_a_late_one_joins)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);

  push_frames (pipeline, 0, 6, 9);
  push_frames (pipeline, 1, 3, 9);
  end_both (pipeline);
  for (guint frame = 3; frame < 9; frame++)
    expect_frame (pipeline, frame, frame < 6 ? BLACK : 20 + frame, 20 + frame);
  fail_unless (test_pipeline_pull (pipeline) == NULL);
  scene_expect_camera (pipeline, "sink_0", "missing");
  scene_expect_camera (pipeline, "sink_0", "active");
}
GST_END_TEST

GST_START_TEST (empty_streams_end)
{
  for (guint frames = 0; frames <= 2; frames += 2) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);

    push_frames (pipeline, 0, 0, frames);
    end_both (pipeline);
    for (guint frame = 0; frame < frames; frame++)
      expect_frame (pipeline, frame, 20 + frame, BLACK);
    fail_unless (test_pipeline_pull (pipeline) == NULL);
  }
}
GST_END_TEST

GST_START_TEST (a_picture_is_held_briefly_through_a_hole)
{
  for (guint announced = 0; announced < 2; announced++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);

    push_frames (pipeline, 0, 0, 13);
    push_frames (pipeline, 1, 0, 1);
    expect_frame (pipeline, 0, 20, 20);
    if (announced) {
      GstEvent *gap = gst_event_new_gap (TEST_FRAME_TIME (1), TEST_FRAME_TIME (11));

      gst_event_set_gap_flags (gap, GST_GAP_FLAG_MISSING_DATA);
      gst_pad_send_event (test_pipeline_get (pipeline, "e.sink_1"), gap);
    }
    push_frames (pipeline, 1, 12, 13);
    for (guint frame = 1; frame < 12; frame++)
      expect_frame (pipeline, frame, 20 + frame, frame <= HELD ? 20 : BLACK);
    expect_frame (pipeline, 12, 32, 32);
  }
}
GST_END_TEST

GST_START_TEST (the_stream_ends_although_every_pad_repeats)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (
      2, CUT " sink_0::repeat-after-eos=true sink_1::repeat-after-eos=true");

  push_frames (pipeline, 0, 0, 1);
  push_frames (pipeline, 1, 0, 12);
  end_both (pipeline);
  for (guint frame = 0; frame < 12; frame++)
    expect_frame (pipeline, frame, 20, 20 + frame);
  fail_unless (test_pipeline_pull (pipeline) == NULL);
}
GST_END_TEST

GST_START_TEST (two_stills_give_one_frame)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT " ! videoconvert");
  g_autoptr (TestPicture) picture = scene_flat (64, 32, 90);

  for (guint input = 0; input < 2; input++) {
    GstCaps *caps = test_picture_caps (picture);
    GstBuffer *buffer = test_picture_buffer (picture, 0);

    gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
    GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
    test_pipeline_push_buffer (pipeline, input, caps, buffer);
  }
  end_both (pipeline);
  expect_frame (pipeline, 0, 90, 90);
  fail_unless (test_pipeline_pull (pipeline) == NULL);
}
GST_END_TEST

static GstClockTime
slow_time (guint frame)
{
  return gst_util_uint64_scale (frame, 1001 * GST_SECOND, 30000);
}

/* The slow camera loses a frame in 1001. CLS_TEST_FRAMES=432000 is four hours. */
GST_START_TEST (cameras_at_30_and_29_97_stay_paired_by_time)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);
  g_autoptr (TestPicture) picture = scene_flat (32, 8, 0);
  guint frames = test_count ("CLS_TEST_FRAMES", 1100), slow = 0;

  for (guint frame = 0; frame < frames; frame++) {
    test_picture_fill (picture, (guint[4]){frame % 256, 128, 128});
    test_pipeline_push (pipeline, 0, picture, frame);
    for (; slow <= frame + 1 && slow_time (slow) <= TEST_FRAME_TIME (frame + 2); slow++) {
      GstCaps *caps = test_picture_caps (picture);

      test_picture_fill (picture, (guint[4]){slow % 256, 128, 128});

      GstBuffer *buffer = test_picture_buffer (picture, 0);

      gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 30000, 1001, NULL);
      GST_BUFFER_PTS (buffer) = slow_time (slow);
      GST_BUFFER_DURATION (buffer) = slow_time (slow + 1) - slow_time (slow);
      test_pipeline_push_buffer (pipeline, 1, caps, buffer);
    }

    g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);
    guint shown = slow - (slow - scene_right (output)) % 256;

    assert_equals_int (scene_left (output), frame % 256);
    fail_unless (ABS (GST_CLOCK_DIFF (slow_time (shown), TEST_FRAME_TIME (frame))) <
                     (GstClockTimeDiff) slow_time (1),
        "frame %u is paired with %u", frame, shown);
  }
}
GST_END_TEST

/* The balls move, so each frame is another picture. */
static TestPipeline *
two_recordings (const char *element)
{
  const char *camera = "videotestsrc pattern=ball ! video/x-raw,width=64,height=48,framerate=30/1";
  TestPipeline *pipeline = test_pipeline_new (
      "%s name=e ! appsink name=out sync=false max-buffers=1 %s ! e.sink_0 %s ! e.sink_1", element,
      camera, camera);

  test_pipeline_play (pipeline);
  return pipeline;
}

static gboolean
seek (TestPipeline *pipeline, double rate, guint first, guint end)
{
  test_pipeline_settle (pipeline);
  return gst_element_seek (pipeline->pipeline, rate, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET,
      (gint64) TEST_FRAME_TIME (first), GST_SEEK_TYPE_SET, (gint64) TEST_FRAME_TIME (end));
}

GST_START_TEST (a_seek_gives_the_frames_of_that_time)
{
  g_autoptr (TestPipeline) pipeline = two_recordings (CUT);
  g_autoptr (GPtrArray) frames =
      g_ptr_array_new_with_free_func ((GDestroyNotify) test_picture_free);
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = FALSE;

  while (frames->len < 12)
    g_ptr_array_add (frames, test_pipeline_pull (pipeline));
  fail_unless (gst_element_query (pipeline->pipeline, query));
  gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  fail_unless (seekable);

  /* The second starts from the end of the stream. */
  for (guint start = 9; start > 0; start -= 3) {
    fail_unless (seek (pipeline, 1, start, start + 3));
    for (guint frame = start; frame < start + 3; frame++) {
      g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

      assert_equals_uint64 (test_pipeline_pts (pipeline), TEST_FRAME_TIME (frame));
      test_picture_assert_near (output, frames->pdata[frame], 0);
    }
    fail_unless (test_pipeline_pull (pipeline) == NULL);
  }

  fail_unless (seek (pipeline, -1, 3, 9));
  for (guint frame = 8; frame >= 3; frame--) {
    test_picture_free (test_pipeline_pull (pipeline));
    fail_unless (ABS (GST_CLOCK_DIFF (test_pipeline_pts (pipeline), TEST_FRAME_TIME (frame))) <= 1);
  }
  fail_unless (test_pipeline_pull (pipeline) == NULL);
}
GST_END_TEST

static GstPadProbeReturn
note_seek (GstPad *pad, GstPadProbeInfo *info, gpointer flags)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEEK)
    gst_event_parse_seek (info->data, NULL, NULL, flags, NULL, NULL, NULL, NULL);
  return GST_PAD_PROBE_OK;
}

/* Their key frames differ, so they would be out of step from then on. */
GST_START_TEST (no_camera_is_sent_to_a_key_frame)
{
  g_autoptr (TestPipeline) pipeline = two_recordings (CUT);
  g_autoptr (GstPad) camera = gst_pad_get_peer (test_pipeline_get (pipeline, "e.sink_1"));
  GstSeekFlags flags = GST_SEEK_FLAG_NONE;

  gst_pad_add_probe (camera, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, note_seek, &flags, NULL);
  test_pipeline_settle (pipeline);
  fail_unless (gst_element_seek_simple (pipeline->pipeline, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_AFTER, GST_SECOND));
  assert_equals_int (flags, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE);
  test_picture_free (test_pipeline_pull (pipeline));
  assert_equals_uint64 (test_pipeline_pts (pipeline), GST_SECOND);
}
GST_END_TEST

GST_START_TEST (a_seek_that_a_camera_cannot_do_leaves_the_stream_running)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, CUT);

  for (guint frame = 0; frame < 2; frame++) {
    push_frames (pipeline, 0, frame, frame + 1);
    push_frames (pipeline, 1, frame, frame + 1);
    expect_frame (pipeline, frame, 20 + frame, 20 + frame);
    fail_if (seek (pipeline, 1, 30, 60));
  }
}
GST_END_TEST

GST_START_TEST (after_a_flush_the_gains_are_right_at_once)
{
  g_autoptr (TestPicture) dark = scene_flat (192, 32, 100);
  g_autoptr (TestPicture) bright = scene_flat (192, 32, 130);
  g_autoptr (TestPicture) fresh = scene_join ("clblend overlap=128", bright, dark);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, "clblend overlap=128");
  guint32 seqnum = gst_util_seqnum_next ();

  test_picture_free (scene_step (pipeline, dark, bright, 0));
  test_pipeline_settle (pipeline);
  for (guint i = 0; i < 4; i++) {
    GstEvent *event = i < 2 ? gst_event_new_flush_start () : gst_event_new_flush_stop (TRUE);

    gst_event_set_seqnum (event, seqnum);
    gst_element_send_event (test_pipeline_get (pipeline, i % 2 == 0 ? "in0" : "in1"), event);
  }

  g_autoptr (TestPicture) output = scene_step (pipeline, bright, dark, 0);

  test_picture_assert_near (output, fresh, 0);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_camera_that_ends_early_is_held_briefly_and_the_other_goes_on);
  tcase_add_test (tests, the_output_starts_with_the_first_camera_and_a_late_one_joins);
  tcase_add_test (tests, empty_streams_end);
  tcase_add_test (tests, a_picture_is_held_briefly_through_a_hole);
  tcase_add_test (tests, the_stream_ends_although_every_pad_repeats);
  tcase_add_test (tests, two_stills_give_one_frame);
  tcase_add_test (tests, cameras_at_30_and_29_97_stay_paired_by_time);
  tcase_add_test (tests, a_seek_gives_the_frames_of_that_time);
  tcase_add_test (tests, no_camera_is_sent_to_a_key_frame);
  tcase_add_test (tests, a_seek_that_a_camera_cannot_do_leaves_the_stream_running);
  tcase_add_test (tests, after_a_flush_the_gains_are_right_at_once);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
