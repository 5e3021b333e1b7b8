/* Timing what runs in this thread, and the floors. */
#include "harness.h"

static double
time_on_device (gboolean (*enqueue) (gpointer data, GError **error), gpointer data)
{
  BenchClock clock = {.seconds = bench_options.seconds};
  guint batch = 1;

  /* Enqueuing takes next to no time, so frames go in batches, which grow to fill a window. */
  for (gboolean done = FALSE; !done;) {
    gboolean full = FALSE;

    for (guint i = 0; i < batch; i++)
      TEST_OK (enqueue (data, &error));
    TEST_OK (cls_device_finish (test_device (), &error));
    for (guint i = 0; i < batch; i++)
      full = bench_clock_tick (&clock);
    if (full)
      done = bench_clock_lap (&clock);
    else if (clock.window == 1)
      batch = MAX (clock.frames / 2, 1);
  }
  return bench_clock_median (&clock);
}

void
bench_time_device (gboolean (*enqueue) (gpointer data, GError **error), gpointer data)
{
  bench_report_device (time_on_device (enqueue, data));
}

static gboolean
enqueue_copy (gpointer data, GError **error)
{
  ClsFrame **frames = data;

  return cls_frame_copy (frames[0], frames[1], error);
}

void
bench_time_copy (const ClsVideo *video)
{
  g_autoptr (TestPicture) picture =
      bench_picture (video->format->name, video->width, video->height);
  ClsFrame *frames[2];

  for (guint i = 0; i < 2; i++)
    TEST_OK (frames[i] = cls_frame_new (test_device (), video, CLS_STORAGE_BUFFER, &error));
  TEST_OK (cls_frame_write (frames[0], &picture->host, &error));
  bench_report_floor (time_on_device (enqueue_copy, frames));
  cls_frame_free (frames[0]);
  cls_frame_free (frames[1]);
}

typedef struct {
  ClsFrame *frame;
  ClsHostBlock *block;
  ClsHostFrame host;
} Traveller;

/* The last one comes down. */
static gboolean
enqueue_transfers (gpointer data, GError **error)
{
  for (Traveller *t = data; t->frame; t++) {
    cl_event event =
        (t[1].frame ? cls_frame_upload : cls_frame_download) (t->frame, &t->host, NULL, error);

    if (!event)
      return FALSE;
    cls_event_clear (&event);
  }
  return TRUE;
}

static void
prepare_traveller (Traveller *t, const TestPicture *picture)
{
  const ClsVideo *video = &picture->video;
  gsize starts[CLS_MAX_PLANES + 1] = {0};

  t->host = picture->host;
  for (guint p = 0; p < video->format->n_planes; p++)
    starts[p + 1] = starts[p] + t->host.stride[p] * cls_video_rows (video, p);
  TEST_OK (t->frame = cls_frame_new (test_device (), video, bench_storage (video), &error));
  TEST_OK (t->block = cls_host_block_new (test_device (), starts[video->format->n_planes], &error));
  for (guint p = 0; p < video->format->n_planes; p++)
    t->host.data[p] = t->block->data + starts[p];
}

void
bench_time_transfers (const TestPicture *const *inputs, const TestPicture *output)
{
  Traveller travellers[BENCH_MAX_INPUTS + 2] = {0};
  guint n = 0;

  for (; n < BENCH_MAX_INPUTS && inputs[n]; n++)
    prepare_traveller (&travellers[n], inputs[n]);
  prepare_traveller (&travellers[n], output);
  bench_report_floor (time_on_device (enqueue_transfers, travellers));
  for (guint i = 0; i <= n; i++) {
    cls_frame_free (travellers[i].frame);
    cls_host_block_free (travellers[i].block);
  }
}

void
bench_time_peer (const char *name, void (*run) (gpointer data), gpointer data)
{
  BenchClock clock = {.seconds = bench_options.seconds};

  if (!bench_wants_peers ())
    return;
  do
    run (data);
  while (!bench_clock_tick (&clock) || !bench_clock_lap (&clock));
  bench_report_peer (name, bench_clock_median (&clock));
}
