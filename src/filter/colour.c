#include "filter/colour.h"

/* The shares of red and of blue in luma. */
static const struct {
  double red, blue;
} shares[] = {
    [CLS_MATRIX_BT709] = {0.2126, 0.0722},
    [CLS_MATRIX_BT601] = {0.299, 0.114},
    [CLS_MATRIX_BT2020] = {0.2627, 0.0593},
};

static const ClsColourMatrix identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

/* From signals (0 to 1, or -1/2 to 1/2 for chroma) to codes. */
static ClsColourMatrix
quantiser (const ClsVideo *video)
{
  const ClsFormat *format = video->format;
  double unit = 1 << (format->bits - 8), top = (1 << format->bits) - 1;
  ClsColourMatrix result = {0};

  for (guint c = 0; c < (format->model == CLS_MODEL_GRAY ? 1 : 3); c++) {
    gboolean chroma = format->model == CLS_MODEL_YUV && c > 0;

    result.m[c][c] = video->full_range ? top : (chroma ? 224 : 219) * unit;
    result.m[c][3] = (chroma ? 128 : video->full_range ? 0 : 16) * unit;
  }
  return result;
}

ClsColourMatrix
cls_colour_from_rgb (const ClsVideo *video)
{
  double r = shares[video->matrix].red, b = shares[video->matrix].blue, g = 1 - r - b;
  const ClsColourMatrix to_yuv = {{
      {r, g, b, 0},
      {-r / (2 - 2 * b), -g / (2 - 2 * b), 0.5, 0},
      {0.5, -g / (2 - 2 * r), -b / (2 - 2 * r), 0},
  }};
  ClsColourMatrix to_codes = quantiser (video);

  return cls_colour_chain (video->format->model == CLS_MODEL_RGB ? &identity : &to_yuv, &to_codes);
}

ClsColourMatrix
cls_colour_to_rgb (const ClsVideo *video)
{
  double r = shares[video->matrix].red, b = shares[video->matrix].blue, g = 1 - r - b;
  const ClsColourMatrix from_yuv = {{
      {1, 0, 2 - 2 * r, 0},
      {1, -(2 - 2 * b) * b / g, -(2 - 2 * r) * r / g, 0},
      {1, 2 - 2 * b, 0, 0},
  }};
  ClsColourMatrix to_codes = quantiser (video), to_signals = {0};

  for (guint c = 0; c < 3 && to_codes.m[c][c] > 0; c++) {
    to_signals.m[c][c] = 1 / to_codes.m[c][c];
    to_signals.m[c][3] = -to_codes.m[c][3] / to_codes.m[c][c];
  }
  return cls_colour_chain (
      &to_signals, video->format->model == CLS_MODEL_RGB ? &identity : &from_yuv);
}

ClsColourMatrix
cls_colour_chain (const ClsColourMatrix *first, const ClsColourMatrix *second)
{
  ClsColourMatrix result = {0};

  for (guint row = 0; row < 3; row++) {
    result.m[row][3] = second->m[row][3];
    for (guint column = 0; column < 4; column++)
      for (guint k = 0; k < 3; k++)
        result.m[row][column] += second->m[row][k] * first->m[k][column];
  }
  return result;
}
