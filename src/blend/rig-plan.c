/* Warped cameras. They are put into groups that do not touch each other. The first group is warped
 * into the output, and each later one is joined to what is there. */

#include "blend/exposure.h"
#include "blend/groups.h"
#include "blend/plan.h"
#include "blend/rig-join.h"
#include "blend/sketch.h"
#include "blend/warp.h"

#define CANVASES 2 /* the output, and picture B */

typedef struct {
  guint32 cameras;
  cl_mem bits;
  gint bits_start; /* of the group's own bitmap */
  ClsJoin *join;
} Group;

typedef struct {
  ClsPlan base;
  const ClsContext *context;
  ClsLayout *layout;
  const ClsCanvas *canvas;
  ClsVideo inputs[CLS_MAX_CAMERAS];        /* by camera, as all below */
  ClsCoverage *coverages[CLS_MAX_CAMERAS]; /* NULL for one without caps */
  ClsWarp *warps[CLS_MAX_CAMERAS];

  ClsExposure *exposure;
  ClsFrame *aside; /* picture B */
  ClsFrame *spare; /* picture A, in image storage */
  cl_mem rests;    /* of the rounding, where there are several joins */
  Group groups[CLS_MAX_CAMERAS];
  guint n_groups;
  gboolean is_notched;
} RigPlan;

static void
clear_groups (RigPlan *self)
{
  for (guint g = 0; g < self->n_groups; g++) {
    cls_mem_release (self->groups[g].bits);
    cls_join_free (self->groups[g].join);
    self->groups[g] = (Group){0};
  }
  self->n_groups = 0;
  g_clear_pointer (&self->rests, cls_mem_release);
}

static void
form_groups (RigPlan *self, guint32 present)
{
  guint32 cameras = 0;

  for (guint camera = 0; camera < self->canvas->n_cameras; camera++)
    if (present >> self->canvas->inputs[camera] & 1)
      cameras |= 1U << camera;

  const ClsGroups groups = cls_groups_form (self->canvas, self->coverages, cameras);

  self->n_groups = groups.count;
  self->is_notched = groups.is_notched;
  for (guint g = 0; g < self->n_groups; g++)
    self->groups[g].cameras = groups.cameras[g];
}

/* @again has the tiles that a later join corrects before anything replaces them. */
static void
chain (ClsJoinShape *shape, const ClsTiles *fates, ClsTiles *again)
{
  CLS_FOR_TILES (again, column, row) {
    guint8 *merged = &CLS_MARK (shape->merged, column, row),
           *later = &CLS_MARK (again, column, row);

    if (*merged && *later)
      *merged += CLS_MERGE_AGAIN;
    if (*merged || CLS_MARK (fates, column, row) == CLS_FATE_REPLACED)
      *later = *merged && (*merged - 1) & CLS_MERGE_CORRECTED;
  }
}

static gboolean
plan_join (
    RigPlan *self, Group *group, ClsField *field, ClsTiles *again, ClsTiles **fates, GError **error)
{
  const ClsContext *context = self->context;
  const gsize corners = (gsize) (field->tiles->columns + 1) * (field->tiles->rows + 1);
  g_auto (ClsJoinShape) shape = {0};

  *fates = cls_rig_join_shape (context, field, self->is_notched, &shape);
  shape.rests = self->rests;
  if (self->rests)
    chain (&shape, *fates, again);
  if (!(shape.field = cls_device_alloc (
            context->device, corners * sizeof (cl_float2), field->corners, error)) ||
      !CLS_CALL (error, clRetainMemObject, group->bits))
    return FALSE;
  shape.bits = group->bits;
  group->join = cls_join_new (context, &shape, error);
  return group->join != NULL;
}

/* Plans group @g, after all later ones. @needed has the tiles that must hold its result when it is
 * done, and gets those that must hold the earlier groups'. */
