/* What the readers of rig and lens files share: the bytes, numbers, and errors with a line. */
#pragma once

#include <glib.h>

#define CLS_MAX_FILE_BYTES ((gsize) 16 << 20)

/* The bytes of a regular file within the limit. */
char *cls_text_load (const char *path, gssize *length, GError **error);

/* A copy without a byte order mark and with \n for every line end. @length may be -1. */
char *cls_text_clean (const char *text, gssize length, const char *name, GError **error);

/* Reads all of @text as at most @max numbers of a sane size, parted by any run of @separators.
 * Returns how many, or -1. */
int cls_text_numbers (const char *text, const char *separators, double *numbers, guint max);

gboolean cls_is_whole (double value, double min, double max);

/* Sets @error to "NAME, line N: ..." in valid UTF-8; @line 0 is the whole file. Always FALSE. */
gboolean cls_fail_at (GError **error, const char *name, guint line, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
