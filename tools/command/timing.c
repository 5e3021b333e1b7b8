#include "command/timing.h"

#include "base/error.h"
#include "command/say.h"
#include "sync/sync.h"

#include <math.h>

/* Seconds at the end without a match, past which the user hears of it. */
#define LONG_UNCONFIRMED 600

static void
report (const ClsSync *sync, guint index, const char *path)
{
  if (sync->verdict == CLS_SYNC_NO_SOUND || sync->verdict == CLS_SYNC_NO_MATCH) {
    g_autofree char *reason =
        sync->verdict == CLS_SYNC_NO_SOUND
            ? g_strdup_printf ("%s has no sound to sync by", sync->silent->path)
            : g_strdup_printf ("no match between the sound of %s and that of camera 0", path);
    cls_warn ("%s, so camera %u is not shifted. If it did not start with camera 0, give "
              "--offset %u=SECONDS.",
        reason, index, index);
    return;
  }

  g_autofree char *drift =
      sync->drift != 0 ? g_strdup_printf (", drift %+.1f ppm", sync->drift * 1e6) : g_strdup ("");
  cls_say ("Sync: camera %u offset %+.3f s%s; confidence %s (%u of %u pieces of sound agree)",
      index, sync->offset, drift, sync->verdict == CLS_SYNC_SURE ? "high" : "low", sync->n_agreeing,
      sync->n_pieces);
  if (sync->verdict == CLS_SYNC_LIKELY)
    cls_warn ("the offset of %s rests on little sound. Check it with --preview, at a moment when "
              "something moves through the overlap.",
        path);
  if (sync->unconfirmed > LONG_UNCONFIRMED)
    cls_warn ("the last %.0f minutes of %s no longer match camera 0, and may be out of step.",
        sync->unconfirmed / 60, path);
}

static gboolean
find_offsets (ClsCameras *self, const ClsOptions *options, GError **error)
{
  for (guint i = 1; i < self->n; i++) {
    ClsInput *camera = &self->all[i];
    ClsSync sync = {.offset = options->offsets[i] - options->offsets[0]};
    if (!(options->has_offset & (1u << i | 1u))) {
      if (!cls_sync_find (self->clock, camera->recording, &sync, error))
        return FALSE;
      report (&sync, i, camera->recording->path);
    }
    camera->offset = sync.offset;
    camera->speed = 1 / (1 + sync.drift);
  }
  return TRUE;
}

static double
end_of (const ClsInput *camera)
{
  return camera->offset + (double) camera->recording->length / GST_SECOND / camera->speed;
}

gboolean
cls_cameras_align (ClsCameras *self, const ClsOptions *options, GError **error)
{
  self->n_frames = 1;
  if (self->stills)
    return TRUE;
  if (!find_offsets (self, options, error))
    return FALSE;

  const ClsInput *latest = self->all, *shortest = self->all;
  for (const ClsInput *camera = self->all; camera < self->all + self->n; camera++) {
    latest = camera->offset > latest->offset ? camera : latest;
    shortest = end_of (camera) < end_of (shortest) ? camera : shortest;
  }
  /* The panorama has the frames of camera 0 for which every camera has one within half a frame. */
  const double fps = (double) self->clock->fps_n / self->clock->fps_d;
  double first = round (latest->offset * fps), end = round (end_of (shortest) * fps);
  if (end <= first)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "%s ends %.1f s before %s starts, so they have no moment in common. Check --offset.",
        shortest->recording->path, latest->offset - end_of (shortest), latest->recording->path);

  self->n_frames = (guint) MIN (end - first, G_MAXINT);
  for (guint i = 0; i < self->n; i++)
    self->all[i].start = (first / fps - self->all[i].offset) * self->all[i].speed;
  return TRUE;
}

static guint64
nearest_frame (const ClsCameras *self, gint64 time)
{
  return gst_util_uint64_scale_round (time, self->clock->fps_n, self->clock->fps_d * GST_SECOND);
}

gboolean
cls_cameras_range (
    const ClsCameras *self, const ClsOptions *options, ClsFrameRange *range, GError **error)
{
  /* Both ends are rounded alike, so a part ends where the next one starts. */
  guint64 first = nearest_frame (self, options->start);
  guint64 end =
      options->duration ? nearest_frame (self, options->start + options->duration) : G_MAXUINT;
  if (first >= self->n_frames)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "--start %g is past the end: the cameras have %g seconds in common.",
        (double) options->start / GST_SECOND,
        self->stills ? 0 : cls_cameras_seconds (self, self->n_frames));
  if (end == first)
    return cls_fail (error, CLS_ERROR_SETTINGS, "--duration %g holds no frame: one takes %.3f s.",
        (double) options->duration / GST_SECOND, cls_cameras_seconds (self, 1));
  *range = (ClsFrameRange){(guint) first, (guint) (MIN (end, self->n_frames) - first)};
  return TRUE;
}
