/* A seeded storm of seeks, and of changes to properties, pads, sizes and state, from two threads.
 * CLS_TEST_STORM is the number of changes, and --seed picks them. */
#include "scene.h"

#define N_OF(array) ((gint) G_N_ELEMENTS (array))
#define PICK(random, array) (array)[g_rand_int_range (random, 0, N_OF (array))]

typedef struct {
  const char *name, *values[4];
} Property;

/* Some values are refused, on their own or with others. None is refused only at some input size. */
static const Property blend_properties[] = {
    {"overlap", {"16", "31", "48", "5000"}},
    {"merge-x", {"-1", "-1", "10", "90"}},
    {"merge-width", {"0", "0", "9", "70"}},
    {"scale-mode", {"local", "local", "local", "global"}},
    {"sink_0::ypos", {"0", "0", "-5", "12"}},
    {"sink_0::valid-x", {"0", "3", "8", "4000"}},
};

static const Property stitch_properties[] = {
    {"yaw", {"0", "10", "-170", "720"}},
    {"pitch", {"0", "0", "-20", "90"}},
    {"fov", {"0", "0", "40", "360"}},
    {"projection", {"auto", "auto", "rectilinear", "stereographic"}},
    {"canvas-width", {"0", "0", "33", "200"}},
    {"sink_0::region", {"", "", "0 0 30 8", "nonsense"}},
};

static const Property common_properties[] = {
    {"levels", {"0", "1", "3", "10"}},
    {"feather", {"0", "0", "5", "400"}},
    {"seam", {"dynamic", "dynamic", "straight", "straight"}},
    {"exposure", {"true", "true", "false", "false"}},
    {"parallax", {"false", "false", "false", "true"}},
    {"debug-view", {"result", "result", "seam", "difference"}},
};

typedef struct {
  TestPipeline *pipeline;
  GstElement *element;
  const Property *properties; /* as many as the common ones */
  const char *rigs[2];
  gint frames, done; /* atomic */
} Storm;

static void
set_any_property (Storm *storm, GRand *random)
{
  const Property *table = g_rand_boolean (random) ? common_properties : storm->properties;
  const Property *property = &table[g_rand_int_range (random, 0, N_OF (common_properties))];
  g_autoptr (GObject) target = NULL;
  GParamSpec *pspec;

  fail_unless (
      gst_child_proxy_lookup (GST_CHILD_PROXY (storm->element), property->name, &target, &pspec));
  gst_util_set_object_arg (target, pspec->name, PICK (random, property->values));
  if (storm->rigs[0] != NULL && g_rand_int_range (random, 0, 8) == 0)
    g_object_set (storm->element, "rig", PICK (random, storm->rigs), NULL);
}

static gpointer
meddle (gpointer data)
{
  Storm *storm = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  while (!g_atomic_int_get (&storm->done)) {
    g_auto (GValue) gains = G_VALUE_INIT;

    g_object_get_property (G_OBJECT (storm->element), "gains", &gains);
    set_any_property (storm, random);
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  }
  return NULL;
}

#define CAMERA \
  "videotestsrc pattern=ball ! capsfilter name=size%u caps-change-mode=delayed caps=" CAPS
#define CAPS "video/x-raw,format=NV12,framerate=30/1,width=%d,height=%d"

static void
add_right_camera (Storm *storm)
{
  g_autofree char *description = g_strdup_printf (CAMERA, 1, 64, 48);
  GstElement *camera = gst_parse_bin_from_description (description, TRUE, NULL);

  gst_object_set_name (GST_OBJECT (camera), "right");
  gst_bin_add (GST_BIN (storm->pipeline->pipeline), camera);
  fail_unless (gst_element_link_pads (camera, "src", storm->element, "sink_1"));
  gst_element_sync_state_with_parent (camera);
}

