/* clstitch calibrate: writes the project, and the frames that Hugin needs to open it. */
#include "base/error.h"
#include "command/encoding.h"
#include "command/framing.h"
#include "command/jobs.h"
#include "command/output.h"
#include "command/run.h"
#include "command/sampling.h"
#include "command/say.h"
#include "command/timing.h"

#include <gst/video/video.h>
#include <string.h>

/* Where a video's frame goes: rig-0-left.mp4.jpg beside rig.pto. */
static char *
frame_path (const ClsOptions *options, guint camera)
{
  g_autofree char *name = g_path_get_basename (options->inputs[camera]);
  return g_strdup_printf ("%.*s-%u-%s.jpg", (int) (strlen (options->output) - strlen (".pto")),
      options->output, camera, g_strdelimit (name, "\"\r\n", '_'));
}

/* @path as a project at @project names it: from the project's folder if it is in there. */
static char *
name_in_project (const char *path, const char *project)
{
  g_autofree char *folder = g_path_get_dirname (project);
  g_autofree char *base = g_canonicalize_filename (folder, NULL);
  g_autofree char *prefix = g_strconcat (base, "/", NULL);
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  return g_strdup (whole + (g_str_has_prefix (whole, prefix) ? strlen (prefix) : 0));
}

static void
name_images (ClsProject *project, const ClsCameras *cameras, const ClsOptions *options)
{
  for (guint i = 0; i < project->images->len; i++) {
    ClsImage *image = cls_project_image (project, i);
    guint camera = 0;
    while (camera + 1 < cameras->n && !g_str_equal (image->name, options->inputs[camera]))
      camera++;
    g_autofree char *path = cameras->stills ? g_strdup (image->name) : frame_path (options, camera);
    g_free (image->name);
    image->name = name_in_project (path, options->output);
  }
}

static GstSample *
convert (GstSample *sample, const ClsInput *camera, const char *description, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (description);
  gst_caps_set_simple (caps, "width", G_TYPE_INT, camera->square_width, "height", G_TYPE_INT,
      camera->size.height, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
  return gst_video_convert_sample (sample, caps, GST_CLOCK_TIME_NONE, error);
}

static gboolean
add_output (GPtrArray *outputs, const char *path, gconstpointer data, gsize size,
    const ClsOptions *options, GError **error)
{
  ClsOutput *output = cls_output_begin (path, options->force, error);
  if (output)
    g_ptr_array_add (outputs, output);
  return output && cls_output_write (output, data, size, error);
}

static gboolean
add_frame (GPtrArray *outputs, GstSample *frame, const ClsInput *camera, const char *path,
    const ClsOptions *options, GError **error)
{
  g_autoptr (GstSample) raw = convert (frame, camera, CLS_JPEG_CAPS, error);
  g_autoptr (GstSample) jpeg = raw ? convert (raw, camera, "image/jpeg", error) : NULL;
  if (!jpeg)
    return FALSE;
  g_autofree gpointer data = NULL;
  gsize size;
  gst_buffer_extract_dup (gst_sample_get_buffer (jpeg), 0, -1, &data, &size);
  return add_output (outputs, path, data, size, options, error);
}

static gboolean
write_all (const ClsProject *project, const ClsCameras *cameras, GPtrArray *frames,
    const ClsOptions *options, GError **error)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func ((GDestroyNotify) cls_output_free);
  g_autofree char *text = cls_project_to_pto (project);
  cls_run_catch_signals ();
  for (guint i = 0; i < frames->len; i++) {
    g_autofree char *path = frame_path (options, i);
    if (!add_frame (outputs, frames->pdata[i], &cameras->all[i], path, options, error))
      return FALSE;
  }
  if (!add_output (outputs, options->output, text, strlen (text), options, error))
    return FALSE;
  for (guint i = 0; i < outputs->len; i++)
    if (!cls_output_finish (outputs->pdata[i], error))
      return FALSE;
  cls_say (
      "Wrote %s%s", options->output, frames->len ? ", and a frame of each camera for Hugin" : "");
  return TRUE;
}

static gboolean
check_outputs (const ClsCameras *cameras, const ClsOptions *options, GError **error)
{
  if (!cls_output_check (options->output, options, cameras, error))
    return FALSE;
  for (guint i = 0; i < cameras->n && !cameras->stills; i++) {
    g_autofree char *path = frame_path (options, i);
    if (!cls_output_check (path, options, cameras, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cls_job_calibrate (const ClsOptions *options, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (options->output, -1);
  if (!g_str_has_suffix (lower, ".pto"))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the output %s has to end in .pto: it is a Hugin project.", options->output);

  g_auto (ClsCameras) cameras = {0};
  ClsFrameRange range;
  if (!cls_cameras_open (&cameras, options, error) || !check_outputs (&cameras, options, error) ||
      !cls_cameras_align (&cameras, options, error) ||
      !cls_cameras_range (&cameras, options, &range, error))
    return FALSE;

  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_auto (ClsFraming) framing = {0};
  ClsProject *project =
      cls_sample_and_calibrate (&cameras, range, options, cameras.stills ? NULL : frames, error);
  if (!project || !cls_framing_init (&framing, project, &cameras, options, error))
    return FALSE;
  name_images (project, &cameras, options);
  return write_all (project, &cameras, frames, options, error);
}
