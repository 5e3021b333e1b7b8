#include "gstclsmemory.h"

#include "clstitch/clstitch.h"
#include "gstclsdebug.h"

/* Where the content can lie: HOST, or a frame by its storage. */
#define HOST CLS_STORAGE_AUTO
#define PLACES 3
/* Decoders read a little past a picture. */
#define HOST_SLACK 128

struct GstClsMemory {
  GstMemory parent; /* a part of another memory has nothing else */
  ClsDevice *device;
  ClsVideo video;
  GstVideoInfo layout;
  gboolean for_host;

  GMutex lock;
  ClsHostBlock *block;
  ClsFrame *frames[PLACES];
  ClsStorage written;  /* where the content was last changed */
  ClsStorage last_use; /* HOST before the first */
  gboolean current[PLACES];
  cl_event transfer; /* the last one; it follows all earlier ones */
  gboolean is_upload;
  gboolean kernels_follow; /* the compute queue has been put after that transfer */
  gboolean travels;        /* there has been a transfer since the last kernels */
  cl_event fence;          /* follows the last kernels that used a frame, unless one is due */
  gboolean fence_due;
  GstClFrame for_application;
};

static void
set_event (cl_event *slot, cl_event event)
{
  cls_event_clear (slot);
  *slot = event;
}

static ClsStorage
place_of (const GstClsMemory *self, ClsStorage storage)
{
  return self->device->is_cpu && storage == CLS_STORAGE_BUFFER ? HOST : storage;
}

static void
mark_written (GstClsMemory *self, ClsStorage place)
{
  for (guint i = 0; i < PLACES; i++)
    self->current[i] = i == place;
  self->written = place;
}

static gboolean
alloc_host (GstClsMemory *self, ClsHostFrame *host, GError **error)
{
  if (!self->block)
    self->block = cls_host_block_new (self->device, self->layout.size + HOST_SLACK, error);
  for (guint p = 0; self->block && p < self->video.format->n_planes; p++) {
    host->data[p] = self->block->data + self->layout.offset[p];
    host->stride[p] = self->layout.stride[p];
  }
  return self->block != NULL;
}

static ClsFrame *
alloc_frame (GstClsMemory *self, ClsStorage storage, GError **error)
{
  ClsFrame **frame = &self->frames[storage];
  ClsHostFrame host;

  if (*frame)
    return *frame;
  if (place_of (self, storage) != HOST)
    *frame = cls_frame_new (self->device, &self->video, storage, error);
  else if (cls_frame_check (self->device, &self->video, error) && alloc_host (self, &host, error))
    *frame = cls_frame_wrap (self->device, &self->video, &host, error);
  return *frame;
}

/* Starts what it takes for @place to hold the content. A frame there has been allocated. */
static gboolean
bring_to (GstClsMemory *self, ClsStorage place, GError **error)
{
  ClsHostFrame host;

  if (self->current[place])
    return TRUE;
  if (place != HOST && self->written != HOST) {
    self->current[place] = cls_frame_copy (self->frames[self->written], self->frames[place], error);
    return self->current[place];
  }
  if (!alloc_host (self, &host, error))
    return FALSE;
  if (self->fence_due) {
    set_event (&self->fence, cls_device_mark (self->device, error));
    if (!self->fence)
      return FALSE;
    self->fence_due = FALSE;
  }

  cl_event event = place == HOST
                       ? cls_frame_download (self->frames[self->written], &host, self->fence, error)
                       : cls_frame_upload (self->frames[place], &host, self->fence, error);

  if (!event)
    return FALSE;
  set_event (&self->transfer, event);
  self->is_upload = place != HOST;
  self->kernels_follow = FALSE;
  self->travels = TRUE;
  self->current[place] = TRUE;
  return TRUE;
}

cl_event
gst_cls_memory_transfer (GstClsMemory *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return cls_event_ref (self->transfer);
}

/* Without the lock, so that others can go on enqueuing. */
static gboolean
wait_for_transfer (GstClsMemory *self, GError **error)
{
  cl_event event = gst_cls_memory_transfer (self);
  gboolean ok = cls_device_wait (self->device, event, error);

  cls_event_clear (&event);
  return ok;
}

