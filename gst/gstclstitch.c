/* clstitch: warps the cameras of a rig onto a canvas and blends them. */
#include "gstclelements.h"
#include "gstclsblendbase.h"
#include "rig/projection.h"
#include "rig/rig.h"

G_DECLARE_FINAL_TYPE (GstClStitchPad, gst_cl_stitch_pad, GST, CL_STITCH_PAD, GstClsAggregatorPad)
G_DECLARE_FINAL_TYPE (GstClStitch, gst_cl_stitch, GST, CL_STITCH, GstClsBlendBase)

struct _GstClStitchPad {
  GstClsAggregatorPad parent;
};

struct _GstClStitch {
  GstClsBlendBase parent;
};

G_DEFINE_TYPE (GstClStitchPad, gst_cl_stitch_pad, GST_TYPE_CLS_AGGREGATOR_PAD)
G_DEFINE_TYPE (GstClStitch, gst_cl_stitch, GST_TYPE_CLS_BLEND_BASE)
GST_ELEMENT_REGISTER_DEFINE (clstitch, "clstitch", GST_RANK_NONE, gst_cl_stitch_get_type ())

static const GEnumValue lens_models[] = {
    {CLS_LENS_AUTO, "As the file says", "auto"},
    {CLS_LENS_PINHOLE, "Pinhole, with radial and tangential distortion", "pinhole"},
    {CLS_LENS_FISHEYE, "Equidistant fisheye, with four coefficients", "fisheye"},
    {0},
};

static GType
register_projections (void)
{
  static GEnumValue values[CLS_N_PROJECTIONS + 1] = {{CLS_PROJECTION_AUTO, "The rig's", "auto"}};

  for (gint i = CLS_PROJECTION_AUTO + 1; i < CLS_N_PROJECTIONS; i++)
    values[i] = (GEnumValue){i, cls_projection_info (i)->name, cls_projection_info (i)->name};
  return g_enum_register_static ("GstClsProjection", values);
}

static void
install_angle (GObjectClass *klass, const char *name, const char *nick, const char *blurb)
{
  gst_cls_settings_install (klass, g_param_spec_double (name, nick, blurb, -G_MAXFLOAT, G_MAXFLOAT,
                                       0, GST_CLS_CONTROLLED_SETTING));
}

static void
gst_cl_stitch_pad_class_init (GstClStitchPadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_cls_settings_set_property;
  object_class->get_property = gst_cls_settings_get_property;

  gst_cls_settings_install_file (
      object_class, "lens", "Lens", "Without a rig: an OpenCV, ROS or Kalibr calibration file");
  gst_cls_settings_install (
      object_class, g_param_spec_uint ("lens-index", "Lens index", "Which camera of the lens file",
                        0, G_MAXINT, 0, GST_CLS_SETTING));
  gst_cls_settings_install (object_class,
      g_param_spec_enum ("lens-model", "Lens model", "What the lens file's coefficients mean",
          g_enum_register_static ("GstClsLensModel", lens_models), CLS_LENS_AUTO, GST_CLS_SETTING));
  install_angle (object_class, "yaw", "Yaw", "Without a rig: degrees that the camera looks right");
  install_angle (object_class, "pitch", "Pitch", "Without a rig: degrees that the camera looks up");
  install_angle (
      object_class, "roll", "Roll", "Without a rig: degrees that the camera is turned clockwise");
  gst_cls_settings_install (object_class,
      g_param_spec_string ("homography", "Homography",
          "Instead of a pose: nine numbers, row by row, from the undistorted picture to the canvas",
          NULL, GST_CLS_SETTING));
  gst_cls_settings_install (
      object_class, g_param_spec_string ("region", "Region",
                        "\"x y width height\": the part of the canvas that this camera may fill",
                        NULL, GST_CLS_SETTING));
}

static void
gst_cl_stitch_pad_init (GstClStitchPad *self)
{
}

