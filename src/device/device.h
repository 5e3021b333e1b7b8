/* One OpenCL device with its context and queues. Any thread may call anything here. */
#pragma once

#include "base/error.h"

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
  cl_command_queue upload, download; /* in order too; their transfers overlap the kernels */
  char *name;
  /* Kernels are built with CPU=1, and run in the frames' own host memory. With CLS_DEVICE_AS_GPU=1
   * in the environment it is FALSE on every device, so that a CPU driver runs the GPU's code. */
  gboolean is_cpu;
  guint compute_units;
  guint64 memory, max_allocation, local_memory; /* bytes */
} ClsDevice;

typedef struct {
  cl_device_id id;
  guint index; /* what selects it */
  char *name, *platform, *driver;
  const char *kind; /* "gpu", "cpu" or "accelerator" */
  guint compute_units;
  guint64 memory;      /* bytes */
  gboolean is_default; /* the one that an empty selector picks */
} ClsDeviceInfo;

/* The ClsDeviceInfo of every usable device, by index. Having none is an error. */
GPtrArray *cls_device_list (GError **error);

/* The device that @selector names, or NULL. */
cl_device_id cls_device_select (const char *selector, GError **error);

/* @selector is an index, "gpu", "cpu" or part of a name; NULL or "" picks the best GPU, else a CPU.
 */
ClsDevice *cls_device_open (const char *selector, GError **error);
/* Works in an application's @context, and retains it. A NULL @id is the context's first device. */
ClsDevice *cls_device_wrap (cl_context context, cl_device_id id, GError **error);
ClsDevice *cls_device_ref (ClsDevice *device);
void cls_device_unref (ClsDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsDevice, cls_device_unref)

/* Waits for all work on the device. */
gboolean cls_device_finish (ClsDevice *device, GError **error);

/* An event that completes after all that is on the compute queue now, which it flushes. */
cl_event cls_device_mark (ClsDevice *device, GError **error);

/* Both take NULL, and take their turn as CLS_CALL() does. */
cl_event cls_event_ref (cl_event event);
void cls_event_clear (cl_event *event);

/* Waits for @event, whose queue has been flushed, without keeping a core busy. NULL is complete. */
gboolean cls_device_wait (ClsDevice *device, cl_event event, GError **error);

/* Waits in the same way for all that is on the compute queue now. */
gboolean cls_device_drain (ClsDevice *device, GError **error);

/* Makes what is enqueued on @queue from now on wait for @event. NULL is complete. */
gboolean cls_queue_after (cl_command_queue queue, cl_event event, GError **error);

/* Refuses, with a message that names @what, a job of @bytes that the device cannot hold. */
gboolean cls_device_check_memory (
    ClsDevice *device, guint64 bytes, const char *what, GError **error);

/* The same for @bytes in one buffer. */
gboolean cls_device_check_allocation (
    ClsDevice *device, guint64 bytes, const char *what, GError **error);

/* Scratch memory that holds a copy of @data, or zeros where @data is NULL. */
cl_mem cls_device_alloc (ClsDevice *device, gsize bytes, gconstpointer data, GError **error);

/* TRUE for CL_SUCCESS; else sets @error from the status and the name of the call. */
gboolean cls_check (cl_int status, const char *call, GError **error);

/* Makes a call that does not wait, and checks it. Such calls are made one at a time: when two
 * threads meet in a queue of NVIDIA's, its driver hands over to a thread that then spins. */
#define CLS_CALL(error, function, ...) \
  (cls_driver_enter (), cls_check (cls_driver_leave (function (__VA_ARGS__)), #function, error))
void cls_driver_enter (void);
cl_int cls_driver_leave (cl_int status);
