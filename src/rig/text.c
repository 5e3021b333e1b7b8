#include "rig/text.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

/* No calibration has a larger number, and products of a few such stay finite. */
#define MAX_NUMBER 1e15

gboolean
cls_fail_at (GError **error, const char *name, guint line, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *cause = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree char *message = line ? g_strdup_printf ("%s, line %u: %s", name, line, cause)
                                  : g_strdup_printf ("%s: %s", name, cause);
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  for (char *c = valid; *c; c++)
    if (g_ascii_iscntrl (*c))
      *c = ' ';
  return cls_fail (error, CLS_ERROR_FILE, "%s", valid);
}

static gboolean
check_size (guint64 bytes, const char *name, GError **error)
{
  return bytes <= CLS_MAX_FILE_BYTES ||
         cls_fail_at (error, name, 0,
             "%" G_GUINT64_FORMAT " bytes is more than the 16 MiB that a rig or lens file may have",
             bytes);
}

char *
cls_text_load (const char *path, gssize *length, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GStatBuf status;
  char *text = NULL;
  gsize size = 0;

  if (g_stat (path, &status) != 0)
    cls_fail_at (error, path, 0, "%s", g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    cls_fail_at (error, path, 0, "not a regular file, but a folder, pipe or device");
  else if (check_size ((guint64) status.st_size, path, error) &&
           !g_file_get_contents (path, &text, &size, &cause))
    cls_fail_at (error, path, 0, "%s", cause->message);
  *length = (gssize) size;
  return text;
}

char *
cls_text_clean (const char *text, gssize length, const char *name, GError **error)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  guint line = 1;

  if (!check_size (size, name, error))
    return NULL;
  if (size >= 2 && (!memcmp (text, "\xff\xfe", 2) || !memcmp (text, "\xfe\xff", 2))) {
    cls_fail_at (error, name, 1, "the file is UTF-16; save it as UTF-8");
    return NULL;
  }

  g_autofree char *clean = g_malloc0 (size + 1);
  char *out = clean;

  for (gsize i = size >= 3 && !memcmp (text, "\xef\xbb\xbf", 3) ? 3 : 0; i < size; i++) {
    if (text[i] == '\0') {
      cls_fail_at (error, name, line, "a zero byte; this is not a text file in UTF-8");
      return NULL;
    }
    if (text[i] == '\r' && i + 1 < size && text[i + 1] == '\n')
      continue;
    *out = (char) (text[i] == '\r' ? '\n' : text[i]);
    line += *out++ == '\n';
  }
  *out = '\0';
  if (clean[strspn (clean, " \t\n")] == '\0') {
    cls_fail_at (error, name, 1, "the file is empty");
    return NULL;
  }
  return g_steal_pointer (&clean);
}

int
cls_text_numbers (const char *text, const char *separators, double *numbers, guint max)
{
  guint n = 0;

  for (text += strspn (text, separators); *text; text += strspn (text, separators)) {
    char *end;
    double value = g_ascii_strtod (text, &end);

    if (n == max || end == text || !(fabs (value) <= MAX_NUMBER) || !strchr (separators, *end))
      return -1;
    numbers[n++] = value;
    text = end;
  }
  return (int) n;
}

gboolean
cls_is_whole (double value, double min, double max)
{
  return value >= min && value <= max && value == floor (value);
}