/* NULL for an empty string too. */
static const char *
get_text (const GstClsSettings *settings, const char *name)
{
  const char *text = GST_CLS_GET (string, settings, name);

  return text != NULL && *text != '\0' ? text : NULL;
}

typedef struct {
  guint index;
  ClsLensModel model;
  ClsLens lens;
} CachedLens;

static const ClsLens *
read_lens (GstClsSettings *settings, GError **error)
{
  const CachedLens *cached = gst_cls_settings_get_cache (settings, "lens");
  guint index = GST_CLS_GET (uint, settings, "lens-index");
  ClsLensModel model = GST_CLS_GET (enum, settings, "lens-model");

  if (cached != NULL && cached->index == index && cached->model == model)
    return &cached->lens;

  CachedLens *fresh = g_new (CachedLens, 1);

  *fresh = (CachedLens){.index = index, .model = model};
  if (!cls_lens_load (&fresh->lens, get_text (settings, "lens"), index, model, error)) {
    g_free (fresh);
    return NULL;
  }
  gst_cls_settings_set_cache (settings, "lens", fresh, g_free);
  return &fresh->lens;
}

static ClsRig *
rig_from_pads (const GstClsSetup *setup, GError **error)
{
  ClsPlacement placements[CLS_MAX_CAMERAS];
  guint n = 0;

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    GstClsSettings *settings = setup->pad_settings[i];

    if (settings == NULL)
      continue;

    ClsPlacement placement = {
        .input = i,
        .yaw = GST_CLS_GET (double, settings, "yaw"),
        .pitch = GST_CLS_GET (double, settings, "pitch"),
        .roll = GST_CLS_GET (double, settings, "roll"),
        .homography = get_text (settings, "homography"),
    };

    if (get_text (settings, "lens") != NULL) {
      placement.lens = read_lens (settings, error);
      if (placement.lens == NULL) {
        g_prefix_error (error, "sink_%u: ", i);
        return NULL;
      }
    }
    if (placement.lens != NULL || placement.homography != NULL)
      placements[n++] = placement;
  }

  if (n == 0) {
    cls_fail (error, CLS_ERROR_SETTINGS,
        "nothing says where the cameras look: set rig, or lens or homography on each pad");
    return NULL;
  }
  return cls_rig_new_from_placements (placements, n, error);
}

static ClsRig *
rig_from_file (GstClsSettings *settings, GError **error)
{
  ClsRig *rig = gst_cls_settings_get_cache (settings, "rig");

  if (rig == NULL) {
    rig = cls_rig_load (get_text (settings, "rig"), error);
    if (rig == NULL)
      return NULL;
    gst_cls_settings_set_cache (settings, "rig", rig, (GDestroyNotify) cls_rig_unref);
  }
  return cls_rig_ref (rig);
}

/* @params borrows strings from @setup. */
static ClsRig *
describe_rig (const GstClsSetup *setup, ClsLayoutParams *params, GError **error)
{
  GstClsSettings *settings = setup->settings;

  *params = (ClsLayoutParams){
      .projection = GST_CLS_GET (enum, settings, "projection"),
      .fov = GST_CLS_GET (double, settings, "fov"),
      .yaw = GST_CLS_GET (double, settings, "yaw"),
      .pitch = GST_CLS_GET (double, settings, "pitch"),
      .roll = GST_CLS_GET (double, settings, "roll"),
      .canvas.width = GST_CLS_GET (uint, settings, "canvas-width"),
      .canvas.height = GST_CLS_GET (uint, settings, "canvas-height"),
  };
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    params->streams[i] = (ClsSize){setup->inputs[i].width, setup->inputs[i].height};
    params->pixel_aspects[i] = setup->pixel_aspects[i];
    if (setup->pad_settings[i] != NULL)
      params->regions[i] = get_text (setup->pad_settings[i], "region");
  }
  return get_text (settings, "rig") != NULL ? rig_from_file (settings, error)
                                            : rig_from_pads (setup, error);
}

