/* Warped rigs with default settings, beside FFmpeg's v360, which warps and does not blend. */
#include "stitch.h"

#include "bench.h"
#include "blend-support.h"

#include <math.h>

typedef struct {
  enum { DUAL_FISHEYE, TWO_WIDE, GRID } kind;
  const char *format;
  guint width, height; /* of a stream */
  guint canvas_width, canvas_height;
  guint cameras;      /* of a grid */
  gboolean unrelated; /* the cameras show no one scene, which takes seconds to film */
} Case;

static char *
describe (const Case *c)
{
  GString *rig = g_string_new (NULL);
  const guint rows = c->cameras > 8 ? 4 : 2, columns = c->cameras / rows;

  g_string_printf (rig, "p f2 w%u h%u v%d\n", c->canvas_width, c->canvas_height,
      c->kind == TWO_WIDE ? 180 : 360);
  /* Two circles of 195 degrees, neither quite straight. */
  for (guint i = 0; c->kind == DUAL_FISHEYE && i < 2; i++)
    g_string_append_printf (rig, "i w%u h%u f2 v390 y%d p%d r%d d%d S%u,%u,0,%u n\"0\"\n", c->width,
        c->height, i ? 179 : 0, i ? 1 : 0, i ? -1 : 0, (gint) c->width / (i ? 4 : -4),
        i * c->width / 2, (i + 1) * c->width / 2, c->height);
  for (guint i = 0; c->kind == TWO_WIDE && i < 2; i++)
    g_string_append_printf (rig, "i w%u h%u f3 v112 y%d p-2 r%d n\"%u\"\n", c->width, c->height,
        i ? 35 : -35, i ? 3 : -3, i);
  for (guint i = 0; c->kind == GRID && i < c->cameras; i++)
    g_string_append_printf (rig, "i w%u h%u f3 v%u y%u p%d r0 n\"%u\"\n", c->width, c->height,
        460 / columns, i % columns * 360 / columns,
        (gint) (2 * (i / columns) + 1 - rows) * (gint) (100 / columns), i);
  return g_string_free (rig, FALSE);
}

char *
bench_fisheye_rig (guint width, guint height)
{
  return describe (&(Case){DUAL_FISHEYE, NULL, width, height, width, .canvas_height = height});
}

/* The scene is on a canvas @width wide, which must be about as fine as the cameras. */
static void
film (const char *text, TestPicture *const *cameras, guint width)
{
  g_autoptr (ClsLayout) layout = test_layout_of_width (text, cameras, width);
  g_autoptr (TestPicture) scene =
      bench_picture (cameras[0]->video.format->name, width, cls_layout_canvas (layout)->height);

  test_pictures_film (layout, cameras, scene, 0.85);
}

static BenchRun
run_v360 (const Case *c, guint frames)
{
  return bench_run ("ffmpeg -nostdin -v error -f lavfi -i testsrc2=s=%ux%u:d=0.04,format=yuv420p,"
                    "loop=-1:1 -vf " BENCH_V360 " -frames:v %u -f null -",
      c->width, c->height, c->canvas_width, c->canvas_height, frames);
}

/* The first camera is the brighter, so where it alone sees, the canvas is a little darker than it.
 */
static gboolean
shows_first_camera (
    const Case *c, const ClsLayout *layout, const TestPicture *out, const TestPicture *camera)
{
  double products = 0, shown = 0, given = 0;

  for (guint y = 0; y < out->video.height; y += 7) {
    for (guint x = 0; x < out->video.width; x += 11) {
      ClsMapped at;

      cls_layout_map (layout, 0, x, y, 1, 1, &at);
      if (at.inside > 0.4 * camera->video.height) {
        const double a = test_picture_get (out, 0, x, y),
                     b = test_picture_get (camera, 0, lrintf (at.x), lrintf (at.y));

        products += a * b;
        shown += a * a;
        given += b * b;
      }
    }
  }
  return products > 0.99 * sqrt (shown * given) && (shown < given || c->unrelated);
}

