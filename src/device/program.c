/* Building each program once. */
#include "device/private.h"

/* Has a lock of its own, so that only those who want the same program wait for its build. */
typedef struct {
  GMutex lock;
  cl_program program;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->program, clReleaseProgram);
  g_mutex_clear (&entry->lock);
  g_free (entry);
}

GHashTable *
cls_program_table_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, entry_free);
}

static cl_program
from_binary (ClsDevice *device, const char *path, const char *options)
{
  g_autoptr (GBytes) binary = cls_binary_load (path);
  gsize size;

  if (!binary)
    return NULL;

  const guchar *data = g_bytes_get_data (binary, &size);
  cl_program program =
      clCreateProgramWithBinary (device->context, 1, &device->id, &size, &data, NULL, NULL);

  if (program && clBuildProgram (program, 1, &device->id, options, NULL, NULL) != CL_SUCCESS)
    g_clear_pointer (&program, clReleaseProgram);
  return program;
}

/* An application's context may have more devices; the program was built for ours alone. */
static void
keep_binary (cl_program program, const char *path)
{
  gsize sizes[CLS_MAX_CONTEXT_DEVICES] = {0}, filled = 0;
  guint8 *binaries[CLS_MAX_CONTEXT_DEVICES] = {0};

  if (clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &filled) !=
      CL_SUCCESS)
    return;
  for (guint i = 0; i < filled / sizeof (gsize); i++) {
    g_autofree guint8 *binary = g_malloc (sizes[i]);

    binaries[i] = binary;
    if (binary &&
        clGetProgramInfo (program, CL_PROGRAM_BINARIES, filled, binaries, NULL) == CL_SUCCESS)
      cls_binary_store (path, binary, sizes[i]);
    binaries[i] = NULL;
  }
}

static void
report_build (ClsDevice *device, cl_program program, const char *file, GError **error)
{
  gsize size = 0;

  clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

  g_autofree char *log = g_malloc0 (size + 1);

  clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);

  g_autofree char *text = g_utf8_make_valid (g_strstrip (log), -1);

  cls_fail (error, CLS_ERROR_DEVICE,
      "the driver of %s cannot build %s; update it, or choose another device\n%s", device->name,
      file, text);
}

static cl_program
from_source (
    ClsDevice *device, const char *file, const char *source, const char *options, GError **error)
{
  cl_int status;
  cl_program program = clCreateProgramWithSource (device->context, 1, &source, NULL, &status);

  if (!cls_check (status, "clCreateProgramWithSource", error))
    return NULL;
  status = clBuildProgram (program, 1, &device->id, options, NULL, NULL);
  if (status == CL_SUCCESS)
    return program;
  if (status == CL_BUILD_PROGRAM_FAILURE)
    report_build (device, program, file, error);
  else
    cls_check (status, "clBuildProgram", error);
  clReleaseProgram (program);
  return NULL;
}

static cl_program
build (ClsDevice *device, const ClsProgramParams *params, const char *options, GError **error)
{
  g_autofree char *source = cls_source_expand (params, error);

  if (!source)
    return NULL;

  g_autofree char *path = cls_binary_path (CLS_PRIVATE (device)->identity, options, source);
  cl_program program = path ? from_binary (device, path, options) : NULL;

  if (program)
    return program;
  program = from_source (device, params->file, source, options, error);
  if (program && path)
    keep_binary (program, path);
  return program;
}

cl_program
cls_program_get (ClsDevice *device, const ClsProgramParams *params, GError **error)
{
  ClsDevicePrivate *self = CLS_PRIVATE (device);
  const char *extra = g_getenv ("CLS_KERNEL_OPTIONS");
  /* Without the second, PoCL 7 declares no image functions for OpenCL C 1.2. */
  const char *images = params->storage == CLS_STORAGE_IMAGE ? "1 -D__opencl_c_images=1" : "0";
  g_autofree char *options = g_strdup_printf ("-cl-std=CL1.2 -w -DCPU=%d -DIMAGES=%s %s %s",
      device->is_cpu, images, params->options ? params->options : "", extra ? extra : "");
  g_autofree char *key = g_strjoin ("\n", params->file, options, params->source, NULL);

  g_mutex_lock (&self->lock);
  Entry *entry = g_hash_table_lookup (self->programs, key);

  if (!entry) {
    entry = g_new0 (Entry, 1);
    g_mutex_init (&entry->lock);
    g_hash_table_insert (self->programs, g_steal_pointer (&key), entry);
  }
  g_mutex_unlock (&self->lock);

  g_mutex_lock (&entry->lock);
  if (!entry->program)
    entry->program = build (device, params, g_strstrip (options), error);
  cl_program program = entry->program;

  g_mutex_unlock (&entry->lock);
  return program;
}
