#include "gstclsseek.h"

#include "gstclspads.h"

/* A branch that does not answer may still take a seek. */
static gboolean
all_can_seek (GPtrArray *pads, GstFormat format)
{
  gboolean seekable = format == GST_FORMAT_TIME, linked = FALSE;

  for (guint i = 0; i < pads->len && seekable; i++) {
    g_autoptr (GstQuery) query = gst_query_new_seeking (format);

    linked = linked || gst_pad_is_linked (pads->pdata[i]);
    if (gst_pad_peer_query (pads->pdata[i], query))
      gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  }
  return seekable && linked;
}

gboolean
gst_cls_seek_query (GstAggregator *aggregator, GstQuery *query)
{
  g_autoptr (GPtrArray) pads = gst_cls_pads (aggregator, GST_PAD_SINK);
  GstFormat format;
  gint64 duration = -1;

  gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
  gst_pad_query_duration (aggregator->srcpad, format, &duration);
  gst_query_set_seeking (query, format, all_can_seek (pads, format), 0, duration);
  return TRUE;
}

/* Takes @seek. Left to choose, each camera would go to a key frame of its own. */
static GstEvent *
make_accurate (GstEvent *seek)
{
  double rate;
  GstFormat format;
  GstSeekFlags flags;
  GstSeekType start_type, stop_type;
  gint64 start, stop;
  GstClockTime interval;

  gst_event_parse_seek (seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  gst_event_parse_seek_trickmode_interval (seek, &interval);
  flags = (flags & ~(GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST)) | GST_SEEK_FLAG_ACCURATE;

  GstEvent *accurate = gst_event_new_seek (rate, format, flags, start_type, start, stop_type, stop);

  gst_event_set_seek_trickmode_interval (accurate, interval);
  gst_event_set_seqnum (accurate, gst_event_get_seqnum (seek));
  gst_event_unref (seek);
  return accurate;
}

gboolean
gst_cls_seek (GstAggregator *aggregator, GstEvent *event, const GstAggregatorClass *parent_class)
{
  g_autoptr (GPtrArray) pads = gst_cls_pads (aggregator, GST_PAD_SINK);
  guint32 seqnum = gst_event_get_seqnum (event);
  GstFormat format;
  GstSeekFlags flags;

  gst_event_parse_seek (event, NULL, &format, &flags, NULL, NULL, NULL, NULL);
  if (!all_can_seek (pads, format)) {
    gst_event_unref (event);
    return FALSE;
  }
  if (!parent_class->src_event (aggregator, make_accurate (event)))
    return FALSE;

  for (guint i = 0; i < pads->len && (flags & GST_SEEK_FLAG_FLUSH) != 0; i++) {
    if (gst_pad_is_linked (pads->pdata[i]))
      continue;

    GstEvent *stop = gst_event_new_flush_stop (TRUE);

    gst_event_set_seqnum (stop, seqnum);
    gst_pad_send_event (pads->pdata[i], stop);
  }
  return TRUE;
}
