#include "calibrate/adjust.h"

#include "calibrate/match.h"

#include <cminpack.h>
#include <math.h>
#include <string.h>

/* Parallax and moving things are not noise that averages out, so however many matches there are,
 * they weigh against the priors as this many independent ones for each camera. */
#define EVIDENCE_A_CAMERA 12
/* Units. Below this, errors tell nothing more. */
#define NOISE_FLOOR 0.15
#define ROUNDS 3
#define EVALUATIONS_A_ROUND 15
#define DERIVATIVE_STEP 1e-6

/* The unknowns are changes, each scaled so that 0.001 moves a pixel by about a unit. */
typedef enum { YAW, PITCH, ROLL, FOCAL, A, B, C, D, E, N_UNKNOWNS } Unknown;
enum {
  PRIOR_FOCAL,
  PRIOR_HINT,
  PRIOR_A,
  PRIOR_B,
  PRIOR_C,
  PRIOR_D,
  PRIOR_E,
  PRIOR_POSE,
  N_PRIORS = PRIOR_POSE + 3
};

typedef struct {
  const ClsRigModel *start;
  const GArray *matches;
  int n_unknowns;
  int column[CLS_MAX_CAMERAS][N_UNKNOWNS]; /* -1 for what is held */
  double lens_share[CLS_MAX_CAMERAS];      /* so that a shared lens's priors count once */
  double noise, weight;
  gboolean robust;
} Problem;

/* What lenses of a kind are like. Spreads are standard deviations: of the focal length's logarithm,
 * of Hugin's b, and of the centre in spans. */
typedef struct {
  double fov, focal_spread;
  double barrel, barrel_spread;
  double centre_spread;
} Usual;

static const Usual *
usual_for (const ClsModelCamera *camera)
{
  /* Ordinary lenses are corrected, or bulge; round fisheyes tend to squeeze their rim. */
  static const Usual rectilinear = {68, 0.4, -0.01, 0.01, 0.02};
  static const Usual full_frame = {130, 0.25, 0, 0.02, 0.02};
  static const Usual circular = {190, 0.15, -0.04, 0.02, 0.004};

  if (camera->image.lens != CLS_PROJECTION_FISHEYE)
    return &rectilinear;
  return camera->radius > 0 ? &circular : &full_frame;
}

static double
evidence (const ClsRigModel *model, const GArray *matches)
{
  return MIN (matches->len, EVIDENCE_A_CAMERA * model->n_cameras);
}

static gboolean
is_free (Unknown unknown, guint camera, ClsFreedom freedom)
{
  static const ClsFreedom needs[N_UNKNOWNS] = {[A] = CLS_FREE_WAVE,
      [B] = CLS_FREE_BARREL,
      [C] = CLS_FREE_WAVE,
      [D] = CLS_FREE_CENTRE,
      [E] = CLS_FREE_CENTRE};

  return unknown <= ROLL ? camera > 0 : (needs[unknown] & ~freedom) == 0;
}

static void
number_unknowns (Problem *problem, ClsFreedom freedom)
{
  const ClsRigModel *model = problem->start;

  for (guint i = 0; i < model->n_cameras; i++) {
    guint first = i, sharing = 0;

    for (guint j = 0; j < model->n_cameras; j++) {
      if (model->cameras[j].lens == model->cameras[i].lens) {
        first = MIN (first, j);
        sharing++;
      }
    }
    problem->lens_share[i] = 1 / sqrt (sharing);
    for (Unknown u = 0; u < N_UNKNOWNS; u++) {
      if (!is_free (u, i, freedom))
        problem->column[i][u] = -1;
      else if (u >= FOCAL && u <= C && first < i)
        problem->column[i][u] = problem->column[first][u];
      else
        problem->column[i][u] = problem->n_unknowns++;
    }
  }
}

static ClsModelCamera
moved_camera (const Problem *problem, const double *x, guint index)
{
  ClsModelCamera camera = problem->start->cameras[index];
  double change[N_UNKNOWNS];

  for (Unknown u = 0; u < N_UNKNOWNS; u++)
    change[u] = problem->column[index][u] < 0 ? 0 : x[problem->column[index][u]];

  ClsRotation turn = cls_rotation_from_angles (
      CLS_DEGREES (change[YAW]), CLS_DEGREES (change[PITCH]), CLS_DEGREES (change[ROLL]));
  camera.pose = cls_rotation_multiply (&camera.pose, &turn);
  cls_model_camera_set_focal (
      &camera, cls_model_camera_focal (&camera) * exp (CLAMP (change[FOCAL], -1, 1)));
  camera.image.a += change[A];
  camera.image.b += change[B];
  camera.image.c += change[C];
  camera.image.d += change[D] * camera.span;
  camera.image.e += change[E] * camera.span;
  return camera;
}

