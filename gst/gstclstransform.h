/* The base of every element that makes one picture from one.
 *
 * Equal caps pass through. Where size and coding stay, frames are only moved and no plan is made.
 */
#pragma once

#include "device/frame.h"
#include "gstclscaps.h"

#include <gst/base/gstbasetransform.h>

G_BEGIN_DECLS

#define GST_TYPE_CLS_TRANSFORM (gst_cls_transform_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClsTransform, gst_cls_transform, GST, CLS_TRANSFORM, GstBaseTransform)

/* A subclass adds its templates with gst_cls_add_pad_template(). Its functions post nothing. */
struct _GstClsTransformClass {
  GstBaseTransformClass parent_class;

  /* The fields of the caps that may differ between the pads. Ends with NULL; may be NULL. */
  const char *const *changed_fields;
  /* Optional: narrows @choices for the source pad, which it takes, given the fixed caps @input.
   * They are writable, not empty, and in one memory. What it leaves open is fixated afterwards. */
  GstCaps *(*fixate) (const GstCaps *input, GstCaps *choices);

  gpointer (*plan) (ClsDevice *device, const ClsVideo *input, const ClsVideo *output,
      ClsStorage storage, GError **error);
  void (*free_plan) (gpointer plan);
  /* Enqueues one frame. */
  gboolean (*run) (gpointer plan, const ClsFrame *input, ClsFrame *output, GError **error);
};

G_END_DECLS
