/* Memory stays flat, and no OpenCL handle or GStreamer object is left, over CLS_TEST_FRAMES frames
 * and CLS_TEST_CYCLES cycles from NULL to PLAYING. CLS_TEST_ELEMENT picks one element. On PoCL a
 * cycle is mostly the driver preprocessing each program to look it up in its cache, which
 * CLS_CACHE_DIR spares. */
#include "driver-shim.h"
#include "scene.h"

#include <malloc.h>

/* Bytes that may come and go: with frames in flight, and in a stopped pipeline. */
#define PLAYING_SLACK (256 * 1024)
#define STOPPED_SLACK (16 * 1024)

/* What PoCL 3.1 loses in each clBuildProgram, even in a loop that does nothing else. */
#define LOST_IN_A_BUILD 32

#define CAMERA "videotestsrc pattern=ball ! video/x-raw,format=NV12,width=128,height=96"
#define TWO_CAMERAS CAMERA " ! e.sink_0 " CAMERA " ! e.sink_1"

/* Each is followed by its sink. */
static const char *const pipelines[] = {
    TWO_CAMERAS " clblend name=e overlap=64",
    TWO_CAMERAS " clstitch name=e",
    TWO_CAMERAS " cldisparity name=e disparities=16 block-size=5",
    CAMERA " ! clupload ! clconvert ! video/x-raw(memory:CLMemory),format=RGBA ! clpyramid name=e "
           "e.src_1 ! cldownload",
};

static TestPipeline *
make_pipeline (guint index)
{
  TestPipeline *pipeline =
      test_pipeline_new ("%s ! appsink name=out sync=false max-buffers=1", pipelines[index]);

  if (strstr (pipelines[index], "clstitch"))
    g_object_set (test_pipeline_get (pipeline, "e"), "rig", scene_rig ("two.pto", 2), NULL);
  return pipeline;
}

static gint64
bytes_in_use (void)
{
  struct mallinfo2 info = mallinfo2 ();

  return (gint64) (info.uordblks + info.hblkhd);
}

/* The first @n_filling steps fill caches, so a run that is no longer says nothing of memory. */
static void
assert_flat (TestPipeline *pipeline, void (*step) (TestPipeline *), guint n_filling, guint n_steps,
    gint slack)
{
  for (guint i = 0; i < MIN (n_filling, n_steps); i++)
    step (pipeline);
  if (n_steps <= n_filling)
    return;

  gint64 before = bytes_in_use (), builds_before = shim_builds ();

  for (guint i = n_filling; i < n_steps; i++)
    step (pipeline);

  gint64 growth = bytes_in_use () - before;
  gint64 drivers = (shim_builds () - builds_before) * LOST_IN_A_BUILD;

  g_print ("%s: %" G_GINT64_FORMAT " bytes more after %u steps, %" G_GINT64_FORMAT
           " allowed for the driver\n",
      G_OBJECT_TYPE_NAME (test_pipeline_get (pipeline, "e")), growth, n_steps, drivers);
  fail_unless (growth - drivers < slack);
}

static void
pull_frame (TestPipeline *pipeline)
{
  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  fail_if (output == NULL);
}

GST_START_TEST (frames_leave_nothing_behind)
{
  TestPipeline *pipeline = make_pipeline (__i__);

  test_pipeline_play (pipeline);
  assert_flat (pipeline, pull_frame, 100, test_count ("CLS_TEST_FRAMES", 500), PLAYING_SLACK);
  fail_unless (shim_handles () > 0);
  test_pipeline_free (pipeline);
  assert_equals_int (shim_handles (), 0);
}
GST_END_TEST

static void
cycle (TestPipeline *pipeline)
{
  test_pipeline_play (pipeline);
  pull_frame (pipeline);
  g_clear_pointer (&pipeline->sample, gst_sample_unref);
  gst_element_set_state (pipeline->pipeline, GST_STATE_NULL);

  /* appsink keeps its last frame, and so the device, until it starts again. */
  gst_element_set_state (test_pipeline_get (pipeline, "out"), GST_STATE_PAUSED);
  gst_element_set_state (test_pipeline_get (pipeline, "out"), GST_STATE_NULL);
  assert_equals_int (shim_handles (), 0);
}

GST_START_TEST (cycles_leave_nothing_behind)
{
  TestPipeline *pipeline = make_pipeline (__i__);

  assert_flat (pipeline, cycle, 30, test_count ("CLS_TEST_CYCLES", 4), STOPPED_SLACK);
  test_pipeline_free (pipeline);
  assert_equals_int (shim_handles (), 0);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  const char *wanted = g_getenv ("CLS_TEST_ELEMENT");

  for (int i = 0; i < (int) G_N_ELEMENTS (pipelines); i++) {
    if (wanted != NULL && strstr (pipelines[i], wanted) == NULL)
      continue;
    tcase_add_loop_test (tests, frames_leave_nothing_behind, i, i + 1);
    tcase_add_loop_test (tests, cycles_leave_nothing_behind, i, i + 1);
  }
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
