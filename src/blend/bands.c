#include "blend/bands.h"

#define TILE_SAMPLES 16
#define TILE_ROWS 8

gint
cls_bands_reach (guint levels)
{
  return levels > 1 ? 3 << (levels - 1) : 0;
}

guint
cls_bands_fitting (gint distance)
{
  guint levels = 1;

  while (levels < CLS_MAX_LEVELS && cls_bands_reach (levels + 1) <= distance)
    levels++;
  return levels;
}

static gint
layer_channels (const ClsContext *context, guint layer)
{
  return layer ? 2 : (gint) cls_context_channels (context);
}

/* Places every level of a layer, and adds their sizes to @samples: level 0's, and the others'. */
static void
lay_out (ClsBands *self, const ClsBandsParams *params, guint layer, guint64 samples[2])
{
  const ClsRect window = params->window;
  const gint sub_y = layer ? self->context->video.format->sub_y : 0;
  const guint levels = MAX (params->levels - layer, 1);
  gint width = layer ? (window.x1 + 1) / 2 - (window.x0 + 1) / 2 : window.x1 - window.x0;
  gint height = (window.y1 - window.y0 + sub_y) >> sub_y;

  for (guint k = 0; k < levels && width > 0; k++) {
    /* A row's last run reads up to three runs past its end. */
    const gint stride = CLS_DIV_UP (width * layer_channels (self->context, layer), 32) * 32 + 64;
    const guint64 plane = (guint64) stride * height;
    const ClsLevel level = {
        (gint) (samples[k > 0] + CLS_ROW_PAD), (gint) plane, stride, width, height};

    samples[k > 0] += plane * (k ? CLS_PLANE_FOR_B + 1 : CLS_PLANE_MASK + 1);
    self->steps[k].fine[layer] = level;
    self->steps[k].planes = params->planes;
    self->steps[k].wraps = params->wraps;
    if (k > 0) {
      self->steps[k - 1].coarse[layer] = level;
      self->steps[k - 1].top[layer] = k == levels - 1;
    }
    width = (width + 1) / 2;
    height = (height + 1) / 2;
  }
}

/* Appends the jobs of level @k of a layer that lie near @needed; all of them where that is NULL. */
static void
append_jobs (GArray *jobs, const ClsBands *self, guint k, guint layer, const ClsTiles *needed,
    guint item_rows)
{
  const ClsContext *context = self->context;
  const ClsLevel *level = &self->steps[k].fine[layer];
  const gint channels = layer_channels (context, layer), wraps = self->steps[0].wraps;
  const gint scale_x = 1 << (k + layer),
             scale_y = 1 << (k + (layer ? context->video.format->sub_y : 0));
  g_autoptr (ClsTiles) tiles =
      cls_tiles_new_shaped (level->width * channels, level->height, TILE_SAMPLES, TILE_ROWS);
  const guint first = jobs->len;

  if (needed)
    cls_tiles_mark_near (tiles, needed,
        &(ClsTileView){.scale_x = (double) scale_x / channels,
            .scale_y = scale_y,
            .margin_x = (2 + wraps) * scale_x,
            .margin_y = 2 * scale_y,
            .wraps = wraps});
  else
    cls_tiles_mark (tiles, (ClsRect){0, 0, tiles->width, tiles->height}, 1);
  cls_jobs_append (
      jobs, context, tiles, cls_context_run_length (context, CLS_PROGRAM_BANDS) * item_rows);
  for (guint i = first; i < jobs->len; i++)
    g_array_index (jobs, ClsJob, i).kind = (gint) layer;
}

/* The jobs of step @k, which write its coarse level going down and its fine level going up. */
static gboolean
make_jobs (ClsJobs *result, const ClsBands *self, guint k, gboolean up, const ClsTiles *needed,
    GError **error)
{
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (ClsJob));

  for (guint layer = 0; layer < 2; layer++)
    if (self->steps[k].coarse[layer].width)
      append_jobs (jobs, self, up ? k : k + 1, layer, needed, up ? 2 : 1);
  return cls_jobs_upload (result, self->context, jobs, error);
}

