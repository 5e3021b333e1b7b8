/* Programs' binaries on disk. A file is named after all that went into it, appears whole by a
 * rename, and starts with the checksum of the rest: drivers crash on a damaged binary. */
#include "device/private.h"

#include <string.h>

#define CHECKSUM_CHARS 32

char *
cls_binary_path (const char *identity, const char *options, const char *source)
{
  const char *chosen = g_getenv ("CLS_CACHE_DIR");
  g_autofree char *key = g_strjoin ("\n", identity, options, source, NULL);
  g_autofree char *name = g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);

  if (chosen && *chosen)
    return g_build_filename (chosen, name, NULL);
  /* PoCL has a cache of its own, and asking it for a binary compiles every kernel once more. */
  if (strstr (identity, "PoCL") || strstr (identity, "pocl"))
    return NULL;
  return g_build_filename (g_get_user_cache_dir (), "gst-clstitch", name, NULL);
}

GBytes *
cls_binary_load (const char *path)
{
  g_autofree char *content = NULL;
  gsize size;

  if (!g_file_get_contents (path, &content, &size, NULL) || size <= CHECKSUM_CHARS)
    return NULL;

  g_autoptr (GBytes) binary = g_bytes_new (content + CHECKSUM_CHARS, size - CHECKSUM_CHARS);
  g_autofree char *checksum = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, binary);

  return memcmp (checksum, content, CHECKSUM_CHARS) == 0 ? g_steal_pointer (&binary) : NULL;
}

void
cls_binary_store (const char *path, const guint8 *binary, gsize size)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *checksum = g_compute_checksum_for_data (G_CHECKSUM_MD5, binary, size);
  g_autoptr (GString) content = g_string_new (checksum);

  g_string_append_len (content, (const char *) binary, (gssize) size);
  g_mkdir_with_parents (folder, 0700);
  g_file_set_contents_full (path, content->str, (gssize) content->len,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}
