#include "calibrate/picture.h"

#include <math.h>

/* The source pixels under a tent that is as wide as two pixels of the copy. */
typedef struct {
  int first, last;
  float centre, slope;
} Tent;

static Tent
tent_at (double centre, double radius, guint size)
{
  radius = MAX (radius, 1);
  centre = CLAMP (centre, 0, size - 1);
  return (Tent){MAX ((int) ceil (centre - radius), 0),
      MIN ((int) floor (centre + radius), (int) size - 1), (float) centre, (float) (1 / radius)};
}

static float
tent_weight (const Tent *tent, int at)
{
  return 1 - fabsf ((float) at - tent->centre) * tent->slope;
}

static Tent
tent_for (const ClsPicture *self, guint axis, guint index, guint luma_size, guint stored_size)
{
  double scale = (double) luma_size / stored_size;

  return tent_at ((self->origin[axis] + index * self->step[axis] + 0.5) * scale - 0.5,
      self->step[axis] * scale, luma_size);
}

void
cls_picture_init (ClsPicture *self, const ClsCalibrateInput *input, guint moment,
    const ClsCropRect *part, double max_pixels)
{
  const ClsLuma *luma = &input->moments[moment];
  double step = MAX (
      sqrt ((double) part->width * part->height / max_pixels), (double) input->width / luma->width);

  self->width = MAX ((guint) (part->width / step), 2);
  self->height = MAX ((guint) (part->height / step), 2);
  self->step[0] = (double) part->width / self->width;
  self->step[1] = (double) part->height / self->height;
  self->origin[0] = part->x + self->step[0] / 2 - 0.5;
  self->origin[1] = part->y + self->step[1] / 2 - 0.5;
  self->pixels = g_new (float, (gsize) self->width * self->height);

  g_autofree Tent *columns = g_new (Tent, self->width);
  for (guint x = 0; x < self->width; x++)
    columns[x] = tent_for (self, 0, x, luma->width, input->width);

  for (guint y = 0; y < self->height; y++) {
    g_autofree float *row = g_new0 (float, luma->width);
    Tent rows = tent_for (self, 1, y, luma->height, input->height);
    float row_weights = 0;

    for (int i = rows.first; i <= rows.last; i++) {
      const guint8 *source = luma->pixels + i * luma->stride;
      float weight = tent_weight (&rows, i);

      for (guint x = 0; x < luma->width; x++)
        row[x] += weight * (float) source[x];
      row_weights += weight;
    }
    for (guint x = 0; x < self->width; x++) {
      float sum = 0, weights = 0;

      for (int i = columns[x].first; i <= columns[x].last; i++) {
        sum += tent_weight (&columns[x], i) * row[i];
        weights += tent_weight (&columns[x], i);
      }
      self->pixels[(gsize) y * self->width + x] = sum / (weights * row_weights);
    }
  }
}

void
cls_picture_clear (ClsPicture *self)
{
  g_clear_pointer (&self->pixels, g_free);
}

float
cls_picture_sample (const ClsPicture *self, const double stored[2])
{
  double x = (stored[0] - self->origin[0]) / self->step[0];
  double y = (stored[1] - self->origin[1]) / self->step[1];

  if (!(x >= 0 && y >= 0 && x < self->width - 1 && y < self->height - 1))
    return NAN;

  const float *above = self->pixels + (gsize) y * self->width + (gsize) x;
  const float *below = above + self->width;
  float across = (float) (x - (int) x), down = (float) (y - (int) y);
  float top = above[0] + across * (above[1] - above[0]);

  return top + down * (below[0] + across * (below[1] - below[0]) - top);
}
