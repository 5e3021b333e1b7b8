#include "command/values.h"

#include "command/options.h"

#include <math.h>
#include <string.h>

#define MAX_SECONDS 1e6
#define MIN_SIDE 16
#define MIN_KBITS 50
#define MAX_KBITS 2000000
#define NUMBER "(\\d+\\.?\\d*|\\.\\d+)"
#define CLOCK "(?:(?:(\\d+):)?(\\d+):)?" NUMBER

static gboolean
refuse (const char *name, const char *text, const char *expected, GError **error)
{
  g_set_error (
      error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s %s: give %s.", name, text, expected);
  return FALSE;
}

/* Fills @numbers from the groups of @pattern, with 0 for a group that is left out. */
static gboolean
scan (const char *text, const char *pattern, double *numbers, int n)
{
  g_autofree char *whole = g_strdup_printf ("^(?:%s)$", pattern);
  g_autoptr (GRegex) regex = g_regex_new (whole, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  if (!g_regex_match (regex, text, 0, &match))
    return FALSE;
  for (int i = 0; i < n; i++) {
    g_autofree char *group = g_match_info_fetch (match, i + 1);
    numbers[i] = group ? g_ascii_strtod (group, NULL) : 0;
  }
  return TRUE;
}

gboolean
cls_read_offset (const char *name, const char *text, gpointer data, GError **error)
{
  ClsOptions *options = data;
  double v[4];
  double seconds =
      scan (text, "(\\d+)=[-+]?" CLOCK, v, 4) ? 3600 * v[1] + 60 * v[2] + v[3] : INFINITY;
  if (seconds > MAX_SECONDS || v[0] >= CLS_MAX_CAMERAS)
    return refuse (name, text,
        "a camera, counted from 0, and the seconds that it started later, as in 1=2.5", error);
  options->has_offset |= 1u << (guint) v[0];
  options->offsets[(guint) v[0]] = strchr (text, '-') ? -seconds : seconds;
  return TRUE;
}

gboolean
cls_read_time (const char *name, const char *text, gpointer data, GError **error)
{
  ClsOptions *options = data;
  gboolean is_start = g_str_equal (name, "--start");
  double v[3];
  double seconds = scan (text, CLOCK, v, 3) ? 3600 * v[0] + 60 * v[1] + v[2] : INFINITY;
  if (seconds > MAX_SECONDS || (!is_start && seconds < 1e-6))
    return refuse (name, text, "a positive time, as in 90, 1.5 or 1:02:30", error);
  *(is_start ? &options->start : &options->duration) = llround (seconds * 1e9);
  return TRUE;
}

gboolean
cls_read_size (const char *name, const char *text, gpointer data, GError **error)
{
  double v[2];
  if (!scan (text, "(\\d+)x(\\d+)", v, 2) || MIN (v[0], v[1]) < MIN_SIDE ||
      MAX (v[0], v[1]) > CLS_MAX_SIDE)
    return refuse (name, text,
        "a width and a height from " G_STRINGIFY (MIN_SIDE) " to " G_STRINGIFY (
            CLS_MAX_SIDE) ", as in 3840x1080",
        error);
  ((ClsOptions *) data)->size = (ClsSize){(guint) v[0], (guint) v[1]};
  return TRUE;
}

gboolean
cls_read_crop (const char *name, const char *text, gpointer data, GError **error)
{
  ClsOptions *options = data;
  double v[4];
  if (g_str_equal (text, "inner") || g_str_equal (text, "outer")) {
    options->crop = CLS_CROP_FOUND;
    options->crop_mode = text[0] == 'i' ? CLS_CROP_INNER : CLS_CROP_OUTER;
    return TRUE;
  }
  if (!scan (text, "(\\d{1,5}),(\\d{1,5}),(\\d{1,5}),(\\d{1,5})", v, 4) ||
      MIN (v[2], v[3]) < MIN_SIDE)
    return refuse (name, text,
        "inner, outer, or X,Y,W,H in pixels, with W and H of " G_STRINGIFY (MIN_SIDE) " or more",
        error);
  options->crop = CLS_CROP_GIVEN;
  options->crop_rect = (ClsCropRect){(guint) v[0], (guint) v[1], (guint) v[2], (guint) v[3]};
  return TRUE;
}

gboolean
cls_read_bitrate (const char *name, const char *text, gpointer data, GError **error)
{
  double kbits = 0;
  if (scan (text, NUMBER "m", &kbits, 1))
    kbits *= 1000;
  else
    scan (text, NUMBER "k?", &kbits, 1);
  if (kbits < MIN_KBITS || kbits > MAX_KBITS)
    return refuse (
        name, text, "from 50k to 2000M bits a second, as in 40M; a bare number is kbit/s", error);
  ((ClsOptions *) data)->bitrate = (guint) kbits;
  return TRUE;
}

gboolean
cls_read_projection (const char *name, const char *text, gpointer data, GError **error)
{
  g_autoptr (GString) names = g_string_new ("one of ");
  for (ClsProjection i = CLS_PROJECTION_AUTO; i < CLS_N_PROJECTIONS; i++) {
    const char *known = i == CLS_PROJECTION_AUTO ? "auto" : cls_projection_info (i)->name;
    if (g_str_equal (text, known)) {
      ((ClsOptions *) data)->aim.projection = i;
      return TRUE;
    }
    g_string_append_printf (names, "%s%s", i ? ", " : "", known);
  }
  return refuse (name, text, names->str, error);
}

gboolean
cls_read_angle (const char *name, const char *text, gpointer data, GError **error)
{
  ClsLayoutParams *aim = &((ClsOptions *) data)->aim;
  gboolean is_fov = g_str_equal (name, "--fov");
  double degrees;
  if (!scan (text, "([-+]?" NUMBER ")", &degrees, 1) || fabs (degrees) > 360 ||
      (is_fov && degrees <= 0))
    return refuse (
        name, text, is_fov ? "degrees above 0 and up to 360" : "degrees from -360 to 360", error);
  if (is_fov)
    aim->fov = degrees;
  else if (g_str_equal (name, "--yaw"))
    aim->yaw = degrees;
  else if (g_str_equal (name, "--pitch"))
    aim->pitch = degrees;
  else
    aim->roll = degrees;
  return TRUE;
}

gboolean
cls_read_lens_type (const char *name, const char *text, gpointer data, GError **error)
{
  static const char *const types[] = {
      [CLS_LENS_TYPE_AUTO] = "auto",
      [CLS_LENS_TYPE_RECTILINEAR] = "rectilinear",
      [CLS_LENS_TYPE_FISHEYE] = "fisheye",
      [CLS_LENS_TYPE_DUAL_FISHEYE] = "dual-fisheye",
  };
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_str_equal (text, types[i])) {
      ((ClsOptions *) data)->lens_type = i;
      return TRUE;
    }
  return refuse (name, text, "auto, rectilinear, fisheye or dual-fisheye", error);
}
