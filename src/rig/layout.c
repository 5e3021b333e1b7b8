/* A rig, a view and the streams' sizes together: from output pixels to stream pixels. */
#include "base/error.h"
#include "rig/text.h"
#include "rig/view.h"

#include <math.h>

/* A pixel further out than this has no use, and no precision as a float. */
#define FAR_PIXELS 1e7
/* Codecs pad and crop by a few rows, which is not yet another shape. */
#define ASPECT_TOLERANCE 0.02
/* Of a chart that holds all directions. */
#define SPHERE_WIDTH 4
/* How much further a picture may reach than the scale in its middle suggests. */
#define LENS_SQUEEZE 1.2

typedef struct {
  ClsSize size;           /* that the camera's own pixels count in */
  double stretch[2];      /* stream pixels to one of those */
  double stretch_min;     /* for distances */
  double low[2], high[2]; /* its region, in output pixels; infinite where nothing bounds it */
} Fit;

struct ClsLayout {
  ClsCanvas canvas;
  ClsRig *rig;
  ClsView view;
  Fit fits[CLS_MAX_CAMERAS];
  char *warning;
};

static void
clear_layout (gpointer data)
{
  ClsLayout *layout = data;

  cls_rig_unref (layout->rig);
  g_free (layout->warning);
}

ClsLayout *
cls_layout_ref (ClsLayout *layout)
{
  return g_atomic_rc_box_acquire (layout);
}

void
cls_layout_unref (ClsLayout *layout)
{
  g_atomic_rc_box_release_full (layout, clear_layout);
}

const ClsCanvas *
cls_layout_canvas (const ClsLayout *layout)
{
  return &layout->canvas;
}

const char *
cls_layout_warning (const ClsLayout *layout)
{
  return layout->warning;
}

static gboolean
fit_region (Fit *fit, const ClsView *view, const char *region, guint input, GError **error)
{
  const double own[2] = {view->own.width, view->own.height};
  double box[4] = {0, 0, own[0], own[1]};

  if (region && region[0] &&
      (cls_text_numbers (region, " \t,<>", box, 4) != 4 || box[2] <= 0 || box[3] <= 0))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the region \"%s\" of sink_%u needs four numbers, \"x y width height\", with a width and a "
        "height above 0",
        region, input);

  for (guint i = 0; i < 2; i++) {
    double low = box[i], high = box[i] + box[i + 2];
    /* The canvas's own edge is no edge of a region, and must not draw the seams towards it. */
    gboolean open_low = low <= 0, open_high = high >= own[i];

    if (high <= 0 || low >= own[i])
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "the region \"%s\" of sink_%u lies outside the %ux%u canvas", region, input,
          view->own.width, view->own.height);
    if (i == 0 && view->wraps)
      open_low = open_high = open_low && open_high;
    fit->low[i] = open_low ? -INFINITY : (low - 0.5) * view->zoom + view->offset[i];
    fit->high[i] = open_high ? INFINITY : (high - 0.5) * view->zoom + view->offset[i];
  }
  return TRUE;
}

/* A camera may have been calibrated on its pixels as they are stored, or as they are shown. */
static gboolean
keeps_shape (const Fit *fit, double pixel_aspect)
{
  const double ratio = fit->stretch[0] / fit->stretch[1];

  return MIN (fabs (ratio - 1), fabs (ratio * pixel_aspect - 1)) <= ASPECT_TOLERANCE;
}

static void
fit_stream (ClsLayout *self, Fit *fit, const ClsCamera *camera, const ClsLayoutParams *params)
{
  ClsSize stream = params->streams[camera->input];

  fit->size = cls_camera_size (camera, stream);
  if (!stream.width || !stream.height)
    stream = fit->size;
  fit->stretch[0] = (double) stream.width / fit->size.width;
  fit->stretch[1] = (double) stream.height / fit->size.height;
  fit->stretch_min = MIN (fit->stretch[0], fit->stretch[1]);
  if (!self->warning && !keeps_shape (fit, params->pixel_aspects[camera->input]))
    self->warning =
        g_strdup_printf ("sink_%u is %ux%u, another shape than the %ux%u that it was calibrated "
                         "at; it is taken to be that whole picture, stretched",
            camera->input, stream.width, stream.height, fit->size.width, fit->size.height);
}

