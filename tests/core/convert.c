/* The converter against the standards' formulas. Each pair of formats is a program to build, so
 * only CLS_TEST_ALL_PAIRS=1 tries them all. */
#include "filter/convert.h"
#include "convert-reference.h"
#include "filter/colour.h"
#include "support.h"

#include <math.h>
#include <string.h>

/* A format, then what differs from test_video(): a matrix, "full" or "limited", "centre" or
 * "corner". */
static ClsVideo
parse_video (const char *text, guint width, guint height)
{
  g_autofree char *name = g_strndup (text, strcspn (text, " "));
  ClsVideo video = test_video (name, width, height);

  if (strstr (text, " 601"))
    video.matrix = CLS_MATRIX_BT601;
  if (strstr (text, " 2020"))
    video.matrix = CLS_MATRIX_BT2020;
  video.full_range = strstr (text, "full") || (video.full_range && !strstr (text, "limited"));
  video.cosited_x = !strstr (text, "centre");
  video.cosited_y = strstr (text, "corner") != NULL;
  return video;
}

static TestPicture *
convert (TestPicture *from, const ClsVideo *video, ClsStorage storage)
{
  g_autoptr (ClsConverter) converter = NULL;
  TestPicture *to = test_picture_new (video);

  TEST_OK (converter = cls_converter_new (test_device (), &from->video, video, storage, &error));
  TEST_OK (cls_converter_run (
      converter, test_picture_frame (from, storage), test_picture_frame (to, storage), &error));
  test_picture_fetch (to);
  return to;
}

/* The largest distance from the reference, in codes. */
static double
check_size (ClsVideo from_video, ClsVideo video, guint width, guint height, ClsStorage storage)
{
  from_video.width = video.width = width;
  from_video.height = video.height = height;

  g_autoptr (TestPicture) from = test_picture_new_random (&from_video);
  g_autoptr (TestPicture) to = convert (from, &video, storage);
  double worst = 0, limit = video.format->bits == 10 ? 0.95 : 0.65;

  for (guint c = 0; c < test_picture_components (to); c++)
    for (guint y = 0; y < cls_video_component_height (&video, c); y++)
      for (guint x = 0; x < cls_video_component_width (&video, c); x++) {
        double expected = convert_reference (from, &video, c, x, y);
        guint code = test_picture_get (to, c, x, y);

        worst = MAX (worst, fabs (code - expected));
        if (worst > limit)
          g_error ("%s to %s, %ux%u: component %u at %u,%u is %u, not %.2f",
              from_video.format->name, video.format->name, width, height, c, x, y, code, expected);
      }
  return worst;
}

static double
check_pair (ClsVideo from, ClsVideo to, ClsStorage storage)
{
  double worst = check_size (from, to, 67, 5, storage);

  worst = fmax (worst, check_size (from, to, 64, 2, storage));
  worst = fmax (worst, check_size (from, to, 38, 3, storage));
  worst = fmax (worst, check_size (from, to, 1, 1, storage));
  for (guint round = 0; round < (test_small () ? 0 : 8); round++)
    worst = fmax (worst, check_size (from, to, g_test_rand_int_range (1, 140),
                             g_test_rand_int_range (1, round ? 12 : 90), storage));
  return worst;
}

/* For the code of a CPU, and for that of a GPU. Each list has every layout on both sides. */
static const char *const pairs[2][11][2] = {
    {
        {"NV12", "RGBA"},
        {"YV12 601 full centre", "P010_10LE 2020 corner"},
        {"Y42B centre", "BGR"},
        {"Y444 601", "YUY2 601 centre"},
        {"UYVY 601", "NV21 corner"},
        {"P010_10LE 2020 corner", "Y444 2020"},
        {"I420_10LE", "GRAY16_LE"},
        {"GRAY8", "Y42B"},
        {"GRAY16_LE", "I420_10LE full"},
        {"RGB", "I420 centre"},
        {"BGRA", "GRAY8 601"},
    },
    {
        {"NV21 601 centre", "xRGB limited"},
        {"I420 corner", "I420_10LE centre"},
        {"Y42B", "NV12 full"},
        {"Y444 2020 full", "GRAY16_LE 2020 limited"},
        {"YUY2 601", "RGB"},
        {"P010_10LE 2020", "UYVY"},
        {"I420_10LE centre", "Y42B"},
        {"GRAY8 limited", "P010_10LE"},
        {"GRAY16_LE", "GRAY8"},
        {"BGR", "Y444 601"},
        {"xBGR", "YV12"},
    },
};

