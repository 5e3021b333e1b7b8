#include "blend/probes.h"

#include <math.h>

#define MOST_IN_OVERLAP 1024
#define LEAST_IN_OVERLAP 128
#define MOST_IN_ALL 8192
#define CELLS 40 /* along each side of a chart */
#define TRIES_FOR_PROBE 6

static void
init (ClsProbes *self, guint n_cameras)
{
  *self = (ClsProbes){
      .n_cameras = n_cameras, .overlaps = g_array_new (FALSE, FALSE, sizeof (ClsOverlap))};
  for (guint i = 0; i < n_cameras; i++)
    self->probes[i] = g_array_new (FALSE, FALSE, sizeof (ClsProbe));
}

void
cls_probes_clear (ClsProbes *self)
{
  for (guint i = 0; i < self->n_cameras; i++)
    g_array_unref (self->probes[i]);
  g_clear_pointer (&self->overlaps, g_array_unref);
}

static void
add_pair (ClsProbes *self, ClsOverlap *overlap, ClsProbe pair[2])
{
  for (gint side = 0; side < 2; side++) {
    pair[side].slot = 2 * self->n_pairs + side;
    g_array_append_val (self->probes[overlap->cameras[side]], pair[side]);
  }
  self->n_pairs++;
  overlap->count++;
}

void
cls_probes_init_pair (ClsProbes *self, ClsRect area)
{
  const gint left = (area.x0 + 1) & ~1, top = (area.y0 + 1) & ~1;
  const gint across = MAX (area.x1 - left, 0) / CLS_PROBE_WIDTH,
             down = MAX (area.y1 - top, 0) / CLS_PROBE_HEIGHT;
  const gint64 places = (gint64) across * down, count = MIN (places, MOST_IN_OVERLAP);
  ClsOverlap overlap = {.cameras = {0, 1}};

  init (self, 2);
  for (gint i = 0; i < count; i++) {
    /* The golden ratio spreads the columns evenly, and in step with no pattern of the scene. */
    const gint row = (gint) ((gint64) i * down / count);
    const gint column = places == count ? i % across : (gint) (fmod (i * 0.6180339887, 1) * across);
    const ClsProbe probe = {left + column * CLS_PROBE_WIDTH, top + row * CLS_PROBE_HEIGHT, 0, 1};

    add_pair (self, &overlap, (ClsProbe[]){probe, probe});
  }
  g_array_append_val (self->overlaps, overlap);
}

/* A camera of a rig, and the cells of its chart that are in or near its picture. */
typedef struct {
  const ClsCoverage *coverage;
  ClsChart chart;
  guint16 cells[CELLS * CELLS];
  guint n_cells;
} Camera;

static double
fraction (double v)
{
  return v - (double) (gint64) v;
}

/* Point @i of a cell of @chart, by a sequence of low discrepancy, as @camera sees it. */
static ClsMapped
map_cell (const ClsLayout *layout, const ClsChart *chart, const Camera *camera, guint cell, guint i)
{
  const guint column = cell % CELLS, row = cell / CELLS;

  return cls_layout_map_chart (layout, chart, camera->coverage->camera,
      (column + fraction (i * 0.7548776662)) / CELLS, (row + fraction (i * 0.5698402910)) / CELLS);
}

/* Each cell is tried at a point of its own, so that no thin overlap can run between them all. */
static gboolean
is_near (const ClsLayout *layout, const ClsChart *chart, const Camera *camera, guint cell)
{
  const double side = MAX (chart->size[0], chart->size[1]) / CELLS * camera->chart.scale;

  return map_cell (layout, chart, camera, cell, cell).inside > -side / 2;
}

/* FALSE where the probe does not lie well within the picture. */
static gboolean
place_probe (const ClsLayout *layout, const Camera *camera, ClsMapped mapped, ClsProbe *probe)
{
  if (!(mapped.inside > CLS_PROBE_WIDTH))
    return FALSE;
  *probe = (ClsProbe){.x = (gint) (mapped.x - (CLS_PROBE_WIDTH - 3) * 0.5F) & ~1,
      .y = (gint) (mapped.y - (CLS_PROBE_HEIGHT - 3) * 0.5F) & ~1,
      .vignette = cls_coverage_vignette (camera->coverage, layout, mapped.x, mapped.y)};
  return TRUE;
}

/* The overlap is searched on the first camera's chart. */
static void
add_overlap (
    ClsProbes *self, const ClsLayout *layout, const Camera *first, const Camera *second, guint most)
{
  const ClsChart *chart = &first->chart;
  const double scale = MIN (chart->scale, second->chart.scale) / CELLS;
  const double room_in_cell =
      chart->size[0] * scale * chart->size[1] * scale / (CLS_PROBE_WIDTH * CLS_PROBE_HEIGHT);
  ClsOverlap overlap = {
      .cameras = {(gint) first->coverage->camera, (gint) second->coverage->camera},
      .first = self->n_pairs};
  guint16 shared[CELLS * CELLS];
  guint n = 0;

  for (guint i = 0; i < first->n_cells; i++)
    if (is_near (layout, chart, second, first->cells[i]))
      shared[n++] = first->cells[i];

  const guint tries = (guint) ceil (MIN (n * room_in_cell, TRIES_FOR_PROBE * most));

  /* The golden ratio has spread the probes evenly over the cells, wherever this stops. */
  for (guint i = 0; i < tries && overlap.count < (gint) most; i++) {
    const guint cell = shared[(guint) (fraction (i * 0.6180339887) * n)];
    ClsProbe pair[2];

    if (place_probe (layout, first, map_cell (layout, chart, first, cell, i), &pair[0]) &&
        place_probe (layout, second, map_cell (layout, chart, second, cell, i), &pair[1]))
      add_pair (self, &overlap, pair);
  }
  if (overlap.count)
    g_array_append_val (self->overlaps, overlap);
}

static void
survey (Camera *camera, const ClsLayout *layout, const ClsCoverage *coverage)
{
  camera->coverage = coverage;
  camera->chart = cls_layout_chart (layout, coverage->camera);
  for (guint cell = 0; cell < CELLS * CELLS; cell++)
    if (is_near (layout, &camera->chart, camera, cell))
      camera->cells[camera->n_cells++] = (guint16) cell;
}

static void
add_prior (ClsProbes *self, const ClsCoverage *coverage)
{
  for (guint c = 0; c < 3; c++) {
    const float prior = logf (coverage->factors[c]);

    self->priors[coverage->camera][c] += prior;
    for (guint i = 0; i < self->n_cameras; i++)
      self->priors[i][c] -= prior / (float) self->n_cameras;
  }
}

void
cls_probes_init_rig (ClsProbes *self, const ClsLayout *layout, ClsCoverage *const *coverages)
{
  const guint n = cls_layout_canvas (layout)->n_cameras;
  const guint most = CLAMP (MOST_IN_ALL / (2 * n), LEAST_IN_OVERLAP, MOST_IN_OVERLAP);
  g_autofree Camera *cameras = g_new0 (Camera, n);

  init (self, n);
  for (guint i = 0; i < n; i++) {
    if (!coverages[i])
      continue;
    survey (&cameras[i], layout, coverages[i]);
    add_prior (self, coverages[i]);
    for (const Camera *other = cameras, *own = &cameras[i]; other < own; other++) {
      /* The smaller chart is the finer one. */
      const gboolean finer = own->chart.size[0] < other->chart.size[0];

      if (other->coverage)
        add_overlap (self, layout, finer ? own : other, finer ? other : own, most);
    }
  }
}
