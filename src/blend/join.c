#include "blend/join.h"

#include "blend/bands.h"
#include "blend/jobs.h"
#include "blend/parallax.h"
#include "blend/stamps.h"

struct ClsJoin {
  const ClsContext *context;
  ClsJoinInfo info;
  cl_mem path, bits, field, rests;
  ClsSeam *seam;         /* NULL where it is straight */
  ClsBands *bands;       /* NULL where nothing needs a difference */
  ClsStamper *stamper;   /* NULL where all that the seam can reach is computed */
  ClsParallax *parallax; /* NULL where the pictures stay as they are */
  gboolean primed;
  ClsJobs compared, merged, drawn;
  ClsJobs aligned; /* merged too, but from the pictures that the parallax has moved */
  ClsKernel *differ, *merge, *view;
  ClsKernel *stamp_clear; /* NULL unless the map goes by the pictures' alpha too */
};

#define SEAM_ARGS(self)                                                     \
  CLS_VALUE ((self)->info), CLS_MEM ((self)->path), CLS_MEM ((self)->bits), \
      CLS_MEM ((self)->field), CLS_MEM (stamps (self))

static cl_mem
stamps (const ClsJoin *self)
{
  return self->stamper ? self->stamper->stamps : NULL;
}

void
cls_join_shape_clear (ClsJoinShape *shape)
{
  cls_tiles_free (shape->compared);
  cls_tiles_free (shape->meetings);
  cls_tiles_free (shape->corrected);
  cls_tiles_free (shape->merged);
  cls_seam_cells_clear (&shape->cells);
  cls_mem_release (shape->bits);
  cls_mem_release (shape->field);
}

static gboolean
share_mem (cl_mem *to, cl_mem from, GError **error)
{
  if (from && !CLS_CALL (error, clRetainMemObject, from))
    return FALSE;
  *to = from;
  return TRUE;
}

static gboolean
plan_seam (ClsJoin *self, const ClsJoinShape *shape, GError **error)
{
  const ClsContext *context = self->context;

  if (shape->cells.reach == 0)
    return TRUE;
  self->info.seam_rows = (gint) shape->cells.rows->len;
  self->info.cell_scale = 1.0F / (float) shape->cells.cell;
  /* One more, for the interpolation at the last row. */
  return (self->path = cls_device_alloc (
              context->device, (self->info.seam_rows + 1) * sizeof (cl_float), NULL, error)) &&
         (self->seam = cls_seam_new (context, &shape->cells,
              self->info.wraps ? (gint) context->video.width : 0, self->path, error));
}

/* On a GPU the slow jobs go first, so that the copies fill the device while they wait; and as kinds
 * save its work-items nothing, those of the difference are all one. */
static gboolean
plan_jobs (
    const ClsJoin *self, ClsJobs *result, ClsProgram program, const ClsTiles *tiles, GError **error)
{
  const ClsContext *context = self->context;
  const guint area = cls_jobs_block_area (context, program);

  if (context->device->is_cpu)
    return cls_jobs_init (result, context, program, tiles, error);

  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (ClsJob));
  g_autoptr (ClsTiles) slow = cls_tiles_new (tiles->width, tiles->height),
                       copied = cls_tiles_new (tiles->width, tiles->height);

  CLS_FOR_TILES (tiles, column, row) {
    const guint8 mark = CLS_MARK (tiles, column, row);

    if (program == CLS_PROGRAM_DIFFER)
      CLS_MARK (slow, column, row) = mark != 0;
    else
      CLS_MARK (mark <= 1 + CLS_MERGE_B ? copied : slow, column, row) = mark;
  }
  cls_jobs_append (jobs, context, slow, area);
  cls_jobs_append (jobs, context, copied, area * CLS_COPY_BLOCKS);
  return cls_jobs_upload (result, context, jobs, error);
}

/* The tiles at a window's ends also fill the rows' borders. */
static gboolean
plan_compared (ClsJoin *self, const ClsTiles *compared, GError **error)
{
  g_autoptr (ClsTiles) tiles = cls_tiles_new (compared->width, compared->height);

  CLS_FOR_TILES (tiles, column, row) {
    const guint8 mark = CLS_MARK (compared, column, row);
    const gboolean at_end = column == 0 || (column + 1) * CLS_TILE + 8 > tiles->width;

    CLS_MARK (tiles, column, row) = mark && at_end ? 1 + ((mark - 1) | CLS_MERGE_EDGES) : mark;
  }
  return plan_jobs (self, &self->compared, CLS_PROGRAM_DIFFER, tiles, error);
}

