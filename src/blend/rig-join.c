#include "blend/rig-join.h"

#include "blend/bands.h"
#include "blend/strands.h"

#include <math.h>

/* The correction spreads past a narrow overlap, so it need not fit there. With this many bands a
 * step of 40 codes leaves about one code between neighbours, in chroma too. Where three cameras
 * meet in a notch, the tip of an overlap has to follow such a slope, so there is one band more. */
#define LEAST_LEVELS 6
#define MOST_LEVELS 8

/* CLS_MERGE_A and CLS_MERGE_B, for each side of the seam that a tile can come to be on. */
static gint
possible_sides (const ClsField *field, const ClsSeamCells *cells, float fade, gint column, gint row)
{
  const gint around = 2 * CLS_TILE / cells->cell + 1;
  gint sides = 0;

  for (gint i = 0; i < 4; i++) {
    const cl_float2 corner = *CLS_CORNER (field, column + i % 2, row + i / 2);
    gint first = 0, last = 0;

    if (fabsf (corner.s[0]) < fade + (float) (cells->reach * cells->cell)) {
      for (gint t = MAX ((gint) corner.s[1] - around, 0);
           t <= MIN ((gint) corner.s[1] + around, (gint) cells->rows->len - 1); t++) {
        first = MIN (first, g_array_index (cells->rows, ClsSeamRow, t).first);
        last = MAX (last, g_array_index (cells->rows, ClsSeamRow, t).last);
      }
    }
    sides |= corner.s[0] + (float) (last * cells->cell) > -fade ? CLS_MERGE_A : 0;
    sides |= corner.s[0] + (float) (first * cells->cell) < fade ? CLS_MERGE_B : 0;
  }
  return sides;
}

static ClsTiles *
dilate (const ClsTiles *tiles, gint margin, gboolean wraps)
{
  ClsTiles *dilated = cls_tiles_new (tiles->width, tiles->height);

  cls_tiles_mark_near (
      dilated, tiles, &(ClsTileView){.margin_x = margin, .margin_y = margin, .wraps = wraps});
  return dilated;
}

/* The rectangle that the pyramid needs around @corrected, on the grid of its top level. */
static void
place_window (ClsJoinInfo *info, const ClsTiles *corrected, guint levels, gboolean wraps)
{
  const gint grid = MAX (CLS_TILE, 1 << (levels - 1));
  const ClsRect bounds = cls_tiles_bounds (corrected),
                canvas = {0, 0, corrected->width, corrected->height};
  const ClsRect wanted = {(bounds.x0 / grid - 1) * grid, (bounds.y0 / grid - 1) * grid,
      bounds.x1 + grid, bounds.y1 + grid};

  if (cls_rect_is_empty (bounds))
    return;
  info->window = cls_rect_intersect (wanted, canvas);
  info->wraps = wraps && (wanted.x0 < 0 || wanted.x1 > canvas.x1);
  if (info->wraps) {
    info->window.x0 = 0;
    info->window.x1 = canvas.x1;
  }
}

static ClsTiles *
crop (const ClsTiles *tiles, ClsRect window)
{
  ClsTiles *part = cls_tiles_new (window.x1 - window.x0, window.y1 - window.y0);

  CLS_FOR_TILES (part, column, row)
    CLS_MARK (part, column, row) =
        CLS_MARK (tiles, column + window.x0 / CLS_TILE, row + window.y0 / CLS_TILE);
  return part;
}

/* The pictures that a tile can show, given what they see of it and the @sides that it can be on. */
static gint
shown_pictures (guint8 seen, gint sides, gboolean has_alpha)
{
  return (seen & (CLS_SEEN_BY_A | CLS_SEEN_BY_B)) | (!(seen & CLS_SEEN_BY_BOTH) ? 0
                                                        : has_alpha ? CLS_MERGE_A | CLS_MERGE_B
                                                                    : sides);
}

