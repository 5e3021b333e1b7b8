#include "blend/parallax-strip.h"

#include "base/rank.h"

#include <math.h>

#define LEAST_CELL 2
#define MOST_CELL 8
#define WANTED_CELLS 100000 /* cells grow until a strip has no more than these */
#define LEAST_SIDE 24       /* cells */
#define MOST_WIDTH 4096     /* pixels */
#define STRAIGHTENED 96     /* pixels to each side over which a seam's direction is averaged */
#define MOST_STRAIN 0.5F    /* pixels of a move for each one from the overlap's edge */

#define ROW(rows, t) (&g_array_index (rows, ClsSeamRow, t))

static ClsTiles *
find_tiles (const ClsJoinShape *shape)
{
  const ClsRect window = shape->info.window;
  ClsTiles *tiles = cls_tiles_new (shape->merged->width, shape->merged->height);

  if (!shape->sight)
    cls_tiles_mark (tiles, window, 1);
  else
    CLS_FOR_TILES (shape->compared, column, row)
      CLS_MARK (tiles, column + window.x0 / CLS_TILE, row + window.y0 / CLS_TILE) =
          CLS_MARK (shape->compared, column, row) != 0;
  return tiles;
}

/* Whether both pictures can be read there. The canvas's top and bottom are no edge of an overlap.
 */
static gboolean
is_shared (const ClsStrip *self, const ClsJoinShape *shape, float x, float y)
{
  const ClsRect both = shape->overlap;

  y = CLAMP (y, 0, (float) self->tiles->height - 1);
  if (!shape->sight)
    return x >= (float) both.x0 && x < (float) both.x1 && y >= (float) both.y0 &&
           y < (float) both.y1;
  return x >= 0 && x < (float) self->tiles->width &&
         CLS_MARK (self->tiles, (gint) x / CLS_TILE, (gint) y / CLS_TILE) &&
         cls_field_both_see (shape->sight, x, y);
}

/* Appends rows @cell pixels apart along one strand of a rig's seam, with its kinks smoothed out. */
static void
follow_strand (GArray *rows, const ClsJoinShape *shape, ClsStrand strand, gint cell)
{
  const ClsSeamCells *cells = &shape->cells;
  const float width = (float) shape->merged->width;

  for (gint along = cell / 2; along < strand.count * cells->cell; along += cell) {
    const float at = (float) along / (float) cells->cell - 0.5F;
    const float reach = (float) STRAIGHTENED / (float) cells->cell;
    const ClsSeamRow *own = ROW (cells->rows, strand.first + along / cells->cell);
    float x = 0, y = 0, step_x = 0, step_y = 0, total = 0;

    for (gint t = MAX ((gint) (at - reach), 0); t < MIN ((gint) (at + reach) + 1, strand.count);
         t++) {
      const ClsSeamRow *row = ROW (cells->rows, strand.first + t);
      const float behind = at - (float) t, weight = MAX (reach - fabsf (behind), 0);

      x += weight * remainderf (row->x - behind * row->step_y - own->x, width);
      y += weight * (row->y + behind * row->step_x - own->y);
      step_x += weight * row->step_x;
      step_y += weight * row->step_y;
      total += weight;
    }

    const float angle = atan2f (step_y, step_x);
    const ClsSeamRow row = {own->x + x / total, own->y + y / total, cosf (angle) * (float) cell,
        sinf (angle) * (float) cell, 0, 0};

    g_array_append_val (rows, row);
  }
}

/* The cells of @row that the overlap has to one @side, the middle one included. */
static gint
count_cells (const ClsStrip *self, const ClsJoinShape *shape, const ClsSeamRow *row, gint side)
{
  gint k = 0;

  /* A cell spreads halfway into the next. */
  while (k * self->size.cell < MOST_WIDTH / 2 &&
         is_shared (self, shape, row->x + (float) (side * (k + 1)) * row->step_x,
             row->y + (float) (side * (k + 1)) * row->step_y))
    k++;
  return k;
}

/* The strips are as wide as the overlap is in most of the rows that cross it. */
static void
lay_out_rows (ClsStrip *self, const ClsJoinShape *shape, gint cell)
{
  g_autoptr (GArray) widths = g_array_new (FALSE, FALSE, sizeof (double));

  self->size = (ClsStripSize){.cell = cell};
  g_array_set_size (self->rows, 0);
  for (guint i = 0; shape->sight && i < shape->cells.strands->len; i++)
    follow_strand (self->rows, shape, g_array_index (shape->cells.strands, ClsStrand, i), cell);
  for (gint y = shape->overlap.y0 + cell / 2; !shape->sight && y < shape->overlap.y1; y += cell) {
    const ClsSeamRow row = {(float) shape->info.seam_x, (float) y, (float) cell, 0, 0, 0};

    g_array_append_val (self->rows, row);
  }

  self->size.rows = (gint) MIN (self->rows->len, CLS_MAX_SIDE);
  for (gint t = 0; t < self->size.rows; t++) {
    ClsSeamRow *row = ROW (self->rows, t);

    row->first = 1 - count_cells (self, shape, row, -1);
    row->last = count_cells (self, shape, row, 1) - 1;
    if (row->first < row->last)
      g_array_append_vals (widths, &(double){row->last - row->first + 2}, 1);
  }
  if (widths->len)
    self->size.columns =
        ((gint) cls_quantile ((double *) widths->data, widths->len, 0.75) + 1) & ~1;
  /* The matcher takes its candidates in sixteens. */
  self->size.range = MIN (CLS_DIV_UP (self->size.columns / 4, 8) * 8, CLS_PARALLAX_RANGE);
}

/* Gives each corner its place in the strips, by the row in which it is nearest to the seam. Those
 * that get one are left with endless room, and the others with none. */
