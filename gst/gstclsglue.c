#include "gstclsglue.h"

#include "gstclscontext.h"
#include "gstclsdebug.h"
#include "gstclsintake.h"
#include "gstclspool.h"
#include "gstclsstream.h"

enum {
  PROP_DEVICE = 2000,
  PROP_DEVICE_NAME,
  PROP_STORAGE,
  PROP_STATS,
};

struct GstClsGlue {
  GstElement *element;
  GstClsIntake *intake;
  GstClsStream *stream; /* from PAUSED on */
  gint storage, failed; /* atomic */

  GMutex lock;
  char *selector;
  gboolean selector_changed; /* since the device was opened */
  ClsDevice *device;
};

static ClsDevice *
ref_device (GstClsGlue *glue)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&glue->lock);

  return glue->device ? cls_device_ref (glue->device) : NULL;
}

GstClsGlue *
gst_cls_glue_new (GstElement *element)
{
  GstClsGlue *glue = g_new0 (GstClsGlue, 1);

  glue->element = element;
  g_mutex_init (&glue->lock);
  glue->intake = gst_cls_intake_new (element);
  return glue;
}

void
gst_cls_glue_free (GstClsGlue *glue)
{
  g_clear_pointer (&glue->stream, gst_cls_stream_free);
  g_clear_pointer (&glue->device, cls_device_unref);
  gst_cls_intake_free (glue->intake);
  g_mutex_clear (&glue->lock);
  g_free (glue->selector);
  g_free (glue);
}

static gpointer
register_storage_type (gpointer unused)
{
  static const GEnumValue values[] = {
      {CLS_STORAGE_AUTO, "What is fastest on the device", "auto"},
      {CLS_STORAGE_IMAGE, "OpenCL images, where the device has ones that hold the frames", "image"},
      {CLS_STORAGE_BUFFER, "OpenCL buffers", "buffer"},
      {0, NULL, NULL},
  };
  GType type = g_enum_register_static ("GstClsStorage", values);

  gst_type_mark_as_plugin_api (type, 0);
  return GSIZE_TO_POINTER (type);
}

void
gst_cls_glue_install_properties (GObjectClass *klass)
{
  static GOnce storage_type = G_ONCE_INIT;
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags until_ready = readable | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY;

  g_object_class_install_property (klass, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "The OpenCL device: an index, \"gpu\", \"cpu\" or part of a name. Unset, it is the "
          "pipeline's, or the best GPU, or the CPU",
          NULL, until_ready));
  g_object_class_install_property (klass, PROP_DEVICE_NAME,
      g_param_spec_string (
          "device-name", "Device name", "The device that runs, from READY on", NULL, readable));
  g_object_class_install_property (klass, PROP_STORAGE,
      g_param_spec_enum ("storage", "Storage", "How frames lie on the device",
          GPOINTER_TO_SIZE (g_once (&storage_type, register_storage_type, NULL)), CLS_STORAGE_AUTO,
          until_ready));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The \"uploads\" and \"downloads\" of frames by all elements that share the device",
          GST_TYPE_STRUCTURE, readable));
}

gboolean
gst_cls_glue_set_property (GstClsGlue *glue, guint id, const GValue *value)
{
  if (id == PROP_DEVICE) {
    g_mutex_lock (&glue->lock);
    g_free (glue->selector);
    glue->selector = g_value_dup_string (value);
    glue->selector_changed = TRUE;
    g_mutex_unlock (&glue->lock);
  } else if (id == PROP_STORAGE) {
    g_atomic_int_set (&glue->storage, g_value_get_enum (value));
  }
  return id == PROP_DEVICE || id == PROP_STORAGE;
}

static GstStructure *
make_stats (ClsDevice *device)
{
  guint uploads = 0, downloads = 0;

  if (device)
    cls_device_count_transfers (device, &uploads, &downloads);
  return gst_structure_new ("application/x-clstitch-stats", "uploads", G_TYPE_UINT, uploads,
      "downloads", G_TYPE_UINT, downloads, NULL);
}

gboolean
gst_cls_glue_get_property (GstClsGlue *glue, guint id, GValue *value)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&glue->lock);

  switch (id) {
    case PROP_DEVICE:
      g_value_set_string (value, glue->selector);
      return TRUE;
    case PROP_DEVICE_NAME:
      g_value_set_string (value, glue->device ? glue->device->name : NULL);
      return TRUE;
    case PROP_STORAGE:
      g_value_set_enum (value, g_atomic_int_get (&glue->storage));
      return TRUE;
    case PROP_STATS:
      g_value_take_boxed (value, make_stats (glue->device));
      return TRUE;
    default:
      return FALSE;
  }
}

/* Takes @device, which may be NULL. */
static void
set_device (GstClsGlue *glue, ClsDevice *device)
{
  g_mutex_lock (&glue->lock);
  ClsDevice *old = glue->device;

  glue->device = device;
  g_mutex_unlock (&glue->lock);
  g_clear_pointer (&old, cls_device_unref);
}

static gboolean
open_device (GstClsGlue *glue)
{
  GError *error = NULL;

  g_mutex_lock (&glue->lock);
  g_autofree char *selector = g_strdup (glue->selector);
  gboolean is_open = glue->device && !glue->selector_changed;

  glue->selector_changed = FALSE;
  g_mutex_unlock (&glue->lock);
  g_atomic_int_set (&glue->failed, FALSE);
  if (is_open)
    return TRUE;

  set_device (glue, gst_cls_context_obtain (glue->element, selector, &error));
  if (!glue->device) {
    gst_cls_glue_fail (glue, error);
    return FALSE;
  }
  GST_INFO_OBJECT (glue->element, "running on %s", glue->device->name);
  g_object_notify (G_OBJECT (glue->element), "device-name");
  return TRUE;
}

