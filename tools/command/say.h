/* Messages for the user, on standard error. File names go out as the bytes that they are. */
#pragma once

#include <glib.h>

/* Silences cls_say(). */
void cls_say_set_quiet (gboolean quiet);
gboolean cls_say_is_quiet (void);

void cls_say (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cls_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cls_warn_all (const GPtrArray *warnings);

/* As 1:02:03 or 2:03. */
char *cls_clock_text (double seconds);
