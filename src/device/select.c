/* Finding the devices, and choosing one. */
#include "device/private.h"

#include <string.h>

#define MAX_PLATFORMS 32
#define MAX_DEVICES 64 /* of one platform */
#define MAX_STRING 1024

char *
cls_device_string (cl_device_id id, cl_device_info what)
{
  char text[MAX_STRING] = "";

  clGetDeviceInfo (id, what, sizeof text - 1, text, NULL);
  return g_utf8_make_valid (g_strstrip (text), -1);
}

char *
cls_platform_string (cl_device_id id, cl_platform_info what)
{
  char text[MAX_STRING] = "";
  cl_platform_id platform = NULL;

  if (clGetDeviceInfo (id, CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform, NULL) ==
      CL_SUCCESS)
    clGetPlatformInfo (platform, what, sizeof text - 1, text, NULL);
  return g_utf8_make_valid (g_strstrip (text), -1);
}

static void
info_free (gpointer data)
{
  ClsDeviceInfo *info = data;

  g_free (info->name);
  g_free (info->platform);
  g_free (info->driver);
  g_free (info);
}

static void
add_if_usable (GPtrArray *list, cl_device_id id)
{
  cl_bool available = CL_FALSE, compiler = CL_FALSE, little_endian = CL_FALSE;
  cl_device_type type = 0;

  CLS_QUERY (id, CL_DEVICE_AVAILABLE, available);
  CLS_QUERY (id, CL_DEVICE_COMPILER_AVAILABLE, compiler);
  CLS_QUERY (id, CL_DEVICE_ENDIAN_LITTLE, little_endian);
  CLS_QUERY (id, CL_DEVICE_TYPE, type);
  if (!available || !compiler || !little_endian)
    return;

  ClsDeviceInfo *info = g_new0 (ClsDeviceInfo, 1);

  info->id = id;
  info->index = list->len;
  info->name = cls_device_string (id, CL_DEVICE_NAME);
  info->driver = cls_device_string (id, CL_DRIVER_VERSION);
  info->platform = cls_platform_string (id, CL_PLATFORM_NAME);
  info->kind = type & CL_DEVICE_TYPE_CPU   ? "cpu"
               : type & CL_DEVICE_TYPE_GPU ? "gpu"
                                           : "accelerator";
  CLS_QUERY (id, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units);
  CLS_QUERY (id, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory);
  g_ptr_array_add (list, info);
}

/* GPUs come before CPUs, then those with memory of their own, then the larger. */
static guint64
rank (const ClsDeviceInfo *info)
{
  cl_bool integrated = CL_TRUE;
  cl_uint megahertz = 0;
  guint64 kind = g_str_equal (info->kind, "gpu") ? 2 : g_str_equal (info->kind, "cpu");

  CLS_QUERY (info->id, CL_DEVICE_HOST_UNIFIED_MEMORY, integrated);
  CLS_QUERY (info->id, CL_DEVICE_MAX_CLOCK_FREQUENCY, megahertz);
  return kind << 61 | (guint64) !integrated << 60 | (guint64) info->compute_units * megahertz;
}

static gboolean
has_kind (const ClsDeviceInfo *info, const char *selector)
{
  return g_ascii_strcasecmp (info->kind, selector) == 0;
}

static gboolean
has_name (const ClsDeviceInfo *info, const char *selector)
{
  return strcasestr (info->name, selector) || strcasestr (info->platform, selector);
}

static ClsDeviceInfo *
best (GPtrArray *list, gboolean (*matches) (const ClsDeviceInfo *, const char *),
    const char *selector)
{
  ClsDeviceInfo *found = NULL;

  for (guint i = 0; i < list->len; i++)
    if (matches (list->pdata[i], selector) && (!found || rank (list->pdata[i]) > rank (found)))
      found = list->pdata[i];
  return found;
}

GPtrArray *
cls_device_list (GError **error)
{
  /* Drivers start up in these calls, and not all of them can in two threads at once. */
  static GMutex lock;
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (info_free);
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint n_platforms = 0;

  g_mutex_lock (&lock);
  if (clGetPlatformIDs (MAX_PLATFORMS, platforms, &n_platforms) != CL_SUCCESS)
    n_platforms = 0;
  for (guint p = 0; p < MIN (n_platforms, MAX_PLATFORMS); p++) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;

    if (clGetDeviceIDs (platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) == CL_SUCCESS)
      for (guint i = 0; i < MIN (count, MAX_DEVICES); i++)
        add_if_usable (list, ids[i]);
  }
  g_mutex_unlock (&lock);

  if (list->len == 0) {
    cls_fail (error, CLS_ERROR_NO_DEVICE,
        "%s; install your GPU's OpenCL driver, or PoCL (pocl-opencl-icd) to run on the CPU",
        n_platforms ? "no OpenCL driver has a usable device" : "no OpenCL driver is installed");
    return NULL;
  }
  best (list, has_name, "")->is_default = TRUE;
  return g_steal_pointer (&list);
}

static ClsDeviceInfo *
find (GPtrArray *list, const char *selector)
{
  guint64 index;

  /* Longer numbers are part of a name, as in "4090". */
  if (g_ascii_string_to_unsigned (selector, 10, 0, 99, &index, NULL))
    return index < list->len ? list->pdata[index] : NULL;
  if (g_ascii_strcasecmp (selector, "gpu") == 0 || g_ascii_strcasecmp (selector, "cpu") == 0)
    return best (list, has_kind, selector);
  return best (list, has_name, selector);
}

cl_device_id
cls_device_select (const char *selector, GError **error)
{
  g_autoptr (GPtrArray) list = cls_device_list (error);

  if (!list)
    return NULL;

  const ClsDeviceInfo *found = find (list, selector ? selector : "");

  if (found)
    return found->id;

  g_autoptr (GString) choices = g_string_new (NULL);

  for (guint i = 0; i < list->len; i++) {
    const ClsDeviceInfo *info = list->pdata[i];

    g_string_append_printf (choices, "%s%u (%s, %s)", i ? ", " : "", i, info->kind, info->name);
  }
  cls_fail (error, CLS_ERROR_NO_DEVICE, "no OpenCL device matches \"%s\"; choose from %s", selector,
      choices->str);
  return NULL;
}
