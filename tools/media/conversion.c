#include "media/conversion.h"

#include <gst/video/video.h>

#define QUADRAPHONIC 0x33 /* as a channel mask */

float
cls_conversion_share (guint input, guint n_inputs, guint channel, guint n_channels)
{
  guint turns = (n_inputs + n_channels - 1) / n_channels;
  return input % n_channels == channel ? 1.0f / (float) turns : 0;
}

static void
append_matrix (GString *text, guint n_inputs, guint n_channels)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append (text, " mix-matrix=\"<");
  for (guint channel = 0; channel < n_channels; channel++)
    for (guint input = 0; input < n_inputs; input++) {
      g_ascii_dtostr (
          number, sizeof number, cls_conversion_share (input, n_inputs, channel, n_channels));
      g_string_append_printf (text, "%s%s(float)%s%s", channel || input ? "," : "",
          input == 0 ? "<" : "", number, input == n_inputs - 1 ? ">" : "");
    }
  g_string_append (text, ">\"");
}

static char *
describe_sound (const ClsReadParams *params, const GstStructure *fields)
{
  int channels = 0;
  guint64 mask = 0;
  gst_structure_get_int (fields, "channels", &channels);
  gst_structure_get (fields, "channel-mask", GST_TYPE_BITMASK, &mask, NULL);
  GString *text = g_string_new ("audioconvert");
  /* Some demuxers take any four channels for two in front and two behind. */
  if (channels > 2 && (mask == 0 || mask == QUADRAPHONIC))
    append_matrix (text, channels, params->channels);
  g_string_append_printf (text,
      " ! audioresample ! capsfilter caps=\"audio/x-raw, format=%s, layout=interleaved, rate=%u, "
      "channels=%u\"",
      G_BYTE_ORDER == G_LITTLE_ENDIAN ? "F32LE" : "F32BE", params->rate, params->channels);
  return g_string_free (text, FALSE);
}

static char *
describe_pictures (GstCaps *caps, gboolean still)
{
  GstVideoInfo info;
  gboolean known = gst_caps_is_fixed (caps) && gst_video_info_from_caps (&info, caps);
  /* Left to itself, videoconvert gives up bits to keep 4:2:2. */
  gboolean deep = known && !still && GST_VIDEO_INFO_COMP_DEPTH (&info, 0) > 8;
  return g_strdup_printf ("%s videoconvert n-threads=0 ! capsfilter caps=\"%s\"",
      known && GST_VIDEO_INFO_IS_INTERLACED (&info) ? "deinterlace fields=top !" : "",
      deep ? "video/x-raw, format={ I420_10LE, P010_10LE }" : CLS_READER_PICTURE_CAPS);
}

char *
cls_conversion_describe (const ClsReadParams *params, GstCaps *caps, gboolean still)
{
  if (params->kind == CLS_READ_PACKETS)
    return g_strdup ("identity");
  return params->kind == CLS_READ_SOUND ? describe_sound (params, gst_caps_get_structure (caps, 0))
                                        : describe_pictures (caps, still);
}
