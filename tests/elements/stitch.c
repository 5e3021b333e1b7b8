/* clstitch: rig files, lenses and homographies, aiming, and swapping a rig. */
#include "scene.h"

#define STITCH "clstitch " UNBLENDED

/* Camera N is flat with luma 60 + 5 N. */
static TestPicture *
step (TestPipeline *pipeline, guint n_cameras, guint frame)
{
  for (guint i = 0; i < n_cameras; i++) {
    g_autoptr (TestPicture) picture = scene_flat (64, 48, 60 + 5 * i);

    test_pipeline_push (pipeline, i, picture, frame);
  }
  return test_pipeline_pull (pipeline);
}

static void
expect_step (
    TestPipeline *pipeline, guint n_cameras, guint frame, guint width, guint left, guint right)
{
  g_autoptr (TestPicture) output = step (pipeline, n_cameras, frame);

  assert_equals_uint64 (test_pipeline_pts (pipeline), TEST_FRAME_TIME (frame));
  assert_equals_int (output->video.width, width);
  assert_equals_int (scene_left (output), left);
  assert_equals_int (scene_right (output), right);
}

/* 60 degrees across 64x48, without distortion. */
static const char *
write_lens (const char *name, const char *coefficients, guint n)
{
  return test_write_file (name,
      "%%YAML:1.0\n---\nimage_width: 64\nimage_height: 48\n"
      "camera_matrix: !!opencv-matrix\n  rows: 3\n  cols: 3\n  dt: d\n"
      "  data: [55.43, 0, 31.5, 0, 55.43, 23.5, 0, 0, 1]\n"
      "distortion_coefficients: !!opencv-matrix\n  rows: 1\n  cols: %u\n  dt: d\n  data: [%s]\n",
      n, coefficients);
}

GST_START_TEST (the_canvas_is_the_rigs_unless_properties_or_downstream_say_otherwise)
{
  static const struct {
    const char *options;
    guint width, height, left, right;
  } cases[] = {
      {"", 90, 32, 60, 65},
      {"canvas-width=180", 180, 64, 60, 65},
      {"canvas-width=120 canvas-height=20", 120, 20, 60, 65},
      {"! video/x-raw,width=180,height=40", 180, 40, 60, 65},
      {"! video/x-raw,width=180", 180, 64, 60, 65},
      {"! video/x-raw,height=64", 180, 64, 60, 65},
      {"! video/x-raw,width=[1,45]", 45, 16, 60, 65},
      {"yaw=30 fov=20", 90, 32, 65, 65},
      {"yaw=-40", 90, 32, BLACK, 65},
      {"roll=180", 90, 32, 65, 60},
      {"fov=120", 90, 32, BLACK, BLACK},
      {"sink_1::region=\"0 0 70 32\"", 90, 32, 60, BLACK},
  };
  const char *rig = scene_rig ("two.pto", 2);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPipeline) pipeline =
        test_pipeline_new_joining (2, STITCH " rig=%s %s", rig, cases[i].options);
    g_autoptr (TestPicture) output = step (pipeline, 2, 0);

    scene_assert_size (output, cases[i].width, cases[i].height);
    fail_unless (scene_left (output) == cases[i].left && scene_right (output) == cases[i].right,
        "%s shows %u and %u", cases[i].options, scene_left (output), scene_right (output));
  }
}
GST_END_TEST

GST_START_TEST (a_flat_view_of_a_flat_camera_is_its_picture)
{
  g_autoptr (TestPicture) input = scene_random ("NV12", 64, 48);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (1,
      STITCH " rig=%s projection=rectilinear fov=60 canvas-width=64 canvas-height=48",
      scene_rig ("one.pto", 1));

  test_pipeline_push (pipeline, 0, input, 0);

  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  test_picture_assert_near (output, input, 1);
}
GST_END_TEST

GST_START_TEST (lenses_and_poses_place_cameras_without_a_rig)
{
  static const struct {
    const char *options;
    guint left, right;
  } cases[] = {
      {"sink_0::yaw=-20 sink_1::yaw=20", 60, 65},
      {"sink_0::yaw=20 sink_1::yaw=-20", 65, 60},
      {"sink_0::yaw=-20 sink_1::yaw=20 sink_1::pitch=50", 60, BLACK},
      {"sink_0::yaw=-20 sink_1::yaw=20 sink_1::roll=90", 60, BLACK},
  };
  const char *lens = write_lens ("lens.yaml", "0, 0, 0, 0, 0", 5);
  const char *four = write_lens ("four.yaml", "0, 0, 0, 0", 4);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2,
        STITCH
        " projection=equirectangular fov=94 canvas-width=94 canvas-height=32 sink_0::lens=%s "
        "sink_1::lens=%s sink_1::lens-model=pinhole %s",
        lens, four, cases[i].options);

    expect_step (pipeline, 2, 0, 94, cases[i].left, cases[i].right);
  }
}
GST_END_TEST

