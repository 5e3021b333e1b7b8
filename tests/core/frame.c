/* Frames, their transfers, and the loads and stores that kernels reach them with. */
#include "device/kernel.h"
#include "support.h"

static ClsVideo
random_video (const ClsFormat *format)
{
  guint width = g_test_rand_bit () ? 64 : g_test_rand_int_range (1, 70);

  return test_video (format->name, width, g_test_rand_int_range (1, 12));
}

static void
test_rows_have_the_size_of_the_format (void)
{
  static const struct {
    const char *format;
    guint row_bytes[3], rows[3];
  } cases[] = {
      {"NV12", {5, 6}, {3, 2}},
      {"YV12", {5, 3, 3}, {3, 2, 2}},
      {"Y42B", {5, 3, 3}, {3, 3, 3}},
      {"UYVY", {12}, {3}},
      {"P010_10LE", {10, 12}, {3, 2}},
      {"GRAY16_LE", {10}, {3}},
      {"BGR", {15}, {3}},
      {"xRGB", {20}, {3}},
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    ClsVideo video = test_video (cases[i].format, 5, 3);

    for (guint p = 0; p < video.format->n_planes; p++) {
      g_assert_cmpuint (cls_video_row_bytes (&video, p), ==, cases[i].row_bytes[p]);
      g_assert_cmpuint (cls_video_rows (&video, p), ==, cases[i].rows[p]);
    }
  }
}

static void
test_copies_reach_either_storage (ClsStorage storage)
{
  guint count;
  const ClsFormat *formats = cls_formats (&count);

  for (guint i = 0; i < 4 * count; i++) {
    ClsVideo video = random_video (&formats[i / 4]);
    g_autoptr (TestPicture) from = test_picture_new_random (&video);
    g_autoptr (TestPicture) to = test_picture_new (&video);

    TEST_OK (cls_frame_copy (test_picture_frame (from, storage),
        test_picture_frame (to, i % 2 ? CLS_STORAGE_IMAGE : CLS_STORAGE_BUFFER), &error));
    test_picture_fetch (to);
    test_picture_assert_near (to, from, 0);
  }
}

static void
test_new_frames_are_zero (ClsStorage storage)
{
  ClsVideo video = test_video ("I420", 33, 7);
  g_autoptr (TestPicture) zeros = test_picture_new (&video);
  g_autoptr (TestPicture) read = test_picture_new (&video);
  g_autoptr (ClsFrame) frame = NULL;

  test_picture_fill (zeros, (guint[4]){0});
  TEST_OK (frame = cls_frame_new (test_device (), &video, storage, &error));
  TEST_OK (cls_frame_read (frame, &read->host, &error));
  test_picture_assert_near (read, zeros, 0);
}

/* Moves a picture left by a number of bytes, through every width of load and store. */
static const char shift_source[] =
    "#include \"plane.h\"\n"
    "#include \"plane.h\"\n"
    "__kernel void shift (SRC (in), DST (out), int by, int width, int height) {\n"
    "  int x = get_global_id (0) * 16, y = get_global_id (1), from = x + by;\n"
    "  if (x >= width || y >= height) return;\n"
    "  if (x + 16 > width) {\n"
    "    uchar rest[16] = {0};\n"
    "    for (int i = 0; i < width - x; i++) rest[i] = load_u8 (PASS (in), from + i, y);\n"
    "    store16_part (PASS (out), x, y, vload16 (0, rest), width - x);\n"
    "  } else if (y & 1) {\n"
    "    store16 (PASS (out), x, y, load16 (PASS (in), from, y));\n"
    "  } else {\n"
    "    store8 (PASS (out), x, y, load8 (PASS (in), from, y));\n"
    "    store4 (PASS (out), x + 8, y, load4 (PASS (in), from + 8, y));\n"
    "    store4 (PASS (out), x + 12, y, load4 (PASS (in), from + 12, y));\n"
    "  }\n"
    "}\n";

static void
test_kernels_load_from_any_byte (ClsStorage storage)
{
  ClsProgramParams program = {.file = "shift.cl", .source = shift_source, .storage = storage};
  g_autoptr (ClsKernel) kernel = NULL;

  TEST_OK (kernel = cls_kernel_new (test_device (), &program, "shift", &error));
  for (guint by = 0; by <= 16; by++) {
    guint width = g_test_rand_int_range (1, 70), height = g_test_rand_int_range (2, 9);
    ClsVideo video = test_video ("GRAY8", width + by, height);
    g_autoptr (TestPicture) in = test_picture_new_random (&video);
    g_autoptr (TestPicture) expected = test_picture_crop (in, by, 0, width, height);
    g_autoptr (TestPicture) out = test_picture_new (&expected->video);
    const ClsPlane *from = test_picture_frame (in, storage)->planes;
    const ClsPlane *to = test_picture_frame (out, storage)->planes;
    ClsRange range = {{(width + 15) / 16, height}, {4, 2}};

    TEST_OK (CLS_RUN (kernel, &range, &error, CLS_PLANE (from), CLS_PLANE (to), CLS_INT (by),
        CLS_INT (width), CLS_INT (height)));
    test_picture_fetch (out);
    test_picture_assert_near (out, expected, 0);
  }
}

static void
test_host_copies_turn_a_picture_over (void)
{
  /* Large enough for several threads. */
  ClsVideo video = test_video ("GRAY8", 2500, 1001);
  g_autoptr (TestPicture) from = test_picture_new_random (&video);
  g_autoptr (TestPicture) to = test_picture_new (&video);
  ClsHostFrame flipped = {
      {from->host.data[0] + 1000 * from->host.stride[0]}, {-from->host.stride[0]}};

  cls_host_frame_copy (&video, &flipped, &to->host);
  test_picture_check_guards (to);
  for (gssize y = 0; y <= 1000; y++)
    g_assert_cmpmem (to->host.data[0] + y * to->host.stride[0], video.width,
        from->host.data[0] + (1000 - y) * from->host.stride[0], video.width);
}

static void
test_sizes_past_the_limits_are_refused (void)
{
  ClsVideo wide = test_video ("NV12", CLS_MAX_SIDE + 1, 2);
  ClsVideo huge = test_video ("RGBA", CLS_MAX_SIDE, CLS_MAX_SIDE);
  g_autoptr (GError) side = NULL;
  g_autoptr (GError) memory = NULL;

  g_assert_null (cls_frame_new (test_device (), &wide, CLS_STORAGE_AUTO, &side));
  g_assert_error (side, CLS_ERROR, CLS_ERROR_SETTINGS);
  g_assert_null (cls_frame_new (test_device (), &huge, CLS_STORAGE_AUTO, &memory));
  g_assert_error (memory, CLS_ERROR, CLS_ERROR_MEMORY);
  g_assert_true (g_str_has_prefix (memory->message, "a 32768x32768 RGBA frame needs 4097 MiB"));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func (
      "/frame/rows-have-the-size-of-the-format", test_rows_have_the_size_of_the_format);
  test_add_storages ("/frame/copies-reach-either-storage", test_copies_reach_either_storage);
  test_add_storages ("/frame/new-frames-are-zero", test_new_frames_are_zero);
  test_add_storages ("/frame/kernels-load-from-any-byte", test_kernels_load_from_any_byte);
  g_test_add_func ("/frame/host-copies-turn-a-picture-over", test_host_copies_turn_a_picture_over);
  g_test_add_func (
      "/frame/sizes-past-the-limits-are-refused", test_sizes_past_the_limits_are_refused);
  return test_run ();
}
