/* The elements that the command needs around the stitcher. They are a plugin, so that the line of
 * --print-pipeline runs without the command. */
#pragma once

#include <gst/gst.h>

GST_ELEMENT_REGISTER_DECLARE (clrecordingsrc);
GST_ELEMENT_REGISTER_DECLARE (clskip);
GST_ELEMENT_REGISTER_DECLARE (clspherical);

#define CLS_TOOLS_AUTHOR "The gst-clstitch project"
#define CLS_TOOLS_PARAM (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)

/* Gives @klass a sink and a source pad of @caps. */
void cls_add_filter_pads (GstElementClass *klass, const char *caps);
