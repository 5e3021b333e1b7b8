/* Timing a pipeline in gst-launch-1.0, from imagefreeze to the sink of launch-sink.c. */
#include "harness.h"

#include <math.h>

static void
add_source (GString *text, guint number, const TestPicture *picture)
{
  g_autoptr (GstCaps) caps = test_picture_caps (picture);
  g_autoptr (GstBuffer) buffer = bench_buffer (picture);
  g_autofree char *name = g_strdup_printf ("in%u", number), *fields = gst_caps_to_string (caps);
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));
  g_string_append_printf (text,
      " multifilesrc num-buffers=1 location=\"%s\" caps='%s' ! imagefreeze ! capsfilter name=%s "
      "caps=video/x-raw,framerate=%d/1",
      bench_file (name, map.data, (gssize) map.size), fields, name, TEST_FPS);
  gst_buffer_unmap (buffer, &map);
}

void
bench_time_launch (const BenchPipeline *pipeline, double mean)
{
  g_autoptr (GString) text = bench_describe (pipeline, FALSE);
  char *rest = NULL;

  g_string_append_printf (
      text, " ! benchsink sync=false enable-last-sample=false seconds=%g", bench_options.seconds);
  for (guint i = 0; i < BENCH_MAX_INPUTS && pipeline->inputs[i]; i++)
    add_source (text, i, pipeline->inputs[i]);

  /* After an early error, gst-launch-1.0 may wait for ever. */
  const BenchRun run = bench_run (
      "timeout 120 gst-launch-1.0 -q --gst-plugin-load=\"%s\" %s", BENCH_LAUNCH_SINK, text->str);

  bench_report_launch (g_ascii_strtod (run.printed, &rest));
  bench_check (run.ms > 0 && fabs (g_ascii_strtod (rest, NULL) - mean) < 0.5,
      "gst-launch-1.0 does not give the same picture");
}
