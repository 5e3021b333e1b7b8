#include "command/cameras.h"
#include "command/jobs.h"
#include "command/run.h"
#include "command/say.h"
#include "command/timing.h"
#include "device/device.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

static gboolean
print_version (const ClsOptions *options, GError **error)
{
  puts ("clstitch " CLS_VERSION);
  return TRUE;
}

static gboolean
print_devices (const ClsOptions *options, GError **error)
{
  g_autoptr (GPtrArray) devices = cls_device_list (error);
  for (guint i = 0; devices && i < devices->len; i++) {
    const ClsDeviceInfo *device = devices->pdata[i];
    printf ("%u: %s (%s, %u compute units, %.1f GiB)%s\n", i, device->name, device->kind,
        device->compute_units, (double) device->memory / (1 << 30),
        device->is_default ? ", the default" : "");
  }
  return devices != NULL;
}

static gboolean
print_sync (const ClsOptions *options, GError **error)
{
  g_auto (ClsCameras) cameras = {0};
  if (!cls_cameras_open (&cameras, options, error) || !cls_cameras_align (&cameras, options, error))
    return FALSE;
  for (guint i = 1; i < cameras.n; i++)
    printf ("offset %u=%.4f\ndrift %u=%.1f\n", i, cameras.all[i].offset, i,
        (1 / cameras.all[i].speed - 1) * 1e6);
  printf ("length %.6f\n", cls_cameras_seconds (&cameras, cameras.n_frames));
  return TRUE;
}

static int
run (char **argv)
{
  static ClsJobFunc *const jobs[] = {
      [CLS_JOB_STITCH] = cls_job_stitch,
      [CLS_JOB_CALIBRATE] = cls_job_calibrate,
      [CLS_JOB_SYNC] = print_sync,
      [CLS_JOB_DEVICES] = print_devices,
      [CLS_JOB_VERSION] = print_version,
  };
  g_auto (ClsOptions) options = {0};
  g_autoptr (GError) error = NULL;
  if (!cls_options_parse (&options, argv, &error)) {
    fprintf (stderr, "clstitch: %s\nTry `clstitch --help`.\n", error->message);
    return EXIT_USAGE;
  }

  cls_say_set_quiet (options.quiet);
  if (gst_init_check (NULL, NULL, &error) && jobs[options.job](&options, &error) &&
      (fflush (stdout) == 0 ||
          cls_fail (&error, CLS_ERROR_FILE, "cannot print: %s.", g_strerror (errno))))
    return EXIT_DONE;
  fprintf (stderr, "clstitch: %s\n", error->message);
  return EXIT_FAILED;
}

int
main (int argc, char **argv)
{
  /* Numbers are printed as the options take them. */
  setlocale (LC_ALL, "");
  setlocale (LC_NUMERIC, "C");
  g_set_prgname ("clstitch");
  int status = run (argv);

  /* A shell stops its script only for a command that the signal ended. */
  if (cls_run_signal ()) {
    signal (cls_run_signal (), SIG_DFL);
    raise (cls_run_signal ());
  }
  return status;
}
