/* An application that feeds clblend its own frames and takes the result: two grey cameras, of which
 * the right is brighter and ends early. It prints the gains, and what the bus says.
 *
 *   cc embed.c $(pkg-config --cflags --libs gstreamer-video-1.0 gstreamer-app-1.0)
 */
#include <gst/app/app.h>
#include <gst/video/video.h>
#include <stdlib.h>

#define CAMERA "appsrc format=time caps=video/x-raw,format=NV12,width=320,height=180,framerate=30/1"
#define PIPELINE                                                         \
  "clblend name=blend overlap=128 ! appsink name=out sync=false " CAMERA \
  " name=left ! blend.sink_0 " CAMERA " name=right ! blend.sink_1"

static void
feed (GstBin *pipeline, const char *name, guint8 luma, guint n_frames)
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (pipeline, name);
  g_autoptr (GstCaps) caps = gst_app_src_get_caps (GST_APP_SRC (source));
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  for (guint frame = 0; frame < n_frames; frame++) {
    GstBuffer *buffer = gst_buffer_new_allocate (NULL, info.size, NULL);

    gst_buffer_memset (buffer, 0, luma, info.offset[1]);
    gst_buffer_memset (buffer, info.offset[1], 128, info.size - info.offset[1]);
    /* Frames are paired by these times. */
    GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (frame, GST_SECOND, info.fps_n);
    GST_BUFFER_DURATION (buffer) = GST_SECOND / info.fps_n;
    gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
  }
  gst_app_src_end_of_stream (GST_APP_SRC (source));
}

static void
print_gains (GstElement *blend)
{
  g_auto (GValue) gains = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (blend), "gains", &gains);
  for (guint camera = 0; camera < gst_value_array_get_size (&gains); camera++) {
    const GValue *rgb = gst_value_array_get_value (&gains, camera);

    g_print ("camera %u: green gain %.2f\n", camera,
        g_value_get_double (gst_value_array_get_value (rgb, 1)));
  }
}

/* In the pipeline's streaming thread. */
static GstFlowReturn
take_frame (GstAppSink *sink, gpointer blend)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  GstVideoInfo info;
  GstVideoFrame frame;

  if (sample == NULL || !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return GST_FLOW_ERROR;

  if (GST_BUFFER_PTS (frame.buffer) == 0) {
    const guint8 *row = GST_VIDEO_FRAME_PLANE_DATA (&frame, 0);

    g_print ("%dx%d, luma %u to %u\n", info.width, info.height, row[0], row[info.width - 1]);
    print_gains (blend);
  }
  gst_video_frame_unmap (&frame);
  return GST_FLOW_OK;
}

static gboolean
watch_bus (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, GST_CLOCK_TIME_NONE);
    g_autoptr (GError) error = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return TRUE;
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error (message, &error, NULL);
      g_printerr ("%s\n", error->message);
      return FALSE;
    }
    if (gst_message_has_name (message, "camera-state")) {
      const GstStructure *note = gst_message_get_structure (message);

      g_print ("%s: %s\n", gst_structure_get_string (note, "pad"),
          gst_structure_get_string (note, "state"));
    }
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);

  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);

  if (error != NULL) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }

  g_autoptr (GstElement) blend = gst_bin_get_by_name (GST_BIN (pipeline), "blend");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");

  gst_app_sink_set_callbacks (
      GST_APP_SINK (sink), &(GstAppSinkCallbacks){.new_sample = take_frame}, blend, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  feed (GST_BIN (pipeline), "left", 100, 20);
  feed (GST_BIN (pipeline), "right", 121, 5);

  gboolean ok = watch_bus (pipeline);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