GST_START_TEST (homographies_put_a_split_picture_together)
{
  g_autoptr (TestPicture) whole = scene_random ("NV12", 128, 48);
  g_autoptr (TestPicture) left = test_picture_crop (whole, 0, 0, 80, 48);
  g_autoptr (TestPicture) right = test_picture_crop (whole, 48, 0, 80, 48);
  g_autoptr (TestPicture) output = scene_join (
      "clstitch canvas-width=128 canvas-height=48 sink_0::homography=\"1 0 0 0 1 0 0 0 1\" "
      "sink_1::homography=\"1 0 48 0 1 0 0 0 1\"",
      left, right);

  test_picture_assert_near (output, whole, 0);
}
GST_END_TEST

GST_START_TEST (thirty_two_cameras_each_fill_their_place)
{
  g_autoptr (GString) elements = g_string_new (STITCH " canvas-width=400 canvas-height=168");

  for (guint i = 0; i < 32; i++)
    g_string_append_printf (
        elements, " sink_%u::homography=\"1 0 %u 0 1 %u 0 0 1\"", i, i % 8 * 48, i / 8 * 40);

  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (32, "%s", elements->str);
  g_autoptr (TestPicture) output = step (pipeline, 32, 0);

  for (guint i = 0; i < 32; i++)
    assert_equals_int (test_picture_get (output, 0, i % 8 * 48 + 32, i / 8 * 40 + 24), 60 + 5 * i);
  fail_unless (
      gst_element_request_pad_simple (test_pipeline_get (pipeline, "e"), "sink_32") == NULL);
}
GST_END_TEST

static void
expect_refusal (guint n_cameras, const char *name, const char *value, const char *message)
{
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new_joining (n_cameras, "clstitch %s=%s", name, value);
  g_autoptr (TestPicture) picture = scene_flat (64, 48, 100);

  for (guint i = 0; i < n_cameras; i++)
    test_pipeline_push (pipeline, i, picture, 0);
  test_pipeline_expect_error (pipeline, message);
}

GST_START_TEST (a_rig_that_cannot_be_used_ends_in_one_error)
{
  const char *lens = write_lens ("lens.yaml", "0, 0, 0, 0, 0", 5);

  expect_refusal (1, "levels", "0", "set rig");
  expect_refusal (1, "rig", "no-such-file.pto", "no-such-file.pto");
  expect_refusal (1, "rig", test_write_file ("bad.pto", "p f2 w90 h32 v90\ni wide\n"), "bad.pto");
  expect_refusal (3, "rig", scene_rig ("two.pto", 2), "no camera for sink_2");
  expect_refusal (2, "sink_0::lens", lens, "nothing says where sink_1 looks");
  expect_refusal (1, "sink_0::lens-index=3 sink_0::lens", lens, "sink_0: ");
  expect_refusal (1, "sink_0::lens", write_lens ("four.yaml", "0.1, 0, 0, 0", 4), "lens-model");
  expect_refusal (1, "sink_0::homography", "\"1 0 0 0 1 0 0 0 1\"", "canvas-width");
  expect_refusal (1, "sink_0::homography", "\"1 2 3\"", "nine numbers");
}
GST_END_TEST

GST_START_TEST (a_camera_of_the_rig_that_is_never_linked_is_an_error)
{
  expect_refusal (2, "rig", scene_rig ("three.pto", 3), "sink_2 is not linked");
}
GST_END_TEST

GST_START_TEST (a_stream_of_another_shape_than_the_rigs_gets_one_warning)
{
  g_autoptr (TestPicture) picture = scene_flat (64, 36, 100);
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new_joining (2, STITCH " rig=%s", scene_rig ("two.pto", 2));

  test_picture_free (scene_step (pipeline, picture, picture, 0));
  test_pipeline_expect_warning (pipeline, "64x36");
  g_object_set (test_pipeline_get (pipeline, "e"), "yaw", 1.0, NULL);
  test_picture_free (scene_step (pipeline, picture, picture, 1));
}
GST_END_TEST

