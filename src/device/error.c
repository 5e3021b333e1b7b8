#include "device/error.h"

GQuark
cls_error_quark (void)
{
  return g_quark_from_static_string ("cls-error-quark");
}

gboolean
cls_fail (GError **error, ClsError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (CLS_ERROR, (gint) code, format, args));
  va_end (args);
  return FALSE;
}
