/* Ordering work between queues, and waiting for it. */
#include "device/private.h"

/* Microseconds. The shortest sleep takes about 60, as long as a small frame does, so a wait starts
 * by looking. */
#define LOOK_TIME 200
#define MAX_SLEEP 1000

static cl_int
event_status (cl_event event)
{
  cl_int status = CL_COMPLETE;

  cls_driver_enter ();
  cl_int result = cls_driver_leave (
      clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));

  return result == CL_SUCCESS ? status : result;
}

cl_event
cls_event_ref (cl_event event)
{
  if (event)
    CLS_CALL (NULL, clRetainEvent, event);
  return event;
}

void
cls_event_clear (cl_event *event)
{
  if (*event)
    CLS_CALL (NULL, clReleaseEvent, *event);
  *event = NULL;
}

/* The last kernel's event, if no call has followed it. A marker would cost a CPU driver as much as
 * a small picture does, because it wakes all of the driver's threads once more. */
static cl_event
take_last_kernel (ClsDevicePrivate *self)
{
  cls_driver_enter ();
  cl_event event = g_steal_pointer (&self->last_kernel);

  if (cls_driver_turn () != self->last_kernel_turn + 1)
    g_clear_pointer (&event, clReleaseEvent);
  cls_driver_leave (CL_SUCCESS);
  return event;
}

cl_event
cls_device_mark (ClsDevice *device, GError **error)
{
  cl_event event = take_last_kernel (CLS_PRIVATE (device));

  if ((event || CLS_CALL (error, clEnqueueMarkerWithWaitList, device->compute, 0, NULL, &event)) &&
      !CLS_CALL (error, clFlush, device->compute))
    cls_event_clear (&event);
  return event;
}

gboolean
cls_device_wait (ClsDevice *device, cl_event event, GError **error)
{
  if (!event)
    return TRUE;
  if (device->is_cpu)
    return cls_check (clWaitForEvents (1, &event), "clWaitForEvents", error);

  /* NVIDIA's clWaitForEvents spins. Sleeping for an eighth of the time waited so far ends a wait
   * at most that much late. */
  gint64 start = g_get_monotonic_time ();
  cl_int status;

  while ((status = event_status (event)) > CL_COMPLETE) {
    gint64 waited = g_get_monotonic_time () - start;

    if (waited > LOOK_TIME)
      g_usleep (MIN (waited / 8, MAX_SLEEP));
  }
  /* After a fault the caller frees memory that the command must not touch any more. */
  if (status != CL_COMPLETE)
    clWaitForEvents (1, &event);
  return cls_check (status, "work on the device", error);
}

gboolean
cls_queue_after (cl_command_queue queue, cl_event event, GError **error)
{
  return !event || event_status (event) == CL_COMPLETE ||
         CLS_CALL (error, clEnqueueBarrierWithWaitList, queue, 1, &event, NULL);
}

gboolean
cls_device_drain (ClsDevice *device, GError **error)
{
  cl_event done = cls_device_mark (device, error);
  gboolean ok = done && cls_device_wait (device, done, error);

  cls_event_clear (&done);
  return ok;
}