/* Like @x near 0, but its square grows only as a logarithm: the factor that makes it so. */
static double
soften (double x_squared)
{
  return x_squared > 1e-9 ? sqrt (log1p (x_squared) / x_squared) : 1;
}

/* A prior that is probably right, but gives way to clear evidence. */
static double
lenient (double deviations)
{
  return deviations * soften (deviations * deviations / 4);
}

static void
focal_priors (const ClsModelCamera *camera, double *priors)
{
  const Usual *usual = usual_for (camera);
  double focal = cls_model_camera_focal (camera);

  priors[PRIOR_FOCAL] =
      lenient (log (focal / cls_model_camera_focal_for (camera, camera->span, usual->fov)) /
               usual->focal_spread);

  /* EXIF is either close or plain wrong, so its pull fades with distance. */
  double hint = camera->input->fov_hint;
  priors[PRIOR_HINT] = 0;
  if (hint > 1 && hint < 170 && camera->radius == 0) {
    double miss =
        log (focal / cls_model_camera_focal_for (camera, camera->image.width, hint)) / 0.05;

    priors[PRIOR_HINT] = miss * soften (miss * miss);
  }
}

double
cls_focal_surprise (const ClsModelCamera *camera)
{
  double priors[N_PRIORS];

  focal_priors (camera, priors);
  return pow (priors[PRIOR_FOCAL], 2) + pow (priors[PRIOR_HINT], 2);
}

/* Each in standard deviations. On a single row, distortion can stand in for almost any focal
 * length, so it is held near 0 until the matches demand it. */
static void
camera_priors (const Problem *problem, const ClsModelCamera *camera, guint index, double *priors)
{
  const ClsImage *image = &camera->image;
  const Usual *usual = usual_for (camera);
  double centre_spread = camera->span * usual->centre_spread;

  memset (priors, 0, N_PRIORS * sizeof *priors);
  focal_priors (camera, priors);
  priors[PRIOR_A] = image->a / 0.01;
  priors[PRIOR_B] = (image->b - usual->barrel) / usual->barrel_spread;
  /* Lenses back to back meet only at their rims, and a b that fits those exactly bends the middle.
   */
  if (!problem->start->back_to_back)
    priors[PRIOR_B] = lenient (priors[PRIOR_B]);
  priors[PRIOR_C] = image->c / 0.02;
  for (guint i = PRIOR_FOCAL; i <= PRIOR_C; i++)
    priors[i] *= problem->lens_share[index];

  priors[PRIOR_D] = (image->d + (image->width - 1) / 2.0 - camera->centre[0]) / centre_spread;
  priors[PRIOR_E] = (image->e + (image->height - 1) / 2.0 - camera->centre[1]) / centre_spread;

  if (problem->start->back_to_back && index == 1) {
    ClsRotation back = cls_rotation_inverse (&problem->start->second_pose);
    ClsRotation off = cls_rotation_multiply (&back, &camera->pose);

    for (guint i = 0; i < 3; i++)
      priors[PRIOR_POSE + i] = off.m[(i + 1) % 3][i] / CLS_RADIANS (2);
  }
}

/* Rewrites the rows that depend on the cameras whose bits are in @changed. */
static void
evaluate (const Problem *problem, const double *x, guint32 changed, double *rows)
{
  const GArray *matches = problem->matches;
  ClsOptics optics[CLS_MAX_CAMERAS];

  for (guint i = 0; i < problem->start->n_cameras; i++) {
    ClsModelCamera camera = moved_camera (problem, x, i);

    optics[i] = cls_model_camera_optics (&camera);
    camera_priors (problem, &camera, i, rows + (gsize) 2 * matches->len + (gsize) i * N_PRIORS);
  }
  for (gsize i = 0; i < matches->len; i++) {
    const ClsMatch *match = cls_match_at (matches, i);
    double *row = rows + 2 * i;

    if (!(changed & (1U << match->camera[0] | 1U << match->camera[1])))
      continue;
    cls_match_residual (match, problem->start, optics, i & 1, row);

    double factor = problem->weight / problem->noise;
    if (problem->robust)
      factor *= soften ((row[0] * row[0] + row[1] * row[1]) / pow (2 * problem->noise, 2));
    row[0] *= factor;
    row[1] *= factor;
  }
}

