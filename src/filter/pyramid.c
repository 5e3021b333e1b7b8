#include "filter/pyramid.h"

#include "device/kernel.h"
#include "filter/launch.h"

#include <math.h>

/* With their margins, the tiles of halve-twice.cl give each of 512 work-items one block. */
#define TILE_BLOCKS 30
#define TILE_ROWS 12
#define TILE_GROUP 512

/* From a larger level, or a coloured one, a GPU makes two sooner in two launches than in one. */
#define MOST_BYTES_FOR_TWO (2 << 20)

/* As halve-bands.cl wants them. */
#define BAND_STEPS 4
#define BAND_MULTIPLE 8
#define LEAST_BAND 32
/* A smaller level is done on one core before a second launch could start. */
#define LEAST_BYTES_TO_SHARE (384 << 10)

struct ClsPyramid {
  ClsDevice *device;
  guint last;    /* the smallest level that is wanted */
  guint in_twos; /* the level from which on halve_twice makes the rest */
  guint lanes, border_value;
  ClsKernel *blur, *resize; /* at half scale, the blur also decimates */
  ClsKernel *halve_twice;
  ClsKernel *halve_bands;                /* makes all levels, where there is one */
  ClsFrame *blurred;                     /* between the two; each level uses its top left corner */
  ClsFrame *between[CLS_PYRAMID_LEVELS]; /* the levels that are not wanted */
};

ClsVideo
cls_pyramid_level (const ClsVideo *base, ClsPyramidScale scale, guint level)
{
  double factor = exp2 (level / (scale == CLS_PYRAMID_ORB ? -4.0 : -1.0));
  ClsVideo video = *base;

  video.width = (guint) ceil (base->width * factor);
  video.height = (guint) ceil (base->height * factor);
  return video;
}

static gboolean
check (const ClsFormat *format, const ClsPyramidParams *params, GError **error)
{
  guint top = (1U << format->bits) - 1;
  gboolean nv12 = format->n_planes == 2 && format->bytes == 1;

  if (format->model != CLS_MODEL_GRAY && !format->components[3].step && !nv12)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "a pyramid cannot be made of %s: convert it to grey, NV12 or 32-bit RGB", format->name);
  if (params->border == CLS_BORDER_CONSTANT && params->border_value > top)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "border-value %u is no code of %s: give one from 0 to %u", params->border_value,
        format->name, top);
  return TRUE;
}

static gboolean
build_kernels (ClsPyramid *self, const ClsFormat *format, const ClsPyramidParams *params,
    ClsStorage storage, GError **error)
{
  gboolean orb = params->scale == CLS_PYRAMID_ORB;
  gboolean in_bands = !orb && cls_launch_is_wide (self->device, storage);
  guint channels = format->components[0].step;

  self->lanes = cls_launch_is_wide (self->device, storage) ? 16 : channels == 4 ? 4 : 8;

  g_autofree char *options =
      g_strdup_printf ("-DVEC=%u -DBYTES=%u -DCHANNELS=%u -DCHROMA=%d "
                       "-DBORDER=%d -DHALVE=%d -DTILE_BLOCKS=%d -DTILE_ROWS=%d",
          self->lanes, format->bytes, channels, format->n_planes > 1, params->border, !orb,
          TILE_BLOCKS, TILE_ROWS);
  ClsProgramParams once = {.file = "pyramid.cl", .options = options, .storage = storage};
  ClsProgramParams twice = {.file = "halve-twice.cl", .options = options, .storage = storage};
  ClsProgramParams bands = {.file = "halve-bands.cl", .options = options, .storage = storage};
  const struct {
    gboolean needed;
    ClsKernel **kernel;
    const ClsProgramParams *program;
    const char *name;
  } kernels[] = {
      {in_bands && self->last > 0, &self->halve_bands, &bands, "halve_bands"},
      {!in_bands && self->in_twos > 0, &self->blur, &once, "blur"},
      {orb && self->last > 0, &self->resize, &once, "resize"},
      {self->in_twos < self->last, &self->halve_twice, &twice, "halve_twice"},
  };

  for (guint i = 0; i < G_N_ELEMENTS (kernels); i++) {
    if (!kernels[i].needed)
      continue;
    *kernels[i].kernel = cls_kernel_new (self->device, kernels[i].program, kernels[i].name, error);
    if (!*kernels[i].kernel)
      return FALSE;
  }
  return TRUE;
}

