#include "gstclspads.h"

#include "gstclsdebug.h"

#include <string.h>

GPtrArray *
gst_cls_pads (gpointer element, GstPadDirection direction)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  GST_OBJECT_LOCK (element);
  for (GList *item = GST_ELEMENT (element)->pads; item != NULL; item = item->next)
    if (GST_PAD_DIRECTION (item->data) == direction)
      g_ptr_array_add (pads, gst_object_ref (item->data));
  GST_OBJECT_UNLOCK (element);
  return pads;
}

gboolean
gst_cls_pads_choose_number (
    gpointer element, GstPadTemplate *template, const char *name, guint count, guint *number)
{
  const char *pattern = GST_PAD_TEMPLATE_NAME_TEMPLATE (template);
  g_autofree char *prefix = g_strndup (pattern, strcspn (pattern, "%"));
  gboolean any = name == NULL || g_str_equal (name, pattern);

  for (*number = 0; *number < count; (*number)++) {
    g_autofree char *candidate = g_strdup_printf ("%s%u", prefix, *number);
    g_autoptr (GstPad) taken = gst_element_get_static_pad (element, candidate);

    if (taken == NULL && (any || g_str_equal (name, candidate)))
      return TRUE;
  }
  GST_WARNING_OBJECT (element, "%s is not a free pad of %s0 to %s%u", any ? pattern : name, prefix,
      prefix, count - 1);
  return FALSE;
}
