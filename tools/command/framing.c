#include "command/framing.h"

#include "base/error.h"
#include "command/say.h"
#include "rig/view.h"

#include <math.h>
#include <string.h>

static gboolean
rebuild (ClsFraming *self, GError **error)
{
  g_clear_pointer (&self->rig, cls_rig_unref);
  self->rig = cls_rig_new_from_project (self->project, error);
  return self->rig != NULL;
}

/* Moves the aim's angles into the poses of a project without translations. */
static void
turn_cameras (ClsFraming *self)
{
  ClsLayoutParams *params = &self->params;
  ClsRotation aim = cls_rotation_from_angles (params->yaw, params->pitch, params->roll);
  ClsRotation back = cls_rotation_inverse (&aim);
  for (guint i = 0; i < self->project->images->len; i++) {
    ClsImage *image = cls_project_image (self->project, i);
    ClsRotation pose = cls_rotation_from_angles (image->yaw, image->pitch, image->roll);
    ClsRotation turned = cls_rotation_multiply (&back, &pose);
    cls_rotation_to_angles (&turned, &image->yaw, &image->pitch, &image->roll);
  }
  params->yaw = params->pitch = params->roll = 0;
}

/* The side of a canvas, centred on the axis, that holds @length pixels from @edge on. */
static guint
span (double edge, guint length, int *from, int *to)
{
  long twice = lround (2 * edge), side = MAX (labs (twice), labs (twice + 2L * length));
  *from = (int) ((side + twice) / 2);
  *to = *from + (int) length;
  return (guint) side;
}

/* Makes the project's panorama show @rect of the present view, or all of it for NULL. */
static gboolean
keep (ClsFraming *self, const ClsCropRect *rect, GError **error)
{
  ClsPanorama *panorama = &self->project->panorama;
  ClsView view;
  if (!cls_view_init (&view, self->rig, &self->params, error))
    return FALSE;
  ClsCropRect part = rect ? *rect : (ClsCropRect){0, 0, view.size.width, view.size.height};
  if (part.x + part.width > view.size.width || part.y + part.height > view.size.height)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "--crop %u,%u,%u,%u reaches outside the panorama, which is %ux%u.", part.x, part.y,
        part.width, part.height, view.size.width, view.size.height);

  ClsCrop *crop = &panorama->crop;
  panorama->width =
      span (view.origin[0] / view.unit + part.x - 0.5, part.width, &crop->left, &crop->right);
  panorama->height =
      span (view.origin[1] / view.unit + part.y - 0.5, part.height, &crop->top, &crop->bottom);
  double edge[2] = {panorama->width * view.unit / 2, 0}, ray[3];
  view.projection->to_ray (view.shape, edge, ray);
  panorama->fov =
      fmin (2 * CLS_DEGREES (view.projection->turns ? edge[0] : atan2 (ray[0], ray[2])), 360);
  panorama->projection = self->params.projection ? self->params.projection : panorama->projection;
  self->params.projection = CLS_PROJECTION_AUTO;
  self->params.fov = 0;
  return rebuild (self, error);
}

/* Takes the crop away. A panorama that goes around gets the whole turn, so that cameras which the
 * aim has moved off it are found. */
static gboolean
open_up (ClsFraming *self, GError **error)
{
  ClsPanorama *panorama = &self->project->panorama;
  double turn = 4 * round (panorama->width * 90 / panorama->fov);
  panorama->crop = (ClsCrop){0};
  if (cls_projection_info (panorama->projection)->turns && panorama->fov < 360 &&
      turn <= CLS_MAX_SIDE) {
    panorama->fov = 360;
    panorama->width = (guint) turn;
    panorama->height = MAX (panorama->height, panorama->width / 2);
  }
  return rebuild (self, error);
}

static gboolean
find_crop (ClsFraming *self, ClsCropMode mode, GError **error)
{
  /* A field of view that the user gave bounds the search. */
  gboolean bounded = self->params.fov != 0;
  if (!keep (self, NULL, error) || (!bounded && !open_up (self, error)))
    return FALSE;
  ClsCropRect rect;
  g_autoptr (ClsLayout) layout = cls_layout_new (self->rig, &self->params, error);
  return layout && cls_crop_find (layout, mode, &rect, error) && keep (self, &rect, error);
}

