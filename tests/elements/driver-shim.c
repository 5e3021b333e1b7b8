#include "driver-shim.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <execinfo.h>

#define MAX_DEPTH 16
#define FAULT CL_OUT_OF_RESOURCES

static GMutex lock;
static GArray *recorded;
static guint path_depth;
static ShimSite target;
static gboolean reached, stays;
static gint handles, builds;
static guint64 memory_limit;

void
shim_record (GArray *sites, guint depth)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  recorded = sites;
  path_depth = MIN (depth, MAX_DEPTH);
}

gboolean
shim_fail (const ShimSite *site, gboolean for_good)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean was_reached = reached;

  recorded = NULL;
  target = site ? *site : (ShimSite){0};
  stays = for_good;
  reached = FALSE;
  return was_reached;
}

void
shim_limit_memory (guint64 bytes)
{
  memory_limit = bytes;
}

gint
shim_handles (void)
{
  return g_atomic_int_get (&handles);
}

gint
shim_builds (void)
{
  return g_atomic_int_get (&builds);
}

static gboolean
is_in_plugin (void *address)
{
  static GHashTable *known;
  gpointer answer;
  Dl_info info;

  if (!known)
    known = g_hash_table_new (NULL, NULL);
  if (!g_hash_table_lookup_extended (known, address, NULL, &answer)) {
    answer = GINT_TO_POINTER (
        dladdr (address, &info) && g_str_has_suffix (info.dli_fname, "libgstclstitch.so"));
    g_hash_table_insert (known, address, answer);
  }
  return answer != NULL;
}

static guint64
call_path (void)
{
  void *frames[MAX_DEPTH + 4];
  gint count = backtrace (frames, (gint) path_depth + 4), at = 0;
  guint64 path = 0;

  while (at < count && !is_in_plugin (frames[at]))
    at++;
  for (guint i = 0; i < path_depth && at < count && is_in_plugin (frames[at]); i++)
    path = path * 1000003 + (guintptr) frames[at++];
  return path;
}

static gboolean
fails (const char *function)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!recorded) {
    if (reached)
      return stays;
    reached = function == target.function && call_path () == target.path;
    return reached;
  }

  ShimSite site = {function, call_path ()};

  for (guint i = 0; i < recorded->len; i++)
    if (g_array_index (recorded, ShimSite, i).path == site.path)
      return FALSE;
  g_array_append_val (recorded, site);
  return FALSE;
}

static gpointer
open_loader (gpointer unused)
{
  return dlopen ("libOpenCL.so.1", RTLD_NOW);
}

static gpointer
find_real (gpointer name)
{
  static GOnce loader = G_ONCE_INIT;

  return dlsym (g_once (&loader, open_loader, NULL), name);
}

