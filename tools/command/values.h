/* Readers for the values of options. Each has the shape of a GOptionArgFunc whose data is a
 * ClsOptions. */
#pragma once

#include <glib.h>

typedef gboolean ClsValueReader (const char *name, const char *text, gpointer data, GError **error);

ClsValueReader cls_read_offset, cls_read_time, cls_read_size, cls_read_crop, cls_read_bitrate,
    cls_read_projection, cls_read_angle, cls_read_lens_type;
