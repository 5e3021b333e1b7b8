#include "calibrate/consensus.h"

#include "calibrate/geometry.h"
#include "calibrate/match.h"

#include <math.h>

/* Units. Wide, because distortion is not known yet. */
#define TOLERANCE 10
#define SIDE 24
#define COVERAGE_SIDE 12
#define FOCAL_STEP 1.06
#define MAX_LENSES 64
#define MAX_FOCAL_RATIO 3.2
#define SAMPLES_A_MATCH 60
#define SEED 1

/* The lenses to try, from wide to narrow, in degrees across the span. */
static const struct {
  ClsLensType type;
  ClsProjection projection;
  double widest, narrowest;
} families[] = {
    {CLS_LENS_TYPE_RECTILINEAR, CLS_PROJECTION_RECTILINEAR, 120, 15},
    {CLS_LENS_TYPE_FISHEYE, CLS_PROJECTION_FISHEYE, 240, 70},
};

typedef struct {
  ClsModelCamera cameras[2];
  const GArray *matches;
  guint n_lenses;
  double focals[MAX_LENSES]; /* in spans */
  double (*rays)[3];         /* by side, lens and match */
} Search;

typedef struct {
  guint lens[2];
  ClsRotation rotation; /* from the second camera to the first */
  double score;
} Guess;

static double *
ray_of (const Search *search, guint side, guint lens, guint match)
{
  return search->rays[((gsize) side * search->n_lenses + lens) * search->matches->len + match];
}

static ClsRayPair
pair_of (const Search *search, const Guess *guess, guint match)
{
  const double *to = ray_of (search, 0, guess->lens[0], match);
  const double *from = ray_of (search, 1, guess->lens[1], match);

  return (ClsRayPair){{from[0], from[1], from[2]}, {to[0], to[1], to[2]}};
}

static ClsOptics
optics_of (const Search *search, guint side, guint lens)
{
  ClsModelCamera camera = search->cameras[side];

  cls_model_camera_set_focal (&camera, search->focals[lens] * camera.span);
  camera.pose = cls_rotation_from_angles (0, 0, 0);
  return cls_model_camera_optics (&camera);
}

static void
cast_rays (Search *search)
{
  search->rays =
      g_malloc0_n ((gsize) 2 * search->n_lenses * search->matches->len, sizeof (double[3]));
  for (guint side = 0; side < 2; side++) {
    for (guint lens = 0; lens < search->n_lenses; lens++) {
      ClsOptics optics = optics_of (search, side, lens);

      for (guint i = 0; i < search->matches->len; i++)
        cls_optics_to_ray (
            &optics, cls_match_at (search->matches, i)->at[side], ray_of (search, side, lens, i));
    }
  }
}

/* Radians. */
static double
tolerance_of (const Search *search, const Guess *guess)
{
  const ClsModelCamera *a = &search->cameras[0], *b = &search->cameras[1];

  return TOLERANCE * MAX (a->unit / a->span / search->focals[guess->lens[0]],
                         b->unit / b->span / search->focals[guess->lens[1]]);
}

static double
miss_squared (const ClsRotation *rotation, const ClsRayPair *pair)
{
  double turned[3];

  cls_rotation_apply (rotation, pair->from, turned);
  for (guint i = 0; i < 3; i++)
    turned[i] -= pair->to[i];
  return cls_dot (turned, turned);
}

/* Scores the guess, and lists the matches that agree with it in @agree. */
static guint
judge (const Search *search, Guess *guess, guint *agree)
{
  double limit = pow (tolerance_of (search, guess), 2);
  guint n = 0;

  guess->score = 0;
  for (guint i = 0; i < search->matches->len; i++) {
    ClsRayPair pair = pair_of (search, guess, i);
    double miss = miss_squared (&guess->rotation, &pair);

    if (miss < limit) {
      guess->score += 1 - miss / limit / 2;
      agree[n++] = i;
    }
  }
  /* Lenses are more often alike than not. */
  if (guess->lens[0] != guess->lens[1])
    guess->score *= 0.9;
  return n;
}