static void
time_element (const char *text, TestPicture *const *cameras, const TestPicture *expected)
{
  g_autoptr (GString) description = g_string_new (NULL);
  BenchPipeline pipeline = {0};

  g_string_printf (
      description, "clstitch name=e rig=\"%s\" ! out.", bench_file ("rig.pto", text, -1));
  for (guint i = 0; cameras[i]; i++) {
    g_string_append_printf (description, " in%u. ! e.sink_%u", i, i);
    pipeline.inputs[i] = cameras[i];
  }
  pipeline.description = description->str;

  g_autoptr (TestPicture) out = bench_time_pipeline (&pipeline);

  bench_check (test_picture_difference (out, expected) <= 1, "the element and the library differ");
}

static void
stitch (gconstpointer data)
{
  const Case *c = data;
  const guint n = c->kind == GRID ? c->cameras : c->kind == TWO_WIDE ? 2 : 1;
  g_autofree char *text = describe (c);
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func ((GDestroyNotify) test_picture_free);
  TestPicture *cameras[CLS_MAX_CAMERAS + 1] = {NULL};

  for (guint i = 0; i < n; i++)
    g_ptr_array_add (owned, cameras[i] = bench_picture (c->format, c->width, c->height));

  g_autoptr (ClsLayout) layout = test_layout (text, cameras);

  if (!c->unrelated)
    film (text, cameras, MAX (c->canvas_width, c->kind == DUAL_FISHEYE ? c->width : 0));

  const gint64 start = g_get_monotonic_time ();
  g_autoptr (TestBlend) library = test_blend_new_rig (
      cls_layout_ref (layout), cameras, DEFAULTS, bench_storage (&cameras[0]->video));

  bench_note ("plan %.0f ms", (double) (g_get_monotonic_time () - start) / 1000);
  bench_check (shows_first_camera (c, layout, test_blend_run (library, cameras, n), cameras[0]),
      "the first camera is not in its place");
  bench_time_device (test_blend_enqueue, library);
  test_picture_fetch (library->output);
  test_picture_keep (library->output, "bench-stitch");
  time_element (text, cameras, library->output);
  bench_time_copy (&library->output->video);

  if (c->kind == DUAL_FISHEYE && bench_wants_peers ()) {
    const guint frames = MIN (500000000 / c->canvas_width / c->canvas_height, 300);
    const double few = run_v360 (c, 5).ms, many = run_v360 (c, 5 + frames).ms;

    if (few > 0)
      bench_report_peer ("v360 in I420", (many - few) / frames);
  }
}

#define STITCH(name, ...)               \
  "stitch/" name, stitch, &(const Case) \
  {                                     \
    __VA_ARGS__                         \
  }

static const BenchCase cases[] = {
    {STITCH ("4k-fisheye", DUAL_FISHEYE, "NV12", 3840, 1920, 4096, 2048, .cameras = 0),
        .cpu_ratio = 2},
    {STITCH ("8k-fisheye", DUAL_FISHEYE, "NV12", 7680, 3840, 7680, 3840, .cameras = 0),
        .gpu_ms = 0.35},
    {STITCH ("two-5k", TWO_WIDE, "NV12", 5312, 2988, 8500, 3300, .cameras = 0), .gpu_ms = 0.30},
    {STITCH ("1080p-pair", TWO_WIDE, "NV12", 1920, 1080, 3070, 1191, .cameras = 0), .extra = TRUE},
    {STITCH ("shrunk-fisheye", DUAL_FISHEYE, "NV12", 5760, 2880, 1920, 960, .cameras = 0),
        .extra = TRUE},
    {STITCH ("8-cameras", GRID, "NV12", 1280, 720, 4096, 1024, .cameras = 8), .extra = TRUE},
    {STITCH ("32-cameras", GRID, "NV12", 640, 360, 4096, 1024, .cameras = 32), .extra = TRUE},
};

BENCH_CASES (cases)

/* Both circles in one frame, which is half as high as wide, to a canvas of that size. */
static void
sweep (gconstpointer data)
{
  const BenchShape *s = data;
  const guint height = s->width / 2 | s->height % 2;

  stitch (&(Case){DUAL_FISHEYE, s->format, s->width, height, s->width, height, .unrelated = TRUE});
}

BENCH_SWEEP ("clstitch", sweep, "NV12 I420 P010_10LE YUY2 GRAY8 BGRx RGBA")
