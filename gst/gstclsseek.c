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
  if (!parent_class->src_event (aggregator, event))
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