gboolean
gst_cls_memory_host (GstClsMemory *self, GstMapFlags access, ClsHostFrame *host, GError **error)
{
  g_mutex_lock (&self->lock);
  gboolean ok = alloc_host (self, host, error) && bring_to (self, HOST, error);
  gboolean waits = (access & GST_MAP_WRITE) || !self->is_upload;

  if (ok && (access & GST_MAP_WRITE))
    mark_written (self, HOST);
  g_mutex_unlock (&self->lock);
  return ok && (!waits || wait_for_transfer (self, error));
}

ClsFrame *
gst_cls_memory_frame (GstClsMemory *self, ClsStorage storage, GstMapFlags access, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  ClsFrame *frame = alloc_frame (self, storage, error);
  ClsStorage place = place_of (self, storage);

  if (!frame || ((access & GST_MAP_READ) && !bring_to (self, place, error)))
    return NULL;
  /* Kernels may read a frame while it is being downloaded. */
  if (!self->kernels_follow && ((access & GST_MAP_WRITE) || self->is_upload || place == HOST)) {
    if (!cls_queue_after (self->device->compute, self->transfer, error))
      return NULL;
    self->kernels_follow = TRUE;
  }
  if (access & GST_MAP_WRITE)
    mark_written (self, place);
  self->last_use = storage;
  return frame;
}

static gboolean
expects_transfer (GstClsMemory *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->travels || self->for_host;
}

gboolean
gst_cls_memory_release (
    ClsDevice *device, GstClsMemory *const *memories, guint count, cl_event *fence, GError **error)
{
  /* Of two elements that read one memory, the later must have the last word. */
  static GMutex order;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&order);
  gboolean marks = fence != NULL;

  /* A transfer can make its fence when it starts, but then waits for later kernels too. */
  for (guint i = 0; i < count && !marks; i++)
    marks = expects_transfer (memories[i]);

  cl_event event = marks ? cls_device_mark (device, error) : NULL;
  gboolean ok = event || !marks;

  for (guint i = 0; i < count; i++) {
    g_mutex_lock (&memories[i]->lock);
    set_event (&memories[i]->fence, cls_event_ref (event));
    memories[i]->fence_due = !event;
    memories[i]->travels = FALSE;
    g_mutex_unlock (&memories[i]->lock);
  }
  if (fence)
    *fence = event;
  else
    cls_event_clear (&event);
  return ok;
}

gboolean
gst_cls_memory_upload (GstClsMemory *self, ClsStorage storage, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->written != HOST ||
         (alloc_frame (self, storage, error) && bring_to (self, place_of (self, storage), error));
}

gboolean
gst_cls_memory_download (GstClsMemory *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return bring_to (self, HOST, error);
}

void
gst_cls_memory_prefetch (GstClsMemory *self)
{
  g_mutex_lock (&self->lock);
  if (self->written == HOST)
    bring_to (self, place_of (self, self->last_use), NULL);
  g_mutex_unlock (&self->lock);
}

gboolean
gst_cls_memory_is_for_host (const GstClsMemory *self)
{
  return self->for_host;
}

static GstClsMemory *
whole (GstMemory *memory)
{
  return (GstClsMemory *) (memory->parent ? memory->parent : memory);
}

static GstClFrame *
map_for_application (GstClsMemory *self, GstMapFlags access, GError **error)
{
  const ClsDevice *device = self->device;
  const ClsFrame *frame =
      gst_cls_memory_frame (self, CLS_STORAGE_BUFFER, access | GST_MAP_READ, error);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstClFrame *result = &self->for_application;

  if (frame && !result->context) {
    *result = (GstClFrame){
        device->context, device->id, device->compute, .n_planes = self->video.format->n_planes};
    for (guint p = 0; p < result->n_planes; p++) {
      const ClsPlane *plane = &frame->planes[p];

      result->planes[p] =
          (GstClPlane){plane->mem, plane->offset, plane->stride, plane->row_bytes, plane->rows};
    }
  }
  return frame ? result : NULL;
}

