#include "command/options.h"

#include "command/values.h"

#include <string.h>

#define STITCH (1u << CLS_JOB_STITCH)
#define CALIBRATE (1u << CLS_JOB_CALIBRATE)
#define SYNC (1u << CLS_JOB_SYNC)

/* A file name is taken as bytes, and so is every other value, whatever the locale. */
#define TEXT(field) 0, G_OPTION_ARG_FILENAME, (field)
#define FLAG(field) 0, G_OPTION_ARG_NONE, (field)
#define READ(function) G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer) (function)

static const struct {
  const char *word, *usage, *summary;
} jobs[] = {
    [CLS_JOB_STITCH] = {"stitch", "CAMERA... -o OUTPUT",
        "Joins overlapping cameras into one panorama. A CAMERA is a video, a folder of one\n"
        "camera's chapters, or a still.\n\n"
        "  clstitch left.mp4 right.mp4 -o match.mp4   sync, calibrate, stitch and encode\n"
        "  clstitch calibrate CAMERA... -o rig.pto    write the rig as a Hugin project\n"
        "  clstitch sync CAMERA...                    print the offsets and the common length\n"
        "  clstitch devices                           list the OpenCL devices"},
    [CLS_JOB_CALIBRATE] = {"calibrate", "calibrate CAMERA... -o RIG.pto",
        "Finds the cameras' lenses and poses, and writes them as a Hugin project for --rig."},
    [CLS_JOB_SYNC] = {"sync", "sync CAMERA...",
        "Matches the cameras' sound, and prints their offsets and the seconds that all recorded."},
    [CLS_JOB_DEVICES] = {"devices", "devices", "Lists the OpenCL devices, for --device."},
};

static GOptionGroup *
make_group (ClsOptions *self, gboolean *version)
{
  const struct {
    guint jobs;
    GOptionEntry entry;
  } rows[] = {
      {STITCH, {"output", 'o', TEXT (&self->output),
                   "Write an .mp4, .mov, .mkv, .webm, .jpg or .png", "FILE"}},
      {CALIBRATE, {"output", 'o', TEXT (&self->output), "The project to write", "FILE"}},
      {STITCH | CALIBRATE,
          {"force", 'f', FLAG (&self->force), "Replace the output if it exists", NULL}},
      {STITCH, {"rig", 0, TEXT (&self->rig),
                   "Use this Hugin, PTGui or Kalibr file; do not calibrate", "FILE"}},
      {STITCH | CALIBRATE, {"lens-type", 0, READ (cls_read_lens_type),
                               "auto, rectilinear, fisheye or dual-fisheye", "TYPE"}},
      {STITCH | CALIBRATE | SYNC,
          {"offset", 0, READ (cls_read_offset), "Camera N, counted from 0, started this much later",
              "N=SECONDS"}},
      {STITCH | CALIBRATE, {"start", 0, READ (cls_read_time),
                               "Begin this far into what all cameras recorded", "TIME"}},
      {STITCH | CALIBRATE, {"duration", 0, READ (cls_read_time),
                               "End after this time: seconds, or H:MM:SS", "TIME"}},
      {STITCH | CALIBRATE,
          {"projection", 0, READ (cls_read_projection),
              "rectilinear, cylindrical, equirectangular, stereographic, panini", "NAME"}},
      {STITCH | CALIBRATE,
          {"fov", 0, READ (cls_read_angle), "The horizontal field of view", "DEGREES"}},
      {STITCH | CALIBRATE, {"yaw", 0, READ (cls_read_angle), "Look to the right", "DEGREES"}},
      {STITCH | CALIBRATE, {"pitch", 0, READ (cls_read_angle), "Look up", "DEGREES"}},
      {STITCH | CALIBRATE,
          {"roll", 0, READ (cls_read_angle), "Turn the view clockwise", "DEGREES"}},
      {STITCH | CALIBRATE, {"crop", 0, READ (cls_read_crop),
                               "inner (no black), outer (all that is seen) or X,Y,W,H", "CROP"}},
      {STITCH, {"size", 0, READ (cls_read_size), "The output's size in pixels", "WxH"}},
      {STITCH, {"codec", 0, TEXT (&self->codec),
                   "h264, h265, vp9, av1, ffv1, or an encoder such as x264enc", "NAME"}},
      {STITCH, {"bitrate", 0, READ (cls_read_bitrate),
                   "Such as 40M; the default is constant quality", "RATE"}},
      {STITCH, {"device", 0, TEXT (&self->device), "An index, gpu, cpu or part of a device's name",
                   "DEVICE"}},
      {STITCH, {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->settings,
                   "Set a property of the element, such as parallax=true", "NAME=VALUE"}},
      {STITCH, {"preview", 0, FLAG (&self->preview), "Write only the frame at --start", NULL}},
      {STITCH, {"print-pipeline", 0, FLAG (&self->print_pipeline),
                   "Print the gst-launch-1.0 line instead of running it", NULL}},
      {STITCH | CALIBRATE | SYNC,
          {"quiet", 'q', FLAG (&self->quiet), "Print only warnings and errors", NULL}},
      {STITCH, {"version", 0, FLAG (version), "Print the version", NULL}},
      {STITCH | CALIBRATE | SYNC,
          {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->inputs, NULL, NULL}},
  };
  GOptionGroup *group = g_option_group_new ("clstitch", "", "", self, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    if (rows[i].jobs & 1u << self->job)
      g_option_group_add_entries (group, (GOptionEntry[]){rows[i].entry, {0}});
  return group;
}

/* Takes the job's word out, and keeps a file such as -left.mp4 from being read as options. */
static GStrv
prepare (ClsOptions *self, char **argv)
{
  GPtrArray *args = g_ptr_array_new ();
  g_ptr_array_add (args, g_strdup (*argv++));
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++)
    if (g_strcmp0 (*argv, jobs[i].word) == 0) {
      self->job = i;
      argv++;
      break;
    }
  if (g_strcmp0 (*argv, "help") == 0 && !argv[1]) {
    g_ptr_array_add (args, g_strdup ("--help"));
    argv++;
  }
  for (; *argv; argv++) {
    const char *arg = *argv;
    gboolean is_file = arg[0] == '-' && strlen (arg) > 2 && (arg[1] != '-' || strchr (arg, '.')) &&
                       g_file_test (arg, G_FILE_TEST_EXISTS);
    g_ptr_array_add (args, g_strconcat (is_file ? "./" : "", arg, NULL));
  }
  g_ptr_array_add (args, NULL);
  return (GStrv) g_ptr_array_free (args, FALSE);
}

