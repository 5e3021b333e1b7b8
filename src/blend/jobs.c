#include "blend/jobs.h"

#define CPU_JOB_WIDTH 4096

static gint
job_span (const ClsContext *context, gint tile_width, gint tile_height, guint item_area)
{
  if (context->device->is_cpu)
    return CPU_JOB_WIDTH / tile_width;
  return MAX (1, (gint) (CLS_GPU_GROUP * item_area) / (tile_width * tile_height));
}

void
cls_jobs_append (GArray *jobs, const ClsContext *context, const ClsTiles *tiles, guint item_area)
{
  const gint span = job_span (context, tiles->tile_width, tiles->tile_height, item_area);

  for (gint row = 0; row < tiles->rows; row++) {
    for (gint first = 0, end = 1; first < tiles->columns; first = end++) {
      const guint8 mark = CLS_MARK (tiles, first, row);

      while (end < tiles->columns && end - first < span && CLS_MARK (tiles, end, row) == mark)
        end++;
      if (mark) {
        const ClsRect left = cls_tiles_rect (tiles, first, row),
                      right = cls_tiles_rect (tiles, end - 1, row);
        const ClsJob job = {left.x0, left.y0, right.x1 - left.x0, left.y1 - left.y0, mark - 1};

        g_array_append_val (jobs, job);
      }
    }
  }
}

gboolean
cls_jobs_upload (ClsJobs *self, const ClsContext *context, GArray *jobs, GError **error)
{
  cls_jobs_clear (self);
  self->count = jobs->len;
  self->mem = cls_context_upload (context, jobs, error);
  return self->mem != NULL;
}

guint
cls_jobs_block_area (const ClsContext *context, ClsProgram program)
{
  return 2 * cls_context_run_length (context, program) / cls_context_channels (context);
}

gboolean
cls_jobs_init (ClsJobs *self, const ClsContext *context, ClsProgram program, const ClsTiles *tiles,
    GError **error)
{
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (ClsJob));

  cls_jobs_append (jobs, context, tiles, cls_jobs_block_area (context, program));
  return cls_jobs_upload (self, context, jobs, error);
}

void
cls_jobs_clear (ClsJobs *self)
{
  cls_mem_release (self->mem);
  *self = (ClsJobs){0};
}

ClsRange
cls_jobs_range (const ClsJobs *self, const ClsContext *context, const ClsKernel *kernel)
{
  const gsize group =
      context->device->is_cpu ? 1 : MIN (CLS_GPU_GROUP, cls_kernel_max_group (kernel));

  return (ClsRange){{self->count * group}, {group}};
}
