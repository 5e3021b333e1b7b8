/* People tilt cameras up and down, but seldom roll them: so down is the direction that stands most
 * nearly at right angles to the rows of all pictures. */
#include "calibrate/level.h"

#include "calibrate/geometry.h"
#include "calibrate/horizon.h"

#include <math.h>
#include <string.h>

/* The lenses' axes count as level too, with this weight. Between cameras that are less than
 * MIN_FAN degrees apart a little roll would pass for a steep tilt, so there the weight rises. */
#define AXIS_WEIGHT 0.008
#define MIN_FAN 25
/* The cost of taking a camera to lie on its side although no tag says so. */
#define SIDEWAYS_COST 0.03
/* Degrees. Cameras that fan out further than this up and down are a row that lies on its side. */
#define MAX_UPRIGHT_FAN 125

/* In the world, and as a player shows the picture. */
typedef struct {
  double right[3], down[3], ahead[3];
} Axes;

static Axes
axes_of (const ClsModelCamera *camera, guint quarter_turns)
{
  double angle = CLS_RADIANS (camera->input->rotation + 90.0 * quarter_turns);
  Axes axes;

  cls_rotation_apply (&camera->pose, (double[3]){cos (angle), -sin (angle), 0}, axes.right);
  cls_rotation_apply (&camera->pose, (double[3]){sin (angle), cos (angle), 0}, axes.down);
  cls_cross (axes.right, axes.down, axes.ahead);
  return axes;
}

static double
axis_weight (const ClsRigModel *model)
{
  double fan = 1;

  for (guint a = 0; a < model->n_cameras; a++) {
    for (guint b = 0; b < a; b++) {
      Axes one = axes_of (&model->cameras[a], 0), other = axes_of (&model->cameras[b], 0);

      fan = fmax (fan, CLS_DEGREES (acos (fabs (cls_dot (one.ahead, other.ahead)))));
    }
  }
  return MIN (AXIS_WEIGHT * (1 + pow (MIN_FAN / fan, 4)), 1);
}

/* Finds @down from a rough one, which tells the cameras that lie on their side. Returns a cost. */
static double
fit_down (const ClsRigModel *model, const double rough[3], guint quarter_turns, double down[3])
{
  ClsRotation scatter = {0};
  double cost = 0, weight = axis_weight (model), product[3];

  for (guint c = 0; c < model->n_cameras; c++) {
    Axes axes = axes_of (&model->cameras[c], quarter_turns);
    gboolean sideways =
        fabs (cls_dot (axes.right, rough)) > fabs (cls_dot (axes.down, rough)) + 0.5;
    const double *row = sideways ? axes.down : axes.right;

    cost += sideways ? SIDEWAYS_COST : 0;
    for (guint i = 0; i < 9; i++)
      scatter.m[i / 3][i % 3] +=
          row[i / 3] * row[i % 3] + weight * axes.ahead[i / 3] * axes.ahead[i % 3];
  }
  cls_least_direction (&scatter, rough, down);
  cls_rotation_apply (&scatter, down, product);
  return cost + cls_dot (down, product);
}

static void
find_down (const ClsRigModel *model, guint quarter_turns, double down[3])
{
  Axes first = axes_of (&model->cameras[0], quarter_turns);
  double least = fit_down (model, first.down, quarter_turns, down);

  for (guint c = 1; c < model->n_cameras; c++) {
    Axes axes = axes_of (&model->cameras[c], quarter_turns);
    double other[3], cost = fit_down (model, axes.down, quarter_turns, other);

    if (cost < least - SIDEWAYS_COST / 4) {
      least = cost;
      memcpy (down, other, sizeof other);
    }
  }
}

static gboolean
fans_out_upright (const ClsRigModel *model)
{
  Axes first = axes_of (&model->cameras[0], 0);
  double lowest = 0, highest = 0;

  for (guint c = 1; c < model->n_cameras; c++) {
    Axes axes = axes_of (&model->cameras[c], 0);
    double angle = atan2 (cls_dot (axes.ahead, first.down), cls_dot (axes.ahead, first.ahead));

    if (fabs (cls_dot (axes.ahead, first.right)) > 0.5)
      return FALSE;
    lowest = MIN (lowest, angle);
    highest = MAX (highest, angle);
  }
  return !model->back_to_back && CLS_DEGREES (highest - lowest) > MAX_UPRIGHT_FAN;
}

/* How much brighter the camera's picture is towards the world's @direction. */
static double
brightening (const ClsModelCamera *camera, const double direction[3])
{
  const ClsPicture *picture = camera->pictures;
  ClsRotation to_camera = cls_rotation_inverse (&camera->pose);
  double towards[3], sum = 0;

  cls_rotation_apply (&to_camera, direction, towards);
  for (guint y = 0; y < picture->height; y++) {
    for (guint x = 0; x < picture->width; x++) {
      sum += picture->pixels[(gsize) y * picture->width + x] *
             (((x + 0.5) / picture->width - 0.5) * towards[0] +
                 ((y + 0.5) / picture->height - 0.5) * towards[1]);
    }
  }
  return sum / picture->width / picture->height;
}

/* Most cameras are the right way up. Where they tie, or all lie on their side, the brighter half
 * is taken for the sky, and the result is FALSE. */
static gboolean
settle_sign (const ClsRigModel *model, double down[3])
{
  double votes = 0, brighter_below = 0;

  for (guint c = 0; c < model->n_cameras; c++) {
    Axes axes = axes_of (&model->cameras[c], 0);

    votes += round (cls_dot (axes.down, down));
  }
  for (guint c = 0; c < model->n_cameras && votes == 0; c++)
    brighter_below += brightening (&model->cameras[c], down);
  for (guint i = 0; i < 3 && (votes < 0 || brighter_below > 0); i++)
    down[i] = -down[i];
  return votes != 0;
}

/* Makes @down the world's own, and keeps the first camera ahead. */
static void
stand_on (ClsRigModel *model, const double down[3])
{
  Axes first = axes_of (&model->cameras[0], 0);
  ClsRotation basis =
      cls_basis (down, fabs (cls_dot (down, first.ahead)) < 0.99 ? first.ahead : first.down);
  ClsRotation turn;

  for (guint i = 0; i < 3; i++)
    memcpy (turn.m[i], basis.m[(i + 2) % 3], sizeof turn.m[i]);
  cls_model_turn (model, &turn);
}

void
cls_level (ClsRigModel *model, GPtrArray *warnings)
{
  double down[3];

  find_down (model, fans_out_upright (model) ? 1 : 0, down);

  gboolean sure = settle_sign (model, down);
  stand_on (model, down);
  if (model->back_to_back && cls_horizon_find (model, down)) {
    stand_on (model, down);
  } else if (!sure) {
    g_ptr_array_add (warnings,
        g_strdup ("the cameras do not show which way is up, so the brighter side "
                  "was taken for the sky. If the picture stands on its head, add --roll 180"));
  }
}
