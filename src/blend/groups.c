/* A join gives each of its two pictures one smooth correction. So neither may hold two cameras that
 * come close without having been blended, where the other picture bridges them: the jump between
 * them would show at a notch, and wherever they all but touch. Such a bridge is joined before the
 * second of the two. */
#include "blend/groups.h"

#define CELL 3 /* tiles; a notch is judged by the 3 by 3 cells around it */

#define BIT(camera) (1U << (camera))

/* The cameras that see some of a tile, and those that see all of it. */
typedef struct {
  guint32 some, all;
} Viewers;

typedef struct {
  ClsCoverage *const *coverages;
  gint columns, rows;
  gboolean wraps;
  Viewers *tiles;
  guint32 neighbours[CLS_MAX_CAMERAS]; /* that share a tile with each camera */
  guint least;                         /* the most cameras that see all of one tile */
  guint32 bystanders;                  /* the cameras that share a tile, but no pixel */
  /* Camera c bridges the gaps between camera i and those of bridged[c][i]. */
  guint32 bridged[CLS_MAX_CAMERAS][CLS_MAX_CAMERAS];
} Survey;

#define VIEWERS(survey, column, row) ((survey)->tiles[(gsize) (row) * (survey)->columns + (column)])

static void
find_viewers (Survey *self, guint32 cameras)
{
  CLS_FOR_CAMERAS (cameras, camera) {
    for (guint i = 0; i < self->coverages[camera]->tiles->len; i++) {
      const ClsCoveredTile *tile = CLS_COVERED (self->coverages[camera], i);

      VIEWERS (self, tile->column, tile->row).some |= BIT (camera);
      VIEWERS (self, tile->column, tile->row).all |= cls_covered_is_whole (tile) ? BIT (camera) : 0;
    }
  }
}

/* Adds to @overlaps, for each camera, those that see one of the tile's pixels with it. Returns
 * whether the tile has a pixel that none sees. */
static gboolean
inspect_tile (const Survey *self, gint column, gint row, guint32 overlaps[CLS_MAX_CAMERAS])
{
  const Viewers viewers = VIEWERS (self, column, row);
  const guint32 partly = viewers.some & ~viewers.all;
  const guint16 *seen[CLS_MAX_CAMERAS];
  ClsCoveredTile together = {0};

  CLS_FOR_CAMERAS (viewers.some, i)
    overlaps[i] |= viewers.all & BIT (i) ? viewers.some : viewers.all;
  CLS_FOR_CAMERAS (partly, i)
    seen[i] = cls_coverage_find (self->coverages[i], column, row)->seen;
  CLS_FOR_CAMERAS (partly, i) {
    for (gint v = 0; v < CLS_TILE; v++) {
      together.seen[v] |= seen[i][v];
      CLS_FOR_CAMERAS (partly & ~overlaps[i], j)
        overlaps[i] |= seen[i][v] & seen[j][v] ? BIT (j) : 0;
    }
  }
  return !viewers.all && !cls_covered_is_whole (&together);
}

static void
find_neighbours (Survey *self)
{
  guint32 overlaps[CLS_MAX_CAMERAS] = {0}, last = 0;

  CLS_FOR_TILES (self, column, row) {
    const Viewers viewers = VIEWERS (self, column, row);

    if (viewers.some == last)
      continue;
    last = viewers.all;
    self->least = MAX (self->least, (guint) __builtin_popcount (viewers.all));
    inspect_tile (self, column, row, overlaps);
    CLS_FOR_CAMERAS (viewers.some, camera)
      self->neighbours[camera] |= viewers.some;
  }
  for (guint camera = 0; camera < CLS_MAX_CAMERAS; camera++)
    if (overlaps[camera] == BIT (camera) && self->neighbours[camera] != BIT (camera))
      self->bystanders |= BIT (camera);
}

/* The same for the cells within @margin of the one at a tile. */
static gboolean
inspect_cells (
    const Survey *self, gint left, gint top, gint margin, guint32 overlaps[CLS_MAX_CAMERAS])
{
  gboolean open = FALSE;

  for (gint row = MAX (top - margin * CELL, 0); row < MIN (top + (margin + 1) * CELL, self->rows);
       row++) {
    for (gint i = left - margin * CELL; i < left + (margin + 1) * CELL; i++) {
      const gint column = self->wraps ? (i + CELL * self->columns) % self->columns : i;

      if (column >= 0 && column < self->columns)
        open |= (margin || !VIEWERS (self, column, row).all) &&
                inspect_tile (self, column, row, overlaps);
    }
  }
  return open;
}

/* Adds to @touches, for each camera that ends in a tile or the next to its right or below, the
 * others that do. */
static void
find_touches (const Survey *self, gint column, gint row, guint32 touches[CLS_MAX_CAMERAS])
{
  const gint next = self->wraps ? (column + 1) % self->columns : column + 1;
  const Viewers own = VIEWERS (self, column, row),
                right = next < self->columns ? VIEWERS (self, next, row) : own,
                below = row + 1 < self->rows ? VIEWERS (self, column, row + 1) : own;
  const guint32 ending = (own.some | right.some | below.some) & ~(own.all & right.all & below.all);

  CLS_FOR_CAMERAS (ending, i)
    touches[i] |= ending & ~BIT (i);
}