static void
remove_right_camera (Storm *storm)
{
  GstElement *camera = test_pipeline_get (storm->pipeline, "right");
  GstPad *pad = test_pipeline_get (storm->pipeline, "e.sink_1");

  /* A source that is stopped amid its first events calls that an error. */
  gst_element_set_bus (camera, NULL);
  gst_pad_send_event (pad, gst_event_new_flush_start ());
  gst_element_set_locked_state (camera, TRUE);
  gst_element_set_state (camera, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (storm->pipeline->pipeline), camera);
  gst_element_release_request_pad (storm->element, pad);
}

static void
resize (Storm *storm, GRand *random, gboolean has_right)
{
  gint width = g_rand_int_range (random, 60, 130);
  g_autofree char *caps = g_strdup_printf (CAPS, width, width * 3 / 4);
  const char *filter = has_right && g_rand_boolean (random) ? "size1" : "size0";

  gst_util_set_object_arg (test_pipeline_get (storm->pipeline, filter), "caps", caps);
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer frames)
{
  g_atomic_int_inc ((gint *) frames);
  return GST_PAD_PROBE_OK;
}

static void
expect_frames (Storm *storm, guint change)
{
  gint wanted = g_atomic_int_get (&storm->frames) + 2;
  gint64 deadline = g_get_monotonic_time () + 2 * G_TIME_SPAN_MINUTE;

  gst_element_set_state (storm->pipeline->pipeline, GST_STATE_PLAYING);
  while (g_atomic_int_get (&storm->frames) < wanted) {
    test_pipeline_assert_no_error (storm->pipeline);
    fail_if (g_get_monotonic_time () > deadline, "the stream hangs after change %u", change);
    g_usleep (G_TIME_SPAN_MILLISECOND);
  }
}

static void
run_storm (Storm *storm, const char *element)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_rand_int ());
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new ("%s name=e ! fakesink " CAMERA " ! e.sink_0", element, 0, 64, 48);
  gboolean has_right = TRUE;

  storm->pipeline = pipeline;
  storm->element = test_pipeline_get (pipeline, "e");
  gst_pad_add_probe (test_pipeline_get (pipeline, "e.src"), GST_PAD_PROBE_TYPE_BUFFER, count_frame,
      &storm->frames, NULL);
  add_right_camera (storm);
  expect_frames (storm, 0);

  GThread *thread = g_thread_new ("meddle", meddle, storm);

  for (guint change = 1; change <= test_count ("CLS_TEST_STORM", 120); change++) {
    switch (g_rand_int_range (random, 0, 8)) {
      case 0:
        fail_unless (gst_element_seek_simple (pipeline->pipeline, GST_FORMAT_TIME,
            GST_SEEK_FLAG_FLUSH, g_rand_int_range (random, 0, 5000) * GST_MSECOND));
        break;
      case 1:
        (has_right ? remove_right_camera : add_right_camera) (storm);
        has_right = !has_right;
        break;
      case 2:
        gst_element_set_state (pipeline->pipeline, GST_STATE_PAUSED);
        break;
      case 3:
        resize (storm, random, has_right);
        break;
      case 4:
      case 5:
        set_any_property (storm, random);
        break;
      default:
        expect_frames (storm, change);
    }
  }
  expect_frames (storm, G_MAXUINT);
  g_atomic_int_set (&storm->done, TRUE);
  g_thread_join (thread);

  gst_element_set_state (pipeline->pipeline, GST_STATE_NULL);
  while (g_async_queue_length (pipeline->warnings) > 0)
    test_pipeline_expect_warning (pipeline, "");
}

GST_START_TEST (clblend_weathers_the_storm)
{
  run_storm (&(Storm){.properties = blend_properties}, "clblend overlap=32");
}
GST_END_TEST

GST_START_TEST (clstitch_weathers_the_storm)
{
  Storm storm = {
      .properties = stitch_properties,
      .rigs = {scene_rig ("two.pto", 2), test_write_file ("bad.pto", "p f2\ni")},
  };
  g_autofree char *element = g_strconcat ("clstitch rig=", storm.rigs[0], NULL);

  run_storm (&storm, element);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, clblend_weathers_the_storm);
  tcase_add_test (tests, clstitch_weathers_the_storm);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
