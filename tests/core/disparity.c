#include "disparity-reference.h"
#include "support.h"

#include <math.h>
#include <string.h>

/* What a program is built for, so that the tests need few. The GPU's depends on the block too. */
typedef struct {
  gint vectors, block;
  ClsPrefilter prefilter;
} Shape;

static const Shape small = {2, 5, CLS_PREFILTER_XSOBEL};

static ClsDisparityParams
params_of (const Shape *shape)
{
  ClsDisparityParams params = CLS_DISPARITY_DEFAULTS;

  params.disparities = 16 * shape->vectors;
  params.block_size = shape->block;
  params.prefilter = shape->prefilter;
  return params;
}

static TestPicture *
match (TestPicture *left, TestPicture *right, const ClsDisparityParams *params, const char *format,
    ClsStorage storage)
{
  const ClsVideo video = test_video (format, left->video.width, left->video.height);
  TestPicture *output = test_picture_new (&video);
  g_autoptr (ClsDisparity) plan = NULL;

  TEST_OK (plan = cls_disparity_new (test_device (), &left->video,
               right ? &right->video : &left->video, storage, params, &error));
  TEST_OK (cls_disparity_run (plan, test_picture_frame (left, storage),
      right ? test_picture_frame (right, storage) : NULL, test_picture_frame (output, storage),
      &error));
  test_picture_fetch (output);
  return output;
}

static guint
count_matches (const TestPicture *output)
{
  guint count = 0;

  for (guint y = 0; y < output->video.height; y++)
    for (guint x = 0; x < output->video.width; x++)
      count += test_picture_get (output, 0, x, y) != 0;
  return count;
}

static TestPicture *
random_picture (const char *format, guint width, guint height)
{
  const ClsVideo video = test_video (format, width, height);

  return test_picture_new_random (&video);
}

static const char *
random_luma_format (void)
{
  guint count;
  const ClsFormat *formats = cls_formats (&count), *format;

  do
    format = &formats[RANDOM (0, (gint) count - 1)];
  while (format->model == CLS_MODEL_RGB);
  return format->name;
}

/* Makes @right show @left in strips, each at its own disparity and with its own noise, so that
 * there are clear matches, close calls and none. Low contrast makes ties. */
static void
paint_scene (TestPicture *left, TestPicture *right, const ClsDisparityParams *params)
{
  const gint width = (gint) left->video.width, height = (gint) left->video.height;
  const guint left_drop = 16 - left->video.format->bits,
              right_drop = 16 - right->video.format->bits;
  const guint dim = g_test_rand_bit () ? 0 : RANDOM (1, 7);
  gint d = 0, noise = 0;

  for (gint y = 0; y < height; y++)
    for (gint x = 0; x < width; x++)
      test_picture_set (left, 0, x, y, test_picture_get (left, 0, x, y) >> dim);
  for (gint x = 0; x < width; x++) {
    if (x == 0 || RANDOM (0, 4 * params->block_size) == 0) {
      d = params->min_disparity + RANDOM (-1, MIN (params->disparities, width));
      noise = 0xffff >> dim >> RANDOM (1, 6);
    }
    for (gint y = 0; y < height; y++) {
      const gint seen = (gint) test_picture_get (left, 0, CLAMP (x + d, 0, width - 1), y);
      const gint value = (seen << left_drop) + RANDOM (-noise, noise);

      test_picture_set (right, 0, x, y, (guint) CLAMP (value, 0, 0xffff) >> right_drop);
    }
  }
}

/* Returns the number of matches. */
static guint
compare_with_reference (
    TestPicture *left, TestPicture *right, const ClsDisparityParams *params, ClsStorage storage)
{
  const char *format = RANDOM (0, 3) ? "GRAY16_LE" : "GRAY8";

  g_test_message ("%s and %s to %s, %ux%u, %d from %d, block %d, prefilter %d, cap %d, texture %d, "
                  "uniqueness %d",
      left->video.format->name, right->video.format->name, format, left->video.width,
      left->video.height, params->disparities, params->min_disparity, params->block_size,
      params->prefilter, params->prefilter_cap, params->texture_threshold, params->uniqueness);

  g_autoptr (TestPicture) actual = match (left, right, params, format, storage);
  g_autoptr (TestPicture) expected = test_picture_new (&actual->video);

  reference_disparity (left, right, params, expected);
  test_picture_assert_near (actual, expected, 0);
  return count_matches (actual);
}

