#include "blend/exposure.h"

#include "filter/colour.h"

/* Light changes slowly, so the gains are solved on every third frame. */
#define PERIOD 3

struct ClsExposure {
  const ClsContext *context;
  guint n_cameras, n_overlaps;
  guint frames_left;               /* until the gains are solved again */
  cl_int2 ranges[CLS_MAX_CAMERAS]; /* each camera's first probe, and how many it has */
  ClsColours colours;
  cl_mem probes, overlaps, values, priors;
  ClsKernel *probe, *solve;
};

static ClsColours
find_colours (const ClsVideo *video)
{
  const ClsColourMatrix to_rgb = cls_colour_to_rgb (video), from_rgb = cls_colour_from_rgb (video);
  ClsColours colours;

  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 4; j++) {
      colours.to_rgb[4 * i + j] = (float) to_rgb.m[i][j];
      colours.from_rgb[4 * i + j] = (float) from_rgb.m[i][j];
    }
  }
  return colours;
}

ClsExposure *
cls_exposure_new (const ClsContext *context, const ClsProbes *probes, GError **error)
{
  ClsExposure *self = g_new0 (ClsExposure, 1);
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (ClsProbe));
  g_autofree char *options = g_strdup_printf ("-DCAMERAS=%d", CLS_MAX_CAMERAS);

  self->context = context;
  self->n_cameras = probes->n_cameras;
  self->n_overlaps = probes->overlaps->len;
  self->colours = find_colours (&context->video);
  for (guint i = 0; i < probes->n_cameras; i++) {
    self->ranges[i] = (cl_int2){{(cl_int) all->len, (cl_int) probes->probes[i]->len}};
    g_array_append_vals (all, probes->probes[i]->data, probes->probes[i]->len);
  }

  if (!((self->probes = cls_context_upload (context, all, error)) &&
          (self->overlaps = cls_context_upload (context, probes->overlaps, error)) &&
          (self->values = cls_device_alloc (
               context->device, (all->len + 1) * sizeof (cl_float4), NULL, error)) &&
          (self->priors = cls_device_alloc (
               context->device, sizeof probes->priors, probes->priors, error)) &&
          (self->probe =
                  cls_context_kernel (context, CLS_PROGRAM_PROBE, "exposure_probe", NULL, error)) &&
          (self->solve =
                  cls_context_kernel (context, CLS_PROGRAM_GAINS, "find_gains", options, error))))
    g_clear_pointer (&self, cls_exposure_free);
  return self;
}

void
cls_exposure_free (ClsExposure *self)
{
  if (!self)
    return;
  cls_mem_release (self->probes);
  cls_mem_release (self->overlaps);
  cls_mem_release (self->values);
  cls_mem_release (self->priors);
  g_clear_pointer (&self->probe, cls_kernel_free);
  g_clear_pointer (&self->solve, cls_kernel_free);
  g_free (self);
}

/* One launch measures two cameras, which may be the same one. */
static gboolean
probe (ClsExposure *self, const ClsFrame *const *frames, const ClsPlace *places, guint a, guint b,
    GError **error)
{
  const ClsRange range = {{MAX (self->ranges[a].s[1], self->ranges[b].s[1]), a == b ? 1 : 2},
      {self->context->device->is_cpu ? 1 : 32}};

  return CLS_RUN (self->probe, &range, error, CLS_FRAME (frames[a]), CLS_VALUE (places[a]),
      CLS_VALUE (self->ranges[a]), CLS_FRAME (frames[b]), CLS_VALUE (places[b]),
      CLS_VALUE (self->ranges[b]), CLS_MEM (self->probes), CLS_VALUE (self->colours),
      CLS_MEM (self->values));
}

gboolean
cls_exposure_run (
    ClsExposure *self, const ClsFrame *const *frames, const ClsPlace *places, GError **error)
{
  const ClsContext *context = self->context;
  const gsize group = context->device->is_cpu ? 1 : MIN (512, cls_kernel_max_group (self->solve));
  const ClsRange one_group = {{group}, {group}};
  guint shown[CLS_MAX_CAMERAS], n = 0;
  guint32 present = 0;

  if (context->has_gains && self->frames_left--)
    return TRUE;
  self->frames_left = PERIOD - 1;

  for (guint i = 0; i < self->n_cameras; i++) {
    if (frames[i]) {
      shown[n++] = i;
      present |= 1U << i;
    }
  }
  for (guint i = 0; i < n; i += 2)
    if (!probe (self, frames, places, shown[i], shown[MIN (i + 1, n - 1)], error))
      return FALSE;

  return CLS_RUN (self->solve, &one_group, error, CLS_MEM (self->overlaps),
      CLS_INT (self->n_overlaps), CLS_MEM (self->values), CLS_INT (self->n_cameras),
      CLS_INT (present), CLS_VALUE (self->colours), CLS_MEM (self->priors),
      CLS_INT (!context->has_gains), CLS_MEM (context->logs), CLS_MEM (context->gains));
}
