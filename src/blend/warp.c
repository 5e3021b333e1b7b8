#include "blend/warp.h"

#include "blend/jobs.h"
#include "blend/shrink.h"

struct ClsWarp {
  const ClsContext *context;
  const ClsCoverage *coverage;
  cl_mem tiles, tables;
  ClsShrink *shrink;                   /* NULL where no tile reads a half */
  ClsJobs jobs[1 + CLS_MOST_HALVINGS]; /* by the halvings of their picture */
  ClsKernel *kernel;
};

ClsWarp *
cls_warp_new (const ClsContext *context, const ClsCoverage *coverage, GError **error)
{
  ClsWarp *self = g_new0 (ClsWarp, 1);
  g_autofree char *options = g_strdup_printf ("-DGAINS=%d -DSHRINKS=%d -DVIGNETTE=%d",
      context->params.exposure || context->device->is_cpu, coverage->shrinks,
      coverage->has_vignette);

  self->context = context;
  self->coverage = coverage;
  if (!((self->tiles = cls_context_upload (context, coverage->warps, error)) &&
          (self->tables = cls_context_upload (context, coverage->tables, error)) &&
          (!coverage->halvings || (self->shrink = cls_shrink_new (context, coverage, error))) &&
          (self->kernel = cls_context_kernel (context, CLS_PROGRAM_WARP, "warp", options, error))))
    g_clear_pointer (&self, cls_warp_free);
  return self;
}

void
cls_warp_free (ClsWarp *self)
{
  if (!self)
    return;
  cls_mem_release (self->tiles);
  cls_mem_release (self->tables);
  cls_shrink_free (self->shrink);
  for (guint i = 0; i < G_N_ELEMENTS (self->jobs); i++)
    cls_jobs_clear (&self->jobs[i]);
  g_clear_pointer (&self->kernel, cls_kernel_free);
  g_free (self);
}

static gboolean
is_staged (const ClsContext *context, const ClsWarpTile *tile)
{
  for (guint layer = 0; layer <= (guint) cls_context_has_chroma (context); layer++) {
    const ClsFootprint foot = tile->footprints[layer];

    if (!foot.width || foot.width > CLS_PATCH_SIDE >> layer ||
        foot.height > CLS_PATCH_SIDE >> (layer & context->video.format->sub_y))
      return FALSE;
  }
  return !context->device->is_cpu && tile->taps_u * tile->taps_v == 1;
}

static gboolean
choose (ClsWarp *self, guint halvings, const ClsTiles *kinds, const ClsTiles *blank, GError **error)
{
  const ClsContext *context = self->context;
  const guint area = cls_jobs_block_area (context, CLS_PROGRAM_WARP);

  const gint widest = (gint) CLS_WARP_SPAN (context->device->is_cpu,
                          cls_context_run_length (context, CLS_PROGRAM_WARP),
                          cls_context_channels (context) * context->video.format->bytes) *
                      CLS_TILE;
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (ClsJob));

  for (guint i = 0; i < self->coverage->tiles->len; i++) {
    const ClsCoveredTile *tile = CLS_COVERED (self->coverage, i);
    const gint kind = (CLS_MARK (kinds, tile->column, tile->row) - 1) |
                      (is_staged (context, &g_array_index (self->coverage->warps, ClsWarpTile, i))
                              ? CLS_WARP_STAGED
                              : 0);
    const ClsRect rect = cls_tiles_rect (kinds, tile->column, tile->row);
    const ClsJob job = {rect.x0, rect.y0, rect.x1 - rect.x0, rect.y1 - rect.y0,
        (gint) i << CLS_WARP_KIND_BITS | kind};
    ClsJob *last = jobs->len ? &g_array_index (jobs, ClsJob, jobs->len - 1) : NULL;

    if (kind < 0 || tile->halvings != halvings)
      continue;
    if (last && last->y == job.y && last->x + last->width == job.x && last->width < widest &&
        (last->kind ^ kind) % (1 << CLS_WARP_KIND_BITS) == 0)
      last->width += job.width;
    else
      g_array_append_val (jobs, job);
  }
  if (blank)
    cls_jobs_append (jobs, context, blank, area);
  return cls_jobs_upload (&self->jobs[halvings], context, jobs, error);
}

gboolean
cls_warp_choose (ClsWarp *self, const ClsTiles *kinds, const ClsTiles *blank, GError **error)
{
  for (guint n = 0; n <= self->coverage->halvings; n++)
    if (!choose (self, n, kinds, n ? NULL : blank, error))
      return FALSE;
  return TRUE;
}

gboolean
cls_warp_run (ClsWarp *self, const ClsFrame *input, cl_mem bits, gint bits_start, ClsFrame *output,
    ClsFrame *aside, GError **error)
{
  const ClsContext *context = self->context;
  const cl_float2 siting = cls_context_siting (context);
  const ClsFrame *pictures[1 + CLS_MOST_HALVINGS] = {input};
  gboolean ok = !self->shrink || cls_shrink_run (self->shrink, pictures, error);

  for (guint n = 0; ok && n < G_N_ELEMENTS (pictures) && pictures[n]; n++)
    ok = CLS_RUN_JOBS (context, self->kernel, &self->jobs[n], error, CLS_FRAME (pictures[n]),
        CLS_SIZE (pictures[n]->video), CLS_VALUE (siting), CLS_MEM (self->tiles),
        CLS_MEM (self->tables), CLS_MEM (bits), CLS_INT (bits_start),
        CLS_INT (CLS_DIV_UP (context->video.width, CLS_TILE)), CLS_MEM (context->gains),
        CLS_INT (self->coverage->camera), CLS_FRAME (output), CLS_FRAME (aside),
        CLS_SIZE (output->video));
  return ok;
}