#define REAL(name)                 \
  static GOnce once = G_ONCE_INIT; \
  __typeof__ (name) *real = g_once (&once, find_real, #name)

/* Each argument is the list of parameters or of their names, in brackets. */
#define CALL(name, parameters, arguments)          \
  cl_int name parameters                           \
  {                                                \
    REAL (name);                                   \
    return fails (#name) ? FAULT : real arguments; \
  }

/* A fault does not make the work go away, so the wait is real. */
#define WAIT(name, parameters, arguments)  \
  cl_int name parameters                   \
  {                                        \
    REAL (name);                           \
    cl_int status = real arguments;        \
    return fails (#name) ? FAULT : status; \
  }

#define CREATE(type, name, parameters, arguments) \
  type name parameters                            \
  {                                               \
    REAL (name);                                  \
    type made = NULL;                             \
    if (!fails (#name))                           \
      made = real arguments;                      \
    else if (status)                              \
      *status = FAULT;                            \
    g_atomic_int_add (&handles, made != NULL);    \
    return made;                                  \
  }

#define LIST(...) __VA_ARGS__
#define ENQUEUE(name, parameters, arguments)                                                    \
  cl_int name (cl_command_queue queue, LIST parameters cl_uint n_after, const cl_event *after,  \
      cl_event *event)                                                                          \
  {                                                                                             \
    REAL (name);                                                                                \
    cl_int status = fails (#name) ? FAULT : real (queue, LIST arguments n_after, after, event); \
    g_atomic_int_add (&handles, status == CL_SUCCESS && event);                                 \
    return status;                                                                              \
  }

#define COUNT(name, type, change)        \
  cl_int name (type handle)              \
  {                                      \
    REAL (name);                         \
    g_atomic_int_add (&handles, change); \
    return real (handle);                \
  }

#define INFO cl_uint what, size_t size, void *value, size_t *filled
#define INFO_NAMES what, size, value, filled
typedef const size_t *Sizes;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
// clang-format off
CALL (clGetPlatformIDs, (cl_uint n, cl_platform_id *ids, cl_uint *count), (n, ids, count))
CALL (clGetDeviceIDs, (cl_platform_id p, cl_device_type type, cl_uint n, cl_device_id *ids,
    cl_uint *count), (p, type, n, ids, count))
CALL (clGetPlatformInfo, (cl_platform_id p, INFO), (p, INFO_NAMES))
CALL (clGetContextInfo, (cl_context c, INFO), (c, INFO_NAMES))
CALL (clGetProgramInfo, (cl_program p, INFO), (p, INFO_NAMES))
CALL (clGetEventInfo, (cl_event e, INFO), (e, INFO_NAMES))
CALL (clGetKernelWorkGroupInfo, (cl_kernel k, cl_device_id d, INFO), (k, d, INFO_NAMES))
CALL (clGetSupportedImageFormats, (cl_context c, cl_mem_flags flags, cl_mem_object_type type,
    cl_uint n, cl_image_format *formats, cl_uint *count), (c, flags, type, n, formats, count))
CALL (clSetKernelArg, (cl_kernel k, cl_uint i, size_t size, const void *v), (k, i, size, v))
CALL (clFlush, (cl_command_queue q), (q))
WAIT (clFinish, (cl_command_queue q), (q))
WAIT (clWaitForEvents, (cl_uint n, const cl_event *events), (n, events))

CREATE (cl_context, clCreateContext, (const cl_context_properties *p, cl_uint n,
    const cl_device_id *ids, void (*notify) (const char *, const void *, size_t, void *),
    void *data, cl_int *status), (p, n, ids, notify, data, status))
CREATE (cl_command_queue, clCreateCommandQueue, (cl_context c, cl_device_id d,
    cl_command_queue_properties p, cl_int *status), (c, d, p, status))
CREATE (cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags flags, size_t size, void *host,
    cl_int *status), (c, flags, size, host, status))
CREATE (cl_mem, clCreateImage, (cl_context c, cl_mem_flags flags, const cl_image_format *format,
    const cl_image_desc *shape, void *host, cl_int *status), (c, flags, format, shape, host, status))
CREATE (cl_program, clCreateProgramWithSource, (cl_context c, cl_uint n, const char **texts,
    Sizes sizes, cl_int *status), (c, n, texts, sizes, status))
CREATE (cl_program, clCreateProgramWithBinary, (cl_context c, cl_uint n, const cl_device_id *ids,
    Sizes sizes, const unsigned char **binaries, cl_int *each, cl_int *status),
    (c, n, ids, sizes, binaries, each, status))
CREATE (cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *status),
    (p, name, status))

ENQUEUE (clEnqueueMarkerWithWaitList, (), ())
ENQUEUE (clEnqueueBarrierWithWaitList, (), ())
ENQUEUE (clEnqueueNDRangeKernel, (cl_kernel k, cl_uint n, Sizes at, Sizes items, Sizes group,),
    (k, n, at, items, group,))
ENQUEUE (clEnqueueFillBuffer, (cl_mem m, const void *v, size_t n, size_t at, size_t size,),
    (m, v, n, at, size,))
ENQUEUE (clEnqueueFillImage, (cl_mem m, const void *v, Sizes at, Sizes size,), (m, v, at, size,))
ENQUEUE (clEnqueueReadBuffer, (cl_mem m, cl_bool wait, size_t at, size_t size, void *host,),
    (m, wait, at, size, host,))
ENQUEUE (clEnqueueWriteBuffer, (cl_mem m, cl_bool wait, size_t at, size_t size, const void *host,),
    (m, wait, at, size, host,))
ENQUEUE (clEnqueueReadBufferRect, (cl_mem m, cl_bool wait, Sizes a, Sizes b, Sizes size, size_t p,
    size_t q, size_t r, size_t s, void *host,), (m, wait, a, b, size, p, q, r, s, host,))
ENQUEUE (clEnqueueWriteBufferRect, (cl_mem m, cl_bool wait, Sizes a, Sizes b, Sizes size, size_t p,
    size_t q, size_t r, size_t s, const void *host,), (m, wait, a, b, size, p, q, r, s, host,))
ENQUEUE (clEnqueueReadImage, (cl_mem m, cl_bool wait, Sizes at, Sizes size, size_t p, size_t q,
    void *host,), (m, wait, at, size, p, q, host,))
ENQUEUE (clEnqueueWriteImage, (cl_mem m, cl_bool wait, Sizes at, Sizes size, size_t p, size_t q,
    const void *host,), (m, wait, at, size, p, q, host,))
ENQUEUE (clEnqueueCopyBuffer, (cl_mem m, cl_mem n, size_t a, size_t b, size_t size,),
    (m, n, a, b, size,))
ENQUEUE (clEnqueueCopyBufferRect, (cl_mem m, cl_mem n, Sizes a, Sizes b, Sizes size, size_t p,
    size_t q, size_t r, size_t s,), (m, n, a, b, size, p, q, r, s,))
ENQUEUE (clEnqueueCopyImage, (cl_mem m, cl_mem n, Sizes a, Sizes b, Sizes size,),
    (m, n, a, b, size,))
ENQUEUE (clEnqueueCopyImageToBuffer, (cl_mem m, cl_mem n, Sizes a, Sizes size, size_t b,),
    (m, n, a, size, b,))
ENQUEUE (clEnqueueCopyBufferToImage, (cl_mem m, cl_mem n, size_t a, Sizes b, Sizes size,),
    (m, n, a, b, size,))

COUNT (clRetainContext, cl_context, 1)
COUNT (clRetainEvent, cl_event, 1)
COUNT (clRetainMemObject, cl_mem, 1)
COUNT (clReleaseContext, cl_context, -1)
COUNT (clReleaseCommandQueue, cl_command_queue, -1)
COUNT (clReleaseEvent, cl_event, -1)
COUNT (clReleaseMemObject, cl_mem, -1)
COUNT (clReleaseProgram, cl_program, -1)
COUNT (clReleaseKernel, cl_kernel, -1)
// clang-format on

cl_int
clBuildProgram (cl_program program, cl_uint n, const cl_device_id *ids, const char *options,
    void (*done) (cl_program, void *), void *data)
{
  REAL (clBuildProgram);

  g_atomic_int_inc (&builds);
  return fails ("clBuildProgram") ? FAULT : real (program, n, ids, options, done, data);
}

cl_int
clGetDeviceInfo (cl_device_id device, INFO)
{
  REAL (clGetDeviceInfo);
  cl_int status = fails ("clGetDeviceInfo") ? FAULT : real (device, INFO_NAMES);

  if (memory_limit && (what == CL_DEVICE_GLOBAL_MEM_SIZE || what == CL_DEVICE_MAX_MEM_ALLOC_SIZE))
    *(cl_ulong *) value = memory_limit;
  return status;
}

void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem mem, cl_bool wait, cl_map_flags flags, size_t at,
    size_t size, cl_uint n_after, const cl_event *after, cl_event *event, cl_int *status)
{
  REAL (clEnqueueMapBuffer);

  if (!fails ("clEnqueueMapBuffer")) {
    g_atomic_int_add (&handles, event != NULL);
    return real (queue, mem, wait, flags, at, size, n_after, after, event, status);
  }
  if (status)
    *status = FAULT;
  return NULL;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
