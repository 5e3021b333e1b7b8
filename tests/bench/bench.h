/* The benchmark's harness. A feature has one file with a table of cases, and one line in
 * meson.build. A case times what it can, checks the result, and so fills one row. Times are
 * milliseconds a frame by the wall clock: the median of several windows, after a warm-up. */
#pragma once

#include "support.h"

#define BENCH_MAX_INPUTS 32

typedef struct {
  const char *name; /* "feature/case" */
  void (*run) (gconstpointer data);
  gconstpointer data;
  double cpu_ratio; /* the target on a CPU: the first peer's time over ours; 0 for none */
  double gpu_ms;    /* the target on an H100; 0 for none */
  gboolean extra;   /* runs only with --all, or when it is named */
} BenchCase;

void bench_add (const BenchCase *table, guint count);

#define BENCH_CASES(table)                                     \
  __attribute__ ((constructor)) static void add_##table (void) \
  {                                                            \
    bench_add (table, G_N_ELEMENTS (table));                   \
  }

/* The data of a case of the sweep. */
typedef struct {
  const char *format;
  guint width, height;
} BenchShape;

/* Adds a case to the sweep for each of its sizes and each of @formats, a list with spaces. Only
 * the first format runs at sizes other than 4K without --all. */
void bench_add_sweep (const char *subject, void (*run) (gconstpointer shape), const char *formats);

#define BENCH_SWEEP(subject, run, formats)                   \
  __attribute__ ((constructor)) static void add_##run (void) \
  {                                                          \
    bench_add_sweep (subject, run, formats);                 \
  }

/* The device is test_device(), and this is the storage for its frames; never AUTO. */
ClsStorage bench_storage (const ClsVideo *video);

/* A photograph, repeated by mirroring to any size; a generated texture without the test data. */
TestPicture *bench_picture (const char *format, guint width, guint height);
/* The same from the even column @x on, as a camera with less exposure sees it. */
TestPicture *bench_darker_picture (const char *format, guint x, guint width, guint height);
/* @tile, of even width, over and over, from its even column @x on. */
TestPicture *bench_repeat (const TestPicture *tile, guint x, guint width, guint height);

/* How many copies of an input take turns, so that none stays in a CPU's cache. The sweep has one,
 * as imagefreeze does. A case needs this only if all its frames together fit such a cache. */
guint bench_copies (void);

/* Writes a file that lasts until the benchmark ends, and returns its path. */
const char *bench_file (const char *name, const void *contents, gssize length);

typedef struct {
  double ms; /* 0 if it failed */
  const char *printed;
} BenchRun;

/* Runs a command line, split as a shell would. The sweep runs each distinct one only once. */
BenchRun bench_run (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* @enqueue puts one frame's work on the device. */
void bench_time_device (gboolean (*enqueue) (gpointer data, GError **error), gpointer data);

/* The floor: a copy of one such frame, on the device. */
void bench_time_copy (const ClsVideo *video);
/* That from host to host: @inputs, which end with NULL, go up to a GPU while @output comes down. */
void bench_time_transfers (const TestPicture *const *inputs, const TestPicture *output);

typedef enum {
  BENCH_USUAL,     /* ordinary on a CPU, on the device on a GPU */
  BENCH_ON_DEVICE, /* CLMemory in and out */
  BENCH_POOLED,    /* system memory in and out, the input written into the pools that we offer */
  BENCH_ORDINARY,  /* system memory in and out, the input in the source's own */
} BenchMemory;

typedef struct {
  /* As for gst-launch-1.0, from the sources in0, in1, ... to the sink out:
   * "clblend name=e overlap=512 ! out.  in0. ! e.sink_0  in1. ! e.sink_1" */
  const char *description;
  const TestPicture *inputs[BENCH_MAX_INPUTS]; /* every frame of that source; then NULL */
  const char *output_caps;                     /* fields such as "format=RGBA", or NULL */
  BenchMemory memory;
} BenchPipeline;

/* Returns the last output, for the case to check. The sweep takes no notice of the memory: it times
 * the pipeline between appsrc and appsink, and in gst-launch-1.0. */
TestPicture *bench_time_pipeline (const BenchPipeline *pipeline);
/* The same at a camera's pace. The time is then the latency, and the load is noted. */
TestPicture *bench_time_live (const BenchPipeline *pipeline);

/* Peers are timed on a CPU alone, and are worth preparing only if this says so. Code that needs
 * their libraries stands under #if BENCH_PEERS. The sweep times only a case's first peer. */
gboolean bench_wants_peers (void);
/* @run does one frame's work. */
void bench_time_peer (const char *name, void (*run) (gpointer data), gpointer data);
void bench_time_peer_pipeline (const char *name, const BenchPipeline *pipeline);

/* For times that the case has measured itself, as of another program. The highest floor counts. */
void bench_report_pipeline (double ms);
void bench_report_floor (double ms);
void bench_report_peer (const char *name, double ms);

/* Adds a remark to the row. */
void bench_note (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Unless @ok, the row says @what is wrong, and the benchmark fails. */
void bench_check (gboolean ok, const char *what);
