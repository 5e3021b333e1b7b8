#include "device/private.h"

#include <stdlib.h>

#define MAX_IMAGE_FORMATS 512
#define MAX_DIMENSIONS 16

static gboolean
switched_on (const char *variable)
{
  return g_strcmp0 (g_getenv (variable), "1") == 0;
}

static gboolean
has_plane_images (ClsDevice *device)
{
  cl_image_format formats[MAX_IMAGE_FORMATS];
  cl_bool images = CL_FALSE;
  cl_uint count = 0;

  CLS_QUERY (device->id, CL_DEVICE_IMAGE_SUPPORT, images);
  if (!images || clGetSupportedImageFormats (device->context, CL_MEM_READ_WRITE,
                     CL_MEM_OBJECT_IMAGE2D, MAX_IMAGE_FORMATS, formats, &count) != CL_SUCCESS)
    return FALSE;
  for (guint i = 0; i < MIN (count, MAX_IMAGE_FORMATS); i++)
    if (formats[i].image_channel_order == CL_RGBA &&
        formats[i].image_channel_data_type == CL_UNSIGNED_INT8)
      return TRUE;
  return FALSE;
}

/* Mesa's CPU device imitates a GPU, and its compiler aborts on a CPU's wide vectors. */
static gboolean
runs_as_gpu (const ClsDevice *device)
{
  g_autofree char *platform = cls_platform_string (device->id, CL_PLATFORM_NAME);

  return switched_on ("CLS_DEVICE_AS_GPU") || g_str_equal (platform, "rusticl");
}

static gboolean
read_limits (ClsDevicePrivate *self, GError **error)
{
  ClsDevice *device = &self->public;
  cl_device_type type = 0;
  gsize items[MAX_DIMENSIONS] = {0};
  cl_uint align_bits = 0;

#define READ(what, lvalue) \
  cls_check (CLS_QUERY (device->id, what, lvalue), "clGetDeviceInfo", error)
  if (!READ (CL_DEVICE_TYPE, type) || !READ (CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units) ||
      !READ (CL_DEVICE_GLOBAL_MEM_SIZE, device->memory) ||
      !READ (CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_allocation) ||
      !READ (CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory) ||
      !READ (CL_DEVICE_MAX_WORK_ITEM_SIZES, items) ||
      !READ (CL_DEVICE_MEM_BASE_ADDR_ALIGN, align_bits))
    return FALSE;
  if (has_plane_images (device) && (!READ (CL_DEVICE_IMAGE2D_MAX_WIDTH, self->max_image[0]) ||
                                       !READ (CL_DEVICE_IMAGE2D_MAX_HEIGHT, self->max_image[1])))
    return FALSE;
#undef READ

  for (guint i = 0; i < 3; i++)
    self->max_items[i] = MAX (items[i], 1);
  self->base_align = CLAMP (align_bits / 8, 1, 4096);
  device->is_cpu = (type & CL_DEVICE_TYPE_CPU) && !runs_as_gpu (device);
  return TRUE;
}

static char *
identify (ClsDevice *device)
{
  g_autofree char *platform = cls_platform_string (device->id, CL_PLATFORM_VERSION);
  g_autofree char *version = cls_device_string (device->id, CL_DEVICE_VERSION);
  g_autofree char *driver = cls_device_string (device->id, CL_DRIVER_VERSION);

  return g_strjoin ("\n", platform, device->name, version, driver, NULL);
}

static gboolean
open_queue (ClsDevice *device, cl_command_queue *queue, gboolean timed, GError **error)
{
  cl_int status;

  *queue = clCreateCommandQueue (
      device->context, device->id, timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  return cls_check (status, "clCreateCommandQueue", error);
}

/* Takes @context. */
static ClsDevice *
device_new (cl_context context, cl_device_id id, GError **error)
{
  ClsDevicePrivate *self = g_atomic_rc_box_new0 (ClsDevicePrivate);
  g_autoptr (ClsDevice) device = &self->public;

  device->context = context;
  device->id = id;
  device->name = cls_device_string (id, CL_DEVICE_NAME);
  self->identity = identify (device);
  self->programs = cls_program_table_new ();
  self->profile = switched_on ("CLS_PROFILE") ? cls_profile_new () : NULL;
  g_mutex_init (&self->lock);

  if (!read_limits (self, error) ||
      !open_queue (device, &device->compute, self->profile != NULL, error) ||
      !open_queue (device, &device->upload, FALSE, error) ||
      !open_queue (device, &device->download, FALSE, error))
    return NULL;
  return g_steal_pointer (&device);
}

ClsDevice *
cls_device_open (const char *selector, GError **error)
{
  cl_device_id id = cls_device_select (selector, error);
  cl_platform_id platform;
  cl_int status;

  if (!id || !CLS_CALL (error, clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof (cl_platform_id),
                 &platform, NULL))
    return NULL;

  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties) platform, 0};
  cl_context context = clCreateContext (properties, 1, &id, NULL, NULL, &status);

  return cls_check (status, "clCreateContext", error) ? device_new (context, id, error) : NULL;
}