/* The cameras that have a bit in any of @overlaps. */
static guint32
gather (const guint32 overlaps[CLS_MAX_CAMERAS])
{
  guint32 cameras = 0;

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    cameras |= overlaps[i];
  return cameras;
}

/* Returns whether there is a notch with three cameras. */
static gboolean
find_bridges (Survey *self)
{
  gboolean any = FALSE;

  for (gint row = 0; row < self->rows; row += CELL) {
    for (gint column = 0; column < self->columns; column += CELL) {
      guint32 overlaps[CLS_MAX_CAMERAS] = {0}, touches[CLS_MAX_CAMERAS] = {0};
      const gboolean notch = inspect_cells (self, column, row, 0, overlaps) && gather (overlaps);

      for (gint y = row; y < MIN (row + CELL, self->rows); y++)
        for (gint x = column; x < MIN (column + CELL, self->columns); x++)
          find_touches (self, x, y, touches);
      if (!notch && !gather (touches))
        continue;
      inspect_cells (self, column, row, 1, overlaps);
      any |= notch && __builtin_popcount (gather (overlaps)) > 2;
      CLS_FOR_CAMERAS (gather (overlaps), bridge)
        CLS_FOR_CAMERAS (overlaps[bridge], i)
          self->bridged[bridge][i] |= overlaps[bridge] & ~overlaps[i] & (notch ? ~0U : touches[i]);
    }
  }
  return any;
}

static guint
count_gaps (const Survey *self, guint bridge, guint32 cameras)
{
  guint count = 0;

  CLS_FOR_CAMERAS (cameras, i)
    count += __builtin_popcount (self->bridged[bridge][i] & cameras);
  return count;
}

/* Those of @cameras that can come last, as they bridge no gap between the others. Where each does,
 * as in a ring, one has to. */
static guint32
find_last (const Survey *self, guint32 cameras)
{
  guint32 last = 0;
  guint fewest = G_MAXUINT;

  CLS_FOR_CAMERAS (cameras, camera) {
    const guint gaps = count_gaps (self, camera, cameras);

    if (gaps <= fewest)
      last = (fewest ? 0 : last) | BIT (camera);
    fewest = MIN (fewest, gaps);
  }
  return last;
}

/* All that can be reached from @camera, from neighbour to neighbour. */
static guint32
find_island (const Survey *self, guint camera)
{
  guint32 island = BIT (camera);

  for (guint32 known = 0; known != island;) {
    known = island;
    CLS_FOR_CAMERAS (known, i)
      island |= self->neighbours[i];
  }
  return island;
}

/* Whether @camera can be joined with @group, after the @earlier cameras and before the @later. */
static gboolean
fits (const Survey *self, guint camera, guint32 earlier, guint32 group, guint32 later)
{
  /* The differences of one join run into each other, so islands have joins of their own. */
  if (group & self->neighbours[camera] || (earlier && group & ~find_island (self, camera)))
    return FALSE;
  /* A tile is corrected as a whole, so a bystander waits until that is over. */
  if (self->bystanders & BIT (camera) && (group | later) & ~self->bystanders)
    return FALSE;
  CLS_FOR_CAMERAS (earlier | group | later, bridge)
    if (self->bridged[bridge][camera] & (earlier & BIT (bridge) ? group : earlier | group | later))
      return FALSE;
  return TRUE;
}

/* Each camera goes into the first group that it fits. */
static void
place (const Survey *self, guint32 cameras, guint32 groups[CLS_MAX_CAMERAS])
{
  guint32 rounds[1 + CLS_MAX_CAMERAS] = {self->bystanders}, placed = 0;
  guint n_rounds = 1;

  cameras &= ~self->bystanders;

  while (cameras) {
    rounds[n_rounds] = find_last (self, cameras);
    cameras &= ~rounds[n_rounds++];
  }
  while (n_rounds-- > 0) {
    CLS_FOR_CAMERAS (rounds[n_rounds], camera) {
      guint32 earlier = 0, *group = groups;

      while (!fits (self, camera, earlier, *group, placed & ~earlier & ~*group))
        earlier |= *group++;
      *group |= BIT (camera);
      placed |= BIT (camera);
    }
  }
}

ClsGroups
cls_groups_form (const ClsCanvas *canvas, ClsCoverage *const *coverages, guint32 cameras)
{
  Survey self = {.coverages = coverages,
      .columns = CLS_DIV_UP ((gint) canvas->width, CLS_TILE),
      .rows = CLS_DIV_UP ((gint) canvas->height, CLS_TILE),
      .wraps = canvas->wraps};
  g_autofree Viewers *tiles = g_new0 (Viewers, (gsize) self.columns * self.rows);
  ClsGroups groups = {0};

  self.tiles = tiles;
  CLS_FOR_CAMERAS (cameras, camera)
    if (!coverages[camera] || coverages[camera]->tiles->len == 0)
      cameras &= ~BIT (camera);
  find_viewers (&self, cameras);
  find_neighbours (&self);
  groups.least = self.least;
  groups.is_notched = __builtin_popcount (cameras) > 2 && find_bridges (&self);
  place (&self, cameras, groups.cameras);
  while (groups.count < CLS_MAX_CAMERAS && groups.cameras[groups.count])
    groups.count++;
  return groups;
}
