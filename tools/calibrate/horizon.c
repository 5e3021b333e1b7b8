#include "calibrate/horizon.h"

#include "base/parallel.h"
#include "calibrate/geometry.h"

#include <math.h>
#include <string.h>

/* The sphere is sampled on an equirectangular grid. */
#define COLUMNS 1080
#define ROWS 540
#define SECTORS 72
/* Degrees. */
#define SKYLINE_TOLERANCE 2.5
#define HIGHEST_SKYLINE 15
#define MAX_LEAN 25
#define LEAN_STEP 0.5
#define UPRIGHT_TOLERANCE 2
#define STEADY 4
/* Shares: of the turn along which the skyline runs, and of sky and ground that look it. */
#define MIN_SKYLINE 0.6
#define MIN_PURITY 0.7
/* How many times as many edges as at other tilts must point at the zenith. */
#define MIN_PROMINENCE 3
#define MIN_EDGES 100
#define MIN_TOP_LIGHT 0.3
#define MIN_VARIETY 0.35

typedef struct {
  float luma[ROWS][COLUMNS];
} Sphere;

typedef struct {
  double ray[3];
} Direction;

/* The sky is where ray · down < offset. */
typedef struct {
  double down[3], offset;
} Skyline;

typedef struct {
  const ClsRigModel *model;
  gboolean found[CLS_MAX_MOMENTS];
  double down[CLS_MAX_MOMENTS][3];
} Search;

static Direction
direction_at (double x, double y)
{
  double across = 2 * G_PI * (x + 0.5) / COLUMNS, below = G_PI * ((y + 0.5) / ROWS - 0.5);

  return (Direction){{sin (across) * cos (below), sin (below), cos (across) * cos (below)}};
}

/* Each direction comes from the camera that faces it most. A gap is left between the two, or the
 * step in brightness there would pass for an upright edge. */
static Sphere *
sample_sphere (const ClsRigModel *model, guint moment)
{
  Sphere *sphere = g_new (Sphere, 1);
  ClsOptics optics[CLS_MAX_CAMERAS];

  cls_model_optics (model, optics);
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < COLUMNS; x++) {
      Direction at = direction_at (x, y);
      guint c =
          cls_dot (optics[1].to_camera.m[2], at.ray) > cls_dot (optics[0].to_camera.m[2], at.ray);
      double pixel[2];

      sphere->luma[y][x] =
          cls_dot (optics[c].to_camera.m[2], at.ray) > G_PI / ROWS &&
                  cls_model_camera_project (&model->cameras[c], &optics[c], at.ray, pixel)
              ? cls_picture_sample (&model->cameras[c].pictures[moment], pixel)
              : NAN;
    }
  }
  return sphere;
}

/* The level midway between the mean of what is brighter and the mean of what is darker. */
static float
split_level (const Sphere *sphere)
{
  double level = 128;

  for (guint round = 0; round < 8; round++) {
    double sums[2] = {0}, areas[2] = {1e-9, 1e-9};

    for (int y = 0; y < ROWS; y += 6) {
      double area = sin (G_PI * (y + 0.5) / ROWS);

      for (int x = 0; x < COLUMNS; x += 6) {
        if (!isnan (sphere->luma[y][x])) {
          sums[sphere->luma[y][x] > level] += area * sphere->luma[y][x];
          areas[sphere->luma[y][x] > level] += area;
        }
      }
    }
    level = (sums[0] / areas[0] + sums[1] / areas[1]) / 2;
  }
  return (float) level;
}

/* The lesser of the shares of the sky that is bright and of the ground that is dark. */
static double
purity_of (const Sphere *sphere, float level, const Skyline *skyline)
{
  double right[2] = {0}, all[2] = {1e-9, 1e-9};

  for (int y = 6; y < ROWS; y += 12) {
    double area = sin (G_PI * (y + 0.5) / ROWS);

    for (int x = 0; x < COLUMNS; x += 12) {
      gboolean sky = cls_dot (direction_at (x, y).ray, skyline->down) < skyline->offset;

      all[sky] += area;
      right[sky] += sky == (sphere->luma[y][x] > level) ? area : 0;
    }
  }
  return MIN (right[0] / all[0], right[1] / all[1]);
}

