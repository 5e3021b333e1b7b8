#include "blend/cascade.h"

#include "blend/jobs.h"

#define TILE_SAMPLES 16
#define TILE_ROWS 8
#define ROUNDS 2     /* of jobs for each team in one step of a strip */
#define STRIP_GRID 4 /* rows; a strip starts on an even row of chroma */
/* Samples of a level that one core of a CPU has done before launches could share them out. */
#define MOST_FOR_ONE_CORE 16384

#define JOB(jobs, i) g_array_index (jobs, ClsJob, i)

typedef enum { DOWN, UP, PRIMED, N_LISTS } List;

typedef struct {
  gint from, to;
} Rows;

/* A level of a layer as one strip has it, or as all have it. */
typedef struct {
  ClsLevel level;
  Rows reduced, corrected;
} Part;

typedef struct {
  ClsCascade *self;
  const ClsContext *context;
  const ClsBandsParams *params;
  gint top;
  gint base;       /* the last level that is reduced by a launch of its own */
  gint end;        /* the last level that the strips collapse */
  gint strip_rows; /* of that level */
  Part shared[CLS_MAX_LEVELS + 1][2];
  GArray *jobs[N_LISTS][CLS_MAX_LEVELS][2]; /* for the whole of a level */
} Planner;

static gint
layer_channels (const Planner *planner, guint layer)
{
  return layer ? 2 : (gint) cls_context_channels (planner->context);
}

static gint
layer_sub_y (const Planner *planner, guint layer)
{
  return layer ? planner->context->video.format->sub_y : 0;
}

static void
measure_levels (Planner *planner, guint layer)
{
  const ClsRect window = planner->params->window;
  gint width = layer ? (window.x1 + 1) / 2 - (window.x0 + 1) / 2 : window.x1 - window.x0;
  gint height = CLS_DIV_UP (window.y1 - window.y0, 1 << layer_sub_y (planner, layer));

  for (gint k = 0; k <= MAX (planner->top - (gint) layer, 0) && width > 0; k++) {
    /* A row's last run reads up to three runs past its end. */
    const gint stride = CLS_DIV_UP (width * layer_channels (planner, layer), 32) * 32 + 64;

    planner->shared[k][layer] =
        (Part){{.stride = stride, .width = width, .height = height}, {0, height}, {0, height}};
    /* Around a canvas, an odd pixel is dropped: that flattens the blend there, where one more would
     * put a step in it. */
    width = planner->params->wraps ? MAX (width / 2, 1) : (width + 1) / 2;
    height = (height + 1) / 2;
  }
}

/* Gives @rows of the planes from @first to @last their memory. */
static void
place_planes (guint64 *samples, ClsLevel *level, gint first, gint last, Rows rows)
{
  for (gint plane = first; plane <= last; plane++) {
    level->start[plane] = (gint) (*samples + CLS_ROW_PAD - (guint64) rows.from * level->stride);
    *samples += (guint64) (rows.to - rows.from) * level->stride;
  }
}

static GArray *
list_jobs (const Planner *planner, List list, gint k, guint layer)
{
  const ClsBandsParams *params = planner->params;
  const ClsLevel *level = &planner->shared[k][layer].level;
  const gint channels = layer_channels (planner, layer), scale_x = 1 << (k + layer),
             scale_y = 1 << (k + layer_sub_y (planner, layer));
  const guint area = cls_context_run_length (planner->context, CLS_PROGRAM_BANDS) * 2;
  const gint planes =
      list == UP
          ? 1 << (planner->shared[k + 1][layer].level.width ? CLS_BANDS_COLLAPSE : CLS_BANDS_TOP)
      : list == DOWN ? params->planes
                     : CLS_ALL_PLANES;
  g_autoptr (ClsTiles) tiles =
      cls_tiles_new_shaped (level->width * channels, level->height, TILE_SAMPLES, TILE_ROWS);
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (ClsJob));
  GArray *jobs = g_array_new (FALSE, FALSE, sizeof (ClsJob));

  if (list == PRIMED)
    cls_tiles_mark (tiles, (ClsRect){0, 0, tiles->width, tiles->height}, 1);
  else
    cls_tiles_mark_near (tiles, list == UP ? params->corrected : params->compared,
        &(ClsTileView){(double) scale_x / channels, scale_y, (2 + params->wraps) * scale_x,
            2 * scale_y, params->wraps});
  cls_jobs_append (places, planner->context, tiles, MAX (area * CLS_TEAM / CLS_GPU_GROUP, 1));
  for (guint i = 0; i < places->len; i++) {
    for (gint work = 0; work <= CLS_BANDS_TOP; work++) {
      JOB (places, i).kind = 2 * work + (gint) layer;
      if (planes >> work & 1)
        g_array_append_val (jobs, JOB (places, i));
    }
  }
  return jobs;
}

/* The most jobs that lie in any @rows rows of a level's first layer. */
static guint
densest (const Planner *planner, List list, gint k, gint rows)
{
  const GArray *jobs = planner->jobs[list][k][0];
  guint most = 0;

  for (guint first = 0, i = 0; i < jobs->len; i++) {
    while (JOB (jobs, i).y - JOB (jobs, first).y >= rows)
      first++;
    most = MAX (most, i + 1 - first);
  }
  return most;
}

