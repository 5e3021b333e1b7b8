#include "blend/bands.h"

#include "blend/cascade.h"

#include <string.h>

/* A ClsPlannedLaunch on the device. */
typedef struct {
  ClsPass pass;
  cl_mem jobs, steps;
  ClsStep first;
  guint n_steps; /* of each strip */
  ClsRange range;
} Launch;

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

static void
clear_launch (gpointer launch)
{
  cls_mem_release (((Launch *) launch)->jobs);
  cls_mem_release (((Launch *) launch)->steps);
}

/* Whole teams, or a power of two below that. */
static guint
group_size (const ClsBands *self, ClsPass pass)
{
  const gsize most = cls_kernel_max_group (self->kernels[pass]),
              limit = pass == CLS_PASS_STRIPS ? most : MIN (most, CLS_GPU_GROUP);

  if (self->context->device->is_cpu)
    return 1;
  return limit < CLS_TEAM ? (gsize) 1 << g_bit_nth_msf (limit, -1) : limit / CLS_TEAM * CLS_TEAM;
}

static GArray *
upload (const ClsBands *self, const GArray *planned, GError **error)
{
  g_autoptr (GArray) launches = g_array_new (FALSE, TRUE, sizeof (Launch));

  g_array_set_clear_func (launches, clear_launch);
  for (guint i = 0; i < planned->len; i++) {
    const ClsPlannedLaunch *plan = &g_array_index (planned, ClsPlannedLaunch, i);
    const guint n_steps = plan->steps->len / plan->strips, group = group_size (self, plan->pass);
    const gsize items =
        plan->pass == CLS_PASS_STRIPS ? group : plan->jobs->len * (gsize) MIN (group, CLS_TEAM);

    if (plan->jobs->len == 0)
      continue;

    g_array_set_size (launches, launches->len + 1);

    Launch *launch = &g_array_index (launches, Launch, launches->len - 1);

    launch->pass = plan->pass;
    launch->first = g_array_index (plan->steps, ClsStep, 0);
    launch->n_steps = n_steps;
    launch->range = (ClsRange){{items, plan->strips}, {group}};
    /* A strip may look one job past its own. */
    g_array_append_vals (plan->jobs, &(ClsJob){0}, 1);
    if (!(launch->jobs = cls_context_upload (self->context, plan->jobs, error)) ||
        !(launch->steps = cls_context_upload (self->context, plan->steps, error)))
      return NULL;
  }
  return g_steal_pointer (&launches);
}

static gboolean
plan (ClsBands *self, const ClsBandsParams *params, GError **error)
{
  ClsDevice *device = self->context->device;
  g_autofree char *what = g_strdup_printf ("blending a window of %dx%d",
      params->window.x1 - params->window.x0, params->window.y1 - params->window.y0);
  g_auto (ClsCascade) cascade = {0};

  cls_cascade_init (&cascade, self->context, params, group_size (self, CLS_PASS_STRIPS));
  memcpy (self->steps, cascade.steps, sizeof self->steps);
  self->first_bytes = cascade.first_samples * sizeof (cl_short);
  self->level_bytes = cascade.level_samples * sizeof (cl_float);

  if (MAX (cascade.first_samples, cascade.level_samples) > G_MAXINT)
    return cls_fail (error, CLS_ERROR_MEMORY,
        "%s needs more samples than a kernel can count: use a smaller output or overlap", what);
  return cls_device_check_allocation (
             device, MAX (self->first_bytes, self->level_bytes), what, error) &&
         (self->priming = upload (self, cascade.priming, error)) &&
         (self->running = upload (self, cascade.running, error));
}

ClsBands *
cls_bands_new (const ClsContext *context, const ClsBandsParams *params, GError **error)
{
  static const char *const names[CLS_PASSES] = {"reduce_first", "step_down", "step_up", "cascade"};
  ClsBands *self = g_new0 (ClsBands, 1);
  gboolean ok = TRUE;

  self->context = context;
  self->n_steps = params->levels - 1;
  for (guint pass = 0; ok && pass < CLS_PASSES; pass++) {
    /* A CPU would gain nothing from a kernel for each direction, and compile for longer. */
    const char *name =
        names[context->device->is_cpu && pass != CLS_PASS_FIRST ? CLS_PASS_STRIPS : pass];

    ok = (self->kernels[pass] =
                 cls_context_kernel (context, CLS_PROGRAM_BANDS, name, NULL, error)) != NULL;
  }
  if (!ok || !plan (self, params, error))
    g_clear_pointer (&self, cls_bands_free);
  return self;
}

gboolean
cls_bands_allocate (ClsBands *self, GError **error)
{
  ClsDevice *device = self->context->device;

  return (self->first = cls_device_alloc (device, self->first_bytes, NULL, error)) &&
         (self->levels = cls_device_alloc (device, self->level_bytes, NULL, error));
}

void
cls_bands_free (ClsBands *self)
{
  if (!self)
    return;
  g_clear_pointer (&self->priming, g_array_unref);
  g_clear_pointer (&self->running, g_array_unref);
  for (guint pass = 0; pass < CLS_PASSES; pass++)
    g_clear_pointer (&self->kernels[pass], cls_kernel_free);
  cls_mem_release (self->first);
  cls_mem_release (self->levels);
  g_free (self);
}

static gboolean
run (ClsBands *self, const GArray *launches, ClsStampGrid grid, cl_mem stamps, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < launches->len; i++) {
    const Launch *launch = &g_array_index (launches, Launch, i);

    ok = launch->pass == CLS_PASS_FIRST
             ? CLS_RUN (self->kernels[launch->pass], &launch->range, error, CLS_MEM (launch->jobs),
                   CLS_MEM (self->levels), CLS_VALUE (grid), CLS_MEM (stamps),
                   CLS_VALUE (launch->first), CLS_MEM (self->first))
             : CLS_RUN (self->kernels[launch->pass], &launch->range, error, CLS_MEM (launch->jobs),
                   CLS_MEM (self->levels), CLS_VALUE (grid), CLS_MEM (stamps),
                   CLS_MEM (launch->steps), CLS_INT (launch->n_steps));
  }
  return ok;
}

gboolean
cls_bands_prime (ClsBands *self, GError **error)
{
  if (!run (self, self->priming, (ClsStampGrid){0}, NULL, error))
    return FALSE;
  g_array_set_size (self->priming, 0);
  return TRUE;
}

gboolean
cls_bands_run (ClsBands *self, ClsStampGrid grid, cl_mem stamps, GError **error)
{
  return run (self, self->running, grid, stamps, error);
}
