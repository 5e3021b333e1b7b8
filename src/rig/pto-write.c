/* Writes a project for Hugin. */
#include "rig/pto.h"

#include <string.h>

static void
put_number (GString *out, const char *prefix, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (out, prefix);
  g_string_append (out, g_ascii_formatd (digits, sizeof digits, "%.15g", value));
}

static void
put_crop (GString *out, const ClsCrop *crop)
{
  if (cls_crop_is_set (crop))
    g_string_append_printf (out, " S%d,%d,%d,%d", crop->left, crop->right, crop->top, crop->bottom);
}

static void
put_panorama (GString *out, const ClsPanorama *panorama)
{
  g_string_append_printf (out, "p f%d w%u h%u",
      cls_projection_info (panorama->projection)->pto_canvas, panorama->width, panorama->height);
  put_number (out, " v", panorama->fov);
  put_number (out, " E", panorama->exposure);
  g_string_append (out, " R0");
  put_crop (out, &panorama->crop);
  if (panorama->projection == CLS_PROJECTION_GENERAL_PANINI) {
    for (guint i = 0; i < 3; i++)
      put_number (out, i ? " " : " P\"", panorama->shape[i]);
    g_string_append_c (out, '"');
  }
  g_string_append (out, " n\"TIFF_m c:LZW r:CROP\"\nm i0\n\n");
}

/* The first image that shares @variable with image @index, which may be that image itself. */
static guint
find_owner (const ClsProject *project, guint index, const ClsPtoVariable *variable)
{
  ClsImage *image = cls_project_image (project, index);
  guint *group = cls_pto_group (image, variable), owner = 0;

  if (!group || *group == 0)
    return index;
  for (; owner < index; owner++) {
    ClsImage *other = cls_project_image (project, owner);

    if (*cls_pto_group (other, variable) == *group &&
        *cls_pto_value (other, variable) == *cls_pto_value (image, variable))
      break;
  }
  return owner;
}

static void
put_image (GString *out, const ClsProject *project, guint index)
{
  ClsImage *image = cls_project_image (project, index);
  gboolean circular = image->circular && image->lens == CLS_PROJECTION_FISHEYE;

  g_string_append_printf (out, "#-hugin  cropFactor=1%s\ni w%u h%u f%d",
      image->disabled ? " disabled" : "", image->width, image->height,
      circular ? CLS_PTO_CIRCULAR_FISHEYE : cls_projection_info (image->lens)->pto_lens);
  for (const ClsPtoVariable *variable = cls_pto_variables; variable->key; variable++) {
    guint owner = find_owner (project, index, variable);

    g_string_append_printf (out, " %s", variable->key);
    if (owner < index)
      g_string_append_printf (out, "=%u", owner);
    else
      put_number (out, "", *cls_pto_value (image, variable));
  }
  put_crop (out, &image->crop);
  g_string_append (out, image->linear ? " Vm5 Rt1 n\"" : " Vm5 n\"");
  for (const char *c = image->name ? image->name : ""; *c; c++)
    if (strchr ("\"\n\r", *c))
      g_string_append_printf (out, "%%%02X", (guint) *c);
    else
      g_string_append_c (out, *c);
  g_string_append (out, "\"\n");
}

char *
cls_project_to_pto (const ClsProject *project)
{
  GString *out = g_string_new ("# hugin project file\n#hugin_ptoversion 2\n");
  gboolean lens_in_crop = FALSE;

  put_panorama (out, &project->panorama);
  for (guint i = 0; i < project->images->len; i++) {
    put_image (out, project, i);
    lens_in_crop |= cls_project_image (project, i)->lens_in_crop;
  }
  if (lens_in_crop)
    g_string_append (out, CLS_PTO_PTGUI_CROP "\n");

  g_string_append (out, "\n# what Hugin's optimiser may change\n");
  for (guint i = 1; i < project->images->len; i++)
    g_string_append_printf (out, "v y%u\nv p%u\nv r%u\n", i, i, i);
  g_string_append (out, "v\n\n");

  for (guint i = 0; i < project->points->len; i++) {
    const ClsControlPoint *point = &g_array_index (project->points, ClsControlPoint, i);

    g_string_append_printf (out, "c n%u N%u", point->image[0], point->image[1]);
    put_number (out, " x", point->x[0]);
    put_number (out, " y", point->y[0]);
    put_number (out, " X", point->x[1]);
    put_number (out, " Y", point->y[1]);
    g_string_append (out, " t0\n");
  }
  for (guint i = 0; i < project->masks->len; i++) {
    const ClsMask *mask = &g_array_index (project->masks, ClsMask, i);

    g_string_append_printf (out, "k i%u t%d p\"", mask->image, (int) mask->kind);
    for (guint j = 0; j < mask->n_points; j++) {
      put_number (out, j ? " " : "", mask->points[j][0]);
      put_number (out, " ", mask->points[j][1]);
    }
    g_string_append (out, "\"\n");
  }
  return g_string_free (out, FALSE);
}