static gint64
count_samples (const GArray *jobs)
{
  gint64 samples = 0;

  for (guint i = 0; i < jobs->len; i++)
    samples += (gint64) JOB (jobs, i).width * JOB (jobs, i).height;
  return samples;
}

static void
choose_one_strip (Planner *planner)
{
  while (planner->end > 1 &&
         count_samples (planner->jobs[UP][planner->end - 1][0]) <= MOST_FOR_ONE_CORE)
    planner->end--;
  planner->base = planner->end;
  planner->strip_rows = CLS_MAX_SIDE;
}

/* Strips take over the levels on which a work-group has only a few rounds to do. */
static void
choose_strips (Planner *planner, guint group)
{
  const ClsContext *context = planner->context;
  const guint teams = MAX (group / CLS_TEAM, 1), strips = MAX (context->device->compute_units, 4);

  planner->end = planner->base = planner->top + 1;
  /* A debug view reads whole levels. */
  if (context->params.debug_view != CLS_VIEW_RESULT)
    return;
  if (context->device->is_cpu) {
    choose_one_strip (planner);
    return;
  }

  for (planner->end = 1; planner->end <= planner->top; planner->end++) {
    planner->strip_rows =
        CLS_DIV_UP (planner->shared[planner->end][0].level.height, (gint) (strips * STRIP_GRID)) *
        STRIP_GRID;
    if (densest (planner, UP, planner->end, planner->strip_rows) <= ROUNDS * teams)
      break;
  }
  for (planner->base = planner->end; planner->base < planner->top; planner->base++) {
    const gint k = planner->base + 1,
               rows = (planner->strip_rows >> (k - planner->end)) + (8 << (planner->top - k));

    if (densest (planner, DOWN, k, rows) <= ROUNDS * teams)
      break;
  }
}

static Rows
clip (Rows rows, const ClsLevel *level)
{
  return (Rows){CLAMP (rows.from, 0, level->height), CLAMP (rows.to, 0, level->height)};
}

/* Works out the rows that strip @n needs of each level, and gives those that it keeps apart memory.
 */
static void
lay_out_strip (Planner *planner, gint n, guint layer, Part parts[][2])
{
  const gint height = planner->strip_rows >> layer_sub_y (planner, layer);
  Rows rows = {n * height, (n + 1) * height};
  gint top = planner->end - 1;

  for (; planner->shared[top + 1][layer].level.width; top++) {
    Part *part = &parts[top + 1][layer];

    *part = planner->shared[top + 1][layer];
    rows = part->corrected = clip (rows, &part->level);
    /* Corrections are computed in pairs of rows. */
    if (rows.from < rows.to)
      rows = (Rows){(rows.from / 2 - 1) & ~1, ((rows.to - 1) / 2 + 3) & ~1};
    else
      rows = (Rows){0, 0};
  }
  for (gint k = top; k >= planner->end; k--) {
    Part *part = &parts[k][layer];
    const Rows above = k < top ? parts[k + 1][layer].reduced : (Rows){0, 0};

    rows = part->corrected;
    if (above.from < above.to)
      rows = (Rows){MIN (rows.from, 2 * above.from - 2), MAX (rows.to, 2 * above.to + 1)};
    part->reduced = clip (rows, &part->level);
    if (k > planner->base)
      place_planes (&planner->self->level_samples, &part->level, CLS_PLANE_DIFFERENCE,
          CLS_PLANE_WEIGHT, part->reduced);
    if (k > planner->end)
      place_planes (&planner->self->level_samples, &part->level, CLS_PLANE_FOR_A, CLS_PLANE_FOR_B,
          part->corrected);
  }
}

static ClsStep
make_step (const Planner *planner, Part parts[][2], gint k)
{
  return (ClsStep){.fine = {parts[k][0].level, parts[k][1].level},
      .coarse = {parts[k + 1][0].level, parts[k + 1][1].level},
      .planes = planner->params->planes,
      .wraps = planner->params->wraps,
      .sub_y = layer_sub_y (planner, 1)};
}

/* Adds the step that writes level @k to the last of @launches. */
static void
add_step (const Planner *planner, GArray *launches, List list, gint k, Part parts[][2])
{
  ClsPlannedLaunch *launch = &g_array_index (launches, ClsPlannedLaunch, launches->len - 1);
  ClsStep step = make_step (planner, parts, list == UP ? k : k - 1);

  step.first_job = (gint) launch->jobs->len;
  step.skipping_level = list != PRIMED && k <= 2 ? k : 0;
  for (guint layer = 0; layer < 2; layer++) {
    const GArray *jobs = planner->jobs[list][k][layer];
    const Rows rows = list == UP ? parts[k][layer].corrected : parts[k][layer].reduced;

    for (guint i = 0; jobs && i < jobs->len && JOB (jobs, i).y < rows.to; i++) {
      ClsJob job = JOB (jobs, i);
      const gint from = MAX (job.y, rows.from), to = MIN (job.y + job.height, rows.to);

      job.y = from;
      job.height = to - from;
      if (from < to)
        g_array_append_val (launch->jobs, job);
    }
  }
  step.n_jobs = (gint) launch->jobs->len - step.first_job;
  g_array_append_val (launch->steps, step);
}

