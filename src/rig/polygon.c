#include "rig/polygon.h"

#include <math.h>

/* Edges go in runs with a box around each, so that a long outline costs little more than a short.
 */
#define RUN_EDGES 32

typedef struct {
  double low[2], high[2];
} Box;

typedef struct {
  Box box;
  guint n_edges;
  double points[RUN_EDGES + 1][2];
} Run;

struct ClsPolygon {
  Box box;
  guint n_runs;
  Run runs[];
};

static void
box_add (Box *box, const double point[2])
{
  for (guint i = 0; i < 2; i++) {
    box->low[i] = MIN (box->low[i], point[i]);
    box->high[i] = MAX (box->high[i], point[i]);
  }
}

static double
box_squared_distance (const Box *box, const double point[2])
{
  double dx = point[0] - CLAMP (point[0], box->low[0], box->high[0]);
  double dy = point[1] - CLAMP (point[1], box->low[1], box->high[1]);

  return dx * dx + dy * dy;
}

ClsPolygon *
cls_polygon_new (const double *points, guint n_points)
{
  const Box empty = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  guint n_runs = (n_points + RUN_EDGES - 1) / RUN_EDGES;
  ClsPolygon *self = g_malloc0 (sizeof *self + n_runs * sizeof (Run));

  self->box = empty;
  self->n_runs = n_runs;
  for (guint r = 0; r < n_runs; r++) {
    Run *run = &self->runs[r];

    run->box = empty;
    run->n_edges = MIN (RUN_EDGES, n_points - r * RUN_EDGES);
    for (guint i = 0; i <= run->n_edges; i++) {
      gsize index = r * RUN_EDGES + i;
      const double *point = index < n_points ? &points[2 * index] : points;

      run->points[i][0] = point[0];
      run->points[i][1] = point[1];
      box_add (&run->box, point);
      box_add (&self->box, point);
    }
  }
  return self;
}

/* Counts the edges that cross the row of @point to its right, by their direction. */
static int
run_winding (const Run *run, const double point[2])
{
  int winding = 0;

  if (point[1] < run->box.low[1] || point[1] >= run->box.high[1] || point[0] > run->box.high[0])
    return 0;
  for (guint i = 0; i < run->n_edges; i++) {
    const double *a = run->points[i], *b = run->points[i + 1];
    int direction = (b[1] > point[1]) - (a[1] > point[1]);
    double side = (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);

    if (direction * side > 0)
      winding += direction;
  }
  return winding;
}

static double
run_squared_distance (const Run *run, const double point[2], double nearest)
{
  if (box_squared_distance (&run->box, point) >= nearest)
    return nearest;
  for (guint i = 0; i < run->n_edges; i++) {
    const double *a = run->points[i], *b = run->points[i + 1];
    double ex = b[0] - a[0], ey = b[1] - a[1], dx = point[0] - a[0], dy = point[1] - a[1];
    double along = dx * ex + dy * ey, squared = ex * ex + ey * ey;
    double share = along <= 0 ? 0 : along >= squared ? 1 : along / squared;

    dx -= share * ex;
    dy -= share * ey;
    nearest = MIN (nearest, dx * dx + dy * dy);
  }
  return nearest;
}

double
cls_polygon_distance (const ClsPolygon *self, const double point[2], double limit)
{
  double reach = limit > 0 ? limit * limit : 0, nearest = INFINITY;
  int winding = 0;

  if (!(box_squared_distance (&self->box, point) <= reach))
    return limit;
  /* The first point of each run gives a bound that rules most runs out. */
  for (guint r = 0; r < self->n_runs; r++) {
    double dx = point[0] - self->runs[r].points[0][0], dy = point[1] - self->runs[r].points[0][1];

    nearest = MIN (nearest, dx * dx + dy * dy);
    winding += run_winding (&self->runs[r], point);
  }
  for (guint r = 0; r < self->n_runs; r++)
    nearest = run_squared_distance (&self->runs[r], point, nearest);

  double distance = winding ? -sqrt (nearest) : sqrt (nearest);

  return MIN (distance, limit);
}
