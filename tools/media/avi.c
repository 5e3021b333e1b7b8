#include "media/avi.h"

#include <string.h>

/* Offsets from a stream's "strh" chunk, which its "strf" chunk follows. */
enum { KIND = 8, SAMPLE_SIZE = 52, FORMAT = 64, CODEC = 72, END = 74 };

static gboolean
is_adpcm (const guint8 *stream)
{
  const guint codec = GST_READ_UINT16_LE (stream + CODEC), microsoft = 0x02, ima = 0x11;
  return memcmp (stream, "strh", 4) == 0 && memcmp (stream + KIND, "auds", 4) == 0 &&
         memcmp (stream + FORMAT, "strf", 4) == 0 && (codec == microsoft || codec == ima);
}

static GstPadProbeReturn
on_read (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMapInfo map;
  if (gst_buffer_get_size (info->data) < END || gst_buffer_memcmp (info->data, 0, "hdrlavih", 8))
    return GST_PAD_PROBE_OK;
  info->data = gst_buffer_make_writable (info->data);
  if (!gst_buffer_map (info->data, &map, GST_MAP_READWRITE))
    return GST_PAD_PROBE_OK;

  for (gsize at = 0; at + END <= map.size; at += 2)
    if (is_adpcm (map.data + at))
      GST_WRITE_UINT32_LE (map.data + at + SAMPLE_SIZE, 0);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

void
cls_avi_mend (GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_read, NULL, NULL);
}
