/* Reads a lens from the keys that OpenCV, ROS, Kalibr and BoofCV give it. */
#include "rig/lens-file.h"

#include "base/limits.h"
#include "rig/lens-entry.h"
#include "rig/text.h"

#include <string.h>

/* clang-format off */
static const char *const distortion_keys[] = {
  "distortioncoefficients", "distortioncoeffs", "distortioncoeff", "distortionparameters",
  "distortions", "distortion", "distcoefficients", "distcoeffs", "distcoeff", "distcoefs",
  "distcoef", "dist", "d", NULL };
static const char *const model_keys[] = { "distortionmodel", "distortiontype", NULL };
static const char *const fisheye_keys[] = { "fisheyemodel", "fisheye", "cameratype", NULL };
static const char *const mirror_keys[] = { "xi", NULL };
static const char *const size_keys[] = { "resolution", "imagesize", "imgsize", "size", "dim", NULL };
static const char *const width_keys[] = { "imagewidth", "width", NULL };
static const char *const height_keys[] = { "imageheight", "height", NULL };

static const struct {
  const char *name;
  ClsLensModel model;
} distortion_models[] = {
  { "plumb_bob", CLS_LENS_PINHOLE }, { "rational_polynomial", CLS_LENS_PINHOLE },
  { "radtan", CLS_LENS_PINHOLE }, { "radial-tangential", CLS_LENS_PINHOLE },
  { "pinhole", CLS_LENS_PINHOLE }, { "none", CLS_LENS_PINHOLE }, { "", CLS_LENS_AUTO },
  { "equidistant", CLS_LENS_FISHEYE }, { "equi", CLS_LENS_FISHEYE },
  { "fisheye", CLS_LENS_FISHEYE }, { "kannala_brandt", CLS_LENS_FISHEYE },
  { "fov", CLS_LENS_FOV },
};

/* Kalibr's intrinsics start with the numbers of the shape. */
static const struct {
  const char *name;
  ClsLensModel model;
  guint n_shape;
} kalibr_models[] = {
  { "pinhole", CLS_LENS_PINHOLE, 0 }, { "omni", CLS_LENS_UNIFIED, 1 },
  { "eucm", CLS_LENS_EXTENDED_UNIFIED, 2 }, { "ds", CLS_LENS_DOUBLE_SPHERE, 2 },
};
/* clang-format on */

typedef struct {
  const ClsTree *tree;
  ClsEntry entry;
  ClsLensModel asked;
  ClsLens *lens;
  GError **error;
} Camera;

#define fail(camera, node, ...) \
  cls_fail_at ((camera)->error, (camera)->tree->name, (node)->line, __VA_ARGS__)

static gboolean
read_numbers (const Camera *self, const ClsNode *node, double *numbers, guint n)
{
  return cls_tree_numbers (self->tree, node, numbers, n, n, self->error) >= 0;
}

static gboolean
read_child (const Camera *self, const ClsNode *map, const char *key, double *number)
{
  const ClsNode *node = cls_node_child (map, key);

  return node ? read_numbers (self, node, number, 1)
              : fail (self, map, "%s is missing; is the file cut short?", key);
}

static gboolean
read_size (const Camera *self)
{
  const ClsNode *both = cls_entry_find (&self->entry, size_keys);
  const ClsNode *width = cls_entry_find (&self->entry, width_keys),
                *height = cls_entry_find (&self->entry, height_keys);
  double size[2] = {0, 0};

  if (width && height) {
    if (!read_numbers (self, width, &size[0], 1) || !read_numbers (self, height, &size[1], 1))
      return FALSE;
  } else if (!both) {
    return TRUE;
  } else if (!read_numbers (self, both, size, 2)) {
    return FALSE;
  }
  if (!cls_is_whole (size[0], 1, CLS_MAX_SIDE) || !cls_is_whole (size[1], 1, CLS_MAX_SIDE))
    return fail (self, width && height ? width : both,
        "a picture cannot be %g by %g pixels; a side is from 1 to %d", size[0], size[1],
        CLS_MAX_SIDE);
  self->lens->width = (guint) size[0];
  self->lens->height = (guint) size[1];
  return TRUE;
}

/* What the file says the coefficients are for; AUTO if nothing. */
static gboolean
read_named_model (const Camera *self, ClsLensModel *model)
{
  const ClsNode *name = cls_entry_find (&self->entry, model_keys),
                *flag = cls_entry_find (&self->entry, fisheye_keys);

  *model = CLS_LENS_AUTO;
  if (flag && flag->text &&
      (g_str_equal (flag->text, "1") || !g_ascii_strcasecmp (flag->text, "true")))
    *model = CLS_LENS_FISHEYE;
  else if (flag && flag->text &&
           (g_str_equal (flag->text, "0") || !g_ascii_strcasecmp (flag->text, "false")))
    *model = CLS_LENS_PINHOLE;
  if (!name || !name->text)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (distortion_models); i++)
    if (g_ascii_strcasecmp (name->text, distortion_models[i].name) == 0) {
      *model = distortion_models[i].model;
      return TRUE;
    }
  return fail (self, name,
      "the distortion model \"%.40s\" is not supported; plumb_bob, rational_polynomial, radtan, "
      "equidistant and fov are",
      name->text);
}

