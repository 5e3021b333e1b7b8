/* A rig's memory, and its cameras from a project. */
#include "base/error.h"
#include "rig/camera.h"

#include <math.h>

/* An output exposure further than this many stops from every image's was never set for them. */
#define MAX_EXPOSURE_GAP 3
#define MAX_GAIN 1024.0

static void
clear_mask (gpointer mask)
{
  g_free (((ClsRigMask *) mask)->outline);
}

static void
clear_rig (gpointer data)
{
  ClsRig *rig = data;

  g_array_unref (rig->masks);
}

ClsRig *
cls_rig_new (void)
{
  ClsRig *rig = g_atomic_rc_box_new0 (ClsRig);

  rig->masks = g_array_new (FALSE, FALSE, sizeof (ClsRigMask));
  g_array_set_clear_func (rig->masks, clear_mask);
  return rig;
}

ClsRig *
cls_rig_ref (ClsRig *rig)
{
  return g_atomic_rc_box_acquire (rig);
}

void
cls_rig_unref (ClsRig *rig)
{
  g_atomic_rc_box_release_full (rig, clear_rig);
}

guint32
cls_rig_inputs (const ClsRig *rig)
{
  return rig->inputs;
}

static double
output_exposure (const ClsProject *project)
{
  double sum = 0;

  for (guint i = 0; i < project->images->len; i++) {
    double exposure = cls_project_image (project, i)->exposure;

    if (fabs (exposure - project->panorama.exposure) <= MAX_EXPOSURE_GAP)
      return project->panorama.exposure;
    sum += exposure;
  }
  return sum / project->images->len;
}

static gboolean
add_image (ClsRig *rig, const ClsImage *image, guint input, double exposure, GError **error)
{
  if (rig->n_cameras == CLS_MAX_CAMERAS)
    return cls_fail (error, CLS_ERROR_FILE, "a rig has at most %d cameras", CLS_MAX_CAMERAS);

  ClsCamera *camera = &rig->cameras[rig->n_cameras++];
  double gain = exp2 (image->exposure - exposure), balance[3] = {image->red, 1, image->blue};

  *camera = (ClsCamera){CLS_CAMERA_IMAGE, input, {image->width, image->height}, .image = *image};
  camera->image.name = NULL;
  for (guint i = 0; i < 3; i++) {
    camera->gain[i] = CLAMP (gain / balance[i], 1 / MAX_GAIN, MAX_GAIN);
    /* Rounding in the file must not cost the bit-exact path. */
    if (fabs (camera->gain[i] - 1) < 1e-4)
      camera->gain[i] = 1;
  }
  return (image->width && image->height && cls_optics_init (&camera->optics, image)) ||
         cls_fail (error, CLS_ERROR_FILE, "a %s image cannot be %ux%u pixels and %g degrees wide",
             cls_projection_info (image->lens)->name, image->width, image->height, image->fov);
}

/* Whether a mask that is drawn on @owner takes something away from @other. */
static gboolean
hides (ClsMaskKind kind, const ClsImage *owner, const ClsImage *other)
{
  gboolean same_stack =
      owner == other || (owner->stack_group && owner->stack_group == other->stack_group);

  switch (kind) {
    case CLS_MASK_INCLUDE:
      return owner != other;
    case CLS_MASK_EXCLUDE_STACK:
      return same_stack;
    case CLS_MASK_INCLUDE_STACK:
      return !same_stack;
    case CLS_MASK_EXCLUDE_LENS:
      return owner == other || (owner->lens_group && owner->lens_group == other->lens_group);
    default:
      return owner == other;
  }
}

static void
add_mask (ClsRig *rig, const ClsProject *project, const ClsMask *mask)
{
  const ClsImage *owner = cls_project_image (project, mask->image);
  ClsRigMask added = {
      .includes = mask->kind == CLS_MASK_INCLUDE || mask->kind == CLS_MASK_INCLUDE_STACK};

  if (added.includes && owner->disabled)
    return;
  for (guint i = 0, camera = 0; i < project->images->len; i++) {
    const ClsImage *other = cls_project_image (project, i);

    if (other->disabled)
      continue;
    if (other == owner)
      added.owner = camera;
    if (hides (mask->kind, owner, other))
      added.hidden |= 1u << camera;
    camera++;
  }
  added.outline = cls_polygon_new (mask->points[0], mask->n_points);
  g_array_append_val (rig->masks, added);
}

ClsRig *
cls_rig_new_from_project (const ClsProject *project, GError **error)
{
  g_autoptr (ClsRig) rig = cls_rig_new ();
  const char *names[CLS_MAX_CAMERAS];
  guint n_names = 0;
  double exposure = output_exposure (project);

  for (guint i = 0; i < project->images->len; i++) {
    const ClsImage *image = cls_project_image (project, i);
    guint input = 0;

    while (input < n_names && g_strcmp0 (names[input], image->name) != 0)
      input++;
    if (input == CLS_MAX_CAMERAS) {
      cls_fail (error, CLS_ERROR_FILE, "a rig has at most %d cameras", CLS_MAX_CAMERAS);
      return NULL;
    }
    names[input] = image->name;
    n_names = MAX (n_names, input + 1);
    rig->inputs |= 1u << input;
    if (!image->disabled && !add_image (rig, image, input, exposure, error))
      return NULL;
  }
  if (rig->n_cameras == 0) {
    cls_fail (error, CLS_ERROR_FILE, "the project has no image that is switched on");
    return NULL;
  }
  for (guint i = 0; i < project->masks->len; i++)
    add_mask (rig, project, &g_array_index (project->masks, ClsMask, i));
  rig->panorama = project->panorama;
  return g_steal_pointer (&rig);
}

ClsCamera *
cls_rig_add_lens (ClsRig *rig, guint input, const ClsLens *lens, const ClsRotation *to_lens)
{
  ClsCamera *camera = &rig->cameras[rig->n_cameras++];

  *camera = (ClsCamera){
      CLS_CAMERA_POSED, input, {lens->width, lens->height}, .lens = *lens, .to_lens = *to_lens};
  rig->inputs |= 1u << input;
  return camera;
}