ClsDevice *
cls_device_wrap (cl_context context, cl_device_id id, GError **error)
{
  cl_device_id ids[CLS_MAX_CONTEXT_DEVICES];

  if (!CLS_CALL (error, clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof ids, ids, NULL) ||
      !CLS_CALL (error, clRetainContext, context))
    return NULL;
  return device_new (context, id ? id : ids[0], error);
}

ClsDevice *
cls_device_ref (ClsDevice *device)
{
  return g_atomic_rc_box_acquire (device);
}

static void
close_queue (cl_command_queue queue)
{
  if (queue) {
    clFinish (queue);
    clReleaseCommandQueue (queue);
  }
}

static void
device_clear (gpointer data)
{
  ClsDevicePrivate *self = data;
  ClsDevice *device = &self->public;

  g_clear_pointer (&self->last_kernel, clReleaseEvent);
  close_queue (device->upload);
  close_queue (device->compute);
  close_queue (device->download);
  if (self->profile)
    cls_profile_print_and_free (self->profile, device->name);
  g_hash_table_unref (self->programs);
  clReleaseContext (device->context);
  g_mutex_clear (&self->lock);
  g_free (self->identity);
  g_free (device->name);
}

void
cls_device_unref (ClsDevice *device)
{
  g_atomic_rc_box_release_full (device, device_clear);
}

gboolean
cls_device_finish (ClsDevice *device, GError **error)
{
  /* All three, even after a fault: the caller is about to free what they work in. */
  cl_int upload = clFinish (device->upload);
  cl_int compute = clFinish (device->compute);
  cl_int download = clFinish (device->download);

  return cls_check (upload ? upload : compute ? compute : download, "clFinish", error);
}

static gboolean
check_size (ClsDevice *device, guint64 bytes, guint64 limit, const char *what, const char *how,
    GError **error)
{
  return bytes <= limit ||
         cls_fail (error, CLS_ERROR_MEMORY,
             "%s needs %" G_GUINT64_FORMAT " MiB of device memory, and %s has %" G_GUINT64_FORMAT
             " MiB%s; use smaller pictures or another device",
             what, cls_round_up (bytes, 1 << 20) >> 20, device->name, limit >> 20, how);
}

gboolean
cls_device_check_memory (ClsDevice *device, guint64 bytes, const char *what, GError **error)
{
  return check_size (device, bytes, device->memory, what, "", error);
}

gboolean
cls_device_check_allocation (ClsDevice *device, guint64 bytes, const char *what, GError **error)
{
  /* Kernels address a buffer with 32 bits. */
  return check_size (
      device, bytes, MIN (device->max_allocation, G_MAXUINT32), what, " in one piece", error);
}

static void CL_CALLBACK
free_pages (cl_mem mem, void *pages)
{
  free (pages);
}

static cl_mem
create_buffer (ClsDevice *device, gsize size, GError **error)
{
  void *pages = device->is_cpu && size >= CLS_HUGE_PAGE / 2 ? cls_pages_alloc (size) : NULL;
  cl_int status;
  cl_mem mem = clCreateBuffer (
      device->context, pages ? CL_MEM_USE_HOST_PTR : CL_MEM_READ_WRITE, size, pages, &status);

  if (cls_check (status, "clCreateBuffer", error) &&
      (!pages || CLS_CALL (error, clSetMemObjectDestructorCallback, mem, free_pages, pages)))
    return mem;
  g_clear_pointer (&mem, clReleaseMemObject);
  free (pages);
  return NULL;
}

cl_mem
cls_device_alloc (ClsDevice *device, gsize bytes, gconstpointer data, GError **error)
{
  const cl_uint zero = 0;
  gboolean copies = data && bytes;
  gsize size = copies ? bytes : cls_round_up (MAX (bytes, 1), sizeof zero);
  cl_int status;

  if (!cls_device_check_allocation (device, bytes, "a buffer", error))
    return NULL;

  if (copies) {
    cl_mem copy =
        clCreateBuffer (device->context, CL_MEM_COPY_HOST_PTR, size, (void *) data, &status);

    return cls_check (status, "clCreateBuffer", error) ? copy : NULL;
  }

  cl_mem mem = create_buffer (device, size, error);

  if (mem && !CLS_CALL (error, clEnqueueFillBuffer, device->compute, mem, &zero, sizeof zero, 0,
                 size, 0, NULL, NULL))
    g_clear_pointer (&mem, clReleaseMemObject);
  return mem;
}
