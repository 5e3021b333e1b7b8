#include "blend/seam.h"

#include "blend/tiles.h"

/* Rows are solved one after the other, so their number is what a seam costs on a GPU. */
#define ROWS_IN_HEIGHT 300

/* What the search leaves for a strand's cells, of the 32 KiB of local memory that every device has.
 */
#define STRAND_BYTES 28000
/* The totals of more rows could overflow. */
#define STRAND_ROWS 600

struct ClsSeam {
  const ClsContext *context;
  gint cell, reach, wrap;
  gint age;     /* frames since it was straight, up to CLS_SEAM_SETTLED */
  gboolean odd; /* every other frame */
  guint n_rows, n_strands, longest;
  cl_mem rows, strands, memory, costs, norms;
  cl_mem path; /* the caller's */
  ClsKernel *cost, *search;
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

gint
cls_seam_most_rows (gint reach)
{
  if (reach > CLS_SEAM_MAX_REACH)
    return 0;
  return MIN (STRAND_BYTES / (CLS_SEAM_STRIDE (reach) + 1), STRAND_ROWS);
}

ClsSeam *
cls_seam_new (
    const ClsContext *context, const ClsSeamCells *cells, gint wrap, cl_mem path, GError **error)
{
  ClsSeam *self = g_new (ClsSeam, 1);
  ClsDevice *device = context->device;
  const gsize n_cells = (gsize) cells->rows->len * CLS_SEAM_STRIDE (cells->reach);
  const ClsProgramParams search = {.file = "seam_path.cl", .storage = CLS_STORAGE_BUFFER};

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
          (self->memory = cls_device_alloc (
               device, n_cells * CLS_SEAM_MEMORIES * sizeof (cl_float), NULL, error)) &&
          (self->costs =
                  cls_device_alloc (device, self->n_rows * sizeof (ClsSeamCosts), NULL, error)) &&
          (self->norms =
                  cls_device_alloc (device, self->n_rows * sizeof (ClsSeamNorm), NULL, error)) &&
          (self->cost = cls_context_kernel (context, CLS_PROGRAM_SEAM, "seam_cost", NULL, error)) &&
          (self->search = cls_kernel_new (device, &search, "seam_path", error))))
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
  cls_mem_release (self->memory);
  cls_mem_release (self->costs);
  cls_mem_release (self->norms);
  g_clear_pointer (&self->cost, cls_kernel_free);
  g_clear_pointer (&self->search, cls_kernel_free);
  g_free (self);
}

/* A power of two: on a GPU the least that is @wanted, or else the most that @kernel can have. */
static gsize
group_size (const ClsSeam *self, const ClsKernel *kernel, gsize wanted)
{
  gsize size = 1;

  while (
      !self->context->device->is_cpu && size < wanted && 2 * size <= cls_kernel_max_group (kernel))
    size *= 2;
  return size;
}

static gboolean
search (ClsSeam *self, GError **error)
{
  const gsize group = group_size (self, self->search, CLS_SEAM_GROUP);
  const gsize bytes = (gsize) self->longest * (CLS_SEAM_STRIDE (self->reach) + 1) + 1;

  return CLS_RUN (self->search, (&(ClsRange){{self->n_strands * group}, {group}}), error,
      CLS_MEM (self->strands), CLS_INT (self->reach), CLS_INT (self->cell), CLS_INT (self->age),
      CLS_MEM (self->costs), CLS_MEM (self->path), CLS_MEM (self->norms), CLS_LOCAL (bytes));
}

gboolean
cls_seam_run (ClsSeam *self, const ClsPictures *pictures, GError **error)
{
  const ClsContext *context = self->context;
  const gint pieces = CLS_SEAM_STRIDE (self->reach) * CLS_SEAM_PIECES (self->cell, context->rig);
  const gsize group = group_size (self, self->cost, CLAMP (pieces, 64, CLS_SEAM_GROUP));

  if (!context->has_seams)
    self->age = 0;

  /* The prices of a search go by the last one's path, so the first frame needs two. */
  const gboolean ok = CLS_RUN (self->cost, (&(ClsRange){{self->n_rows * group}, {group}}), error,
                          CLS_PICTURES (context, pictures), CLS_MEM (self->rows),
                          CLS_INT (self->reach), CLS_INT (self->cell), CLS_INT (self->wrap),
                          CLS_INT (self->age), CLS_INT (self->odd), CLS_MEM (self->path),
                          CLS_MEM (self->norms), CLS_MEM (self->memory), CLS_MEM (self->costs)) &&
                      search (self, error) && (self->age > 0 || search (self, error));

  self->age = MIN (self->age + 1, CLS_SEAM_SETTLED);
  self->odd = !self->odd;
  return ok;
}