static gpointer
memory_map (GstMemory *memory, GstMapInfo *info, gsize size)
{
  GstClsMemory *self = whole (memory);
  g_autoptr (GError) error = NULL;
  gpointer data = NULL;
  ClsHostFrame host;

  if (info->flags & GST_MAP_CL)
    data = memory->offset == 0 ? map_for_application (self, info->flags, &error) : NULL;
  else if (gst_cls_memory_host (self, info->flags, &host, &error))
    data = self->block->data;
  if (error)
    GST_ERROR ("cannot map a frame: %s", error->message);
  return data;
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *info)
{
  GstClsMemory *self = whole (memory);

  if (info->flags & GST_MAP_CL) {
    gst_cls_memory_release (self->device, &self, 1, NULL, NULL);
    if (self->device->is_cpu)
      cls_device_finish (self->device, NULL);
  } else if (info->flags & GST_MAP_WRITE) {
    /* It may have been uploaded while it was mapped. */
    g_mutex_lock (&self->lock);
    if (self->written == HOST)
      mark_written (self, HOST);
    g_mutex_unlock (&self->lock);
  }
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstMemory *part = g_new0 (GstMemory, 1);

  gst_memory_init (part, GST_MINI_OBJECT_FLAGS (memory) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
      memory->allocator, &whole (memory)->parent, memory->maxsize, memory->align,
      memory->offset + offset, size < 0 ? memory->size - offset : (gsize) size);
  return part;
}

static void
memory_free (GstAllocator *allocator, GstMemory *memory)
{
  if (!memory->parent) {
    GstClsMemory *self = whole (memory);

    wait_for_transfer (self, NULL);
    cls_event_clear (&self->transfer);
    cls_event_clear (&self->fence);
    for (guint i = 0; i < PLACES; i++)
      cls_frame_free (self->frames[i]);
    cls_host_block_free (self->block);
    cls_device_unref (self->device);
    g_mutex_clear (&self->lock);
  }
  g_free (memory);
}

G_DECLARE_FINAL_TYPE (GstClsAllocator, gst_cls_allocator, GST, CLS_ALLOCATOR, GstAllocator)

struct _GstClsAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE (GstClsAllocator, gst_cls_allocator, GST_TYPE_ALLOCATOR)

static void
gst_cls_allocator_class_init (GstClsAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = memory_free;
}

static void
gst_cls_allocator_init (GstClsAllocator *self)
{
  self->parent.mem_type = GST_CL_MEMORY_TYPE;
  self->parent.mem_map_full = memory_map;
  self->parent.mem_unmap_full = memory_unmap;
  self->parent.mem_share = memory_share;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstMemory *
gst_cls_memory_new (
    ClsDevice *device, const ClsVideo *video, const GstVideoInfo *layout, gboolean for_host)
{
  g_autoptr (GstAllocator) allocator =
      gst_object_ref_sink (g_object_new (gst_cls_allocator_get_type (), NULL));
  GstClsMemory *self = g_new0 (GstClsMemory, 1);

  gst_memory_init (&self->parent, 0, allocator, NULL, layout->size, 63, 0, layout->size);
  self->device = cls_device_ref (device);
  self->video = *video;
  self->layout = *layout;
  self->for_host = for_host;
  g_mutex_init (&self->lock);
  mark_written (self, HOST);
  return &self->parent;
}

GstClsMemory *
gst_cls_memory_of (GstBuffer *buffer, const GstVideoInfo *info, ClsDevice *device)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;

  if (!memory || !GST_IS_CLS_ALLOCATOR (memory->allocator) || memory->size != memory->maxsize)
    return NULL;

  GstClsMemory *self = whole (memory);
  const GstVideoInfo *layout = &self->layout;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (self->device != device || layout->finfo != info->finfo || layout->width != info->width ||
      layout->height != info->height)
    return NULL;
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++)
    if (layout->offset[p] != (meta ? meta->offset : info->offset)[p] ||
        layout->stride[p] != (meta ? meta->stride : info->stride)[p])
      return NULL;
  return self;
}
