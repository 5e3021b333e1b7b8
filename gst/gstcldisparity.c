/* cldisparity: the disparity of a rectified pair. */
#include "filter/disparity.h"
#include "gstclelements.h"
#include "gstclsaggregator.h"

#define SINK_FORMATS \
  "{ GRAY8, NV12, I420, NV21, YV12, Y42B, Y444, YUY2, UYVY, GRAY16_LE, P010_10LE, I420_10LE }"
#define SRC_FORMATS "{ GRAY16_LE, GRAY8 }"

G_DECLARE_FINAL_TYPE (GstClDisparity, gst_cl_disparity, GST, CL_DISPARITY, GstClsAggregator)

struct _GstClDisparity {
  GstClsAggregator parent;
};

G_DEFINE_TYPE (GstClDisparity, gst_cl_disparity, GST_TYPE_CLS_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (
    cldisparity, "cldisparity", GST_RANK_NONE, gst_cl_disparity_get_type ())

/* An input that has no caps yet is planned for as the other one. */
static const ClsVideo *
input (const GstClsSetup *setup, guint pad)
{
  return &setup->inputs[setup->inputs[pad].format ? pad : 1 - pad];
}

static gboolean
measure (const GstClsSetup *setup, GstClsShape *shape, GError **error)
{
  *shape = (GstClsShape){input (setup, 0)->width, input (setup, 0)->height, 0x3};
  return TRUE;
}

static gpointer
make_plan (const GstClsSetup *setup, gpointer previous, GError **error)
{
  const ClsDisparityParams params = {
      .disparities = GST_CLS_GET (int, setup->settings, "disparities"),
      .min_disparity = GST_CLS_GET (int, setup->settings, "min-disparity"),
      .block_size = GST_CLS_GET (int, setup->settings, "block-size"),
      .prefilter = GST_CLS_GET (enum, setup->settings, "prefilter"),
      .prefilter_cap = GST_CLS_GET (int, setup->settings, "prefilter-cap"),
      .texture_threshold = GST_CLS_GET (int, setup->settings, "texture-threshold"),
      .uniqueness = GST_CLS_GET (int, setup->settings, "uniqueness"),
  };

  return cls_disparity_new (
      setup->device, input (setup, 0), input (setup, 1), setup->storage, &params, error);
}

static void
free_plan (gpointer plan)
{
  cls_disparity_free (plan);
}

static gboolean
run (gpointer plan, ClsFrame *const inputs[CLS_MAX_CAMERAS], ClsFrame *output, GError **error)
{
  return cls_disparity_run (plan, inputs[0], inputs[1], output, error);
}

static void
install_int (GObjectClass *klass, const char *name, const char *nick, const char *blurb, gint least,
    gint most, gint usual)
{
  gst_cls_settings_install (
      klass, g_param_spec_int (name, nick, blurb, least, most, usual, GST_CLS_SETTING));
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue prefilters[] = {
      {CLS_PREFILTER_XSOBEL, "Match horizontal gradients, whatever the brightness", "xsobel"},
      {CLS_PREFILTER_NONE, "Match the luma itself", "none"},
      {0},
  };
  const ClsDisparityParams defaults = CLS_DISPARITY_DEFAULTS;

  klass->set_property = gst_cls_settings_set_property;
  klass->get_property = gst_cls_settings_get_property;
  install_int (klass, "disparities", "Disparities",
      "How many disparities are tried, from min-disparity up", 1, CLS_MAX_DISPARITIES,
      defaults.disparities);
  install_int (klass, "min-disparity", "Minimum disparity",
      "The least disparity that is tried, in pixels; the output counts from it", -CLS_MAX_SIDE,
      CLS_MAX_SIDE, defaults.min_disparity);
  install_int (klass, "block-size", "Block size",
      "Side of the square that is compared, an odd number of pixels", CLS_MIN_BLOCK_SIZE,
      CLS_MAX_BLOCK_SIZE, defaults.block_size);
  gst_cls_settings_install (
      klass, g_param_spec_enum ("prefilter", "Prefilter", "What is compared",
                 g_enum_register_static ("GstClDisparityPrefilter", prefilters), defaults.prefilter,
                 GST_CLS_SETTING));
  install_int (klass, "prefilter-cap", "Prefilter cap", "Gradients are clipped to this size", 1,
      CLS_MAX_PREFILTER_CAP, defaults.prefilter_cap);
  install_int (klass, "texture-threshold", "Texture threshold",
      "A block whose clipped gradients add up to less than this gets no match", 0, G_MAXINT,
      defaults.texture_threshold);
  install_int (klass, "uniqueness", "Uniqueness",
      "Percent by which a match must beat every disparity but its two neighbours", 0,
      CLS_MAX_UNIQUENESS, defaults.uniqueness);
}

static void
gst_cl_disparity_class_init (GstClDisparityClass *klass)
{
  GstClsAggregatorClass *aggregator = GST_CLS_AGGREGATOR_CLASS (klass);

  install_properties (G_OBJECT_CLASS (klass));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL stereo disparity",
      "Filter/Analyzer/Video", "Measures the disparity of a rectified pair by block matching",
      "The gst-clstitch project");
  gst_cls_aggregator_class_add_pads (
      aggregator, SINK_FORMATS, SRC_FORMATS, GST_TYPE_CLS_AGGREGATOR_PAD);
  aggregator->max_inputs = 2;
  aggregator->size_rule = GST_CLS_SIZE_EXACT;
  aggregator->needs_all_pads = TRUE;
  aggregator->measure = measure;
  aggregator->plan = make_plan;
  aggregator->free_plan = free_plan;
  aggregator->run = run;
}

static void
gst_cl_disparity_init (GstClDisparity *self)
{
}
