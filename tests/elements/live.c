/* Live cameras. But for the last two tests, the clock moves only when the test says so. */
#include "scene.h"

#include <gst/base/gstaggregator.h>
#include <gst/check/gstharness.h>

#define CAMERA_LATENCY (10 * GST_MSECOND)
#define LATENCY (CAMERA_LATENCY + GST_SECOND / 60)

typedef struct {
  TestPipeline *pipeline;
  GstHarness *cameras[2]; /* the first has the output too */
} Live;

static void
add_camera (Live *live, guint input)
{
  g_autoptr (TestPicture) picture = scene_flat (64, 32, 0);

  live->cameras[input] = gst_harness_new_with_element (
      test_pipeline_get (live->pipeline, "e"), input ? "sink_1" : "sink_0", input ? NULL : "src");
  gst_harness_set_upstream_latency (live->cameras[input], CAMERA_LATENCY);
  gst_harness_set_src_caps (live->cameras[input], test_picture_caps (picture));
  gst_harness_use_testclock (live->cameras[0]);
}

/* The pipeline stays in NULL, and only collects the messages. */
static Live
live_new (guint n_cameras)
{
  Live live = {.pipeline = test_pipeline_new (CUT " name=e identity name=unconnected")};

  for (guint i = 0; i < n_cameras; i++)
    add_camera (&live, i);
  return live;
}

static void
live_clear (Live *live)
{
  g_clear_pointer (&live->cameras[1], gst_harness_teardown);
  gst_harness_teardown (live->cameras[0]);
  gst_element_set_state (test_pipeline_get (live->pipeline, "e"), GST_STATE_NULL);
  test_pipeline_free (live->pipeline);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Live, live_clear)

static void
push (Live *live, guint input, guint frame)
{
  g_autoptr (TestPicture) picture = scene_flat (64, 32, 20 + frame);

  assert_equals_int (
      gst_harness_push (live->cameras[input], test_picture_buffer (picture, frame)), GST_FLOW_OK);
}

static void
expect_frame (Live *live, guint frame, guint right)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (live->cameras[0]);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (live->cameras[0]->sinkpad);
  g_autoptr (TestPicture) output = test_picture_from_buffer (buffer, caps);

  assert_equals_uint64 (GST_BUFFER_PTS (buffer), TEST_FRAME_TIME (frame));
  assert_equals_int (scene_left (output), 20 + frame);
  assert_equals_int (scene_right (output), right);
}

/* No time passes. */
static void
step_both (Live *live, guint frame)
{
  push (live, 0, frame);
  push (live, 1, frame);
  expect_frame (live, frame, 20 + frame);
}

/* The frame comes when its latency is up, and no later. */
static void
step_left (Live *live, guint frame, guint right)
{
  g_autoptr (GstClock) clock = GST_CLOCK (gst_harness_get_testclock (live->cameras[0]));

  push (live, 0, frame);
  gst_test_clock_wait_for_next_pending_id (GST_TEST_CLOCK (clock), NULL);
  while (gst_harness_buffers_in_queue (live->cameras[0]) == 0) {
    GstClockID next = gst_test_clock_process_next_clock_id (GST_TEST_CLOCK (clock));

    gst_test_clock_set_time (GST_TEST_CLOCK (clock), TEST_FRAME_TIME (frame) + LATENCY);
    g_clear_pointer (&next, gst_clock_id_unref);
    g_usleep (500);
  }
  expect_frame (live, frame, right);
}

