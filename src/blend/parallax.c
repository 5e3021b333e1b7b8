#include "blend/parallax.h"

#include "blend/jobs.h"
#include "filter/disparity.h"

/* A find builds on the last one, so a first frame gets the rounds that later ones have had. */
#define FIRST_ROUNDS 8

#define CPU_JOBS_PER_UNIT 8
#define GPU_GROUP 32

struct ClsParallax {
  const ClsContext *context;
  ClsStripSize size;
  ClsRect bounds;
  gint n_points, first_corner, corner_stride, n_corners;
  cl_mem rows, points;
  cl_mem hints, field;        /* a shift for each point */
  cl_mem finds, votes, moves; /* by corner; the moves of A and then those of B */
  ClsFrame *strips[2], *matches, *moved[2];
  ClsDisparity *matcher;
  ClsJobs jobs;
  ClsKernel *reduce, *find, *confirm, *settle, *move;
};

static gboolean
plan_matcher (ClsParallax *self, GError **error)
{
  ClsDevice *device = self->context->device;
  const ClsVideo strip = {.format = cls_format_find ("GRAY8"),
      .width = self->size.columns,
      .height = self->size.rows,
      .full_range = TRUE};
  ClsVideo matches = strip;
  ClsDisparityParams params = CLS_DISPARITY_DEFAULTS;

  matches.format = cls_format_find ("GRAY16_LE");
  params.disparities = 2 * self->size.range;
  params.min_disparity = -self->size.range;
  params.block_size = CLS_PARALLAX_PATCH + 1;
  params.texture_threshold = 2 * params.block_size * params.block_size;
  return (self->strips[0] = cls_frame_new (device, &strip, CLS_STORAGE_BUFFER, error)) &&
         (self->strips[1] = cls_frame_new (device, &strip, CLS_STORAGE_BUFFER, error)) &&
         (self->matches = cls_frame_new (device, &matches, CLS_STORAGE_BUFFER, error)) &&
         (self->matcher =
                 cls_disparity_new (device, &strip, &strip, CLS_STORAGE_BUFFER, &params, error));
}

static gboolean
plan_field (ClsParallax *self, const ClsStrip *strip, GError **error)
{
  ClsDevice *device = self->context->device;
  const ClsProgramParams program = {.file = "parallax_field.cl", .storage = CLS_STORAGE_BUFFER};
  const gsize points = self->n_points, corners = self->n_corners;

  return (self->rows = cls_context_upload (self->context, strip->rows, error)) &&
         (self->points = cls_context_upload (self->context, strip->points, error)) &&
         (self->finds = cls_device_alloc (device, corners * sizeof (cl_float8), NULL, error)) &&
         (self->hints = cls_device_alloc (device, points * sizeof (cl_float2), NULL, error)) &&
         (self->field = cls_device_alloc (device, points * sizeof (cl_float2), NULL, error)) &&
         (self->votes = cls_device_alloc (device, corners * sizeof (cl_float8), NULL, error)) &&
         (self->moves = cls_device_alloc (device, 2 * corners * sizeof (cl_float2), NULL, error)) &&
         (self->find = cls_kernel_new (device, &program, "parallax_find", error)) &&
         (self->confirm = cls_kernel_new (device, &program, "parallax_confirm", error)) &&
         (self->settle = cls_kernel_new (device, &program, "parallax_settle", error));
}

static gboolean
plan_pictures (ClsParallax *self, const ClsTiles *tiles, GError **error)
{
  const ClsContext *context = self->context;
  const ClsRect bounds = self->bounds;
  g_autofree char *options = g_strdup_printf ("-DCELL=%d", self->size.cell);
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (ClsJob));
  g_autoptr (ClsTiles) own = cls_tiles_new (bounds.x1 - bounds.x0, bounds.y1 - bounds.y0);
  ClsVideo video = context->video;

  video.width = own->width;
  video.height = own->height;
  for (gint i = 0; i < 2; i++) {
    CLS_FOR_TILES (own, column, row)
      if (CLS_MARK (tiles, column + bounds.x0 / CLS_TILE, row + bounds.y0 / CLS_TILE))
        CLS_MARK (own, column, row) = 1 + (CLS_MERGE_A << i);
    cls_jobs_append (jobs, context, own, cls_jobs_block_area (context, CLS_PROGRAM_PARALLAX));
    if (!(self->moved[i] = cls_frame_new (context->device, &video, context->storage, error)))
      return FALSE;
  }
  return cls_jobs_upload (&self->jobs, context, jobs, error) &&
         (self->reduce = cls_context_kernel (
              context, CLS_PROGRAM_PARALLAX, "parallax_reduce", options, error)) &&
         (self->move = cls_context_kernel (
              context, CLS_PROGRAM_PARALLAX, "parallax_move", options, error));
}

