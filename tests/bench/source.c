/* Sources that cost nothing: they draw into each of their buffers only once. */
#include "harness.h"

#include <gst/app/gstappsrc.h>

struct _BenchSource {
  GstPushSrc parent;
  const TestPicture *picture;
  BenchMemory memory;
  gboolean live;
  GstVideoInfo info;
  guint64 frame;
};

G_DEFINE_TYPE (BenchSource, bench_source, GST_TYPE_PUSH_SRC)

GstBuffer *
bench_buffer (const TestPicture *picture)
{
  const GstVideoInfo info = test_video_info (&picture->video);
  guint8 *bytes = g_malloc0 (info.size);
  ClsHostFrame host = {0};

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (&info); p++) {
    host.data[p] = bytes + info.offset[p];
    host.stride[p] = info.stride[p];
  }
  cls_host_frame_copy (&picture->video, &picture->host, &host);
  return gst_buffer_new_wrapped (bytes, info.size);
}

static void
stamp (GstBuffer *buffer, guint64 frame)
{
  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (frame, GST_SECOND, TEST_FPS);
  GST_BUFFER_DURATION (buffer) =
      gst_util_uint64_scale (frame + 1, GST_SECOND, TEST_FPS) - GST_BUFFER_PTS (buffer);
}

static GstCaps *
get_caps (GstBaseSrc *base, GstCaps *filter)
{
  BenchSource *self = BENCH_SOURCE (base);
  g_autoptr (GstCaps) caps =
      self->picture ? gst_video_info_to_caps (&self->info) : gst_caps_new_any ();

  if (self->memory == BENCH_ON_DEVICE)
    gst_caps_set_features_simple (caps, gst_caps_features_from_string ("memory:CLMemory"));
  return filter ? gst_caps_intersect (filter, caps) : g_steal_pointer (&caps);
}

static gboolean
decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  BenchSource *self = BENCH_SOURCE (base);

  while (self->memory == BENCH_ORDINARY && gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  if (gst_query_get_n_allocation_pools (query) == 0)
    gst_query_add_allocation_pool (query, NULL, self->info.size, MAX (bench_copies (), 2), 0);
  return GST_BASE_SRC_CLASS (bench_source_parent_class)->decide_allocation (base, query);
}

static GMutex sent_lock;
static gint64 sent[TEST_FPS]; /* for the last second */

static gint64 *
sent_at (GstClockTime pts)
{
  return &sent[gst_util_uint64_scale_round (pts, TEST_FPS, GST_SECOND) % TEST_FPS];
}

gint64
bench_source_sent (GstClockTime pts)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sent_lock);

  return *sent_at (pts);
}

/* All sources go by the same beat. */
static void
keep_pace (GstClockTime pts)
{
  const gint64 period = G_USEC_PER_SEC / TEST_FPS;

  g_usleep (period - g_get_monotonic_time () % period);
  g_mutex_lock (&sent_lock);
  *sent_at (pts) = g_get_monotonic_time ();
  g_mutex_unlock (&sent_lock);
}

static GstFlowReturn
fill (GstPushSrc *base, GstBuffer *buffer)
{
  BenchSource *self = BENCH_SOURCE (base);
  GstMiniObject *memory = GST_MINI_OBJECT (gst_buffer_peek_memory (buffer, 0));
  GQuark drawn = g_quark_from_static_string ("bench-drawn");
  gboolean is_new = !gst_mini_object_get_qdata (memory, drawn);
  GstVideoFrame frame;

  /* The map alone makes a frame count as changed, so that it is uploaded again. */
  if (is_new || self->memory != BENCH_ON_DEVICE) {
    if (!gst_video_frame_map (&frame, &self->info, buffer, GST_MAP_WRITE))
      return GST_FLOW_ERROR;

    ClsHostFrame host = test_host_frame (&frame);

    if (is_new)
      cls_host_frame_copy (&self->picture->video, &self->picture->host, &host);
    gst_video_frame_unmap (&frame);
    gst_mini_object_set_qdata (memory, drawn, self, NULL);
  }
  stamp (buffer, self->frame++);
  if (self->live)
    keep_pace (GST_BUFFER_PTS (buffer));
  return GST_FLOW_OK;
}

static void
bench_source_class_init (BenchSourceClass *klass)
{
  static GstStaticPadTemplate source =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &source);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Benchmark source",
      "Source/Video", "Repeats a picture", "The gst-clstitch project");
  GST_BASE_SRC_CLASS (klass)->get_caps = get_caps;
  GST_BASE_SRC_CLASS (klass)->decide_allocation = decide_allocation;
  GST_PUSH_SRC_CLASS (klass)->fill = fill;
}

static void
bench_source_init (BenchSource *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

void
bench_source_set (GstElement *source, const TestPicture *picture, BenchMemory memory, gboolean live)
{
  BenchSource *self = BENCH_SOURCE (source);

  self->picture = picture;
  self->memory = memory;
  self->live = live;
  self->info = test_video_info (&picture->video);
}

static void
push_next (GstAppSrc *source, guint length, gpointer data)
{
  GstBuffer *frame = data;

  stamp (frame, GST_BUFFER_OFFSET (frame)++);
  gst_app_src_push_buffer (source, gst_buffer_copy (frame));
}

void
bench_feed (GstElement *appsrc, const TestPicture *picture)
{
  g_autoptr (GstCaps) caps = test_picture_caps (picture);
  GstBuffer *frame = bench_buffer (picture);

  GST_BUFFER_OFFSET (frame) = 0;
  g_object_set (appsrc, "caps", caps, "format", GST_FORMAT_TIME, NULL);
  gst_app_src_set_callbacks (GST_APP_SRC (appsrc), &(GstAppSrcCallbacks){.need_data = push_next},
      frame, (GDestroyNotify) gst_mini_object_unref);
}