static guint
compare_random_case (const Shape *shape, ClsStorage storage)
{
  ClsDisparityParams params = params_of (shape);
  const gint area = shape->block * shape->block;
  const gint most_width = test_small () ? 40 : RANDOM (0, 3) ? 600 : 20;
  const gint width = RANDOM (1, most_width);
  /* As many rows as the reference can do in a moment. */
  const gint rows = test_small () ? 6 : 60000000 / (width * params.disparities * area);
  const gint height = RANDOM (1, CLAMP (rows, 2, 90));

  params.disparities -= g_test_rand_bit () ? RANDOM (0, 15) : 0;
  params.min_disparity = RANDOM (-MIN (params.disparities, width) - 4, 8);
  params.prefilter_cap = RANDOM (1, CLS_MAX_PREFILTER_CAP);
  params.texture_threshold = RANDOM (0, 2) ? 0 : RANDOM (0, params.prefilter_cap * area);
  params.uniqueness = RANDOM (0, 7) ? RANDOM (0, 15) : RANDOM (0, CLS_MAX_UNIQUENESS);

  g_autoptr (TestPicture) left = random_picture (random_luma_format (), width, height);
  g_autoptr (TestPicture) right = random_picture (random_luma_format (), width, height);

  paint_scene (left, right, &params);
  return compare_with_reference (left, right, &params, storage);
}

static void
compare_random_cases (const Shape *shape, ClsStorage storage, guint rounds)
{
  guint matches = 0;

  /* Cases without any match prove little. */
  for (guint i = 0; i < (test_small () ? 1 : rounds) || (matches == 0 && !test_small ()); i++) {
    g_assert_cmpuint (i, <, 100);
    matches += compare_random_case (shape, storage);
  }
}

static void
test_equals_reference (ClsStorage storage)
{
  compare_random_cases (&small, storage, 20);
  compare_random_cases (&(Shape){small.vectors, small.block, CLS_PREFILTER_NONE}, storage, 5);
}

static void
test_shape (gconstpointer shape)
{
  compare_random_cases (shape, CLS_STORAGE_BUFFER, 8);
}

static void
test_any_shape (void)
{
  if (!g_test_thorough ()) {
    g_test_skip ("builds many programs; run with -m thorough");
    return;
  }
  for (gint vectors = 1; vectors <= CLS_MAX_DISPARITIES / 16; vectors++)
    test_shape (&(Shape){vectors, 2 * RANDOM (1, CLS_MAX_BLOCK_SIZE / 2) + 1, RANDOM (0, 1)});
}

static void
test_range_outside_picture (void)
{
  g_autoptr (TestPicture) picture = random_picture ("GRAY8", 20, 3);
  ClsDisparityParams params = params_of (&small);

  for (gint side = -1; side <= 1; side += 2) {
    params.min_disparity = side * CLS_MAX_SIDE;

    g_autoptr (TestPicture) output = match (picture, picture, &params, "GRAY8", CLS_STORAGE_BUFFER);

    g_assert_cmpuint (count_matches (output), ==, 0);
  }
}

static guint
paint_waves (guint component, guint x, guint y, gconstpointer shift)
{
  const double u = x + *(const double *) shift;

  return (guint) lround (128 + 9 * sin (0.47 * u + 0.9 * y) + 9 * sin (0.29 * u - 1.7 * y) +
                         6 * sin (0.83 * u + 2.3 * y));
}

static void
test_finds_fractional_shift (void)
{
  const guint width = test_small () ? 48 : 128, height = test_small () ? 6 : 40;
  g_autoptr (TestPicture) left = random_picture ("GRAY8", width, height);
  g_autoptr (TestPicture) right = random_picture ("GRAY8", width, height);
  ClsDisparityParams params = params_of (&small);
  const double shift = -2.3;
  double error_sum = 0;

  params.min_disparity = -16;
  test_picture_paint (left, paint_waves, &(double){0});
  test_picture_paint (right, paint_waves, &shift);

  g_autoptr (TestPicture) output = match (left, right, &params, "GRAY16_LE", CLS_STORAGE_BUFFER);
  /* All columns whose block has its twin in the right picture, and all rows. */
  const guint from = 3, to = width - 6;
  guint matches = 0;

  for (guint y = 0; y < height; y++)
    for (guint x = from; x < to; x++) {
      const guint value = test_picture_get (output, 0, x, y);

      matches += value != 0;
      error_sum += value ? fabs (value / 256.0 + params.min_disparity - shift) : 0;
    }
  g_assert_cmpfloat (matches, >=, 0.9 * (to - from) * height);
  g_assert_cmpfloat (error_sum / matches, <, 0.1);
}