static guint32
cameras_of_column (const Problem *problem, int column)
{
  guint32 cameras = 0;

  for (guint i = 0; i < problem->start->n_cameras; i++) {
    for (Unknown u = 0; u < N_UNKNOWNS; u++)
      cameras |= (guint32) (problem->column[i][u] == column) << i;
  }
  return cameras;
}

static int
minpack_callback (void *data, int m, int n, const double *x, double *rows, double *jacobian,
    int stride, int wanted)
{
  const Problem *problem = data;
  double nudged[CLS_MAX_CAMERAS * N_UNKNOWNS];

  if (wanted == 1) {
    evaluate (problem, x, G_MAXUINT32, rows);
    return 0;
  }
  memcpy (nudged, x, n * sizeof *x);
  for (int j = 0; j < n; j++) {
    double *column = jacobian + (gsize) j * stride;

    memcpy (column, rows, m * sizeof *rows);
    nudged[j] += DERIVATIVE_STEP;
    evaluate (problem, nudged, cameras_of_column (problem, j), column);
    nudged[j] = x[j];
    for (int i = 0; i < m; i++)
      column[i] = (column[i] - rows[i]) / DERIVATIVE_STEP;
  }
  return 0;
}

static void
minimise (Problem *problem, ClsRigModel *model)
{
  gsize n = problem->n_unknowns, m = 2 * problem->matches->len + N_PRIORS * model->n_cameras + n;
  g_autofree double *rows = g_new0 (double, 2 * m);
  g_autofree double *jacobian = g_new0 (double, m *n);
  double x[CLS_MAX_CAMERAS * N_UNKNOWNS] = {0}, work[5][G_N_ELEMENTS (x)];
  int pivots[G_N_ELEMENTS (x)], n_evaluations, n_jacobians;

  for (gsize i = 0; i < n; i++)
    work[0][i] = 1;
  lmder (minpack_callback, problem, (int) m, (int) n, x, rows, jacobian, (int) m, 1e-4, 1e-6, 0,
      EVALUATIONS_A_ROUND, work[0], 2, 0.5, 0, &n_evaluations, &n_jacobians, pivots, work[1],
      work[2], work[3], work[4], rows + m);
  for (guint i = 0; i < model->n_cameras; i++)
    model->cameras[i] = moved_camera (problem, x, i);
}

static double
cost_of (const Problem *problem, const ClsRigModel *model)
{
  const GArray *matches = problem->matches;
  ClsOptics optics[CLS_MAX_CAMERAS];
  double errors = 0, surprise = 0;

  cls_model_optics (model, optics);
  for (guint i = 0; i < matches->len; i++)
    errors +=
        log (hypot (cls_match_error (cls_match_at (matches, i), model, optics), 2 * NOISE_FLOOR));
  for (guint i = 0; i < model->n_cameras; i++) {
    double priors[N_PRIORS];

    camera_priors (problem, &model->cameras[i], i, priors);
    for (guint j = 0; j < N_PRIORS; j++)
      surprise += priors[j] * priors[j];
  }
  return errors / matches->len + surprise / (4 * evidence (model, matches));
}

double
cls_adjust (ClsRigModel *model, const GArray *matches, ClsFreedom freedom)
{
  Problem problem = {.start = model,
      .matches = matches,
      .noise = INFINITY,
      .robust = !(freedom & CLS_NO_OUTLIERS)};

  if (matches->len == 0)
    return INFINITY;
  problem.weight = sqrt (evidence (model, matches) / matches->len);
  number_unknowns (&problem, freedom);

  /* The noise decides what is an outlier and how hard the priors hold, and it falls with the fit.
   */
  for (guint round = 0; round < ROUNDS; round++) {
    double noise = MAX (cls_matches_median_error (matches, model), NOISE_FLOOR);

    if (noise > 0.8 * problem.noise)
      break;
    problem.noise = noise;
    minimise (&problem, model);
  }

  double cost = cost_of (&problem, model);
  g_debug ("%u matches, %d unknowns: %s of %.1f degrees, b %.4f, noise %.2f, cost %.3f",
      matches->len, problem.n_unknowns, cls_projection_info (model->cameras[0].image.lens)->name,
      model->cameras[0].image.fov, model->cameras[0].image.b, problem.noise, cost);
  return cost;
}
