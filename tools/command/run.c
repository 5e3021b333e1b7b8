#include "command/run.h"

#include "base/error.h"
#include "command/say.h"

#include <signal.h>
#include <string.h>

#define POLL (50 * GST_MSECOND)
/* timeout and sudo pass one Ctrl-C on twice. */
#define SAME_SIGNAL (G_USEC_PER_SEC / 2)

static volatile sig_atomic_t last_signal, n_signals;

static void
on_signal (int number)
{
  last_signal = number;
  n_signals = n_signals + 1;
}

void
cls_run_catch_signals (void)
{
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  struct sigaction hangup;
  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  if (sigaction (SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaction (SIGHUP, &action, NULL);
  /* A write that fails reports its error. */
  signal (SIGXFSZ, SIG_IGN);
  signal (SIGPIPE, SIG_IGN);
}

int
cls_run_signal (void)
{
  return last_signal;
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  ClsRunTally *tally = data;
  cls_concealments_note (&tally->concealments, g_atomic_int_add (&tally->written, 1));
  return GST_PAD_PROBE_OK;
}

static void
note_source (const GValue *item, gpointer sources)
{
  g_ptr_array_add (sources, g_value_dup_object (item));
}

static GstPad *
pad_of (GstElement *source)
{
  return source->srcpads->data;
}

/* The sound's source does not count the skipped frames. */
static guint
lead_of (GstElement *source, guint skipped)
{
  gboolean sound;
  g_object_get (source, "sound", &sound, NULL);
  return sound ? 0 : skipped;
}

static GstPadProbeReturn
hold (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_PAD_PROBE_OK;
}

/* An end-of-stream event would reach each camera, and the sound, at another frame. */
static void
end_together (GstElement *pipeline, guint skipped)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (gst_object_unref);
  g_autoptr (GstIterator) iterator = gst_bin_iterate_sources (GST_BIN (pipeline));
  gst_iterator_foreach (iterator, note_source, sources);

  /* A source that is held at its pad begins one more frame at most. */
  g_autofree gulong *holds = g_new (gulong, sources->len);
  guint end = 0;
  for (guint i = 0; i < sources->len; i++) {
    guint done, lead = lead_of (sources->pdata[i], skipped);
    holds[i] = gst_pad_add_probe (pad_of (sources->pdata[i]),
        GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, hold, NULL, NULL);
    g_object_get (sources->pdata[i], "frames-done", &done, NULL);
    end = MAX (end, MAX (done, lead) - lead + 2);
  }
  for (guint i = 0; i < sources->len; i++) {
    guint frames, lead = lead_of (sources->pdata[i], skipped);
    g_object_get (sources->pdata[i], "frames", &frames, NULL);
    g_object_set (sources->pdata[i], "frames", MIN (frames, end + lead), NULL);
    gst_pad_remove_probe (pad_of (sources->pdata[i]), holds[i]);
  }
}

static gboolean
explain (GstMessage *message, const char *output, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree char *debug = NULL;
  gst_message_parse_error (message, &cause, &debug);
  const char *element = GST_MESSAGE_SRC_NAME (message);
  /* The debug text opens with a line on where in the source it was made. */
  const char *detail = debug && strchr (debug, '\n') ? strchr (debug, '\n') + 1 : cause->message;

  if (g_str_equal (element, "file") &&
      g_error_matches (cause, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT))
    return cls_fail (error, CLS_ERROR_FILE,
        "no space left on the disk for %s. Make room, or give a lower --bitrate.", output);
  if (g_str_equal (element, "file"))
    return cls_fail (error, CLS_ERROR_FILE, "cannot write %s: %s", output, detail);
  if (g_str_equal (element, "stitch") || cause->domain == GST_RESOURCE_ERROR)
    return cls_fail (error, CLS_ERROR_SETTINGS, "%s", cause->message);
  return cls_fail (error, CLS_ERROR_SETTINGS, "%s: %s (%s)", element, cause->message, detail);
}

static void
pass_warning_on (GstMessage *message)
{
  g_autoptr (GError) warning = NULL;
  gst_message_parse_warning (message, &warning, NULL);
  const char *element = GST_MESSAGE_SRC_NAME (message);
  if (g_str_equal (element, "stitch") || g_str_has_prefix (element, "camera") ||
      g_str_has_prefix (element, "sound"))
    cls_warn ("%s", warning->message);
}

static gboolean
watch (GstElement *pipeline, const char *output, guint skipped, ClsProgress *progress,
    const gint *count, GError **error)
{
  gint64 stopped_at = 0;
  for (int handled = 0;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), POLL,
        GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    if (message || n_signals != handled)
      cls_progress_hide (progress);
    if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
      pass_warning_on (message);
    else if (message)
      return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS || explain (message, output, error);

    if (n_signals != handled && !stopped_at) {
      cls_say ("Finishing the file. Another Ctrl-C throws it away.");
      end_together (pipeline, skipped);
      stopped_at = g_get_monotonic_time ();
    } else if (n_signals != handled && g_get_monotonic_time () - stopped_at > SAME_SIGNAL) {
      return cls_fail (error, CLS_ERROR_SETTINGS, "stopped; %s was not written.", output);
    }
    handled = n_signals;
    if (!stopped_at)
      cls_progress_update (progress, g_atomic_int_get (count));
  }
}

gboolean
cls_run (GstElement *pipeline, const char *output, guint skipped, ClsProgress *progress,
    ClsRunTally *tally, GError **error)
{
  tally->written = 0;
  cls_concealments_listen (&tally->concealments);
  g_autoptr (GstElement) encoder = gst_bin_get_by_name (GST_BIN (pipeline), "encoder");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (encoder, "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_frame, tally, NULL);

  gboolean done;
  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE) {
    /* LLVM, inside a CPU driver, has put its own handlers in. */
    cls_run_catch_signals ();
    done = watch (pipeline, output, skipped, progress, &tally->written, error);
  } else {
    g_autoptr (GstMessage) message =
        gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
    done = message ? explain (message, output, error)
                   : cls_fail (error, CLS_ERROR_SETTINGS, "the pipeline does not start.");
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);

  return done;
}
