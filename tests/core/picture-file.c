/* Test pictures from and to files. */
#include "picture.h"

#include <math.h>
#include <png.h>
#include <stdio.h>

#include <jpeglib.h>

static const double red_blue_weights[][2] = {
    [CLS_MATRIX_BT709] = {0.2126, 0.0722},
    [CLS_MATRIX_BT601] = {0.299, 0.114},
    [CLS_MATRIX_BT2020] = {0.2627, 0.0593},
};

typedef struct {
  guint width, height;
  guint8 *rgba;
  guint16 *gray; /* in place of rgba */
  ClsVideo video;
} Decoded;

static void
decode_jpeg (FILE *file, Decoded *out)
{
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr errors;

  jpeg.err = jpeg_std_error (&errors);
  jpeg_create_decompress (&jpeg);
  jpeg_stdio_src (&jpeg, file);
  jpeg_read_header (&jpeg, TRUE);
  jpeg.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress (&jpeg);
  out->width = jpeg.output_width;
  out->height = jpeg.output_height;
  out->rgba = g_malloc_n (out->height, (gsize) out->width * 4);
  for (gsize y = 0; y < out->height; y++)
    jpeg_read_scanlines (&jpeg, &(JSAMPROW){out->rgba + y * out->width * 4}, 1);
  jpeg_destroy_decompress (&jpeg);
}

static void
decode_png (FILE *file, gboolean keep_16_bits, Decoded *out)
{
  png_image png = {.version = PNG_IMAGE_VERSION};

  g_assert_true (png_image_begin_read_from_stdio (&png, file));
  keep_16_bits = keep_16_bits && png.format == PNG_FORMAT_LINEAR_Y;
  if (!keep_16_bits)
    png.format = PNG_FORMAT_RGBA;

  gpointer pixels = g_malloc_n (png.height, (gsize) png.width * 4);

  g_assert_true (png_image_finish_read (&png, NULL, pixels, 0, NULL));
  out->width = png.width;
  out->height = png.height;
  out->gray = keep_16_bits ? pixels : NULL;
  out->rgba = keep_16_bits ? NULL : pixels;
}

/* A component's code is zero + scale * value, for a value of 0 to 1, or of -0.5 to 0.5 in chroma.
 */
static void
coding (const ClsVideo *video, guint component, double *zero, double *scale)
{
  gboolean chroma = video->format->model == CLS_MODEL_YUV && component > 0;
  gboolean full = video->full_range || component == 3;
  double unit = 1 << (video->format->bits - 8);

  *zero = chroma ? 128 * unit : full ? 0 : 16 * unit;
  *scale = full ? 256 * unit - 1 : (chroma ? 224 : 219) * unit;
}

static double
pixel_value (const Decoded *decoded, guint component, guint x, guint y)
{
  const guint8 *rgba = decoded->rgba + 4 * ((gsize) MIN (y, decoded->height - 1) * decoded->width +
                                               MIN (x, decoded->width - 1));
  const double *k = red_blue_weights[decoded->video.matrix];
  double luma = k[0] * rgba[0] + (1 - k[0] - k[1]) * rgba[1] + k[1] * rgba[2];

  if (decoded->video.format->model == CLS_MODEL_RGB)
    return rgba[component] / 255.0;
  if (component == 0)
    return luma / 255;
  return (component == 1 ? (rgba[2] - luma) / (1 - k[1]) : (rgba[0] - luma) / (1 - k[0])) / 510;
}

static guint
encode (guint component, guint x, guint y, gconstpointer data)
{
  const Decoded *decoded = data;
  guint nx = component ? 1 << decoded->video.format->sub_x : 1;
  guint ny = component ? 1 << decoded->video.format->sub_y : 1;
  double sum = 0, zero, scale;

  if (decoded->gray)
    return decoded->gray[y * decoded->width + x];
  for (guint i = 0; i < nx * ny; i++)
    sum += pixel_value (decoded, component, x * nx + i % nx, y * ny + i / nx);
  coding (&decoded->video, component, &zero, &scale);
  return (guint) lround (zero + scale * sum / (nx * ny));
}

TestPicture *
test_picture_load (const char *path, const char *format)
{
  FILE *file = fopen (path, "rb");
  Decoded decoded = {0};

  if (!file)
    g_error ("cannot open %s", path);
  if (ungetc (fgetc (file), file) == 0xFF)
    decode_jpeg (file, &decoded);
  else
    decode_png (file, g_str_equal (format, "GRAY16_LE"), &decoded);
  g_assert_cmpint (fclose (file), ==, 0);
  decoded.video = test_video (format, decoded.width, decoded.height);

  TestPicture *picture = test_picture_new (&decoded.video);

  test_picture_paint (picture, encode, &decoded);
  g_free (decoded.rgba);
  g_free (decoded.gray);
  return picture;
}

static void
decode_pixel (const TestPicture *picture, guint x, guint y, guint8 rgba[4])
{
  const ClsFormat *format = picture->video.format;
  const double *k = red_blue_weights[picture->video.matrix];
  double v[4] = {0, 0, 0, 1}, zero, scale;

  for (guint c = 0; c < MIN (test_picture_components (picture), format->has_alpha ? 4 : 3); c++) {
    guint code =
        test_picture_get (picture, c, c ? x >> format->sub_x : x, c ? y >> format->sub_y : y);

    coding (&picture->video, c, &zero, &scale);
    v[c] = (code - zero) / scale;
  }
  if (format->model != CLS_MODEL_RGB) {
    double red = v[0] + 2 * (1 - k[0]) * v[2], blue = v[0] + 2 * (1 - k[1]) * v[1];

    v[1] = (v[0] - k[0] * red - k[1] * blue) / (1 - k[0] - k[1]);
    v[0] = red;
    v[2] = blue;
  }
  for (guint c = 0; c < 4; c++)
    rgba[c] = lround (255 * CLAMP (v[c], 0, 1));
}

void
test_picture_save (const TestPicture *picture, const char *path)
{
  png_image png = {.version = PNG_IMAGE_VERSION,
      .width = picture->video.width,
      .height = picture->video.height,
      .format = PNG_FORMAT_RGBA,
      .flags = PNG_IMAGE_FLAG_FAST};
  g_autofree guint8 *rgba = g_malloc_n (png.height, (gsize) png.width * 4);

  for (guint y = 0; y < png.height; y++)
    for (guint x = 0; x < png.width; x++)
      decode_pixel (picture, x, y, rgba + 4 * ((gsize) y * png.width + x));
  g_assert_true (png_image_write_to_file (&png, path, 0, rgba, 0, NULL));
}
