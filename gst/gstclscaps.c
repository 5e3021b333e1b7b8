#include "gstclscaps.h"

#include "clstitch/clstitch.h"

static char *
all_formats (void)
{
  guint count;
  const ClsFormat *formats = cls_formats (&count);
  GString *list = g_string_new ("{");

  for (guint i = 0; i < count; i++)
    g_string_append_printf (list, "%s%c", formats[i].name, i + 1 < count ? ',' : '}');
  return g_string_free (list, FALSE);
}

GstCaps *
gst_cls_caps_new (const char *formats)
{
  g_autofree char *all = all_formats ();
  g_autofree char *text = g_strdup_printf (GST_VIDEO_CAPS_MAKE ("%s"), formats ? formats : all);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  return gst_cls_caps_in_any_memory (caps);
}

void
gst_cls_add_pad_template (GstElementClass *klass, const char *name, GstPadDirection direction,
    GstPadPresence presence, const char *formats)
{
  g_autoptr (GstCaps) caps = gst_cls_caps_new (formats);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, presence, caps));
}

GstCaps *
gst_cls_caps_in_any_memory (const GstCaps *caps)
{
  const char *memories[] = {GST_CAPS_FEATURE_MEMORY_CL, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY};

  if (gst_caps_is_any (caps))
    return gst_caps_new_any ();

  GstCaps *result = gst_caps_new_empty ();

  for (guint m = 0; m < G_N_ELEMENTS (memories); m++)
    for (guint i = 0; i < gst_caps_get_size (caps); i++)
      result = gst_caps_merge_structure_full (result,
          gst_structure_copy (gst_caps_get_structure (caps, i)),
          gst_caps_features_from_string (memories[m]));
  return result;
}

static gboolean
names_device (const GstCapsFeatures *features)
{
  return !gst_caps_features_is_any (features) &&
         gst_caps_features_contains (features, GST_CAPS_FEATURE_MEMORY_CL);
}

gboolean
gst_cls_caps_on_device (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (names_device (gst_caps_get_features (caps, i)))
      return TRUE;
  return FALSE;
}

static GstCaps *
in_memory (const GstCaps *caps, gboolean on_device)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (names_device (gst_caps_get_features (caps, i)) == on_device)
      gst_caps_append (result, gst_caps_copy_nth (caps, i));
  return result;
}

GstCaps *
gst_cls_caps_choose_memory (GstPad *srcpad, GstCaps *choices)
{
  g_autoptr (GstCaps) all = choices;
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, NULL);
  gboolean on_device = gst_cls_caps_on_device (peer);
  g_autoptr (GstCaps) preferred = in_memory (all, on_device);

  return gst_caps_is_empty (preferred) ? in_memory (all, !on_device) : g_steal_pointer (&preferred);
}

gboolean
gst_cls_caps_narrow (GstCaps **choices, const char *field, ...)
{
  g_autoptr (GstCaps) wanted = gst_caps_new_empty_simple ("video/x-raw");
  va_list args;

  va_start (args, field);
  gst_caps_set_simple_valist (wanted, field, args);
  va_end (args);
  gst_caps_set_features (wanted, 0, gst_caps_features_copy (gst_caps_get_features (*choices, 0)));

  g_autoptr (GstCaps) both = gst_caps_intersect_full (*choices, wanted, GST_CAPS_INTERSECT_FIRST);

  if (gst_caps_is_empty (both))
    return FALSE;
  gst_caps_take (choices, g_steal_pointer (&both));
  return TRUE;
}

/* Between YUV, RGB and grey, the range and the matrix stay the usual ones of @out. Transfer and
 * primaries are not converted, so they are the input's; and grey keeps the matrix of its luma. */
static void
follow_into_other_model (GstVideoInfo *out, const GstVideoInfo *in)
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
}

void
gst_cls_caps_choose_colours (
    GstCaps **choices, GstVideoFormat format, guint height, const GstVideoInfo *in)
{
  const ClsFormat *from = cls_format_find (GST_VIDEO_INFO_NAME (in)),
                  *to = cls_format_find (gst_video_format_to_string (format));
  GstVideoInfo out;

  gst_video_info_set_format (&out, format, 16, height);
  if (from->model == to->model)
    out.colorimetry = in->colorimetry;
  else
    follow_into_other_model (&out, in);

  g_autofree char *colorimetry = gst_video_colorimetry_to_string (&out.colorimetry);
  g_autofree char *site = gst_video_chroma_site_to_string (in->chroma_site);

  if (colorimetry != NULL)
    gst_cls_caps_narrow (choices, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  if (site != NULL && from->sub_x && to->sub_x)
    gst_cls_caps_narrow (choices, "chroma-site", G_TYPE_STRING, site, NULL);
}

static ClsMatrix
nearest_matrix (GstVideoColorMatrix matrix)
{
  switch (matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT601:
    case GST_VIDEO_COLOR_MATRIX_FCC:
      return CLS_MATRIX_BT601;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
      return CLS_MATRIX_BT2020;
    default:
      return CLS_MATRIX_BT709;
  }
}

gboolean
gst_cls_video_from_info (ClsVideo *video, const GstVideoInfo *info, GError **error)
{
  const ClsFormat *format = cls_format_find (GST_VIDEO_INFO_NAME (info));
  GstVideoColorRange range = info->colorimetry.range;

  if (!format)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the format %s is not supported; put videoconvert in front", GST_VIDEO_INFO_NAME (info));
  if (MIN (info->width, info->height) < 1 || MAX (info->width, info->height) > CLS_MAX_SIDE)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "a picture of %dx%d is not possible: a side has 1 to %d pixels", info->width, info->height,
        CLS_MAX_SIDE);

  *video = (ClsVideo){
      .format = format,
      .width = info->width,
      .height = info->height,
      .matrix = nearest_matrix (info->colorimetry.matrix),
      .full_range = range == GST_VIDEO_COLOR_RANGE_UNKNOWN ? format->model != CLS_MODEL_YUV
                                                           : range == GST_VIDEO_COLOR_RANGE_0_255,
      .cosited_x = (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
      .cosited_y = (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0,
  };
  return TRUE;
}

gboolean
gst_cls_video_from_caps (ClsVideo *video, GstVideoInfo *info, const GstCaps *caps, GError **error)
{
  if (!caps || !gst_video_info_from_caps (info, caps))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the caps describe no picture that fits in memory: use a smaller size");
  return gst_cls_video_from_info (video, info, error);
}