/* A project lists its cameras by name, and takes them by position. */
static void
check_order (const ClsProject *project, const ClsOptions *options)
{
  for (guint i = 0; project->images->len == options->n_inputs && i < options->n_inputs; i++) {
    g_autofree char *given = g_path_get_basename (options->inputs[i]);
    g_autofree char *frame = g_strdup_printf ("-%s.jpg", given);
    guint place = i, matches = 0;
    for (guint j = 0; j < options->n_inputs; j++) {
      g_autofree char *name = g_path_get_basename (cls_project_image (project, j)->name);
      if (g_str_equal (name, given) || g_str_has_suffix (name, frame)) {
        place = j;
        matches++;
      }
    }
    if (matches == 1 && place != i) {
      cls_warn ("%s is camera %u here, but camera %u in %s. Name the cameras in the rig's order.",
          options->inputs[i], i, place, options->rig);
      return;
    }
  }
}

static gboolean
load (ClsFraming *self, const ClsOptions *options, GError **error)
{
  self->rig = cls_rig_load (options->rig, error);
  if (!self->rig)
    return FALSE;
  guint n = g_bit_storage (cls_rig_inputs (self->rig));
  if (n != options->n_inputs) {
    cls_fail (error, CLS_ERROR_SETTINGS, "the rig %s takes %u input%s, and %u %s given.",
        options->rig, n, n == 1 ? "" : "s", options->n_inputs,
        options->n_inputs == 1 ? "is" : "are");
    return FALSE;
  }

  g_autoptr (ClsProject) project = cls_project_load (options->rig, NULL);
  if (project)
    check_order (project, options);
  if (options->crop == CLS_CROP_UNSET)
    return TRUE;
  self->project = g_steal_pointer (&project);
  if (!self->project)
    cls_fail (error, CLS_ERROR_SETTINGS,
        "--crop needs a Hugin or PTGui project, which %s is not. Frame the picture with --fov, "
        "--yaw, --pitch and --size.",
        options->rig);
  return self->project != NULL;
}

gboolean
cls_framing_init (ClsFraming *self, ClsProject *project, const ClsCameras *cameras,
    const ClsOptions *options, GError **error)
{
  ClsLayoutParams *params = &self->params;
  self->project = project;
  *params = options->aim;
  for (guint i = 0; i < cameras->n; i++)
    params->streams[i] = cameras->all[i].size;

  gboolean turned = params->yaw != 0 || params->pitch != 0 || params->roll != 0;
  gboolean reshaped = params->projection || params->fov != 0;
  if (project && turned)
    turn_cameras (self);
  if (project ? !rebuild (self, error) : !load (self, options, error))
    return FALSE;

  /* A calibration has found its own crop. */
  gboolean done = TRUE;
  if (options->crop == CLS_CROP_GIVEN)
    done = keep (self, &options->crop_rect, error);
  else if (options->crop == CLS_CROP_FOUND && (!project || turned || reshaped))
    done = find_crop (self, options->crop_mode, error);
  else if (project && reshaped)
    done = keep (self, NULL, error);

  g_autoptr (ClsLayout) layout = done ? cls_layout_new (self->rig, params, error) : NULL;
  return layout && cls_rig_canvas_size (self->rig, params, &self->size, error);
}

void
cls_framing_clear (ClsFraming *self)
{
  g_clear_pointer (&self->rig, cls_rig_unref);
  g_clear_pointer (&self->project, cls_project_free);
}

gboolean
cls_framing_is_sphere (const ClsFraming *self, ClsSize size)
{
  ClsLayoutParams params = self->params;
  ClsView view;
  params.output = size;
  if (!cls_view_init (&view, self->rig, &params, NULL) || !view.wraps ||
      view.projection != cls_projection_info (CLS_PROJECTION_EQUIRECTANGULAR))
    return FALSE;
  double top = view.origin[1], bottom = top + (size.height - 1) * view.unit;
  return fabs (top + G_PI_2) < 2 * view.unit && fabs (bottom - G_PI_2) < 2 * view.unit;
}