static gboolean
plan_bands (ClsJoin *self, const ClsJoinShape *shape, GError **error)
{
  const ClsContext *context = self->context;
  const ClsBandsParams params = {.window = self->info.window,
      .wraps = self->info.wraps,
      .levels = shape->levels,
      .planes = 1 << CLS_PLANE_DIFFERENCE | (self->seam != NULL) << CLS_PLANE_MASK |
                context->video.format->has_alpha << CLS_PLANE_WEIGHT,
      .compared = shape->compared,
      .corrected = shape->corrected};

  if (cls_rect_is_empty (self->info.window) ||
      (shape->levels == 1 && context->params.debug_view == CLS_VIEW_RESULT))
    return TRUE;
  if ((self->seam || shape->fills_in) && shape->meetings &&
      context->params.debug_view <= CLS_VIEW_SEAM &&
      cls_stamper_pays (context, shape->meetings, shape->compared) &&
      !(self->stamper = cls_stamper_new (context, shape->meetings, shape->levels, error)))
    return FALSE;
  if (self->stamper && context->video.format->has_alpha &&
      !(self->stamp_clear =
              cls_context_kernel (context, CLS_PROGRAM_DIFFER, "stamp_clear", NULL, error)))
    return FALSE;
  return (self->bands = cls_bands_new (context, &params, error)) &&
         (self->differ = cls_context_kernel (context, CLS_PROGRAM_DIFFER, "differ", NULL, error)) &&
         plan_compared (self, shape->compared, error);
}

static gboolean
plan_view (ClsJoin *self, GError **error)
{
  const ClsContext *context = self->context;

  if (context->params.debug_view == CLS_VIEW_RESULT || !self->bands)
    return TRUE;

  g_autoptr (ClsTiles) tiles =
      cls_tiles_new ((gint) context->video.width, (gint) context->video.height);

  cls_tiles_mark (tiles, self->info.window, 1);
  return (self->view = cls_context_kernel (context, CLS_PROGRAM_VIEW, "view", NULL, error)) &&
         cls_jobs_init (&self->drawn, context, CLS_PROGRAM_VIEW, tiles, error);
}

static gboolean
plan_merge (ClsJoin *self, const ClsJoinShape *shape, GError **error)
{
  g_auto (ClsStrip) strip = {0};

  if (!self->context->params.parallax || !cls_strip_init (&strip, shape))
    return plan_jobs (self, &self->merged, CLS_PROGRAM_MERGE, shape->merged, error);

  g_autoptr (ClsTiles) merged = cls_tiles_new (strip.tiles->width, strip.tiles->height),
                       aligned = cls_tiles_new (strip.tiles->width, strip.tiles->height);

  CLS_FOR_TILES (merged, column, row) {
    const guint8 mark = CLS_MARK (shape->merged, column, row);

    /* A rig leaves out the tiles in which A, its output, had nothing to change. */
    if (CLS_MARK (strip.tiles, column, row))
      CLS_MARK (aligned, column, row) = mark ? mark : 1 + (CLS_MERGE_A | CLS_MERGE_EDGES);
    else
      CLS_MARK (merged, column, row) = mark;
  }
  return (self->parallax = cls_parallax_new (self->context, &strip, error)) &&
         plan_jobs (self, &self->merged, CLS_PROGRAM_MERGE, merged, error) &&
         plan_jobs (self, &self->aligned, CLS_PROGRAM_MERGE, aligned, error);
}

ClsJoin *
cls_join_new (const ClsContext *context, const ClsJoinShape *shape, GError **error)
{
  ClsJoin *self = g_new0 (ClsJoin, 1);
  g_autofree char *options = g_strdup_printf (
      "-DCHAINED=%d -DMOVED=%d", shape->rests != NULL, context->rig && context->params.parallax);

  self->context = context;
  self->info = shape->info;
  self->info.fade = context->params.feather ? 1.0F / (float) context->params.feather : 1e4F;

  if (!(share_mem (&self->bits, shape->bits, error) &&
          share_mem (&self->field, shape->field, error) &&
          share_mem (&self->rests, shape->rests, error) && plan_seam (self, shape, error) &&
          plan_bands (self, shape, error) && plan_view (self, error) &&
          (self->merge =
                  cls_context_kernel (context, CLS_PROGRAM_MERGE, "merge", options, error)) &&
          plan_merge (self, shape, error)))
    g_clear_pointer (&self, cls_join_free);
  return self;
}

guint64
cls_join_bytes (const ClsJoin *self)
{
  return self->bands ? self->bands->first_bytes + self->bands->level_bytes : 0;
}

gboolean
cls_join_allocate (ClsJoin *self, GError **error)
{
  return !self->bands || cls_bands_allocate (self->bands, error);
}

void
cls_join_free (ClsJoin *self)
{
  if (!self)
    return;
  cls_seam_free (self->seam);
  cls_bands_free (self->bands);
  cls_stamper_free (self->stamper);
  cls_parallax_free (self->parallax);
  cls_jobs_clear (&self->aligned);
  cls_jobs_clear (&self->compared);
  cls_jobs_clear (&self->merged);
  cls_jobs_clear (&self->drawn);
  g_clear_pointer (&self->stamp_clear, cls_kernel_free);
  g_clear_pointer (&self->differ, cls_kernel_free);
  g_clear_pointer (&self->merge, cls_kernel_free);
  g_clear_pointer (&self->view, cls_kernel_free);
  cls_mem_release (self->path);
  cls_mem_release (self->bits);
  cls_mem_release (self->field);
  cls_mem_release (self->rests);
  g_free (self);
}

