/* One OpenCL device with its context and queues. Any thread may call anything here. */
#pragma once

#include "device/error.h"

#include <CL/cl.h>

typedef enum {
  CLS_STORAGE_AUTO,
  CLS_STORAGE_IMAGE,
  CLS_STORAGE_BUFFER,
} ClsStorage;

/* Read-only for callers. */
typedef struct {
  cl_context context;
  cl_device_id id;
  /* In order, and shared by every kernel on this device: a frame that one stage wrote needs no
   * event before the next stage reads it. */
  cl_command_queue compute;
  char *name;
  gboolean is_cpu; /* kernels are built with CPU=1, and run in the frames' own host memory */
  guint compute_units;
  guint64 memory, max_allocation, local_memory; /* bytes */
} ClsDevice;

/* @selector is an index, "gpu", "cpu" or part of a name; NULL or "" picks the best GPU, else a CPU.
 */
ClsDevice *cls_device_open (const char *selector, GError **error);
ClsDevice *cls_device_ref (ClsDevice *device);
void cls_device_unref (ClsDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsDevice, cls_device_unref)

/* Waits for all work on the device. */
gboolean cls_device_finish (ClsDevice *device, GError **error);

/* Refuses, with a message that names @what, a job of @bytes that the device cannot hold. */
gboolean cls_device_check_memory (
    ClsDevice *device, guint64 bytes, const char *what, GError **error);

/* Scratch memory that holds a copy of @data, or zeros where @data is NULL. */
cl_mem cls_device_alloc (ClsDevice *device, gsize bytes, gconstpointer data, GError **error);

/* TRUE for CL_SUCCESS; else sets @error from the status and the name of the call. */
gboolean cls_check (cl_int status, const char *call, GError **error);
#define CLS_CALL(error, function, ...) cls_check (function (__VA_ARGS__), #function, error)
