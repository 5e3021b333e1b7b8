/* A source that costs nothing: it draws into each buffer of its pool only once. */
#include "harness.h"

#define ORDINARY_BUFFERS 2

struct _BenchSource {
  GstPushSrc parent;
  const TestPicture *picture;
  BenchMemory memory;
  gboolean live;
  GstVideoInfo info;
  guint64 frame;
};

G_DEFINE_TYPE (BenchSource, bench_source, GST_TYPE_PUSH_SRC)

ClsHostFrame
bench_host_frame (const GstVideoFrame *frame)
{
  ClsHostFrame host = {0};

  for (guint p = 0; p < GST_VIDEO_FRAME_N_PLANES (frame); p++) {
    host.data[p] = GST_VIDEO_FRAME_PLANE_DATA (frame, p);
    host.stride[p] = GST_VIDEO_FRAME_PLANE_STRIDE (frame, p);
  }
  return host;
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
    gst_query_add_allocation_pool (query, NULL, self->info.size, ORDINARY_BUFFERS, 0);
  return GST_BASE_SRC_CLASS (bench_source_parent_class)->decide_allocation (base, query);
}

static GMutex sent_lock;
static gint64 sent[BENCH_FPS]; /* for the last second */

static gint64 *
sent_at (GstClockTime pts)
{
  return &sent[gst_util_uint64_scale_round (pts, BENCH_FPS, GST_SECOND) % BENCH_FPS];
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
  const gint64 period = G_USEC_PER_SEC / BENCH_FPS;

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

    ClsHostFrame host = bench_host_frame (&frame);

    if (is_new)
      cls_host_frame_copy (&self->picture->video, &self->picture->host, &host);
    gst_video_frame_unmap (&frame);
    gst_mini_object_set_qdata (memory, drawn, self, NULL);
  }
  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (self->frame++, GST_SECOND, BENCH_FPS);
  GST_BUFFER_DURATION (buffer) =
      gst_util_uint64_scale (self->frame, GST_SECOND, BENCH_FPS) - GST_BUFFER_PTS (buffer);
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
  static const GstVideoColorMatrix matrices[] = {
      [CLS_MATRIX_BT709] = GST_VIDEO_COLOR_MATRIX_BT709,
      [CLS_MATRIX_BT601] = GST_VIDEO_COLOR_MATRIX_BT601,
      [CLS_MATRIX_BT2020] = GST_VIDEO_COLOR_MATRIX_BT2020,
  };
  BenchSource *self = BENCH_SOURCE (source);
  const ClsVideo *video = &picture->video;
  GstVideoInfo *info = &self->info;

  self->picture = picture;
  self->memory = memory;
  self->live = live;
  gst_video_info_set_format (
      info, gst_video_format_from_string (video->format->name), video->width, video->height);
  info->fps_n = BENCH_FPS;
  info->colorimetry.range =
      video->full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
  if (video->format->model == CLS_MODEL_YUV) {
    info->colorimetry.matrix = matrices[video->matrix];
    info->chroma_site = (video->cosited_x ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
                        (video->cosited_y ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);
    if (!info->chroma_site)
      info->chroma_site = GST_VIDEO_CHROMA_SITE_NONE;
  }
}