static guint
paint_stripes (guint component, guint x, guint y, gconstpointer contrast)
{
  return 100 + x / 3 % 2 * GPOINTER_TO_UINT (contrast);
}

static void
test_ambiguous_is_no_match (void)
{
  g_autoptr (TestPicture) picture = random_picture ("GRAY8", 48, 6);
  ClsDisparityParams params = params_of (&small);

  params.min_disparity = -16;
  params.texture_threshold = 0;
  for (guint contrast = 0; contrast <= 50; contrast += 50) {
    test_picture_paint (picture, paint_stripes, GUINT_TO_POINTER (contrast));

    g_autoptr (TestPicture) output = match (picture, picture, &params, "GRAY8", CLS_STORAGE_BUFFER);

    /* Nearer to the sides, the stripes end within a block. */
    for (guint x = 3; x < 45; x++)
      g_assert_cmpuint (test_picture_get (output, 0, x, 3), ==, 0);
  }
}

static void
test_missing_picture (void)
{
  g_autoptr (TestPicture) left = random_picture ("GRAY8", 40, 5);
  const ClsDisparityParams params = params_of (&small);
  g_autoptr (TestPicture) output = match (left, NULL, &params, "GRAY16_LE", CLS_STORAGE_BUFFER);

  g_assert_cmpuint (count_matches (output), ==, 0);
}

static void
assert_refused (const ClsVideo *right, const ClsDisparityParams *params, const char *words)
{
  const ClsVideo left = test_video ("GRAY8", 64, 48);
  g_autoptr (GError) error = NULL;

  g_assert_null (cls_disparity_new (
      test_device (), &left, right ? right : &left, CLS_STORAGE_BUFFER, params, &error));
  g_assert_error (error, CLS_ERROR, CLS_ERROR_SETTINGS);
  g_assert_nonnull (strstr (error->message, words));
}

static void
test_refusals (void)
{
  const ClsVideo wider = test_video ("GRAY8", 66, 48), rgb = test_video ("RGBA", 64, 48);
  ClsDisparityParams params = CLS_DISPARITY_DEFAULTS;

  assert_refused (&wider, &params, "66x48");
  assert_refused (&rgb, &params, "RGBA");
  params.block_size = 20;
  assert_refused (NULL, &params, "block-size 20 is even: use 19 or 21");
  params.block_size = 53;
  assert_refused (NULL, &params, "block-size 53");
  params.disparities = 257;
  assert_refused (NULL, &params, "disparities 257");
}

int
main (int argc, char **argv)
{
  static const Shape fewest = {1, 3, CLS_PREFILTER_XSOBEL}, odd = {5, 19, CLS_PREFILTER_NONE},
                     most = {16, 51, CLS_PREFILTER_NONE};

  test_init (&argc, &argv);
  test_add_storages ("/disparity/equals-reference", test_equals_reference);
  g_test_add_data_func ("/disparity/equals-reference/smallest-search", &fewest, test_shape);
  g_test_add_data_func ("/disparity/equals-reference/costs-past-16-bits", &odd, test_shape);
  g_test_add_data_func ("/disparity/equals-reference/largest-search", &most, test_shape);
  g_test_add_func ("/disparity/equals-reference/any-search", test_any_shape);
  g_test_add_func (
      "/disparity/finds-a-fractional-shift-up-to-the-edges", test_finds_fractional_shift);
  g_test_add_func ("/disparity/no-match/range-outside-the-picture", test_range_outside_picture);
  g_test_add_func ("/disparity/no-match/flat-or-repeating", test_ambiguous_is_no_match);
  g_test_add_func ("/disparity/no-match/missing-picture", test_missing_picture);
  g_test_add_func ("/disparity/refuses-what-cannot-be-matched", test_refusals);
  return test_run ();
}