ClsLayout *
cls_layout_new (ClsRig *rig, const ClsLayoutParams *params, GError **error)
{
  g_autoptr (ClsLayout) self = g_atomic_rc_box_new0 (ClsLayout);

  self->rig = cls_rig_ref (rig);
  if (!cls_view_init (&self->view, rig, params, error))
    return NULL;
  self->canvas = (ClsCanvas){
      self->view.size.width, self->view.size.height, self->view.wraps, .n_cameras = rig->n_cameras};
  for (guint i = 0; i < rig->n_cameras; i++) {
    guint input = rig->cameras[i].input;

    self->canvas.inputs[i] = input;
    fit_stream (self, &self->fits[i], &rig->cameras[i], params);
    if (!fit_region (&self->fits[i], &self->view, params->regions[input], input, error))
      return NULL;
  }
  return g_steal_pointer (&self);
}

/* How far @ray is from what @mask keeps for its owner alone, in the pixels of @camera. The owner
 * keeps only what it sees, so no hole opens. */
static double
outside_inclusion (
    const ClsRig *rig, const ClsRigMask *mask, const ClsCamera *camera, const double ray[3])
{
  const ClsCamera *owner = &rig->cameras[mask->owner];
  double pixel[2], seen = cls_camera_project (owner, owner->size, ray, pixel);

  if (isnan (seen))
    return INFINITY;

  double distance = cls_polygon_distance (mask->outline, pixel, INFINITY);

  return MAX (distance, -seen) * camera->optics.scale / owner->optics.scale;
}

static double
apply_masks (
    const ClsRig *rig, guint index, const double ray[3], const double pixel[2], double inside)
{
  for (guint i = 0; i < rig->masks->len; i++) {
    const ClsRigMask *mask = &g_array_index (rig->masks, ClsRigMask, i);

    if (!(mask->hidden >> index & 1))
      continue;

    double distance = mask->includes ? outside_inclusion (rig, mask, &rig->cameras[index], ray)
                                     : cls_polygon_distance (mask->outline, pixel, inside);

    inside = MIN (distance, inside);
  }
  return inside;
}

/* How far the output pixel (x, y) is within the camera's region. */
static double
inside_region (const Fit *fit, double x, double y)
{
  double across = MIN (x - fit->low[0], fit->high[0] - x),
         down = MIN (y - fit->low[1], fit->high[1] - y);

  return MIN (across, down);
}

/* @point is a ray, or a place on the canvas for a camera that has a homography. */
static ClsMapped
map_point (const ClsLayout *self, guint index, const double point[3], double region)
{
  const Fit *fit = &self->fits[index];
  double pixel[2],
      inside = cls_camera_project (&self->rig->cameras[index], fit->size, point, pixel);

  if (!(fabs (pixel[0]) + fabs (pixel[1]) < FAR_PIXELS && inside > -FAR_PIXELS))
    return (ClsMapped){NAN, NAN, NAN};
  inside = apply_masks (self->rig, index, point, pixel, inside) * fit->stretch_min;
  return (ClsMapped){(float) ((pixel[0] + 0.5) * fit->stretch[0] - 0.5),
      (float) ((pixel[1] + 0.5) * fit->stretch[1] - 0.5), (float) MIN (inside, region)};
}

