/* Reads a Hugin or PTGui project, line by line. */
#include "rig/pto-comments.h"

#include <math.h>
#include <string.h>

/* Every sample of a camera is measured against its masks. */
#define MAX_MASKS 256
#define MAX_MASK_POINTS 8192

typedef struct {
  ClsProject *project;
  ClsPtoLine line;
  guint panorama_line;

  ClsPtoImage *images;
  guint n_images, n_i_lines, n_o_lines;

  guint mask_lines[MAX_MASKS], n_mask_points;
  guint last_image, last_image_line; /* the highest that a control point names */

  ClsPtoComments said;
  gboolean has_dummy; /* the first image only holds values for the others to link to */
} Reader;

static gboolean
read_projection (ClsPanorama *panorama, ClsPtoLine *line)
{
  static const char *const others[] = {[6] = "transverse Mercator",
      [7] = "sinusoidal",
      [8] = "Lambert cylindrical",
      [9] = "Lambert azimuthal",
      [10] = "Albers",
      [13] = "architectural",
      [17] = "biplane",
      [18] = "triplane",
      [21] = "Hammer-Aitoff"};
  const guint last = G_N_ELEMENTS (others) - 1;
  double code = -1;
  gboolean numbered =
      cls_text_numbers (line->value, "", &code, 1) == 1 && cls_is_whole (code, 0, last);

  for (ClsProjection p = CLS_PROJECTION_AUTO + 1; numbered && p < CLS_N_PROJECTIONS; p++)
    if (cls_projection_info (p)->pto_canvas == (int) code) {
      panorama->projection = p;
      return TRUE;
    }
  return cls_pto_fail (line,
      "the output projection %s%.40s (%s) is not supported; choose rectilinear, cylindrical, "
      "equirectangular, stereographic or Panini",
      line->key, line->value, numbered ? others[(int) code] : "unknown");
}

static gboolean
read_panorama_word (ClsPanorama *panorama, ClsPtoLine *line)
{
  if (line->key[0] == 'f')
    return read_projection (panorama, line);
  if (cls_pto_is (line, "w"))
    return cls_pto_whole (line, 1, CLS_MAX_SIDE, &panorama->width);
  if (cls_pto_is (line, "h"))
    return cls_pto_whole (line, 1, CLS_MAX_SIDE, &panorama->height);
  if (cls_pto_is (line, "v"))
    return cls_pto_number (line, &panorama->fov);
  if (cls_pto_is (line, "E"))
    return cls_pto_number (line, &panorama->exposure);
  if (cls_pto_is (line, "S"))
    return cls_pto_crop (line, &panorama->crop);
  if (cls_pto_is (line, "P") && cls_text_numbers (line->value, " ", panorama->shape, 3) < 0)
    return cls_pto_fail (line, "P\"%.40s\" needs up to three numbers", line->value);
  /* The other words are about the file that a photo stitcher would write. */
  return TRUE;
}

static gboolean
read_panorama (Reader *self)
{
  ClsPanorama *panorama = &self->project->panorama;
  ClsPtoLine *line = &self->line;
  const double *shape = panorama->shape;

  if (self->panorama_line)
    return cls_pto_fail (line, "a second p line; the first is line %u", self->panorama_line);
  self->panorama_line = line->number;
  while (cls_pto_next (line))
    if (!read_panorama_word (panorama, line))
      return FALSE;
  if (line->cut)
    return FALSE;
  if (!panorama->width || !panorama->height || panorama->fov == 0)
    return cls_pto_fail (
        line, "the p line needs a width (w), a height (h) and a field of view (v)");

  if (panorama->projection != CLS_PROJECTION_GENERAL_PANINI)
    memcpy (panorama->shape, (double[3]){CLS_USUAL_COMPRESSION}, sizeof panorama->shape);
  if (shape[0] < 0 || shape[0] > 150 || fabs (shape[1]) > 100 || fabs (shape[2]) > 100)
    return cls_pto_fail (line,
        "P\"%g %g %g\" needs a compression from 0 to 150, and tops and bottoms from -100 to 100",
        shape[0], shape[1], shape[2]);

  double max_fov = cls_projection_max_fov (panorama->projection, shape);

  /* Hugin may have rounded its own limit up. */
  if (panorama->fov < 1e-3 || panorama->fov > ceil (max_fov))
    return cls_pto_fail (line, "a %s output cannot be %g degrees wide (v); the most is %.0f",
        cls_projection_info (panorama->projection)->name, panorama->fov, max_fov);
  panorama->fov = MIN (panorama->fov, max_fov);
  if (panorama->projection == CLS_PROJECTION_EQUIRECTANGULAR)
    panorama->width += panorama->width % 2;

  ClsCrop *crop = &panorama->crop;

  if (!cls_crop_is_set (crop))
    return TRUE;
  *crop = (ClsCrop){MAX (crop->left, 0), MIN (crop->right, (int) panorama->width),
      MAX (crop->top, 0), MIN (crop->bottom, (int) panorama->height)};
  return cls_crop_is_set (crop) || cls_pto_fail (line, "the crop (S) lies outside the %ux%u output",
                                       panorama->width, panorama->height);
}

