/* Two aligned pictures, beside OpenCV's multi-band blender on their overlap alone. */
#include "bench.h"

#include "blend-support.h"

typedef struct {
  const char *format;
  guint width, height, overlap, levels;
  enum { STRAIGHT_SEAM, DEFAULT_SETTINGS, WITH_PARALLAX } settings;
} Case;

#if BENCH_PEERS
/* With @kept, glibc does not give OpenCV's pyramids back to the system between two frames. */
static void
time_opencv (const Case *c, const char *name, gboolean kept)
{
  if (bench_wants_peers ())
    bench_report_peer (name,
        g_ascii_strtod (bench_run ("env %s \"%s\" %u %u %u",
                            kept ? "MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=4000000000" : "",
                            BENCH_BLEND_PEER, c->overlap, c->height, c->levels ? c->levels : 5)
                            .printed,
            NULL));
}
#endif

static void
time_peers (const Case *c, TestPicture *const *cameras)
{
  g_autofree char *cut = g_strdup_printf (
      "compositor name=e background=black sink_1::xpos=%u ! out.  in0. ! e.sink_0  in1. ! e.sink_1",
      c->width - c->overlap);

#if BENCH_PEERS
  time_opencv (c, "OpenCV", FALSE);
  time_opencv (c, "with its memory kept", TRUE);
#endif
  bench_time_peer_pipeline ("hard cut", &(BenchPipeline){cut, .inputs = {cameras[0], cameras[1]}});
}

/* Outside the window the left camera comes through with one gain, which is 1 without exposure. */
static gboolean
shows_left_camera (const Case *c, const TestPicture *out, const TestPicture *left)
{
  double shown = 0, given = 0;

  for (guint y = 0; y < c->height; y++) {
    shown += test_picture_get (out, 0, y % (c->width - c->overlap), y);
    given += test_picture_get (left, 0, y % (c->width - c->overlap), y);
  }
  return c->settings == STRAIGHT_SEAM ? shown == given
                                      : shown > 0.9 * given && shown < 0.98 * given;
}

static void
blend (gconstpointer data)
{
  const Case *c = data;
  /* The right camera is darker and a little off, as a real one is. */
  TestPicture *cameras[3] = {bench_picture (c->format, c->width, c->height),
      bench_darker_picture (c->format, (c->width - c->overlap + 6) & ~1U, c->width, c->height)};
  ClsBlendParams params = c->settings == STRAIGHT_SEAM ? STRAIGHT (0) : DEFAULTS;

  params.levels = c->levels;
  params.parallax = c->settings == WITH_PARALLAX;

  g_autoptr (TestPicture) left = cameras[0], right = cameras[1];
  g_autoptr (TestBlend) library = test_blend_new_pair (
      test_pair (left, right, (gint) c->overlap), cameras, params, bench_storage (&left->video));
  g_autofree char *description = g_strdup_printf (
      "clblend name=e overlap=%u levels=%u %s ! out.  in0. ! e.sink_0  in1. ! e.sink_1", c->overlap,
      c->levels,
      c->settings == STRAIGHT_SEAM ? "seam=straight exposure=false"
      : params.parallax            ? "parallax=true"
                                   : "");
  const TestPicture *first = test_blend_run (library, cameras, 2);

  bench_check (shows_left_camera (c, first, left), "the left camera is not in its place");
  bench_time_device (test_blend_enqueue, library);

  g_autoptr (TestPicture) out =
      bench_time_pipeline (&(BenchPipeline){description, .inputs = {left, right}});

  test_picture_fetch (library->output);
  bench_check (
      test_picture_difference (out, library->output) <= 1, "the element and the library differ");
  bench_time_copy (&out->video);
  time_peers (c, cameras);
}

#define BLEND(name, ...)              \
  "blend/" name, blend, &(const Case) \
  {                                   \
    __VA_ARGS__                       \
  }

static const BenchCase cases[] = {
    {BLEND ("4k-straight", "NV12", 3840, 2160, 512, 5, STRAIGHT_SEAM), .cpu_ratio = 12,
        .gpu_ms = 0.060},
    {BLEND ("4k-default", "NV12", 3840, 2160, 512, 0, DEFAULT_SETTINGS), .cpu_ratio = 8,
        .gpu_ms = 0.12},
    {BLEND ("4k-parallax", "NV12", 3840, 2160, 512, 0, WITH_PARALLAX), .gpu_ms = 0.24},
    {BLEND ("1080p-straight", "NV12", 1920, 1080, 256, 5, STRAIGHT_SEAM), .gpu_ms = 0.045},
    {BLEND ("8k-straight", "NV12", 7680, 4320, 1024, 7, STRAIGHT_SEAM), .gpu_ms = 0.16},
};

BENCH_CASES (cases)

static void
sweep (gconstpointer data)
{
  const BenchShape *s = data;

  blend (
      &(Case){s->format, s->width, s->height, MAX (s->width / 15 * 2, 128), 0, DEFAULT_SETTINGS});
}

BENCH_SWEEP ("clblend", sweep, "NV12 I420 P010_10LE I420_10LE YUY2 GRAY8 BGRx RGBA")
