#include "command/pipeline.h"

#include "base/error.h"
#include "command/say.h"
#include "media/sound.h"

#include <string.h>

/* Frames are large, so a queue holds a few of them and no more. */
#define FRAME_QUEUE "queue max-size-buffers=3 max-size-bytes=0 max-size-time=0"

static gboolean
check_setting (GObjectClass *klass, const char *setting, GError **error)
{
  static const char *const names[] = {"levels", "feather", "seam", "exposure", "parallax",
      "debug-view", "debug-level", "storage", NULL};
  g_auto (GStrv) pair = g_strsplit (setting, "=", 2);
  GParamSpec *spec = pair[0] && pair[1] && g_strv_contains (names, pair[0])
                         ? g_object_class_find_property (klass, pair[0])
                         : NULL;
  if (!spec) {
    g_autofree char *list = g_strjoinv (", ", (char **) names);
    return cls_fail (
        error, CLS_ERROR_SETTINGS, "--set %s: give NAME=VALUE, for one of %s.", setting, list);
  }

  g_auto (GValue) value = G_VALUE_INIT;
  g_value_init (&value, spec->value_type);
  gboolean is_word = !pair[1][strspn (pair[1], G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS)];
  return (is_word && gst_value_deserialize (&value, pair[1]) &&
             !g_param_value_validate (spec, &value)) ||
         cls_fail (error, CLS_ERROR_SETTINGS,
             "--set %s: %s cannot be that. `gst-inspect-1.0 clstitch` lists its values.", setting,
             pair[0]);
}

gboolean
cls_pipeline_check_settings (const ClsOptions *options, GError **error)
{
  g_autoptr (GstElement) element = gst_element_factory_make ("clstitch", NULL);
  if (!element)
    return cls_fail (error, CLS_ERROR_FILE,
        "the clstitch element cannot be loaded. `gst-inspect-1.0 clstitch` may tell why.");
  for (char **setting = options->settings; setting && *setting; setting++)
    if (!check_setting (G_OBJECT_GET_CLASS (element), *setting, error))
      return FALSE;
  return TRUE;
}

static void
add_number (ClsLaunchLine *launch, const char *property, double value, double usual)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (value != usual)
    cls_launch_add (launch, "%s=%s", property, g_ascii_formatd (text, sizeof text, "%.12g", value));
}

/* Paths are whole, so that the printed line runs from any folder. */
static void
add_path (ClsLaunchLine *launch, const char *property, const char *path)
{
  g_autofree char *here = g_get_current_dir ();
  g_autofree char *whole =
      g_path_is_absolute (path) ? g_strdup (path) : g_build_filename (here, path, NULL);
  cls_launch_set (launch, property, whole);
}

static void
add_source (ClsLaunchLine *launch, const ClsStitchPlan *plan, guint index, gboolean sound)
{
  const ClsInput *camera = &plan->cameras->all[index];
  const guint lead = sound ? 0 : plan->skipped;
  const double delay =
      sound ? (double) plan->encoding->sound->delay / camera->recording->info.sound.rate : 0;
  const ClsRecording *clock = plan->cameras->clock;
  cls_launch_add (launch, "clrecordingsrc name=%s%u", sound ? "sound" : "camera", index);
  add_path (launch, "location", camera->recording->path);
  cls_launch_add (launch, "framerate=%d/%d", clock->fps_n, clock->fps_d);
  add_number (launch, "start", camera->start + delay, 0);
  add_number (launch, "speed", camera->speed, 1);
  add_number (launch, "first-frame", plan->range.first - lead, 0);
  cls_launch_add (launch, "frames=%u", plan->range.n + lead);
}

