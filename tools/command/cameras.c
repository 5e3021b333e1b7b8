#include "command/cameras.h"

#include "base/error.h"
#include "command/say.h"
#include "media/chapters.h"
#include "media/frames.h"

#include <gst/video/video.h>

static gboolean
check_not_chapters (const ClsOptions *options, GError **error)
{
  for (guint i = 0; i < options->n_inputs; i++)
    for (guint j = i + 1; j < options->n_inputs; j++) {
      const char *first = options->inputs[i], *second = options->inputs[j];
      g_autofree char *name = g_path_get_basename (first);
      if (cls_chapters_takes (name) && cls_chapters_related (first, second))
        return cls_fail (error, CLS_ERROR_SETTINGS,
            "%s and %s look like chapters of one recording, not like two cameras. Put each "
            "camera's files in a folder of its own, and type:\n  clstitch left/ right/ -o "
            "match.mp4",
            first, second);
    }
  return TRUE;
}

static gboolean
open_camera (ClsInput *camera, const char *path, GError **error)
{
  camera->speed = 1;
  camera->recording = cls_recording_open (path, error);
  if (!camera->recording)
    return FALSE;
  cls_warn_all (camera->recording->warnings);

  GstVideoInfo info;
  g_autoptr (ClsFrames) frames = cls_frames_new (camera->recording, NULL);
  GstSample *sample = cls_frames_at (frames, 0, error);
  if (!sample)
    return FALSE;
  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)))
    return cls_fail (error, CLS_ERROR_FILE, "the pictures of %s have no usable format.", path);
  camera->size = (ClsSize){info.width, info.height};
  guint64 shown = gst_util_uint64_scale_int_round (info.width, info.par_n, info.par_d);
  /* A project names a still itself, and Hugin takes its pixels to be square. */
  camera->square_width =
      camera->recording->info.still ? camera->size.width : CLAMP (shown, 1, CLS_MAX_SIDE);
  camera->depth = GST_VIDEO_INFO_COMP_DEPTH (&info, 0);
  return TRUE;
}

static void
describe (const ClsInput *camera, guint index)
{
  const ClsRecording *recording = camera->recording;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *length = cls_clock_text ((double) recording->length / GST_SECOND);
  if (camera->depth > 8)
    g_string_append_printf (text, ", %u bits", camera->depth);
  if (!recording->info.still)
    g_string_append_printf (
        text, ", %.4g fps, %s", (double) recording->fps_n / recording->fps_d, length);
  if (recording->n_chapters > 1)
    g_string_append_printf (text, " in %u chapters", recording->n_chapters);
  cls_say ("Camera %u: %s, %ux%u%s", index, recording->path, camera->size.width,
      camera->size.height, text->str);
}

gboolean
cls_cameras_open (ClsCameras *self, const ClsOptions *options, GError **error)
{
  if (!check_not_chapters (options, error))
    return FALSE;
  self->n = options->n_inputs;
  for (guint i = 0; i < self->n; i++) {
    if (!open_camera (&self->all[i], options->inputs[i], error))
      return FALSE;
    self->clock = self->all[0].recording;
    self->stills = self->clock->info.still;
    if (self->all[i].recording->info.still != self->stills)
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "%s is a still and %s a video. Give only stills or only videos.",
          options->inputs[self->stills ? 0 : i], options->inputs[self->stills ? i : 0]);
    describe (&self->all[i], i);
  }
  return TRUE;
}

void
cls_cameras_clear (ClsCameras *self)
{
  for (guint i = 0; i < self->n; i++)
    g_clear_pointer (&self->all[i].recording, cls_recording_free);
}

double
cls_cameras_seconds (const ClsCameras *self, guint frames)
{
  return (double) cls_recording_span (self->clock, frames) / GST_SECOND;
}
