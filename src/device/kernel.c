#include "device/private.h"

struct ClsKernel {
  ClsDevice *device;
  cl_kernel kernel;
  char *name;
  gsize max_group;
};

ClsKernel *
cls_kernel_new (
    ClsDevice *device, const ClsProgramParams *program, const char *name, GError **error)
{
  cl_program built = cls_program_get (device, program, error);
  cl_int status;

  if (!built)
    return NULL;

  g_autoptr (ClsKernel) self = g_new0 (ClsKernel, 1);

  self->device = cls_device_ref (device);
  self->name = g_strdup (name);
  self->kernel = clCreateKernel (built, name, &status);
  if (!cls_check (status, "clCreateKernel", error) ||
      !CLS_CALL (error, clGetKernelWorkGroupInfo, self->kernel, device->id,
          CL_KERNEL_WORK_GROUP_SIZE, sizeof self->max_group, &self->max_group, NULL)) {
    g_prefix_error (error, "kernel %s: ", name);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
cls_kernel_free (ClsKernel *kernel)
{
  if (!kernel)
    return;
  g_clear_pointer (&kernel->kernel, clReleaseKernel);
  cls_device_unref (kernel->device);
  g_free (kernel->name);
  g_free (kernel);
}

gsize
cls_kernel_max_group (const ClsKernel *kernel)
{
  return kernel->max_group;
}

static ClsRange
fit_range (const ClsKernel *self, const ClsRange *wanted)
{
  ClsRange range;
  gsize *group = range.group;

  for (guint d = 0; d < 3; d++)
    group[d] = MAX (wanted->group[d], 1);
  for (gint d = 2; d >= 0; d--) {
    while (group[d] > 1 && (group[d] > CLS_PRIVATE (self->device)->max_items[d] ||
                               group[0] * group[1] * group[2] > self->max_group))
      group[d] /= 2;
    range.items[d] = cls_round_up (MAX (wanted->items[d], 1), group[d]);
  }
  return range;
}

/* All are set each time: a cl_mem that equals the last one may be a new object at its address. */
static gboolean
set_args (cl_kernel kernel, const ClsArg *args, guint n_args, GError **error)
{
  cl_uint index = 0;

  for (const ClsArg *arg = args; arg < args + n_args; arg++) {
    if (arg->plane) {
      const cl_uint at[2] = {arg->plane->offset, arg->plane->stride};

      if (!CLS_CALL (error, clSetKernelArg, kernel, index++, sizeof (cl_mem), &arg->plane->mem) ||
          !CLS_CALL (error, clSetKernelArg, kernel, index++, sizeof at, at))
        return FALSE;
    } else if (!CLS_CALL (error, clSetKernelArg, kernel, index++, arg->size, arg->value)) {
      return FALSE;
    }
  }
  return TRUE;
}

/* @event may be NULL. */
static gboolean
enqueue (ClsKernel *self, const ClsRange *range, cl_event *event, GError **error)
{
  ClsDevicePrivate *device = CLS_PRIVATE (self->device);

  cls_driver_enter ();
  g_clear_pointer (&device->last_kernel, clReleaseEvent);
  device->last_kernel_turn = cls_driver_turn ();
  if (!event && self->device->is_cpu)
    event = &device->last_kernel;

  cl_int status = clEnqueueNDRangeKernel (
      self->device->compute, self->kernel, 3, NULL, range->items, range->group, 0, NULL, event);

  return cls_check (cls_driver_leave (status), "clEnqueueNDRangeKernel", error);
}

gboolean
cls_kernel_run (
    ClsKernel *kernel, const ClsRange *range, const ClsArg *args, guint n_args, GError **error)
{
  ClsProfile *profile = CLS_PRIVATE (kernel->device)->profile;
  ClsRange fitted = fit_range (kernel, range);
  cl_event event = NULL;

  if (!set_args (kernel->kernel, args, n_args, error) ||
      !enqueue (kernel, &fitted, profile ? &event : NULL, error)) {
    g_prefix_error (error, "kernel %s: ", kernel->name);
    return FALSE;
  }
  if (profile)
    cls_profile_add (profile, kernel->name, fitted.items, fitted.group, event);
  return TRUE;
}
