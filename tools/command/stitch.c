/* clstitch CAMERA... -o OUTPUT: the whole job. */
#include "command/jobs.h"
#include "command/output.h"
#include "command/pipeline.h"
#include "command/plugins.h"
#include "command/run.h"
#include "command/sampling.h"
#include "command/say.h"
#include "command/timing.h"
#include "device/device.h"

#include <stdio.h>
#include <string.h>

/* The gains follow a change within a second. A part that is stitched from this many seconds before
 * its start has the gains that the part before it ends with. */
#define SETTLING 2
/* Decoding so many takes about half a second. */
#define CHEAP_PIXELS 2e8

/* A name for the project beside the output, which only a project of the same text can have. */
static char *
project_path (const char *output, const char *text)
{
  g_autofree char *folder = g_path_get_dirname (output);
  g_autofree char *sum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  g_autofree char *name = g_strdup_printf ("clstitch-%.12s.pto", sum);
  return g_build_filename (folder, name, NULL);
}

static gboolean
print_line (ClsStitchPlan *plan, ClsOutput *rig, const GPtrArray *plugins, GError **error)
{
  const ClsOptions *options = plan->options;
  plan->rig_path = rig ? rig->path : options->rig;
  g_autoptr (ClsLaunchLine) launch = cls_pipeline_describe (plan, options->output);
  g_autofree char *line = cls_launch_to_shell (launch, plugins, error);
  if (!line || (rig && !cls_output_finish (rig, error)))
    return FALSE;
  if (rig)
    cls_say ("Wrote %s, the rig that the pipeline reads", rig->path);
  if (!options->force && g_file_test (options->output, G_FILE_TEST_EXISTS))
    cls_warn ("%s exists, and the pipeline would overwrite it.", options->output);
  puts (line);
  return TRUE;
}

static void
announce (const ClsStitchPlan *plan)
{
  const ClsEncoding *encoding = plan->encoding;
  cls_say ("Stitching %u frame%s of %ux%u, with %s", plan->range.n, plan->range.n == 1 ? "" : "s",
      encoding->size.width, encoding->size.height, encoding->element);
}

/* A muxer that refuses its first frames still ends without an error. */
static gboolean
check_playable (const ClsOutput *output, GError **error)
{
  const ClsReadParams params = {.kind = CLS_READ_PACKETS};
  g_autoptr (ClsReader) reader = cls_reader_open (output->draft, &params, NULL);
  return reader ||
         cls_fail (error, CLS_ERROR_FILE,
             "the encoder and the muxer made nothing playable of %s. Try another --codec.",
             output->path);
}

static gboolean
run (ClsStitchPlan *plan, const ClsOutput *rig, GError **error)
{
  const ClsOptions *options = plan->options;
  g_autoptr (ClsOutput) output = cls_output_begin (options->output, options->force, error);
  if (!output)
    return FALSE;
  plan->rig_path = rig ? rig->draft : options->rig;
  g_autoptr (ClsLaunchLine) launch = cls_pipeline_describe (plan, output->draft);
  g_autoptr (GstElement) pipeline = cls_launch_build (launch, error);
  if (!pipeline)
    return FALSE;

  announce (plan);
  const gint64 began = g_get_monotonic_time ();
  ClsProgress progress = {
      .total = plan->range.n, .fps = 1 / cls_cameras_seconds (plan->cameras, 1)};
  ClsRunTally tally;
  if (!cls_run (pipeline, options->output, plan->skipped, &progress, &tally, error))
    return FALSE;
  const guint written = tally.written;
  if (written < plan->range.n && !(cls_run_signal () && written > 0))
    return cls_fail (error, CLS_ERROR_FILE,
        "only %u of %u frames came through; %s was not written.", written, plan->range.n,
        options->output);
  if (!check_playable (output, error) || !cls_output_finish (output, error))
    return FALSE;

  double seconds = (double) (g_get_monotonic_time () - began) / G_USEC_PER_SEC;
  if (!cls_run_signal ())
    cls_concealments_tell (&tally.concealments, plan->cameras, plan->range);
  if (written < plan->range.n)
    cls_warn (
        "interrupted: %s has the first %u of %u frames.", options->output, written, plan->range.n);
  else if (written > 1)
    cls_say ("Wrote %s in %.1f s, at %.1f fps", options->output, seconds, written / seconds);
  else
    cls_say ("Wrote %s", options->output);
  return TRUE;
}

