#include "command/sampling.h"

#include "base/error.h"
#include "base/parallel.h"
#include "command/exif.h"
#include "command/say.h"
#include "media/frames.h"

#include <gst/video/video.h>

/* Seconds. Moments that are closer show the same, and only cost time. */
#define MOMENT_SPACING 5

typedef struct {
  const ClsInput *camera;
  const double *times; /* the panorama's seconds */
  guint n;
  ClsLuma moments[CLS_MAX_MOMENTS];
  GstSample *first;
  GError *error;
} Sampler;

static void
sampler_clear (gpointer data)
{
  Sampler *self = data;
  for (guint i = 0; i < self->n; i++)
    g_free ((gpointer) self->moments[i].pixels);
  g_clear_pointer (&self->first, gst_sample_unref);
  g_clear_error (&self->error);
}

static gboolean
take_luma (GstSample *sample, const ClsInput *camera, ClsLuma *luma)
{
  GstVideoInfo info, grey;
  GstVideoFrame from, to;
  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_info_set_format (
          &grey, GST_VIDEO_FORMAT_GRAY8, camera->square_width, camera->size.height) ||
      !gst_video_frame_map (&from, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return FALSE;

  guint8 *pixels = g_malloc (grey.size);
  *luma = (ClsLuma){pixels, grey.width, grey.height, grey.stride[0]};
  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_wrapped_full (0, pixels, grey.size, 0, grey.size, NULL, NULL);
  gboolean mapped = gst_video_frame_map (&to, &grey, buffer, GST_MAP_WRITE);
  if (mapped) {
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    grey.fps_n = info.fps_n;
    grey.fps_d = info.fps_d;
    GstVideoConverter *converter = gst_video_converter_new (&info, &grey, NULL);
    gst_video_converter_frame (converter, &from, &to);
    gst_video_converter_free (converter);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  return mapped;
}

static void
sample_camera (guint index, gpointer samplers)
{
  Sampler *self = (Sampler *) samplers + index;
  const ClsInput *camera = self->camera;
  g_autoptr (ClsFrames) frames = cls_frames_new (camera->recording, NULL);
  for (guint i = 0; i < self->n && !self->error; i++) {
    double time = camera->start + camera->speed * self->times[i];
    GstSample *sample = cls_frames_at (frames, (gint64) (time * GST_SECOND), &self->error);
    if (sample && !take_luma (sample, camera, &self->moments[i]))
      cls_fail (
          &self->error, CLS_ERROR_FILE, "a frame of %s cannot be read.", camera->recording->path);
    if (sample && i == 0)
      self->first = gst_sample_ref (sample);
  }
}

/* Spread over @range, and clear of its ends, where somebody stands at the cameras. */
static guint
choose_times (const ClsCameras *cameras, ClsFrameRange range, double *times)
{
  double seconds = cls_cameras_seconds (cameras, range.n);
  guint n = (guint) CLAMP (seconds / MOMENT_SPACING, MIN (range.n, 2), CLS_MAX_MOMENTS);
  for (guint i = 0; i < n; i++)
    times[i] = cls_cameras_seconds (cameras, range.first + (guint) (range.n * (i + 0.5) / n));
  return n;
}

static ClsCalibrateInput
describe (const Sampler *sampler)
{
  const ClsRecording *recording = sampler->camera->recording;
  ClsCalibrateInput input = {
      .name = recording->path,
      .width = sampler->camera->square_width,
      .height = sampler->camera->size.height,
      .rotation = recording->info.rotation,
      .moments = sampler->moments,
      .n_moments = sampler->n,
  };
  if (recording->info.still)
    cls_exif_read (recording->path, &input);
  return input;
}

static gboolean
check_distinct (const ClsOptions *options, GError **error)
{
  for (guint i = 0; i < options->n_inputs; i++)
    if (g_strv_contains ((const char *const *) options->inputs + i + 1, options->inputs[i]))
      return cls_fail (error, CLS_ERROR_SETTINGS, "%s is named twice. Name each camera once.",
          options->inputs[i]);
  return TRUE;
}

ClsProject *
cls_sample_and_calibrate (const ClsCameras *cameras, ClsFrameRange range, const ClsOptions *options,
    GPtrArray *frames, GError **error)
{
  if (!check_distinct (options, error))
    return NULL;
  double times[CLS_MAX_MOMENTS];
  guint n_times = choose_times (cameras, range, times);
  g_autoptr (GArray) samplers = g_array_new (FALSE, TRUE, sizeof (Sampler));
  g_array_set_clear_func (samplers, sampler_clear);
  Sampler *all = (Sampler *) g_array_set_size (samplers, cameras->n)->data;

  for (guint i = 0; i < cameras->n; i++)
    all[i] = (Sampler){.camera = &cameras->all[i], .times = times, .n = n_times};
  cls_parallel_for (cameras->n, sample_camera, all);

  ClsCalibrateInput inputs[CLS_MAX_CAMERAS];
  for (guint i = 0; i < cameras->n; i++) {
    if (all[i].error) {
      g_propagate_error (error, g_steal_pointer (&all[i].error));
      return NULL;
    }
    inputs[i] = describe (&all[i]);
    if (frames)
      g_ptr_array_add (frames, gst_sample_ref (all[i].first));
  }

  const ClsCalibrateParams params = {
      .lens_type = options->lens_type,
      .crop = options->crop == CLS_CROP_FOUND ? options->crop_mode : CLS_CROP_INNER,
  };
  g_autoptr (ClsCalibration) calibration = cls_calibrate (inputs, cameras->n, &params, error);
  if (!calibration)
    return NULL;
  cls_say ("Rig: %s", calibration->summary);
  cls_warn_all (calibration->warnings);
  return g_steal_pointer (&calibration->project);
}
