#include "gstclsblendbase.h"

#include "rig/rig.h"

#define FORMATS                                                                                \
  "{ NV12, I420, P010_10LE, I420_10LE, YUY2, UYVY, RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, " \
  "xBGR, GRAY8 }"

enum { PROP_GAINS = 1 };

G_DEFINE_ABSTRACT_TYPE (GstClsBlendBase, gst_cls_blend_base, GST_TYPE_CLS_AGGREGATOR)

static const GEnumValue seam_modes[] = {
    {CLS_SEAM_STRAIGHT, "In the middle of the overlap", "straight"},
    {CLS_SEAM_DYNAMIC, "Around what the cameras disagree on", "dynamic"},
    {0},
};

static const GEnumValue debug_views[] = {
    {CLS_VIEW_RESULT, "The blended picture", "result"},
    {CLS_VIEW_SEAM, "The picture with the seams drawn in", "seam"},
    {CLS_VIEW_DIFFERENCE, "How much the cameras differ in the overlap", "difference"},
    {CLS_VIEW_MASK, "The mask at debug-level", "mask"},
    {CLS_VIEW_BAND, "The band at debug-level", "band"},
    {0},
};

ClsBlender *
gst_cls_blend_base_plan (const GstClsSetup *setup, const ClsPair *pair, ClsLayout *layout,
    ClsBlender *previous, GError **error)
{
  const GstClsSettings *settings = setup->settings;
  ClsBlendJob job = {
      .pair = pair,
      .layout = layout,
      .output = setup->output,
      .storage = setup->storage,
      .params.levels = GST_CLS_GET (uint, settings, "levels"),
      .params.feather = GST_CLS_GET (uint, settings, "feather"),
      .params.seam = GST_CLS_GET (enum, settings, "seam"),
      .params.exposure = GST_CLS_GET (boolean, settings, "exposure"),
      .params.parallax = GST_CLS_GET (boolean, settings, "parallax"),
      .params.debug_view = GST_CLS_GET (enum, settings, "debug-view"),
      .params.debug_level = GST_CLS_GET (uint, settings, "debug-level"),
  };

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    job.inputs[i] = setup->inputs[i];

  ClsBlender *blender = cls_blender_new (setup->device, &job, previous, error);
  const char *warning = blender != NULL ? cls_blender_warning (blender) : NULL;

  *setup->warning =
      g_strdup (warning == NULL && layout != NULL ? cls_layout_warning (layout) : warning);
  return blender;
}

static void
free_plan (gpointer blender)
{
  cls_blender_free (blender);
}

static gboolean
run (gpointer blender, ClsFrame *const inputs[CLS_MAX_CAMERAS], ClsFrame *output, GError **error)
{
  return cls_blender_run (blender, inputs, output, error);
}

static void
reset (gpointer blender)
{
  cls_blender_reset (blender);
}

static void
append_gains (gpointer blender, gpointer cameras)
{
  float gains[CLS_MAX_CAMERAS][3];
  guint n_cameras = cls_blender_gains (blender, gains);

  for (guint i = 0; i < n_cameras; i++) {
    GValue camera = G_VALUE_INIT;

    g_value_init (&camera, GST_TYPE_ARRAY);
    for (guint channel = 0; channel < 3; channel++) {
      GValue gain = G_VALUE_INIT;

      g_value_set_double (g_value_init (&gain, G_TYPE_DOUBLE), gains[i][channel]);
      gst_value_array_append_and_take_value (&camera, &gain);
    }
    gst_value_array_append_and_take_value (cameras, &camera);
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_GAINS)
    gst_cls_aggregator_with_plan (GST_CLS_AGGREGATOR (object), append_gains, value);
  else
    gst_cls_settings_get_property (object, id, value, pspec);
}

static GParamSpec *
gains_pspec (void)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *gain = g_param_spec_double ("gain", "Gain", "A factor", 0, G_MAXDOUBLE, 1, flags);
  GParamSpec *camera = gst_param_spec_array ("camera", "Camera", "Red, green, blue", gain, flags);

  return gst_param_spec_array ("gains", "Gains",
      "Each camera's present gains for red, green and blue; empty until the stream starts", camera,
      flags);
}

void
gst_cls_blend_base_class_add_pads (GstClsBlendBaseClass *klass, GType pad_type)
{
  gst_cls_aggregator_class_add_pads (GST_CLS_AGGREGATOR_CLASS (klass), FORMATS, FORMATS, pad_type);
}

static void
gst_cls_blend_base_class_init (GstClsBlendBaseClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClsAggregatorClass *aggregator_class = GST_CLS_AGGREGATOR_CLASS (klass);
  GType seam_type = g_enum_register_static ("GstClsSeamMode", seam_modes);
  GType view_type = g_enum_register_static ("GstClsDebugView", debug_views);

  object_class->set_property = gst_cls_settings_set_property;
  object_class->get_property = get_property;
  aggregator_class->keeps_colours = TRUE;
  aggregator_class->free_plan = free_plan;
  aggregator_class->run = run;
  aggregator_class->reset = reset;

  gst_cls_settings_install (object_class,
      g_param_spec_uint ("levels", "Levels",
          "Frequency bands; 0 picks the most that fit, 1 is a cut or, with feather, a cross-fade",
          0, CLS_MAX_LEVELS, 0, GST_CLS_CONTROLLED_SETTING));
  gst_cls_settings_install (object_class,
      g_param_spec_uint ("feather", "Feather", "Pixels over which the mask fades across the seam",
          0, CLS_MAX_SIDE, 0, GST_CLS_CONTROLLED_SETTING));
  gst_cls_settings_install (
      object_class, g_param_spec_enum ("seam", "Seam", "Where one camera gives way to the next",
                        seam_type, CLS_SEAM_DYNAMIC, GST_CLS_CONTROLLED_SETTING));
  gst_cls_settings_install (object_class,
      g_param_spec_boolean ("exposure", "Exposure",
          "Even out brightness and colour between the cameras", TRUE, GST_CLS_CONTROLLED_SETTING));
  gst_cls_settings_install (object_class,
      g_param_spec_boolean ("parallax", "Parallax",
          "Align near objects in the overlap before the blend", FALSE, GST_CLS_CONTROLLED_SETTING));
  gst_cls_settings_install (object_class,
      g_param_spec_enum ("debug-view", "Debug view", "What the output shows, for setting a rig up",
          view_type, CLS_VIEW_RESULT, GST_CLS_CONTROLLED_SETTING));
  gst_cls_settings_install (
      object_class, g_param_spec_uint ("debug-level", "Debug level",
                        "The level that the views mask and band show; 0 is the finest", 0,
                        CLS_MAX_LEVELS - 1, 0, GST_CLS_CONTROLLED_SETTING));
  g_object_class_install_property (object_class, PROP_GAINS, gains_pspec ());
  gst_type_mark_as_plugin_api (GST_TYPE_CLS_BLEND_BASE, 0);
}

static void
gst_cls_blend_base_init (GstClsBlendBase *self)
{
}
