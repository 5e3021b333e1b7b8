/* The boxes of an MP4 or QuickTime file. Each opens with its size and its type. */
#pragma once

#include <gst/gst.h>

#define CLS_BOX_HEADER 8

gboolean cls_box_is (const guint8 *box, const char *type);

/* Whether the @size bytes at @data are one whole box of @type. */
gboolean cls_box_is_whole (const guint8 *data, gsize size, const char *type);

/* The first child of @type, or of any type for NULL, from byte @from of @box on. A child that
 * reaches out of @box ends the search. */
const guint8 *cls_box_find (const guint8 *box, gsize from, const char *type);