static gboolean
differ (
    ClsJoin *self, const ClsJobs *jobs, const ClsPictures *pictures, gboolean blank, GError **error)
{
  ClsStep step = self->bands->steps[0];

  if (blank)
    step.planes = CLS_ALL_PLANES;
  return CLS_RUN_JOBS (self->context, self->differ, jobs, error,
      CLS_PICTURES (self->context, pictures), SEAM_ARGS (self), CLS_MEM (self->bands->first),
      CLS_VALUE (step), CLS_INT (blank));
}

/* Computes, once, the masks and weights that no frame changes. */
static gboolean
prime (ClsJoin *self, const ClsPictures *pictures, GError **error)
{
  const ClsRect window = self->info.window;
  g_autoptr (ClsTiles) tiles = cls_tiles_new (window.x1 - window.x0, window.y1 - window.y0);
  g_auto (ClsJobs) all = {0};

  cls_tiles_mark (tiles, (ClsRect){0, 0, tiles->width, tiles->height}, 1 + CLS_MERGE_EDGES);
  self->primed = cls_jobs_init (&all, self->context, CLS_PROGRAM_DIFFER, tiles, error) &&
                 differ (self, &all, pictures, TRUE, error) && cls_bands_prime (self->bands, error);
  return self->primed;
}

static gboolean
stamp (ClsJoin *self, const ClsPictures *pictures, GError **error)
{
  cls_stamper_advance (self->stamper, &self->info);
  return (!self->stamp_clear ||
             CLS_RUN_JOBS (self->context, self->stamp_clear, &self->compared, error,
                 CLS_PICTURES (self->context, pictures), CLS_VALUE (self->info),
                 CLS_MEM (self->bits), CLS_MEM (stamps (self)))) &&
         cls_stamper_run (self->stamper, &self->info, self->path, self->field, error);
}

static gboolean
merge (ClsJoin *self, const ClsJobs *jobs, const ClsPictures *pictures, ClsFrame *output,
    GError **error)
{
  const ClsContext *context = self->context;
  const ClsBands *bands = self->bands;
  const ClsStep step = bands ? bands->steps[0] : (ClsStep){0};

  return CLS_RUN_JOBS (context, self->merge, jobs, error, CLS_PICTURES (context, pictures),
      SEAM_ARGS (self), CLS_MEM (bands ? bands->levels : NULL), CLS_VALUE (step),
      CLS_FRAME (output), CLS_MEM (self->rests), CLS_SIZE (output->video));
}

gboolean
cls_join_run (ClsJoin *self, const ClsPictures *pictures, ClsFrame *output, GError **error)
{
  ClsBands *bands = self->bands;
  ClsPictures moved = *pictures;

  return (!bands || self->primed || prime (self, pictures, error)) &&
         (!self->parallax || cls_parallax_run (self->parallax, pictures, &moved, error)) &&
         (!self->seam || cls_seam_run (self->seam, &moved, error)) &&
         (!self->stamper || stamp (self, &moved, error)) &&
         (!bands || (differ (self, &self->compared, &moved, FALSE, error) &&
                        cls_bands_run (bands, self->info.stamp_grid, stamps (self), error))) &&
         merge (self, &self->aligned, &moved, output, error) &&
         merge (self, &self->merged, pictures, output, error);
}

gboolean
cls_join_draw (ClsJoin *self, const ClsPictures *pictures, const ClsFrame *result, ClsFrame *output,
    GError **error)
{
  const ClsContext *context = self->context;

  if (!self->view)
    return TRUE;

  const guint level = context->params.debug_view == CLS_VIEW_DIFFERENCE
                          ? 0
                          : MIN (context->params.debug_level, self->bands->n_steps);
  const cl_float4 line = cls_context_codes (
      context, 1, cls_context_channels (context) == 1 && !cls_context_has_chroma (context), 1);
  const cl_float line_width = MAX (2, (float) context->video.height / 360);

  return CLS_RUN_JOBS (context, self->view, &self->drawn, error, CLS_FRAME (result),
      CLS_VALUE (pictures->places[0].seen), CLS_VALUE (pictures->places[1].seen), SEAM_ARGS (self),
      CLS_MEM (self->bands->first), CLS_MEM (self->bands->levels),
      CLS_VALUE (self->bands->steps[level]), CLS_INT (context->params.debug_view), CLS_INT (level),
      CLS_VALUE (line), CLS_VALUE (line_width), CLS_FRAME (output), CLS_SIZE (output->video));
}