/* Where a script has both kinds of line, the o lines are the optimiser's results for the i lines.
 */
static gboolean
read_image (Reader *self, guint *count)
{
  guint index = (*count)++;

  if (index == CLS_PTO_MAX_IMAGES)
    return cls_pto_fail (&self->line, "more than %d images; a rig has at most %d cameras",
        CLS_PTO_MAX_IMAGES, CLS_MAX_CAMERAS);
  if (index == 0)
    self->has_dummy = self->said.dummy;
  if (index == self->n_images) {
    self->images[self->n_images++] = self->said.next;
    self->said.next = (ClsPtoImage) CLS_PTO_IMAGE_INIT;
  }
  return cls_pto_image_read (&self->images[index], &self->line);
}

static gboolean
read_point (Reader *self)
{
  static const char keys[] = "nNxyXYt";
  ClsPtoLine *line = &self->line;
  double values[] = {NAN, NAN, NAN, NAN, NAN, NAN, 0};

  while (cls_pto_next (line)) {
    const char *key = strlen (line->key) == 1 ? strchr (keys, line->key[0]) : NULL;

    if (key && !cls_pto_number (line, &values[key - keys]))
      return FALSE;
  }
  if (line->cut)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    if (i < 2 ? !cls_is_whole (values[i], 0, G_MAXINT) : isnan (values[i]))
      return cls_pto_fail (
          line, "the control point has no valid %c; is the file cut short?", keys[i]);

  ClsControlPoint point = {
      {(guint) values[0], (guint) values[1]}, {values[2], values[4]}, {values[3], values[5]}};

  if (MAX (point.image[0], point.image[1]) > self->last_image) {
    self->last_image = MAX (point.image[0], point.image[1]);
    self->last_image_line = line->number;
  }
  /* The other types mark lines, not one point seen twice. */
  if (values[6] == 0)
    g_array_append_val (self->project->points, point);
  return TRUE;
}

static gboolean
read_mask (Reader *self)
{
  ClsPtoLine *line = &self->line;
  guint image = G_MAXUINT, kind = CLS_MASK_EXCLUDE;
  const char *outline = "";

  while (cls_pto_next (line)) {
    if (cls_pto_is (line, "i") && !cls_pto_whole (line, 0, CLS_PTO_MAX_IMAGES - 1, &image))
      return FALSE;
    if (cls_pto_is (line, "t") && !cls_pto_whole (line, 0, CLS_MASK_EXCLUDE_LENS, &kind))
      return FALSE;
    if (cls_pto_is (line, "p"))
      outline = line->value;
  }
  if (line->cut)
    return FALSE;
  if (self->project->masks->len == MAX_MASKS)
    return cls_pto_fail (line, "more than %d masks", MAX_MASKS);

  guint room = MAX_MASK_POINTS - self->n_mask_points;
  g_autofree double *numbers = g_new (double, 2 * (gsize) room);
  int n = cls_text_numbers (outline, " \t", numbers, 2 * room);

  if (image == G_MAXUINT || n < 6 || n % 2)
    return cls_pto_fail (line,
        "a mask needs an image (i) and three or more pairs of numbers (p); all masks together may "
        "have %d points",
        MAX_MASK_POINTS);

  ClsMask mask = {image, kind, (guint) n / 2,
      g_realloc_n (g_steal_pointer (&numbers), (gsize) n, sizeof (double))};

  self->n_mask_points += mask.n_points;
  self->mask_lines[self->project->masks->len] = line->number;
  g_array_append_val (self->project->masks, mask);
  return TRUE;
}

static gboolean
read_line (Reader *self, gboolean last)
{
  ClsPtoLine *line = &self->line;

  if (line->rest[0] == '\0')
    return TRUE;
  if (line->rest[0] == '#')
    return cls_pto_comments_read (&self->said, line);
  if (cls_pto_take (line, "p"))
    return read_panorama (self);
  if (cls_pto_take (line, "i"))
    return read_image (self, &self->n_i_lines);
  if (cls_pto_take (line, "o"))
    return last && self->said.ptgui
               ? cls_pto_fail (line, "the file ends inside an image line; is it cut short?")
               : read_image (self, &self->n_o_lines);
  if (cls_pto_take (line, "c"))
    return read_point (self);
  if (cls_pto_take (line, "k"))
    return read_mask (self);
  /* Options of the interpolator and the optimiser, and the optimiser's report. */
  if (cls_pto_take (line, "m") || cls_pto_take (line, "v") || cls_pto_take (line, "z") ||
      cls_pto_take (line, "C"))
    return TRUE;
  return cls_pto_fail (line, "\"%.40s\" is not a line of a Hugin or PTGui project", line->rest);
}