static double
separation (const Search *search, guint side, guint lens, const guint sample[2])
{
  return sqrt (MAX (0, 2 - 2 * cls_dot (ray_of (search, side, lens, sample[0]),
                                   ray_of (search, side, lens, sample[1]))));
}

/* A rotation keeps the angle between two rays. That rules most samples out at once, and for the
 * rest it tells the second lens from the first. */
static gboolean
draw_guess (const Search *search, GRand *rand, Guess *guess)
{
  int n = (int) search->matches->len;
  guint sample[2] = {g_rand_int_range (rand, 0, n), g_rand_int_range (rand, 0, n)};

  guess->lens[0] = guess->lens[1] = g_rand_int_range (rand, 0, (int) search->n_lenses);

  double angle = separation (search, 0, guess->lens[0], sample);
  double tolerance = tolerance_of (search, guess);
  if (!(angle > 3 * tolerance))
    return FALSE;

  if (g_rand_boolean (rand)) {
    for (guint round = 0; round < 3; round++) {
      double steps =
          log (separation (search, 1, guess->lens[1], sample) / angle) / log (FOCAL_STEP);

      guess->lens[1] = (guint) fmin (fmax (guess->lens[1] + steps + 0.5, 0), search->n_lenses - 1);
    }
    double ratio = search->focals[guess->lens[1]] / search->focals[guess->lens[0]];
    if (fabs (log (ratio)) > log (MAX_FOCAL_RATIO) ||
        fabs (log (cls_match_at (search->matches, sample[0])->size_ratio / ratio)) > log (1.6))
      return FALSE;
  }
  if (!(fabs (separation (search, 1, guess->lens[1], sample) - angle) < 1.5 * tolerance))
    return FALSE;

  ClsRayPair a = pair_of (search, guess, sample[0]), b = pair_of (search, guess, sample[1]);
  guess->rotation = cls_rotation_from_pairs (&a, &b);
  return TRUE;
}

/* Refits the rotation to all that agree, under the neighbouring lenses too, while that gains. */
static void
polish (const Search *search, Guess *best, guint *agree)
{
  g_autofree ClsRayPair *pairs = g_new (ClsRayPair, search->matches->len);
  Guess from;

  do {
    from = *best;
    for (int step = 0; step < 9; step++) {
      Guess guess = {{from.lens[0] + step / 3 - 1, from.lens[1] + step % 3 - 1}, from.rotation, 0};
      guint n = judge (search, &from, agree);

      if (n < 3 || MAX (guess.lens[0], guess.lens[1]) >= search->n_lenses)
        continue;
      for (guint i = 0; i < n; i++)
        pairs[i] = pair_of (search, &guess, agree[i]);
      guess.rotation = cls_rotation_fit (pairs, n);
      judge (search, &guess, agree);
      if (guess.score > best->score)
        *best = guess;
    }
  } while (best->score > from.score + 0.1);
}

static Guess
search_best (const Search *search, guint *agree)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  Guess best = {0}, guess;

  for (guint i = 0; i < SAMPLES_A_MATCH * MAX (search->matches->len, 30); i++) {
    if (!draw_guess (search, rand, &guess) || judge (search, &guess, agree) < 3 ||
        guess.score <= best.score)
      continue;
    best = guess;
    polish (search, &best, agree);
  }
  return best;
}

static guint
count_cells (const ClsModelCamera *camera, const GArray *matches, guint side, guint grid_side)
{
  gboolean taken[SIDE * SIDE] = {0};
  guint n = 0;

  for (guint i = 0; i < matches->len; i++) {
    guint cell = cls_model_camera_cell (camera, cls_match_at (matches, i)->at[side], grid_side);

    n += !taken[cell];
    taken[cell] = TRUE;
  }
  return n;
}

static guint
count_overlap_cells (const Search *search, const Guess *guess)
{
  const ClsCropRect *part = &search->cameras[0].part;
  ClsOptics first = optics_of (search, 0, guess->lens[0]);
  ClsOptics second = optics_of (search, 1, guess->lens[1]);
  guint n = 0;

  second.to_camera = cls_rotation_inverse (&guess->rotation);
  for (guint y = 0; y < COVERAGE_SIDE; y++) {
    for (guint x = 0; x < COVERAGE_SIDE; x++) {
      double ray[3], pixel[2] = {part->x + (x + 0.5) * part->width / COVERAGE_SIDE,
                         part->y + (y + 0.5) * part->height / COVERAGE_SIDE};

      n += cls_model_camera_shows (&search->cameras[0], pixel) &&
           cls_optics_to_ray (&first, pixel, ray) &&
           cls_model_camera_project (&search->cameras[1], &second, ray, pixel);
    }
  }
  return n;
}