void
cls_layout_map (
    const ClsLayout *layout, guint camera, double x, double y, double step, guint n, ClsMapped *out)
{
  const ClsView *view = &layout->view;
  gboolean flat = layout->rig->cameras[camera].kind == CLS_CAMERA_HOMOGRAPHY;
  double plane[2] = {0, view->origin[1] + y * view->unit}, ray[3] = {0, 0, 1}, point[3];
  double turn_cos = cos (step * view->unit), turn_sin = sin (step * view->unit);

  for (guint i = 0; i < n; i++) {
    double at = x + i * step;

    if (flat) {
      point[0] = (at - view->offset[0]) / view->zoom;
      point[1] = (y - view->offset[1]) / view->zoom;
      point[2] = 1;
    } else {
      if (i > 0 && view->projection->turns) {
        /* Along a row, each ray is the last one turned about the vertical. */
        double right = ray[0] * turn_cos + ray[2] * turn_sin;

        ray[2] = ray[2] * turn_cos - ray[0] * turn_sin;
        ray[0] = right;
      } else {
        plane[0] = view->origin[0] + at * view->unit;
        view->projection->to_ray (view->shape, plane, ray);
      }
      cls_rotation_apply (&view->to_world, ray, point);
    }
    out[i] = map_point (layout, camera, point, inside_region (&layout->fits[camera], at, y));
  }
}

ClsChart
cls_layout_chart (const ClsLayout *layout, guint camera)
{
  const ClsRig *rig = layout->rig;
  const ClsCamera *own = &rig->cameras[camera];
  const Fit *fit = &layout->fits[camera];
  const double nudge = 1e-3;
  ClsChart chart = {0};
  double ahead[3], ray[3];

  for (guint i = 0; i < rig->n_cameras; i++)
    if (rig->cameras[i].kind == CLS_CAMERA_HOMOGRAPHY)
      return (ClsChart){TRUE, .size = {layout->view.own.width, layout->view.own.height}, 1};

  chart.to_world =
      cls_rotation_inverse (own->kind == CLS_CAMERA_IMAGE ? &own->optics.to_camera : &own->to_lens);
  cls_rotation_apply (&chart.to_world, (const double[]){0, 0, 1}, ahead);
  cls_rotation_apply (&chart.to_world, (const double[]){nudge, 0, 1}, ray);

  const ClsMapped middle = map_point (layout, camera, ahead, INFINITY),
                  beside = map_point (layout, camera, ray, INFINITY);
  const double to_corner = hypot (fmax (middle.x, fit->size.width * fit->stretch[0] - middle.x),
      fmax (middle.y, fit->size.height * fit->stretch[1] - middle.y) * fit->stretch[0] /
          fit->stretch[1]);

  chart.scale = fmax (hypotf (beside.x - middle.x, beside.y - middle.y) / nudge, 1);
  chart.size[0] = chart.size[1] = fmin (2 * LENS_SQUEEZE * to_corner / chart.scale, SPHERE_WIDTH);
  return chart;
}

ClsMapped
cls_layout_map_chart (
    const ClsLayout *layout, const ClsChart *chart, guint camera, double u, double v)
{
  const ClsView *view = &layout->view;
  ClsMapped mapped = {NAN, NAN, NAN};

  if (chart->is_canvas) {
    cls_layout_map (layout, camera, (u * chart->size[0] - 0.5) * view->zoom + view->offset[0],
        (v * chart->size[1] - 0.5) * view->zoom + view->offset[1], 0, 1, &mapped);
    return mapped;
  }

  /* Lambert's azimuthal projection. */
  const double x = (u - 0.5) * chart->size[0], y = (v - 0.5) * chart->size[1],
               lift = 1 - (x * x + y * y) / 4;
  double ray[3];

  if (lift <= 0)
    return mapped;
  cls_rotation_apply (
      &chart->to_world, (const double[]){x * sqrt (lift), y * sqrt (lift), 2 * lift - 1}, ray);
  return map_point (layout, camera, ray, INFINITY);
}

gboolean
cls_layout_photometry (const ClsLayout *layout, guint camera, double x, double y, float factors[3])
{
  const Fit *fit = &layout->fits[camera];
  double pixel[2] = {(x + 0.5) / fit->stretch[0] - 0.5, (y + 0.5) / fit->stretch[1] - 0.5};

  return cls_camera_photometry (&layout->rig->cameras[camera], pixel, factors);
}
