#include "gstclsoutputcaps.h"

#include "gstclscaps.h"

#define FALLBACK_FPS 25 /* as GStreamer's own mixers */

typedef struct {
  guint number; /* of the input whose coding the output follows */
  GstVideoInfo info;
  gint fps_n, fps_d; /* of the fastest input */
} Leader;

/* Curves for standard dynamic range are so alike that pictures can be mixed; the others are not. */
static const char *
curve_name (const GstVideoInfo *info)
{
  switch (info->colorimetry.transfer) {
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return "PQ";
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return "HLG";
    case GST_VIDEO_TRANSFER_GAMMA10:
      return "linear";
    case GST_VIDEO_TRANSFER_LOG100:
    case GST_VIDEO_TRANSFER_LOG316:
      return "logarithmic";
    default:
      return "SDR";
  }
}

static gboolean
same_curve (const GstVideoInfo *a, const GstVideoInfo *b)
{
  return g_str_equal (curve_name (a), curve_name (b));
}

static guint
richness (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_COMP_DEPTH (info, 0) + (GST_VIDEO_INFO_IS_GRAY (info) ? 0 : 100);
}

static gboolean
find_leader (const GstClsAggregatorClass *klass, GstCaps *const inputs[CLS_MAX_CAMERAS],
    Leader *leader, GError **error)
{
  *leader = (Leader){.fps_d = 1};

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    const GstVideoInfo *lead = &leader->info;
    GstVideoInfo info;

    if (inputs[i] == NULL || !gst_video_info_from_caps (&info, inputs[i]))
      continue;

    /* A rig says what each stored pixel sees, whatever its shape. */
    if (lead->finfo != NULL && klass->size_rule != GST_CLS_SIZE_SCALE &&
        gst_util_fraction_compare (info.par_n, info.par_d, lead->par_n, lead->par_d) != 0)
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "sink_%u has the pixel aspect ratio %d/%d, and sink_%u has %d/%d: put videoscale before "
          "one of them",
          leader->number, lead->par_n, lead->par_d, i, info.par_n, info.par_d);
    if (lead->finfo != NULL && !same_curve (&info, lead))
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "sink_%u has the transfer function %s, and sink_%u has %s: record both alike, or put "
          "videoconvert gamma-mode=remap before one of them",
          leader->number, curve_name (lead), i, curve_name (&info));

    if (lead->finfo == NULL || richness (&info) > richness (lead)) {
      leader->number = i;
      leader->info = info;
    }
    if (gst_util_fraction_compare (info.fps_n, info.fps_d, leader->fps_n, leader->fps_d) > 0) {
      leader->fps_n = info.fps_n;
      leader->fps_d = info.fps_d;
    }
  }

  if (leader->fps_n == 0)
    leader->fps_n = FALLBACK_FPS;
  return TRUE;
}

static GstStructure *
keep_first (GstCaps **choices)
{
  *choices = gst_caps_make_writable (gst_caps_truncate (*choices));
  return gst_caps_get_structure (*choices, 0);
}

static gint
fixate_side (GstStructure *structure, const char *field, guint64 wanted)
{
  gint side = 0;

  gst_structure_fixate_field_nearest_int (structure, field, (gint) MIN (wanted, G_MAXINT));
  gst_structure_get_int (structure, field, &side);
  return side;
}

/* Even, for the encoders' sake. */
static guint64
in_proportion (guint side, gint scaled_other, guint other)
{
  return 2 * MAX (gst_util_uint64_scale_round (side, scaled_other, 2 * (guint64) other), 1);
}

static void
scale_size (GstStructure *structure, const GstClsShape *shape)
{
  g_autoptr (GstStructure) trial = gst_structure_copy (structure);
  gint width = fixate_side (trial, "width", shape->width);
  guint64 wanted = in_proportion (shape->height, width, shape->width);
  gint height = fixate_side (structure, "height", wanted);

  fixate_side (structure, "width",
      (guint64) height == wanted ? (guint64) width
                                 : in_proportion (shape->width, height, shape->height));
}

static gboolean
cut_side (GstStructure *structure, const char *field, guint wanted)
{
  return gst_structure_has_field_typed (structure, field, G_TYPE_INT) ||
         fixate_side (structure, field, wanted) == (gint) wanted;
}

static gboolean
choose_size (GstCaps **choices, GstClsSizeRule rule, const GstClsShape *shape, GError **error)
{
  if (gst_cls_caps_narrow (choices, "width", G_TYPE_INT, (gint) shape->width, "height", G_TYPE_INT,
          (gint) shape->height, NULL))
    return TRUE;

  GstStructure *structure = keep_first (choices);
  g_autofree char *widths = gst_value_serialize (gst_structure_get_value (structure, "width"));
  g_autofree char *heights = gst_value_serialize (gst_structure_get_value (structure, "height"));

  if (rule == GST_CLS_SIZE_SCALE) {
    scale_size (structure, shape);
    return TRUE;
  }
  if (rule == GST_CLS_SIZE_CUT && cut_side (structure, "width", shape->width) &&
      cut_side (structure, "height", shape->height))
    return TRUE;
  return cls_fail (error, CLS_ERROR_SETTINGS,
      "the output is %ux%u, but downstream takes width %s and height %s: put videoscale between",
      shape->width, shape->height, widths, heights);
}

