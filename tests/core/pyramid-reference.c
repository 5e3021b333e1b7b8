#include "pyramid-reference.h"

#include <math.h>

typedef struct {
  const TestPicture *from;
  const ClsVideo *to;
  const ClsPyramidParams *params;
} Step;

/* -1 stands for the constant. */
static int
fold (int i, int size, ClsBorder border)
{
  while (i < 0 || i >= size) {
    if (border == CLS_BORDER_CONSTANT)
      return -1;
    if (border == CLS_BORDER_REPLICATE || size == 1)
      return i < 0 ? 0 : size - 1;
    i = i < 0 ? -i : 2 * (size - 1) - i;
  }
  return i;
}

static double
blurred (const Step *step, guint c, int x, int y)
{
  static const double taps[] = {1, 4, 6, 4, 1};
  const ClsVideo *video = &step->from->video;
  guint outside = video->format->model == CLS_MODEL_YUV && c ? 128 : step->params->border_value;
  double sum = 0;

  for (int j = 0; j < 5; j++)
    for (int i = 0; i < 5; i++) {
      int u = fold (x + i - 2, (int) cls_video_component_width (video, c), step->params->border);
      int v = fold (y + j - 2, (int) cls_video_component_height (video, c), step->params->border);

      sum +=
          taps[i] * taps[j] * (u < 0 || v < 0 ? outside : test_picture_get (step->from, c, u, v));
    }
  return round (sum / 256);
}

static guint
paint (guint c, guint x, guint y, gconstpointer data)
{
  const Step *step = data;

  if (step->params->scale == CLS_PYRAMID_HALF)
    return (guint) blurred (step, c, 2 * (int) x, 2 * (int) y);

  int width = (int) cls_video_component_width (&step->from->video, c);
  int height = (int) cls_video_component_height (&step->from->video, c);
  double u = (x + 0.5) * width / cls_video_component_width (step->to, c) - 0.5;
  double v = (y + 0.5) * height / cls_video_component_height (step->to, c) - 0.5, sum = 0;

  for (int j = (int) v; j <= (int) v + 1; j++)
    for (int i = (int) u; i <= (int) u + 1; i++)
      sum += (1 - fabs (u - i)) * (1 - fabs (v - j)) *
             blurred (step, c, MIN (i, width - 1), MIN (j, height - 1));
  return (guint) round (sum);
}

TestPicture *
pyramid_reference (const TestPicture *from, const ClsVideo *video, const ClsPyramidParams *params)
{
  TestPicture *to = test_picture_new (video);

  test_picture_paint (to, paint, &(Step){from, video, params});
  return to;
}
