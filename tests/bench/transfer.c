/* The 4K pair from host to host. On a GPU the floor is the time of the transfers alone. */
#include "bench.h"

#define WIDTH 3840
#define HEIGHT 2160
#define OVERLAP 512
#define BLEND \
  "in0. ! e.sink_0 in1. ! e.sink_1 clblend name=e levels=5 overlap=" G_STRINGIFY (OVERLAP)
#define STRAIGHT BLEND " seam=straight exposure=false"

typedef struct {
  ClsFrame *frame;
  ClsHostBlock *block;
  ClsHostFrame host;
} Traveller;

/* Two go up while the third comes down. */
static gboolean
enqueue_transfers (gpointer data, GError **error)
{
  Traveller *t = data;

  for (guint i = 0; i < 3; i++) {
    cl_event event =
        (i < 2 ? cls_frame_upload : cls_frame_download) (t[i].frame, &t[i].host, NULL, error);

    if (!event)
      return FALSE;
    cls_event_clear (&event);
  }
  return TRUE;
}

static void
time_transfers_alone (const ClsVideo *input, const ClsVideo *output)
{
  Traveller t[3];

  for (guint i = 0; i < 3; i++) {
    const ClsVideo *video = i < 2 ? input : output;
    gsize luma = (gsize) video->width * video->height;

    TEST_OK (t[i].frame = cls_frame_new (test_device (), video, bench_storage (video), &error));
    TEST_OK (t[i].block = cls_host_block_new (test_device (), luma * 3 / 2, &error));
    t[i].host =
        (ClsHostFrame){{t[i].block->data, t[i].block->data + luma}, {video->width, video->width}};
  }
  bench_time_floor (enqueue_transfers, t);
  for (guint i = 0; i < 3; i++) {
    cls_frame_free (t[i].frame);
    cls_host_block_free (t[i].block);
  }
}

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
    time_transfers_alone (&left->video, &whole->video);
}

#define ROUTE(text, ...) host_to_host, (&(const Route){text " ! out.", .memory = __VA_ARGS__})

static const BenchCase cases[] = {
    {"transfer/pooled", ROUTE (STRAIGHT, BENCH_POOLED), .gpu_ms = 0.60},
    {"transfer/pooled-queue", ROUTE (STRAIGHT " ! queue", BENCH_POOLED), .sweep = TRUE},
    {"transfer/ordinary", ROUTE (STRAIGHT, BENCH_ORDINARY), .gpu_ms = 2.2},
    {"transfer/live-pooled", ROUTE (BLEND, BENCH_POOLED, .live = TRUE), .gpu_ms = 33},
    {"transfer/live-ordinary", ROUTE (BLEND, BENCH_ORDINARY, .live = TRUE), .gpu_ms = 33},
};

BENCH_CASES (cases)
