#include "elements/elements.h"

#define PACKAGE "gst-clstitch"

void
cls_add_filter_pads (GstElementClass *klass, const char *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, parsed));
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, parsed));
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return GST_ELEMENT_REGISTER (clrecordingsrc, plugin) && GST_ELEMENT_REGISTER (clskip, plugin) &&
         GST_ELEMENT_REGISTER (clspherical, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clrecording,
    "Reads and finishes recordings for the clstitch command", plugin_init, CLS_VERSION, "LGPL",
    PACKAGE, "Unknown package origin")