/* Without a @leader, the template's first that is possible. */
static GstVideoFormat
choose_format (GstCaps **choices, const GstCaps *template, const Leader *leader)
{
  const GValue *names = gst_structure_get_value (gst_caps_get_structure (template, 0), "format");
  const ClsFormat *from = leader != NULL ? cls_format_find (leader->info.finfo->name) : NULL;
  g_autoptr (GstCaps) all = gst_caps_ref (*choices);
  GstVideoFormat best = GST_VIDEO_FORMAT_UNKNOWN;
  guint least_loss = G_MAXUINT;

  for (guint i = 0; i < gst_value_list_get_size (names); i++) {
    const char *name = g_value_get_string (gst_value_list_get_value (names, i));
    guint loss = from != NULL ? cls_format_loss (from, cls_format_find (name)) : 0;
    g_autoptr (GstCaps) trial = gst_caps_ref (all);

    if (loss < least_loss && gst_cls_caps_narrow (&trial, "format", G_TYPE_STRING, name, NULL)) {
      best = gst_video_format_from_string (name);
      least_loss = loss;
      gst_caps_replace (choices, trial);
    }
  }
  return best;
}

static void
pass_hdr_metadata (GstCaps **choices, const GstCaps *input)
{
  static const char *const fields[] = {"mastering-display-info", "content-light-level"};

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    const char *value = gst_structure_get_string (gst_caps_get_structure (input, 0), fields[i]);

    if (value != NULL)
      gst_cls_caps_narrow (choices, fields[i], G_TYPE_STRING, value, NULL);
  }
}

static gboolean
choose_timing (GstCaps **choices, const Leader *leader, GError **error)
{
  if (!gst_cls_caps_narrow (choices, "interlace-mode", G_TYPE_STRING, "progressive", NULL) ||
      !gst_cls_caps_narrow (
          choices, "framerate", GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT, 1, NULL))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the output is progressive with a steady frame rate, which downstream does not take: "
        "remove interlace-mode and framerate=0/1 from its caps");
  if (!gst_cls_caps_narrow (
          choices, "framerate", GST_TYPE_FRACTION, leader->fps_n, leader->fps_d, NULL))
    gst_structure_fixate_field_nearest_fraction (
        keep_first (choices), "framerate", leader->fps_n, leader->fps_d);
  return TRUE;
}

static gboolean
choose_pixel_aspect (GstCaps **choices, GstClsSizeRule rule, const Leader *leader, GError **error)
{
  gint n = rule == GST_CLS_SIZE_SCALE ? 1 : leader->info.par_n;
  gint d = rule == GST_CLS_SIZE_SCALE ? 1 : leader->info.par_d;

  return gst_cls_caps_narrow (choices, "pixel-aspect-ratio", GST_TYPE_FRACTION, n, d, NULL) ||
         cls_fail (error, CLS_ERROR_SETTINGS,
             "the output has the pixel aspect ratio %d/%d, which downstream does not take: put "
             "videoscale between",
             n, d);
}

static gboolean
check_output_curve (const GstCaps *caps, const Leader *leader, GError **error)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps) || same_curve (&info, &leader->info))
    return TRUE;
  return cls_fail (error, CLS_ERROR_SETTINGS,
      "sink_%u has the transfer function %s, but downstream asks for %s: put videoconvert "
      "gamma-mode=remap between",
      leader->number, curve_name (&leader->info), curve_name (&info));
}

GstCaps *
gst_cls_output_caps_choose (const GstClsAggregatorClass *klass, GstPad *srcpad,
    GstCaps *const inputs[CLS_MAX_CAMERAS], const GstClsShape *shape, GError **error)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (srcpad);
  g_autoptr (GstCaps) choices = gst_pad_peer_query_caps (srcpad, template);
  Leader leader;

  if (!find_leader (klass, inputs, &leader, error))
    return NULL;
  if (gst_caps_is_empty (choices)) {
    cls_fail (error, CLS_ERROR_SETTINGS,
        "downstream takes none of the output's formats: put clconvert or videoconvert between");
    return NULL;
  }

  choices = gst_cls_caps_choose_memory (srcpad, choices);
  if (!choose_size (&choices, klass->size_rule, shape, error) ||
      !choose_pixel_aspect (&choices, klass->size_rule, &leader, error))
    return NULL;

  GstVideoFormat format = choose_format (&choices, template, klass->keeps_colours ? &leader : NULL);

  if (klass->keeps_colours) {
    gst_cls_caps_choose_colours (&choices, format, shape->height, &leader.info);
    pass_hdr_metadata (&choices, inputs[leader.number]);
  }
  if (!choose_timing (&choices, &leader, error))
    return NULL;

  choices = gst_caps_fixate (choices);
  if (klass->keeps_colours && !check_output_curve (choices, &leader, error))
    return NULL;
  return g_steal_pointer (&choices);
}
