/* clblend: blends two aligned pictures across a merge window. */
#include "gstclelements.h"
#include "gstclsblendbase.h"

G_DECLARE_FINAL_TYPE (GstClBlendPad, gst_cl_blend_pad, GST, CL_BLEND_PAD, GstClsAggregatorPad)
G_DECLARE_FINAL_TYPE (GstClBlend, gst_cl_blend, GST, CL_BLEND, GstClsBlendBase)

struct _GstClBlendPad {
  GstClsAggregatorPad parent;
};

struct _GstClBlend {
  GstClsBlendBase parent;
};

G_DEFINE_TYPE (GstClBlendPad, gst_cl_blend_pad, GST_TYPE_CLS_AGGREGATOR_PAD)
G_DEFINE_TYPE (GstClBlend, gst_cl_blend, GST_TYPE_CLS_BLEND_BASE)
GST_ELEMENT_REGISTER_DEFINE (clblend, "clblend", GST_RANK_NONE, gst_cl_blend_get_type ())

static const GEnumValue scale_modes[] = {
    {CLS_SCALE_LOCAL, "Resample the blended strip alone", "local"},
    {CLS_SCALE_GLOBAL, "Resample the whole row", "global"},
    {0},
};

static void
install_pixels (GObjectClass *klass, const char *name, const char *nick, const char *blurb,
    gint min, gint initial)
{
  gst_cls_settings_install (klass,
      g_param_spec_int (name, nick, blurb, min, CLS_MAX_SIDE, initial, GST_CLS_CONTROLLED_SETTING));
}

static void
gst_cl_blend_pad_class_init (GstClBlendPadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_cls_settings_set_property;
  object_class->get_property = gst_cls_settings_get_property;

  install_pixels (object_class, "valid-x", "Valid x", "The first usable column", 0, 0);
  install_pixels (object_class, "valid-width", "Valid width",
      "The number of usable columns; 0 is up to the right edge", 0, 0);
  install_pixels (object_class, "merge-x", "Merge x",
      "The column where the overlap starts; -1 puts it at the inner end of the valid area", -1, -1);
  install_pixels (object_class, "ypos", "Y position",
      "The row of the output where this input's top row goes", -CLS_MAX_SIDE, 0);
}

static void
gst_cl_blend_pad_init (GstClBlendPad *self)
{
}

static ClsPairInput
describe_input (const GstClsSetup *setup, guint number, gint overlap)
{
  const GstClsSettings *settings = setup->pad_settings[number];
  const ClsVideo *video = &setup->inputs[number], *other = &setup->inputs[1 - number];
  ClsPairInput input = {.width = (gint) video->width, .height = (gint) video->height};

  input.merge_x = -1;
  if (settings != NULL) {
    input.valid_x = GST_CLS_GET (int, settings, "valid-x");
    input.valid_width = GST_CLS_GET (int, settings, "valid-width");
    input.merge_x = GST_CLS_GET (int, settings, "merge-x");
    input.ypos = GST_CLS_GET (int, settings, "ypos");
  }

  /* A camera that has not started is taken to be like the other, and wide enough for its settings.
   */
  if (video->format == NULL) {
    gint needed =
        MAX (input.valid_x + MAX (input.valid_width, MAX (overlap, 1)), input.merge_x + overlap);

    input.width = MAX ((gint) other->width, needed);
    input.height = (gint) other->height;
  }
  return input;
}

static ClsPair
describe_pair (const GstClsSetup *setup)
{
  gint overlap = GST_CLS_GET (int, setup->settings, "overlap");

  return (ClsPair){
      .inputs = {describe_input (setup, 0, overlap), describe_input (setup, 1, overlap)},
      .overlap = overlap,
      .merge_x = GST_CLS_GET (int, setup->settings, "merge-x"),
      .merge_width = GST_CLS_GET (int, setup->settings, "merge-width"),
      .scale_mode = GST_CLS_GET (enum, setup->settings, "scale-mode"),
  };
}

static gboolean
measure (const GstClsSetup *setup, GstClsShape *shape, GError **error)
{
  ClsPair pair = describe_pair (setup);

  if (!cls_pair_resolve (&pair, error))
    return FALSE;
  *shape = (GstClsShape){.width = pair.width, .height = pair.height, .inputs = 0x3};
  return TRUE;
}

static gpointer
plan (const GstClsSetup *setup, gpointer previous, GError **error)
{
  ClsPair pair = describe_pair (setup);

  pair.width = (gint) setup->output.width;
  pair.height = (gint) setup->output.height;
  return gst_cls_blend_base_plan (setup, &pair, NULL, previous, error);
}

static void
gst_cl_blend_class_init (GstClBlendClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClsAggregatorClass *aggregator_class = GST_CLS_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL blender",
      "Filter/Editor/Video/Compositor",
      "Blends two aligned pictures, sink_0 on the left, across their overlap",
      "The gst-clstitch project");
  gst_cls_blend_base_class_add_pads (
      GST_CLS_BLEND_BASE_CLASS (klass), gst_cl_blend_pad_get_type ());

  object_class->set_property = gst_cls_settings_set_property;
  object_class->get_property = gst_cls_settings_get_property;
  aggregator_class->max_inputs = 2;
  aggregator_class->size_rule = GST_CLS_SIZE_CUT;
  aggregator_class->measure = measure;
  aggregator_class->plan = plan;

  install_pixels (object_class, "overlap", "Overlap", "Columns that both inputs show", 0, 0);
  install_pixels (object_class, "merge-x", "Merge x",
      "The column of the output where the merge window starts; -1 is where the overlap falls", -1,
      -1);
  install_pixels (object_class, "merge-width", "Merge width",
      "The width of the merge window; 0 is as wide as the overlap", 0, 0);
  gst_cls_settings_install (
      object_class, g_param_spec_enum ("scale-mode", "Scale mode",
                        "What is resampled when the merge window is not as wide as the overlap",
                        g_enum_register_static ("GstClsScaleMode", scale_modes), CLS_SCALE_LOCAL,
                        GST_CLS_CONTROLLED_SETTING));
}

static void
gst_cl_blend_init (GstClBlend *self)
{
}
