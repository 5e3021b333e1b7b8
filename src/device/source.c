/* A program's text. Drivers cannot see our files, so includes are put in place here. */
#include "device/embedded.h"
#include "device/private.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  GString *out;
  GHashTable *skipped; /* files that are being included, or were and said "#pragma once" */
} Expansion;

static gboolean
expand (Expansion *e, const char *name, const char *text, GError **error)
{
  for (const ClsEmbeddedFile *file = cls_embedded_files; file->name && !text; file++)
    if (g_str_equal (file->name, name))
      text = (const char *) file->text;
  if (!text)
    return cls_fail (error, CLS_ERROR_DEVICE, "kernels/meson.build does not list %s", name);
  if (!g_hash_table_add (e->skipped, g_strdup (name)))
    return TRUE;

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  gboolean once = FALSE;

  g_string_append_printf (e->out, "#line 1 \"%s\"\n", name);
  for (guint i = 0; lines[i]; i++) {
    const char *line = lines[i];
    char included[128];
    gboolean includes = sscanf (line, " # include \"%127[^\"]", included) == 1;

    if (includes && !expand (e, included, NULL, error))
      return FALSE;
    if (g_str_equal (line, "#pragma once")) {
      once = TRUE;
      line = "";
    }
    if (!includes)
      g_string_append_printf (e->out, "%s\n", line);
    /* A #line in a branch that is not taken does not count, so it is repeated after each. */
    if (includes || g_str_equal (line, "#else") || g_str_equal (line, "#endif"))
      g_string_append_printf (e->out, "#line %u \"%s\"\n", i + 2, name);
  }
  if (!once)
    g_hash_table_remove (e->skipped, name);
  return TRUE;
}

char *
cls_source_expand (const ClsProgramParams *params, GError **error)
{
  g_autoptr (GHashTable) skipped = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Expansion e = {g_string_new (NULL), skipped};
  gboolean ok = expand (&e, params->file, params->source, error);

  return g_string_free (e.out, !ok);
}
