#include "support.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>
#include <sys/wait.h>

/* Only ever reached by a failure. A cold driver on a busy machine takes long. */
#define PATIENCE (120 * GST_SECOND)
#define POLL (20 * GST_MSECOND)

/* GLib drops the table of quarks that its constructor made, so LeakSanitizer looks only at what is
 * allocated after the start. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
__attribute__ ((used, section (".preinit_array"))) static void (*ignore_leaks) (
    void) = __lsan_disable;
#define WATCH_LEAKS() __lsan_enable ()
#else
#define WATCH_LEAKS()
#endif

static char *folder;

guint
test_count (const char *name, guint usual)
{
  const char *text = g_getenv (name);
  guint64 count = usual;

  fail_unless (text == NULL || g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT, &count, NULL),
      "%s is not a number", name);
  return (guint) count;
}

const char *
test_write_file (const char *name, const char *format, ...)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);

  fail_unless (g_file_set_contents (path, text, -1, NULL));
  return g_intern_string (path);
}

static void
remove_folder (void)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (dir)) != NULL;) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    g_remove (path);
  }
  g_rmdir (folder);
  g_free (folder);
}

/* With GST_REGISTRY_FORK=no, a scan would leave every plugin of the system loaded in this process,
 * with threads that the tests' own processes lack. */
static void
update_registry (void)
{
  pid_t child = fork ();

  if (child == 0) {
    gst_init (NULL, NULL);
    _exit (0);
  }
  waitpid (child, NULL, 0);
}

int
test_main (int argc, char **argv, void (*add_tests) (TCase *tests))
{
  g_autofree char *name = g_path_get_basename (argv[0]);

  update_registry ();
  /* For the pictures' random numbers. */
  g_test_init (&argc, &argv, NULL);
  gst_check_init (&argc, &argv);
  WATCH_LEAKS ();
  folder = g_dir_make_tmp ("clstitch-test-XXXXXX", NULL);

  Suite *suite = suite_create (name);
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_set_timeout (tests, 0);
  add_tests (tests);

  int failures = gst_check_run_suite (suite, name, argv[0]);

  remove_folder ();
  return failures != 0;
}

/* A source of GStreamer's that is stopped amid its first events calls that an error, whatever the
 * elements after it are. */
static gboolean
is_source_being_stopped (GstObject *sender)
{
  gboolean stops = FALSE;

  if (!GST_IS_BASE_SRC (sender))
    return FALSE;
  for (GstObject *at = sender; at != NULL; at = GST_OBJECT_PARENT (at)) {
    GST_OBJECT_LOCK (at);
    stops |= GST_STATE (at) >= GST_STATE_READY && GST_STATE_TARGET (at) <= GST_STATE_READY;
    GST_OBJECT_UNLOCK (at);
  }
  return stops;
}

static GstBusSyncReply
sort_message (GstBus *bus, GstMessage *message, gpointer data)
{
  TestPipeline *self = data;
  GstMessageType type = GST_MESSAGE_TYPE (message);

  if (type == GST_MESSAGE_EOS ||
      (type == GST_MESSAGE_ERROR && !is_source_being_stopped (message->src)))
    g_async_queue_push (self->ends, message);
  else if (type == GST_MESSAGE_WARNING)
    g_async_queue_push (self->warnings, message);
  else if (type == GST_MESSAGE_ELEMENT || type == GST_MESSAGE_QOS)
    g_async_queue_push (self->notes, message);
  else
    gst_message_unref (message);
  return GST_BUS_DROP;
}

TestPipeline *
test_pipeline_new (const char *format, ...)
{
  TestPipeline *self = g_new0 (TestPipeline, 1);
  g_autoptr (GError) error = NULL;
  va_list args;

  va_start (args, format);
  g_autofree char *description = g_strdup_vprintf (format, args);
  va_end (args);

  self->pipeline = gst_object_ref_sink (gst_parse_launch (description, &error));
  fail_if (error != NULL, "%s: %s", description, error != NULL ? error->message : "");
  self->ends = g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref);
  self->warnings = g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref);
  self->notes = g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (self->pipeline), sort_message, self, NULL);
  return self;
}