/* Coefficients under a key that we do not know must not pass for none. */
static gboolean
check_undistorted (const Camera *self)
{
  for (const ClsNode *node = self->entry.map->first; node; node = node->next) {
    char stem[CLS_MAX_KEY], tag[CLS_MAX_KEY];

    cls_split_key (node->key, stem, tag);
    if (g_str_equal (stem, "distortionmodel") && node->text &&
        !g_ascii_strcasecmp (node->text, "none"))
      continue;
    if (strstr (stem, "dist") || strstr (stem, "coef") || g_str_equal (stem, "d") ||
        (g_str_equal (stem, "k") && node->text && !strchr (node->text, ' ')))
      return fail (self, node,
          "there is %.40s, but no distortion_coefficients for %.40s; is the file cut short?",
          node->key, self->entry.anchor->key);
  }
  return TRUE;
}

static gboolean
read_distortion (const Camera *self)
{
  const ClsNode *node = cls_entry_find (&self->entry, distortion_keys);
  ClsLens *lens = self->lens;

  if (!read_named_model (self, &lens->model))
    return FALSE;

  int n =
      node ? cls_tree_numbers (self->tree, node, lens->k, 0, CLS_MAX_COEFFICIENTS, self->error) : 0;

  if (n < 0 || (!node && !check_undistorted (self)))
    return FALSE;
  if (lens->model == CLS_LENS_AUTO)
    lens->model = self->asked;
  if (lens->model == CLS_LENS_AUTO && n == 4 && !cls_entry_find (&self->entry, mirror_keys))
    return fail (self, node,
        "four distortion coefficients fit both the pinhole and the fisheye model, and the file "
        "names neither; set lens-model to pinhole or fisheye");
  if (lens->model == CLS_LENS_AUTO)
    lens->model = CLS_LENS_PINHOLE;
  if (!node)
    return TRUE;

  if (lens->model == CLS_LENS_FOV) {
    lens->shape[0] = lens->k[0];
    return n == 1 || fail (self, node, "the fov model has one coefficient, not %d", n);
  }
  for (int i = 4; lens->model == CLS_LENS_FISHEYE && i < n; i++)
    if (lens->k[i] != 0)
      return fail (
          self, node, "the fisheye model has four coefficients, not %d; check lens-model", n);
  return n == 0 || n == 4 || n == 5 || n == 8 || n == 12 || n == 14 ||
         fail (self, node, "%d distortion coefficients; a model has 4, 5, 8, 12 or 14", n);
}

