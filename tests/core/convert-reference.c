#include "convert-reference.h"

#include <math.h>

/* Along one axis, sample i of a component stands for the pixels from start + i * pitch on. */
typedef struct {
  double start, pitch;
  int count;
} Grid;

static Grid
grid (const ClsVideo *video, guint c, gboolean down)
{
  guint sub = c == 1 || c == 2 ? (down ? video->format->sub_y : video->format->sub_x) : 0;
  gboolean cosited = down ? video->cosited_y : video->cosited_x;

  return (Grid){sub && cosited ? -0.5 : 0, 1 << sub,
      (int) (down ? cls_video_component_height (video, c) : cls_video_component_width (video, c))};
}

/* Sample @at of @to averages a box as wide as the coarser pitch. Gives the weights of three
 * neighbours in @from, and their places. */
static void
box (Grid from, Grid to, guint at, double weights[3], guint places[3])
{
  double width = MAX (from.pitch, to.pitch), left = to.start + (at + 0.5) * to.pitch - width / 2;
  int first = (int) floor ((left - from.start) / from.pitch);

  for (int i = 0; i < 3; i++) {
    double begin = from.start + (first + i) * from.pitch;

    weights[i] = MAX (MIN (begin + from.pitch, left + width) - MAX (begin, left), 0) / width;
    places[i] = CLAMP (first + i, 0, from.count - 1);
  }
}

static double
resample (const TestPicture *from, guint k, const ClsVideo *to, guint c, guint x, guint y)
{
  double across[3], down[3], sum = 0;
  guint columns[3], rows[3];

  box (grid (&from->video, k, FALSE), grid (to, c, FALSE), x, across, columns);
  box (grid (&from->video, k, TRUE), grid (to, c, TRUE), y, down, rows);
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++)
      if (down[j] * across[i] > 0)
        sum += down[j] * across[i] * test_picture_get (from, k, columns[i], rows[j]);
  return sum;
}

/* code = zero + span * signal */
static void
range (const ClsVideo *video, guint c, double *zero, double *span)
{
  int bits = video->format->bits;
  gboolean chroma = video->format->model == CLS_MODEL_YUV && c > 0;

  if (video->full_range) {
    *zero = chroma ? ldexp (1, bits - 1) : 0;
    *span = ldexp (1, bits) - 1;
  } else {
    *zero = ldexp (chroma ? 128 : 16, bits - 8);
    *span = ldexp (chroma ? 224 : 219, bits - 8);
  }
}

static void
luma_weights (ClsMatrix matrix, double *kr, double *kb)
{
  *kr = matrix == CLS_MATRIX_BT601 ? 0.299 : matrix == CLS_MATRIX_BT709 ? 0.2126 : 0.2627;
  *kb = matrix == CLS_MATRIX_BT601 ? 0.114 : matrix == CLS_MATRIX_BT709 ? 0.0722 : 0.0593;
}

double
convert_reference (const TestPicture *from, const ClsVideo *to, guint component, guint x, guint y)
{
  const ClsFormat *format = from->video.format;
  double v[3] = {0}, zero, span, kr, kb;

  if (component == 3)
    return format->has_alpha && to->format->has_alpha ? test_picture_get (from, 3, x, y) : 255;

  for (guint k = 0; k < (format->model == CLS_MODEL_GRAY ? 1 : 3); k++) {
    range (&from->video, k, &zero, &span);
    v[k] = (resample (from, k, to, component, x, y) - zero) / span;
  }
  if (format->model != CLS_MODEL_RGB) {
    luma_weights (from->video.matrix, &kr, &kb);

    double red = v[0] + 2 * (1 - kr) * v[2], blue = v[0] + 2 * (1 - kb) * v[1];

    v[1] = (v[0] - kr * red - kb * blue) / (1 - kr - kb);
    v[0] = red;
    v[2] = blue;
  }
  if (to->format->model != CLS_MODEL_RGB) {
    luma_weights (to->matrix, &kr, &kb);

    double luma = kr * v[0] + (1 - kr - kb) * v[1] + kb * v[2];

    v[1] = (v[2] - luma) / (2 * (1 - kb));
    v[2] = (v[0] - luma) / (2 * (1 - kr));
    v[0] = luma;
  }
  range (to, component, &zero, &span);
  return CLAMP (zero + span * v[component], 0, ldexp (1, to->format->bits) - 1);
}
