#include "blend/blender.h"

#include "blend/plan.h"
#include "filter/convert.h"

#define LOGS_BYTES sizeof (cl_float[3 * CLS_MAX_CAMERAS + 1])

/* A frame in the kernels' coding, for a stream that has another. */
typedef struct {
  ClsConverter *converter;
  ClsFrame *frame;
} Detour;

struct ClsBlender {
  ClsContext context;
  ClsPlan *plan;
  guint n_cameras;
  guint32 expected; /* the inputs that have caps */
  guint32 present;  /* those that the plan is laid out for */
  gboolean shown;
  gboolean loses_depth; /* a camera and the output have more bits than the kernels work in */
  Detour inputs[CLS_MAX_CAMERAS], output;
};

static const ClsVideo *
camera_with_alpha (const ClsBlendJob *job)
{
  for (const ClsVideo *input = job->inputs; input < job->inputs + CLS_MAX_CAMERAS; input++)
    if (input->format && input->format->has_alpha)
      return input;
  return NULL;
}

/* The output's coding, unless that would drop the cameras' alpha. The kernels keep luma and chroma
 * in planes of their own, but on a CPU where no picture is moved or stretched. */
static ClsVideo
working_video (const ClsContext *context, const ClsBlendJob *job)
{
  const gboolean resamples =
      job->params.parallax || (job->pair && cls_pair_is_stretched (job->pair));
  const ClsVideo *with_alpha = job->output.format->has_alpha ? NULL : camera_with_alpha (job);
  ClsVideo video = with_alpha ? *with_alpha : job->output;

  video.width = job->output.width;
  video.height = job->output.height;
  if (video.format->model == CLS_MODEL_YUV && video.format->n_planes == 1 &&
      (resamples || !cls_context_in_host_memory (context)))
    video.format = cls_format_find ("Y42B");
  return video;
}

static gboolean
check_job (const ClsBlendJob *job, GError **error)
{
  const ClsFormat *format = job->output.format;

  /* The kernels have no room for more bits, and no case for 4:4:4, 24-bit RGB or V before U. */
  if (format->bits > 10 || (format->model == CLS_MODEL_YUV && !format->sub_x) ||
      (format->model == CLS_MODEL_RGB && format->components[0].step != 4) ||
      format->components[1].plane > format->components[2].plane ||
      (format->n_planes == 2 && format->components[1].offset))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "cannot blend into %s: use NV12, I420, P010_10LE or RGBx", format->name);
  if (job->params.levels > CLS_MAX_LEVELS)
    return cls_fail (error, CLS_ERROR_SETTINGS, "levels %u is too many: use at most %d",
        job->params.levels, CLS_MAX_LEVELS);
  return TRUE;
}

static gboolean
plan_detour (
    ClsBlender *self, Detour *detour, const ClsVideo *stream, gboolean is_output, GError **error)
{
  const ClsContext *context = &self->context;
  ClsVideo working = context->video;

  if (cls_video_same_coding (stream, &working))
    return TRUE;
  working.width = stream->width;
  working.height = stream->height;
  return (detour->frame = cls_frame_new (context->device, &working, context->storage, error)) &&
         (detour->converter = cls_converter_new (context->device, is_output ? &working : stream,
              is_output ? stream : &working, context->storage, error));
}

static gboolean
plan_gains (ClsBlender *self, const ClsBlender *previous, GError **error)
{
  ClsContext *context = &self->context;
  ClsGain neutral[CLS_MAX_CAMERAS];

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    neutral[i] = (ClsGain){.factors = {1, 1, 1}};
  if (!(context->gains = cls_device_alloc (context->device, sizeof neutral, neutral, error)) ||
      !(context->logs = cls_device_alloc (context->device, LOGS_BYTES, NULL, error)))
    return FALSE;

  context->has_gains = previous && previous->context.device == context->device &&
                       previous->n_cameras == self->n_cameras && previous->context.has_gains;
  return !context->has_gains ||
         CLS_CALL (error, clEnqueueCopyBuffer, context->device->compute, previous->context.logs,
             context->logs, 0, 0, LOGS_BYTES, 0, NULL, NULL);
}

static gboolean
show (ClsBlender *self, guint32 present, GError **error)
{
  if (self->shown && present == self->present)
    return TRUE;
  /* Gains that were found without a camera say nothing about it. */
  if (self->shown && present & ~self->present)
    self->context.has_gains = FALSE;
  self->context.has_seams = FALSE;
  self->present = present;
  self->shown = self->plan->show (self->plan, present, error);
  return self->shown;
}

