/* What the names of a camera's files say: which are chapters of one recording, in what order. */
#pragma once

#include <glib.h>

/* The paths of the videos in @folder, in the order of recording, without hidden and side files.
 * @warnings, which may be NULL, gets strings. */
GStrv cls_chapters_list (const char *folder, GPtrArray *warnings, GError **error);

/* Whether two videos are named like different chapters of one recording. */
gboolean cls_chapters_related (const char *path, const char *other);

/* Whether cls_chapters_list() takes a file of this name. */
gboolean cls_chapters_takes (const char *name);