static void
add_stitcher (ClsLaunchLine *launch, const ClsStitchPlan *plan)
{
  const ClsLayoutParams *aim = &plan->framing->params;
  cls_launch_add (launch, "clstitch name=stitch");
  add_path (launch, "rig", plan->rig_path);
  if (plan->options->device)
    cls_launch_set (launch, "device", plan->options->device);
  if (aim->projection)
    cls_launch_add (launch, "projection=%s", cls_projection_info (aim->projection)->name);
  add_number (launch, "fov", aim->fov, 0);
  add_number (launch, "yaw", aim->yaw, 0);
  add_number (launch, "pitch", aim->pitch, 0);
  add_number (launch, "roll", aim->roll, 0);
  for (char **setting = plan->options->settings; setting && *setting; setting++)
    cls_launch_add (launch, "%s", *setting);
}

static void
add_video (ClsLaunchLine *launch, const ClsStitchPlan *plan, const char *output)
{
  const ClsEncoding *encoding = plan->encoding;
  const ClsContainer *container = encoding->container;
  add_stitcher (launch, plan);
  cls_launch_add (launch, "! video/x-raw,format=%s,width=%u,height=%u", encoding->format,
      encoding->size.width, encoding->size.height);
  if (g_str_equal (container->codecs, "jpeg"))
    cls_launch_add (launch, "! videoconvert ! %s", CLS_JPEG_CAPS);
  if (plan->skipped)
    cls_launch_add (launch, "! clskip frames=%u", plan->skipped);
  cls_launch_add (launch, "! %s ! %s name=encoder %s", FRAME_QUEUE, encoding->element,
      encoding->video + strlen (encoding->element));
  if (container->muxer)
    cls_launch_add (launch, "! mux.video_0 %s name=mux", container->muxer);

  gboolean sphere = cls_framing_is_sphere (plan->framing, encoding->size);
  if (sphere && container->marks_spheres)
    cls_launch_add (launch, "! clspherical");
  else if (sphere)
    cls_warn ("a %s file is not marked as a sphere, so players show it flat. An .mp4 is.",
        container->extension);
  cls_launch_add (launch, "! filesink name=file");
  add_path (launch, "location", output);
}

static void
say_what_sound_loses (const ClsRecording *recording, const ClsSoundEncoder *encoder)
{
  const ClsSoundInfo *sound = &recording->info.sound;
  if (sound->channels > (encoder->takes_surround ? cls_sound_usual_channels (sound) : 2))
    cls_say ("The %u channels of %s are mixed to stereo.", sound->channels, recording->path);
  if (sound->other_tracks)
    cls_warn ("the last %u of the %u sound tracks of %s %s left out.", sound->other_tracks,
        sound->tracks + sound->other_tracks, recording->path,
        sound->other_tracks == 1 ? "is" : "are");
}

static void
add_sound (ClsLaunchLine *launch, const ClsStitchPlan *plan)
{
  const ClsCameras *cameras = plan->cameras;
  guint index = 0;
  while (index < cameras->n && !cameras->all[index].recording->info.sound.rate)
    index++;
  if (index == cameras->n || !plan->encoding->container->muxer || plan->options->preview)
    return;
  if (!plan->encoding->sound) {
    cls_warn ("the output has no sound, as no encoder for it is installed. GStreamer's libav and "
              "base plugins have them.");
    return;
  }
  if (index > 0)
    cls_say ("The sound is from camera %u, the first that has any.", index);
  say_what_sound_loses (cameras->all[index].recording, plan->encoding->sound);
  add_source (launch, plan, index, TRUE);
  cls_launch_add (launch, "sound=true ! audioconvert ! audioresample ! %s ! mux.audio_0",
      plan->encoding->sound->description);
}

ClsLaunchLine *
cls_pipeline_describe (const ClsStitchPlan *plan, const char *output)
{
  ClsLaunchLine *launch = cls_launch_new ();
  add_video (launch, plan, output);
  for (guint i = 0; i < plan->cameras->n; i++) {
    add_source (launch, plan, i, FALSE);
    cls_launch_add (launch, "! stitch.sink_%u", i);
  }
  add_sound (launch, plan);
  return launch;
}
