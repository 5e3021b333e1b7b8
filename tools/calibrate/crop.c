#include "calibrate/crop.h"

#include "base/error.h"

#include <string.h>

/* The canvas is sampled at the corners of square cells, at most this many along a side. */
#define MAX_CELLS 1024
#define RUN 64

typedef struct {
  guint step;          /* pixels, even */
  guint columns, rows; /* of cells */
  guint8 *seen;        /* by corner */
} Grid;

/* The corners past the canvas's last pixel are moved onto it. */
static void
sample_row (const ClsLayout *layout, const Grid *grid, guint row)
{
  const ClsCanvas *canvas = cls_layout_canvas (layout);
  guint8 *seen = grid->seen + (gsize) row * (grid->columns + 1);
  double y = MIN (row * grid->step, canvas->height - 1);

  for (guint first = 0, n; first <= grid->columns; first += n) {
    double x = MIN (first * grid->step, canvas->width - 1);

    n = CLAMP (grid->columns - first, 1, RUN);
    for (guint camera = 0; camera < canvas->n_cameras && memchr (seen + first, 0, n); camera++) {
      ClsMapped mapped[RUN];

      cls_layout_map (layout, camera, x, y, grid->step, n, mapped);
      for (guint i = 0; i < n; i++)
        seen[first + i] |= mapped[i].inside >= 0;
    }
  }
}

static guint
corners_seen (const Grid *grid, guint x, guint y)
{
  const guint8 *above = grid->seen + (gsize) y * (grid->columns + 1) + x;
  const guint8 *below = above + grid->columns + 1;

  return above[0] + above[1] + below[0] + below[1];
}

static ClsCropRect
find_outer (const Grid *grid)
{
  guint left = grid->columns, top = grid->rows, right = 0, bottom = 0;

  for (guint y = 0; y < grid->rows; y++) {
    for (guint x = 0; x < grid->columns; x++) {
      if (corners_seen (grid, x, y) > 0) {
        left = MIN (left, x);
        top = MIN (top, y);
        right = MAX (right, x + 1);
        bottom = y + 1;
      }
    }
  }
  return right > 0 ? (ClsCropRect){left, top, right - left, bottom - top} : (ClsCropRect){0};
}

/* Row by row, the largest rectangle under the skyline of filled cells. A whole turn counts double,
 * since a rectangle that falls short of it no longer wraps. */
static ClsCropRect
find_inner (const Grid *grid, gboolean wraps)
{
  guint heights[MAX_CELLS + 1] = {0}, rising[MAX_CELLS + 1] = {0}, most = 0;
  ClsCropRect best = {0};

  for (guint y = 0; y < grid->rows; y++) {
    for (guint x = 0; x < grid->columns; x++)
      heights[x] = corners_seen (grid, x, y) == 4 ? heights[x] + 1 : 0;
    for (guint x = 0, n = 0; x <= grid->columns; rising[n++] = x++) {
      while (n > 0 && heights[rising[n - 1]] >= heights[x]) {
        guint height = heights[rising[--n]], left = n > 0 ? rising[n - 1] + 1 : 0;
        guint worth = height * (x - left) * (wraps && x - left == grid->columns ? 2 : 1);

        if (worth > most) {
          most = worth;
          best = (ClsCropRect){left, y + 1 - height, x - left, height};
        }
      }
    }
  }
  return best;
}

gboolean
cls_crop_find (const ClsLayout *layout, ClsCropMode mode, ClsCropRect *rect, GError **error)
{
  const ClsCanvas *canvas = cls_layout_canvas (layout);
  Grid grid = {.step = 2 * ((MAX (canvas->width, canvas->height) - 1) / (2 * MAX_CELLS) + 1)};

  grid.columns = (canvas->width - 1) / grid.step + 1;
  grid.rows = (canvas->height - 1) / grid.step + 1;

  g_autofree guint8 *seen = g_malloc0_n (grid.columns + 1, grid.rows + 1);
  grid.seen = seen;
  for (guint row = 0; row <= grid.rows; row++)
    sample_row (layout, &grid, row);

  ClsCropRect cells =
      mode == CLS_CROP_INNER ? find_inner (&grid, canvas->wraps) : find_outer (&grid);
  rect->x = cells.x * grid.step;
  rect->y = cells.y * grid.step;
  rect->width = MIN (cells.width * grid.step, canvas->width - rect->x) & ~1U;
  rect->height = MIN (cells.height * grid.step, canvas->height - rect->y) & ~1U;
  if (rect->width == 0 || rect->height == 0)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the cameras show nothing of the %ux%u canvas, so there is nothing to crop to. Check the "
        "yaw, pitch and fov",
        canvas->width, canvas->height);
  return TRUE;
}