/* The share of the turn along which @borders follow the skyline, less for following it loosely. */
static double
length_of (const GArray *borders, const Skyline *skyline)
{
  ClsRotation basis = cls_basis (skyline->down, g_array_index (borders, Direction, 0).ray);
  double nearest[SECTORS + 1] = {0}, sum = 0;

  for (guint i = 0; i < borders->len; i++) {
    const double *ray = g_array_index (borders, Direction, i).ray;
    double miss =
        (cls_dot (ray, skyline->down) - skyline->offset) / CLS_RADIANS (SKYLINE_TOLERANCE);

    if (fabs (miss) < 1) {
      double turn = atan2 (cls_dot (ray, basis.m[1]), cls_dot (ray, basis.m[2])) / G_PI;
      double *sector = &nearest[(guint) ((turn + 1) * SECTORS / 2)];

      *sector = MAX (*sector, 1 - miss * miss / 2);
    }
  }
  for (guint i = 0; i < SECTORS; i++)
    sum += nearest[i];
  return sum / SECTORS;
}

/* The circle through three of @borders.  */
static Skyline
draw_skyline (const GArray *borders, GRand *rand)
{
  Direction drawn[3];
  Skyline skyline;

  for (guint i = 0; i < 3; i++) {
    drawn[i] = g_array_index (borders, Direction, g_rand_int_range (rand, 0, (int) borders->len));
    for (guint axis = 0; axis < 3 && i > 0; axis++)
      drawn[i].ray[axis] -= drawn[0].ray[axis];
  }
  cls_cross (drawn[1].ray, drawn[2].ray, skyline.down);
  cls_normalise (skyline.down);
  skyline.offset = cls_dot (skyline.down, drawn[0].ray);
  return skyline;
}

/* A bright sky over dark ground, at any tilt. */
static gboolean
find_skyline (const Sphere *sphere, double down[3])
{
  g_autoptr (GArray) borders = g_array_new (FALSE, FALSE, sizeof (Direction));
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  float level = split_level (sphere);
  double longest = MIN_SKYLINE;

  for (int y = 0; y + 6 < ROWS; y += 6) {
    for (int x = 0; x < COLUMNS; x += 6) {
      float here = sphere->luma[y][x], below = sphere->luma[y + 6][x];
      float beside = sphere->luma[y][(x + 6) % COLUMNS];
      Direction at = direction_at (x + 1.5, y + 1.5);

      if (!isnan (here + below + beside) &&
          ((here > level) != (below > level) || (here > level) != (beside > level)))
        g_array_append_val (borders, at);
    }
  }
  for (guint i = 0; i < 6000 && borders->len >= SECTORS; i++) {
    Skyline skyline = draw_skyline (borders, rand);

    if (skyline.offset > CLS_RADIANS (SKYLINE_TOLERANCE) ||
        skyline.offset < -CLS_RADIANS (HIGHEST_SKYLINE))
      continue;

    double length = length_of (borders, &skyline);
    if (length > longest && purity_of (sphere, level, &skyline) > MIN_PURITY) {
      longest = length;
      memcpy (down, skyline.down, sizeof skyline.down);
    }
  }
  g_debug ("skyline along %.2f of the turn", longest);
  return longest > MIN_SKYLINE;
}

/* The normal of the great circle along the edge around (x, y), if there is one straight edge. */
static gboolean
edge_normal (const Sphere *sphere, int x, int y, Direction *normal)
{
  double xx = 0, xy = 0, yy = 0;

  for (int j = y - 3; j <= y + 3; j++) {
    const float *above = sphere->luma[j - 1], *row = sphere->luma[j], *below = sphere->luma[j + 1];

    for (int i = x - 3; i <= x + 3; i++) {
      /* Scharr's weights, under which a gradient's angle is true. */
      double gx = 3 * (above[i + 1] - above[i - 1] + below[i + 1] - below[i - 1]) +
                  10 * (row[i + 1] - row[i - 1]);
      double gy = 3 * (below[i - 1] - above[i - 1] + below[i + 1] - above[i + 1]) +
                  10 * (below[i] - above[i]);

      xx += gx * gx;
      xy += gx * gy;
      yy += gy * gy;
    }
  }
  if (!(xx + yy > 49 * pow (32 * 2, 2) && hypot (xx - yy, 2 * xy) > 0.9 * (xx + yy)))
    return FALSE;

  double across = atan2 (2 * xy, xx - yy) / 2;
  cls_cross (
      direction_at (x, y).ray, direction_at (x - sin (across), y + cos (across)).ray, normal->ray);
  cls_normalise (normal->ray);
  return TRUE;
}

static double
count_upright (const GArray *normals, const double down[3])
{
  double count = 0;

  for (guint i = 0; i < normals->len; i++) {
    double miss =
        cls_dot (g_array_index (normals, Direction, i).ray, down) / CLS_RADIANS (UPRIGHT_TOLERANCE);

    count += MAX (0, 1 - miss * miss);
  }
  return count;
}

/* One long edge is upright at a whole range of tilts; it takes edges in several directions to
 * fix one. This is 0 where all upright edges face one way, and 1 where they face all ways evenly.
 */
