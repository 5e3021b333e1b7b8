/* Two aligned pictures side by side: one join, whose window is their overlap. */
#include "blend/bands.h"
#include "blend/exposure.h"
#include "blend/jobs.h"
#include "blend/join.h"
#include "blend/plan.h"

typedef struct {
  ClsPlan base;
  const ClsContext *context;
  ClsPlace places[2];
  ClsRect window;
  ClsExposure *exposure;
  ClsJoin *join;
  ClsFrame *spare; /* for a debug view in image storage */
  ClsFrame *none;  /* stands in for a camera without a picture, and is never read */

  /* Where the merge window is not as wide as the overlap, the join writes this frame. */
  ClsFrame *natural;
  ClsStretch map;
  ClsJobs stretched;
  ClsKernel *stretch;
} PairPlan;

static gboolean
rect_holds (ClsRect outer, ClsRect inner)
{
  return outer.x0 <= inner.x0 && outer.y0 <= inner.y0 && outer.x1 >= inner.x1 &&
         outer.y1 >= inner.y1;
}

static gboolean
rects_touch (ClsRect a, ClsRect b)
{
  return !cls_rect_is_empty (cls_rect_intersect (a, b));
}

static gboolean
both_see (const PairPlan *self, ClsRect rect)
{
  return rect_holds (self->places[0].seen, rect) && rect_holds (self->places[1].seen, rect);
}

static gint
sides_of (ClsRect tile, ClsRect mixed)
{
  return (tile.x0 < mixed.x1 ? CLS_MERGE_A : 0) | (tile.x1 > mixed.x0 ? CLS_MERGE_B : 0);
}

/* Lets the seam move as far as leaves the pyramid its reach, and returns that distance. */
static gint
lay_out_seam (const PairPlan *self, ClsJoinShape *shape, gint room)
{
  ClsSeamCells *cells = &shape->cells;
  const ClsRect both = cls_rect_intersect (self->places[0].seen, self->places[1].seen);
  const gint height = shape->info.window.y1;

  cls_seam_cells_init (cells, height);
  /* A large picture with room for twice the cell gives up some detail for half the time. */
  if (cells->cell > 4 && height / cells->cell > 200 && room / cells->cell >= 20)
    cells->cell *= 2;
  while (
      CLS_DIV_UP (height, cells->cell) > cls_seam_most_rows (room / cells->cell + CLS_SEAM_OUTLOOK))
    cells->cell *= 2;

  /* The cells beyond the last one must lie in the window too. */
  const gint fitting = (shape->info.seam_x - shape->info.window.x0) / cells->cell;
  const gint last = MAX (MIN (room / cells->cell, fitting - CLS_SEAM_OUTLOOK - 1), 0);
  const ClsStrand strand = {0, CLS_DIV_UP (height, cells->cell)};

  for (gint t = 0; t < strand.count; t++) {
    /* Above and below the overlap there is nothing to compare, so its end stands in. */
    const gint half = cells->cell / 2,
               y = CLAMP (t * cells->cell + half, both.y0 + half, both.y1 - half);
    const ClsSeamRow row = {
        (float) shape->info.seam_x, (float) y, (float) cells->cell, 0, -last, last};

    g_array_append_val (cells->rows, row);
  }
  g_array_append_val (cells->strands, strand);
  cells->reach = last ? last + CLS_SEAM_OUTLOOK : 0;
  return last * cells->cell;
}

