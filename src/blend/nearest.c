#include "blend/nearest.h"

#include <math.h>

ClsNearest *
cls_nearest_new (const ClsTiles *canvas, gboolean wraps)
{
  ClsNearest *self = g_new (ClsNearest, 1);
  const gsize count = (gsize) (canvas->columns + 1) * (canvas->rows + 1);

  *self = (ClsNearest){
      canvas->columns + 1, canvas->rows + 1, wraps ? canvas->width : 0, g_new (ClsNear, count)};
  for (gsize i = 0; i < count; i++)
    self->at[i] = (ClsNear){INFINITY, INFINITY, -1};
  return self;
}

void
cls_nearest_free (ClsNearest *self)
{
  if (self)
    g_free (self->at);
  g_free (self);
}

float
cls_near_distance (const ClsNear *near)
{
  return sqrtf (near->dx * near->dx + near->dy * near->dy);
}

static inline void
consider (ClsNear *best, float dx, float dy, gint id)
{
  if (dx * dx + dy * dy < best->dx * best->dx + best->dy * best->dy)
    *best = (ClsNear){dx, dy, id};
}

void
cls_nearest_offer (ClsNearest *self, gint column, gint row, float x, float y, gint id)
{
  for (gint j = row; j <= row + 1; j++)
    for (gint i = column; i <= column + 1; i++)
      consider (CLS_NEAR (self, i, j), x - (float) (i * CLS_TILE), y - (float) (j * CLS_TILE), id);
}

/* Offers the point of @from, which is (@dx, @dy) pixels from @to. */
static inline void
pass (ClsNear *to, const ClsNear *from, gint dx, gint dy)
{
  consider (to, from->dx + (float) dx, from->dy + (float) dy, from->id);
}

static void
sweep_row (ClsNearest *self, gint row)
{
  ClsNear *line = CLS_NEAR (self, 0, row);
  const gint last = self->columns - 1, past = last * CLS_TILE - self->wrap;

  for (gint turn = 0; turn < (self->wrap ? 2 : 1); turn++) {
    if (turn) {
      pass (&line[0], &line[last], past, 0);
      pass (&line[last], &line[0], -past, 0);
    }
    for (gint i = 1; i <= last; i++)
      pass (&line[i], &line[i - 1], -CLS_TILE, 0);
    for (gint i = last; i-- > 0;)
      pass (&line[i], &line[i + 1], CLS_TILE, 0);
  }
}

/* Danielsson's two sweeps. */
void
cls_nearest_spread (ClsNearest *self)
{
  for (gint down = 1; down >= -1; down -= 2) {
    for (gint n = 0; n < self->rows; n++) {
      const gint row = down > 0 ? n : self->rows - 1 - n;

      for (gint i = 0; n > 0 && i < self->columns; i++)
        pass (CLS_NEAR (self, i, row), CLS_NEAR (self, i, row - down), 0, -down * CLS_TILE);
      sweep_row (self, row);
    }
  }
}