GST_START_TEST (the_latency_is_half_a_frame_and_the_latency_property)
{
  g_auto (Live) live = live_new (2);

  step_both (&live, 0);
  assert_equals_uint64 (gst_harness_query_latency (live.cameras[0]), LATENCY);
  g_object_set (live.cameras[0]->element, "latency", 50 * GST_MSECOND, NULL);
  assert_equals_uint64 (gst_harness_query_latency (live.cameras[0]), LATENCY + 50 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (a_camera_that_stalls_is_held_briefly_and_comes_back)
{
  g_auto (Live) live = live_new (2);

  step_both (&live, 0);
  for (guint frame = 1; frame < 12; frame++)
    step_left (&live, frame, frame <= HELD ? 20 : BLACK);
  assert_equals_uint64 (
      scene_expect_camera (live.pipeline, "sink_1", "missing"), TEST_FRAME_TIME (HELD + 1));

  /* What was stuck on the way is too old to be shown. */
  push (&live, 1, 1);
  push (&live, 1, 2);
  scene_drain (test_pipeline_get (live.pipeline, "e.sink_1"));
  step_both (&live, 12);
  scene_expect_camera (live.pipeline, "sink_1", "active");

  /* A dropped frame is not worth a message. */
  step_left (&live, 13, 32);
  step_both (&live, 14);
  assert_equals_int (g_async_queue_length (live.pipeline->notes), 0);
}
GST_END_TEST

GST_START_TEST (a_camera_that_has_ended_comes_back_with_a_new_stream)
{
  g_auto (Live) live = live_new (2);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (live.cameras[1]->srcpad);

  step_both (&live, 0);
  gst_harness_push_event (live.cameras[1], gst_event_new_eos ());
  for (guint frame = 1; frame < 10; frame++) {
    push (&live, 0, frame);
    expect_frame (&live, frame, frame <= HELD ? 20 : BLACK);
  }
  scene_expect_camera (live.pipeline, "sink_1", "ended");

  gst_harness_push_event (live.cameras[1], gst_event_new_stream_start ("again"));
  gst_harness_set_src_caps (live.cameras[1], gst_caps_ref (caps));
  push (&live, 1, 10);
  push (&live, 0, 10);
  expect_frame (&live, 10, 30);
  scene_expect_camera (live.pipeline, "sink_1", "active");
}
GST_END_TEST

/* Such as a decoder whose network source has not connected yet. */
GST_START_TEST (a_branch_that_knows_neither_caps_nor_latency_holds_nothing_up)
{
  g_auto (Live) live = live_new (1);

  fail_unless (gst_element_link_pads (
      test_pipeline_get (live.pipeline, "unconnected"), "src", live.cameras[0]->element, "sink_1"));
  for (guint frame = 0; frame < 3; frame++)
    step_left (&live, frame, BLACK);
  scene_expect_camera (live.pipeline, "sink_1", "missing");
}
GST_END_TEST

GST_START_TEST (a_camera_whose_pad_comes_late_joins)
{
  g_auto (Live) live = live_new (1);

  push (&live, 0, 0);
  expect_frame (&live, 0, BLACK);
  test_pipeline_expect_warning (live.pipeline, "sink_1 is not linked");
  add_camera (&live, 1);
  step_both (&live, 1);
}
GST_END_TEST

GST_START_TEST (frames_that_would_be_late_are_dropped_and_reported)
{
  g_auto (Live) live = live_new (2);

  step_both (&live, 0);
  gst_harness_push_upstream_event (live.cameras[0],
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 50 * GST_MSECOND, TEST_FRAME_TIME (0)));
  push (&live, 0, 1);
  push (&live, 1, 1);
  step_both (&live, 2);

  g_autoptr (GstMessage) message = test_pipeline_pop (live.pipeline, live.pipeline->notes);

  assert_equals_int (GST_MESSAGE_TYPE (message), GST_MESSAGE_QOS);
}
GST_END_TEST

GST_START_TEST (the_plan_is_made_before_a_live_source_starts)
{
  const char *camera = "appsrc is-live=true format=time "
                       "caps=video/x-raw,format=NV12,width=64,height=32,framerate=30/1";
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "clblend name=e overlap=32 ! fakesink %s ! e.sink_0 %s ! e.sink_1", camera, camera);
  g_auto (GValue) gains = G_VALUE_INIT;

  test_pipeline_play (pipeline);
  g_object_get_property (test_pipeline_get (pipeline, "e"), "gains", &gains);
  assert_equals_int (gst_value_array_get_size (&gains), 2);
}
GST_END_TEST

#define RECEIVER                                                                              \
  "udpsrc name=udp%u address=127.0.0.1 port=0 caps=application/x-rtp,media=video,payload=96," \
  "clock-rate=90000,encoding-name=RAW,sampling=YCbCr-4:2:0,depth=(string)8,width=(string)64," \
  "height=(string)32,a-framerate=(string)30 ! rtpjitterbuffer latency=100 ! rtpvrawdepay ! "  \
  "queue ! e.sink_%u "
#define WHITE 235

static TestPipeline *
start_sender (TestPipeline *receiver, const char *source)
{
  gint port;

  g_object_get (test_pipeline_get (receiver, source), "port", &port, NULL);

  TestPipeline *sender =
      test_pipeline_new ("videotestsrc is-live=true pattern=white ! "
                         "video/x-raw,format=I420,width=64,height=32,framerate=30/1 ! rtpvrawpay ! "
                         "udpsink host=127.0.0.1 port=%d bind-address=127.0.0.1",
          port);

  test_pipeline_play (sender);
  return sender;
}

/* Pulls until the right camera shows as @right beside a working left one. No frame is skipped.
 * Returns the longest wait for a frame, in microseconds. */