static void
fill_consensus (const Search *search, Guess *guess, guint *agree, ClsConsensus *result)
{
  guint n = judge (search, guess, agree);

  g_array_set_size (result->matches, 0);
  for (guint i = 0; i < n; i++)
    g_array_append_vals (result->matches, cls_match_at (search->matches, agree[i]), 1);
  result->focal_ratio = search->focals[guess->lens[1]] / search->focals[guess->lens[0]];
  result->cells = MIN (count_cells (&search->cameras[0], result->matches, 0, SIDE),
      count_cells (&search->cameras[1], result->matches, 1, SIDE));
  result->agreement = (double) n / search->matches->len;

  double overlap_cells = count_overlap_cells (search, guess) + 1;
  result->overlap = overlap_cells / (COVERAGE_SIDE * COVERAGE_SIDE);
  result->coverage =
      count_cells (&search->cameras[0], result->matches, 0, COVERAGE_SIDE) / overlap_cells;
}

ClsConsensus
cls_consensus_find (const ClsRigModel *model, ClsLensType lens_type, const GArray *matches)
{
  const guint *pair = cls_match_at (matches, 0)->camera;
  g_autofree guint *agree = g_new (guint, matches->len);
  ClsConsensus result = {.matches = cls_matches_new ()};
  double best_score = 0;

  for (guint f = 0; f < G_N_ELEMENTS (families); f++) {
    Search search = {
        .cameras = {model->cameras[pair[0]], model->cameras[pair[1]]}, .matches = matches};

    if (lens_type != CLS_LENS_TYPE_AUTO && lens_type != families[f].type)
      continue;
    search.cameras[0].image.lens = search.cameras[1].image.lens = families[f].projection;

    double widest = cls_model_camera_focal_for (&search.cameras[0], 1, families[f].widest);
    double narrowest = cls_model_camera_focal_for (&search.cameras[0], 1, families[f].narrowest);
    search.n_lenses = MIN ((guint) (log (narrowest / widest) / log (FOCAL_STEP)) + 1, MAX_LENSES);
    for (guint i = 0; i < search.n_lenses; i++)
      search.focals[i] = widest * pow (FOCAL_STEP, i);
    cast_rays (&search);

    Guess guess = search_best (&search, agree);
    if (guess.score > best_score) {
      best_score = guess.score;
      fill_consensus (&search, &guess, agree, &result);
    }
    g_free (search.rays);
  }
  return result;
}

guint
cls_consensus_count (const ClsRigModel *model, const GArray *matches, double tolerance)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autofree ClsRayPair *pairs = g_new0 (ClsRayPair, matches->len);
  const guint *pair = cls_match_at (matches, 0)->camera;
  const ClsModelCamera *first = &model->cameras[pair[0]];
  ClsOptics optics[2] = {
      cls_model_camera_optics (first), cls_model_camera_optics (&model->cameras[pair[1]])};
  double limit = pow (tolerance * first->unit / cls_model_camera_focal (first), 2);
  int n = (int) matches->len;
  guint most = 0;

  for (int i = 0; i < n; i++) {
    cls_optics_to_ray (&optics[0], cls_match_at (matches, i)->at[0], pairs[i].to);
    cls_optics_to_ray (&optics[1], cls_match_at (matches, i)->at[1], pairs[i].from);
  }
  for (guint round = 0; round < 300; round++) {
    const ClsRayPair *one = &pairs[g_rand_int_range (rand, 0, n)];
    ClsRotation rotation = cls_rotation_from_pairs (one, &pairs[g_rand_int_range (rand, 0, n)]);
    guint count = 0;

    for (int i = 0; i < n; i++)
      count += miss_squared (&rotation, &pairs[i]) < limit;
    most = MAX (most, count);
  }
  return most;
}
