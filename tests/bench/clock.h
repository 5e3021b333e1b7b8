/* Times a stream of frames. */
#pragma once

#include <gst/video/video.h>

#define BENCH_WINDOWS 5

/* Is told of each frame, and says when it has seen enough. Starts as zeros, but for its seconds. */
typedef struct {
  double seconds;
  gint64 first, start; /* microseconds: of the first frame, and of this window */
  guint frames, skipped;
  guint window; /* 1 is the warm-up */
  double ms[BENCH_WINDOWS];
} BenchClock;

/* TRUE when a window is full; bench_clock_lap() is then due, once the work is done. */
gboolean bench_clock_tick (BenchClock *clock);
/* TRUE after the last window. Slow work gets fewer windows. */
gboolean bench_clock_lap (BenchClock *clock);
/* Both of those for a pipeline's output, which is mapped as a real sink would if @maps. */
gboolean bench_clock_output (BenchClock *clock, GstBuffer *buffer, gboolean maps);
double bench_clock_median (BenchClock *clock);

/* The mean of some of a frame's bytes, by which two processes can compare their outputs. */
double bench_mean_byte (GstBuffer *buffer, GstCaps *caps);
