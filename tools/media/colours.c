#include "media/colours.h"

#include <gst/video/video.h>

/* The data of this name on the decodebin is the container's colorimetry, as a string. */
#define CONTAINERS "cls-container-colorimetry"

/* A copy of the caps in a caps event, or NULL for any other event. */
static GstCaps *
copy_caps (GstPadProbeInfo *info)
{
  GstCaps *caps;
  if (GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return NULL;
  gst_event_parse_caps (info->data, &caps);
  return gst_caps_copy (caps);
}

static void
replace_caps (GstPadProbeInfo *info, GstCaps *caps)
{
  gst_event_take ((GstEvent **) &info->data, gst_event_new_caps (caps));
}

static GstPadProbeReturn
set_aside (GstPad *pad, GstPadProbeInfo *info, gpointer decodebin)
{
  g_autoptr (GstCaps) caps = copy_caps (info);
  GstStructure *fields = caps ? gst_caps_get_structure (caps, 0) : NULL;
  const char *text = fields ? gst_structure_get_string (fields, "colorimetry") : NULL;
  if (text) {
    g_object_set_data (decodebin, CONTAINERS, (gpointer) g_intern_string (text));
    gst_structure_remove_field (fields, "colorimetry");
    replace_caps (info, caps);
  }
  return GST_PAD_PROBE_OK;
}

static void
fill_unknown (GstVideoColorimetry *colours, const GstVideoColorimetry *other)
{
  colours->range = colours->range ? colours->range : other->range;
  colours->matrix = colours->matrix ? colours->matrix : other->matrix;
  colours->transfer = colours->transfer ? colours->transfer : other->transfer;
  colours->primaries = colours->primaries ? colours->primaries : other->primaries;
}

static GstPadProbeReturn
complete (GstPad *pad, GstPadProbeInfo *info, gpointer decodebin)
{
  g_autoptr (GstCaps) caps = copy_caps (info);
  GstStructure *fields = caps ? gst_caps_get_structure (caps, 0) : NULL;
  if (!fields || !gst_structure_has_name (fields, "video/x-raw"))
    return GST_PAD_PROBE_OK;

  const char *sources[] = {
      gst_structure_get_string (fields, "colorimetry"), g_object_get_data (decodebin, CONTAINERS)};
  GstVideoColorimetry colours = {0}, source;
  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    if (sources[i] && gst_video_colorimetry_from_string (&source, sources[i]))
      fill_unknown (&colours, &source);

  GstVideoInfo usual;
  gst_structure_remove_field (fields, "colorimetry");
  if (gst_video_info_from_caps (&usual, caps) && !GST_VIDEO_INFO_IS_RGB (&usual)) {
    /* Decoders call grey RGB, and videoconvert would then take it for the red alone. */
    if (colours.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
      colours.matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
    fill_unknown (&colours, &usual.colorimetry);
    g_autofree char *text = gst_video_colorimetry_to_string (&colours);
    gst_structure_set (fields, "colorimetry", G_TYPE_STRING, text, NULL);
    replace_caps (info, caps);
  }
  return GST_PAD_PROBE_OK;
}

static void
on_element_added (GstBin *decodebin, GstElement *element, gpointer unused)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  const char *name = factory ? GST_OBJECT_NAME (factory) : "";
  if (g_str_equal (name, "h264parse") || g_str_equal (name, "h265parse")) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, set_aside, decodebin, NULL);
  }
}

static void
on_pad_added (GstElement *decodebin, GstPad *pad, gpointer unused)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, complete, decodebin, NULL);
}

void
cls_colours_mend (GstElement *decodebin)
{
  g_signal_connect (decodebin, "element-added", G_CALLBACK (on_element_added), NULL);
  g_signal_connect (decodebin, "pad-added", G_CALLBACK (on_pad_added), NULL);
}
