#include "blend/strands.h"

#include "base/rank.h"
#include "blend/nearest.h"

#include <math.h>

#define MOST_REACH 27
#define MOST_ROWS_IN_ALL 1000 /* before the cells of many seams are made larger */
#define CLEARANCE 10          /* pixels around a cell that both pictures must see */

#define ROW(cells, t) (&g_array_index ((cells)->rows, ClsSeamRow, t))

typedef struct {
  ClsField *field;
  ClsSeamCells *cells;
  gint *visited;  /* for each tile, the step at which the seam first entered it */
  gint steps;     /* counts over all strands */
  GArray *pinned; /* the rows at which a strand meets another, and so cannot move */
} Tracer;

/* Moves @row onto the seam and points it towards B. FALSE where the field is flat. */
static gboolean
settle (const Tracer *tracer, ClsSeamRow *row)
{
  for (guint round = 0; round < 3; round++) {
#define AT(dx, dy) cls_field_distance (tracer->field, row->x + (dx), row->y + (dy))
    const float along_x = (AT (CLS_TILE, 0) - AT (-CLS_TILE, 0)) / (2 * CLS_TILE),
                along_y = (AT (0, CLS_TILE) - AT (0, -CLS_TILE)) / (2 * CLS_TILE);
    const float slope = hypotf (along_x, along_y),
                away = CLAMP (AT (0, 0) / slope, -CLS_TILE / 2.0F, CLS_TILE / 2.0F);
#undef AT

    if (!(slope > 0.02F))
      return FALSE;
    row->x -= away * along_x / slope;
    row->y -= away * along_y / slope;
    row->step_x = -along_x / slope * (float) tracer->cells->cell;
    row->step_y = -along_y / slope * (float) tracer->cells->cell;
  }
  return TRUE;
}

/* The tile that @row is in, if both pictures see some of it; else -1. */
static gint
tile_of (const ClsField *field, ClsSeamRow *row)
{
  if (!cls_field_holds (field, &row->x, row->y))
    return -1;

  const gint tile = (gint) row->y / CLS_TILE * field->tiles->columns + (gint) row->x / CLS_TILE;

  return field->tiles->marks[tile] & CLS_SEEN_BY_BOTH ? tile : -1;
}

/* Appends the rows from @row on in one direction. TRUE if they end at a part that is traced
 * already. */
static gboolean
follow (Tracer *tracer, ClsSeamRow row, float direction, gint start, GArray *rows)
{
  /* The steps that it can take to get out of a tile. */
  const gint linger = 2 * CLS_TILE / tracer->cells->cell + 1;

  for (gint taken = 0;; taken++) {
    row.x -= direction * row.step_y;
    row.y += direction * row.step_x;

    const gint tile = settle (tracer, &row) ? tile_of (tracer->field, &row) : -1;

    if (tile < 0)
      return FALSE;

    const gint entered = tracer->visited[tile];

    tracer->steps++;
    if (entered && tracer->steps - entered > linger && !(taken < linger && entered >= start))
      return TRUE;
    if (!entered)
      tracer->visited[tile] = tracer->steps;
    g_array_append_val (rows, row);
  }
}

static void
pin (Tracer *tracer, gint t)
{
  g_array_append_val (tracer->pinned, t);
}

static void
trace_from (Tracer *tracer, ClsSeamRow middle)
{
  ClsSeamCells *cells = tracer->cells;
  g_autoptr (GArray) ahead = g_array_new (FALSE, FALSE, sizeof (ClsSeamRow));
  g_autoptr (GArray) behind = g_array_new (FALSE, FALSE, sizeof (ClsSeamRow));
  const gint tile = settle (tracer, &middle) ? tile_of (tracer->field, &middle) : -1;

  if (tile < 0 || tracer->visited[tile])
    return;

  const gint start = tracer->visited[tile] = tracer->steps += 4 * CLS_TILE,
             first = (gint) cells->rows->len;
  const gboolean end_meets = follow (tracer, middle, 1, start, ahead),
                 start_meets = follow (tracer, middle, -1, start, behind);
  const gint count = (gint) (behind->len + 1 + ahead->len),
             parts = CLS_DIV_UP (count, cls_seam_most_rows (MOST_REACH));

  for (guint i = behind->len; i-- > 0;)
    g_array_append_val (cells->rows, g_array_index (behind, ClsSeamRow, i));
  g_array_append_val (cells->rows, middle);
  g_array_append_vals (cells->rows, ahead->data, ahead->len);

  for (gint part = 0; part < parts; part++) {
    const gint from = count * part / parts;
    const ClsStrand strand = {first + from, count * (part + 1) / parts - from};

    g_array_append_val (cells->strands, strand);
    if (part > 0 || start_meets)
      pin (tracer, strand.first);
    if (part < parts - 1 || end_meets)
      pin (tracer, strand.first + strand.count - 1);
  }
}

static gboolean
is_crossed (const ClsField *field, gint column, gint row)
{
  guint positive = 0;

  for (gint i = 0; i < 4; i++)
    positive += CLS_CORNER (field, column + i % 2, row + i / 2)->s[0] > 0;
  return positive % 4 != 0 && CLS_MARK (field->tiles, column, row) & CLS_SEEN_BY_BOTH;
}

/* Whether the seam crosses a tile that no strand has come near. */
static gboolean
starts_strand (const Tracer *tracer, gint column, gint row)
{
  const ClsTiles *tiles = tracer->field->tiles;
  const gint around = MAX (1, tracer->cells->cell / CLS_TILE);

  if (!is_crossed (tracer->field, column, row))
    return FALSE;
  for (gint j = MAX (row - around, 0); j <= MIN (row + around, tiles->rows - 1); j++)
    for (gint i = MAX (column - around, 0); i <= MIN (column + around, tiles->columns - 1); i++)
      if (tracer->visited[j * tiles->columns + i])
        return FALSE;
  return TRUE;
}

