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