static gboolean
plan (ClsBlender *self, const ClsBlendJob *job, const ClsBlender *previous, GError **error)
{
  ClsContext *context = &self->context;

  if (!check_job (job, error) || !cls_frame_check (context->device, &job->output, error) ||
      !plan_gains (self, previous, error) ||
      !plan_detour (self, &self->output, &job->output, TRUE, error))
    return FALSE;
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    if (!job->inputs[i].format)
      continue;
    self->expected |= 1U << i;
    self->loses_depth |=
        MIN (job->inputs[i].format->bits, job->output.format->bits) > context->video.format->bits;
    if (!plan_detour (self, &self->inputs[i], &job->inputs[i], FALSE, error))
      return FALSE;
  }
  self->plan = job->pair ? cls_pair_plan_new (context, job->pair, error)
                         : cls_rig_plan_new (context, job->layout, job->inputs, error);
  return self->plan && show (self, self->expected, error);
}

ClsBlender *
cls_blender_new (ClsDevice *device, const ClsBlendJob *job, ClsBlender *previous, GError **error)
{
  g_autoptr (ClsBlender) self = g_new0 (ClsBlender, 1);

  self->context = (ClsContext){.device = cls_device_ref (device),
      .storage = job->storage,
      .params = job->params,
      .rig = job->layout != NULL};
  self->context.video = working_video (&self->context, job);
  self->context.params.feather = MIN (job->params.feather, 2 * CLS_MAX_SIDE);
  self->n_cameras = job->layout ? cls_layout_canvas (job->layout)->n_cameras : 2;
  return plan (self, job, previous, error) ? g_steal_pointer (&self) : NULL;
}

static void
clear_detour (Detour *detour)
{
  g_clear_pointer (&detour->converter, cls_converter_free);
  g_clear_pointer (&detour->frame, cls_frame_free);
}

void
cls_blender_free (ClsBlender *self)
{
  if (!self)
    return;
  if (self->plan)
    self->plan->free (self->plan);
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    clear_detour (&self->inputs[i]);
  clear_detour (&self->output);
  cls_mem_release (self->context.gains);
  cls_mem_release (self->context.logs);
  cls_device_unref (self->context.device);
  g_free (self);
}

gboolean
cls_blender_run (
    ClsBlender *self, ClsFrame *const inputs[CLS_MAX_CAMERAS], ClsFrame *output, GError **error)
{
  const ClsFrame *frames[CLS_MAX_CAMERAS] = {NULL};
  guint32 present = 0;

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    const Detour *detour = &self->inputs[i];

    if (!inputs[i] || !(self->expected >> i & 1))
      continue;
    if (detour->frame && !cls_converter_run (detour->converter, inputs[i], detour->frame, error))
      return FALSE;
    frames[i] = detour->frame ? detour->frame : inputs[i];
    present |= 1U << i;
  }

  if (!show (self, present, error) || !self->plan->run (self->plan, frames,
                                          self->output.frame ? self->output.frame : output, error))
    return FALSE;
  self->context.has_gains = self->context.params.exposure;
  self->context.has_seams = TRUE;
  return !self->output.frame ||
         cls_converter_run (self->output.converter, self->output.frame, output, error);
}

const char *
cls_blender_warning (const ClsBlender *self)
{
  if (self->plan->is_blank)
    return "no camera sees any of the canvas, so the output is empty: check yaw and pitch, and "
           "each pad's homography and region";
  if (self->loses_depth)
    return "a camera has alpha, so all are blended in 8 bits: to keep 10, give it a format without "
           "alpha, such as RGBx";
  return NULL;
}

void
cls_blender_reset (ClsBlender *self)
{
  self->context.has_gains = self->context.has_seams = FALSE;
}

guint
cls_blender_gains (ClsBlender *self, float gains[CLS_MAX_CAMERAS][3])
{
  ClsDevice *device = self->context.device;
  ClsGain read[CLS_MAX_CAMERAS];

  /* A blocking read would keep a core busy, and hold up every other call of the driver. Into
   * ordinary memory, any read may block, so it comes when the queue is empty. */
  if (!cls_device_drain (device, NULL) ||
      !CLS_CALL (NULL, clEnqueueReadBuffer, device->compute, self->context.gains, CL_FALSE, 0,
          sizeof read, read, 0, NULL, NULL))
    return 0;
  if (!cls_device_drain (device, NULL)) {
    /* The read may still be under way. */
    cls_device_finish (device, NULL);
    return 0;
  }
  for (guint i = 0; i < self->n_cameras; i++)
    for (guint c = 0; c < 3; c++)
      gains[i][c] = read[i].factors[c];
  return self->n_cameras;
}
