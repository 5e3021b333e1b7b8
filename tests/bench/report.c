/* The benchmark's table, and the sweep's ranking. */
#include "harness.h"

#include <string.h>

#define RANKED_OF_EACH 5

typedef struct {
  const char *name;
  double device, pipeline, launch, floor, peer;
  double ours;     /* the slowest way */
  double distance; /* in a ranking: our time over the one that it goes by */
} Row;

static Row row;
static GString *remarks;
static GArray *rows;
static gboolean any_wrong;

gboolean
bench_wants_peers (void)
{
  return test_device ()->is_cpu && !bench_options.no_peers &&
         !(bench_options.sweep && row.peer > 0);
}

void
bench_report_device (double ms)
{
  row.device = ms;
}

void
bench_report_pipeline (double ms)
{
  row.pipeline = ms;
}

void
bench_report_launch (double ms)
{
  row.launch = ms;
}

void
bench_report_floor (double ms)
{
  row.floor = MAX (row.floor, ms);
}

void
bench_note (const char *format, ...)
{
  va_list args;

  g_string_append (remarks, remarks->len ? "; " : "");
  va_start (args, format);
  g_string_append_vprintf (remarks, format, args);
  va_end (args);
}

void
bench_report_peer (const char *name, double ms)
{
  if (row.peer > 0) {
    bench_note ("%s %.3f", name, ms);
  } else {
    bench_note ("peer: %s", name);
    row.peer = ms;
  }
}

void
bench_check (gboolean ok, const char *what)
{
  if (!ok)
    bench_note ("WRONG: %s", what);
  any_wrong |= !ok;
}

void
bench_report_heading (void)
{
  remarks = g_string_new (NULL);
  rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_print ("Device: %s. Milliseconds a frame.\n%-34s %8s %s %8s %8s %8s  %s\n",
      test_device ()->name, "case", "device",
      bench_options.sweep ? "     app   launch" : "pipeline", "copy", "peer", "ratio", "target");
}

static void
print_cell (double value, int decimals)
{
  if (value > 0)
    g_print (" %8.*f", decimals, value);
  else
    g_print (" %8s", "-");
}

void
bench_report_row (const BenchCase *c)
{
  const gboolean is_cpu = test_device ()->is_cpu;
  const int decimals = is_cpu ? 2 : 4;
  const double ours = row.pipeline > 0 ? MAX (row.pipeline, row.launch) : row.device;
  const double ratio = ours > 0 ? row.peer / ours : 0;
  char target[32] = "-";

  if (is_cpu && c->cpu_ratio > 0 && ratio > 0)
    g_snprintf (
        target, sizeof target, "%gx %s", c->cpu_ratio, ratio >= c->cpu_ratio ? "met" : "MISSED");
  if (!is_cpu && c->gpu_ms > 0 && ours > 0)
    g_snprintf (target, sizeof target, "%g %s", c->gpu_ms, ours <= c->gpu_ms ? "met" : "MISSED");

  g_print ("%-34s", c->name);
  print_cell (row.device, decimals);
  print_cell (row.pipeline, decimals);
  if (bench_options.sweep)
    print_cell (row.launch, decimals);
  print_cell (row.floor, decimals);
  print_cell (row.peer, 2);
  print_cell (ratio, 1);
  g_print ("  %-12s %s\n", target, remarks->str);

  row.name = c->name;
  row.ours = ours;
  g_array_append_val (rows, row);
  row = (Row){0};
  g_string_truncate (remarks, 0);
}

static int
farthest_first (gconstpointer a, gconstpointer b)
{
  const Row *first = a, *second = b;

  return (first->distance < second->distance) - (first->distance > second->distance);
}

/* One slow subject would otherwise hide all others. */
static void
rank (gboolean by_peer)
{
  Row *all = (Row *) rows->data;

  for (guint i = 0; i < rows->len; i++) {
    const double other = by_peer ? all[i].peer : all[i].floor;

    all[i].distance = other > 0 ? all[i].ours / other : 0;
  }
  g_array_sort (rows, farthest_first);
  for (guint i = 0; i < rows->len && all[i].distance > 0; i++) {
    guint worse = 0;

    if (i == 0)
      g_print ("\nOur time over the %s's: the worst %d of each subject\n",
          by_peer ? "peer" : "copy", RANKED_OF_EACH);
    for (guint j = 0; j < i; j++)
      worse += strncmp (all[i].name, all[j].name, strcspn (all[i].name, "/") + 1) == 0;
    if (worse < RANKED_OF_EACH)
      g_print ("%-34s %8.2f\n", all[i].name, all[i].distance);
  }
}

gboolean
bench_report_end (void)
{
  if (bench_options.sweep && rows) {
    rank (FALSE);
    rank (TRUE);
  }
  return !any_wrong;
}