GstStateChangeReturn
gst_cls_glue_change_state (GstClsGlue *glue, gpointer parent_class, GstStateChange transition)
{
  gboolean opens = transition == GST_STATE_CHANGE_NULL_TO_READY;
  gboolean starts = transition == GST_STATE_CHANGE_READY_TO_PAUSED;

  if ((opens || starts) && !open_device (glue))
    return GST_STATE_CHANGE_FAILURE;
  if (starts) {
    glue->stream = gst_cls_stream_new (glue->device);
    gst_cls_intake_start (glue->intake, glue->device);
  }

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (glue->element, transition);
  gboolean failed = result == GST_STATE_CHANGE_FAILURE;

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY || (starts && failed)) {
    g_clear_pointer (&glue->stream, gst_cls_stream_free);
    gst_cls_intake_stop (glue->intake);
  }
  if (transition == GST_STATE_CHANGE_READY_TO_NULL || (opens && failed))
    set_device (glue, NULL);
  return result;
}

gboolean
gst_cls_glue_query (GstClsGlue *glue, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT)
    return FALSE;

  g_autoptr (ClsDevice) device = ref_device (glue);

  return device && gst_cls_context_answer (query, device);
}

ClsDevice *
gst_cls_glue_device (GstClsGlue *glue)
{
  return glue->device;
}

ClsStorage
gst_cls_glue_storage (GstClsGlue *glue, const ClsVideo *videos, guint n_videos)
{
  ClsStorage storage = g_atomic_int_get (&glue->storage);

  for (guint i = 0; i < n_videos; i++)
    if (videos[i].format)
      storage = cls_storage_resolve (glue->device, storage, &videos[i]);
  return storage == CLS_STORAGE_AUTO ? CLS_STORAGE_BUFFER : storage;
}

GstFlowReturn
gst_cls_glue_fail (GstClsGlue *glue, GError *error)
{
  static const GstResourceError codes[] = {
      [CLS_ERROR_NO_DEVICE] = GST_RESOURCE_ERROR_NOT_FOUND,
      [CLS_ERROR_DEVICE] = GST_RESOURCE_ERROR_FAILED,
      [CLS_ERROR_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      [CLS_ERROR_SETTINGS] = GST_RESOURCE_ERROR_SETTINGS,
      [CLS_ERROR_FILE] = GST_RESOURCE_ERROR_READ,
  };
  gboolean is_ours = error->domain == CLS_ERROR;
  /* What follows the first line, such as a compiler's log, is the debug text. */
  g_auto (GStrv) parts = g_strsplit (error->message, "\n", 2);

  if (g_atomic_int_compare_and_exchange (&glue->failed, FALSE, TRUE))
    gst_element_message_full (glue->element, GST_MESSAGE_ERROR,
        is_ours ? GST_RESOURCE_ERROR : error->domain,
        is_ours ? (gint) codes[error->code] : error->code, g_strdup (parts[0]),
        g_strdup (parts[0] ? parts[1] : NULL), __FILE__, GST_FUNCTION, __LINE__);
  g_error_free (error);
  return GST_FLOW_ERROR;
}

gboolean
gst_cls_glue_has_failed (GstClsGlue *glue)
{
  return g_atomic_int_get (&glue->failed);
}

gboolean
gst_cls_glue_propose_allocation (GstClsGlue *glue, GstQuery *query)
{
  g_autoptr (ClsDevice) device = ref_device (glue);

  return device && gst_cls_pool_propose (device, query);
}

gboolean
gst_cls_glue_decide_allocation (GstClsGlue *glue, GstQuery *query)
{
  GError *error = NULL;

  if (gst_cls_pool_decide (glue->device, query, &error))
    return TRUE;
  gst_cls_glue_fail (glue, error);
  return FALSE;
}

GstBufferPool *
gst_cls_glue_output_pool (GstClsGlue *glue, GstPad *srcpad, GstCaps *caps, GError **error)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;

  gst_pad_peer_query (srcpad, query);
  if (!gst_cls_pool_decide (glue->device, query, error))
    return NULL;
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  if (gst_buffer_pool_set_active (pool, TRUE))
    return g_steal_pointer (&pool);
  cls_fail (
      error, CLS_ERROR_MEMORY, "the buffer pool for %s does not start", GST_PAD_NAME (srcpad));
  return NULL;
}

ClsFrame *
gst_cls_glue_input (GstClsGlue *glue, GstBuffer *buffer, const GstVideoInfo *info,
    ClsStorage storage, GError **error)
{
  return gst_cls_stream_frame (glue->stream, buffer, info, storage, GST_MAP_READ, error);
}

ClsFrame *
gst_cls_glue_output (GstClsGlue *glue, GstBuffer *buffer, const GstVideoInfo *info,
    ClsStorage storage, GError **error)
{
  return gst_cls_stream_frame (glue->stream, buffer, info, storage, GST_MAP_WRITE, error);
}

GstFlowReturn
gst_cls_glue_finish (GstClsGlue *glue, GError *error)
{
  gst_cls_stream_finish (glue->stream, !error, error ? NULL : &error);
  gst_cls_intake_upload (glue->intake);
  return error ? gst_cls_glue_fail (glue, error) : GST_FLOW_OK;
}