/* OpenCV's and ROS's way: a 3 by 3 matrix. */
static gboolean
read_matrix_camera (const Camera *self)
{
  const ClsNode *mirror = cls_entry_find (&self->entry, mirror_keys);
  ClsLens *lens = self->lens;
  double m[9];

  if (!read_numbers (self, self->entry.anchor, m, 9) || !read_distortion (self))
    return FALSE;
  if (m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
    return fail (self, self->entry.anchor, "%.40s must have the rows fx s cx, 0 fy cy and 0 0 1",
        self->entry.anchor->key);
  lens->fx = m[0];
  lens->skew = m[1];
  lens->cx = m[2];
  lens->fy = m[4];
  lens->cy = m[5];
  if (mirror) {
    lens->model = CLS_LENS_UNIFIED;
    if (!read_numbers (self, mirror, lens->shape, 1))
      return FALSE;
  }
  return read_size (self);
}

static gboolean
read_kalibr_camera (const Camera *self)
{
  const ClsNode *name = cls_node_child (self->entry.map, "camera_model");
  const char *text = name && name->text ? name->text : "pinhole";
  ClsLens *lens = self->lens;
  guint row = 0;
  double values[6];

  while (
      row < G_N_ELEMENTS (kalibr_models) && g_ascii_strcasecmp (text, kalibr_models[row].name) != 0)
    row++;
  if (row == G_N_ELEMENTS (kalibr_models))
    return fail (self, name ? name : self->entry.map,
        "the camera model \"%.40s\" is not supported; pinhole, omni, eucm and ds are", text);

  guint n_shape = kalibr_models[row].n_shape;

  if (!read_numbers (self, self->entry.anchor, values, n_shape + 4) || !read_distortion (self))
    return FALSE;
  if (n_shape > 0) {
    if (lens->model != CLS_LENS_PINHOLE)
      return fail (self, self->entry.anchor,
          "the camera model %s goes with radtan distortion or none", text);
    lens->model = kalibr_models[row].model;
    memcpy (lens->shape, values, n_shape * sizeof (double));
  }
  lens->fx = values[n_shape];
  lens->fy = values[n_shape + 1];
  lens->cx = values[n_shape + 2];
  lens->cy = values[n_shape + 3];
  return read_size (self);
}

static gboolean
read_boofcv_camera (const Camera *self)
{
  static const char *const known[] = {
      "pinhole", "pinhole_radial_tangential", "omnidirectional_universal", NULL};
  const ClsNode *model = cls_node_child (self->entry.map, "model"), *pinhole = self->entry.anchor;
  const ClsNode *terms = cls_node_child (self->entry.map, "radial_tangential");
  const ClsNode *radial_terms = cls_node_child (terms, "radial");
  const char *name = model && model->text ? model->text : "";
  ClsLens *lens = self->lens;
  Camera inner = *self;
  double radial[3] = {0, 0, 0};

  if (!g_strv_contains (known, name))
    return fail (self, model ? model : pinhole,
        "the BoofCV model \"%.40s\" is not supported; %s, %s and %s are", name, known[0], known[1],
        known[2]);
  if (radial_terms && cls_tree_numbers (self->tree, radial_terms, radial, 0, 3, self->error) < 0)
    return FALSE;
  lens->model = g_str_equal (name, known[2]) ? CLS_LENS_UNIFIED : CLS_LENS_PINHOLE;
  lens->k[0] = radial[0];
  lens->k[1] = radial[1];
  lens->k[4] = radial[2];
  inner.entry.map = pinhole;
  return read_child (self, pinhole, "fx", &lens->fx) &&
         read_child (self, pinhole, "fy", &lens->fy) &&
         read_child (self, pinhole, "cx", &lens->cx) &&
         read_child (self, pinhole, "cy", &lens->cy) &&
         read_child (self, pinhole, "skew", &lens->skew) && read_size (&inner) &&
         (!terms || (read_child (self, terms, "t1", &lens->k[2]) &&
                        read_child (self, terms, "t2", &lens->k[3]))) &&
         (lens->model != CLS_LENS_UNIFIED ||
             read_child (self, self->entry.map, "mirror_offset", lens->shape));
}

static gboolean (*const readers[]) (const Camera *self) = {
    [CLS_STYLE_MATRIX] = read_matrix_camera,
    [CLS_STYLE_KALIBR] = read_kalibr_camera,
    [CLS_STYLE_BOOFCV] = read_boofcv_camera,
};

static gboolean
read_camera (const Camera *self, ClsEntryStyle style)
{
  ClsLens *lens = self->lens;

  *lens = (ClsLens){0};
  if (!readers[style](self))
    return FALSE;
  if (self->asked != CLS_LENS_AUTO && self->asked != lens->model)
    return fail (self, self->entry.anchor,
        "the file names another model than lens-model=%s; set that to auto",
        self->asked == CLS_LENS_PINHOLE ? "pinhole" : "fisheye");
  if (!(lens->fx >= 1 && lens->fy >= 1))
    return fail (self, self->entry.anchor,
        "the focal lengths %g and %g must be pixels, 1 or more; is this camera calibrated?",
        lens->fx, lens->fy);
  cls_lens_complete (lens);
  return lens->fold * lens->fx >= 1 ||
         fail (self, self->entry.anchor, "the distortion folds the picture up at its very centre");
}

gboolean
cls_lens_read_kalibr (ClsLens *lens, const ClsTree *tree, const ClsNode *camera, GError **error)
{
  Camera self = {tree, {.map = camera, .anchor = cls_node_child (camera, "intrinsics")},
      .lens = lens, .error = error};

  if (!self.entry.anchor || !cls_node_child (camera, "resolution") ||
      !cls_node_child (camera, "distortion_model"))
    return fail (&self, camera,
        "%.40s needs intrinsics, distortion_model and resolution; is the file cut short?",
        camera->key);
  return read_camera (&self, CLS_STYLE_KALIBR);
}

gboolean
cls_lens_parse (ClsLens *lens, const char *text, gssize length, const char *name, guint index,
    ClsLensModel model, GError **error)
{
  g_autofree char *clean = cls_text_clean (text, length, name, error);
  g_autoptr (ClsTree) tree = clean ? cls_tree_parse (clean, name, error) : NULL;

  if (!tree)
    return FALSE;

  Camera self = {.tree = tree, .asked = model, .lens = lens, .error = error};
  guint count = 0;
  ClsEntryStyle style = cls_entry_search (&self.entry, tree, index, &count);

  if (style != CLS_STYLE_NONE)
    return read_camera (&self, style);
  if (count > 0)
    return cls_fail_at (error, name, 0, "there is no camera %u; lens-index goes from 0 to %u here",
        index, count - 1);
  return fail (&self, tree->root,
      "no camera_matrix, K, M1 or intrinsics; a lens file is a calibration from OpenCV, ROS, "
      "Kalibr or BoofCV, in YAML, JSON or XML");
}

gboolean
cls_lens_load (ClsLens *lens, const char *path, guint index, ClsLensModel model, GError **error)
{
  gssize length;
  g_autofree char *text = cls_text_load (path, &length, error);

  return text && cls_lens_parse (lens, text, length, path, index, model, error);
}
