/* A plugin for gst-launch-1.0. Its sink times the frames that it gets, prints the milliseconds of
 * one and the last one's bench_mean_byte(), and ends the pipeline. */
#include "clock.h"

#include <gst/base/gstbasesink.h>

#define PACKAGE "gst-clstitch"

G_DECLARE_FINAL_TYPE (BenchSink, bench_sink, BENCH, SINK, GstBaseSink)

struct _BenchSink {
  GstBaseSink parent;
  BenchClock clock;
  gboolean done;
};

G_DEFINE_TYPE (BenchSink, bench_sink, GST_TYPE_BASE_SINK)

static GstFlowReturn
render (GstBaseSink *base, GstBuffer *buffer)
{
  BenchSink *self = BENCH_SINK (base);

  if (self->done || !(self->done = bench_clock_output (&self->clock, buffer, TRUE)))
    return GST_FLOW_OK;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (base->sinkpad);
  char ms[G_ASCII_DTOSTR_BUF_SIZE], mean[G_ASCII_DTOSTR_BUF_SIZE];

  g_print ("%s %s\n", g_ascii_dtostr (ms, sizeof ms, bench_clock_median (&self->clock)),
      g_ascii_dtostr (mean, sizeof mean, bench_mean_byte (buffer, caps)));
  /* In the pipeline's name, as it would wait for its other sinks. */
  gst_element_post_message (
      GST_ELEMENT_PARENT (base), gst_message_new_eos (GST_OBJECT_PARENT (base)));
  return GST_FLOW_OK;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  BENCH_SINK (object)->clock.seconds = g_value_get_double (value);
}

static void
bench_sink_class_init (BenchSinkClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  G_OBJECT_CLASS (klass)->set_property = set_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
      g_param_spec_double (
          "seconds", "Seconds", "Length of the timing", 0, G_MAXDOUBLE, 0, G_PARAM_WRITABLE));
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &sink);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Benchmark sink", "Sink/Video",
      "Times frames", "The gst-clstitch project");
  GST_BASE_SINK_CLASS (klass)->render = render;
}

static void
bench_sink_init (BenchSink *self)
{
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "benchsink", GST_RANK_NONE, bench_sink_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, benchsink, "The benchmark's sink",
    plugin_init, CLS_VERSION, "LGPL", PACKAGE, PACKAGE)