/* Fills in the window's part of @shape, and returns where both pictures may show. */
static ClsRect
shape_window (const PairPlan *self, ClsJoinShape *shape, ClsRect *corrected)
{
  const ClsBlendParams *params = &self->context->params;
  const ClsRect window = self->window;
  const gint half = (window.x1 - window.x0) / 2, seam = window.x0 + half,
             fade = (gint) (params->feather + 1) / 2;
  const gboolean dynamic = params->seam == CLS_SEAM_DYNAMIC;

  shape->info = (ClsJoinInfo){.window = window, .seam_x = seam};
  shape->overlap = cls_rect_intersect (self->places[0].seen, self->places[1].seen);
  shape->levels =
      params->levels ? params->levels : cls_bands_fitting ((half - fade) / (dynamic ? 2 : 1));

  const gint reach = cls_bands_reach (shape->levels);
  const gint roam = fade + 1 + (dynamic ? lay_out_seam (self, shape, half - fade - reach) : 0);
  /* A picture may also have to fill in for the other, and a debug view shows the whole window. */
  const gboolean near_seam = both_see (self, window) && !self->context->video.format->has_alpha &&
                             params->debug_view == CLS_VIEW_RESULT;
  const ClsRect mixed = near_seam ? (ClsRect){seam - roam, 0, seam + roam, window.y1} : window;
  const ClsRect reached =
      cls_rect_intersect (window, (ClsRect){mixed.x0 - reach, 0, mixed.x1 + reach, window.y1});
  const ClsRect within = {reached.x0 - window.x0, 0, reached.x1 - window.x0, window.y1};

  shape->compared = cls_tiles_new (window.x1 - window.x0, window.y1);
  shape->corrected = cls_tiles_new (window.x1 - window.x0, window.y1);
  cls_tiles_mark (shape->compared, within, 1);
  shape->fills_in = !near_seam && params->debug_view == CLS_VIEW_RESULT &&
                    cls_context_in_host_memory (self->context);
  if (near_seam || shape->fills_in) {
    shape->meetings = cls_tiles_new (window.x1 - window.x0, window.y1);
    cls_tiles_mark (
        shape->meetings, (ClsRect){mixed.x0 - window.x0, 0, mixed.x1 - window.x0, window.y1}, 1);
  }
  CLS_FOR_TILES (shape->compared, column, row) {
    ClsRect tile = cls_tiles_rect (shape->compared, column, row);

    tile.x0 += window.x0;
    tile.x1 += window.x0;
    if (CLS_MARK (shape->compared, column, row))
      CLS_MARK (shape->compared, column, row) +=
          sides_of (tile, mixed) | (both_see (self, tile) ? 0 : CLS_MERGE_EDGES);
    if (shape->fills_in && !both_see (self, tile))
      CLS_MARK (shape->meetings, column, row) += CLS_MERGE_A | CLS_MERGE_B;
  }
  /* The output's tiles lie on another grid than the window's. */
  cls_tiles_mark (
      shape->corrected, (ClsRect){within.x0 - CLS_TILE, 0, within.x1 + CLS_TILE, within.y1}, 1);
  *corrected = shape->levels > 1 ? reached : (ClsRect){0};
  return mixed;
}

static gboolean
show (ClsPlan *plan, guint32 present, GError **error)
{
  PairPlan *self = (PairPlan *) plan;
  const ClsVideo *canvas = &self->context->video;
  g_auto (ClsJoinShape)
      shape = {.levels = 1, .merged = cls_tiles_new ((gint) canvas->width, (gint) canvas->height)};
  const gboolean joined = (present & 3) == 3 &&
                          rects_touch (self->places[0].seen, self->places[1].seen) &&
                          !cls_rect_is_empty (self->window);
  ClsRect corrected = {0};
  const ClsRect mixed = joined ? shape_window (self, &shape, &corrected) : (ClsRect){0};

  CLS_FOR_TILES (shape.merged, column, row) {
    const ClsRect tile = cls_tiles_rect (shape.merged, column, row);
    gint kind = 0;

    for (guint i = 0; i < 2; i++)
      if (present >> i & 1 && rects_touch (self->places[i].seen, tile))
        kind |= CLS_MERGE_A << i;
    if (kind == (CLS_MERGE_A | CLS_MERGE_B) && joined)
      kind = sides_of (tile, mixed);
    for (guint i = 0; i < 2; i++)
      if (kind & CLS_MERGE_A << i && !rect_holds (self->places[i].seen, tile))
        kind |= CLS_MERGE_EDGES;
    if (kind && rects_touch (corrected, tile))
      kind |= CLS_MERGE_CORRECTED | (rect_holds (self->window, tile) ? 0 : CLS_MERGE_EDGES);
    CLS_MARK (shape.merged, column, row) = 1 + kind;
  }

  g_clear_pointer (&self->join, cls_join_free);
  self->join = cls_join_new (self->context, &shape, error);
  return self->join &&
         cls_context_check_memory (self->context, 1, cls_join_bytes (self->join), error) &&
         cls_join_allocate (self->join, error);
}

static gboolean
run (ClsPlan *plan, const ClsFrame *const *inputs, ClsFrame *output, GError **error)
{
  PairPlan *self = (PairPlan *) plan;
  const ClsContext *context = self->context;
  ClsFrame *joined = self->natural ? self->natural : output;
  const cl_float siting = cls_context_siting (context).s[0];
  ClsPictures pictures;

  for (guint i = 0; i < 2; i++) {
    pictures.frames[i] = inputs[i] ? inputs[i] : self->none;
    pictures.places[i] = inputs[i] ? self->places[i] : (ClsPlace){0};
  }
  if ((self->exposure && !cls_exposure_run (self->exposure, inputs, self->places, error)) ||
      !cls_join_run (self->join, &pictures, joined, error))
    return FALSE;

  if (context->params.debug_view != CLS_VIEW_RESULT) {
    const ClsFrame *result = cls_frame_readable (joined, self->spare, error);

    if (!result || !cls_join_draw (self->join, &pictures, result, joined, error))
      return FALSE;
  }
  return !self->natural || CLS_RUN_JOBS (context, self->stretch, &self->stretched, error,
                               CLS_FRAME (joined), CLS_SIZE (joined->video), CLS_VALUE (self->map),
                               CLS_VALUE (siting), CLS_FRAME (output), CLS_SIZE (output->video));
}

