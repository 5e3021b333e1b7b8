#include "media/transport.h"

#include <string.h>

#define N_PIDS 0x2000
#define CLOCK_RATE 90000
#define PCM_HEADER 4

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

/* dvdlpcmdec takes 20 and 24 bits for DVD's, which are in another order, and does not know that an
 * odd number of channels is padded. It gets the upper 16 bits of the true channels. */
static GstPadProbeReturn
on_pcm (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  static const guint8 channel_counts[16] = {0, 1, 0, 2, 3, 3, 4, 4, 5, 6, 7, 8};
  GstMapInfo map;
  GstBuffer *packet = info->data = gst_buffer_make_writable (info->data);
  if (gst_buffer_get_size (packet) < PCM_HEADER ||
      !gst_buffer_map (packet, &map, GST_MAP_READWRITE))
    return GST_PAD_PROBE_OK;

  const gsize channels = channel_counts[map.data[2] >> 4], width = map.data[3] >> 6 > 1 ? 3 : 2;
  const gsize step = GST_ROUND_UP_2 (channels) * width;
  gsize size = PCM_HEADER;
  for (gsize at = PCM_HEADER; channels > 0 && at + step <= map.size; at += step)
    for (gsize i = 0; i < channels; i++, size += 2)
      memmove (map.data + size, map.data + at + i * width, 2);
  map.data[3] = (map.data[3] & 0x3f) | 1 << 6;
  gst_buffer_unmap (packet, &map);
  gst_buffer_set_size (packet, (gssize) size);
  return GST_PAD_PROBE_OK;
}

static void
on_pad_added (GstElement *tsdemux, GstPad *pad, gpointer self)
{
  if (!g_str_has_prefix (GST_PAD_NAME (pad), "video") &&
      !g_str_has_prefix (GST_PAD_NAME (pad), "audio"))
    return;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_packet, self, NULL);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  if (caps && gst_structure_has_name (gst_caps_get_structure (caps, 0), "audio/x-private-ts-lpcm"))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_pcm, NULL, NULL);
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
