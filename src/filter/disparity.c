#include "filter/disparity.h"

#include "device/kernel.h"
#include "disparity_job.h"

/* Candidates, map columns and output pixels all go in sixteens. */
#define LANES 16
#define MAP_ALIGNMENT 64

/* A CPU tile's column sums stay in the second-level cache. */
#define CPU_MAX_TILE 256
#define CPU_JOBS_PER_UNIT 8

/* The costs that a work-group hands over fit the 32 KiB of local memory that every device has. */
#define GPU_GROUP_COSTS 4096
#define GPU_MAX_GROUP_COSTS 7168
#define GPU_WARP 32 /* work-items that get their registers together */

struct ClsDisparity {
  DisparityJob job;
  ClsKernel *prefilter, *match;
  ClsRange prefilter_range, match_range;
  cl_mem maps;
  cl_mem column_sums; /* for the CPU's matcher alone */
};

static gboolean
check_params (const ClsDisparityParams *params, GError **error)
{
  if (!cls_check_range ("", "disparities", params->disparities, 1, CLS_MAX_DISPARITIES, error) ||
      !cls_check_range (
          "", "min-disparity", params->min_disparity, -CLS_MAX_SIDE, CLS_MAX_SIDE, error) ||
      !cls_check_range (
          "", "block-size", params->block_size, CLS_MIN_BLOCK_SIZE, CLS_MAX_BLOCK_SIZE, error) ||
      !cls_check_range (
          "", "prefilter-cap", params->prefilter_cap, 1, CLS_MAX_PREFILTER_CAP, error) ||
      !cls_check_range ("", "uniqueness", params->uniqueness, 0, CLS_MAX_UNIQUENESS, error))
    return FALSE;
  if (params->block_size % 2 == 0)
    return cls_fail (error, CLS_ERROR_SETTINGS, "block-size %d is even: use %d or %d",
        params->block_size, params->block_size - 1, params->block_size + 1);
  return TRUE;
}

static gboolean
check_pictures (const ClsVideo *left, const ClsVideo *right, GError **error)
{
  const ClsFormat *format = left->format->model == CLS_MODEL_RGB ? left->format : right->format;

  if (format->model == CLS_MODEL_RGB)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "%s has no luma to match: convert it to a grey or YUV format", format->name);
  if (left->width != right->width || left->height != right->height)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the left picture is %ux%u and the right one %ux%u: a rectified pair has one size",
        left->width, left->height, right->width, right->height);
  return cls_check_range ("", "width", (gint) left->width, 1, CLS_MAX_SIDE, error) &&
         cls_check_range ("", "height", (gint) left->height, 1, CLS_MAX_SIDE, error);
}

static LumaLayout
luma_layout (const ClsFormat *format)
{
  const ClsComponent *luma = &format->components[0];
  const gint top = format->bits + format->shift + 8 * luma->offset;

  return (LumaLayout){.bytes = format->bytes * luma->step,
      .shift = 16 - top,
      .mask = 0xffff << (16 - format->bits) & 0xffff};
}

/* Bands share the rows out evenly. Each starts by summing a block's rows, so they are only as many
 * as it takes to give the device @wanted_groups. */
static void
plan_bands (ClsDisparity *self, gint wanted_groups, gint least_rows, gint group)
{
  DisparityJob *job = &self->job;
  const gint tiles = CLS_DIV_UP (job->width, job->tile);

  job->band = MAX (CLS_DIV_UP (job->height, MAX (wanted_groups / tiles, 1)), least_rows);
  self->match_range = (ClsRange){
      .items = {(gsize) tiles * group, CLS_DIV_UP (job->height, job->band)}, .group = {group}};
}

static gboolean
build_matcher (ClsDisparity *self, ClsDevice *device, const char *file, const char *options,
    ClsStorage storage, GError **error)
{
  const ClsProgramParams program = {.file = file, .options = options, .storage = storage};

  g_clear_pointer (&self->match, cls_kernel_free);
  self->match = cls_kernel_new (device, &program, "match", error);
  return self->match != NULL;
}

static gboolean
plan_cpu_matcher (ClsDisparity *self, ClsDevice *device, ClsStorage storage, GError **error)
{
  DisparityJob *job = &self->job;
  const gint vectors = CLS_DIV_UP (job->disparities, LANES);
  const gint most_cost = job->block * job->block * (job->sobel ? 2 * job->cap : G_MAXUINT8);
  g_autofree char *options = g_strdup_printf ("-DVECTORS=%d -DWIDE=%d -DMAX_SPAN=%d", vectors,
      most_cost >= G_MAXUINT16, CPU_MAX_TILE + CLS_MAX_BLOCK_SIZE - 1);

  job->tile = LANES * CLS_DIV_UP (job->width, LANES * CLS_DIV_UP (job->width, CPU_MAX_TILE));
  plan_bands (self, (gint) device->compute_units * CPU_JOBS_PER_UNIT, 2 * job->block, 1);

  const gsize bytes = self->match_range.items[0] * self->match_range.items[1] *
                      (job->tile + job->block) * vectors * sizeof (cl_ushort16);

  self->column_sums = cls_device_alloc (device, bytes, NULL, error);
  return self->column_sums &&
         build_matcher (self, device, "disparity_cpu.cl", options, storage, error);
}

