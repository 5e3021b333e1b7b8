/* The benchmark's command line and its table. */
#include "harness.h"

#include <string.h>

BenchOptions bench_options = {.seconds = 0.6};

static GPtrArray *cases;
static gboolean any_wrong;

static struct {
  double device, pipeline, copy, peer;
  GString *remarks;
} row;

void
bench_add (const BenchCase *table, guint count)
{
  if (!cases)
    cases = g_ptr_array_new ();
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (cases, (gpointer) &table[i]);
}

ClsStorage
bench_storage (const ClsVideo *video)
{
  gboolean image = g_strcmp0 (bench_options.storage, "image") == 0;

  return cls_storage_resolve (test_device (), image ? CLS_STORAGE_IMAGE : CLS_STORAGE_AUTO, video);
}

gboolean
bench_wants_peers (void)
{
  return test_device ()->is_cpu && !bench_options.no_peers;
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
bench_report_copy (double ms)
{
  row.copy = ms;
}

void
bench_note (const char *format, ...)
{
  va_list args;

  g_string_append (row.remarks, row.remarks->len ? "; " : "");
  va_start (args, format);
  g_string_append_vprintf (row.remarks, format, args);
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

static void
print_cell (double value, int decimals)
{
  if (value > 0)
    g_print (" %8.*f", decimals, value);
  else
    g_print (" %8s", "-");
}

static void
run_case (const BenchCase *c)
{
  g_autoptr (GString) remarks = g_string_new (NULL);
  gboolean is_cpu = test_device ()->is_cpu;
  char target[32] = "-";

  memset (&row, 0, sizeof row);
  row.remarks = remarks;
  c->run (c->data);

  double ours = row.pipeline > 0 ? row.pipeline : row.device;
  double ratio = ours > 0 ? row.peer / ours : 0;

  if (is_cpu && c->cpu_ratio > 0 && ratio > 0)
    g_snprintf (
        target, sizeof target, "%gx %s", c->cpu_ratio, ratio >= c->cpu_ratio ? "met" : "MISSED");
  if (!is_cpu && c->gpu_ms > 0 && ours > 0)
    g_snprintf (target, sizeof target, "%g %s", c->gpu_ms, ours <= c->gpu_ms ? "met" : "MISSED");

  g_print ("%-34s", c->name);
  print_cell (row.device, is_cpu ? 2 : 4);
  print_cell (row.pipeline, is_cpu ? 2 : 4);
  print_cell (row.copy, is_cpu ? 2 : 4);
  print_cell (row.peer, 2);
  print_cell (ratio, 1);
  g_print ("  %-12s %s\n", target, remarks->str);
}

static gboolean
is_chosen (const BenchCase *c, char **patterns)
{
  for (guint i = 0; patterns[i]; i++)
    if (strchr (patterns[i], '*')
            ? g_pattern_match_simple (patterns[i], c->name)
            : strstr (c->name, patterns[i]) &&
                  (!c->sweep || bench_options.all || g_str_equal (c->name, patterns[i])))
      return TRUE;
  return !patterns[0] && (!c->sweep || bench_options.all);
}

static gboolean
parse_options (int *argc, char ***argv, GError **error)
{
  BenchOptions *o = &bench_options;
  const GOptionEntry entries[] = {
      {"device", 'd', 0, G_OPTION_ARG_STRING, &o->device, "Index, gpu, cpu or part of a name",
          "NAME"},
      {"storage", 0, 0, G_OPTION_ARG_STRING, &o->storage, "image or buffer", "STORAGE"},
      {"seconds", 's', 0, G_OPTION_ARG_DOUBLE, &o->seconds, "Length of each timing (0.6)", "S"},
      {"all", 'a', 0, G_OPTION_ARG_NONE, &o->all, "Also sweep sizes and formats", NULL},
      {"no-peers", 0, 0, G_OPTION_ARG_NONE, &o->no_peers, "Time only ourselves", NULL},
      {"list", 'l', 0, G_OPTION_ARG_NONE, &o->list, "Name the cases, and run none", NULL},
      {0},
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("[PART-OF-A-NAME | 'PATTERN*']...");

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, argc, argv, error))
    return FALSE;
  if (o->storage && !g_str_equal (o->storage, "image") && !g_str_equal (o->storage, "buffer"))
    return cls_fail (error, CLS_ERROR_SETTINGS, "--storage is image or buffer, not %s", o->storage);
  if (o->device)
    g_setenv ("CLS_TEST_DEVICE", o->device, TRUE);
  return o->list || cls_device_select (g_getenv ("CLS_TEST_DEVICE"), error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  guint chosen = 0;

  g_setenv ("CLS_TEST_DATA", BENCH_DATA, FALSE);
  g_setenv ("GST_PLUGIN_PATH", BENCH_PLUGIN_DIR, FALSE);
  if (!parse_options (&argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return 2;
  }
  gst_init (NULL, NULL);
  test_pictures_make_plain ();
  if (!bench_options.list)
    g_print ("Device: %s. Milliseconds a frame.\n%-34s %8s %8s %8s %8s %8s  %s\n",
        test_device ()->name, "case", "device", "pipeline", "copy", "peer", "ratio", "target");

  for (guint i = 0; i < cases->len; i++) {
    const BenchCase *c = cases->pdata[i];

    if (!is_chosen (c, argv + 1))
      continue;
    chosen++;
    if (bench_options.list)
      g_print ("%s\n", c->name);
    else
      run_case (c);
  }
  test_close_device ();
  if (!chosen)
    g_printerr ("No case has such a name; --list --all names them.\n");
  return any_wrong || !chosen;
}
