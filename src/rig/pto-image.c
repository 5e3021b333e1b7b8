#include "rig/pto-image.h"

#include "rig/optics.h"

#include <math.h>

/* Bits of Vm. */
#define VIGNETTING_RADIAL 1u
#define VIGNETTING_FLAT_FIELD 2u

#define MAX_LENS_FOV 1440

static gboolean
read_lens (ClsImage *image, ClsPtoLine *line)
{
  guint code = 0;

  if (!cls_pto_whole (line, 0, G_MAXINT, &code))
    return FALSE;
  for (ClsProjection lens = CLS_PROJECTION_AUTO + 1; lens < CLS_N_PROJECTIONS; lens++) {
    gboolean circular = lens == CLS_PROJECTION_FISHEYE && code == CLS_PTO_CIRCULAR_FISHEYE;

    if (circular || cls_projection_info (lens)->pto_lens == (int) code) {
      image->lens = lens;
      image->circular =
          circular || lens == CLS_PROJECTION_ORTHOGRAPHIC || lens == CLS_PROJECTION_THOBY;
      return TRUE;
    }
  }
  return cls_pto_fail (
      line, "the lens type f%u is not supported; Hugin's are 0 to 4, 8, 10, 20 and 21", code);
}

static gboolean
read_link (ClsPtoLine *line, guint *link)
{
  guint target = 0;

  if (!cls_pto_whole (line, 0, CLS_PTO_MAX_IMAGES - 1, &target))
    return FALSE;
  *link = target + 1;
  return TRUE;
}

/* What is not ours is passed over only if it moves no pixel. */
static gboolean
read_other (ClsPtoLine *line)
{
  /* The response curve, feathering, the flat field's name, colour and buffer options. */
  static const char *const harmless[] = {
      "Ra", "Rb", "Rc", "Rd", "Re", "u", "m", "Vf", "K", "j", NULL};
  double value;

  if (g_strv_contains (harmless, line->key) || g_str_has_suffix (line->value, "buf"))
    return TRUE;
  if (line->key[0] && cls_text_numbers (line->value, "=", &value, 1) == 1 &&
      (value == 0 || (value == 1 && cls_pto_is (line, "TiS"))))
    return TRUE;
  return cls_pto_fail (
      line, "the image parameter \"%s%.40s\" is not supported", line->key, line->value);
}

static gboolean
read_word (ClsPtoImage *self, ClsPtoLine *line)
{
  ClsImage *image = &self->image;
  gboolean linked = line->value[0] == '=';

  for (guint i = 0; i < CLS_PTO_N_VARIABLES; i++)
    if (cls_pto_is (line, cls_pto_variables[i].key)) {
      self->links[i] = 0;
      return linked ? read_link (line, &self->links[i])
                    : cls_pto_number (line, cls_pto_value (image, &cls_pto_variables[i]));
    }
  if (cls_pto_is (line, "j") && linked)
    return read_link (line, &self->stack_link);
  if (cls_pto_is (line, "w"))
    return cls_pto_whole (line, 1, CLS_MAX_SIDE, &image->width);
  if (cls_pto_is (line, "h"))
    return cls_pto_whole (line, 1, CLS_MAX_SIDE, &image->height);
  if (cls_pto_is (line, "f"))
    return read_lens (image, line);
  if (cls_pto_is (line, "S") || cls_pto_is (line, "C"))
    return cls_pto_crop (line, &image->crop);
  if (cls_pto_is (line, "Vm"))
    return cls_pto_whole (line, 0, 15, &self->vignetting_mode);
  if (cls_pto_is (line, "Rt")) {
    image->linear = g_str_equal (line->value, "1");
    return TRUE;
  }
  if (cls_pto_is (line, "n")) {
    g_free (image->name);
    image->name = g_strdup (line->value);
    return TRUE;
  }
  return read_other (line);
}

gboolean
cls_pto_image_read (ClsPtoImage *image, ClsPtoLine *line)
{
  image->line = line->number;
  while (cls_pto_next (line))
    if (!read_word (image, line))
      return FALSE;
  return !line->cut;
}

