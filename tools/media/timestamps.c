#include "media/timestamps.h"

#include <string.h>

enum { H264_IDR = 5, H265_IDR_W_RADL = 19, H265_IDR_N_LP = 20 };

typedef struct {
  gboolean in_decoding_order;
  gboolean awaits_key; /* after a seek, which without an index may end anywhere */
  gboolean has_deltas; /* since the last seek */
} Timestamps;

/* An AVI that has lost its index calls every frame a key frame, and MPEG-4 passes no parser. */
static void
flag_mpeg4 (const GstStructure *fields, GstBuffer *packet)
{
  int version;
  if (!(gst_structure_get_int (fields, "mpegversion", &version) && version == 4) &&
      !(gst_structure_get_int (fields, "divxversion", &version) && version >= 4))
    return;

  guint8 head[256];
  gsize size = gst_buffer_extract (packet, 0, head, sizeof head);
  const guint8 *picture = size > 4 ? memmem (head, size - 1, "\0\0\1\xb6", 4) : NULL;
  if (picture && picture[4] >> 6 != 0)
    GST_BUFFER_FLAG_SET (packet, GST_BUFFER_FLAG_DELTA_UNIT);
}

/* Times are counted on from the key frame that decoding starts at. In H.264 and H.265 that has to
 * be an IDR picture: after any other, decoders differ in how many frames they leave out. */
static gboolean
can_count_from (const GstStructure *fields, GstBuffer *packet)
{
  const gboolean is_h264 = gst_structure_has_name (fields, "video/x-h264");
  const gboolean has_lengths = gst_structure_has_field (fields, "codec_data");
  gboolean is_idr = FALSE;
  GstMapInfo map;
  if (!is_h264 && !gst_structure_has_name (fields, "video/x-h265"))
    return TRUE;
  if (!gst_buffer_map (packet, &map, GST_MAP_READ))
    return FALSE;

  /* Each unit follows four bytes: its length, or a start code. */
  for (guint64 at = 0; !is_idr && at + 4 < map.size;
       at += has_lengths ? 4ull + GST_READ_UINT32_BE (map.data + at) : 1) {
    const guint type = is_h264 ? map.data[at + 4] & 31 : map.data[at + 4] >> 1;
    is_idr = (has_lengths || GST_READ_UINT24_BE (map.data + at + 1) == 1) &&
             (is_h264 ? type == H264_IDR : type == H265_IDR_W_RADL || type == H265_IDR_N_LP);
  }
  gst_buffer_unmap (packet, &map);
  return is_idr;
}

static GstPadProbeReturn
on_packet (Timestamps *self, GstPad *pad, GstBuffer *packet)
{
  const gboolean is_timed = GST_BUFFER_PTS_IS_VALID (packet);
  /* An MXF's index may have the true times. */
  if (self->in_decoding_order && is_timed && packet->pts > packet->dts)
    return GST_PAD_PROBE_REMOVE;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  flag_mpeg4 (fields, packet);
  const gboolean is_key = !GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_DELTA_UNIT);
  if (self->awaits_key && is_key &&
      (self->in_decoding_order ? can_count_from (fields, packet) : is_timed))
    self->awaits_key = FALSE;
  if (self->awaits_key)
    return GST_PAD_PROBE_DROP;

  if (self->in_decoding_order) {
    /* The decoder hands out decoding times in rising order, once a key frame has had both kinds.
     * Key frames alone keep both: libav decodes those in parallel, and loses track of some. */
    self->has_deltas |= !is_key;
    packet->dts = GST_BUFFER_DTS_IS_VALID (packet) ? packet->dts : packet->pts;
    packet->pts = self->has_deltas ? GST_CLOCK_TIME_NONE : packet->dts;
  } else {
    /* A frame without a time then follows the one before it. */
    packet->dts = GST_CLOCK_TIME_NONE;
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_traffic (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Timestamps *self = data;
  if (GST_IS_BUFFER (info->data)) {
    info->data = gst_buffer_make_writable (info->data);
    return on_packet (self, pad, info->data);
  }
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP) {
    self->awaits_key = TRUE;
    self->has_deltas = FALSE;
  }
  return GST_PAD_PROBE_OK;
}

void
cls_timestamps_mend (GstElement *decoder, const char *demuxer)
{
  static const char *const ordered[] = {"avidemux", "asfdemux", "mxfdemux", NULL};
  static const char *const sparse[] = {"mpegpsdemux", "tsdemux", NULL};
  const Timestamps stamps = {.in_decoding_order = g_strv_contains (ordered, demuxer)};
  g_autoptr (GstPad) pad = gst_element_get_static_pad (decoder, "sink");
  if (stamps.in_decoding_order || g_strv_contains (sparse, demuxer))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_FLUSH, on_traffic,
        g_memdup2 (&stamps, sizeof stamps), g_free);
}
