#include "seam-path.h"

#include "blend/seam.h"

#define IMPOSSIBLE (G_MAXINT64 / 4)

/* A strand of cells of one pixel, with a last path. */
typedef struct {
  gint rows, reach;
  ClsSeamCosts *cells;
  float *last;
  ClsSeamPrices prices;
} Maze;

/* Cell @k counts from the middle of its row. */
static gint64
cell_cost (const Maze *maze, gint t, gint k)
{
  const gint cost = maze->cells[t].costs[maze->reach + k];

  return cost == CLS_SEAM_FORBIDDEN ? IMPOSSIBLE : cost;
}

/* The last path's cell below row @t, which may be -1. */
static gint
last_below (const Maze *maze, gint t)
{
  return (gint) maze->last[MAX (t, 0)];
}

static gint64
straying (const Maze *maze, gint t, gint k)
{
  const gint away = ABS (k - last_below (maze, t));

  return away ? maze->prices.stray + MIN (away, CLS_SEAM_FAR) * maze->prices.distance : 0;
}

/* What a path pays to go through row @t, from cell @from above it to cell @k below. */
static gint64
price (const Maze *maze, gint t, gint from, gint k)
{
  const gboolean was_on = from == last_below (maze, t - 1), is_on = k == last_below (maze, t);
  const gboolean leaves = was_on ? !is_on : t == 0;
  gint64 total = straying (maze, t, k) + (t == 0 ? straying (maze, -1, from) : 0) +
                 (leaves ? maze->prices.leave : 0);

  if (ABS (k - from) > CLS_SEAM_MAX_STEP)
    return IMPOSSIBLE;
  for (gint i = MIN (from, k); i <= MAX (from, k); i++) {
    const gint64 cost = cell_cost (maze, t, i);

    if (cost == IMPOSSIBLE)
      return IMPOSSIBLE;
    total += from == k             ? cost
             : i == from || i == k ? CLS_SEAM_AT_END (cost)
                                   : CLS_SEAM_PASSING (cost);
  }
  return total;
}

/* The least total of all paths, or of those that go through the cells of @only below each row. */
static gint64
cheapest (const Maze *maze, const float *only)
{
  gint64 totals[2][2 * CLS_SEAM_MAX_REACH + 1] = {{0}}, best = IMPOSSIBLE;

  for (gint t = 0; t < maze->rows; t++) {
    best = IMPOSSIBLE;
    for (gint k = -maze->reach; k <= maze->reach; k++) {
      gint64 total = IMPOSSIBLE;

      for (gint from = MAX (k - CLS_SEAM_MAX_STEP, -maze->reach);
           from <= MIN (k + CLS_SEAM_MAX_STEP, maze->reach) && (!only || k == (gint) only[t]);
           from++) {
        const gint64 this_way = totals[t % 2][maze->reach + from] + price (maze, t, from, k);

        total = MIN (total, this_way);
      }
      totals[1 - t % 2][maze->reach + k] = total;
      best = MIN (best, total);
    }
  }
  return best;
}

/* Random costs, with random bounds in some rows. The last path wanders within those. */
static void
fill (Maze *maze, gint least_root, gint most_root)
{
  for (gint t = 0, k = 0; t < maze->rows; t++) {
    const gboolean narrow = g_test_rand_int_range (0, 8) == 0;

    k += g_test_rand_int_range (-CLS_SEAM_MAX_STEP, CLS_SEAM_MAX_STEP + 1);
    k = CLAMP (k, -maze->reach, maze->reach);
    maze->last[t] = (float) k;

    const gint from = last_below (maze, t - 1);
    const gint first =
        narrow ? g_test_rand_int_range (-maze->reach, MIN (from, k) + 1) : -maze->reach;
    const gint last = narrow ? g_test_rand_int_range (MAX (from, k), maze->reach + 1) : maze->reach;

    for (gint i = 0, passed = 0; i < CLS_SEAM_STRIDE (maze->reach); i++) {
      const gint root = g_test_rand_int_range (least_root, most_root + 1);

      maze->cells[t].costs[i] =
          i - maze->reach < first || i - maze->reach > last ? CLS_SEAM_FORBIDDEN : root * root;
      maze->cells[t].right_parts[i] = CLS_SEAM_AT_END (root * root) + passed;
      passed += CLS_SEAM_PASSING (root * root);
      maze->cells[t].left_parts[i] = CLS_SEAM_AT_END (root * root) - passed;
    }
  }
}

static void
search (const Maze *maze, ClsSeamNorm norm, gsize group, float *path)
{
  ClsDevice *device = test_device ();
  const gsize rows = maze->rows;
  g_autofree ClsSeamNorm *norms = g_new (ClsSeamNorm, rows);
  g_autoptr (ClsKernel) kernel = NULL;
  cl_mem mems[4] = {NULL};

  for (gsize t = 0; t < rows; t++)
    norms[t] = norm;
  TEST_OK (kernel = cls_kernel_new (device,
               &(ClsProgramParams){.file = "seam_path.cl", .storage = CLS_STORAGE_BUFFER},
               "seam_path", &error));
  TEST_OK (
      (mems[0] =
              cls_device_alloc (device, sizeof (ClsStrand), &(ClsStrand){0, maze->rows}, &error)) &&
      (mems[1] = cls_device_alloc (device, rows * sizeof (ClsSeamCosts), maze->cells, &error)) &&
      (mems[2] = cls_device_alloc (device, rows * sizeof (float), maze->last, &error)) &&
      (mems[3] = cls_device_alloc (device, rows * sizeof (ClsSeamNorm), norms, &error)));
  while (group > cls_kernel_max_group (kernel))
    group /= 2;
  TEST_OK (CLS_RUN (kernel, (&(ClsRange){{group}, {group}}), &error, CLS_MEM (mems[0]),
      CLS_INT (maze->reach), CLS_INT (1), CLS_INT (CLS_SEAM_SETTLED), CLS_MEM (mems[1]),
      CLS_MEM (mems[2]), CLS_MEM (mems[3]),
      CLS_LOCAL (rows * (CLS_SEAM_STRIDE (maze->reach) + 1) + 1)));
  TEST_OK (CLS_CALL (&error, clEnqueueReadBuffer, device->compute, mems[2], CL_TRUE, 0,
      rows * sizeof (float), path, 0, NULL, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (mems); i++)
    cls_mem_release (mems[i]);
}

void
seam_path_check (gint rows, gint reach, gint least_root, gint most_root)
{
  const gint most = most_root * most_root;
  const ClsSeamNorm norm = {g_test_rand_int_range (0, most + 1),
      g_test_rand_int_range (0, most / (g_test_rand_bit () ? 2 : 32) + 1),
      g_test_rand_int_range (0, most / (g_test_rand_bit () ? 4 : 32) + 1), 0};
  g_autofree ClsSeamCosts *cells = g_new0 (ClsSeamCosts, rows);
  g_autofree float *last = g_new (float, rows), *path = g_new (float, rows);
  Maze maze = {rows, reach, cells, last, cls_seam_prices (norm, CLS_SEAM_SETTLED)};

  fill (&maze, least_root, most_root);
  search (&maze, norm, test_device ()->is_cpu ? 1 : CLS_SEAM_GROUP, path);

  const gint64 total = cheapest (&maze, path);

  g_assert_cmpint (total, <, IMPOSSIBLE);
  g_assert_cmpint (total, ==, cheapest (&maze, NULL));
}
