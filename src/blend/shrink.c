#include "blend/shrink.h"

#include "blend/jobs.h"

#include <math.h>

#define FILTER_REACH 6 /* pixels, as far as chroma needs */

struct ClsShrink {
  const ClsContext *context;
  guint count;
  ClsFrame *halves[CLS_MOST_HALVINGS];
  ClsJobs jobs[CLS_MOST_HALVINGS];
  ClsKernel *kernel;
};

static ClsRect
bound_table (const ClsWarpTable *table, gint margin)
{
  gint least[2] = {G_MAXINT, G_MAXINT}, most[2] = {0, 0};

  for (gint i = 0; i < 4 * CLS_TILE * CLS_TILE; i++) {
    const gint axis = i % 2,
               at = (gint) table->at[i / 2 % 2][axis][i / 4 / CLS_TILE][i / 4 % CLS_TILE];

    least[axis] = MIN (least[axis], at);
    most[axis] = MAX (most[axis], at);
  }
  return (ClsRect){least[0] - margin, least[1] - margin, most[0] + margin, most[1] + margin};
}

/* The pixels that a layer of a tile can read, of a picture with these @tiles. */
static ClsRect
find_source (
    const ClsCoverage *coverage, const ClsWarpTile *tile, gint layer, const ClsTiles *tiles)
{
  const ClsFootprint foot = tile->footprints[layer];
  const gint down = layer & coverage->video.format->sub_y;
  const float taps =
      fabsf (tile->du[0]) + fabsf (tile->du[1]) + fabsf (tile->dv[0]) + fabsf (tile->dv[1]);

  if (tile->table)
    return bound_table (&g_array_index (coverage->tables, ClsWarpTable, tile->table - 1),
        (gint) MIN (taps, CLS_MAX_SIDE) + FILTER_REACH);
  if (!foot.width)
    return (ClsRect){0, 0, tiles->width, tiles->height};
  return (ClsRect){foot.x << layer, foot.y << down, (foot.x + foot.width) << layer,
      (foot.y + foot.height) << down};
}

static gboolean
plan (ClsShrink *self, const ClsCoverage *coverage, GError **error)
{
  const ClsContext *context = self->context;
  g_autoptr (ClsTiles) smaller = NULL;

  for (guint n = self->count; n-- > 0;) {
    const ClsVideo video = cls_coverage_video (coverage, n + 1);
    ClsTiles *read = cls_tiles_new ((gint) video.width, (gint) video.height);

    for (guint i = 0; i < coverage->tiles->len; i++)
      for (gint layer = 0; layer < 2 && CLS_COVERED (coverage, i)->halvings == n + 1; layer++)
        cls_tiles_mark (read,
            find_source (coverage, &g_array_index (coverage->warps, ClsWarpTile, i), layer, read),
            1);
    if (smaller)
      cls_tiles_mark_near (
          read, smaller, &(ClsTileView){0.5, 0.5, FILTER_REACH / 2, FILTER_REACH / 2, FALSE});
    cls_tiles_free (smaller);
    smaller = read;
    if (!(self->halves[n] = cls_frame_new (context->device, &video, context->storage, error)) ||
        !cls_jobs_init (&self->jobs[n], context, CLS_PROGRAM_SHRINK, read, error))
      return FALSE;
  }
  self->kernel = cls_context_kernel (context, CLS_PROGRAM_SHRINK, "shrink", NULL, error);
  return self->kernel != NULL;
}

ClsShrink *
cls_shrink_new (const ClsContext *context, const ClsCoverage *coverage, GError **error)
{
  ClsShrink *self = g_new0 (ClsShrink, 1);

  self->context = context;
  self->count = coverage->halvings;
  if (!plan (self, coverage, error))
    g_clear_pointer (&self, cls_shrink_free);
  return self;
}

void
cls_shrink_free (ClsShrink *self)
{
  if (!self)
    return;
  for (guint n = 0; n < self->count; n++) {
    g_clear_pointer (&self->halves[n], cls_frame_free);
    cls_jobs_clear (&self->jobs[n]);
  }
  g_clear_pointer (&self->kernel, cls_kernel_free);
  g_free (self);
}

gboolean
cls_shrink_run (ClsShrink *self, const ClsFrame **pictures, GError **error)
{
  const cl_float2 siting = cls_context_siting (self->context);

  for (guint n = 0; n < self->count; n++) {
    pictures[n + 1] = self->halves[n];
    if (!CLS_RUN_JOBS (self->context, self->kernel, &self->jobs[n], error, CLS_FRAME (pictures[n]),
            CLS_SIZE (pictures[n]->video), CLS_VALUE (siting), CLS_FRAME (self->halves[n]),
            CLS_SIZE (self->halves[n]->video)))
      return FALSE;
  }
  return TRUE;
}
