#include "blend/field.h"

#include "blend/nearest.h"

#include <math.h>

#define FAR (2.0F * CLS_MAX_SIDE)
#define TIE 0.1F /* gives A a pixel that lies on the seam */
#define BITS(self, side, column, y)                                                       \
  ((self)->bits[(side) * (self)->bits_plane +                                             \
                ((gsize) (y) / CLS_TILE * (self)->tiles->columns + (column)) * CLS_TILE + \
                (y) % CLS_TILE])

static void
paint (ClsField *self, guint side, const ClsCoverage *coverage)
{
  for (guint i = 0; i < coverage->tiles->len; i++) {
    const ClsCoveredTile tile = *CLS_COVERED (coverage, i);
    guint16 *rows = &BITS (self, side, tile.column, tile.row * CLS_TILE);

    for (gint v = 0; v < CLS_TILE; v++)
      rows[v] |= tile.seen[v];
  }
}

static void
mark_tiles (ClsField *self)
{
  CLS_FOR_TILES (self->tiles, column, row) {
    const guint16 *a = &BITS (self, 0, column, row * CLS_TILE),
                  *b = &BITS (self, 1, column, row * CLS_TILE);
    guint16 only_a = 0, only_b = 0, both = 0, none = 0;

    for (gint v = 0; v < CLS_TILE; v++) {
      only_a |= a[v] & ~b[v];
      only_b |= b[v] & ~a[v];
      both |= a[v] & b[v];
      none |= ~(a[v] | b[v]);
    }
    CLS_MARK (self->tiles, column, row) =
        (only_a ? CLS_SEEN_BY_A : 0) | (only_b ? CLS_SEEN_BY_B : 0) |
        (both ? CLS_SEEN_BY_BOTH : 0) | (none ? CLS_SEEN_BY_NONE : 0);
  }
}

/* Offers the pixels that one side alone sees. Only the ends of a row's runs can be nearest to a
 * corner. */
static void
offer_exclusive (const ClsField *self, guint side, ClsNearest *nearest)
{
  CLS_FOR_TILES (self->tiles, column, row) {
    const guint8 mark = CLS_MARK (self->tiles, column, row), own = CLS_SEEN_BY_A << side;

    for (gint v = 0; mark & own && v < CLS_TILE; v += mark == own ? CLS_TILE - 1 : 1) {
      const gint y = row * CLS_TILE + v;
      const guint only = BITS (self, side, column, y) & ~(guint) BITS (self, !side, column, y);

      if (only) {
        cls_nearest_offer (nearest, column, row,
            (float) (column * CLS_TILE + g_bit_nth_lsf (only, -1)), (float) y, 0);
        cls_nearest_offer (nearest, column, row,
            (float) (column * CLS_TILE + g_bit_nth_msf (only, CLS_TILE)), (float) y, 0);
      }
    }
  }
}

static gboolean
has_exclusive (const ClsField *self, guint side, const ClsCoverage *coverage)
{
  for (guint i = 0; i < coverage->tiles->len; i++)
    if (CLS_MARK (self->tiles, CLS_COVERED (coverage, i)->column, CLS_COVERED (coverage, i)->row) &
        CLS_SEEN_BY_A << side)
      return TRUE;
  return FALSE;
}

/* A camera that lies wholly within the other side still gets its middle. */
static void
offer_middle (const ClsCoverage *coverage, ClsNearest *nearest)
{
  for (guint i = 0; i < coverage->tiles->len; i++) {
    const ClsCoveredTile *tile = CLS_COVERED (coverage, i);

    if (2 * tile->depth >= coverage->depth)
      cls_nearest_offer (nearest, tile->column, tile->row, ((float) tile->column + 0.5F) * CLS_TILE,
          ((float) tile->row + 0.5F) * CLS_TILE, 0);
  }
}

static void
find_distances (ClsField *self, ClsCoverage *const *coverages, const guint32 sides[2])
{
  g_autoptr (ClsNearest) a = cls_nearest_new (self->tiles, self->wraps);
  g_autoptr (ClsNearest) b = cls_nearest_new (self->tiles, self->wraps);
  gboolean b_has_exclusive = FALSE;

  offer_exclusive (self, 0, a);
  offer_exclusive (self, 1, b);
  CLS_FOR_CAMERAS (sides[1], camera) {
    if (has_exclusive (self, 1, coverages[camera]))
      b_has_exclusive = TRUE;
    else
      offer_middle (coverages[camera], b);
  }
  CLS_FOR_CAMERAS (sides[0], camera)
    if (b_has_exclusive && !has_exclusive (self, 0, coverages[camera]))
      offer_middle (coverages[camera], a);
  cls_nearest_spread (a);
  cls_nearest_spread (b);

  for (gsize i = 0; i < (gsize) a->columns * a->rows; i++)
    self->corners[i].s[0] =
        (MIN (cls_near_distance (&b->at[i]), FAR) - MIN (cls_near_distance (&a->at[i]), 2 * FAR)) /
            2 +
        TIE;
}

