#include "command/say.h"

#include <math.h>
#include <stdio.h>

static gboolean is_quiet;

void
cls_say_set_quiet (gboolean quiet)
{
  is_quiet = quiet;
}

gboolean
cls_say_is_quiet (void)
{
  return is_quiet;
}

static void G_GNUC_PRINTF (2, 0) print_line (const char *prefix, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  fprintf (stderr, "%s%s\n", prefix, text);
}

void
cls_say (const char *format, ...)
{
  va_list args;
  va_start (args, format);
  if (!is_quiet)
    print_line ("", format, args);
  va_end (args);
}

void
cls_warn (const char *format, ...)
{
  va_list args;
  va_start (args, format);
  print_line ("clstitch: warning: ", format, args);
  va_end (args);
}

void
cls_warn_all (const GPtrArray *warnings)
{
  for (guint i = 0; i < warnings->len; i++)
    cls_warn ("%s", (const char *) warnings->pdata[i]);
}

char *
cls_clock_text (double seconds)
{
  long whole = lround (seconds);
  return whole >= 3600
             ? g_strdup_printf ("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60)
             : g_strdup_printf ("%ld:%02ld", whole / 60, whole % 60);
}