static double
variety_of (const GArray *normals, const double down[3])
{
  double xx = 0, xz = 0, zz = 0;

  for (guint i = 0; i < normals->len; i++) {
    const double *normal = g_array_index (normals, Direction, i).ray;

    if (fabs (cls_dot (normal, down)) < CLS_RADIANS (UPRIGHT_TOLERANCE)) {
      xx += normal[0] * normal[0];
      xz += normal[0] * normal[2];
      zz += normal[2] * normal[2];
    }
  }
  return 1 - hypot (xx - zz, 2 * xz) / MAX (xx + zz, 1);
}

/* How much brighter the sphere is below than above, as a share of its mean. */
static double
brighter_below (const Sphere *sphere)
{
  double halves[2] = {1, 1};

  for (int y = 0; y < ROWS; y += 6) {
    for (int x = 0; x < COLUMNS; x += 6)
      halves[y >= ROWS / 2] += fmax (sphere->luma[y][x], 0) * sin (G_PI * (y + 0.5) / ROWS);
  }
  return 2 * (halves[1] - halves[0]) / (halves[0] + halves[1]);
}

/* Walls, posts and trunks, where the camera leans only a little. */
static gboolean
find_uprights (const Sphere *sphere, double down[3])
{
  g_autoptr (GArray) normals = g_array_new (FALSE, FALSE, sizeof (Direction));
  int steps = (int) (MAX_LEAN / LEAN_STEP), tried = 0;
  double most = 0, sum = 0;

  for (int y = ROWS / 4; y < ROWS * 3 / 4; y += 4) {
    for (int x = 4; x < COLUMNS - 4; x += 4) {
      Direction normal;

      if (edge_normal (sphere, x, y, &normal) && fabs (normal.ray[1]) < CLS_RADIANS (MAX_LEAN))
        g_array_append_val (normals, normal);
    }
  }
  for (int z = -steps; z <= steps; z++) {
    for (int x = -steps; x <= steps; x++) {
      double trial[3] = {CLS_RADIANS (x * LEAN_STEP), 1, CLS_RADIANS (z * LEAN_STEP)};

      if (x * x + z * z > steps * steps)
        continue;
      cls_normalise (trial);

      double count = count_upright (normals, trial);
      if (count > most) {
        most = count;
        memcpy (down, trial, sizeof trial);
      }
      sum += count;
      tried++;
    }
  }
  if (most < MIN_EDGES)
    return FALSE;
  g_debug ("%.0f of %u edges are upright at a lean of %.1f, %.0f at others; variety %.2f", most,
      normals->len, CLS_DEGREES (acos (down[1])), sum / tried, variety_of (normals, down));
  return most > MIN_PROMINENCE * sum / tried && variety_of (normals, down) > MIN_VARIETY &&
         down[1] > cos (CLS_RADIANS (MAX_LEAN - 4));
}

/* Some cameras have both sensors on their side. Level edges meet in a point as upright ones do, so
 * this also wants the light to come from above. */
static gboolean
find_uprights_sideways (const ClsRigModel *model, guint moment, double down[3])
{
  ClsRotation turn = cls_rotation_from_angles (0, 0, 90), back = cls_rotation_inverse (&turn);
  ClsRigModel turned = *model;
  double found[3];

  cls_model_turn (&turned, &turn);

  g_autofree Sphere *sphere = sample_sphere (&turned, moment);
  double below = brighter_below (sphere);
  if (fabs (below) < MIN_TOP_LIGHT || !find_uprights (sphere, found))
    return FALSE;
  for (guint i = 0; i < 3; i++)
    found[i] *= below > 0 ? -1 : 1;
  cls_rotation_apply (&back, found, down);
  return TRUE;
}

static void
look_at_moment (guint moment, gpointer data)
{
  Search *search = data;
  g_autofree Sphere *sphere = sample_sphere (search->model, moment);

  search->found[moment] = find_skyline (sphere, search->down[moment]) ||
                          find_uprights (sphere, search->down[moment]) ||
                          find_uprights_sideways (search->model, moment, search->down[moment]);
}

gboolean
cls_horizon_find (const ClsRigModel *model, double down[3])
{
  Search search = {.model = model};

  cls_parallel_for (model->n_moments, look_at_moment, &search);
  for (guint moment = 0; moment < model->n_moments; moment++) {
    if (!search.found[moment] ||
        cls_dot (search.down[moment], search.down[0]) < cos (CLS_RADIANS (STEADY)))
      return FALSE;
  }
  memcpy (down, search.down[model->n_moments / 2], sizeof search.down[0]);
  return TRUE;
}
