/* A failure at each place that calls OpenCL ends in one error, or in the right pictures, and leaves
 * no handle. CLS_FAULT_DEPTH tells places apart by that many callers. */
#include "driver-shim.h"
#include "support.h"

#include <gst/base/gstaggregator.h>

#define SOURCE(n) \
  "videotestsrc num-buffers=3 pattern=" #n " ! video/x-raw,format=NV12,width=128,height=46 "
#define ORDINARY "! identity drop-allocation=true "
#define SINK "! fakesink name=out signal-handoffs=true "
#define TWO_SOURCES SOURCE (0) "! e.sink_0 " SOURCE (18) ORDINARY "! e.sink_1"

/* The first opens a device each time, and so builds its programs. The others share one. */
static const char *const scenes[] = {
    (SOURCE (0) ORDINARY "! clconvert name=e ! video/x-raw,format=RGBA " SINK),
    (SOURCE (0) "! clupload name=e storage=image ! clconvert name=e2 ! cldownload name=e3 "
                "! video/x-raw,format=RGBA " SINK),
    (SOURCE (0) "! clconvert name=e storage=image ! video/x-raw,format=RGBA " SINK),
    (SOURCE (0) "! clpyramid name=e e.src_2 " SINK),
    ("cldisparity name=e disparities=16 " SINK TWO_SOURCES),
    ("clblend name=e overlap=64 parallax=true " SINK TWO_SOURCES),
    ("clstitch name=e canvas-width=192 canvas-height=46 sink_0::homography=\"1 0 0 0 1 0 0 0 1\" "
     "sink_1::homography=\"1 0 64 0 1 0 0 0 1\" " SINK TWO_SOURCES),
};

typedef struct {
  guint32 hash;
  gboolean unreadable; /* the sink was told of the fault */
  guint errors;
  char first_error[256];
} Outcome;

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Outcome *outcome)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    outcome->unreadable = TRUE;
    return;
  }
  for (gsize i = 0; i < map.size; i++)
    outcome->hash = outcome->hash * 31 + map.data[i];
  gst_buffer_unmap (buffer, &map);
}

/* Only ours, e and e2 to e3, complain, and each of them once at most. */
static void
count_error (GstMessage *message, GHashTable *senders, Outcome *outcome)
{
  const char *name = GST_MESSAGE_SRC_NAME (message);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    g_autoptr (GError) error = NULL;
    g_autofree char *debug = NULL;

    gst_message_parse_error (message, &error, &debug);
    fail_unless (
        name[0] == 'e', "%s adds an error to \"%s\": %s", name, outcome->first_error, debug);
    fail_unless (g_hash_table_add (senders, GST_MESSAGE_SRC (message)), "two errors from %s", name);
    if (outcome->errors++ == 0)
      g_strlcpy (outcome->first_error, error->message, sizeof outcome->first_error);
  }
  gst_message_unref (message);
}

/* After 1.22, an aggregator that has ended leaves its sources waiting, and tells them nothing. */
static gboolean
tells_sources (GstElement *element)
{
  return !GST_CHECK_VERSION (1, 23, 0) || !GST_IS_AGGREGATOR (element);
}

static Outcome
play (const char *description, GstContext *device)
{
  g_autoptr (TestPipeline) p = test_pipeline_new ("%s", description);
  g_autoptr (GHashTable) senders = g_hash_table_new (NULL, NULL);
  Outcome outcome = {0};
  GstMessage *message;

  if (device)
    gst_element_set_context (p->pipeline, device);
  g_signal_connect (test_pipeline_get (p, "out"), "handoff", G_CALLBACK (on_frame), &outcome);

  gboolean starts =
      gst_element_set_state (p->pipeline, GST_STATE_READY) == GST_STATE_CHANGE_SUCCESS;

  if (starts)
    test_pipeline_play (p);
  count_error (test_pipeline_pop (p, p->ends), senders, &outcome);
  if (starts && tells_sources (test_pipeline_get (p, "e"))) {
    /* After an error the pipeline stays paused, and the sink would hold the sources back. */
    gst_element_set_state (test_pipeline_get (p, "out"), GST_STATE_PLAYING);
    test_pipeline_await_sources (p);
  }
  gst_element_set_state (p->pipeline, GST_STATE_NULL);
  while ((message = g_async_queue_try_pop (p->ends)))
    count_error (message, senders, &outcome);
  return outcome;
}

static GstContext *
open_device (void)
{
  g_autoptr (TestPipeline) p = test_pipeline_new ("clupload ! cldownload");

  gst_element_set_state (p->pipeline, GST_STATE_READY);
  return gst_element_get_context (p->pipeline, "gst.clstitch.device");
}

GST_START_TEST (a_fault_anywhere_ends_cleanly)
{
  const char *description = scenes[__i__];
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ShimSite));
  GstContext *device = __i__ == 0 ? NULL : open_device ();
  Outcome right = play (description, device);
  gint handles = shim_handles ();
  guint reached = 0, errors = 0;

  ck_assert_int_eq (right.errors, 0);
  shim_record (sites, test_count ("CLS_FAULT_DEPTH", __i__ == 0 ? 1 : 3));
  play (description, device);

  for (guint i = 0; i < 2 * sites->len; i++) {
    const ShimSite *site = &g_array_index (sites, ShimSite, i / 2);
    gboolean for_good = i % 2;

    shim_fail (site, for_good);

    Outcome outcome = play (description, device);

    reached += shim_fail (NULL, FALSE);
    errors += outcome.errors > 0;
    fail_unless (outcome.errors <= 1 || for_good, "%s: %u errors", site->function, outcome.errors);
    fail_unless (outcome.errors || outcome.unreadable || outcome.hash == right.hash,
        "%s: no error, and not the right pictures", site->function);
    fail_unless (shim_handles () == handles, "%s: %d handles are left", site->function,
        shim_handles () - handles);
  }
  g_print ("scene %d: %u places, %u faults, %u errors\n", __i__, sites->len, reached, errors);
  ck_assert_int_gt (errors, 0);
  g_clear_pointer (&device, gst_context_unref);
  ck_assert_int_eq (shim_handles (), 0);
}
GST_END_TEST

GST_START_TEST (no_driver_is_named)
{
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ShimSite));
  g_autoptr (TestPipeline) p = test_pipeline_new ("videotestsrc ! clupload name=e ! fakesink");

  shim_record (sites, 1);
  gst_context_unref (open_device ());
  ck_assert_str_eq (g_array_index (sites, ShimSite, 0).function, "clGetPlatformIDs");
  shim_fail (&g_array_index (sites, ShimSite, 0), TRUE);
  test_pipeline_expect_error (p, "no OpenCL driver is installed");
  shim_fail (NULL, FALSE);
}
GST_END_TEST

GST_START_TEST (too_little_memory_is_named)
{
  g_auto (GStrv) parts = g_strsplit (scenes[__i__], "width=128,height=46", -1);
  g_autofree char *large = g_strjoinv ("width=1280,height=720", parts);

  shim_limit_memory (1 << 20);

  Outcome outcome = play (large, NULL);

  shim_limit_memory (0);
  ck_assert_int_ge (outcome.errors, 1);
  fail_unless (strstr (outcome.first_error, "MiB of device memory"), "%s", outcome.first_error);
  ck_assert_int_eq (shim_handles (), 0);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, a_fault_anywhere_ends_cleanly, 0, G_N_ELEMENTS (scenes));
  tcase_add_loop_test (tests, too_little_memory_is_named, 0, G_N_ELEMENTS (scenes));
  tcase_add_test (tests, no_driver_is_named);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
