/* clspherical: marks a muxed video or an encoded still as an equirectangular sphere. */
#include "elements/elements.h"
#include "media/sphere.h"

#include <gst/base/gstbasetransform.h>

G_DECLARE_FINAL_TYPE (GstClsSpherical, gst_cls_spherical, GST, CLS_SPHERICAL, GstBaseTransform)

struct _GstClsSpherical {
  GstBaseTransform parent;
  ClsSphereMarker mark;
  int width, height;
};

G_DEFINE_TYPE (GstClsSpherical, gst_cls_spherical, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (
    clspherical, "clspherical", GST_RANK_NONE, gst_cls_spherical_get_type ())

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in, GstCaps *out)
{
  GstClsSpherical *self = GST_CLS_SPHERICAL (base);
  const GstStructure *fields = gst_caps_get_structure (in, 0);
  self->mark = cls_sphere_mark_moov;
  if (gst_structure_has_name (fields, "image/jpeg"))
    self->mark = cls_sphere_mark_jpeg;
  else if (gst_structure_has_name (fields, "image/png"))
    self->mark = cls_sphere_mark_png;
  gst_structure_get_int (fields, "width", &self->width);
  gst_structure_get_int (fields, "height", &self->height);
  return TRUE;
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstClsSpherical *self = GST_CLS_SPHERICAL (base);
  GstMapInfo map;
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("A buffer cannot be read."), (NULL));
    return GST_FLOW_ERROR;
  }
  GByteArray *marked = self->mark (map.data, map.size, self->width, self->height);
  gst_buffer_unmap (buffer, &map);

  if (marked)
    gst_buffer_replace_all_memory (
        buffer, gst_memory_new_wrapped (0, marked->data, marked->len, 0, marked->len, marked,
                    (GDestroyNotify) g_byte_array_unref));
  return GST_FLOW_OK;
}

static void
gst_cls_spherical_class_init (GstClsSphericalClass *klass)
{
  GST_BASE_TRANSFORM_CLASS (klass)->set_caps = set_caps;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_ip = transform_ip;
  cls_add_filter_pads (GST_ELEMENT_CLASS (klass), "video/quicktime; image/jpeg; image/png");
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Spherical metadata",
      "Formatter/Metadata",
      "Marks a JPEG, a PNG, or an MP4 with its index at the end, as a full sphere",
      CLS_TOOLS_AUTHOR);
}

static void
gst_cls_spherical_init (GstClsSpherical *self)
{
}