static gboolean
plan_group (RigPlan *self, guint g, ClsTiles *needed, ClsTiles *again, GError **error)
{
  Group *group = &self->groups[g];
  guint32 sides[2] = {0, group->cameras};

  for (guint earlier = 0; earlier < g; earlier++)
    sides[0] |= self->groups[earlier].cameras;

  g_autoptr (ClsField) field = cls_field_new (self->canvas, self->coverages, sides);
  g_autoptr (ClsTiles) kinds = cls_tiles_new (needed->width, needed->height);
  g_autoptr (ClsTiles) fates = NULL;
  const ClsTiles *blank = g == 0 ? needed : NULL;

  group->bits_start = (gint) field->bits_plane;
  if (!(group->bits = cls_device_alloc (
            self->context->device, 2 * field->bits_plane * sizeof (guint16), field->bits, error)) ||
      (g > 0 && !plan_join (self, group, field, again, &fates, error)))
    return FALSE;

  CLS_FOR_TILES (needed, column, row) {
    const guint8 seen = CLS_MARK (field->tiles, column, row);
    const ClsFate fate = fates                  ? CLS_MARK (fates, column, row)
                         : seen & CLS_SEEN_BY_B ? CLS_FATE_REPLACED
                                                : CLS_FATE_KEPT;
    guint8 *need = &CLS_MARK (needed, column, row);

    if (fate == CLS_FATE_JOINED) {
      CLS_MARK (kinds, column, row) = 1 + CLS_WARP_ASIDE;
      *need = seen & (CLS_SEEN_BY_A | CLS_SEEN_BY_BOTH) ? 1 + CLS_WARP_BLACK : 0;
    } else if (fate == CLS_FATE_REPLACED && *need) {
      CLS_MARK (kinds, column, row) = 1 + (seen & CLS_SEEN_BY_NONE ? CLS_WARP_EDGES : 0);
      *need = 0;
    }
  }

  CLS_FOR_CAMERAS (group->cameras, camera)
    if (!cls_warp_choose (self->warps[camera], kinds, g_steal_pointer (&blank), error))
      return FALSE;
  return TRUE;
}

/* The pyramids get their memory only once it is known that all of them fit. */
static gboolean
plan_groups (RigPlan *self, ClsTiles *needed, ClsTiles *again, GError **error)
{
  guint64 bytes = 0;

  for (guint g = self->n_groups; g-- > 0;) {
    if (!plan_group (self, g, needed, again, error))
      return FALSE;
    bytes += g > 0 ? cls_join_bytes (self->groups[g].join) : 0;
    if (!cls_context_check_memory (self->context, CANVASES, bytes, error))
      return FALSE;
  }
  for (guint g = 1; g < self->n_groups; g++)
    if (!cls_join_allocate (self->groups[g].join, error))
      return FALSE;
  return TRUE;
}

/* With no camera to warp, a join of nothing makes the canvas black. */
static gboolean
plan_darkness (RigPlan *self, ClsTiles *canvas, GError **error)
{
  g_auto (ClsJoinShape)
      shape = {.levels = 1, .merged = cls_tiles_new (canvas->width, canvas->height)};

  cls_tiles_mark (shape.merged, (ClsRect){0, 0, canvas->width, canvas->height}, 1);
  self->n_groups = 1;
  self->groups[0].join = cls_join_new (self->context, &shape, error);
  return self->groups[0].join != NULL;
}

static gboolean
show (ClsPlan *plan, guint32 present, GError **error)
{
  RigPlan *self = (RigPlan *) plan;
  g_autoptr (ClsTiles) needed =
      cls_tiles_new ((gint) self->canvas->width, (gint) self->canvas->height);

  clear_groups (self);
  form_groups (self, present);
  if (self->n_groups == 0)
    return plan_darkness (self, needed, error);

  g_autoptr (ClsTiles) again = cls_tiles_new (needed->width, needed->height);
  /* Two samples a pixel are enough for any YUV format. */
  const gsize samples = (gsize) needed->columns * needed->rows * CLS_TILE * CLS_TILE *
                        MAX (cls_context_channels (self->context), 2);

  if (self->n_groups > 2 &&
      !(self->rests = cls_device_alloc (self->context->device, samples, NULL, error)))
    return FALSE;

  /* What is still needed when the first group is planned is seen by no camera. */
  cls_tiles_mark (needed, (ClsRect){0, 0, needed->width, needed->height}, 1 + CLS_WARP_BLACK);
  return plan_groups (self, needed, again, error);
}

