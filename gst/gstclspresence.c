#include "gstclspresence.h"

gboolean
gst_cls_is_gap (GstBuffer *buffer)
{
  return buffer != NULL && gst_buffer_get_size (buffer) == 0 &&
         GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP);
}

/* A picture without a duration lasts for as long as the parent class offers it. */
static void
note_picture (
    GstClsPresence *self, GstVideoAggregatorPad *pad, GstBuffer *picture, GstClockTime now)
{
  GstClockTime duration = GST_BUFFER_DURATION (picture);

  if (!GST_CLOCK_TIME_IS_VALID (duration) || duration == 0) {
    self->last_end = now + 1;
  } else if (picture != self->last) {
    GST_OBJECT_LOCK (pad);
    double rate = ABS (GST_AGGREGATOR_PAD (pad)->segment.rate);
    GST_OBJECT_UNLOCK (pad);

    self->last_end = now + (GstClockTime) ((double) duration / rate);
  }
  gst_buffer_replace (&self->last, picture);
  self->last_info = pad->info;
}

static gboolean
may_hold (const GstClsPresence *self, GstVideoAggregatorPad *pad, GstClockTime now, gboolean ended)
{
  guint64 hold;
  gboolean repeats;

  g_object_get (pad, "max-last-buffer-repeat", &hold, "repeat-after-eos", &repeats, NULL);
  if (ended && repeats)
    return TRUE;
  return GST_CLOCK_TIME_IS_VALID (hold) ? now - self->last_end < hold : !ended;
}

/* The parent class holds a picture for the set time only through a stall: not at all through a gap
 * or past the end, and without limit when the next one is far ahead. */
GstBuffer *
gst_cls_presence_picture (
    GstClsPresence *self, GstVideoAggregatorPad *pad, GstClockTime now, gboolean ended)
{
  GstBuffer *current = gst_video_aggregator_pad_get_current_buffer (pad);

  if (current != NULL && !gst_cls_is_gap (current))
    note_picture (self, pad, current, now);
  else if ((current == NULL && !ended) ||
           (self->last != NULL && !gst_video_info_is_equal (&self->last_info, &pad->info)))
    gst_clear_buffer (&self->last);

  self->now = now;
  if (self->last == NULL || (now >= self->last_end && !may_hold (self, pad, now, ended))) {
    if (self->last != current)
      gst_clear_buffer (&self->last);
    self->state = ended ? GST_CLS_CAMERA_ENDED : GST_CLS_CAMERA_MISSING;
    return NULL;
  }
  self->state = GST_CLS_CAMERA_ACTIVE;
  return gst_buffer_ref (self->last);
}

void
gst_cls_presence_report (
    GstClsPresence *self, GstElement *element, const char *pad_name, guint camera)
{
  static const char *const names[] = {[GST_CLS_CAMERA_ACTIVE] = "active",
      [GST_CLS_CAMERA_MISSING] = "missing",
      [GST_CLS_CAMERA_ENDED] = "ended"};
  GstClsCameraState before = self->reported;

  self->reported = self->state;
  if (self->state == before ||
      (before == GST_CLS_CAMERA_UNKNOWN && self->state == GST_CLS_CAMERA_ACTIVE))
    return;

  gst_element_post_message (
      element, gst_message_new_element (GST_OBJECT (element),
                   gst_structure_new ("camera-state", "pad", G_TYPE_STRING, pad_name, "camera",
                       G_TYPE_UINT, camera, "state", G_TYPE_STRING, names[self->state],
                       "running-time", G_TYPE_UINT64, self->now, NULL)));
  /* A branch that has just started may have more latency than the pipeline allows for. */
  if (self->state == GST_CLS_CAMERA_ACTIVE)
    gst_element_post_message (element, gst_message_new_latency (GST_OBJECT (element)));
}
