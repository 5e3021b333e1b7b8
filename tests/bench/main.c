/* The benchmark's command line and its list of cases. */
#include "harness.h"

#include <string.h>

BenchOptions bench_options;

static GArray *cases, *swept; /* BenchCase */

static void
append (GArray **array, const BenchCase *table, guint count)
{
  if (!*array)
    *array = g_array_new (FALSE, FALSE, sizeof (BenchCase));
  g_array_append_vals (*array, table, count);
}

void
bench_add (const BenchCase *table, guint count)
{
  append (&cases, table, count);
}

void
bench_add_sweep (const char *subject, void (*run) (gconstpointer shape), const char *formats)
{
  static const struct {
    const char *name;
    guint width, height;
  } sizes[] = {{"360p", 640, 360}, {"1080p", 1920, 1080}, {"odd", 1917, 1079}, {"4k", 3840, 2160},
      {"8k", 7680, 4320}};
  g_auto (GStrv) names = g_strsplit (formats, " ", -1);

  for (char **format = names; *format; format++) {
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
      BenchShape *shape = g_new (BenchShape, 1);

      *shape = (BenchShape){g_intern_string (*format), sizes[i].width, sizes[i].height};
      append (&swept,
          &(BenchCase){g_strdup_printf ("%s/%s-%s", subject, *format, sizes[i].name), run,
              .data = shape, .extra = format != names && shape->width != 3840},
          1);
    }
  }
}

guint
bench_copies (void)
{
  return test_device ()->is_cpu && !bench_options.sweep ? 8 : 1;
}

ClsStorage
bench_storage (const ClsVideo *video)
{
  gboolean image = g_strcmp0 (bench_options.storage, "image") == 0;

  return cls_storage_resolve (test_device (), image ? CLS_STORAGE_IMAGE : CLS_STORAGE_AUTO, video);
}

static gboolean
is_chosen (const BenchCase *c, char **patterns)
{
  for (guint i = 0; patterns[i]; i++)
    if (strchr (patterns[i], '*')
            ? g_pattern_match_simple (patterns[i], c->name)
            : strstr (c->name, patterns[i]) &&
                  (!c->extra || bench_options.all || g_str_equal (c->name, patterns[i])))
      return TRUE;
  return !patterns[0] && (!c->extra || bench_options.all);
}

static gboolean
parse_options (int *argc, char ***argv, GError **error)
{
  BenchOptions *o = &bench_options;
  const GOptionEntry entries[] = {
      {"device", 'd', 0, G_OPTION_ARG_STRING, &o->device, "Index, gpu, cpu or part of a name",
          "NAME"},
      {"storage", 0, 0, G_OPTION_ARG_STRING, &o->storage, "image or buffer", "STORAGE"},
      {"seconds", 's', 0, G_OPTION_ARG_DOUBLE, &o->seconds,
          "Length of each timing (0.6, or 0.15 in the sweep)", "S"},
      {"all", 'a', 0, G_OPTION_ARG_NONE, &o->all,
          "Also other settings; in the sweep, every format at every size", NULL},
      {"sweep", 0, 0, G_OPTION_ARG_NONE, &o->sweep,
          "Rank every element and the command, by size and by format", NULL},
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
  if (o->seconds <= 0)
    o->seconds = o->sweep ? 0.15 : 0.6;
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
    bench_report_heading ();

  const GArray *table = bench_options.sweep ? swept : cases;

  for (guint i = 0; i < table->len; i++) {
    const BenchCase *c = &g_array_index (table, BenchCase, i);

    if (!is_chosen (c, argv + 1))
      continue;
    chosen++;
    if (bench_options.list) {
      g_print ("%s\n", c->name);
    } else {
      c->run (c->data);
      bench_report_row (c);
    }
  }
  test_close_device ();
  bench_remove_files ();
  if (!chosen)
    g_printerr ("No case has such a name; --list with --all or --sweep names them.\n");
  return !bench_report_end () || !chosen;
}