TestPipeline *
test_pipeline_new_joining (guint n_inputs, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *elements = g_strdup_vprintf (format, args);
  va_end (args);

  g_autoptr (GString) description = g_string_new (elements);

  g_string_insert (description, (gssize) strcspn (elements, " "), " name=e");
  g_string_append (description, " ! appsink name=out sync=false");
  for (guint i = 0; i < n_inputs; i++)
    g_string_append_printf (description, " appsrc name=in%u format=time ! e.sink_%u", i, i);

  TestPipeline *self = test_pipeline_new ("%s", description->str);

  test_pipeline_play (self);
  return self;
}

static char *
text_of (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &debug);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &error, &debug);
  return g_strdup_printf ("%s: %s\n%s", GST_MESSAGE_SRC_NAME (message),
      error != NULL ? error->message : GST_MESSAGE_TYPE_NAME (message), debug != NULL ? debug : "");
}

/* An EOS stays in the queue. */
static void
assert_no_complaint (GAsyncQueue *queue)
{
  for (gint n = g_async_queue_length (queue); n > 0; n--) {
    GstMessage *message = g_async_queue_pop (queue);
    g_autofree char *text = text_of (message);

    fail_unless (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS, "unexpected: %s", text);
    g_async_queue_push (queue, message);
  }
}

void
test_pipeline_assert_no_error (TestPipeline *self)
{
  assert_no_complaint (self->ends);
}

void
test_pipeline_free (TestPipeline *self)
{
  g_clear_pointer (&self->sample, gst_sample_unref);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  assert_no_complaint (self->ends);
  assert_no_complaint (self->warnings);
  g_async_queue_unref (self->ends);
  g_async_queue_unref (self->warnings);
  g_async_queue_unref (self->notes);
  gst_object_unref (self->pipeline);
  g_free (self);
}

gpointer
test_pipeline_get (TestPipeline *self, const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name, ".", 2);
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (self->pipeline), parts[0]);
  g_autoptr (GstPad) pad = NULL;

  fail_if (element == NULL, "there is no %s", name);
  if (parts[1] == NULL)
    return element;
  pad = gst_element_get_static_pad (element, parts[1]);
  fail_if (pad == NULL, "there is no %s", name);
  return pad;
}

void
test_pipeline_play (TestPipeline *self)
{
  /* A failure shows as a message. */
  if (GST_STATE_TARGET (self->pipeline) != GST_STATE_PLAYING)
    gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
}

void
test_pipeline_settle (TestPipeline *self)
{
  fail_unless_equals_int (
      gst_element_get_state (self->pipeline, NULL, NULL, PATIENCE), GST_STATE_CHANGE_SUCCESS);
}

static gboolean
has_ended (GstPad *pad)
{
  g_autoptr (GstEvent) end = gst_pad_get_sticky_event (pad, GST_EVENT_EOS, 0);

  return end != NULL;
}

static void
await_end (const GValue *source, gpointer unused)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (g_value_get_object (source), "src");
  gint64 deadline = g_get_monotonic_time () + GST_TIME_AS_USECONDS (PATIENCE);

  while (!has_ended (pad)) {
    fail_if (g_get_monotonic_time () > deadline, "%s:%s does not end", GST_DEBUG_PAD_NAME (pad));
    g_usleep (100);
  }
}

void
test_pipeline_await_sources (TestPipeline *self)
{
  g_autoptr (GstIterator) sources = gst_bin_iterate_sources (GST_BIN (self->pipeline));

  gst_iterator_foreach (sources, await_end, NULL);
}

GstBuffer *
test_picture_buffer (const TestPicture *picture, guint frame)
{
  const ClsVideo *video = &picture->video;
  GstVideoInfo info = test_video_info (video);
  gsize size = 0;

  for (guint plane = 0; plane < video->format->n_planes; plane++) {
    info.stride[plane] = (gint) picture->host.stride[plane];
    info.offset[plane] = size + 3 * video->format->bytes;
    size = info.offset[plane] + picture->host.stride[plane] * cls_video_rows (video, plane);
  }

  guint8 *data = g_malloc0 (size);

  for (guint plane = 0; plane < video->format->n_planes; plane++)
    for (gsize y = 0; y < cls_video_rows (video, plane); y++)
      memcpy (data + info.offset[plane] + y * info.stride[plane],
          picture->host.data[plane] + y * info.stride[plane], cls_video_row_bytes (video, plane));

  GstBuffer *buffer = gst_buffer_new_wrapped (data, size);

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format,
      video->width, video->height, video->format->n_planes, info.offset, info.stride);
  GST_BUFFER_PTS (buffer) = TEST_FRAME_TIME (frame);
  GST_BUFFER_DURATION (buffer) = TEST_FRAME_TIME (frame + 1) - TEST_FRAME_TIME (frame);
  return buffer;
}