/* Marks @shown with each tile's pictures, and returns the tiles in which the pictures can meet. */
static ClsTiles *
find_meetings (
    const ClsContext *context, const ClsField *field, const ClsJoinShape *shape, ClsTiles *shown)
{
  const ClsTiles *seen = field->tiles;
  const gboolean whole = context->params.debug_view > CLS_VIEW_SEAM;
  g_autoptr (ClsTiles) overlap = cls_tiles_new (seen->width, seen->height);

  CLS_FOR_TILES (seen, column, row)
    CLS_MARK (overlap, column, row) = CLS_MARK (seen, column, row) & CLS_SEEN_BY_BOTH;

  ClsTiles *meetings = dilate (overlap, cls_bands_reach (shape->levels), field->wraps);

  CLS_FOR_TILES (seen, column, row) {
    const gint sides =
        possible_sides (field, &shape->cells, (float) context->params.feather / 2 + 1, column, row);
    const gint pictures =
        shown_pictures (CLS_MARK (seen, column, row), sides, context->video.format->has_alpha);

    CLS_MARK (shown, column, row) = pictures;
    if ((sides | pictures) != (CLS_MERGE_A | CLS_MERGE_B) &&
        !(whole && CLS_MARK (overlap, column, row)))
      CLS_MARK (meetings, column, row) = 0;
    else if (CLS_MARK (meetings, column, row))
      CLS_MARK (meetings, column, row) +=
          CLS_MARK (seen, column, row) & (CLS_SEEN_BY_A | CLS_SEEN_BY_B);
  }
  return meetings;
}

ClsTiles *
cls_rig_join_shape (
    const ClsContext *context, ClsField *field, gboolean notched, ClsJoinShape *shape)
{
  const ClsTiles *seen = field->tiles;

  cls_seam_cells_init (&shape->cells, seen->height);

  const gint half_width =
      cls_strands_trace (field, context->params.seam == CLS_SEAM_DYNAMIC, &shape->cells);

  shape->levels = context->params.levels ? context->params.levels
                                         : CLAMP (cls_bands_fitting (half_width / 3),
                                               LEAST_LEVELS + (guint) notched, MOST_LEVELS);

  g_autoptr (ClsTiles) shown = cls_tiles_new (seen->width, seen->height);
  g_autoptr (ClsTiles) meetings = find_meetings (context, field, shape, shown);
  g_autoptr (ClsTiles) corrected =
      dilate (meetings, MAX (cls_bands_reach (shape->levels), CLS_TILE), field->wraps);
  g_autoptr (ClsTiles) connected = cls_field_connect (field, corrected);
  g_autoptr (ClsTiles) compared = cls_tiles_new (seen->width, seen->height);
  ClsTiles *fates = cls_tiles_new (seen->width, seen->height);

  shape->merged = cls_tiles_new (seen->width, seen->height);
  CLS_FOR_TILES (seen, column, row) {
    const guint8 sight = CLS_MARK (seen, column, row), pictures = CLS_MARK (shown, column, row);
    const gboolean reached = CLS_MARK (corrected, column, row),
                   takes = CLS_MARK (connected, column, row) && shape->levels > 1;
    /* In a thin notch, both can see a chroma sample and no pixel. */
    const gboolean both =
        reached && (sight & CLS_SEEN_BY_BOTH || (sight & CLS_SEEN_BY_A && sight & CLS_SEEN_BY_B));
    /* The warp makes black what its own camera does not see, so it needs no merge for that. */
    const gboolean merges = pictures == (CLS_MERGE_A | CLS_MERGE_B) || (pictures && takes) ||
                            (pictures == CLS_MERGE_B && both);

    const gboolean whole =
        !(sight & (CLS_SEEN_BY_NONE | (pictures & CLS_MERGE_A ? CLS_SEEN_BY_B : 0) |
                      (pictures & CLS_MERGE_B ? CLS_SEEN_BY_A : 0)));

    if (both)
      CLS_MARK (compared, column, row) =
          1 + (pictures | (sight == CLS_SEEN_BY_BOTH ? 0 : CLS_MERGE_EDGES));
    CLS_MARK (fates, column, row) = both || (merges && pictures & CLS_MERGE_B) ? CLS_FATE_JOINED
                                    : pictures == CLS_MERGE_B                  ? CLS_FATE_REPLACED
                                                                               : CLS_FATE_KEPT;
    if (merges)
      CLS_MARK (shape->merged, column, row) =
          1 + (pictures | (takes ? CLS_MERGE_CORRECTED : 0) | (whole ? 0 : CLS_MERGE_EDGES));
  }

  shape->info = (ClsJoinInfo){.bits_stride = seen->columns,
      .bits_plane = (gint) field->bits_plane,
      .field_stride = seen->columns + 1};
  place_window (&shape->info, corrected, shape->levels, field->wraps);
  shape->sight = field;
  shape->compared = crop (compared, shape->info.window);
  shape->fills_in = context->video.format->has_alpha && cls_context_in_host_memory (context);
  if (!context->video.format->has_alpha || shape->fills_in)
    shape->meetings = crop (meetings, shape->info.window);
  shape->corrected = crop (corrected, shape->info.window);
  return fates;
}
