#include "blend/seam.h"

/* Rows are solved one after the other, so their number is what a seam costs on a GPU. */
#define ROWS_IN_HEIGHT 300

struct ClsSeam {
  const ClsContext *context;
  gint cell, reach, wrap;
  guint n_rows, n_strands, longest;
  cl_mem rows, strands, measured, costs;
  cl_mem path; /* the caller's */
  ClsKernel *measure, *spread, *find;
};

void
cls_seam_cells_init (ClsSeamCells *cells, gint height)
{
  *cells = (ClsSeamCells){.cell = 4,
      .rows = g_array_new (FALSE, FALSE, sizeof (ClsSeamRow)),
      .strands = g_array_new (FALSE, FALSE, sizeof (ClsStrand))};
  while (cells->cell * ROWS_IN_HEIGHT < height)
    cells->cell *= 2;
}

void
cls_seam_cells_clear (ClsSeamCells *cells)
{
  g_clear_pointer (&cells->rows, g_array_unref);
  g_clear_pointer (&cells->strands, g_array_unref);
}

ClsSeam *
cls_seam_new (
    const ClsContext *context, const ClsSeamCells *cells, gint wrap, cl_mem path, GError **error)
{
  ClsSeam *self = g_new (ClsSeam, 1);
  const gsize n_cells = (gsize) cells->rows->len * (2 * cells->reach + 1);

  *self = (ClsSeam){.context = context,
      .cell = cells->cell,
      .reach = cells->reach,
      .wrap = wrap,
      .n_rows = cells->rows->len,
      .n_strands = cells->strands->len,
      .path = path};
  for (guint i = 0; i < self->n_strands; i++)
    self->longest = MAX (self->longest, (guint) g_array_index (cells->strands, ClsStrand, i).count);

  if (!((self->rows = cls_context_upload (context, cells->rows, error)) &&
          (self->strands = cls_context_upload (context, cells->strands, error)) &&
          (self->measured =
                  cls_device_alloc (context->device, n_cells * sizeof (cl_float), NULL, error)) &&
          (self->costs = cls_device_alloc (context->device, n_cells, NULL, error)) &&
          (self->measure =
                  cls_context_kernel (context, CLS_PROGRAM_SEAM, "seam_measure", NULL, error)) &&
          (self->spread =
                  cls_context_kernel (context, CLS_PROGRAM_SEAM, "seam_spread", NULL, error)) &&
          (self->find = cls_context_kernel (context, CLS_PROGRAM_SEAM, "seam_path", NULL, error))))
    g_clear_pointer (&self, cls_seam_free);
  return self;
}

void
cls_seam_free (ClsSeam *self)
{
  if (!self)
    return;
  cls_mem_release (self->rows);
  cls_mem_release (self->strands);
  cls_mem_release (self->measured);
  cls_mem_release (self->costs);
  g_clear_pointer (&self->measure, cls_kernel_free);
  g_clear_pointer (&self->spread, cls_kernel_free);
  g_clear_pointer (&self->find, cls_kernel_free);
  g_free (self);
}

gboolean
cls_seam_run (ClsSeam *self, const ClsPictures *pictures, GError **error)
{
  const ClsContext *context = self->context;
  const gboolean cpu = context->device->is_cpu, fresh = !context->has_seams;
  const gsize width = 2 * self->reach + 1;
  const gsize group = cpu ? 1 : MIN (128, cls_kernel_max_group (self->find));
  const ClsRange cells = {{cpu ? 1 : width, self->n_rows}, {cpu ? 1 : 32, cpu ? 1 : 2}};
  const ClsRange strands = {{self->n_strands * group}, {group}};

  return CLS_RUN (self->measure, &cells, error, CLS_PICTURES (context, pictures),
             CLS_MEM (self->rows), CLS_INT (self->n_rows), CLS_INT (self->reach),
             CLS_INT (self->cell), CLS_INT (self->wrap), CLS_MEM (self->measured),
             CLS_INT (fresh)) &&
         CLS_RUN (self->spread, &cells, error, CLS_MEM (self->rows), CLS_INT (self->n_rows),
             CLS_INT (self->reach), CLS_MEM (self->measured), CLS_MEM (self->costs)) &&
         CLS_RUN (self->find, &strands, error, CLS_MEM (self->strands), CLS_INT (self->reach),
             CLS_INT (self->cell), CLS_MEM (self->costs), CLS_MEM (self->path), CLS_INT (fresh),
             CLS_LOCAL (self->longest * (width + 1)),
             CLS_LOCAL ((2 * width + 4) * sizeof (cl_int)));
}
