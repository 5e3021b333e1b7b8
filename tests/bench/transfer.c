/* To the device and back: a frame as large as the 4K pair, with the least of kernels in between. */
#include "bench.h"

static void
there_and_back (gconstpointer data)
{
  g_autoptr (TestPicture) in = bench_picture ("NV12", 7680, 2160);
  /* The frame must change on the device, or the host's side of it stays good. */
  BenchPipeline pipeline = {"in0. ! clconvert ! queue max-size-bytes=0 max-size-buffers=2 ! out.",
      {in}, "format=NV21", GPOINTER_TO_INT (data)};
  g_autoptr (TestPicture) out = bench_time_pipeline (&pipeline);
  gboolean same = TRUE;

  for (guint y = 0; y < 1080; y++)
    for (guint c = 0; c < 3; c++)
      same &= test_picture_get (out, c, 3 * y, y) == test_picture_get (in, c, 3 * y, y);
  bench_check (same, "the picture has changed");
  bench_time_copy (&in->video);
}

static const BenchCase cases[] = {
    {"transfer/pooled", there_and_back, GINT_TO_POINTER (BENCH_POOLED), .sweep = TRUE},
    {"transfer/ordinary", there_and_back, GINT_TO_POINTER (BENCH_ORDINARY), .sweep = TRUE},
};

BENCH_CASES (cases)