static gboolean
is_project (const char *path)
{
  return g_regex_match_simple ("\\.pt[os]$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* What is wrong with an argument that stands among the cameras and is none, or NULL. */
static char *
find_stray (const ClsOptions *self)
{
  for (char **input = self->inputs; *input; input++) {
    if (is_project (*input))
      return g_strdup_printf ("%s is a rig, not a camera. Put --rig before it.", *input);
    for (guint i = 0; i < G_N_ELEMENTS (jobs); i++)
      if (g_str_equal (*input, jobs[i].word) && !g_file_test (*input, G_FILE_TEST_EXISTS))
        return g_strdup_printf ("%s has to come first: clstitch %s", *input, jobs[i].usage);
  }
  return NULL;
}

static gboolean
check (const ClsOptions *self, GError **error)
{
  g_autofree char *stray = self->inputs ? find_stray (self) : NULL;
  g_autofree char *problem = NULL;
  guint last_offset = g_bit_storage (self->has_offset) - 1;
  if (stray)
    problem = g_steal_pointer (&stray);
  else if (self->n_inputs == 0)
    problem = g_strdup_printf ("no camera is named. Usage: clstitch %s", jobs[self->job].usage);
  else if (self->n_inputs > CLS_MAX_CAMERAS)
    problem = g_strdup_printf ("%u cameras are more than the %d that can be stitched. A folder is "
                               "one camera, with its chapters joined.",
        self->n_inputs, CLS_MAX_CAMERAS);
  else if (self->job != CLS_JOB_SYNC && (!self->output || !*self->output))
    problem = g_strdup_printf ("no output is named. Usage: clstitch %s", jobs[self->job].usage);
  else if (self->job == CLS_JOB_STITCH && is_project (self->output))
    problem = g_strdup_printf (
        "%s is a rig. To write one: clstitch %s", self->output, jobs[CLS_JOB_CALIBRATE].usage);
  else if (last_offset >= self->n_inputs)
    problem = g_strdup_printf (
        "--offset names camera %u, but the cameras are 0 to %u.", last_offset, self->n_inputs - 1);
  else if (self->rig && self->lens_type != CLS_LENS_TYPE_AUTO)
    problem = g_strdup ("--rig already has the lenses. Leave out either it or --lens-type.");

  if (problem)
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, problem);
  return !problem;
}

gboolean
cls_options_parse (ClsOptions *self, char **argv, GError **error)
{
  gboolean version = FALSE;
  g_auto (GStrv) args = prepare (self, argv);
  g_autoptr (GOptionContext) context = g_option_context_new (jobs[self->job].usage);
  g_option_context_set_summary (context, jobs[self->job].summary);
  g_option_context_set_description (context, "`man clstitch` has the rest.");
  g_option_context_set_main_group (context, make_group (self, &version));
  if (!g_option_context_parse_strv (context, &args, error))
    return FALSE;

  self->n_inputs = self->inputs ? g_strv_length (self->inputs) : 0;
  if (version)
    self->job = CLS_JOB_VERSION;
  return version || self->job == CLS_JOB_DEVICES || check (self, error);
}

void
cls_options_clear (ClsOptions *self)
{
  g_strfreev (self->inputs);
  g_strfreev (self->settings);
  g_free (self->output);
  g_free (self->rig);
  g_free (self->codec);
  g_free (self->device);
}