/* Replaces each corner's distance, which is only right in its sign and its zero, by that to the
 * rows. */
static void
measure_corners (ClsField *field, const ClsSeamCells *cells)
{
  g_autoptr (ClsNearest) nearest = cls_nearest_new (field->tiles, field->wraps);
  g_autofree gboolean *starts = g_new0 (gboolean, cells->rows->len);
  const float cell = (float) cells->cell;

  for (guint i = 0; i < cells->strands->len; i++)
    starts[g_array_index (cells->strands, ClsStrand, i).first] = TRUE;
  for (guint t = 0; t < cells->rows->len; t++)
    cls_nearest_offer (nearest, (gint) ROW (cells, t)->x / CLS_TILE,
        (gint) ROW (cells, t)->y / CLS_TILE, ROW (cells, t)->x, ROW (cells, t)->y, (gint) t);
  cls_nearest_spread (nearest);

  for (gsize i = 0; i < (gsize) nearest->columns * nearest->rows; i++) {
    const ClsNear *near = &nearest->at[i];
    const ClsSeamRow *row = ROW (cells, near->id);
    const float across = fabsf (near->dx * row->step_x + near->dy * row->step_y) / cell;
    const float along = (near->dx * row->step_y - near->dy * row->step_x) / (cell * cell);
    const float rough = field->corners[i].s[0];

    /* Past a strand's end, the rough distance is the only one that follows the seam. */
    field->corners[i].s[0] = fabsf (along) * cell < cell + CLS_TILE + across / 4
                                 ? copysignf (MAX (across, fabsf (rough)), rough)
                                 : rough;
    /* A row starts at the offset of the row before it, which must not be another strand's. */
    field->corners[i].s[1] =
        (float) near->id + (starts[near->id] ? 0.5F : CLAMP (along, -0.5F, 0.5F));
  }
}

/* The cells to one side of row @t that lie in the overlap, and of those the ones that are its own
 * and no other row's. */
static gint
count_cells (const ClsField *field, const ClsSeamCells *cells, gint t, gint side, gint *own)
{
  const ClsSeamRow *row = ROW (cells, t);
  gint k = 0;

  for (*own = -1; k * cells->cell < CLS_MAX_SIDE / 8; k++) {
    float x = row->x + (float) (side * k) * row->step_x;
    const float y = row->y + (float) (side * k) * row->step_y;

    if (!cls_field_holds (field, &x, y) ||
        !cls_field_both_see_around (field, (gint) x, (gint) y, CLEARANCE))
      break;

    const float nearest = CLS_CORNER (field, lrintf (x / CLS_TILE), lrintf (y / CLS_TILE))->s[1];

    if (*own == k - 1 && fabsf (nearest - (float) t) * (float) cells->cell <
                             (float) (2 * CLS_TILE + (k + 4) * cells->cell / 4.0))
      *own = k;
  }
  *own = MAX (*own, 0);
  return k;
}

/* Lets each row of a strand move over most of its overlap, and returns that overlap's half width.
 */
static gint
open_strand (const ClsField *field, ClsSeamCells *cells, ClsStrand strand)
{
  g_autoptr (GArray) widths = g_array_new (FALSE, FALSE, sizeof (double));

  for (gint t = strand.first; t < strand.first + strand.count; t++) {
    gint own[2];
    const gint before = count_cells (field, cells, t, -1, &own[0]),
               after = count_cells (field, cells, t, 1, &own[1]);
    const gint width = (before + after) * cells->cell / 2;

    ROW (cells, t)->first = -MIN (MIN (own[0], before * 3 / 4), MOST_REACH);
    ROW (cells, t)->last = MIN (MIN (own[1], after * 3 / 4), MOST_REACH);
    g_array_append_vals (widths, &(double){width}, 1);
  }
  return (gint) cls_median ((double *) widths->data, widths->len);
}

gint
cls_strands_trace (ClsField *field, gboolean dynamic, ClsSeamCells *cells)
{
  g_autofree gint *visited = g_new0 (gint, (gsize) field->tiles->columns * field->tiles->rows);
  g_autoptr (GArray) pinned = g_array_new (FALSE, FALSE, sizeof (gint));
  Tracer tracer = {.field = field, .cells = cells, .visited = visited, .pinned = pinned};
  gint widest = 0, length = 0;

  CLS_FOR_TILES (field->tiles, column, row)
    length += is_crossed (field, column, row) * CLS_TILE;
  while (cells->cell < CLS_TILE && length > cells->cell * MOST_ROWS_IN_ALL)
    cells->cell *= 2;

  CLS_FOR_TILES (field->tiles, column, row)
    if (starts_strand (&tracer, column, row))
      trace_from (&tracer, (ClsSeamRow){.x = ((float) column + 0.5F) * CLS_TILE,
                               .y = ((float) row + 0.5F) * CLS_TILE});
  if (cells->rows->len == 0)
    return 0;

  measure_corners (field, cells);
  for (guint i = 0; i < cells->strands->len; i++) {
    const gint width = open_strand (field, cells, g_array_index (cells->strands, ClsStrand, i));

    widest = MAX (widest, width);
  }
  for (guint i = 0; i < pinned->len; i++) {
    ClsSeamRow *row = ROW (cells, g_array_index (pinned, gint, i));

    row->first = row->last = 0;
  }
  for (guint t = 0; t < cells->rows->len; t++) {
    ClsSeamRow *row = ROW (cells, t);

    if (!dynamic)
      row->first = row->last = 0;
    cells->reach = MAX (cells->reach, MAX (-row->first, row->last));
  }
  return widest;
}