static void
test_follows_the_formula (ClsStorage storage)
{
  guint count = storage == CLS_STORAGE_IMAGE ? 1 : G_N_ELEMENTS (pairs[0]);

  for (guint i = 0; i < count; i++) {
    const char *const *pair = pairs[!test_device ()->is_cpu][i];

    check_pair (parse_video (pair[0], 1, 1), parse_video (pair[1], 1, 1), storage);
  }
}

static void
test_keeps_alpha (void)
{
  g_assert_cmpfloat (
      check_pair (test_video ("ARGB", 1, 1), test_video ("BGRA", 1, 1), CLS_STORAGE_BUFFER), <,
      1e-9);
}

static void
test_makes_padding_opaque (void)
{
  check_pair (test_video ("RGBx", 1, 1), test_video ("ABGR", 1, 1), CLS_STORAGE_BUFFER);
}

static void
test_repacks_without_loss (void)
{
  for (guint width = 1; width < 72; width += test_small () ? 35 : 5) {
    ClsVideo packed = test_video ("YUY2", width, 3), planar = test_video ("Y42B", width, 3);
    g_autoptr (TestPicture) first = test_picture_new_random (&packed);
    g_autoptr (TestPicture) unpacked = convert (first, &planar, CLS_STORAGE_BUFFER);
    g_autoptr (TestPicture) back = convert (unpacked, &packed, CLS_STORAGE_BUFFER);

    g_assert_cmpuint (test_picture_get (unpacked, 0, width - 1, 2), ==,
        test_picture_get (first, 0, width - 1, 2));
    test_picture_assert_near (back, first, 0);
  }
}

static void
test_refuses_to_scale (void)
{
  ClsVideo from = test_video ("NV12", 64, 48), to = test_video ("RGBA", 32, 48);
  g_autoptr (GError) error = NULL;

  g_assert_null (cls_converter_new (test_device (), &from, &to, CLS_STORAGE_AUTO, &error));
  g_assert_error (error, CLS_ERROR, CLS_ERROR_SETTINGS);
}

/* The codes of a 100% red bar. */
static void
test_matrices_give_the_known_codes (void)
{
  static const struct {
    const char *video;
    double red[3];
  } bars[] = {
      {"Y444", {63, 102, 240}},
      {"Y444 601", {81, 90, 240}},
      {"P010_10LE 2020", {294, 387, 960}},
  };

  for (guint i = 0; i < G_N_ELEMENTS (bars); i++) {
    ClsVideo video = parse_video (bars[i].video, 2, 2);
    ClsColourMatrix encode = cls_colour_from_rgb (&video), decode = cls_colour_to_rgb (&video);
    ClsColourMatrix round_trip = cls_colour_chain (&encode, &decode);

    for (guint c = 0; c < 3; c++) {
      g_assert_cmpfloat_with_epsilon (encode.m[c][0] + encode.m[c][3], bars[i].red[c], 0.5);
      for (guint k = 0; k < 4; k++)
        g_assert_cmpfloat_with_epsilon (round_trip.m[c][k], c == k, 1e-12);
    }
  }
}

static ClsVideo
random_coding (const ClsFormat *format)
{
  return (ClsVideo){format, 1, 1, g_test_rand_int_range (0, 3), g_test_rand_bit (),
      g_test_rand_bit (), g_test_rand_bit ()};
}

static void
test_to_every_format (gconstpointer from)
{
  guint count;
  const ClsFormat *formats = cls_formats (&count);
  double worst = 0;

  for (guint i = 0; i < count; i++)
    worst = fmax (
        worst, check_pair (random_coding (from), random_coding (&formats[i]), CLS_STORAGE_BUFFER));
  g_test_message ("at most %.3f codes off", worst);
}

static void
add_every_pair (void)
{
  guint count;
  const ClsFormat *formats = cls_formats (&count);

  for (guint i = 0; i < count; i++) {
    g_autofree char *path = g_strconcat ("/convert/to-every-format/", formats[i].name, NULL);

    g_test_add_data_func (path, &formats[i], test_to_every_format);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_storages ("/convert/follows-the-formula", test_follows_the_formula);
  g_test_add_func ("/convert/keeps-alpha", test_keeps_alpha);
  g_test_add_func ("/convert/makes-padding-opaque", test_makes_padding_opaque);
  g_test_add_func ("/convert/repacks-without-loss", test_repacks_without_loss);
  g_test_add_func ("/convert/refuses-to-scale", test_refuses_to_scale);
  g_test_add_func ("/convert/matrices-give-the-known-codes", test_matrices_give_the_known_codes);
  if (g_getenv ("CLS_TEST_ALL_PAIRS"))
    add_every_pair ();
  return test_run ();
}
