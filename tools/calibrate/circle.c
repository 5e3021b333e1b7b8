#include "calibrate/circle.h"

#include <math.h>

#define SPOKES 360
#define SAMPLES 3000
#define MAX_SPOKE_STEPS 1024
/* Steps along a spoke, each 1/500 of the shorter side, between the inside and the outside. */
#define EDGE_WIDTH 4
/* Codes. Outside the circle only flare lights the sensor. */
#define MAX_DARK 48
#define MIN_SPOKES 45

typedef struct {
  double centre[2], radius;
} Circle;

typedef struct {
  const ClsModelCamera *camera;
  guint n_moments;
  double step; /* stored pixels */
  guint n_edges;
  double edges[SPOKES][2];
} Search;

static float
mean_at (const Search *search, const double pixel[2])
{
  float sum = 0;

  for (guint i = 0; i < search->n_moments; i++)
    sum += cls_picture_sample (&search->camera->pictures[i], pixel);
  return sum / (float) search->n_moments;
}

/* Adds the steepest fall along a spoke that has nothing bright beyond it. */
static void
find_edge (Search *search, double angle)
{
  const double *middle = search->camera->centre;
  double along[2] = {cos (angle) * search->step, sin (angle) * search->step};
  float values[MAX_SPOKE_STEPS], brightest_beyond = 0, steepest = 5;
  int n = 0, at = 0;

  for (; n < MAX_SPOKE_STEPS; n++) {
    values[n] = mean_at (search, (double[2]){middle[0] + n * along[0], middle[1] + n * along[1]});
    if (isnan (values[n]))
      break;
  }
  for (int i = n - 1; i > 150; i--) {
    float fall = values[i - EDGE_WIDTH] - values[i];

    brightest_beyond = MAX (brightest_beyond, values[i]);
    if (brightest_beyond > 2 * MAX_DARK || (at > 0 && at - i > 3 * EDGE_WIDTH))
      break;
    if (fall > steepest && values[i - EDGE_WIDTH] > 1.25F * brightest_beyond) {
      steepest = fall;
      at = i;
    }
  }
  if (at > 0) {
    for (guint axis = 0; axis < 2; axis++)
      search->edges[search->n_edges][axis] = middle[axis] + (at - EDGE_WIDTH / 2.0) * along[axis];
    search->n_edges++;
  }
}

static Circle
circle_through (const double a[2], const double b[2], const double c[2])
{
  double bx = b[0] - a[0], by = b[1] - a[1], cx = c[0] - a[0], cy = c[1] - a[1];
  double twice = 2 * (bx * cy - by * cx), bb = bx * bx + by * by, cc = cx * cx + cy * cy;
  double x = (cy * bb - by * cc) / twice, y = (bx * cc - cx * bb) / twice;

  return (Circle){{a[0] + x, a[1] + y}, hypot (x, y)};
}

static double
distance_from (const Circle *circle, const double pixel[2])
{
  return hypot (pixel[0] - circle->centre[0], pixel[1] - circle->centre[1]) - circle->radius;
}

/* About how many edges lie on the circle. */
static double
support_of (const Search *search, const Circle *circle)
{
  const ClsModelCamera *camera = search->camera;
  double shorter = MIN (camera->part.width, camera->part.height), support = 0;

  if (!(circle->radius > 0.35 * shorter) ||
      hypot (circle->centre[0] - camera->centre[0], circle->centre[1] - camera->centre[1]) >
          0.12 * shorter)
    return 0;
  for (guint i = 0; i < search->n_edges; i++)
    support += MAX (0, 1 - pow (distance_from (circle, search->edges[i]) / (3 * search->step), 2));
  return support;
}

static gboolean
is_dark_outside (const Search *search, const Circle *circle)
{
  const ClsCropRect *part = &search->camera->part;
  guint outside = 0, dark = 0;

  for (guint y = 1; y < 64; y++) {
    for (guint x = 1; x < 64; x++) {
      double pixel[2] = {part->x + x * part->width / 64.0, part->y + y * part->height / 64.0};

      if (distance_from (circle, pixel) > 0.03 * circle->radius) {
        outside++;
        dark += mean_at (search, pixel) < MAX_DARK;
      }
    }
  }
  return dark > 0.8 * outside;
}

gboolean
cls_circle_find (const ClsModelCamera *camera, guint n_moments, double centre[2], double *radius)
{
  Search search = {.camera = camera,
      .n_moments = n_moments,
      .step = MIN (camera->part.width, camera->part.height) / 500.0};
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  Circle best = {0};
  double most = MIN_SPOKES;

  for (guint i = 0; i < SPOKES; i++)
    find_edge (&search, 2 * G_PI * i / SPOKES);
  if (search.n_edges < MIN_SPOKES)
    return FALSE;

  for (guint i = 0; i < SAMPLES; i++) {
    const double *drawn[3];

    for (guint j = 0; j < 3; j++)
      drawn[j] = search.edges[g_rand_int_range (rand, 0, (int) search.n_edges)];

    Circle circle = circle_through (drawn[0], drawn[1], drawn[2]);
    double support = support_of (&search, &circle);
    if (support > most) {
      most = support;
      best = circle;
    }
  }
  g_debug ("circle at %.1f, %.1f of radius %.1f: %.0f of %u edges", best.centre[0], best.centre[1],
      best.radius, most, search.n_edges);
  if (best.radius == 0 || !is_dark_outside (&search, &best))
    return FALSE;

  centre[0] = best.centre[0];
  centre[1] = best.centre[1];
  /* The rim itself is dim and smeared. */
  *radius = best.radius - EDGE_WIDTH / 2.0 * search.step;
  return TRUE;
}