static gboolean
check_all_placed (const GstClsSetup *setup, guint32 placed, GError **error)
{
  const char *path = get_text (setup->settings, "rig");

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    if (setup->inputs[i].format == NULL || (placed & 1U << i) != 0)
      continue;
    if (path == NULL)
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "nothing says where sink_%u looks: set its lens or homography, or set rig", i);
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "%s has no camera for sink_%u, its last is sink_%d: unlink the pad, or use another rig",
        path, i, g_bit_nth_msf (placed, -1));
  }
  return TRUE;
}

static gboolean
measure (const GstClsSetup *setup, GstClsShape *shape, GError **error)
{
  ClsLayoutParams params;
  ClsSize size;
  g_autoptr (ClsRig) rig = describe_rig (setup, &params, error);

  if (rig == NULL || !cls_rig_canvas_size (rig, &params, &size, error))
    return FALSE;
  *shape = (GstClsShape){size.width, size.height, cls_rig_inputs (rig)};

  /* A running rig grows by a pad first and a new file after, so a spare pad is no error there. */
  return setup->running || check_all_placed (setup, shape->inputs, error);
}

static gpointer
plan (const GstClsSetup *setup, gpointer previous, GError **error)
{
  ClsLayoutParams params;
  g_autoptr (ClsRig) rig = describe_rig (setup, &params, error);

  if (rig == NULL)
    return NULL;
  params.output = (ClsSize){setup->output.width, setup->output.height};

  g_autoptr (ClsLayout) layout = cls_layout_new (rig, &params, error);

  return layout != NULL ? gst_cls_blend_base_plan (setup, NULL, layout, previous, error) : NULL;
}

static void
gst_cl_stitch_class_init (GstClStitchClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClsAggregatorClass *aggregator_class = GST_CLS_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL stitcher",
      "Filter/Editor/Video/Compositor", "Warps 1 to 32 cameras onto a canvas and blends them",
      "The gst-clstitch project");
  gst_cls_blend_base_class_add_pads (
      GST_CLS_BLEND_BASE_CLASS (klass), gst_cl_stitch_pad_get_type ());

  object_class->set_property = gst_cls_settings_set_property;
  object_class->get_property = gst_cls_settings_get_property;
  aggregator_class->max_inputs = CLS_MAX_CAMERAS;
  aggregator_class->size_rule = GST_CLS_SIZE_SCALE;
  aggregator_class->needs_all_pads = TRUE;
  aggregator_class->measure = measure;
  aggregator_class->plan = plan;

  gst_cls_settings_install_file (object_class, "rig", "Rig",
      "A Hugin or PTGui project, or a Kalibr camchain; its cameras are sink_0, sink_1, ...");
  gst_cls_settings_install (
      object_class, g_param_spec_enum ("projection", "Projection", "The output's projection",
                        register_projections (), CLS_PROJECTION_AUTO, GST_CLS_CONTROLLED_SETTING));
  gst_cls_settings_install (object_class,
      g_param_spec_double ("fov", "Field of view", "Degrees across the output; 0 is the rig's", 0,
          360, 0, GST_CLS_CONTROLLED_SETTING));
  install_angle (object_class, "yaw", "Yaw", "Degrees that the output looks right of the rig");
  install_angle (object_class, "pitch", "Pitch", "Degrees that the output looks above the rig");
  install_angle (object_class, "roll", "Roll", "Degrees that the view is turned clockwise");
  gst_cls_settings_install (
      object_class, g_param_spec_uint ("canvas-width", "Canvas width",
                        "The canvas's own width; 0 is the rig's. Needed with homography", 0,
                        CLS_MAX_SIDE, 0, GST_CLS_SETTING));
  gst_cls_settings_install (
      object_class, g_param_spec_uint ("canvas-height", "Canvas height",
                        "The canvas's own height; 0 is the rig's. Needed with homography", 0,
                        CLS_MAX_SIDE, 0, GST_CLS_SETTING));
}

static void
gst_cl_stitch_init (GstClStitch *self)
{
}