static void
join (ClsPtoImage *images, guint n, gsize group, guint first, guint second)
{
  guint kept = G_STRUCT_MEMBER (guint, &images[first].image, group);
  guint dropped = G_STRUCT_MEMBER (guint, &images[second].image, group);

  for (guint i = 0; kept != dropped && i < n; i++)
    if (G_STRUCT_MEMBER (guint, &images[i].image, group) == dropped)
      G_STRUCT_MEMBER (guint, &images[i].image, group) = kept;
}

/* The image at the end of a chain of links, or @n if there is none. */
static guint
follow (const ClsPtoImage *images, guint n, guint image, guint variable)
{
  for (guint steps = 0; image < n && steps < n; steps++) {
    if (!images[image].links[variable])
      return image;
    image = images[image].links[variable] - 1;
  }
  return n;
}

gboolean
cls_pto_images_link (ClsPtoImage *images, guint n, const char *name, GError **error)
{
  for (guint i = 0; i < n; i++)
    images[i].image.lens_group = images[i].image.stack_group = i + 1;

  for (guint i = 0; i < n; i++) {
    for (guint v = 0; v < CLS_PTO_N_VARIABLES; v++) {
      const ClsPtoVariable *variable = &cls_pto_variables[v];
      guint owner = follow (images, n, i, v);

      if (owner == n)
        return cls_fail_at (error, name, images[i].line,
            "\"%s=%u\" leads to no image that has a value for %s", variable->key,
            images[i].links[v] - 1, variable->key);
      *cls_pto_value (&images[i].image, variable) = *cls_pto_value (&images[owner].image, variable);
      if (variable->group)
        join (images, n, variable->group, owner, i);
    }
    if (images[i].stack_link && images[i].stack_link <= n)
      join (images, n, offsetof (ClsImage, stack_group), images[i].stack_link - 1, i);
  }

  for (guint i = 0; i < n; i++) {
    double *vignetting = images[i].image.vignetting;

    if (!(images[i].vignetting_mode & VIGNETTING_RADIAL)) {
      vignetting[0] = 1;
      vignetting[1] = vignetting[2] = vignetting[3] = 0;
    }
  }
  return TRUE;
}

gboolean
cls_pto_image_check (const ClsPtoImage *self, const char *name, GError **error)
{
  const ClsImage *image = &self->image;
  const ClsCrop *crop = &image->crop;
  const char *missing = !image->width     ? "width (w)"
                        : !image->height  ? "height (h)"
                        : image->fov == 0 ? "field of view (v)"
                        : !image->name    ? "file name (n)"
                                          : NULL;
  ClsOptics optics;

  if (missing)
    return cls_fail_at (
        error, name, self->line, "the image has no %s; is the file cut short?", missing);
  if (self->vignetting_mode & VIGNETTING_FLAT_FIELD)
    return cls_fail_at (error, name, self->line,
        "vignetting from a flat-field picture (Vm%u) is not supported; use the polynomial (Vm5)",
        self->vignetting_mode);
  if (image->fov > MAX_LENS_FOV || !cls_optics_init (&optics, image))
    return cls_fail_at (error, name, self->line,
        "a %s lens cannot have a field of view (v) of %g degrees",
        cls_projection_info (image->lens)->name, image->fov);
  if (optics.fold < 1)
    return cls_fail_at (error, name, self->line,
        "the distortion a%g b%g c%g turns the picture inside out", image->a, image->b, image->c);
  if (cls_crop_is_set (crop) &&
      (crop->right <= 0 || crop->bottom <= 0 || crop->left >= (int) image->width ||
          crop->top >= (int) image->height))
    return cls_fail_at (error, name, self->line,
        "the crop %d,%d,%d,%d lies outside the %ux%u picture", crop->left, crop->right, crop->top,
        crop->bottom, image->width, image->height);
  if (!(image->red > 0 && image->blue > 0 && image->vignetting[0] > 0 &&
          fabs (image->exposure) < 100))
    return cls_fail_at (error, name, self->line,
        "Er%g, Eb%g and Va%g must be above 0, and Eev%g between -100 and 100", image->red,
        image->blue, image->vignetting[0], image->exposure);
  return TRUE;
}
