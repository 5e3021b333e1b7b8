/* The pyramid against its reference. CLS_TEST_ALL_PAIRS=1 tries each format under each border. */
#include "pyramid-reference.h"
#include "support.h"

#include <string.h>

#define LEVELS 6

/* Fills @pictures from level 1 on, where a level is wanted. */
static void
run_pyramid (TestPicture *base, const ClsPyramidParams *params, TestPicture *pictures[LEVELS])
{
  g_autoptr (ClsPyramid) pyramid = NULL;
  ClsFrame *frames[LEVELS] = {test_picture_frame (base, params->storage)};

  TEST_OK (pyramid = cls_pyramid_new (test_device (), &base->video, params, &error));
  for (guint level = 1; level < LEVELS; level++)
    if (params->wanted >> level & 1) {
      ClsVideo video = cls_pyramid_level (&base->video, params->scale, level);

      pictures[level] = test_picture_new (&video);
      frames[level] = test_picture_frame (pictures[level], params->storage);
    }
  TEST_OK (cls_pyramid_run (pyramid, frames, &error));
  for (guint level = 1; level < LEVELS; level++)
    if (pictures[level])
      test_picture_fetch (pictures[level]);
}

/* Half scale is exact. A tie in ORB's resize may round either way. */
static void
check_size (const char *format, guint width, guint height, ClsPyramidParams params)
{
  ClsVideo video = test_video (format, width, height);
  TestPicture *pictures[LEVELS] = {test_picture_new_random (&video)}, *alone[LEVELS] = {0};

  params.border_value = g_test_rand_int_range (0, 1 << video.format->bits);
  params.wanted = (1 << LEVELS) - 1;
  run_pyramid (pictures[0], &params, pictures);
  for (guint level = 1; level < LEVELS; level++) {
    g_autoptr (TestPicture) expected =
        pyramid_reference (pictures[level - 1], &pictures[level]->video, &params);

    test_picture_assert_near (pictures[level], expected, params.scale == CLS_PYRAMID_ORB);
  }

  params.wanted = 1 << (LEVELS - 1);
  run_pyramid (pictures[0], &params, alone);
  test_picture_assert_near (alone[LEVELS - 1], pictures[LEVELS - 1], 0);

  test_picture_free (alone[LEVELS - 1]);
  for (guint level = 0; level < LEVELS; level++)
    test_picture_free (pictures[level]);
}

static void
check (const char *format, ClsPyramidScale scale, ClsBorder border, ClsStorage storage)
{
  ClsPyramidParams params = {.scale = scale, .border = border, .storage = storage};

  check_size (format, 99, 3, params);
  check_size (format, 2, 1, params);
  for (guint round = 0; round < (test_small () ? 0 : 12); round++)
    check_size (format, round < 3 ? 32 << round : g_test_rand_int_range (1, round % 2 ? 200 : 1100),
        g_test_rand_int_range (1, round % 4 ? 12 : 90), params);
}

/* The GPU's code takes a CPU driver several times as long to build, so it gets fewer cases. */
static void
test_half_scale (ClsStorage storage)
{
  if (test_device ()->is_cpu && storage == CLS_STORAGE_BUFFER) {
    check ("NV12", CLS_PYRAMID_HALF, CLS_BORDER_CONSTANT, storage);
    check ("GRAY16_LE", CLS_PYRAMID_HALF, CLS_BORDER_REFLECT, storage);
    check ("RGBA", CLS_PYRAMID_HALF, CLS_BORDER_REPLICATE, storage);
  } else if (storage == CLS_STORAGE_BUFFER) {
    check ("NV12", CLS_PYRAMID_HALF, CLS_BORDER_CONSTANT, storage);
  } else {
    check ("GRAY8", CLS_PYRAMID_HALF, CLS_BORDER_REFLECT, storage);
  }
}

/* Large enough that a CPU shares the rows out. The last band is whole, has one row, or any number.
 */
static void
test_bands_meet (void)
{
  ClsPyramidParams params = {.border = CLS_BORDER_CONSTANT, .storage = CLS_STORAGE_BUFFER};

  check_size ("NV12", 386, 1024, params);
  if (test_small ())
    return;
  check_size ("NV12", 385, 1025, params);
  check_size ("NV12", 255, g_test_rand_int_range (1600, 3000), params);
  params.border = CLS_BORDER_REFLECT;
  if (test_device ()->is_cpu)
    check_size ("GRAY16_LE", 200, g_test_rand_int_range (1000, 2000), params);
}

static void
test_orb_scale (void)
{
  check ("NV12", CLS_PYRAMID_ORB, CLS_BORDER_REFLECT, CLS_STORAGE_BUFFER);
}

static void
test_every_setting (gconstpointer format)
{
  for (guint i = 0; i < 6; i++)
    check (format, i % 2, i / 2, CLS_STORAGE_BUFFER);
}

static void
test_sizes_round_up (void)
{
  ClsVideo base = test_video ("GRAY8", 1920, 1081);

  g_assert_cmpuint (cls_pyramid_level (&base, CLS_PYRAMID_HALF, 2).width, ==, 480);
  g_assert_cmpuint (cls_pyramid_level (&base, CLS_PYRAMID_HALF, 2).height, ==, 271);
  g_assert_cmpuint (cls_pyramid_level (&base, CLS_PYRAMID_ORB, 1).width, ==, 1615);
  g_assert_cmpuint (cls_pyramid_level (&base, CLS_PYRAMID_ORB, 4).width, ==, 960);
  g_assert_cmpuint (cls_pyramid_level (&base, CLS_PYRAMID_HALF, 63).width, ==, 1);
}

static void
assert_refused (const char *format, guint border_value, const char *cause)
{
  ClsVideo video = test_video (format, 8, 8);
  ClsPyramidParams params = {
      .border = CLS_BORDER_CONSTANT, .border_value = border_value, .wanted = 2};
  g_autoptr (GError) error = NULL;

  g_assert_null (cls_pyramid_new (test_device (), &video, &params, &error));
  g_assert_error (error, CLS_ERROR, CLS_ERROR_SETTINGS);
  g_assert_nonnull (strstr (error->message, cause));
}

static void
test_refusals_name_the_cause (void)
{
  assert_refused ("I420", 0, "I420");
  assert_refused ("GRAY8", 256, "border-value 256");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_storages ("/pyramid/half-scale-is-exact", test_half_scale);
  g_test_add_func ("/pyramid/bands-meet-without-a-gap", test_bands_meet);
  g_test_add_func ("/pyramid/orb-scale-matches-the-reference", test_orb_scale);
  g_test_add_func ("/pyramid/sizes-round-up", test_sizes_round_up);
  g_test_add_func ("/pyramid/refusals-name-the-cause", test_refusals_name_the_cause);
  if (g_getenv ("CLS_TEST_ALL_PAIRS")) {
    g_test_add_data_func ("/pyramid/every-setting/GRAY8", "GRAY8", test_every_setting);
    g_test_add_data_func ("/pyramid/every-setting/GRAY16_LE", "GRAY16_LE", test_every_setting);
    g_test_add_data_func ("/pyramid/every-setting/NV12", "NV12", test_every_setting);
    g_test_add_data_func ("/pyramid/every-setting/RGBA", "RGBA", test_every_setting);
  }
  return test_run ();
}
