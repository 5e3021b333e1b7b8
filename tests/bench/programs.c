/* Other programs, and the files that they read. */
#include "harness.h"

#include <glib/gstdio.h>

static char *folder;

const char *
bench_file (const char *name, const void *contents, gssize length)
{
  if (!folder)
    TEST_OK (folder = g_dir_make_tmp ("clstitch-bench-XXXXXX", &error));

  g_autofree char *path = g_build_filename (folder, name, NULL);

  /* GLib would wait for the disk before it replaced a file. */
  g_unlink (path);
  TEST_OK (g_file_set_contents (path, contents, length, &error));
  return g_intern_string (path);
}

void
bench_remove_files (void)
{
  g_autoptr (GDir) dir = folder ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    g_unlink (path);
  }
  if (dir)
    g_rmdir (folder);
}

BenchRun
bench_run (const char *format, ...)
{
  static GData *known;
  va_list args;

  va_start (args, format);

  g_autofree char *command = g_strdup_vprintf (format, args), *printed = NULL;
  BenchRun *run = g_datalist_get_data (&known, command);
  const gint64 start = g_get_monotonic_time ();
  gint status = 0;

  va_end (args);
  if (run && bench_options.sweep)
    return *run;
  run = g_new0 (BenchRun, 1);
  if (g_spawn_command_line_sync (command, &printed, NULL, &status, NULL) && status == 0)
    run->ms = (double) (g_get_monotonic_time () - start) / 1000;
  run->printed = g_intern_string (printed ? printed : "");
  g_datalist_set_data_full (&known, command, run, g_free);
  return *run;
}
