/* Timing a pipeline, by the frames that reach its sink. */
#include "harness.h"

#include <time.h>

typedef struct {
  BenchClock clock;
  gboolean maps; /* every output, as a real sink does */
  TestPicture *last;

  guint frames;

  /* Of a live stream, after its warm-up; microseconds. */
  gboolean live;
  gint64 latencies, first_time;
  clock_t first_load;
} Sink;

/* Frames until every buffer of the pools has been allocated. */
#define POOL_WARM_UP 8
#define LIVE_WARM_UP 15
#define LIVE_FRAMES 45

/* TRUE after the last frame. */
static gboolean
watch_live (Sink *sink, GstBuffer *buffer)
{
  gint64 now = g_get_monotonic_time ();

  if (++sink->frames <= LIVE_WARM_UP) {
    sink->first_time = now;
    sink->first_load = clock ();
    return FALSE;
  }
  sink->latencies += now - bench_source_sent (GST_BUFFER_PTS (buffer));
  if (sink->frames < LIVE_WARM_UP + LIVE_FRAMES)
    return FALSE;

  double busy = (double) (clock () - sink->first_load) / CLOCKS_PER_SEC;

  bench_note ("latency at %d fps; %.1f%% of a core", BENCH_FPS,
      100 * busy * G_USEC_PER_SEC / (double) (now - sink->first_time));
  return TRUE;
}

static TestPicture *
copy_picture (const GstVideoFrame *frame)
{
  const GstVideoInfo *info = &frame->info;
  ClsVideo video = test_video (GST_VIDEO_INFO_NAME (info), info->width, info->height);
  TestPicture *picture = test_picture_new (&video);
  ClsHostFrame host = bench_host_frame (frame);

  cls_host_frame_copy (&video, &host, &picture->host);
  return picture;
}

static GstPadProbeReturn
on_buffer (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  Sink *sink = data;
  GstMapInfo map;

  if (sink->last)
    return GST_PAD_PROBE_OK;
  if (sink->maps && gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
  if (!sink->live && sink->frames++ < POOL_WARM_UP)
    return GST_PAD_PROBE_OK;
  if (sink->live ? !watch_live (sink, buffer)
                 : !bench_clock_tick (&sink->clock) || !bench_clock_lap (&sink->clock))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;
  GstVideoFrame frame;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_true (gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ));
  sink->last = copy_picture (&frame);
  gst_video_frame_unmap (&frame);
  gst_element_post_message (
      GST_PAD_PARENT (pad), gst_message_new_application (NULL, gst_structure_new_empty ("done")));
  return GST_PAD_PROBE_OK;
}

static void
choose_device (const GValue *item, gpointer unused)
{
  GObject *element = g_value_get_object (item);

  if (!g_object_class_find_property (G_OBJECT_GET_CLASS (element), "storage"))
    return;
  g_object_set (element, "device", g_getenv ("CLS_TEST_DEVICE"), NULL);
  if (bench_options.storage)
    gst_util_set_object_arg (element, "storage", bench_options.storage);
}

static GstElement *
build (const BenchPipeline *p, BenchMemory memory, gboolean live)
{
  g_autoptr (GString) text = g_string_new (p->description);
  GstElement *pipeline;
  guint n_inputs = 0;

  gst_element_register (NULL, "benchsource", GST_RANK_NONE, bench_source_get_type ());
  for (; n_inputs < BENCH_MAX_INPUTS && p->inputs[n_inputs]; n_inputs++)
    g_string_append_printf (text, " benchsource name=in%u", n_inputs);
  g_string_append_printf (text,
      " capsfilter name=out caps=\"video/x-raw%s%s%s\" ! fakesink name=sink "
      "enable-last-sample=false",
      memory == BENCH_ON_DEVICE ? "(memory:CLMemory)" : "", p->output_caps ? "," : "",
      p->output_caps ? p->output_caps : "");
  TEST_OK (pipeline = gst_parse_launch (text->str, &error));

  for (guint i = 0; i < n_inputs; i++) {
    g_autofree char *name = g_strdup_printf ("in%u", i);
    g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), name);

    bench_source_set (source, p->inputs[i], memory, live);
  }

  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (pipeline));

  gst_iterator_foreach (elements, choose_device, NULL);
  return gst_object_ref_sink (pipeline);
}

static double
run (const BenchPipeline *p, gboolean live, TestPicture **last)
{
  BenchMemory usual = test_device ()->is_cpu ? BENCH_ORDINARY : BENCH_ON_DEVICE;
  BenchMemory memory = p->memory == BENCH_USUAL ? usual : p->memory;
  g_autoptr (GstElement) pipeline = build (p, memory, live);
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  Sink sink = {.maps = memory != BENCH_ON_DEVICE, .live = live};

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, &sink, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
      GST_CLOCK_TIME_NONE, GST_MESSAGE_APPLICATION | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_APPLICATION)
    g_error ("%s: %s", p->description, gst_info_strdup_printf ("%" GST_PTR_FORMAT, message));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  *last = sink.last;
  return live ? (double) sink.latencies / 1e3 / LIVE_FRAMES : bench_clock_median (&sink.clock);
}

TestPicture *
bench_time_pipeline (const BenchPipeline *pipeline)
{
  TestPicture *last;

  bench_report_pipeline (run (pipeline, FALSE, &last));
  return last;
}

TestPicture *
bench_time_live (const BenchPipeline *pipeline)
{
  TestPicture *last;

  bench_report_pipeline (run (pipeline, TRUE, &last));
  return last;
}

void
bench_time_peer_pipeline (const char *name, const BenchPipeline *pipeline)
{
  g_autoptr (TestPicture) last = NULL;

  if (bench_wants_peers ())
    bench_report_peer (name, run (pipeline, FALSE, &last));
}
