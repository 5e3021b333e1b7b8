#include "command/plugins.h"

#include "base/error.h"

#include <gst/gst.h>
#include <stdlib.h>

static const struct {
  const char *name, *build_folder;
} plugins[] = {{"clstitch", "../gst"}, {"clrecording", "elements"}};

/* The real path of plugin @index from the command's own build or installation, or NULL. */
static char *
find_own (guint index)
{
  g_autofree char *command = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *here = g_path_get_dirname (command ? command : "/");
  g_autofree char *name = g_strdup_printf ("libgst%s.so", plugins[index].name);
  const char *folders[] = {CLS_PLUGINS_FROM_BINDIR, plugins[index].build_folder};
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++) {
    g_autofree char *folder = g_canonicalize_filename (folders[i], here);
    g_autofree char *path = g_build_filename (folder, name, NULL);
    if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
      return realpath (path, NULL);
  }
  return NULL;
}

GPtrArray *
cls_plugins_load (GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < G_N_ELEMENTS (plugins); i++) {
    g_autofree char *own = find_own (i);
    g_autoptr (GstPlugin) known = gst_registry_find_plugin (gst_registry_get (), plugins[i].name);
    if (!own && !known) {
      cls_fail (error, CLS_ERROR_FILE,
          "the plugin libgst%s.so is not installed. Set GST_PLUGIN_PATH to its folder.",
          plugins[i].name);
      return NULL;
    }
    g_autofree char *known_file = known ? realpath (gst_plugin_get_filename (known), NULL) : NULL;
    if (!own || g_strcmp0 (own, known_file) == 0)
      continue;

    g_autoptr (GstPlugin) loaded = gst_plugin_load_file (own, error);
    if (!loaded)
      return NULL;
    g_ptr_array_add (files, g_steal_pointer (&own));
  }
  return g_steal_pointer (&files);
}
