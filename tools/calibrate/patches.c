#include "calibrate/patches.h"

#include "base/parallel.h"
#include "calibrate/geometry.h"
#include "calibrate/match.h"

#include <math.h>

#define RADIUS 9
#define BLUR_RADIUS 3
#define MAX_SHIFTS (2 * CLS_MAX_REACH + 1)
#define MAX_SIDE (MAX_SHIFTS + 2 * RADIUS)
#define PROBES_A_TASK 16
/* The share of a patch that both cameras must show. */
#define MIN_SEEN 0.55F
/* Codes, root mean square. */
#define MIN_DETAIL 0.2F
#define MIN_CORRELATION 0.7F
/* What the best shift lacks of a perfect match, over what any other lacks. An edge, which fits all
 * along itself, fails this. */
#define CLEAR_LEAD 0.65F

/* The plane that touches the sphere at a probe. */
typedef struct {
  ClsRotation frame;
  double step; /* radians a pixel */
} View;

typedef float Square[MAX_SIDE][MAX_SIDE];

typedef struct {
  int side;
  Square detail; /* less the local mean; 0 where not seen */
  Square seen;   /* 1 or 0 */
} Patch;

typedef struct {
  const ClsRigModel *model;
  ClsOptics optics[CLS_MAX_CAMERAS];
  const GArray *probes;
  int reach;
  ClsMatch *matches; /* by probe */
  gboolean *found;
} Job;

static gboolean
view_to_pixel (const Job *job, const View *view, guint camera, double x, double y, double pixel[2])
{
  double ray[3];

  for (guint i = 0; i < 3; i++)
    ray[i] = view->frame.m[0][i] + view->step * (x * view->frame.m[1][i] + y * view->frame.m[2][i]);
  return cls_model_camera_project (&job->model->cameras[camera], &job->optics[camera], ray, pixel);
}

/* Box sums along the rows, transposed, so that twice gives the square's. */
static void
sum_and_transpose (const Square from, Square to, int side, int radius)
{
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      float sum = 0;

      for (int i = MAX (x - radius, 0); i <= MIN (x + radius, side - 1); i++)
        sum += from[y][i];
      to[x][y] = sum;
    }
  }
}

/* The mean of what is seen within @radius of each pixel. */
static void
blur (const Patch *patch, int radius, Square means)
{
  Square half, counts;

  sum_and_transpose (patch->detail, half, patch->side, radius);
  sum_and_transpose (half, means, patch->side, radius);
  sum_and_transpose (patch->seen, half, patch->side, radius);
  sum_and_transpose (half, counts, patch->side, radius);
  for (int y = 0; y < patch->side; y++) {
    for (int x = 0; x < patch->side; x++)
      means[y][x] /= MAX (counts[y][x], 1);
  }
}

/* Exposure, flare and vignetting differ between the cameras, and so does noise; the detail in
 * between does not. Returns whether there is enough of it. */
static gboolean
keep_detail (Patch *patch)
{
  Square fine, coarse;
  float energy = 0, seen = 0;

  blur (patch, 1, fine);
  blur (patch, BLUR_RADIUS, coarse);
  for (int y = 0; y < patch->side; y++) {
    for (int x = 0; x < patch->side; x++) {
      patch->detail[y][x] = patch->seen[y][x] * (fine[y][x] - coarse[y][x]);
      energy += patch->detail[y][x] * patch->detail[y][x];
      seen += patch->seen[y][x];
    }
  }
  return energy > MIN_DETAIL * MIN_DETAIL * seen;
}

static gboolean
cut_patch (const Job *job, const View *view, guint camera, guint moment, int radius, Patch *patch)
{
  const ClsPicture *picture = &job->model->cameras[camera].pictures[moment];

  patch->side = 2 * radius + 1;
  for (int y = 0; y < patch->side; y++) {
    for (int x = 0; x < patch->side; x++) {
      double pixel[2];
      float value = view_to_pixel (job, view, camera, x - radius, y - radius, pixel)
                        ? cls_picture_sample (picture, pixel)
                        : NAN;

      patch->seen[y][x] = isnan (value) ? 0 : 1;
      patch->detail[y][x] = isnan (value) ? 0 : value;
    }
  }
  return keep_detail (patch);
}

/* One row of normalised correlations, each over what both patches show; NAN where that is little.
 */
static void
correlate_row (const Patch *small, const Patch *large, int row, float *scores)
{
  float product[MAX_SHIFTS] = {0}, seen[MAX_SHIFTS] = {0};
  float small_energy[MAX_SHIFTS] = {0}, large_energy[MAX_SHIFTS] = {0};
  int shifts = large->side - small->side + 1;

  for (int y = 0; y < small->side; y++) {
    for (int x = 0; x < small->side; x++) {
      const float *detail = &large->detail[row + y][x], *shown = &large->seen[row + y][x];
      float value = small->detail[y][x];

      if (small->seen[y][x] == 0)
        continue;
      for (int i = 0; i < shifts; i++) {
        product[i] += value * detail[i];
        small_energy[i] += value * value * shown[i];
        large_energy[i] += detail[i] * detail[i];
        seen[i] += shown[i];
      }
    }
  }
  for (int i = 0; i < shifts; i++) {
    scores[i] = seen[i] >= MIN_SEEN * (float) (small->side * small->side)
                    ? product[i] / sqrtf (small_energy[i] * large_energy[i] + 1e-6F)
                    : NAN;
  }
}

