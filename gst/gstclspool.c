#include "gstclspool.h"

#include "gstclscaps.h"
#include "gstclsmemory.h"

/* A pool hands its buffers out in turn. With these, one is filled while one travels and one is
 * worked on. A CPU is done with each at once, and fewer stay in its cache. */
#define GPU_BUFFERS 3

G_DECLARE_FINAL_TYPE (GstClsPool, gst_cls_pool, GST, CLS_POOL, GstBufferPool)

struct _GstClsPool {
  GstBufferPool parent;
  ClsDevice *device;
  gboolean for_host;
  ClsVideo video;
  GstVideoInfo layout;
  GstVideoAlignment alignment;
};

G_DEFINE_TYPE (GstClsPool, gst_cls_pool, GST_TYPE_BUFFER_POOL)

static const char **
pool_get_options (GstBufferPool *pool)
{
  static const char *options[] = {
      GST_BUFFER_POOL_OPTION_VIDEO_META, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT, NULL};

  return options;
}

static gboolean
pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstClsPool *self = GST_CLS_POOL (pool);
  GstCaps *caps;
  guint size, min, max;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &min, &max) ||
      !gst_cls_video_from_caps (&self->video, &self->layout, caps, NULL))
    return FALSE;

  /* A decoder that gets its borders decodes straight into our memory. */
  gst_video_alignment_reset (&self->alignment);
  if (gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META) &&
      gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT) &&
      gst_buffer_pool_config_get_video_alignment (config, &self->alignment)) {
    if (!gst_video_info_align (&self->layout, &self->alignment))
      return FALSE;
    gst_buffer_pool_config_set_video_alignment (config, &self->alignment);
  }

  self->layout.size = MAX (self->layout.size, size);
  gst_buffer_pool_config_set_params (config, caps, self->layout.size, min, max);
  return GST_BUFFER_POOL_CLASS (gst_cls_pool_parent_class)->set_config (pool, config);
}

static GstFlowReturn
pool_alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstClsPool *self = GST_CLS_POOL (pool);
  GstVideoInfo *layout = &self->layout;

  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (
      *buffer, gst_cls_memory_new (self->device, &self->video, layout, self->for_host));

  GstVideoMeta *meta = gst_buffer_add_video_meta_full (*buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (layout), layout->width, layout->height,
      GST_VIDEO_INFO_N_PLANES (layout), layout->offset, layout->stride);

  meta->alignment = self->alignment;
  return GST_FLOW_OK;
}

static void
pool_finalize (GObject *object)
{
  cls_device_unref (GST_CLS_POOL (object)->device);
  G_OBJECT_CLASS (gst_cls_pool_parent_class)->finalize (object);
}

static void
gst_cls_pool_class_init (GstClsPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pool_finalize;
  pool_class->get_options = pool_get_options;
  pool_class->set_config = pool_set_config;
  pool_class->alloc_buffer = pool_alloc_buffer;
}

static void
gst_cls_pool_init (GstClsPool *self)
{
}

static GstBufferPool *
pool_new (ClsDevice *device, gboolean for_host)
{
  GstClsPool *self = gst_object_ref_sink (g_object_new (gst_cls_pool_get_type (), NULL));

  self->device = cls_device_ref (device);
  self->for_host = for_host;
  return &self->parent;
}

static gboolean
configure (GstBufferPool *pool, GstCaps *caps, guint size, guint min, guint max, gboolean meta)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  if (meta)
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config);
}

static gboolean
parse_query (ClsDevice *device, GstQuery *query, GstCaps **caps, guint *size, GError **error)
{
  GstVideoInfo info;
  ClsVideo video;

  gst_query_parse_allocation (query, caps, NULL);
  if (!gst_cls_video_from_caps (&video, &info, *caps, error))
    return FALSE;
  *size = info.size;
  return cls_frame_check (device, &video, error);
}

gboolean
gst_cls_pool_propose (ClsDevice *device, GstQuery *query)
{
  guint size = 0, min = device->is_cpu ? 0 : GPU_BUFFERS;
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean needs_pool;
  GstCaps *caps;

  if (!parse_query (device, query, &caps, &size, NULL))
    return FALSE;
  gst_query_parse_allocation (query, NULL, &needs_pool);
  if (needs_pool) {
    pool = pool_new (device, FALSE);
    if (!configure (pool, caps, size, min, 0, TRUE))
      return FALSE;
  }
  gst_query_add_allocation_pool (query, pool, size, min, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

gboolean
gst_cls_pool_decide (ClsDevice *device, GstQuery *query, GError **error)
{
  gboolean has_offer = gst_query_get_n_allocation_pools (query) > 0;
  gboolean meta = gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = 0, offered_size = 0, min = 0, max = 0;
  GstCaps *caps;

  if (!parse_query (device, query, &caps, &size, error))
    return FALSE;
  if (has_offer)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &offered_size, &min, &max);

  gboolean for_host = !gst_cls_caps_on_device (caps) && !(pool && GST_IS_CLS_POOL (pool));

  /* A CPU writes into downstream's memory as well as into ours. */
  if (pool && for_host && device->is_cpu &&
      configure (pool, caps, MAX (size, offered_size), min, max, meta)) {
    size = MAX (size, offered_size);
  } else {
    gst_clear_object (&pool);
    pool = pool_new (device, for_host);
    min = MAX (min, device->is_cpu ? 0 : GPU_BUFFERS);
    max = 0;
    if (!configure (pool, caps, size, min, max, meta))
      return cls_fail (error, CLS_ERROR_SETTINGS, "no pool can be made for the output's caps");
  }

  if (has_offer)
    gst_query_set_nth_allocation_pool (query, 0, pool, size, min, max);
  else
    gst_query_add_allocation_pool (query, pool, size, min, max);
  return TRUE;
}
