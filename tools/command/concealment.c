#include "command/concealment.h"

#include "command/say.h"
#include "media/frames.h"

/* More frames than a decoder is ever ahead of the encoder. */
#define REACH 48

static gint complaints;

static void
on_log (GstDebugCategory *category, GstDebugLevel level, const char *file, const char *function,
    int line, GObject *object, GstDebugMessage *message, gpointer unused)
{
  if (level == GST_LEVEL_ERROR && g_str_equal (gst_debug_category_get_name (category), "libav") &&
      g_str_has_prefix (gst_debug_message_get (message), "error while decoding MB"))
    g_atomic_int_inc (&complaints);
}

void
cls_concealments_listen (ClsConcealments *self)
{
  *self = (ClsConcealments){0};
  gst_debug_add_log_function (on_log, NULL, NULL);
  if (!g_getenv ("GST_DEBUG"))
    gst_debug_remove_log_function (gst_debug_log_default);

  /* The cameras have been opened, so libav is loaded if they need it. */
  GstDebugCategory *libav;
  GST_DEBUG_CATEGORY_GET (libav, "libav");
  if (libav && gst_debug_category_get_threshold (libav) < GST_LEVEL_ERROR)
    gst_debug_category_set_threshold (libav, GST_LEVEL_ERROR);
}

void
cls_concealments_note (ClsConcealments *self, guint frame)
{
  gint heard = g_atomic_int_get (&complaints);
  if (heard != self->heard && self->n < CLS_MAX_CONCEALMENTS &&
      (self->n == 0 || frame > self->frames[self->n - 1] + 2 * REACH))
    self->frames[self->n++] = frame;
  self->heard = heard;
}

static gint64
time_of (const ClsCameras *cameras, const ClsInput *camera, guint frame)
{
  return (
      gint64) ((camera->start + camera->speed * cls_cameras_seconds (cameras, frame)) * GST_SECOND);
}

static void
look_into (const ClsCameras *cameras, const ClsInput *camera, guint first, guint end)
{
  /* A decoder complains this many frames before the frame is shown, at most. */
  const guint lead = MIN (g_get_num_processors (), 16) + 8;
  const gint64 start = time_of (cameras, camera, first);
  g_autoptr (ClsLosses) told = cls_losses_new (camera->recording, CLS_READ_PICTURES, start);
  g_autoptr (ClsLosses) found = cls_losses_new (camera->recording, CLS_READ_PICTURES, start);
  gint heard = g_atomic_int_get (&complaints);
  g_autoptr (ClsFrames) frames = cls_frames_new (camera->recording, told);
  for (guint frame = first; frame < end; frame++) {
    gint64 time = time_of (cameras, camera, frame);
    if (!cls_frames_at (frames, time, NULL))
      return;
    gint before = heard;
    heard = g_atomic_int_get (&complaints);
    if (heard != before)
      cls_losses_add (found, time, time + cls_recording_span (camera->recording, lead));
  }

  g_autofree char *known = cls_losses_take (told, G_MAXINT64, TRUE);
  for (char *loss; !known && (loss = cls_losses_take (found, G_MAXINT64, TRUE)); g_free (loss))
    cls_warn ("%s", loss);
}

void
cls_concealments_tell (const ClsConcealments *self, const ClsCameras *cameras, ClsFrameRange range)
{
  for (guint i = 0; i < self->n; i++)
    for (const ClsInput *camera = cameras->all; camera < cameras->all + cameras->n; camera++)
      look_into (cameras, camera, range.first + MAX (self->frames[i], 2) - 2,
          range.first + MIN (self->frames[i] + 3 * REACH, range.n));
}