/* The top of the quadric through the nine scores around (x, y); FALSE if it has none near. */
static gboolean
refine_peak (float scores[MAX_SHIFTS][MAX_SHIFTS], int x, int y, double peak[2])
{
  const float *above = &scores[y - 1][x], *row = &scores[y][x], *below = &scores[y + 1][x];
  double gx = (row[1] - row[-1]) / 2, gy = (below[0] - above[0]) / 2;
  double xx = 2 * row[0] - row[1] - row[-1], yy = 2 * row[0] - below[0] - above[0];
  double xy = (above[1] + below[-1] - above[-1] - below[1]) / 4;
  double determinant = xx * yy - xy * xy;

  peak[0] = x + (yy * gx - xy * gy) / determinant;
  peak[1] = y + (xx * gy - xy * gx) / determinant;
  return determinant > 0 && fabs (peak[0] - x) < 1 && fabs (peak[1] - y) < 1;
}

static gboolean
find_peak (const Patch *small, const Patch *large, double peak[2])
{
  float scores[MAX_SHIFTS][MAX_SHIFTS] = {0}, best = MIN_CORRELATION;
  int shifts = large->side - small->side + 1, best_x = 0, best_y = 0;

  for (int y = 0; y < shifts; y++) {
    correlate_row (small, large, y, scores[y]);
    for (int x = 0; x < shifts; x++) {
      if (scores[y][x] > best) {
        best = scores[y][x];
        best_x = x;
        best_y = y;
      }
    }
  }
  if (MIN (best_x, best_y) == 0 || MAX (best_x, best_y) == shifts - 1)
    return FALSE;
  for (int y = 0; y < shifts; y++) {
    for (int x = 0; x < shifts; x++) {
      if (MAX (ABS (x - best_x), ABS (y - best_y)) > 2 &&
          1.02F - best > CLEAR_LEAD * (1.02F - scores[y][x]))
        return FALSE;
    }
  }
  return refine_peak (scores, best_x, best_y, peak);
}

static gboolean
match_probe (const Job *job, const ClsPatchProbe *probe, ClsMatch *match)
{
  /* Any direction that is not the probe's own will do to span its plane. */
  const double *other = fabs (probe->ray[1]) < 0.9 ? (double[3]){0, 1, 0} : (double[3]){1, 0, 0};
  View view = {cls_basis (probe->ray, other), 0};
  Patch small, large;
  double peak[2];

  for (guint side = 0; side < 2; side++) {
    const ClsModelCamera *camera = &job->model->cameras[probe->camera[side]];

    view.step = MAX (view.step, camera->pictures->step[0] / cls_model_camera_focal (camera));
  }
  *match = (ClsMatch){.camera = {probe->camera[0], probe->camera[1]}, .moment = probe->moment};
  return view_to_pixel (job, &view, probe->camera[0], 0, 0, match->at[0]) &&
         cut_patch (job, &view, probe->camera[0], probe->moment, RADIUS, &small) &&
         cut_patch (job, &view, probe->camera[1], probe->moment, RADIUS + job->reach, &large) &&
         find_peak (&small, &large, peak) &&
         view_to_pixel (job, &view, probe->camera[1], peak[0] - job->reach, peak[1] - job->reach,
             match->at[1]);
}

static void
match_probes (guint task, gpointer data)
{
  const Job *job = data;

  for (guint i = task * PROBES_A_TASK; i < MIN ((task + 1) * PROBES_A_TASK, job->probes->len); i++)
    job->found[i] =
        match_probe (job, &g_array_index (job->probes, ClsPatchProbe, i), &job->matches[i]);
}

void
cls_patches_match (const ClsRigModel *model, const GArray *probes, guint reach, GArray *matches)
{
  g_autofree ClsMatch *results = g_new0 (ClsMatch, probes->len);
  g_autofree gboolean *found = g_new0 (gboolean, probes->len);
  Job job = {
      .model = model, .probes = probes, .reach = (int) reach, .matches = results, .found = found};

  cls_model_optics (model, job.optics);
  cls_parallel_for ((probes->len + PROBES_A_TASK - 1) / PROBES_A_TASK, match_probes, &job);
  for (guint i = 0; i < probes->len; i++) {
    if (found[i])
      g_array_append_val (matches, results[i]);
  }
}

void
cls_patch_probes_spread (
    const ClsRigModel *model, const guint camera[2], guint count, GArray *probes)
{
  const ClsModelCamera *first = &model->cameras[camera[0]], *second = &model->cameras[camera[1]];
  ClsOptics optics[2] = {cls_model_camera_optics (first), cls_model_camera_optics (second)};
  /* Probes any closer would share most of their pixels. */
  guint tries =
      model->n_moments * first->pictures->width * first->pictures->height / (RADIUS * RADIUS);
  guint added = 0;

  /* Any beginning of this sequence, from the plastic number, covers a rectangle evenly. */
  for (guint i = 0; i < tries && added < count; i++) {
    ClsPatchProbe probe = {.camera = {camera[0], camera[1]}, .moment = added % model->n_moments};
    double pixel[2] = {first->part.x + fmod (i * 0.7548776662466927, 1) * first->part.width,
        first->part.y + fmod (i * 0.5698402909980532, 1) * first->part.height};

    if (cls_model_camera_shows (first, pixel) && cls_optics_to_ray (&optics[0], pixel, probe.ray) &&
        cls_model_camera_project (second, &optics[1], probe.ray, pixel)) {
      g_array_append_val (probes, probe);
      added++;
    }
  }
}
