#include "media/transport.h"

#include <string.h>

#define N_PIDS 0x2000
#define CLOCK_RATE 90000

/* Only the demuxer's thread touches it. */
typedef struct {
  gint64 stated[N_PIDS]; /* the timestamp in each stream's last header */
  gboolean started, lost_data;
  gint64 lead; /* of the stated timestamps over the demuxer's, at the file's start */
} Transport;

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Transport *self = data;
  guint pid;
  guint64 ticks;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      g_str_has_prefix (GST_MESSAGE_SRC_NAME (message), "tsdemux"))
    self->lost_data = TRUE;
  if (!gst_message_has_name (message, "tsdemux"))
    return GST_BUS_PASS;

  if (gst_structure_get (gst_message_get_structure (message), "pid", G_TYPE_UINT, &pid, "pts",
          G_TYPE_UINT64, &ticks, NULL))
    self->stated[pid % N_PIDS] = (gint64) gst_util_uint64_scale (ticks, GST_SECOND, CLOCK_RATE);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstPadProbeReturn
on_packet (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Transport *self = data;
  GstBuffer *packet = info->data = gst_buffer_make_writable (info->data);
  if (g_str_has_prefix (GST_PAD_NAME (pad), "video") && self->lost_data) {
    GST_BUFFER_FLAG_SET (packet, GST_BUFFER_FLAG_CORRUPTED);
    self->lost_data = FALSE;
  }
  if (!GST_BUFFER_PTS_IS_VALID (packet))
    return GST_PAD_PROBE_OK;

  /* A pad's name ends in its stream's number. */
  guint64 pid = g_ascii_strtoull (strrchr (GST_PAD_NAME (pad), '_') + 1, NULL, 16);
  gint64 lead = self->stated[pid % N_PIDS] - (gint64) packet->pts;
  if (!self->started)
    self->lead = lead;
  self->started = TRUE;

  /* Timestamps that went back have wrapped or started again, which the demuxer has made good. */
  gint64 closed = lead - self->lead;
  if (closed > GST_MSECOND) {
    packet->pts += closed;
    if (GST_BUFFER_DTS_IS_VALID (packet))
      packet->dts += closed;
  }
  return GST_PAD_PROBE_OK;
}

static void
on_pad_added (GstElement *tsdemux, GstPad *pad, gpointer self)
{
  if (!g_str_has_prefix (GST_PAD_NAME (pad), "video") &&
      !g_str_has_prefix (GST_PAD_NAME (pad), "audio"))
    return;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_packet, self, NULL);
}

void
cls_transport_mend (GstElement *tsdemux, GstBus *bus)
{
  Transport *self = g_new0 (Transport, 1);
  g_object_set (tsdemux, "emit-stats", TRUE, NULL);
  gst_bus_set_sync_handler (bus, NULL, NULL, NULL);
  gst_bus_set_sync_handler (bus, on_message, self, g_free);
  g_signal_connect (tsdemux, "pad-added", G_CALLBACK (on_pad_added), self);
}
