/* clconvert: the base class around the converter, and the choice of what downstream leaves open. */
#include "filter/convert.h"
#include "gstclelements.h"
#include "gstclstransform.h"

typedef GstClsTransform GstClConvert;
typedef GstClsTransformClass GstClConvertClass;
GType gst_cl_convert_get_type (void);
G_DEFINE_TYPE (GstClConvert, gst_cl_convert, GST_TYPE_CLS_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (clconvert, "clconvert", GST_RANK_NONE, gst_cl_convert_get_type ());

/* The structure of @choices with the format that loses least, fixed to that one. */
static GstCaps *
choose_format (const ClsFormat *from, const GstCaps *choices)
{
  guint count, best_index = 0, least_loss = G_MAXUINT;
  const ClsFormat *formats = cls_formats (&count), *best = formats;

  for (guint i = 0; i < gst_caps_get_size (choices); i++)
    for (const ClsFormat *to = formats; to < formats + count; to++) {
      g_autoptr (GstStructure) wish =
          gst_structure_new ("video/x-raw", "format", G_TYPE_STRING, to->name, NULL);

      if (cls_format_loss (from, to) < least_loss &&
          gst_structure_can_intersect (wish, gst_caps_get_structure (choices, i))) {
        least_loss = cls_format_loss (from, to);
        best_index = i;
        best = to;
      }
    }

  GstCaps *chosen = gst_caps_copy_nth (choices, best_index);

  gst_caps_set_simple (chosen, "format", G_TYPE_STRING, best->name, NULL);
  return chosen;
}

/* @value may be NULL. */
static void
prefer (GstStructure *output, const char *field, const char *value)
{
  if (value && gst_structure_has_field (output, field))
    gst_structure_fixate_field_string (output, field, value);
  else if (value)
    gst_structure_set (output, field, G_TYPE_STRING, value, NULL);
}

/* Between YUV, RGB and grey, the range and the matrix become the usual ones of the output. Transfer
 * and primaries are not converted, so they stay; and grey keeps the matrix that made its luma. */
static char *
colorimetry_in_other_model (const GstVideoInfo *in, GstVideoInfo *out)
{
  GstVideoColorimetry *colours = &out->colorimetry;

  if (in->colorimetry.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    colours->transfer = in->colorimetry.transfer;
  if (in->colorimetry.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    colours->primaries = in->colorimetry.primaries;
  if (GST_VIDEO_INFO_IS_YUV (in) && GST_VIDEO_INFO_IS_GRAY (out))
    colours->matrix = in->colorimetry.matrix;
  else if (GST_VIDEO_INFO_IS_YUV (out) && colours->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020)
    colours->matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  return gst_video_colorimetry_to_string (colours);
}

static GstCaps *
fixate (const GstCaps *input, GstCaps *choices)
{
  const GstStructure *given = gst_caps_get_structure (input, 0);
  const ClsFormat *from = cls_format_find (gst_structure_get_string (given, "format"));
  GstVideoInfo in, out;

  if (!from || !gst_video_info_from_caps (&in, input))
    return choices;

  g_autoptr (GstCaps) all = choices;
  GstCaps *chosen = choose_format (from, all);
  GstStructure *output = gst_caps_get_structure (chosen, 0);
  const ClsFormat *to = cls_format_find (gst_structure_get_string (output, "format"));

  if (from->model == to->model) {
    prefer (output, "colorimetry", gst_structure_get_string (given, "colorimetry"));
    if (from == to || (from->sub_x && to->sub_x))
      prefer (output, "chroma-site", gst_structure_get_string (given, "chroma-site"));
  } else if (gst_video_info_set_format (
                 &out, gst_video_format_from_string (to->name), in.width, in.height)) {
    g_autofree char *colorimetry = colorimetry_in_other_model (&in, &out);

    prefer (output, "colorimetry", colorimetry);
  }
  return chosen;
}

static gpointer
plan (ClsDevice *device, const ClsVideo *input, const ClsVideo *output, ClsStorage storage,
    GError **error)
{
  return cls_converter_new (device, input, output, storage, error);
}

static void
free_plan (gpointer converter)
{
  cls_converter_free (converter);
}

static gboolean
run (gpointer converter, const ClsFrame *input, ClsFrame *output, GError **error)
{
  return cls_converter_run (converter, input, output, error);
}

static void
gst_cl_convert_class_init (GstClConvertClass *klass)
{
  static const char *const changed_fields[] = {"format", "colorimetry", "chroma-site", NULL};
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "OpenCL colour converter",
      "Filter/Converter/Video", "Converts between formats, matrices, ranges and chroma sitings",
      "The gst-clstitch project");
  gst_cls_add_pad_template (element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, NULL);
  gst_cls_add_pad_template (element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, NULL);

  klass->changed_fields = changed_fields;
  klass->fixate = fixate;
  klass->plan = plan;
  klass->free_plan = free_plan;
  klass->run = run;
}

static void
gst_cl_convert_init (GstClConvert *self)
{
}
