#include "media/damage.h"

#include <string.h>

typedef struct {
  GstClockTime time;
  gboolean broken, after_break;
} Packet;

struct ClsDamage {
  GMutex lock;
  GArray *packets; /* that no frame has come of yet */

  /* The demuxer's thread has these. */
  gboolean has_units; /* H.264 or H.265 */
  gboolean is_h264;
  guint length_size; /* of the length before each unit; 0 for start codes */
};

ClsDamage *
cls_damage_new (void)
{
  ClsDamage *self = g_new0 (ClsDamage, 1);
  g_mutex_init (&self->lock);
  self->packets = g_array_new (FALSE, FALSE, sizeof (Packet));
  return self;
}

void
cls_damage_free (ClsDamage *self)
{
  g_array_unref (self->packets);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* Zeros may pad a unit, up to a start code or the end. Inside one there are never three. */
static gboolean
has_hole (const guint8 *data, gsize size)
{
  static const guint8 zeros[16];
  const guint8 *end = data + size;
  while ((data = memmem (data, end - data, zeros, sizeof zeros))) {
    while (data < end && *data == 0)
      data++;
    if (data < end && *data != 1)
      return TRUE;
  }
  return FALSE;
}

/* Erased flash memory reads as all ones. Filler and user data may hold those, and slices do not. */
static gboolean
is_erased (const guint8 *unit, gsize size, gboolean is_h264)
{
  guint8 ones[256];
  gboolean is_slice = size > 0 && (is_h264 ? (unit[0] & 31) <= 5 : (unit[0] >> 1 & 63) < 32);
  return is_slice && memmem (unit, size, memset (ones, 0xff, sizeof ones), sizeof ones);
}

static gboolean
units_are_broken (const ClsDamage *self, const guint8 *data, gsize size)
{
  const guint length_size = self->length_size;
  if (length_size == 0)
    return has_hole (data, size);
  for (gsize at = 0; at + length_size <= size;) {
    gsize length = 0;
    for (guint i = 0; i < length_size; i++)
      length = length << 8 | data[at++];
    if ((length == 0 && at == length_size) || length > size - at || has_hole (data + at, length) ||
        is_erased (data + at, length, self->is_h264))
      return TRUE;
    at += length;
  }
  return FALSE;
}

static void
note_caps (ClsDamage *self, GstEvent *event)
{
  GstCaps *caps;
  gst_event_parse_caps (event, &caps);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const GValue *setup = gst_structure_get_value (fields, "codec_data");
  gboolean is_h264 = gst_structure_has_name (fields, "video/x-h264");
  guint8 version = 0, sizes = 0;
  if (GST_VALUE_HOLDS_BUFFER (setup)) {
    gst_buffer_extract (gst_value_get_buffer (setup), 0, &version, 1);
    gst_buffer_extract (gst_value_get_buffer (setup), is_h264 ? 4 : 21, &sizes, 1);
  }
  self->is_h264 = is_h264;
  self->has_units = is_h264 || gst_structure_has_name (fields, "video/x-h265");
  self->length_size = version == 1 ? (sizes & 3) + 1 : 0;
}

/* FALSE for a blank one. No decoder should get that: on several threads, libav's gives up the whole
 * frames that it still holds if it meets one near the file's end. */
static gboolean
note_packet (ClsDamage *self, GstBuffer *buffer)
{
  GstMapInfo map;
  gboolean is_blank = FALSE;
  Packet packet = {
      .time = GST_BUFFER_PTS_IS_VALID (buffer) ? buffer->pts : buffer->dts,
      .broken = GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_CORRUPTED),
      .after_break = GST_BUFFER_IS_DISCONT (buffer),
  };
  if (self->has_units && gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    packet.broken |= units_are_broken (self, map.data, map.size);
    is_blank = map.size > 1 && memcmp (map.data, map.data + 1, map.size - 1) == 0;
    gst_buffer_unmap (buffer, &map);
  }
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (GST_CLOCK_TIME_IS_VALID (packet.time))
    g_array_append_val (self->packets, packet);
  return !is_blank;
}

static GstPadProbeReturn
on_traffic (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  ClsDamage *self = data;
  if (GST_IS_BUFFER (info->data))
    return note_packet (self, info->data) ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP) {
    G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
    g_array_set_size (self->packets, 0);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS) {
    note_caps (self, info->data);
  }
  return GST_PAD_PROBE_OK;
}

void
cls_damage_watch (ClsDamage *self, GstPad *pad)
{
  g_autoptr (GstEvent) caps = gst_pad_get_sticky_event (pad, GST_EVENT_CAPS, 0);
  if (caps)
    note_caps (self, caps);
  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      on_traffic, self, NULL);
}

ClsDamageKind
cls_damage_judge (ClsDamage *self, GstBuffer *frame)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean broken = GST_BUFFER_FLAG_IS_SET (frame, GST_BUFFER_FLAG_CORRUPTED), after_break = FALSE;
  guint used = 0;
  for (guint i = self->packets->len; i-- > 0;) {
    const Packet *packet = &g_array_index (self->packets, Packet, i);
    if (packet->time > frame->pts)
      continue;
    /* Those of long ago are from before a seek's target. */
    broken |= packet->broken && packet->time + GST_SECOND > frame->pts;
    after_break |= packet->after_break;
    used++;
    g_array_remove_index_fast (self->packets, i);
  }
  return broken ? CLS_DAMAGE_HERE : used > 1 || after_break ? CLS_DAMAGE_BEFORE : CLS_DAMAGE_NONE;
}

GstClockTime
cls_damage_last_broken (ClsDamage *self, GstClockTime stop)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstClockTime last = 0;
  for (guint i = 0; i < self->packets->len; i++) {
    const Packet *packet = &g_array_index (self->packets, Packet, i);
    if (packet->broken && packet->time < stop)
      last = MAX (last, packet->time);
  }
  return last;
}