static gboolean
read_lines (Reader *self, char *text)
{
  for (char *next = text; next && *next;) {
    char *line = strsep (&next, "\n");

    self->line.number++;
    self->line.rest = line + strspn (line, " \t");
    if (self->line.rest[0] == '*')
      break;
    if (!read_line (self, next == NULL))
      return FALSE;
  }
  if (!self->panorama_line)
    return cls_pto_fail (&self->line, "the file ends with no p line to describe the output");
  if (self->n_images <= (guint) self->has_dummy || self->said.next.image.name)
    return cls_pto_fail (&self->line, "the file ends before an image line; is it cut short?");
  return TRUE;
}

/* Moves the images into the project, but for PTGui's dummy, which only holds linked values. */
static gboolean
take_images (Reader *self)
{
  const char *name = self->line.name;
  GError **error = self->line.error;
  guint cameras = 0;

  for (guint i = (guint) self->has_dummy; i < self->n_images; i++) {
    ClsImage *image = &self->images[i].image;

    image->lens_in_crop =
        (self->said.ptgui || self->said.ptgui_crop) && cls_crop_is_set (&image->crop);
    if (!cls_pto_image_check (&self->images[i], name, error))
      return FALSE;
    if (!image->disabled && ++cameras > CLS_MAX_CAMERAS)
      return cls_fail_at (
          error, name, self->images[i].line, "a rig has at most %d cameras", CLS_MAX_CAMERAS);
    g_array_append_val (self->project->images, *image);
    image->name = NULL;
  }
  return TRUE;
}

/* Checks the image numbers of points and masks, and counts them without the dummy. */
static gboolean
renumber (Reader *self)
{
  ClsProject *project = self->project;
  guint first = (guint) self->has_dummy, kept = 0;

  if (self->last_image >= self->n_images)
    return cls_fail_at (self->line.error, self->line.name, self->last_image_line,
        "a control point is in image %u, which the project does not have", self->last_image);
  for (guint i = 0; i < project->points->len; i++) {
    ClsControlPoint point = g_array_index (project->points, ClsControlPoint, i);

    if (point.image[0] >= first && point.image[1] >= first) {
      point.image[0] -= first;
      point.image[1] -= first;
      g_array_index (project->points, ClsControlPoint, kept++) = point;
    }
  }
  g_array_set_size (project->points, kept);

  for (guint i = 0; i < project->masks->len; i++) {
    ClsMask *mask = &g_array_index (project->masks, ClsMask, i);

    if (mask->image < first || mask->image >= self->n_images)
      return cls_fail_at (self->line.error, self->line.name, self->mask_lines[i],
          "the mask is for image %u, which the project does not have", mask->image);
    mask->image -= first;
  }
  return TRUE;
}

static void
apply_output_crop (ClsPanorama *panorama, const double edges[4])
{
  if (edges[1] > 0 && !cls_crop_is_set (&panorama->crop))
    panorama->crop = (ClsCrop){(int) lround (edges[0] * panorama->width),
        (int) lround (edges[1] * panorama->width), (int) lround (edges[2] * panorama->height),
        (int) lround (edges[3] * panorama->height)};
}

ClsProject *
cls_project_parse (const char *text, gssize length, const char *name, GError **error)
{
  g_autofree char *clean = cls_text_clean (text, length, name, error);

  if (!clean)
    return NULL;

  g_autoptr (ClsProject) project = cls_project_new ();
  g_autofree ClsPtoImage *images = g_new (ClsPtoImage, CLS_PTO_MAX_IMAGES);
  Reader self = {.project = project,
      .line = {.name = name, .error = error},
      .images = images,
      .said.next = CLS_PTO_IMAGE_INIT};
  gboolean good = read_lines (&self, clean) &&
                  cls_pto_images_link (images, self.n_images, name, error) && take_images (&self) &&
                  renumber (&self);

  for (guint i = 0; i < self.n_images; i++)
    g_free (images[i].image.name);
  g_free (self.said.next.image.name);
  apply_output_crop (&project->panorama, self.said.output_crop);
  return good ? g_steal_pointer (&project) : NULL;
}

ClsProject *
cls_project_load (const char *path, GError **error)
{
  gssize length;
  g_autofree char *text = cls_text_load (path, &length, error);

  return text ? cls_project_parse (text, length, path, error) : NULL;
}