static GstAppSrc *
source_of (TestPipeline *self, guint input)
{
  g_autofree char *name = g_strdup_printf ("in%u", input);

  return test_pipeline_get (self, name);
}

void
test_pipeline_push_buffer (TestPipeline *self, guint input, GstCaps *caps, GstBuffer *buffer)
{
  if (caps != NULL)
    gst_app_src_set_caps (source_of (self, input), caps);
  gst_app_src_push_buffer (source_of (self, input), buffer);
  gst_clear_caps (&caps);
}

void
test_pipeline_push (TestPipeline *self, guint input, const TestPicture *picture, guint frame)
{
  test_pipeline_push_buffer (
      self, input, test_picture_caps (picture), test_picture_buffer (picture, frame));
}

void
test_pipeline_end (TestPipeline *self, guint input)
{
  gst_app_src_end_of_stream (source_of (self, input));
}

TestPicture *
test_pipeline_pull (TestPipeline *self)
{
  GstAppSink *sink = test_pipeline_get (self, "out");

  for (GstClockTime waited = 0; waited < PATIENCE; waited += POLL) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (sink, POLL);

    if (sample != NULL) {
      g_clear_pointer (&self->sample, gst_sample_unref);
      /* A drain query would wait for ever on a preroll that came during this pull. */
      G_GNUC_UNUSED g_autoptr (GstSample) preroll = gst_app_sink_try_pull_preroll (sink, 0);
      /* appsink writes to its own again. */
      self->sample = gst_sample_copy (sample);
      return test_picture_from_sample (sample);
    }
    assert_no_complaint (self->ends);
    if (gst_app_sink_is_eos (sink))
      return NULL;
  }
  ck_abort_msg ("no frame came");
  return NULL;
}

GstClockTime
test_pipeline_pts (TestPipeline *self)
{
  return GST_BUFFER_PTS (gst_sample_get_buffer (self->sample));
}

const GstStructure *
test_pipeline_caps (TestPipeline *self)
{
  return gst_caps_get_structure (gst_sample_get_caps (self->sample), 0);
}

GstMessage *
test_pipeline_pop (TestPipeline *self, GAsyncQueue *queue)
{
  for (GstClockTime waited = 0; waited < PATIENCE; waited += POLL) {
    GstMessage *message = g_async_queue_timeout_pop (queue, GST_TIME_AS_USECONDS (POLL));

    if (message != NULL)
      return message;
    if (queue != self->ends)
      assert_no_complaint (self->ends);
  }
  ck_abort_msg ("no message came");
  return NULL;
}

static void
expect (TestPipeline *self, GAsyncQueue *queue, GstMessageType type, const char *wanted)
{
  g_autoptr (GstMessage) message = test_pipeline_pop (self, queue);
  g_autofree char *text = text_of (message);

  fail_unless (
      GST_MESSAGE_TYPE (message) == type && g_str_has_prefix (text, "e: ") && strstr (text, wanted),
      "expected %s \"%s\", but got %s", gst_message_type_get_name (type), wanted, text);
}

void
test_pipeline_expect_error (TestPipeline *self, const char *text)
{
  test_pipeline_play (self);
  expect (self, self->ends, GST_MESSAGE_ERROR, text);

  /* Time for the sources to learn of it. */
  g_usleep (GST_TIME_AS_USECONDS (POLL));
  assert_no_complaint (self->ends);
}

void
test_pipeline_expect_warning (TestPipeline *self, const char *text)
{
  expect (self, self->warnings, GST_MESSAGE_WARNING, text);
}
