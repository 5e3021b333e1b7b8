/* Timing a pipeline, by the frames that reach its sink. */
#include "harness.h"

#include <gst/app/gstappsink.h>
#include <time.h>

typedef struct {
  BenchClock clock;
  BenchMemory memory;
  TestPicture *last;
  double mean; /* of the last */

  /* Of a live stream, after its warm-up; microseconds. */
  gboolean live;
  guint frames;
  gint64 latencies, first_time;
  clock_t first_load;
} Sink;

#define LIVE_WARM_UP 15
#define LIVE_FRAMES 45

/* TRUE after the last frame. */
static gboolean
watch_live (Sink *sink, GstBuffer *buffer)
{
  GstMapInfo map;

  if (gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);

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

  bench_note ("latency at %d fps; %.1f%% of a core", TEST_FPS,
      100 * busy * G_USEC_PER_SEC / (double) (now - sink->first_time));
  return TRUE;
}

static void
take (Sink *sink, GstPad *pad, GstBuffer *buffer)
{
  if (sink->last ||
      !(sink->live ? watch_live (sink, buffer)
                   : bench_clock_output (&sink->clock, buffer, sink->memory != BENCH_ON_DEVICE)))
    return;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  sink->last = test_picture_from_buffer (buffer, caps);
  sink->mean = bench_mean_byte (buffer, caps);
  gst_element_post_message (
      GST_PAD_PARENT (pad), gst_message_new_application (NULL, gst_structure_new_empty ("done")));
}

static GstPadProbeReturn
on_buffer (GstPad *pad, GstPadProbeInfo *probe, gpointer sink)
{
  take (sink, pad, GST_PAD_PROBE_INFO_BUFFER (probe));
  return GST_PAD_PROBE_OK;
}

static GstFlowReturn
on_sample (GstAppSink *element, gpointer sink)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (element);

  if (sample)
    take (sink, GST_BASE_SINK_PAD (element), gst_sample_get_buffer (sample));
  return GST_FLOW_OK;
}

GString *
bench_describe (const BenchPipeline *pipeline, gboolean on_device)
{
  g_auto (GStrv) words = g_strsplit (pipeline->description, " ", -1);
  const char *device = g_getenv ("CLS_TEST_DEVICE");
  GString *text = g_string_new (NULL);

  for (char **word = words; *word; word++) {
    g_string_append_printf (text, "%s ", *word);
    if (g_str_has_prefix (*word, "cl") && device)
      g_string_append_printf (text, "device=\"%s\" ", device);
    if (g_str_has_prefix (*word, "cl") && bench_options.storage)
      g_string_append_printf (text, "storage=%s ", bench_options.storage);
  }
  g_string_append_printf (text, "capsfilter name=out caps=\"video/x-raw%s%s%s\"",
      on_device ? "(memory:CLMemory)" : "", pipeline->output_caps ? "," : "",
      pipeline->output_caps ? pipeline->output_caps : "");
  return text;
}

static GstElement *
build (const BenchPipeline *p, Sink *sink)
{
  const gboolean app = bench_options.sweep;
  g_autoptr (GString) text = bench_describe (p, sink->memory == BENCH_ON_DEVICE);
  GstElement *pipeline;
  guint n_inputs = 0;

  gst_element_register (NULL, "benchsource", GST_RANK_NONE, bench_source_get_type ());
  g_string_append_printf (
      text, " ! %s name=sink sync=false enable-last-sample=false", app ? "appsink" : "fakesink");
  for (; n_inputs < BENCH_MAX_INPUTS && p->inputs[n_inputs]; n_inputs++)
    g_string_append_printf (text, " %s name=in%u", app ? "appsrc" : "benchsource", n_inputs);
  TEST_OK (pipeline = gst_parse_launch (text->str, &error));

  for (guint i = 0; i < n_inputs; i++) {
    g_autofree char *name = g_strdup_printf ("in%u", i);
    g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), name);

    if (app)
      bench_feed (source, p->inputs[i]);
    else
      bench_source_set (source, p->inputs[i], sink->memory, sink->live);
  }

  g_autoptr (GstElement) end = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  if (app)
    gst_app_sink_set_callbacks (
        GST_APP_SINK (end), &(GstAppSinkCallbacks){.new_sample = on_sample}, sink, NULL);
  else
    gst_pad_add_probe (GST_BASE_SINK_PAD (end), GST_PAD_PROBE_TYPE_BUFFER, on_buffer, sink, NULL);
  return gst_object_ref_sink (pipeline);
}

static Sink
run (const BenchPipeline *p, gboolean live)
{
  const BenchMemory usual =
      test_device ()->is_cpu || bench_options.sweep ? BENCH_ORDINARY : BENCH_ON_DEVICE;
  Sink sink = {.clock.seconds = bench_options.seconds,
      .memory = p->memory == BENCH_USUAL ? usual : p->memory,
      .live = live};
  g_autoptr (GstElement) pipeline = build (p, &sink);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
      GST_CLOCK_TIME_NONE, GST_MESSAGE_APPLICATION | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_APPLICATION)
    g_error ("%s: %s", p->description, gst_info_strdup_printf ("%" GST_PTR_FORMAT, message));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return sink;
}

TestPicture *
bench_time_pipeline (const BenchPipeline *pipeline)
{
  Sink sink = run (pipeline, FALSE);

  bench_report_pipeline (bench_clock_median (&sink.clock));
  if (bench_options.sweep)
    bench_time_launch (pipeline, sink.mean);
  if (bench_options.sweep && !test_device ()->is_cpu)
    bench_time_transfers (pipeline->inputs, sink.last);
  return sink.last;
}

TestPicture *
bench_time_live (const BenchPipeline *pipeline)
{
  Sink sink = run (pipeline, TRUE);

  bench_report_pipeline ((double) sink.latencies / 1e3 / LIVE_FRAMES);
  return sink.last;
}

void
bench_time_peer_pipeline (const char *name, const BenchPipeline *pipeline)
{
  if (!bench_wants_peers ())
    return;

  Sink sink = run (pipeline, FALSE);

  bench_report_peer (name, bench_clock_median (&sink.clock));
  test_picture_free (sink.last);
}
