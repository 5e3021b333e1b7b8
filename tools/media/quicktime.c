#include "media/quicktime.h"

#include "media/box.h"

/* Data of this name on the file's pad: frames are shown past the length of their track. */
#define ENDS_LATE "cls-ends-late"

/* Offsets in a sound's sample entry. Each version's fields follow those of version 0, and its
 * children follow them. */
enum {
  TYPE = 4,
  VERSION = 16,
  CHANNELS = 24,
  BITS = 26,
  COMPRESSION = 28,
  RATE = 32,
  END_0 = 36,
  END_1 = 52,
  END_2 = 72,
};

enum { LPCM_FLOAT = 1, LPCM_SIGNED = 4, LPCM_PACKED = 8 };

static void
set_type (guint8 *box, const char *type)
{
  GST_WRITE_UINT32_LE (box + TYPE, GST_STR_FOURCC (type));
}

/* The entry becomes one of version 2, whose longer fields take the place of the "wave" box. */
static void
restate_little_endian (guint8 *entry, guint bits, guint flags)
{
  const guint8 *wave = cls_box_find (entry, END_1, "wave");
  const guint8 *order = wave ? cls_box_find (wave, CLS_BOX_HEADER, "enda") : NULL;
  gsize end = wave ? wave - entry + GST_READ_UINT32_BE (wave) : 0;
  if (!order || GST_READ_UINT32_BE (order) < CLS_BOX_HEADER + 2 ||
      !GST_READ_UINT16_BE (order + CLS_BOX_HEADER) || end < END_2 + CLS_BOX_HEADER)
    return;

  guint channels = GST_READ_UINT16_BE (entry + CHANNELS);
  const guint32 fields[] = {
      channels, 0x7f000000, bits, flags | LPCM_PACKED, channels * bits / 8, 1};
  set_type (entry, "lpcm");
  GST_WRITE_UINT16_BE (entry + VERSION, 2);
  GST_WRITE_UINT32_BE (entry + END_0, END_2);
  GST_WRITE_DOUBLE_BE (entry + END_0 + 4, GST_READ_UINT16_BE (entry + RATE));
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    GST_WRITE_UINT32_BE (entry + END_0 + 12 + 4 * i, fields[i]);
  GST_WRITE_UINT32_BE (entry + END_2, end - END_2);
  set_type (entry + END_2, "free");
}

static void
restate_iso (guint8 *entry)
{
  /* After a version and flags, "pcmC" has a byte for the order and one for the bits. */
  const guint8 *format = cls_box_find (entry, END_0, "pcmC");
  if (!format || GST_READ_UINT32_BE (format) < CLS_BOX_HEADER + 6)
    return;
  set_type (entry, format[CLS_BOX_HEADER + 4] & 1 ? "sowt" : "twos");
  GST_WRITE_UINT16_BE (entry + BITS, format[CLS_BOX_HEADER + 5]);
}

static void
mend_entry (guint8 *entry)
{
  guint version = GST_READ_UINT16_BE (entry + VERSION);
  if (version == 0 && cls_box_is (entry, "ipcm"))
    restate_iso (entry);
  else if (version == 1 && cls_box_is (entry, "in32"))
    restate_little_endian (entry, 32, LPCM_SIGNED);
  else if (version == 1 && cls_box_is (entry, "fl32"))
    restate_little_endian (entry, 32, LPCM_FLOAT);
  else if (version == 1 && cls_box_is (entry, "fl64"))
    restate_little_endian (entry, 64, LPCM_FLOAT);
  else if (cls_box_is (entry, "AVdh"))
    set_type (entry, "AVdn");

  /* Its -2 there has the demuxer index and read each sample by itself. */
  if (cls_box_is (entry, "lpcm"))
    GST_WRITE_UINT16_BE (entry + COMPRESSION, 0);
}

static guint8 *
find_child (const guint8 *box, gsize from, const char *type)
{
  return box ? (guint8 *) cls_box_find (box, from, type) : NULL;
}

static void
mend_track (GstPad *pad, const guint8 *track)
{
  const guint8 *media = find_child (track, CLS_BOX_HEADER, "mdia");
  const guint8 *table =
      find_child (find_child (media, CLS_BOX_HEADER, "minf"), CLS_BOX_HEADER, "stbl");
  guint8 *entry = find_child (find_child (table, CLS_BOX_HEADER, "stsd"), CLS_BOX_HEADER + 8, NULL);
  if (entry && GST_READ_UINT32_BE (entry) >= END_0)
    mend_entry (entry);
  if (find_child (table, CLS_BOX_HEADER, "ctts") && !find_child (track, CLS_BOX_HEADER, "edts"))
    g_object_set_data (G_OBJECT (pad), ENDS_LATE, pad);
}

static GstPadProbeReturn
on_read (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  guint8 header[CLS_BOX_HEADER];
  GstMapInfo map;
  if (gst_buffer_extract (info->data, 0, header, sizeof header) < sizeof header ||
      !cls_box_is_whole (header, gst_buffer_get_size (info->data), "moov"))
    return GST_PAD_PROBE_OK;
  info->data = gst_buffer_make_writable (info->data);
  if (!gst_buffer_map (info->data, &map, GST_MAP_READWRITE))
    return GST_PAD_PROBE_OK;

  for (const guint8 *track = cls_box_find (map.data, CLS_BOX_HEADER, "trak"); track;
       track = cls_box_find (map.data, track - map.data + GST_READ_UINT32_BE (track), "trak"))
    mend_track (pad, track);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

void
cls_quicktime_mend (GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_read, NULL, NULL);
}

static GstPadProbeReturn
drop_stop (GstPad *video, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT) {
    GstSegment segment;
    gst_event_copy_segment (info->data, &segment);
    segment.stop = GST_CLOCK_TIME_NONE;
    GstEvent *endless = gst_event_new_segment (&segment);
    gst_event_set_seqnum (endless, gst_event_get_seqnum (info->data));
    gst_event_take ((GstEvent **) &info->data, endless);
  }
  return GST_PAD_PROBE_OK;
}

void
cls_quicktime_mend_video (GstPad *pad, GstPad *video)
{
  if (g_object_get_data (G_OBJECT (pad), ENDS_LATE))
    gst_pad_add_probe (video, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_stop, NULL, NULL);
}
