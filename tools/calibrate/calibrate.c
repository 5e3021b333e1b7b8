#include "calibrate/calibrate.h"

#include "base/error.h"
#include "base/parallel.h"
#include "calibrate/circle.h"
#include "calibrate/result.h"
#include "calibrate/solve.h"

#include <math.h>

#define MIN_SIDE 64
#define MAX_ASPECT 8
#define SAME_CIRCLE 0.04
/* Time and memory go by the working pictures: their pixels, of each and of all, and their count. */
#define PIXELS_A_PICTURE 1.2e6
#define PIXELS 10e6
#define PICTURES 16

typedef struct {
  ClsRigModel model;
  ClsPicture pictures[CLS_MAX_CAMERAS][CLS_MAX_MOMENTS];
  guint n_given; /* moments that every input has */
} Work;

static void
work_free (Work *work)
{
  for (guint i = 0; i < CLS_MAX_CAMERAS * CLS_MAX_MOMENTS; i++)
    cls_picture_clear (&work->pictures[i / CLS_MAX_MOMENTS][i % CLS_MAX_MOMENTS]);
  g_free (work);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Work, work_free)

void
cls_calibration_free (ClsCalibration *calibration)
{
  g_clear_pointer (&calibration->project, cls_project_free);
  g_free (calibration->summary);
  g_ptr_array_unref (calibration->warnings);
  g_free (calibration);
}

static gboolean
check_inputs (const ClsCalibrateInput *inputs, guint n, ClsLensType lens_type, GError **error)
{
  if (n > CLS_MAX_CAMERAS)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "%u cameras are more than the %u that a rig can have", n, CLS_MAX_CAMERAS);
  if (lens_type == CLS_LENS_TYPE_DUAL_FISHEYE && n > 2)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "a dual fisheye is one file with both circles, or two with one each, not %u. For more "
        "lenses, use --lens-type fisheye",
        n);
  if (n == 0)
    return cls_fail (error, CLS_ERROR_SETTINGS, "there are no pictures to calibrate by");

  for (const ClsCalibrateInput *input = inputs; input < inputs + n; input++) {
    guint shorter = MIN (input->width, input->height), longer = MAX (input->width, input->height);

    if (input->n_moments == 0)
      return cls_fail (error, CLS_ERROR_SETTINGS, "%s has no picture to calibrate by", input->name);
    if (shorter < MIN_SIDE || longer > CLS_MAX_SIDE || longer > MAX_ASPECT * shorter)
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "%s is %ux%u. Calibration needs %u to %u pixels a side, and one side at most %u times "
          "the other",
          input->name, input->width, input->height, MIN_SIDE, CLS_MAX_SIDE, MAX_ASPECT);
  }
  return TRUE;
}

static void
add_camera (Work *work, const ClsCalibrateInput *input, ClsCropRect part)
{
  guint index = work->model.n_cameras++;
  ClsModelCamera *camera = &work->model.cameras[index];

  *camera = (ClsModelCamera){
      .image = CLS_IMAGE_INIT,
      .pose = cls_rotation_from_angles (0, 0, 0),
      .input = input,
      .part = part,
      .pictures = work->pictures[index],
      .centre = {part.x + (part.width - 1) / 2.0, part.y + (part.height - 1) / 2.0},
      .span = MAX (part.width, part.height),
      .unit = MAX (sqrt ((double) part.width * part.height) / 1000, 0.5),
  };
  camera->image.width = input->width;
  camera->image.height = input->height;
  work->n_given = MIN (work->n_given, input->n_moments);
}

/* A single input is a frame with a circle in each half. */
static void
add_cameras (Work *work, const ClsCalibrateInput *inputs, guint n_inputs)
{
  work->n_given = CLS_MAX_MOMENTS;
  for (guint i = 0; i < MAX (n_inputs, 2); i++) {
    const ClsCalibrateInput *input = &inputs[n_inputs > 1 ? i : 0];
    ClsCropRect part = {0, 0, input->width, input->height};

    if (n_inputs == 1 && part.width >= part.height) {
      part.width /= 2;
      part.x = i * part.width;
    } else if (n_inputs == 1) {
      part.height /= 2;
      part.y = i * part.height;
    }
    add_camera (work, input, part);
  }
  /* Two at the least, or cameras that move would go unnoticed. */
  work->model.n_moments = MIN (work->n_given, MAX (PICTURES / work->model.n_cameras, 2));
}

