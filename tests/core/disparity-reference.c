#include "disparity-reference.h"

#include <stdlib.h>

/* A filtered picture, with a margin that holds every block of a pixel in it. */
typedef struct {
  gint radius, stride;
  gint16 *values;
} Map;

/* In sixteenths of an 8-bit code. */
static gint
luma (const TestPicture *picture, gint x, gint y)
{
  const ClsVideo *video = &picture->video;
  const guint code = test_picture_get (
      picture, 0, CLAMP (x, 0, (gint) video->width - 1), CLAMP (y, 0, (gint) video->height - 1));

  return (gint) (code << 12 >> video->format->bits);
}

static gint
gradient (const TestPicture *picture, gint x, gint y, gint cap)
{
  gint sum = 0;

  for (gint dy = -1; dy <= 1; dy++)
    sum += (2 - abs (dy)) * (luma (picture, x + 1, y + dy) - luma (picture, x - 1, y + dy));
  return CLAMP ((sum + 8) >> 4, -cap, cap);
}

static Map
filter (const TestPicture *picture, const ClsDisparityParams *params, ClsPrefilter prefilter)
{
  const gint radius = params->block_size / 2, height = (gint) picture->video.height;
  Map map = {radius, (gint) picture->video.width + 2 * radius, NULL};

  map.values = g_new0 (gint16, (gsize) map.stride * (height + 2 * radius));
  for (gint row = 0; row < height + 2 * radius; row++)
    for (gint column = 0; column < map.stride; column++) {
      const gint x = column - radius, y = CLAMP (row - radius, 0, height - 1);

      map.values[row * map.stride + column] =
          (gint16) (prefilter == CLS_PREFILTER_XSOBEL
                        ? gradient (picture, x, y, params->prefilter_cap)
                        : luma (picture, x, y) / 16);
    }
  return map;
}

/* Of the differences between the blocks at x and x - d, or of @a's magnitudes where @b is NULL. */
static gint
block_sum (const Map *a, const Map *b, gint x, gint y, gint d)
{
  gint sum = 0;

  for (gint row = y; row <= y + 2 * a->radius; row++)
    for (gint i = row * a->stride + x; i <= row * a->stride + x + 2 * a->radius; i++)
      sum += abs (a->values[i] - (b ? b->values[i - d] : 0));
  return sum;
}

/* In 256ths above min_disparity, or -1 for no match. @whole gets the best candidate. */
static gint
match (const Map *left, const Map *right, const ClsVideo *video, const ClsDisparityParams *params,
    gint x, gint y, gint *whole)
{
  const gint width = (gint) video->width, radius = left->radius;
  const gint least = params->min_disparity, most = least + params->disparities - 1;
  const gint from = MAX (least, x - (width - 1)), to = MIN (most, x);
  gint costs[CLS_MAX_DISPARITIES] = {0}, best = from, rivals = 0;

#define COST(d) costs[(d) -least]
  for (gint d = from; d <= to; d++) {
    COST (d) = block_sum (left, right, x, y, d);
    if (COST (d) <= COST (best))
      best = d;
  }
  if (from > to || (best == from && from != least) || (best == to && to != most))
    return -1;

  const gboolean inside = y >= radius && y + radius < (gint) video->height &&
                          MIN (x, x - most) >= radius && MAX (x, x - least) + radius < width;
  const gint margin = inside ? params->uniqueness : 5 * params->uniqueness;

  for (gint d = from; d <= to; d++)
    if (abs (d - best) > 1) {
      if (COST (d) * 100 <= COST (best) * (100 + margin))
        return -1;
      rivals++;
    }
  if (!rivals && !inside)
    return -1;

  *whole = best - least;
  if (best == from || best == to)
    return 256 * *whole;

  const gint below = COST (best - 1), above = COST (best + 1);

  return 256 * *whole + 256 * (below - above) / (2 * (MAX (below, above) - COST (best)));
}

void
reference_disparity (const TestPicture *left, const TestPicture *right,
    const ClsDisparityParams *params, TestPicture *output)
{
  const Map a = filter (left, params, params->prefilter);
  const Map b = filter (right, params, params->prefilter);
  const Map texture = filter (left, params, CLS_PREFILTER_XSOBEL);

  for (gint y = 0; y < (gint) output->video.height; y++)
    for (gint x = 0; x < (gint) output->video.width; x++) {
      gint whole = 0;
      const gint fine = match (&a, &b, &left->video, params, x, y, &whole);
      const gboolean matched =
          fine >= 0 && block_sum (&texture, NULL, x, y, 0) >= params->texture_threshold;
      const gint value = output->video.format->bytes == 2 ? fine : whole;

      test_picture_set (output, 0, x, y, matched ? MAX (value, 1) : 0);
    }
  g_free (a.values);
  g_free (b.values);
  g_free (texture.values);
}
