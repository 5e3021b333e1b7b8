/* From host to host: the 4K pair, and in the sweep clupload with cldownload. On a GPU the floor is
 * the time of the transfers alone. */
#include "bench.h"

#define WIDTH 3840
#define HEIGHT 2160
#define OVERLAP 512
#define BLEND \
  "in0. ! e.sink_0 in1. ! e.sink_1 clblend name=e levels=5 overlap=" G_STRINGIFY (OVERLAP)
#define STRAIGHT BLEND " seam=straight exposure=false"

typedef struct {
  const char *description;
  BenchMemory memory;
  gboolean live;
} Route;

static void
host_to_host (gconstpointer data)
{
  g_autoptr (TestPicture) whole = bench_picture ("NV12", 2 * WIDTH - OVERLAP, HEIGHT);
  g_autoptr (TestPicture) left = test_picture_crop (whole, 0, 0, WIDTH, HEIGHT);
  g_autoptr (TestPicture) right = test_picture_crop (whole, WIDTH - OVERLAP, 0, WIDTH, HEIGHT);
  const Route *route = data;
  BenchPipeline pipeline = {route->description, {left, right}, .memory = route->memory};
  g_autoptr (TestPicture) out = (route->live ? bench_time_live : bench_time_pipeline) (&pipeline);

  bench_check (test_picture_difference (out, whole) == 0, "a split picture does not come back");
  if (test_device ()->is_cpu)
    bench_time_copy (&whole->video);
  else if (!route->live)
    bench_time_transfers (pipeline.inputs, whole);
}

#define ROUTE(text, ...) host_to_host, (&(const Route){text " ! out.", .memory = __VA_ARGS__})

static const BenchCase cases[] = {
    {"transfer/pooled", ROUTE (STRAIGHT, BENCH_POOLED), .gpu_ms = 0.60},
    {"transfer/pooled-queue", ROUTE (STRAIGHT " ! queue", BENCH_POOLED), .extra = TRUE},
    {"transfer/ordinary", ROUTE (STRAIGHT, BENCH_ORDINARY), .gpu_ms = 2.2},
    {"transfer/live-pooled", ROUTE (BLEND, BENCH_POOLED, .live = TRUE), .gpu_ms = 33},
    {"transfer/live-ordinary", ROUTE (BLEND, BENCH_ORDINARY, .live = TRUE), .gpu_ms = 33},
};

BENCH_CASES (cases)

static void
there_and_back (gconstpointer data)
{
  const BenchShape *shape = data;
  g_autoptr (TestPicture) in = bench_picture (shape->format, shape->width, shape->height);
  g_autoptr (TestPicture) out =
      bench_time_pipeline (&(BenchPipeline){"in0. ! clupload ! cldownload ! out.", .inputs = {in}});

  bench_check (test_picture_difference (out, in) == 0, "the picture does not come back");
  bench_time_copy (&in->video);
}

BENCH_SWEEP ("clupload", there_and_back, "NV12 I420 P010_10LE RGBA")