static void
place_corners (const ClsStrip *self, const ClsJoinShape *shape, ClsParallaxPoint *corners)
{
  const gint half = self->size.columns / 2;
  const float area = (float) (self->size.cell * self->size.cell);

  for (gint t = 0; t < self->size.rows; t++) {
    const ClsSeamRow *row = ROW (self->rows, t);

    for (gint k = MAX (row->first - 1, -half); k <= MIN (row->last + 1, half); k++) {
      const float x = row->x + (float) k * row->step_x, y = row->y + (float) k * row->step_y;
      const gint left = (gint) lrintf (x / CLS_TILE) * CLS_TILE,
                 top = (gint) lrintf (y / CLS_TILE) * CLS_TILE;

      if (left < self->bounds.x0 || left >= self->bounds.x1 || top < self->bounds.y0 ||
          top >= self->bounds.y1 + CLS_TILE || !is_shared (self, shape, (float) left, (float) top))
        continue;

      const gint index = self->first_corner + (left - self->bounds.x0) / CLS_TILE +
                         (top - self->bounds.y0) / CLS_TILE * self->corner_stride;
      const float dx = (float) left - x, dy = (float) top - y;
      const float column = (float) (half + k) + (dx * row->step_x + dy * row->step_y) / area;
      const float share = CLAMP (column / (float) self->size.columns, 0, 1);

      if (corners[index].room == 0 || fabsf (share - 0.5F) < fabsf (corners[index].share - 0.5F))
        corners[index] =
            (ClsParallaxPoint){column, (float) t + (dy * row->step_x - dx * row->step_y) / area,
                row->step_x, row->step_y, share, INFINITY, index};
    }
  }
}

/* The last corners can lie below the canvas, where no row comes near. They repeat those above. */
static void
place_last_corners (const ClsStrip *self, const ClsJoinShape *shape, ClsParallaxPoint *corners)
{
  const gint start = self->first_corner +
                     self->corner_stride * CLS_DIV_UP (self->bounds.y1 - self->bounds.y0, CLS_TILE);

  for (gint x = self->bounds.x0, i = start; x < self->bounds.x1; x += CLS_TILE, i++) {
    if (corners[i].room == 0 && is_shared (self, shape, (float) x, (float) self->bounds.y1)) {
      corners[i] = corners[i - self->corner_stride];
      corners[i].corner = i;
    }
  }
}

/* Turns the room into the distance, in corners, to the nearest one that has none. */
static void
measure_room (const ClsStrip *self, ClsParallaxPoint *corners)
{
  const gint stride = self->corner_stride;
  const gint top = self->bounds.y0 == 0 ? CLS_PARALLAX_RADIUS : -1;
  const gint bottom = self->bounds.y1 == self->tiles->height
                          ? self->n_corners / stride - 1 - CLS_PARALLAX_RADIUS
                          : -1;

  for (gint way = 1; way >= -1; way -= 2) {
    for (gint i = way > 0 ? 0 : self->n_corners - 1; i >= 0 && i < self->n_corners; i += way) {
      const gboolean open = i / stride == (way > 0 ? top : bottom);
      const gint before[] = {way, way * (stride - 1), way * stride, way * (stride + 1)};

      for (gint n = 0; corners[i].room > 0 && n < (open ? 1 : 4); n++)
        corners[i].room = MIN (corners[i].room, corners[i - before[n]].room + 1);
    }
  }
}

static void
find_points (ClsStrip *self, const ClsJoinShape *shape)
{
  const gint more = 1 + 2 * CLS_PARALLAX_RADIUS;

  self->corner_stride = CLS_DIV_UP (self->bounds.x1 - self->bounds.x0, CLS_TILE) + more;
  self->n_corners =
      self->corner_stride * (CLS_DIV_UP (self->bounds.y1 - self->bounds.y0, CLS_TILE) + more);
  self->first_corner = CLS_PARALLAX_RADIUS * (self->corner_stride + 1);

  g_autofree ClsParallaxPoint *corners = g_new0 (ClsParallaxPoint, self->n_corners);

  place_corners (self, shape, corners);
  place_last_corners (self, shape, corners);
  measure_room (self, corners);
  /* The outermost corners stay, so that nothing is read from beyond them. */
  for (gint i = 0; i < self->n_corners; i++) {
    corners[i].room = (corners[i].room - 1) * CLS_TILE * MOST_STRAIN;
    if (corners[i].room > 0)
      g_array_append_val (self->points, corners[i]);
  }
}

gboolean
cls_strip_init (ClsStrip *self, const ClsJoinShape *shape)
{
  *self = (ClsStrip){.rows = g_array_new (FALSE, FALSE, sizeof (ClsSeamRow)),
      .points = g_array_new (FALSE, FALSE, sizeof (ClsParallaxPoint))};
  if (cls_rect_is_empty (shape->info.window))
    return FALSE;
  self->tiles = find_tiles (shape);
  self->bounds = cls_tiles_bounds (self->tiles);

  /* From the coarsest cell down, as that is the quickest to lay out. */
  lay_out_rows (self, shape, MOST_CELL);
  while (self->size.cell > LEAST_CELL &&
         (4 * self->size.columns * self->size.rows <= WANTED_CELLS ||
             MIN (self->size.columns, self->size.rows) < 2 * LEAST_SIDE))
    lay_out_rows (self, shape, self->size.cell / 2);
  if (MIN (self->size.columns, self->size.rows) >= LEAST_SIDE)
    find_points (self, shape);
  return self->points->len > 0;
}

void
cls_strip_clear (ClsStrip *self)
{
  g_clear_pointer (&self->tiles, cls_tiles_free);
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->points, g_array_unref);
}
