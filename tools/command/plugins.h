/* Finds the project's plugins, in the build tree or under the prefix that the command is in. */
#pragma once

#include <glib.h>

/* Loads them. Returns the files that a gst-launch-1.0 would have to be told of, as an array of
 * strings. */
GPtrArray *cls_plugins_load (GError **error);
