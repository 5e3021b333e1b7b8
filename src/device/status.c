/* Calls into the driver, and their status codes as errors. */
#include "device/private.h"

#define ROW(status) [-(status)] = #status

static const char *const names[] = {
    ROW (CL_DEVICE_NOT_FOUND),
    ROW (CL_DEVICE_NOT_AVAILABLE),
    ROW (CL_COMPILER_NOT_AVAILABLE),
    ROW (CL_MEM_OBJECT_ALLOCATION_FAILURE),
    ROW (CL_OUT_OF_RESOURCES),
    ROW (CL_OUT_OF_HOST_MEMORY),
    ROW (CL_IMAGE_FORMAT_NOT_SUPPORTED),
    ROW (CL_BUILD_PROGRAM_FAILURE),
    ROW (CL_MAP_FAILURE),
    ROW (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    ROW (CL_INVALID_VALUE),
    ROW (CL_INVALID_DEVICE),
    ROW (CL_INVALID_CONTEXT),
    ROW (CL_INVALID_COMMAND_QUEUE),
    ROW (CL_INVALID_MEM_OBJECT),
    ROW (CL_INVALID_IMAGE_SIZE),
    ROW (CL_INVALID_BUILD_OPTIONS),
    ROW (CL_INVALID_KERNEL_NAME),
    ROW (CL_INVALID_ARG_INDEX),
    ROW (CL_INVALID_ARG_VALUE),
    ROW (CL_INVALID_ARG_SIZE),
    ROW (CL_INVALID_KERNEL_ARGS),
    ROW (CL_INVALID_WORK_GROUP_SIZE),
    ROW (CL_INVALID_WORK_ITEM_SIZE),
    ROW (CL_INVALID_EVENT),
    ROW (CL_INVALID_OPERATION),
    ROW (CL_INVALID_BUFFER_SIZE),
    ROW (CL_INVALID_GLOBAL_WORK_SIZE),
};

static GMutex driver;
static guint64 turn;

void
cls_driver_enter (void)
{
  g_mutex_lock (&driver);
  turn++;
}

guint64
cls_driver_turn (void)
{
  return turn;
}

cl_int
cls_driver_leave (cl_int status)
{
  g_mutex_unlock (&driver);
  return status;
}

gboolean
cls_check (cl_int status, const char *call, GError **error)
{
  if (G_LIKELY (status == CL_SUCCESS))
    return TRUE;

  gboolean known = status < 0 && status > -(cl_int) G_N_ELEMENTS (names) && names[-status];
  const char *name = known ? names[-status] : "status";

  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    return cls_fail (error, CLS_ERROR_MEMORY,
        "the OpenCL device is out of memory (%s: %s); use smaller pictures or another device", call,
        name);
  return cls_fail (error, CLS_ERROR_DEVICE,
      "OpenCL's %s failed with %s (%d); check the driver, or choose another device", call, name,
      status);
}