static void
free_plan (ClsPlan *plan)
{
  PairPlan *self = (PairPlan *) plan;

  cls_exposure_free (self->exposure);
  cls_join_free (self->join);
  g_clear_pointer (&self->spare, cls_frame_free);
  g_clear_pointer (&self->none, cls_frame_free);
  g_clear_pointer (&self->natural, cls_frame_free);
  g_clear_pointer (&self->stretch, cls_kernel_free);
  cls_jobs_clear (&self->stretched);
  g_free (self);
}

/* Makes the context's canvas as wide as the pictures are with the window at the overlap's width. */
static gboolean
plan_stretch (PairPlan *self, ClsContext *context, const ClsPair *pair, GError **error)
{
  const gint natural = self->places[1].seen.x1, more = pair->merge_width - pair->overlap;
  const float local = (float) pair->overlap / (float) pair->merge_width,
              global = (float) natural / (float) (natural + more);
  g_autoptr (ClsTiles) tiles = cls_tiles_new (pair->width, pair->height);

  if (pair->scale_mode == CLS_SCALE_GLOBAL)
    self->map =
        (ClsStretch){{0, natural + more, natural + more}, {global, global, global}, {0, 0, 0}};
  else
    self->map = (ClsStretch){{pair->merge_x, pair->merge_x + pair->merge_width, natural + more},
        {1, local, 1}, {0, (float) pair->merge_x * (1 - local), (float) -more}};
  cls_tiles_mark (tiles, (ClsRect){0, 0, pair->width, pair->height}, 1);

  /* Interpolation needs two chroma samples each way. */
  context->video.width = MAX (natural, 4);
  context->video.height = MAX (pair->height, 4);
  return (self->natural =
                 cls_frame_new (context->device, &context->video, context->storage, error)) &&
         (self->stretch =
                 cls_context_kernel (context, CLS_PROGRAM_STRETCH, "stretch", NULL, error)) &&
         cls_jobs_init (&self->stretched, context, CLS_PROGRAM_STRETCH, tiles, error);
}

static gboolean
plan_frames (PairPlan *self, GError **error)
{
  const ClsContext *context = self->context;
  ClsVideo tiny = context->video;

  tiny.width = tiny.height = 2;
  if (context->params.debug_view != CLS_VIEW_RESULT && context->storage == CLS_STORAGE_IMAGE &&
      !(self->spare = cls_frame_new (context->device, &context->video, context->storage, error)))
    return FALSE;
  self->none = cls_frame_new (context->device, &tiny, context->storage, error);
  return self->none != NULL;
}

ClsPlan *
cls_pair_plan_new (ClsContext *context, const ClsPair *wanted, GError **error)
{
  ClsPair pair = *wanted;

  if (!cls_pair_resolve (&pair, error))
    return NULL;

  PairPlan *self = g_new0 (PairPlan, 1);
  g_auto (ClsProbes) probes = {0};

  self->base = (ClsPlan){.show = show, .run = run, .free = free_plan};
  self->context = context;
  /* A fade that ran past the window would leave a step at each of its edges. */
  context->params.feather = MIN (context->params.feather, (guint) pair.overlap);
  self->window = (ClsRect){pair.merge_x, 0, pair.merge_x + pair.overlap, pair.height};
  for (gint i = 0; i < 2; i++) {
    const ClsPairInput *input = &pair.inputs[i];
    const gint x = pair.merge_x - input->merge_x;

    self->places[i] = (ClsPlace){x, input->ypos,
        {i ? self->window.x0 : x + input->valid_x, input->ypos,
            i ? x + input->valid_x + input->valid_width : self->window.x1,
            input->ypos + input->height}};
    context->odd |= (x | input->ypos | self->places[i].seen.x0 | self->places[i].seen.x1) & 1;
  }
  cls_probes_init_pair (&probes, cls_rect_intersect (self->places[0].seen, self->places[1].seen));

  if (!((!cls_pair_is_stretched (&pair) || plan_stretch (self, context, &pair, error)) &&
          plan_frames (self, error) &&
          (!context->params.exposure ||
              (self->exposure = cls_exposure_new (context, &probes, error))))) {
    free_plan (&self->base);
    return NULL;
  }
  return &self->base;
}
