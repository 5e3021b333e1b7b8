/* Timing what runs in this thread. */
#include "harness.h"

#include <stdlib.h>

gboolean
bench_clock_tick (BenchClock *clock)
{
  double elapsed = (double) (g_get_monotonic_time () - clock->start) / 1e6;

  /* The first frame is a window of its own: drivers compile in it. */
  return ++clock->frames >= MIN (clock->window, 2) &&
         elapsed >= bench_options.seconds / (BENCH_WINDOWS + 1);
}

gboolean
bench_clock_lap (BenchClock *clock)
{
  gint64 now = g_get_monotonic_time ();

  if (clock->window >= 2)
    clock->ms[clock->window - 2] = (double) (now - clock->start) / 1e3 / clock->frames;
  clock->start = now;
  clock->frames = 0;
  return ++clock->window == BENCH_WINDOWS + 2;
}

static int
compare (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
bench_clock_median (BenchClock *clock)
{
  qsort (clock->ms, BENCH_WINDOWS, sizeof (double), compare);
  return clock->ms[BENCH_WINDOWS / 2];
}

static double
time_on_device (gboolean (*enqueue) (gpointer data, GError **error), gpointer data)
{
  BenchClock clock = {0};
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

void
bench_time_floor (gboolean (*enqueue) (gpointer data, GError **error), gpointer data)
{
  bench_report_copy (time_on_device (enqueue, data));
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
  g_autoptr (TestPicture) picture = test_picture_new_random (video);
  ClsFrame *frames[2];

  for (guint i = 0; i < 2; i++)
    TEST_OK (frames[i] = cls_frame_new (test_device (), video, CLS_STORAGE_BUFFER, &error));
  TEST_OK (cls_frame_write (frames[0], &picture->host, &error));
  bench_time_floor (enqueue_copy, frames);
  cls_frame_free (frames[0]);
  cls_frame_free (frames[1]);
}

void
bench_time_peer (const char *name, void (*run) (gpointer data), gpointer data)
{
  BenchClock clock = {0};

  if (!bench_wants_peers ())
    return;
  do
    run (data);
  while (!bench_clock_tick (&clock) || !bench_clock_lap (&clock));
  bench_report_peer (name, bench_clock_median (&clock));
}
