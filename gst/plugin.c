#include "gstclelements.h"
#include "gstclsdebug.h"

GST_DEBUG_CATEGORY (gst_cls_debug);

/* Nothing here calls OpenCL: the plugin loads on a machine without a driver. */
static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean ok = TRUE;

  GST_DEBUG_CATEGORY_INIT (gst_cls_debug, "clstitch", 0, "OpenCL video stitching");
  ok &= GST_ELEMENT_REGISTER (clblend, plugin);
  ok &= GST_ELEMENT_REGISTER (clconvert, plugin);
  ok &= GST_ELEMENT_REGISTER (cldisparity, plugin);
  ok &= GST_ELEMENT_REGISTER (cldownload, plugin);
  ok &= GST_ELEMENT_REGISTER (clpyramid, plugin);
  ok &= GST_ELEMENT_REGISTER (clstitch, plugin);
  ok &= GST_ELEMENT_REGISTER (clupload, plugin);
  return ok;
}

#define PACKAGE "gst-clstitch"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clstitch,
    "Joins the pictures of overlapping cameras, on any OpenCL device", plugin_init, CLS_VERSION,
    "LGPL", PACKAGE, "Unknown package origin")
