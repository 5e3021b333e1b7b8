#include "clock.h"

#include <stdlib.h>

/* Frames until every buffer of the pools has been allocated. */
#define POOL_WARM_UP 8
/* Of a clock's seconds: after so many, it makes do with what it has. */
#define PATIENCE 3

static double
seconds_since (gint64 time)
{
  return (double) (g_get_monotonic_time () - time) / G_USEC_PER_SEC;
}

gboolean
bench_clock_tick (BenchClock *clock)
{
  /* The first frame is a window of its own: drivers compile in it. */
  return ++clock->frames >= MIN (clock->window, 2) &&
         seconds_since (clock->start) >= clock->seconds / (BENCH_WINDOWS + 1);
}

gboolean
bench_clock_lap (BenchClock *clock)
{
  if (clock->window >= 2)
    clock->ms[clock->window - 2] = seconds_since (clock->start) * 1e3 / clock->frames;
  clock->start = g_get_monotonic_time ();
  if (clock->window == 0)
    clock->first = clock->start;
  clock->frames = 0;
  return ++clock->window == BENCH_WINDOWS + 2 ||
         (clock->window > 2 && seconds_since (clock->first) > PATIENCE * clock->seconds);
}

gboolean
bench_clock_output (BenchClock *clock, GstBuffer *buffer, gboolean maps)
{
  GstMapInfo map;

  if (maps && gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
  if (clock->skipped == 0)
    clock->first = g_get_monotonic_time ();
  if (clock->window == 0 && clock->skipped++ < POOL_WARM_UP &&
      seconds_since (clock->first) < PATIENCE * clock->seconds)
    return FALSE;
  return bench_clock_tick (clock) && bench_clock_lap (clock);
}

static int
compare (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
bench_clock_median (BenchClock *clock)
{
  const guint windows = clock->window - 2;

  qsort (clock->ms, windows, sizeof (double), compare);
  return clock->ms[(windows - 1) / 2];
}

double
bench_mean_byte (GstBuffer *buffer, GstCaps *caps)
{
  GstVideoInfo info;
  GstVideoFrame frame;
  double sum = 0;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_true (gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ));
  for (gsize y = 0; y < (gsize) info.height; y++)
    sum += GST_VIDEO_FRAME_COMP_DATA (
        &frame, 0)[y * GST_VIDEO_FRAME_COMP_STRIDE (&frame, 0) +
                   y * 7 % info.width * GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, 0) +
                   (GST_VIDEO_INFO_COMP_DEPTH (&info, 0) > 8)];
  gst_video_frame_unmap (&frame);
  return sum / info.height;
}
