/* What the harness's own files share. */
#pragma once

#include "bench.h"

#include <gst/base/gstpushsrc.h>
#include <gst/video/video.h>

#define BENCH_WINDOWS 5
#define BENCH_FPS 30

typedef struct {
  char *device, *storage;
  double seconds; /* of one timing */
  gboolean all, list, no_peers;
} BenchOptions;

extern BenchOptions bench_options;

/* Is told of each frame, and says when it has seen enough. Starts as zeros. */
typedef struct {
  gint64 start; /* microseconds */
  guint frames;
  guint window; /* 1 is the warm-up */
  double ms[BENCH_WINDOWS];
} BenchClock;

/* TRUE when a window is full; bench_clock_lap() is then due, once the work is done. */
gboolean bench_clock_tick (BenchClock *clock);
/* TRUE after the last window. */
gboolean bench_clock_lap (BenchClock *clock);
double bench_clock_median (BenchClock *clock);

void bench_report_device (double ms);
void bench_report_pipeline (double ms);
void bench_report_copy (double ms);

/* source.c: repeats @picture without end, and at no cost. */
G_DECLARE_FINAL_TYPE (BenchSource, bench_source, BENCH, SOURCE, GstPushSrc)
void bench_source_set (
    GstElement *source, const TestPicture *picture, BenchMemory memory, gboolean live);
/* When the live sources sent the frame with this timestamp, by the monotonic clock. */
gint64 bench_source_sent (GstClockTime pts);
ClsHostFrame bench_host_frame (const GstVideoFrame *frame);
