/* The plugin's debug category, "clstitch". */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cls_debug);
#define GST_CAT_DEFAULT gst_cls_debug