/* The rig is for 64x48: sink_0 has that shape as it is shown, and sink_1 as it is stored. */
GST_START_TEST (pixels_that_are_not_square_get_no_warning)
{
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new_joining (2, STITCH " rig=%s", scene_rig ("two.pto", 2));

  for (guint i = 0; i < 2; i++) {
    g_autoptr (TestPicture) picture = scene_flat (i ? 64 : 48, 48, 100 + i);
    GstCaps *caps = test_picture_caps (picture);

    gst_caps_set_simple (caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, 4, 3, NULL);
    test_pipeline_push_buffer (pipeline, i, caps, test_picture_buffer (picture, 0));
  }

  g_autoptr (TestPicture) output = test_pipeline_pull (pipeline);

  assert_equals_int (scene_left (output), 100);
  assert_equals_int (scene_right (output), 101);
  assert_equals_int (g_async_queue_length (pipeline->warnings), 0);
}
GST_END_TEST

GST_START_TEST (a_view_in_which_no_camera_lies_gets_a_warning)
{
  g_autoptr (TestPicture) picture = scene_flat (64, 48, 100);
  g_autoptr (TestPipeline) pipeline =
      test_pipeline_new_joining (2, STITCH " pitch=60 rig=%s", scene_rig ("two.pto", 2));
  g_autoptr (TestPicture) output = scene_step (pipeline, picture, picture, 0);

  fail_unless (scene_left (output) == BLACK && scene_right (output) == BLACK);
  test_pipeline_expect_warning (pipeline, "no camera sees");
}
GST_END_TEST

GST_START_TEST (a_rig_is_swapped_between_two_frames_and_a_bad_one_is_not)
{
  const char *path = scene_rig ("edited.pto", 2);
  g_autoptr (TestPipeline) pipeline = test_pipeline_new_joining (2, STITCH " rig=%s", path);
  GObject *element = test_pipeline_get (pipeline, "e");

  expect_step (pipeline, 2, 0, 90, 60, 65);

  /* The same name is read again. */
  test_write_file ("edited.pto", "p f2 w180 h64 v90\ni w64 h48 f0 v60 y20 p0 r0 n\"a\"\n"
                                 "i w64 h48 f0 v60 y-20 p0 r0 n\"b\"\n");
  g_object_set (element, "rig", path, NULL);
  expect_step (pipeline, 2, 1, 180, 65, 60);

  test_write_file ("edited.pto", "p f2 w180\ni");
  g_object_set (element, "rig", path, NULL);
  expect_step (pipeline, 2, 2, 180, 65, 60);
  test_pipeline_expect_warning (pipeline, "edited.pto");

  g_object_set (element, "rig", scene_rig ("three.pto", 3), NULL);
  expect_step (pipeline, 2, 3, 180, 65, 60);
  test_pipeline_expect_warning (pipeline, "sink_2 is not linked");

  /* Aiming needs the old rig, whose file is no more. */
  g_object_set (element, "roll", 180.0, NULL);
  expect_step (pipeline, 2, 4, 180, 60, 65);

  g_object_set (element, "rig", scene_rig ("one.pto", 1), NULL);
  expect_step (pipeline, 2, 5, 50, 60, 60);
  test_pipeline_expect_warning (pipeline, "sink_1");
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_canvas_is_the_rigs_unless_properties_or_downstream_say_otherwise);
  tcase_add_test (tests, a_flat_view_of_a_flat_camera_is_its_picture);
  tcase_add_test (tests, lenses_and_poses_place_cameras_without_a_rig);
  tcase_add_test (tests, homographies_put_a_split_picture_together);
  tcase_add_test (tests, thirty_two_cameras_each_fill_their_place);
  tcase_add_test (tests, a_rig_that_cannot_be_used_ends_in_one_error);
  tcase_add_test (tests, a_camera_of_the_rig_that_is_never_linked_is_an_error);
  tcase_add_test (tests, a_stream_of_another_shape_than_the_rigs_gets_one_warning);
  tcase_add_test (tests, pixels_that_are_not_square_get_no_warning);
  tcase_add_test (tests, a_view_in_which_no_camera_lies_gets_a_warning);
  tcase_add_test (tests, a_rig_is_swapped_between_two_frames_and_a_bad_one_is_not);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}