ClsField *
cls_field_new (const ClsCanvas *canvas, ClsCoverage *const *coverages, const guint32 sides[2])
{
  ClsField *self = g_new (ClsField, 1);
  ClsTiles *tiles = cls_tiles_new ((gint) canvas->width, (gint) canvas->height);

  self->tiles = tiles;
  self->wraps = canvas->wraps;
  self->bits_plane = (gsize) tiles->columns * tiles->rows * CLS_TILE;
  self->bits = g_new0 (guint16, 2 * self->bits_plane);
  self->corners = g_new0 (cl_float2, (gsize) (tiles->columns + 1) * (tiles->rows + 1));
  for (guint side = 0; side < 2; side++)
    CLS_FOR_CAMERAS (sides[side], camera)
      paint (self, side, coverages[camera]);
  mark_tiles (self);
  if (sides[0])
    find_distances (self, coverages, sides);
  return self;
}

void
cls_field_free (ClsField *self)
{
  cls_tiles_free (self->tiles);
  g_free (self->bits);
  g_free (self->corners);
  g_free (self);
}

/* Whether anything is seen in the two pixels, or one chroma sample, with which a tile faces the one
 * @dx, @dy further on. */
static gboolean
is_seen_towards (const ClsField *self, gint column, gint row, gint dx, gint dy)
{
  const guint columns = dx < 0 ? 3 : dx > 0 ? 3 << (CLS_TILE - 2) : G_MAXUINT16;
  const gint top = row * CLS_TILE;

  for (gint v = dy > 0 ? CLS_TILE - 2 : 0; v < (dy < 0 ? 2 : CLS_TILE); v++)
    if ((BITS (self, 0, column, top + v) | BITS (self, 1, column, top + v)) & columns)
      return TRUE;
  return FALSE;
}

ClsTiles *
cls_field_connect (const ClsField *self, const ClsTiles *within)
{
  ClsTiles *reached = cls_tiles_new (within->width, within->height);
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (cl_int2));

  CLS_FOR_TILES (within, column, row) {
    if (CLS_MARK (within, column, row) && CLS_MARK (self->tiles, column, row) & CLS_SEEN_BY_BOTH) {
      CLS_MARK (reached, column, row) = 1;
      g_array_append_vals (queue, &(cl_int2){{column, row}}, 1);
    }
  }
  for (guint i = 0; i < queue->len; i++) {
    const cl_int2 from = g_array_index (queue, cl_int2, i);

    for (gint way = 0; way < 4; way++) {
      const gint dx = (way == 0) - (way == 1), dy = (way == 2) - (way == 3), row = from.s[1] + dy,
                 column = self->wraps ? (from.s[0] + dx + within->columns) % within->columns
                                      : from.s[0] + dx;

      if (column >= 0 && column < within->columns && row >= 0 && row < within->rows &&
          CLS_MARK (within, column, row) && !CLS_MARK (reached, column, row) &&
          is_seen_towards (self, from.s[0], from.s[1], dx, dy) &&
          is_seen_towards (self, column, row, -dx, -dy)) {
        CLS_MARK (reached, column, row) = 1;
        g_array_append_vals (queue, &(cl_int2){{column, row}}, 1);
      }
    }
  }
  return reached;
}

gboolean
cls_field_holds (const ClsField *self, float *x, float y)
{
  const float width = (float) self->tiles->width;

  if (self->wraps)
    *x -= width * floorf (*x / width);
  return *x >= 0 && *x < width && y >= 0 && y < (float) self->tiles->height;
}

gboolean
cls_field_both_see (const ClsField *self, float x, float y)
{
  if (!cls_field_holds (self, &x, y))
    return FALSE;

  const gint column = (gint) x / CLS_TILE;

  return (BITS (self, 0, column, (gint) y) & BITS (self, 1, column, (gint) y)) >>
             (gint) x % CLS_TILE &
         1;
}

/* The same for the pixels of @rect, which may reach past the canvas. */
static gboolean
both_see_all (const ClsField *self, ClsRect rect)
{
  rect = cls_rect_intersect (rect, (ClsRect){0, 0, self->tiles->width, self->tiles->height});
  for (gint x = rect.x0, end; x < rect.x1; x = end) {
    const gint column = x / CLS_TILE;

    end = MIN ((column + 1) * CLS_TILE, rect.x1);

    const guint wanted = ((1U << (end - x)) - 1) << x % CLS_TILE;

    for (gint y = rect.y0; y < rect.y1; y++)
      if (wanted & ~(guint) (BITS (self, 0, column, y) & BITS (self, 1, column, y)))
        return FALSE;
  }
  return TRUE;
}

gboolean
cls_field_both_see_around (const ClsField *self, gint x, gint y, gint margin)
{
  for (gint turn = -self->wraps; turn <= self->wraps; turn++) {
    const gint middle = x + turn * self->tiles->width;

    if (!both_see_all (
            self, (ClsRect){middle - margin, y - margin, middle + margin + 1, y + margin + 1}))
      return FALSE;
  }
  return TRUE;
}

float
cls_field_distance (const ClsField *self, float x, float y)
{
  cls_field_holds (self, &x, y);
  x = CLAMP (x / CLS_TILE, 0, (float) self->tiles->columns);
  y = CLAMP (y / CLS_TILE, 0, (float) self->tiles->rows);

  const gint column = MIN ((gint) x, self->tiles->columns - 1),
             row = MIN ((gint) y, self->tiles->rows - 1);
  const cl_float2 *top = CLS_CORNER (self, column, row),
                  *bottom = CLS_CORNER (self, column, row + 1);
  const float u = x - (float) column, v = y - (float) row;

  return (top[0].s[0] * (1 - u) + top[1].s[0] * u) * (1 - v) +
         (bottom[0].s[0] * (1 - u) + bottom[1].s[0] * u) * v;
}