static gint64
pull_until (TestPipeline *receiver, guint right)
{
  gint64 longest = 0;

  for (guint frames = 0;; frames++) {
    GstBuffer *last = receiver->sample != NULL ? gst_sample_get_buffer (receiver->sample) : NULL;
    GstClockTime next = last != NULL ? last->pts + last->duration : GST_CLOCK_TIME_NONE;
    gint64 start = g_get_monotonic_time ();
    g_autoptr (TestPicture) output = test_pipeline_pull (receiver);

    longest = MAX (longest, g_get_monotonic_time () - start);
    if (GST_CLOCK_TIME_IS_VALID (next))
      assert_equals_uint64 (test_pipeline_pts (receiver), next);
    if (scene_left (output) == WHITE && scene_right (output) == right)
      return longest;
    fail_if (frames > 900, "the right camera never shows as %u", right);
  }
}

GST_START_TEST (an_rtp_camera_is_killed_and_restarted)
{
  if (!gst_registry_check_feature_version (gst_registry_get (), "rtpvrawpay", 1, 0, 0)) {
    g_print ("skipped: there are no RTP elements\n");
    return;
  }

  g_autoptr (TestPipeline) receiver = test_pipeline_new (
      CUT " name=e ! video/x-raw,framerate=30/1 ! appsink name=out " RECEIVER RECEIVER, 0, 0, 1, 1);
  gint64 longest = 0;

  test_pipeline_play (receiver);

  TestPipeline *left = start_sender (receiver, "udp0");

  pull_until (receiver, BLACK);
  gst_bin_recalculate_latency (GST_BIN (receiver->pipeline));
  for (guint round = test_count ("CLS_TEST_RESTARTS", 2); round > 0; round--) {
    TestPipeline *right = start_sender (receiver, "udp1");
    gint64 wait = pull_until (receiver, WHITE);

    longest = MAX (longest, wait);
    test_pipeline_free (right);
    wait = pull_until (receiver, BLACK);
    longest = MAX (longest, wait);
  }
  test_pipeline_free (left);
  g_print ("longest time between frames %.0f ms, latency %.0f ms\n", (double) longest / 1e3,
      (double) gst_aggregator_get_latency (test_pipeline_get (receiver, "e")) / 1e6);
}
GST_END_TEST

static void
add_source (TestPipeline *pipeline, const char *name)
{
  GstElement *source = gst_parse_bin_from_description (
      "videotestsrc is-live=true pattern=white ! "
      "video/x-raw,format=NV12,width=64,height=32,framerate=30/1 ! queue",
      TRUE, NULL);

  gst_element_set_name (source, name);
  gst_bin_add (GST_BIN (pipeline->pipeline), source);
  fail_unless (gst_element_link (source, test_pipeline_get (pipeline, "e")));
  gst_element_sync_state_with_parent (source);
}

/* By the manual's steps, as after an outage of the network. */
GST_START_TEST (all_cameras_are_replaced_at_once)
{
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new (CUT " name=e ! appsink name=out sync=false");

  for (guint round = 0; round < 3; round++) {
    const GstClockTime added =
        round ? gst_element_get_current_running_time (pipeline->pipeline) : 0;
    gboolean shown = FALSE;

    add_source (pipeline, "left");
    add_source (pipeline, "right");
    if (round == 0)
      test_pipeline_play (pipeline);
    for (guint frames = 0; !shown; frames++) {
      g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

      fail_if (output == NULL, "the stream has ended");
      shown = test_pipeline_pts (pipeline) > added + TEST_FRAME_TIME (1) &&
              scene_left (output) == WHITE && scene_right (output) == WHITE;
      fail_if (frames > 900, "the cameras never show");
    }
    scene_remove_camera (pipeline, "left", "e.sink_0");
    scene_remove_camera (pipeline, "right", "e.sink_1");
  }
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_latency_is_half_a_frame_and_the_latency_property);
  tcase_add_test (tests, a_camera_that_stalls_is_held_briefly_and_comes_back);
  tcase_add_test (tests, a_camera_that_has_ended_comes_back_with_a_new_stream);
  tcase_add_test (tests, a_branch_that_knows_neither_caps_nor_latency_holds_nothing_up);
  tcase_add_test (tests, a_camera_whose_pad_comes_late_joins);
  tcase_add_test (tests, frames_that_would_be_late_are_dropped_and_reported);
  tcase_add_test (tests, the_plan_is_made_before_a_live_source_starts);
  tcase_add_test (tests, an_rtp_camera_is_killed_and_restarted);
  tcase_add_test (tests, all_cameras_are_replaced_at_once);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