static gboolean
allocate (ClsBands *self, const ClsBandsParams *params, GError **error)
{
  ClsDevice *device = self->context->device;
  guint64 samples[2] = {0, CLS_ROW_PAD};
  g_autofree char *what = g_strdup_printf ("blending a window of %dx%d",
      params->window.x1 - params->window.x0, params->window.y1 - params->window.y0);

  for (guint layer = 0; layer <= (guint) cls_context_has_chroma (self->context); layer++)
    lay_out (self, params, layer, samples);

  const guint64 first = samples[0] * sizeof (cl_short), levels = samples[1] * sizeof (cl_float);

  if (MAX (samples[0], samples[1]) > G_MAXINT)
    return cls_fail (error, CLS_ERROR_MEMORY,
        "%s needs more samples than a kernel can count: use a smaller output or overlap", what);
  return cls_device_check_memory (device, first + levels, what, error) &&
         cls_device_check_allocation (device, MAX (first, levels), what, error) &&
         (self->first = cls_device_alloc (device, first, NULL, error)) &&
         (self->levels = cls_device_alloc (device, levels, NULL, error));
}

ClsBands *
cls_bands_new (const ClsContext *context, const ClsBandsParams *params, GError **error)
{
  ClsBands *self = g_new0 (ClsBands, 1);

  self->context = context;
  self->n_steps = params->levels - 1;

  gboolean ok =
      allocate (self, params, error) &&
      (self->reduce_first =
              cls_context_kernel (context, CLS_PROGRAM_BANDS, "reduce_first", NULL, error)) &&
      (self->reduce = cls_context_kernel (context, CLS_PROGRAM_BANDS, "reduce", NULL, error)) &&
      (self->collapse = cls_context_kernel (context, CLS_PROGRAM_BANDS, "collapse", NULL, error));

  for (guint k = 0; ok && k < self->n_steps; k++)
    ok = make_jobs (&self->down[k], self, k, FALSE, params->compared, error) &&
         (k == 0 || make_jobs (&self->up[k], self, k, TRUE, params->corrected, error));
  if (!ok)
    g_clear_pointer (&self, cls_bands_free);
  return self;
}

void
cls_bands_free (ClsBands *self)
{
  if (!self)
    return;
  for (guint k = 0; k < self->n_steps; k++) {
    cls_jobs_clear (&self->down[k]);
    cls_jobs_clear (&self->up[k]);
  }
  g_clear_pointer (&self->reduce_first, cls_kernel_free);
  g_clear_pointer (&self->reduce, cls_kernel_free);
  g_clear_pointer (&self->collapse, cls_kernel_free);
  cls_mem_release (self->first);
  cls_mem_release (self->levels);
  g_free (self);
}

static gboolean
reduce (ClsBands *self, guint k, const ClsJobs *jobs, ClsStep step, GError **error)
{
  if (k == 0)
    return CLS_RUN_JOBS (self->context, self->reduce_first, jobs, error, CLS_MEM (self->levels),
        CLS_VALUE (step), CLS_MEM (self->first));
  return CLS_RUN_JOBS (
      self->context, self->reduce, jobs, error, CLS_MEM (self->levels), CLS_VALUE (step));
}

gboolean
cls_bands_prime (ClsBands *self, GError **error)
{
  for (guint k = 0; k < self->n_steps; k++) {
    g_auto (ClsJobs) all = {0};
    ClsStep step = self->steps[k];

    step.planes = CLS_ALL_PLANES;
    if (!make_jobs (&all, self, k, FALSE, NULL, error) || !reduce (self, k, &all, step, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cls_bands_run (ClsBands *self, GError **error)
{
  for (guint k = 0; k < self->n_steps; k++)
    if (!reduce (self, k, &self->down[k], self->steps[k], error))
      return FALSE;
  for (guint k = self->n_steps; k-- > 1;)
    if (!CLS_RUN_JOBS (self->context, self->collapse, &self->up[k], error, CLS_MEM (self->levels),
            CLS_VALUE (self->steps[k])))
      return FALSE;
  return TRUE;
}
