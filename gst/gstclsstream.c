#include "gstclsstream.h"

#include "gstclscaps.h"
#include "gstclshost.h"
#include "gstclsmemory.h"

/* Enough that a GPU has work for as long as the host takes to wake up. */
#define STEPS_IN_FLIGHT 8
/* An event costs the host as much as a launch, so not each step has one to be waited for. */
#define STEPS_PER_EVENT 4
/* Steps until a staging memory is written again, and until an unused one is freed. */
#define STAGE_REUSE 2
#define STAGE_EXPIRY 32

/* One buffer in one step. */
typedef struct {
  ClsFrame frame; /* a view, with the coding that the caps give now */
  GstMapFlags access;
  GstClsMemory *memory; /* the buffer's own, or a stage's, or NULL */
  ClsFrame *wrapped;
  GstClsHostMap map;
} Use;

typedef struct {
  GstMemory *memory;
  ClsVideo video;
  guint64 step; /* of its last use */
} Stage;

struct GstClsStream {
  ClsDevice *device;
  guint64 step;
  GPtrArray *uses, *memories; /* of this step */
  GArray *stages;
  cl_event in_flight[STEPS_IN_FLIGHT];
};

static void
use_free (gpointer data)
{
  Use *use = data;

  cls_frame_free (use->wrapped);
  gst_cls_host_unmap (&use->map);
  g_free (use);
}

static void
stage_clear (gpointer data)
{
  gst_memory_unref (((Stage *) data)->memory);
}

GstClsStream *
gst_cls_stream_new (ClsDevice *device)
{
  GstClsStream *self = g_new0 (GstClsStream, 1);

  self->device = cls_device_ref (device);
  self->uses = g_ptr_array_new_with_free_func (use_free);
  self->memories = g_ptr_array_new ();
  self->stages = g_array_new (FALSE, FALSE, sizeof (Stage));
  g_array_set_clear_func (self->stages, stage_clear);
  return self;
}

static gboolean
wait_and_release (GstClsStream *self, cl_event *event, GError **error)
{
  gboolean ok = cls_device_wait (self->device, *event, error);

  cls_event_clear (event);
  return ok;
}

void
gst_cls_stream_free (GstClsStream *self)
{
  cls_device_drain (self->device, NULL);
  for (guint i = 0; i < STEPS_IN_FLIGHT; i++)
    wait_and_release (self, &self->in_flight[i], NULL);
  g_ptr_array_unref (self->uses);
  g_ptr_array_unref (self->memories);
  g_array_unref (self->stages);
  cls_device_unref (self->device);
  g_free (self);
}

static GstClsMemory *
take_stage (GstClsStream *self, const ClsVideo *video, GstVideoFormat format)
{
  for (guint i = 0; i < self->stages->len; i++) {
    Stage *stage = &g_array_index (self->stages, Stage, i);

    if (self->step - stage->step >= STAGE_REUSE && stage->video.format == video->format &&
        stage->video.width == video->width && stage->video.height == video->height) {
      stage->step = self->step;
      return (GstClsMemory *) stage->memory;
    }
  }

  GstVideoInfo layout;

  gst_video_info_set_format (&layout, format, video->width, video->height);

  Stage stage = {gst_cls_memory_new (self->device, video, &layout, TRUE), *video, self->step};

  g_array_append_val (self->stages, stage);
  return (GstClsMemory *) stage.memory;
}

static void
expire_stages (GstClsStream *self)
{
  for (guint i = self->stages->len; i-- > 0;)
    if (self->step - g_array_index (self->stages, Stage, i).step > STAGE_EXPIRY)
      g_array_remove_index (self->stages, i);
}

static gboolean
can_wrap (const GstClsStream *self, const GstClsHostMap *map, ClsStorage storage)
{
  for (guint p = 0; p < map->video.format->n_planes; p++)
    if (map->host.stride[p] < 0)
      return FALSE;
  return self->device->is_cpu && storage == CLS_STORAGE_BUFFER;
}

