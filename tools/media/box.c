#include "media/box.h"

#include <string.h>

gboolean
cls_box_is (const guint8 *box, const char *type)
{
  return memcmp (box + 4, type, 4) == 0;
}

gboolean
cls_box_is_whole (const guint8 *data, gsize size, const char *type)
{
  return size >= CLS_BOX_HEADER && GST_READ_UINT32_BE (data) == size && cls_box_is (data, type);
}

const guint8 *
cls_box_find (const guint8 *box, gsize from, const char *type)
{
  gsize size = GST_READ_UINT32_BE (box);
  for (gsize at = from; at + CLS_BOX_HEADER <= size;) {
    gsize child = GST_READ_UINT32_BE (box + at);
    if (child < CLS_BOX_HEADER || child > size - at)
      break;
    if (!type || cls_box_is (box + at, type))
      return box + at;
    at += child;
  }
  return NULL;
}
