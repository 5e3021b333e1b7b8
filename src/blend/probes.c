#include "blend/probes.h"

#include <math.h>

#define MOST_IN_OVERLAP 1024
#define LEAST_IN_OVERLAP 128
#define MOST_IN_ALL 8192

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

/* The probe of @camera at a canvas point; FALSE where it does not lie well within the picture. */
static gboolean
place_probe (
    const ClsLayout *layout, const ClsCoverage *coverage, double x, double y, ClsProbe *probe)
{
  ClsMapped mapped;

  cls_layout_map (layout, coverage->camera, x, y, 1, 1, &mapped);
  if (!(mapped.inside > CLS_PROBE_WIDTH))
    return FALSE;
  *probe = (ClsProbe){.x = (gint) (mapped.x - (CLS_PROBE_WIDTH - 3) * 0.5F) & ~1,
      .y = (gint) (mapped.y - (CLS_PROBE_HEIGHT - 3) * 0.5F) & ~1,
      .vignette = cls_coverage_vignette (coverage, layout, mapped.x, mapped.y)};
  return TRUE;
}

/* The places, in the first camera's list, of the tiles that both cameras have. */
static GArray *
shared_tiles (const ClsCoverage *first, const ClsCoverage *second)
{
  GArray *shared = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0, j = 0; i < first->tiles->len && j < second->tiles->len;) {
    const ClsCoveredTile *a = CLS_COVERED (first, i), *b = CLS_COVERED (second, j);
    const gint order = a->row != b->row ? a->row - b->row : a->column - b->column;

    if (order == 0)
      g_array_append_val (shared, i);
    i += order <= 0;
    j += order >= 0;
  }
  return shared;
}

static void
add_overlap (ClsProbes *self, const ClsLayout *layout, const ClsCoverage *first,
    const ClsCoverage *second, guint most)
{
  g_autoptr (GArray) shared = shared_tiles (first, second);
  const guint count = MIN (shared->len * 8, most);

  if (count == 0)
    return;

  ClsOverlap overlap = {
      .cameras = {(gint) first->camera, (gint) second->camera}, .first = self->n_pairs};

  for (guint i = 0; i < count; i++) {
    /* One tile from each equal share of them, and a point in it, by sequences of low discrepancy.
     */
    const guint n = (guint) ((i + fmod (i * 0.6180339887, 1)) * shared->len / count);
    const ClsCoveredTile *tile = CLS_COVERED (first, g_array_index (shared, guint, n));
    const double x = (tile->column + fmod (i * 0.7548776662, 1)) * CLS_TILE,
                 y = (tile->row + fmod (i * 0.5698402910, 1)) * CLS_TILE;
    ClsProbe pair[2];

    if (place_probe (layout, first, x, y, &pair[0]) && place_probe (layout, second, x, y, &pair[1]))
      add_pair (self, &overlap, pair);
  }
  if (overlap.count)
    g_array_append_val (self->overlaps, overlap);
}

void
cls_probes_init_rig (ClsProbes *self, const ClsLayout *layout, ClsCoverage *const *coverages)
{
  const guint n = cls_layout_canvas (layout)->n_cameras;

  init (self, n);
  for (guint i = 0; i < n; i++) {
    for (guint c = 0; coverages[i] && c < 3; c++)
      self->priors[i][c] = logf (coverages[i]->factors[c]);
    for (guint j = i + 1; j < n; j++)
      if (coverages[i] && coverages[j])
        add_overlap (self, layout, coverages[i], coverages[j],
            CLAMP (MOST_IN_ALL / (2 * n), LEAST_IN_OVERLAP, MOST_IN_OVERLAP));
  }
}