static gboolean
allocate_frames (ClsPyramid *self, const ClsVideo *base, const ClsPyramidParams *params,
    ClsStorage storage, GError **error)
{
  for (guint level = 1; level < self->last; level++) {
    ClsVideo video = cls_pyramid_level (base, params->scale, level);

    if (params->wanted >> level & 1)
      continue;
    self->between[level] = cls_frame_new (self->device, &video, storage, error);
    if (!self->between[level])
      return FALSE;
  }
  if (!self->resize)
    return TRUE;
  self->blurred = cls_frame_new (self->device, base, storage, error);
  return self->blurred != NULL;
}

static guint
first_in_twos (const ClsPyramid *self, const ClsVideo *base, ClsPyramidScale scale)
{
  gboolean pays =
      !self->device->is_cpu && scale == CLS_PYRAMID_HALF && base->format->model == CLS_MODEL_GRAY;
  guint level = self->last;

  for (; pays && level >= 2; level -= 2) {
    ClsVideo video = cls_pyramid_level (base, scale, level - 2);

    if ((guint64) cls_video_row_bytes (&video, 0) * video.height > MOST_BYTES_FOR_TWO)
      break;
  }
  return level;
}

ClsPyramid *
cls_pyramid_new (
    ClsDevice *device, const ClsVideo *base, const ClsPyramidParams *params, GError **error)
{
  g_autoptr (ClsPyramid) self = g_new0 (ClsPyramid, 1);
  ClsStorage storage = cls_storage_resolve (device, params->storage, base);

  self->device = cls_device_ref (device);
  self->border_value = params->border_value;
  for (guint64 rest = params->wanted >> 1; rest; rest >>= 1)
    self->last++;
  self->in_twos = first_in_twos (self, base, params->scale);

  if (!check (base->format, params, error) ||
      !build_kernels (self, base->format, params, storage, error) ||
      !allocate_frames (self, base, params, storage, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
cls_pyramid_free (ClsPyramid *self)
{
  if (!self)
    return;
  for (guint level = 0; level < CLS_PYRAMID_LEVELS; level++)
    g_clear_pointer (&self->between[level], cls_frame_free);
  g_clear_pointer (&self->blurred, cls_frame_free);
  g_clear_pointer (&self->blur, cls_kernel_free);
  g_clear_pointer (&self->resize, cls_kernel_free);
  g_clear_pointer (&self->halve_twice, cls_kernel_free);
  g_clear_pointer (&self->halve_bands, cls_kernel_free);
  cls_device_unref (self->device);
  g_free (self);
}

/* The first plane and the last, which may be the same. */
#define PLANES(frame) \
  CLS_PLANE (&(frame)->planes[0]), CLS_PLANE (&(frame)->planes[(frame)->video.format->n_planes - 1])

static cl_int2
size_of (const ClsFrame *frame)
{
  return (cl_int2){{(cl_int) frame->video.width, (cl_int) frame->video.height}};
}

/* Blur and resize take the same arguments, and treat chroma as further rows under the luma.
 * A work-item of a GPU writes @step_x pixels. */
static gboolean
launch (ClsPyramid *self, ClsKernel *kernel, guint step_x, const ClsFrame *from, ClsFrame *to,
    GError **error)
{
  gboolean chroma = from->video.format->n_planes > 1;
  guint rows = to->video.height + (chroma ? cls_video_rows (&to->video, 1) : 0);
  ClsLaunch work = cls_launch_rows (self->device, CLS_DIV_UP (to->video.width, step_x), rows);
  cl_int2 from_size = size_of (from), to_size = size_of (to);
  cl_ulong4 steps;

  for (guint i = 0; i < 4; i++) {
    guint share = i < 2 ? 1 : 2;

    steps.s[i] = ((cl_ulong) CLS_DIV_UP (from_size.s[i % 2], share) << 32) /
                 CLS_DIV_UP (to_size.s[i % 2], share);
  }

  return CLS_RUN (kernel, &work.range, error, PLANES (from), PLANES (to), CLS_VALUE (from_size),
      CLS_VALUE (to_size), CLS_VALUE (steps), CLS_INT (self->border_value), CLS_INT (work.band));
}

static gboolean
reduce (ClsPyramid *self, const ClsFrame *from, ClsFrame *to, GError **error)
{
  if (!self->resize)
    return launch (self, self->blur, self->lanes, from, to, error);

  ClsFrame corner = *self->blurred;

  corner.video = from->video;
  return launch (self, self->blur, 2 * self->lanes, from, &corner, error) &&
         launch (self, self->resize, self->lanes, &corner, to, error);
}

/* From frames[0] to the next two. */
static gboolean
reduce_twice (ClsPyramid *self, ClsFrame *const *frames, GError **error)
{
  const ClsVideo *middle = &frames[1]->video;
  guint tiles_down = CLS_DIV_UP (middle->height, TILE_ROWS);
  gsize group = MIN (TILE_GROUP, cls_kernel_max_group (self->halve_twice));
  ClsRange range = {
      {group, CLS_DIV_UP (middle->width, TILE_BLOCKS * self->lanes), tiles_down}, {group}};
  cl_int2 size = size_of (frames[0]);

  return CLS_RUN (self->halve_twice, &range, error, CLS_PLANE (frames[0]->planes),
      CLS_PLANE (frames[1]->planes), CLS_PLANE (frames[2]->planes), CLS_VALUE (size),
      CLS_INT (self->border_value));
}

static ClsFrame *
frame_of (const ClsPyramid *self, ClsFrame *const *levels, guint level)
{
  return self->between[level] ? self->between[level] : levels[level];
}

static guint
band_of (const ClsPyramid *self, const ClsVideo *from, guint rows)
{
  gboolean shares = (guint64) cls_video_row_bytes (from, 0) * from->height >= LEAST_BYTES_TO_SHARE;
  guint band = shares ? cls_launch_rows (self->device, 1, rows).band : rows;

  return MAX (CLS_DIV_UP (band, BAND_MULTIPLE) * BAND_MULTIPLE, LEAST_BAND);
}

/* From level @first to the next few. */
static gboolean
reduce_in_bands (ClsPyramid *self, ClsFrame *const *levels, guint first, GError **error)
{
  guint steps = MIN (self->last - first, BAND_STEPS), count = 0;
  const ClsFrame *frames[BAND_STEPS + 1];
  cl_int2 size = size_of (frame_of (self, levels, first)), bands = {{0}};

  for (guint i = 0; i <= BAND_STEPS; i++)
    frames[i] = frame_of (self, levels, first + MIN (i, steps));
  for (guint p = 0; p < frames[1]->video.format->n_planes; p++) {
    guint rows = cls_video_rows (&frames[1]->video, p);

    bands.s[p] = (cl_int) band_of (self, &frames[0]->video, rows);
    count = MAX (count, CLS_DIV_UP (rows, bands.s[p]));
  }

  for (guint at_edges = 0; at_edges < (count > 1 && steps > 1 ? 2 : 1); at_edges++)
    if (!CLS_RUN (self->halve_bands, (&(ClsRange){.items = {1, count}}), error, PLANES (frames[0]),
            PLANES (frames[1]), PLANES (frames[2]), PLANES (frames[3]), PLANES (frames[4]),
            CLS_VALUE (size), CLS_INT (self->border_value), CLS_VALUE (bands), CLS_INT (steps),
            CLS_INT (at_edges)))
      return FALSE;
  return TRUE;
}

gboolean
cls_pyramid_run (ClsPyramid *self, ClsFrame *const *levels, GError **error)
{
  guint level = 0;

  for (; self->halve_bands && level < self->last; level += BAND_STEPS)
    if (!reduce_in_bands (self, levels, level, error))
      return FALSE;
  for (; level < self->in_twos; level++)
    if (!reduce (self, frame_of (self, levels, level), frame_of (self, levels, level + 1), error))
      return FALSE;
  for (; level < self->last; level += 2) {
    ClsFrame *frames[] = {frame_of (self, levels, level), frame_of (self, levels, level + 1),
        frame_of (self, levels, level + 2)};

    if (!reduce_twice (self, frames, error))
      return FALSE;
  }
  return TRUE;
}