static gboolean
carry_out (ClsStitchPlan *plan, const GPtrArray *plugins, GError **error)
{
  g_autoptr (ClsOutput) rig = NULL;
  cls_run_catch_signals ();
  if (plan->framing->project) {
    g_autofree char *text = cls_project_to_pto (plan->framing->project);
    g_autofree char *path = project_path (plan->options->output, text);
    rig = cls_output_begin (path, TRUE, error);
    if (!rig || !cls_output_write (rig, text, strlen (text), error))
      return FALSE;
  }
  return plan->options->print_pipeline ? print_line (plan, rig, plugins, error)
                                       : run (plan, rig, error);
}

/* It does not depend on --start, so that every part of a recording gets the same rig. In a short
 * clip with few key frames, reaching late moments would decode most of it twice. */
static ClsFrameRange
sampled_range (const ClsCameras *cameras)
{
  double length = cls_cameras_seconds (cameras, cameras->n_frames);
  guint n = cameras->n_frames;
  for (const ClsInput *camera = cameras->all; camera < cameras->all + cameras->n; camera++) {
    guint cheap = (guint) (CHEAP_PIXELS / camera->size.width / camera->size.height) + 1;
    if (length < CLS_MAX_MOMENTS * (double) camera->recording->key_interval / GST_SECOND)
      n = MIN (n, MAX (cheap, cameras->n_frames / 4));
  }
  return (ClsFrameRange){0, n};
}

static gboolean
find_framing (
    ClsFraming *framing, const ClsCameras *cameras, const ClsOptions *options, GError **error)
{
  ClsProject *project =
      cls_sample_and_calibrate (cameras, sampled_range (cameras), options, NULL, error);
  return project && cls_framing_init (framing, project, cameras, options, error);
}

static gboolean
open_job (
    ClsCameras *cameras, const ClsContainer *container, const ClsOptions *options, GError **error)
{
  if (!cls_cameras_open (cameras, options, error) ||
      !cls_output_check (options->output, options, cameras, error))
    return FALSE;
  if (cameras->stills && container->muxer)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "stills give a still: let the output %s end in .jpg or .png.", options->output);
  return options->print_pipeline || cls_device_select (options->device, error);
}

gboolean
cls_job_stitch (const ClsOptions *options, GError **error)
{
  g_auto (ClsCameras) cameras = {0};
  g_auto (ClsFraming) framing = {0};
  g_auto (ClsEncoding) encoding = {0};
  ClsStitchPlan plan = {
      .options = options, .cameras = &cameras, .framing = &framing, .encoding = &encoding};

  /* What is quick to check comes before sync and calibration. */
  const ClsContainer *container = cls_container_find (options, error);
  g_autoptr (GPtrArray) plugins = container ? cls_plugins_load (error) : NULL;
  if (!plugins || !cls_pipeline_check_settings (options, error) ||
      !open_job (&cameras, container, options, error) ||
      (options->rig && !cls_framing_init (&framing, NULL, &cameras, options, error)) ||
      !cls_cameras_align (&cameras, options, error) ||
      !cls_cameras_range (&cameras, options, &plan.range, error) ||
      (!options->rig && !find_framing (&framing, &cameras, options, error)))
    return FALSE;

  guint depth = 0;
  for (guint i = 0; i < cameras.n; i++)
    depth = MAX (depth, cameras.all[i].depth);
  if (!cls_encoding_choose (&encoding, container, options, framing.size, depth, error))
    return FALSE;

  if (options->preview || !container->muxer)
    plan.range.n = 1;
  else
    plan.skipped = MIN (plan.range.first, (guint) (SETTLING / cls_cameras_seconds (&cameras, 1)));
  return carry_out (&plan, plugins, error);
}