ClsParallax *
cls_parallax_new (const ClsContext *context, const ClsStrip *strip, GError **error)
{
  ClsParallax *self = g_new (ClsParallax, 1);

  *self = (ClsParallax){.context = context,
      .size = strip->size,
      .bounds = strip->bounds,
      .n_points = (gint) strip->points->len,
      .first_corner = strip->first_corner,
      .corner_stride = strip->corner_stride,
      .n_corners = strip->n_corners};
  if (!(plan_matcher (self, error) && plan_field (self, strip, error) &&
          plan_pictures (self, strip->tiles, error)))
    g_clear_pointer (&self, cls_parallax_free);
  return self;
}

void
cls_parallax_free (ClsParallax *self)
{
  if (!self)
    return;

  const cl_mem mems[] = {
      self->rows, self->points, self->hints, self->finds, self->field, self->votes, self->moves};

  for (guint i = 0; i < G_N_ELEMENTS (mems); i++)
    cls_mem_release (mems[i]);
  for (guint i = 0; i < 2; i++) {
    g_clear_pointer (&self->strips[i], cls_frame_free);
    g_clear_pointer (&self->moved[i], cls_frame_free);
  }
  g_clear_pointer (&self->matches, cls_frame_free);
  g_clear_pointer (&self->matcher, cls_disparity_free);
  cls_jobs_clear (&self->jobs);
  g_clear_pointer (&self->reduce, cls_kernel_free);
  g_clear_pointer (&self->find, cls_kernel_free);
  g_clear_pointer (&self->confirm, cls_kernel_free);
  g_clear_pointer (&self->settle, cls_kernel_free);
  g_clear_pointer (&self->move, cls_kernel_free);
  g_free (self);
}

#define PICTURE(pictures, i) CLS_FRAME ((pictures)->frames[i]), CLS_VALUE ((pictures)->places[i])
#define PLANE(frame) CLS_PLANE (&(frame)->planes[0])

static gboolean
match (ClsParallax *self, const ClsPictures *pictures, GError **error)
{
  const ClsRange cells = self->context->device->is_cpu
                             ? (ClsRange){.items = {1, self->size.rows, 2}}
                             : (ClsRange){{self->size.columns, self->size.rows, 2}, {32, 4}};

  return CLS_RUN (self->reduce, &cells, error, PICTURE (pictures, 0), PICTURE (pictures, 1),
             CLS_MEM (self->rows), CLS_VALUE (self->size), PLANE (self->strips[0]),
             PLANE (self->strips[1])) &&
         cls_disparity_run (self->matcher, self->strips[0], self->strips[1], self->matches, error);
}

static gboolean
update_field (ClsParallax *self, GError **error)
{
  const ClsDevice *device = self->context->device;
  const gboolean fresh = !self->context->has_seams;
  const ClsRange points =
      device->is_cpu ? (ClsRange){.items = {(gsize) device->compute_units * CPU_JOBS_PER_UNIT}}
                     : (ClsRange){{self->n_points}, {GPU_GROUP}};
  gboolean ok = TRUE;

  for (gint round = 0; ok && round < (fresh ? FIRST_ROUNDS : 1); round++)
    ok = CLS_RUN (self->find, &points, error, CLS_MEM (self->points), CLS_INT (self->n_points),
             CLS_VALUE (self->size), PLANE (self->strips[0]), PLANE (self->strips[1]),
             PLANE (self->matches), CLS_MEM (self->field), CLS_MEM (self->hints),
             CLS_MEM (self->finds), CLS_INT (fresh && round == 0)) &&
         CLS_RUN (self->confirm, &points, error, CLS_MEM (self->points), CLS_INT (self->n_points),
             CLS_MEM (self->finds), CLS_INT (self->corner_stride),
             CLS_INT (self->size.cell * CLS_PARALLAX_PATCH / CLS_TILE), CLS_MEM (self->hints),
             CLS_MEM (self->votes)) &&
         CLS_RUN (self->settle, &points, error, CLS_MEM (self->points), CLS_INT (self->n_points),
             CLS_MEM (self->votes), CLS_INT (self->corner_stride), CLS_MEM (self->field),
             CLS_MEM (self->moves), CLS_INT (self->n_corners), CLS_INT (fresh));
  return ok;
}

gboolean
cls_parallax_run (
    ClsParallax *self, const ClsPictures *pictures, ClsPictures *moved, GError **error)
{
  for (guint i = 0; i < 2; i++) {
    moved->frames[i] = self->moved[i];
    moved->places[i] = (ClsPlace){self->bounds.x0, self->bounds.y0,
        cls_rect_intersect (pictures->places[i].seen, self->bounds)};
  }
  return match (self, pictures, error) && update_field (self, error) &&
         CLS_RUN_JOBS (self->context, self->move, &self->jobs, error, PICTURE (pictures, 0),
             CLS_SIZE (pictures->frames[0]->video), PICTURE (pictures, 1),
             CLS_SIZE (pictures->frames[1]->video), CLS_MEM (self->moves),
             CLS_INT (self->first_corner), CLS_INT (self->corner_stride), CLS_INT (self->n_corners),
             CLS_FRAME (self->moved[0]), CLS_FRAME (self->moved[1]), CLS_VALUE (self->bounds));
}
