/* What the harness's own files share. */
#pragma once

#include "bench.h"
#include "clock.h"
#include "picture-gst.h"

#include <gst/base/gstpushsrc.h>

typedef struct {
  char *device, *storage;
  double seconds; /* of one timing */
  gboolean all, sweep, list, no_peers;
} BenchOptions;

extern BenchOptions bench_options;

/* report.c: the table. A row ends with its case, and the table with the sweep's ranking. */
void bench_report_heading (void);
void bench_report_row (const BenchCase *c);
void bench_report_device (double ms);
void bench_report_launch (double ms);
/* FALSE if a check has failed. */
gboolean bench_report_end (void);

/* programs.c */
void bench_remove_files (void);

/* pipeline.c: @pipeline's description with the device in it, and "out" as a filter to link on. */
GString *bench_describe (const BenchPipeline *pipeline, gboolean on_device);

/* launch.c: times @pipeline in gst-launch-1.0, whose output must have this bench_mean_byte(). */
void bench_time_launch (const BenchPipeline *pipeline, double mean);

/* source.c */
/* A copy in ordinary memory, laid out as its caps say. */
GstBuffer *bench_buffer (const TestPicture *picture);

/* Repeats @picture without end, and at no cost. */
G_DECLARE_FINAL_TYPE (BenchSource, bench_source, BENCH, SOURCE, GstPushSrc)
void bench_source_set (
    GstElement *source, const TestPicture *picture, BenchMemory memory, gboolean live);
/* When the live sources sent the frame with this timestamp, by the monotonic clock. */
gint64 bench_source_sent (GstClockTime pts);

/* Has an appsrc do the same, from an application's own memory. */
void bench_feed (GstElement *appsrc, const TestPicture *picture);
