/* An element's request pads, which are numbered. Any thread may call these. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* References to @element's pads as they are now, in no order. Any may be released while in use. */
GPtrArray *gst_cls_pads (gpointer element, GstPadDirection direction);

/* The number that a request for @name gets, from a @template such as "sink_%u". Without one in
 * @name it is the lowest that is free, so that a released pad's is used again. FALSE, and logged,
 * unless the number is free and below @count. */
gboolean gst_cls_pads_choose_number (
    gpointer element, GstPadTemplate *template, const char *name, guint count, guint *number);

G_END_DECLS
