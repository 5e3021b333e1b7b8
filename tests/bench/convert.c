/* clconvert. --all adds every pair of layouts at 4K. */
#include "filter/convert.h"
#include "bench.h"
#include "convert-reference.h"
#include "filter-peers.h"

#include <math.h>

typedef struct {
  const char *from, *to;
  guint width, height;
} Conversion;

typedef struct {
  ClsConverter *converter;
  ClsFrame *from, *to;
} Work;

static gboolean
enqueue (gpointer data, GError **error)
{
  Work *work = data;

  return cls_converter_run (work->converter, work->from, work->to, error);
}

static gboolean
follows_the_formula (const TestPicture *in, const TestPicture *out)
{
  gboolean right = TRUE;

  for (guint i = 0; i < 30000; i++) {
    guint c = i % test_picture_components (out);
    guint x = i * 7 % cls_video_component_width (&out->video, c);
    guint y = i % cls_video_component_height (&out->video, c);

    right &=
        fabs (test_picture_get (out, c, x, y) - convert_reference (in, &out->video, c, x, y)) < 1;
  }
  return right;
}

/* A copy that moves as many bytes as the conversion reads and writes. */
static void
time_floor (const ClsVideo *from, const ClsVideo *to)
{
  const ClsVideo *videos[] = {from, to};
  guint64 bytes = 0;

  for (guint i = 0; i < 2; i++)
    for (guint p = 0; p < videos[i]->format->n_planes; p++)
      bytes += (guint64) cls_video_row_bytes (videos[i], p) * cls_video_rows (videos[i], p);

  ClsVideo flat = test_video ("GRAY8", bytes / 2 / from->height, from->height);

  bench_time_copy (&flat);
}

static void
conversion (gconstpointer data)
{
  const Conversion *c = data;
  g_autoptr (TestPicture) in = bench_picture (c->from, c->width, c->height);
  ClsVideo video = test_video (c->to, c->width, c->height);
  g_autoptr (TestPicture) out = test_picture_new (&video);
  g_autoptr (ClsConverter) converter = NULL;
  ClsStorage storage = bench_storage (&video);

  TEST_OK (converter = cls_converter_new (test_device (), &in->video, &video, storage, &error));
  bench_time_device (enqueue,
      &(Work){converter, test_picture_frame (in, storage), test_picture_frame (out, storage)});
  test_picture_fetch (out);
  bench_check (follows_the_formula (in, out), "the library's colours");
  time_floor (&in->video, &video);

  g_autofree char *caps = g_strdup_printf ("format=%s%s", c->to,
      video.format->model == CLS_MODEL_YUV    ? ",colorimetry=bt709,chroma-site=mpeg2"
      : video.format->model == CLS_MODEL_GRAY ? ",colorimetry=1:3:5:1"
                                              : "");
  BenchPipeline pipeline = {"in0. ! clconvert ! out.", {in}, caps, BENCH_USUAL};
  g_autoptr (TestPicture) last = bench_time_pipeline (&pipeline);

  bench_check (follows_the_formula (in, last), "the element's colours");
  pipeline.description = "in0. ! videoconvert n-threads=2 ! out.";
  bench_time_peer_pipeline ("videoconvert", &pipeline);

#if BENCH_PEERS
  if (bench_wants_peers () && g_str_equal (c->from, "NV12") && g_str_equal (c->to, "RGBA")) {
    bench_time_peer ("libyuv", convert_with_libyuv, &(ConvertJob){in, last});
    if ((c->width | c->height) % 2 == 0)
      bench_time_peer ("OpenCV", convert_with_opencv, &(ConvertJob){in, last});
  }
#endif
}

static const BenchCase cases[] = {
    {"convert/NV12-RGBA-4k", conversion, &(Conversion){"NV12", "RGBA", 3840, 2160}, .cpu_ratio = 4,
        .gpu_ms = 0.020},
};

BENCH_CASES (cases)

/* YUV and grey become RGBA, and RGB becomes NV12. */
static void
sweep (gconstpointer data)
{
  const BenchShape *s = data;
  const char *to = cls_format_find (s->format)->model == CLS_MODEL_RGB ? "NV12" : "RGBA";

  bench_note ("to %s", to);
  conversion (&(Conversion){s->format, to, s->width, s->height});
}

BENCH_SWEEP ("clconvert", sweep, "NV12 I420 P010_10LE YUY2 GRAY8 RGB RGBA")

/* The formats that are left out differ from one of these only in the order of their samples. Where
 * there is such a twin, it stands in as the target of its own layout. */
__attribute__ ((constructor)) static void
add_pairs (void)
{
  static const char *const layouts[][2] = {{"NV12", "NV21"}, {"I420", "YV12"}, {"Y42B"}, {"Y444"},
      {"YUY2", "UYVY"}, {"P010_10LE"}, {"I420_10LE"}, {"GRAY8"}, {"GRAY16_LE"}, {"RGB", "BGR"},
      {"RGBA", "BGRA"}};
  enum { COUNT = G_N_ELEMENTS (layouts) };
  static struct {
    Conversion conversion;
    BenchCase bench;
    char name[40];
  } pairs[COUNT * COUNT];

  for (guint i = 0; i < COUNT * COUNT; i++) {
    const char *from = layouts[i / COUNT][0], *to = layouts[i % COUNT][i / COUNT == i % COUNT];

    if (!to)
      continue;
    g_snprintf (pairs[i].name, sizeof pairs[i].name, "convert-pair/%s-%s", from, to);
    pairs[i].conversion = (Conversion){from, to, 3840, 2160};
    pairs[i].bench =
        (BenchCase){pairs[i].name, conversion, &pairs[i].conversion, .cpu_ratio = 1, .extra = TRUE};
    bench_add (&pairs[i].bench, 1);
  }
}
