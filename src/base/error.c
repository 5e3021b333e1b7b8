#include "base/error.h"

G_DEFINE_QUARK (cls_error, cls_error)

gboolean
cls_fail (GError **error, ClsError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (CLS_ERROR, (gint) code, format, args));
  va_end (args);
  return FALSE;
}

gboolean
cls_check_range (
    const char *owner, const char *name, gint value, gint least, gint most, GError **error)
{
  return (value >= least && value <= most) ||
         cls_fail (error, CLS_ERROR_SETTINGS, "%s%s %d is out of range: use %d to %d", owner, name,
             value, least, most);
}
