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

static GstCaps *
fixate (const GstCaps *input, GstCaps *choices)
{
  GstVideoInfo in;
  ClsVideo video;

  if (!gst_cls_video_from_caps (&video, &in, input, NULL))
    return choices;

  g_autoptr (GstCaps) all = choices;

  /* Nothing is added to caps that can stay as they are, so that the element passes through. */
  if (gst_caps_is_subset (input, all))
    return gst_caps_copy (input);

  GstCaps *chosen = choose_format (video.format, all);
  const char *format = gst_structure_get_string (gst_caps_get_structure (chosen, 0), "format");

  gst_cls_caps_choose_colours (&chosen, gst_video_format_from_string (format), video.height, &in);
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
