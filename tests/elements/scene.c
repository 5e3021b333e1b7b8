#include "scene.h"

TestPicture *
scene_flat (guint width, guint height, guint luma)
{
  ClsVideo video = test_video ("NV12", width, height);
  TestPicture *picture = test_picture_new (&video);

  test_picture_fill (picture, (guint[4]){luma, 128, 128});
  return picture;
}

TestPicture *
scene_random (const char *format, guint width, guint height)
{
  ClsVideo video = test_video (format, width, height);
  TestPicture *picture = test_picture_new_random (&video);

  for (guint i = 0; video.format->has_alpha && i < width * height; i++)
    test_picture_set (picture, 3, i % width, i / width, 255);
  return picture;
}

TestPicture *
scene_step (TestPipeline *pipeline, const TestPicture *left, const TestPicture *right, guint frame)
{
  test_pipeline_push (pipeline, 0, left, frame);
  test_pipeline_push (pipeline, 1, right, frame);

  TestPicture *output = test_pipeline_pull (pipeline);

  fail_if (output == NULL, "the stream has ended");
  return output;
}

TestPicture *
scene_join (const char *elements, const TestPicture *left, const TestPicture *right)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, "%s", elements);

  return scene_step (pipeline, left, right, 0);
}

guint
scene_left (const TestPicture *picture)
{
  return test_picture_get (picture, 0, 0, picture->video.height / 2);
}

guint
scene_right (const TestPicture *picture)
{
  return test_picture_get (picture, 0, picture->video.width - 1, picture->video.height / 2);
}

void
scene_assert_size (const TestPicture *picture, guint width, guint height)
{
  fail_unless (picture->video.width == width && picture->video.height == height,
      "the picture is %ux%u, not %ux%u", picture->video.width, picture->video.height, width,
      height);
}

void
scene_drain (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  gst_pad_query (pad, query);
}

GstClockTime
scene_expect_camera (TestPipeline *pipeline, const char *pad, const char *state)
{
  for (;;) {
    g_autoptr (GstMessage) message = test_pipeline_pop (pipeline, pipeline->notes);
    const GstStructure *note = gst_message_get_structure (message);
    GstClockTime time;

    if (!gst_message_has_name (message, "camera-state"))
      continue;
    assert_equals_string (gst_structure_get_string (note, "pad"), pad);
    assert_equals_string (gst_structure_get_string (note, "state"), state);
    fail_unless (gst_structure_get_clock_time (note, "running-time", &time));
    return time;
  }
}

const char *
scene_rig (const char *name, guint n)
{
  g_autoptr (GString) images = g_string_new (NULL);

  for (gint i = 0; i < (gint) n; i++)
    g_string_append_printf (
        images, "i w64 h48 f0 v60 y%d p0 r0 n\"%d.png\"\n", 40 * i - 20 * ((gint) n - 1), i);
  return test_write_file (name, "p f2 w%u h32 v%u\n%s", 40 * n + 10, 40 * n + 10, images->str);
}

void
scene_remove_camera (TestPipeline *pipeline, const char *source_name, const char *pad_name)
{
  GstElement *source = test_pipeline_get (pipeline, source_name);

  test_pipeline_settle (pipeline);
  gst_element_set_bus (source, NULL);
  gst_element_release_request_pad (
      test_pipeline_get (pipeline, "e"), test_pipeline_get (pipeline, pad_name));
  gst_element_set_locked_state (source, TRUE);
  gst_element_set_state (source, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (pipeline->pipeline), source);
}