/* A GPU that cannot run the work-groups gets the CPU's matcher, which needs none. */
static gboolean
plan_gpu_matcher (ClsDisparity *self, ClsDevice *device, ClsStorage storage, GError **error)
{
  DisparityJob *job = &self->job;
  const gint vectors = CLS_DIV_UP (job->disparities, LANES), candidates = LANES * vectors;
  /* A work-item reads a block's width past its pixels, so under a wide block it takes more. */
  const gboolean is_long = job->block > LANES && 2 * LANES * candidates <= GPU_MAX_GROUP_COSTS;
  const gint segment = is_long ? 2 * LANES : LANES;
  const gint segments = MAX (GPU_GROUP_COSTS / (segment * candidates), 1);
  const gint group = segments * candidates / 4;
  /* As many as have room for their registers at once. */
  const gint groups_per_unit = (is_long ? 8 : 12) / CLS_DIV_UP (group, GPU_WARP);
  g_autofree char *options = g_strdup_printf (
      "-DVECTORS=%d -DBLOCK=%d -DSEGMENT=%d -DSEGMENTS=%d", vectors, job->block, segment, segments);

  job->tile = segment * segments;
  plan_bands (self, (gint) device->compute_units * groups_per_unit, 1, group);
  if (!build_matcher (self, device, "disparity_gpu.cl", options, storage, error))
    return FALSE;
  return cls_kernel_max_group (self->match) >= (gsize) group ||
         plan_cpu_matcher (self, device, storage, error);
}

static gboolean
plan_prefilter (ClsDisparity *self, ClsDevice *device, ClsStorage storage, GError **error)
{
  DisparityJob *job = &self->job;
  /* The matchers read whole tiles, and whole vectors of candidates and of columns. */
  const gint columns = CLS_DIV_UP (job->width, job->tile) * job->tile + job->block +
                       (CLS_DIV_UP (job->disparities, LANES) + 1) * LANES;

  job->stride = CLS_DIV_UP (columns, MAP_ALIGNMENT) * MAP_ALIGNMENT;
  self->prefilter_range =
      device->is_cpu ? (ClsRange){.items = {1, job->height, 2}}
                     : (ClsRange){.items = {job->stride / LANES, job->height, 2}, .group = {16, 8}};

  const guint64 bytes = (guint64) N_MAPS * job->stride * job->height;

  if (!cls_device_check_memory (device, bytes, "matching this pair", error))
    return FALSE;
  self->maps = cls_device_alloc (device, bytes, NULL, error);
  if (!self->maps)
    return FALSE;
  self->prefilter = cls_kernel_new (device,
      &(ClsProgramParams){.file = "disparity_prefilter.cl", .storage = storage}, "prefilter",
      error);
  return self->prefilter != NULL;
}

ClsDisparity *
cls_disparity_new (ClsDevice *device, const ClsVideo *left, const ClsVideo *right,
    ClsStorage storage, const ClsDisparityParams *params, GError **error)
{
  if (!check_params (params, error) || !check_pictures (left, right, error))
    return NULL;

  g_autoptr (ClsDisparity) self = g_new0 (ClsDisparity, 1);

  self->job = (DisparityJob){
      .width = (gint) left->width,
      .height = (gint) left->height,
      .disparities = params->disparities,
      .max_disparity = params->min_disparity + params->disparities - 1,
      .block = params->block_size,
      .sobel = params->prefilter == CLS_PREFILTER_XSOBEL,
      .cap = params->prefilter_cap,
      .texture_threshold = params->texture_threshold,
      .uniqueness = params->uniqueness,
      .left = luma_layout (left->format),
      .right = luma_layout (right->format),
  };
  if (!(device->is_cpu ? plan_cpu_matcher : plan_gpu_matcher) (self, device, storage, error) ||
      !plan_prefilter (self, device, storage, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
cls_disparity_free (ClsDisparity *self)
{
  if (!self)
    return;
  g_clear_pointer (&self->prefilter, cls_kernel_free);
  g_clear_pointer (&self->match, cls_kernel_free);
  g_clear_pointer (&self->maps, clReleaseMemObject);
  g_clear_pointer (&self->column_sums, clReleaseMemObject);
  g_free (self);
}

gboolean
cls_disparity_run (ClsDisparity *self, const ClsFrame *left, const ClsFrame *right,
    ClsFrame *output, GError **error)
{
  DisparityJob job = self->job;
  const ClsArg match_args[] = {CLS_MEM (self->maps), CLS_PLANE (&output->planes[0]),
      CLS_VALUE (job), CLS_MEM (self->column_sums)};

  job.output_bytes = output->video.format->bytes;
  if (!left || !right)
    job.texture_threshold = G_MAXINT;
  else if (!CLS_RUN (self->prefilter, &self->prefilter_range, error, CLS_PLANE (&left->planes[0]),
               CLS_PLANE (&right->planes[0]), CLS_MEM (self->maps), CLS_VALUE (job)))
    return FALSE;
  return cls_kernel_run (self->match, &self->match_range, match_args,
      G_N_ELEMENTS (match_args) - (self->column_sums == NULL), error);
}
