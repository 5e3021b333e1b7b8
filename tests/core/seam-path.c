#include "seam-path.h"

#include "blend/seam.h"

#define IMPOSSIBLE (G_MAXINT64 / 4)

/* A strand of cells of one pixel, with a last path. */
typedef struct {
  gint rows, reach, stride;
  guint8 *roots;
  float *last;
  ClsSeamPrices prices;
} Maze;

/* Cell @k counts from the middle of its row. */
static gint64
cell_cost (const Maze *maze, gint t, gint k)
{
  const gint64 root = maze->roots[t * maze->stride + maze->reach + k];

  return root == CLS_SEAM_FORBIDDEN ? IMPOSSIBLE : root * root;
}

/* What it costs to add cell @k of row @t to a path that has cell @from of the row before. */
static gint64
price (const Maze *maze, gint t, gint from, gint k)
{
  const ClsSeamPrices prices = maze->prices;
  const gint away = ABS (k - (gint) maze->last[t]), step = t ? ABS (k - from) : 0;
  const gboolean was_on = t == 0 || from == (gint) maze->last[t - 1];
  const gboolean was_with = was_on && away == 0;

  if (cell_cost (maze, t, k) == IMPOSSIBLE || step > CLS_SEAM_MAX_STEP ||
      (t && cell_cost (maze, t - 1, from) == IMPOSSIBLE))
    return IMPOSSIBLE;

  /* A step's length is paid in the one of its cells that is nearer to the strand's middle. */
  const gint64 crossed =
      t <= (maze->rows + 1) / 2 ? cell_cost (maze, t, k) : cell_cost (maze, t - 1, from);
  const gint64 slant = crossed * 11 / 32 + prices.bend;

  return cell_cost (maze, t, k) + MAX (2 * step - 1, 0) * slant +
         (away ? prices.stray + MIN (away, CLS_SEAM_FAR) * prices.distance : 0) +
         (was_on && !was_with ? prices.leave : 0);
}

static gint64
cheapest (const Maze *maze)
{
  gint64 totals[2][2 * CLS_SEAM_MAX_REACH + 1] = {{0}}, best = IMPOSSIBLE;

  for (gint t = 0; t < maze->rows; t++) {
    best = IMPOSSIBLE;
    for (gint k = -maze->reach; k <= maze->reach; k++) {
      gint64 total = IMPOSSIBLE;

      for (gint from = MAX (k - CLS_SEAM_MAX_STEP, -maze->reach);
           from <= MIN (k + CLS_SEAM_MAX_STEP, maze->reach); from++)
        total = MIN (total, totals[t % 2][maze->reach + from] + price (maze, t, from, k));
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

    const gint first = narrow ? g_test_rand_int_range (-maze->reach, k + 1) : -maze->reach;
    const gint last = narrow ? g_test_rand_int_range (k, maze->reach + 1) : maze->reach;

    for (gint i = 0; i < maze->stride; i++)
      maze->roots[t * maze->stride + i] = i - maze->reach < first || i - maze->reach > last
                                              ? CLS_SEAM_FORBIDDEN
                                              : g_test_rand_int_range (least_root, most_root + 1);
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
  TEST_OK ((mems[0] = cls_device_alloc (
                device, sizeof (ClsStrand), &(ClsStrand){0, maze->rows}, &error)) &&
           (mems[1] = cls_device_alloc (device, rows * maze->stride, maze->roots, &error)) &&
           (mems[2] = cls_device_alloc (device, rows * sizeof (float), maze->last, &error)) &&
           (mems[3] = cls_device_alloc (device, rows * sizeof (ClsSeamNorm), norms, &error)));
  while (group > cls_kernel_max_group (kernel))
    group /= 2;
  TEST_OK (CLS_RUN (kernel, (&(ClsRange){{group}, {group}}), &error, CLS_MEM (mems[0]),
      CLS_INT (maze->reach), CLS_INT (1), CLS_INT (CLS_SEAM_SETTLED), CLS_MEM (mems[1]),
      CLS_MEM (mems[2]), CLS_MEM (mems[3]), CLS_LOCAL ((rows + rows % 2) * (maze->stride + 1))));
  TEST_OK (CLS_CALL (&error, clEnqueueReadBuffer, device->compute, mems[2], CL_TRUE, 0,
      rows * sizeof (float), path, 0, NULL, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (mems); i++)
    cls_mem_release (mems[i]);
}

void
seam_path_check (gint rows, gint reach, gint least_root, gint most_root)
{
  const gint stride = CLS_SEAM_STRIDE (reach), most = most_root * most_root;
  const ClsSeamNorm norm = {g_test_rand_int_range (0, most + 1),
      g_test_rand_int_range (0, most / (g_test_rand_bit () ? 2 : 32) + 1),
      g_test_rand_int_range (0, most / (g_test_rand_bit () ? 4 : 32) + 1), 0};
  g_autofree guint8 *roots = g_malloc ((gsize) rows * stride);
  g_autofree float *last = g_new (float, rows), *path = g_new (float, rows);
  Maze maze = {rows, reach, stride, roots, last, cls_seam_prices (norm, CLS_SEAM_SETTLED)};
  gint64 total = 0;

  fill (&maze, least_root, most_root);
  search (&maze, norm, test_device ()->is_cpu ? 1 : CLS_SEAM_GROUP, path);
  for (gint t = 0; t < rows; t++) {
    g_assert_cmpint (ABS ((gint) path[t]), <=, reach);
    total += price (&maze, t, (gint) path[MAX (t - 1, 0)], (gint) path[t]);
    g_assert_cmpint (total, <, IMPOSSIBLE);
  }
  g_assert_cmpint (total, ==, cheapest (&maze));
}