static gboolean
run (ClsPlan *plan, const ClsFrame *const *inputs, ClsFrame *output, GError **error)
{
  RigPlan *self = (RigPlan *) plan;
  const ClsPlace whole = cls_place_whole (&output->video);
  ClsPictures pictures = {{NULL, self->aside}, {whole, whole}};
  const ClsFrame *frames[CLS_MAX_CAMERAS];
  ClsPlace places[CLS_MAX_CAMERAS];

  for (guint camera = 0; camera < self->canvas->n_cameras; camera++) {
    frames[camera] = inputs[self->canvas->inputs[camera]];
    places[camera] = cls_place_whole (&self->inputs[camera]);
  }
  if (self->exposure && !cls_exposure_run (self->exposure, frames, places, error))
    return FALSE;

  for (const Group *group = self->groups; group < self->groups + self->n_groups; group++) {
    CLS_FOR_CAMERAS (group->cameras, camera)
      if (!cls_warp_run (self->warps[camera], frames[camera], group->bits, group->bits_start,
              output, self->aside, error))
        return FALSE;
    if (group->join && !((pictures.frames[0] = cls_frame_readable (output, self->spare, error)) &&
                           cls_join_run (group->join, &pictures, output, error)))
      return FALSE;
  }

  for (guint g = 1; self->context->params.debug_view != CLS_VIEW_RESULT && g < self->n_groups;
       g++) {
    const ClsFrame *result = cls_frame_readable (output, self->spare, error);

    if (!result || !cls_join_draw (self->groups[g].join, &pictures, result, output, error))
      return FALSE;
  }
  return TRUE;
}

static void
free_plan (ClsPlan *plan)
{
  RigPlan *self = (RigPlan *) plan;

  clear_groups (self);
  for (guint camera = 0; camera < CLS_MAX_CAMERAS; camera++) {
    cls_warp_free (self->warps[camera]);
    cls_coverage_free (self->coverages[camera]);
  }
  cls_exposure_free (self->exposure);
  g_clear_pointer (&self->aside, cls_frame_free);
  g_clear_pointer (&self->spare, cls_frame_free);
  cls_layout_unref (self->layout);
  g_free (self);
}

static gboolean
all_miss_the_canvas (const RigPlan *self)
{
  for (guint camera = 0; camera < self->canvas->n_cameras; camera++)
    if (!self->coverages[camera] || self->coverages[camera]->tiles->len > 0)
      return FALSE;
  return TRUE;
}

static gboolean
plan_cameras (RigPlan *self, const ClsVideo *inputs, GError **error)
{
  const ClsContext *context = self->context;
  g_auto (ClsProbes) probes = {0};

  for (guint camera = 0; camera < self->canvas->n_cameras; camera++) {
    const ClsVideo *input = &inputs[self->canvas->inputs[camera]];

    if (input->format && MIN (input->width, input->height) < CLS_LEAST_SIDE)
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "sink_%u is too small to warp (%ux%u): use at least %d px a side",
          self->canvas->inputs[camera], input->width, input->height, CLS_LEAST_SIDE);
    self->inputs[camera] = *input;
  }
  if (!cls_context_check_memory (context, CANVASES, 0, error) ||
      !cls_context_check_memory (
          context, CANVASES, cls_sketch_bytes (context, self->layout, self->inputs), error) ||
      !(self->aside = cls_frame_new (context->device, &context->video, context->storage, error)) ||
      (context->storage == CLS_STORAGE_IMAGE && !(self->spare = cls_frame_new (context->device,
                                                      &context->video, context->storage, error))))
    return FALSE;
  cls_coverages_init (self->coverages, context, self->layout, self->inputs, 1);

  self->base.is_blank = all_miss_the_canvas (self);

  for (guint camera = 0; camera < self->canvas->n_cameras; camera++)
    if (self->coverages[camera] &&
        !(self->warps[camera] = cls_warp_new (context, self->coverages[camera], error)))
      return FALSE;
  if (!context->params.exposure)
    return TRUE;
  cls_probes_init_rig (&probes, self->layout, self->coverages);
  self->exposure = cls_exposure_new (context, &probes, error);
  return self->exposure != NULL;
}

ClsPlan *
cls_rig_plan_new (
    const ClsContext *context, ClsLayout *layout, const ClsVideo *inputs, GError **error)
{
  RigPlan *self = g_new0 (RigPlan, 1);

  self->base = (ClsPlan){.show = show, .run = run, .free = free_plan};
  self->context = context;
  self->layout = cls_layout_ref (layout);
  self->canvas = cls_layout_canvas (layout);
  if (plan_cameras (self, inputs, error))
    return &self->base;
  free_plan (&self->base);
  return NULL;
}
