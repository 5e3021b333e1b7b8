#include "device/format.h"

// clang-format off
#define YUV(bytes, bits, shift, sub_x, sub_y, planes) \
  CLS_MODEL_YUV, bytes, bits, shift, sub_x, sub_y, planes, FALSE
#define GRAY(bytes) CLS_MODEL_GRAY, bytes, 8 * (bytes), 0, 0, 0, 1, FALSE, {{0, 0, 1}}
#define RGB24(r, g, b) CLS_MODEL_RGB, 1, 8, 0, 0, 0, 1, FALSE, {{0, r, 3}, {0, g, 3}, {0, b, 3}}
#define RGB32(alpha, r, g, b, a) \
  CLS_MODEL_RGB, 1, 8, 0, 0, 0, 1, alpha, {{0, r, 4}, {0, g, 4}, {0, b, 4}, {0, a, 4}}

static const ClsFormat formats[] = {
  {"NV12",      YUV (1,  8, 0, 1, 1, 2), {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}},
  {"NV21",      YUV (1,  8, 0, 1, 1, 2), {{0, 0, 1}, {1, 1, 2}, {1, 0, 2}}},
  {"I420",      YUV (1,  8, 0, 1, 1, 3), {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
  {"YV12",      YUV (1,  8, 0, 1, 1, 3), {{0, 0, 1}, {2, 0, 1}, {1, 0, 1}}},
  {"Y42B",      YUV (1,  8, 0, 1, 0, 3), {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
  {"Y444",      YUV (1,  8, 0, 0, 0, 3), {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
  {"YUY2",      YUV (1,  8, 0, 1, 0, 1), {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}},
  {"UYVY",      YUV (1,  8, 0, 1, 0, 1), {{0, 1, 2}, {0, 0, 4}, {0, 2, 4}}},
  {"P010_10LE", YUV (2, 10, 6, 1, 1, 2), {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}},
  {"I420_10LE", YUV (2, 10, 0, 1, 1, 3), {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
  {"GRAY8",     GRAY (1)},
  {"GRAY16_LE", GRAY (2)},
  {"RGB",       RGB24 (0, 1, 2)},
  {"BGR",       RGB24 (2, 1, 0)},
  {"RGBA",      RGB32 (TRUE,  0, 1, 2, 3)},
  {"BGRA",      RGB32 (TRUE,  2, 1, 0, 3)},
  {"ARGB",      RGB32 (TRUE,  1, 2, 3, 0)},
  {"ABGR",      RGB32 (TRUE,  3, 2, 1, 0)},
  {"RGBx",      RGB32 (FALSE, 0, 1, 2, 3)},
  {"BGRx",      RGB32 (FALSE, 2, 1, 0, 3)},
  {"xRGB",      RGB32 (FALSE, 1, 2, 3, 0)},
  {"xBGR",      RGB32 (FALSE, 3, 2, 1, 0)},
};
// clang-format on

const ClsFormat *
cls_format_find (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];
  return NULL;
}

const ClsFormat *
cls_formats (guint *count)
{
  *count = G_N_ELEMENTS (formats);
  return formats;
}

guint
cls_format_loss (const ClsFormat *from, const ClsFormat *to)
{
  gboolean has_colour = from->model != CLS_MODEL_GRAY;
  gint finer = has_colour ? (from->sub_x + from->sub_y) - (to->sub_x + to->sub_y) : 0;
  guint changes = (from != to) + (from->model != to->model) + (from->bits != to->bits) +
                  (from->has_alpha != to->has_alpha) + ABS (finer);
  guint losses = 16 * (has_colour && to->model == CLS_MODEL_GRAY) +
                 8 * (from->has_alpha && !to->has_alpha) + 4 * (to->bits < from->bits) +
                 MAX (-finer, 0);

  return 8 * losses + changes;
}

static guint
subsample (guint size, guint component, guint shift)
{
  return component == 1 || component == 2 ? (size + (1U << shift) - 1) >> shift : size;
}

guint
cls_video_component_width (const ClsVideo *video, guint component)
{
  return subsample (video->width, component, video->format->sub_x);
}

guint
cls_video_component_height (const ClsVideo *video, guint component)
{
  return subsample (video->height, component, video->format->sub_y);
}

guint
cls_video_row_bytes (const ClsVideo *video, guint plane)
{
  const ClsFormat *format = video->format;
  guint samples = 0;

  for (guint c = 0; c < G_N_ELEMENTS (format->components); c++)
    if (format->components[c].plane == plane)
      samples = MAX (samples, cls_video_component_width (video, c) * format->components[c].step);
  return samples * format->bytes;
}

guint
cls_video_rows (const ClsVideo *video, guint plane)
{
  /* Every plane but the first holds chroma. */
  return cls_video_component_height (video, plane > 0);
}

gboolean
cls_video_same_coding (const ClsVideo *a, const ClsVideo *b)
{
  const ClsFormat *format = a->format;

  return format == b->format && !a->full_range == !b->full_range &&
         (format->model != CLS_MODEL_YUV || a->matrix == b->matrix) &&
         (!format->sub_x || !a->cosited_x == !b->cosited_x) &&
         (!format->sub_y || !a->cosited_y == !b->cosited_y);
}

gboolean
cls_video_equal (const ClsVideo *a, const ClsVideo *b)
{
  return a->width == b->width && a->height == b->height && a->format == b->format &&
         (!a->format || cls_video_same_coding (a, b));
}