static void
reduce_picture (guint index, gpointer data)
{
  Work *work = data;
  const ClsRigModel *model = &work->model;
  guint moment = index % model->n_moments, camera = index / model->n_moments;
  guint given = (2 * moment + 1) * work->n_given / (2 * model->n_moments);

  cls_picture_init (&work->pictures[camera][moment], model->cameras[camera].input, given,
      &model->cameras[camera].part,
      MIN (PIXELS / model->n_cameras / model->n_moments, PIXELS_A_PICTURE));
}

/* Returns how many cameras have one. */
static guint
find_circles (ClsRigModel *model)
{
  guint n = 0;

  for (guint i = 0; i < model->n_cameras; i++) {
    double centre[2], radius;

    if (cls_circle_find (&model->cameras[i], model->n_moments, centre, &radius)) {
      cls_model_camera_set_circle (&model->cameras[i], centre, radius);
      n++;
    }
  }

  /* Lenses of one make differ less than their dim rims can be measured. */
  for (guint i = 1; i < model->n_cameras; i++) {
    ClsModelCamera *camera = &model->cameras[i];

    if (camera->radius > 0 && fabs (camera->span / model->cameras[0].span - 1) < SAME_CIRCLE)
      camera->span = model->cameras[0].span;
  }
  return n;
}

static GArray *
solve_as_sphere (ClsRigModel *model, GError **error)
{
  for (guint i = 0; i < 2; i++) {
    ClsModelCamera *camera = &model->cameras[i];

    if (camera->radius == 0)
      cls_model_camera_set_circle (
          camera, camera->centre, MIN (camera->part.width, camera->part.height) / 2.0);
  }
  if (model->cameras[0].part.width == model->cameras[1].part.width)
    model->cameras[0].span = model->cameras[1].span =
        (model->cameras[0].span + model->cameras[1].span) / 2;
  return cls_solve_sphere (model, error);
}

static GArray *
solve (ClsRigModel *model, ClsLensType lens_type, GPtrArray *warnings, GError **error)
{
  gboolean one_input = model->cameras[0].input == model->cameras[1].input;
  ClsRigModel round = *model;
  guint n_circles = lens_type == CLS_LENS_TYPE_RECTILINEAR ? 0 : find_circles (&round);

  /* One lens's dark corners may be the night, but not those of most. */
  if (2 * n_circles > model->n_cameras || lens_type == CLS_LENS_TYPE_DUAL_FISHEYE)
    *model = round;
  else
    n_circles = 0;

  if (lens_type == CLS_LENS_TYPE_DUAL_FISHEYE || (one_input && n_circles == 2))
    return solve_as_sphere (model, error);
  if (one_input) {
    cls_fail (error, CLS_ERROR_SETTINGS,
        "%s is only one camera. Give two or more, or --lens-type dual-fisheye if it holds both "
        "circles of a 360-degree camera",
        model->cameras[0].input->name);
    return NULL;
  }

  if (n_circles == 2 && model->n_cameras == 2 && lens_type == CLS_LENS_TYPE_AUTO) {
    GArray *matches = solve_as_sphere (&round, NULL);

    if (matches) {
      *model = round;
      return matches;
    }
  }
  return cls_solve_mosaic (
      model, n_circles > 0 ? CLS_LENS_TYPE_FISHEYE : lens_type, warnings, error);
}

ClsCalibration *
cls_calibrate (const ClsCalibrateInput *inputs, guint n_inputs, const ClsCalibrateParams *params,
    GError **error)
{
  if (!check_inputs (inputs, n_inputs, params->lens_type, error))
    return NULL;

  g_autoptr (Work) work = g_new0 (Work, 1);
  g_autoptr (ClsCalibration) result = g_new0 (ClsCalibration, 1);

  result->warnings = g_ptr_array_new_with_free_func (g_free);
  add_cameras (work, inputs, n_inputs);
  cls_parallel_for (work->model.n_cameras * work->model.n_moments, reduce_picture, work);

  g_autoptr (GArray) matches = solve (&work->model, params->lens_type, result->warnings, error);
  if (!matches || !cls_result_fill (result, &work->model, matches, params->crop, error))
    return NULL;
  return g_steal_pointer (&result);
}