static void
add_launch (GArray *launches, ClsPass pass, guint strips)
{
  const ClsPlannedLaunch launch = {pass, g_array_new (FALSE, FALSE, sizeof (ClsJob)),
      g_array_new (FALSE, FALSE, sizeof (ClsStep)), strips};

  g_array_append_val (launches, launch);
}

static void
add_strips (Planner *planner)
{
  ClsCascade *self = planner->self;
  const gint strips =
      CLS_DIV_UP (planner->shared[planner->end][0].level.height, planner->strip_rows);

  const gint layers = planner->shared[planner->end][1].level.width ? 2 : 1;

  add_launch (self->priming, CLS_PASS_STRIPS, strips * layers);
  add_launch (self->running, CLS_PASS_STRIPS, strips * layers);
  for (gint n = 0; n < strips * layers; n++) {
    Part parts[CLS_MAX_LEVELS + 1][2] = {0};

    lay_out_strip (planner, n % strips, n / strips, parts);
    for (gint k = planner->base + 1; k <= planner->top; k++) {
      add_step (planner, self->priming, PRIMED, k, parts);
      add_step (planner, self->running, DOWN, k, parts);
    }
    for (gint k = planner->top; k >= planner->end; k--)
      add_step (planner, self->running, UP, k, parts);
  }
}

static void
place_shared (Planner *planner)
{
  ClsCascade *self = planner->self;

  for (guint layer = 0; layer < 2; layer++) {
    Part *first = &planner->shared[0][layer];

    place_planes (
        &self->first_samples, &first->level, CLS_PLANE_DIFFERENCE, CLS_PLANE_MASK, first->reduced);
    first->level.start[CLS_PLANE_WEIGHT] = first->level.start[CLS_PLANE_MASK];
    for (gint k = 1; k <= MIN (planner->base, planner->top); k++) {
      Part *part = &planner->shared[k][layer];

      place_planes (&self->level_samples, &part->level, CLS_PLANE_DIFFERENCE,
          k <= planner->end ? CLS_PLANE_FOR_B : CLS_PLANE_WEIGHT, part->reduced);
    }
  }
  for (gint k = 0; k <= planner->top; k++)
    self->steps[k] = make_step (planner, planner->shared, k);
}

static void
clear_launch (gpointer launch)
{
  g_array_unref (((ClsPlannedLaunch *) launch)->jobs);
  g_array_unref (((ClsPlannedLaunch *) launch)->steps);
}

#define FOR_LISTS(planner, list, k, layer)           \
  for (List list = DOWN; (list) < N_LISTS; (list)++) \
    for (gint k = 1; (k) <= (planner)->top; (k)++)   \
      for (guint layer = 0; (layer) < 2 && (planner)->shared[k][layer].level.width; (layer)++)

void
cls_cascade_init (
    ClsCascade *self, const ClsContext *context, const ClsBandsParams *params, guint group)
{
  Planner planner = {
      .self = self, .context = context, .params = params, .top = (gint) params->levels - 1};

  *self = (ClsCascade){.level_samples = CLS_ROW_PAD,
      .priming = g_array_new (FALSE, FALSE, sizeof (ClsPlannedLaunch)),
      .running = g_array_new (FALSE, FALSE, sizeof (ClsPlannedLaunch))};
  g_array_set_clear_func (self->priming, clear_launch);
  g_array_set_clear_func (self->running, clear_launch);
  for (guint layer = 0; layer <= (guint) cls_context_has_chroma (context); layer++)
    measure_levels (&planner, layer);
  FOR_LISTS (&planner, list, k, layer)
    planner.jobs[list][k][layer] = list_jobs (&planner, list, k, layer);
  choose_strips (&planner, group);
  place_shared (&planner);

  for (gint k = 1; k <= MIN (planner.base, planner.top); k++) {
    add_launch (self->priming, k == 1 ? CLS_PASS_FIRST : CLS_PASS_DOWN, 1);
    add_step (&planner, self->priming, PRIMED, k, planner.shared);
    add_launch (self->running, k == 1 ? CLS_PASS_FIRST : CLS_PASS_DOWN, 1);
    add_step (&planner, self->running, DOWN, k, planner.shared);
  }
  if (planner.end <= planner.top)
    add_strips (&planner);
  for (gint k = planner.end - 1; k >= 1; k--) {
    add_launch (self->running, CLS_PASS_UP, 1);
    add_step (&planner, self->running, UP, k, planner.shared);
  }
  FOR_LISTS (&planner, list, k, layer)
    g_array_unref (planner.jobs[list][k][layer]);
}

void
cls_cascade_clear (ClsCascade *self)
{
  g_clear_pointer (&self->priming, g_array_unref);
  g_clear_pointer (&self->running, g_array_unref);
}