/* Sets either the use's wrapped frame or its memory. */
static gboolean
reach_foreign (GstClsStream *self, Use *use, GstBuffer *buffer, const GstVideoInfo *info,
    ClsStorage storage, GError **error)
{
  GstClsHostMap *map = &use->map;
  ClsHostFrame staged;

  if (!gst_cls_host_map (map, buffer, info, use->access, error) ||
      !cls_frame_check (self->device, &map->video, error))
    return FALSE;
  if (can_wrap (self, map, storage)) {
    use->wrapped = cls_frame_wrap (self->device, &map->video, &map->host, error);
    return use->wrapped != NULL;
  }

  use->memory = take_stage (self, &map->video, GST_VIDEO_INFO_FORMAT (info));
  if (use->access == GST_MAP_WRITE)
    return TRUE;
  if (!gst_cls_memory_host (use->memory, GST_MAP_WRITE, &staged, error))
    return FALSE;
  cls_host_frame_copy (&map->video, &map->host, &staged);
  return TRUE;
}

ClsFrame *
gst_cls_stream_frame (GstClsStream *self, GstBuffer *buffer, const GstVideoInfo *info,
    ClsStorage storage, GstMapFlags access, GError **error)
{
  ClsVideo video;

  if (!gst_cls_video_from_info (&video, info, error))
    return NULL;

  Use *use = g_new0 (Use, 1);

  g_ptr_array_add (self->uses, use);
  use->access = access;
  use->memory = gst_cls_memory_of (buffer, info, self->device);
  if (!use->memory && !reach_foreign (self, use, buffer, info, storage, error))
    return NULL;

  const ClsFrame *frame = use->wrapped;

  if (use->memory) {
    g_ptr_array_add (self->memories, use->memory);
    frame = gst_cls_memory_frame (use->memory, storage, access, error);
  }
  if (!frame)
    return NULL;
  use->frame = *frame;
  use->frame.video = video;
  return &use->frame;
}

/* Starts the output's download, if it has one, which then is the step's @last event. */
static gboolean
deliver (const Use *use, cl_event *last, GError **error)
{
  ClsHostFrame staged;

  if (use->access != GST_MAP_WRITE || !use->memory || !gst_cls_memory_is_for_host (use->memory))
    return TRUE;
  if (!gst_cls_memory_download (use->memory, error))
    return FALSE;

  cl_event download = gst_cls_memory_transfer (use->memory);

  if (download) {
    cls_event_clear (last);
    *last = download;
  }
  if (!use->map.mapped)
    return TRUE;
  if (!gst_cls_memory_host (use->memory, GST_MAP_READ, &staged, error))
    return FALSE;
  cls_host_frame_copy (&use->map.video, &staged, &use->map.host);
  return TRUE;
}

gboolean
gst_cls_stream_finish (GstClsStream *self, gboolean complete, GError **error)
{
  cl_event *slot = &self->in_flight[self->step % STEPS_IN_FLIGHT];
  gboolean is_cpu = self->device->is_cpu;
  cl_event last = NULL;
  gboolean ok =
      gst_cls_memory_release (self->device, (GstClsMemory **) self->memories->pdata,
          self->memories->len, is_cpu || self->step % STEPS_PER_EVENT == 0 ? &last : NULL, error) &&
      (!is_cpu || cls_device_wait (self->device, last, error));

  for (guint i = 0; ok && complete && i < self->uses->len; i++)
    ok = deliver (self->uses->pdata[i], &last, error);
  /* After a fault, nothing may still be at work in a buffer that is about to be unmapped. */
  if (!ok)
    cls_device_finish (self->device, NULL);
  g_ptr_array_set_size (self->uses, 0);
  g_ptr_array_set_size (self->memories, 0);
  expire_stages (self);

  ok = wait_and_release (self, slot, ok ? error : NULL) && ok;
  *slot = last;
  self->step++;
  return ok;
}
