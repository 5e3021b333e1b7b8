#include "blend/context.h"

#include "filter/colour.h"

#include <math.h>

static const struct {
  const char *file;
  guint gpu_run;
  gboolean reads_frames, of_join;
} programs[] = {
    [CLS_PROGRAM_BANDS] = {"bands.cl", 4, FALSE, FALSE},
    [CLS_PROGRAM_DIFFER] = {"differ.cl", 4, TRUE, TRUE},
    [CLS_PROGRAM_GAINS] = {"gains.cl", 4, FALSE, FALSE},
    [CLS_PROGRAM_MERGE] = {"merge.cl", 4, TRUE, TRUE},
    [CLS_PROGRAM_PARALLAX] = {"parallax.cl", 4, TRUE, FALSE},
    [CLS_PROGRAM_PROBE] = {"probe.cl", 8, TRUE, FALSE},
    [CLS_PROGRAM_SEAM] = {"seam_cost.cl", 8, TRUE, TRUE},
    [CLS_PROGRAM_SHRINK] = {"shrink.cl", 8, TRUE, FALSE},
    [CLS_PROGRAM_STRETCH] = {"stretch.cl", 8, TRUE, FALSE},
    [CLS_PROGRAM_VIEW] = {"view.cl", 8, TRUE, TRUE},
    [CLS_PROGRAM_WARP] = {"warp.cl", 4, TRUE, FALSE},
    [CLS_PROGRAM_STAMPS] = {"stamps.cl", 8, FALSE, TRUE},
};

gboolean
cls_context_in_host_memory (const ClsContext *context)
{
  return context->device->is_cpu && context->storage == CLS_STORAGE_BUFFER;
}

guint
cls_context_channels (const ClsContext *context)
{
  return context->video.format->model == CLS_MODEL_RGB ? 4 : 1;
}

gboolean
cls_context_has_chroma (const ClsContext *context)
{
  return context->video.format->model == CLS_MODEL_YUV;
}

guint
cls_context_run_length (const ClsContext *context, ClsProgram program)
{
  /* Expanding needs two pixels in a run, and a store needs a whole word of each chroma plane. */
  gboolean needs_eight = (cls_context_channels (context) == 4 && program != CLS_PROGRAM_WARP) ||
                         (context->video.format->n_planes == 3 && program != CLS_PROGRAM_BANDS);

  if (cls_context_in_host_memory (context))
    return program == CLS_PROGRAM_PROBE ? CLS_PROBE_WIDTH : 16;

  return MAX (programs[program].gpu_run, needs_eight ? 8 : 4);
}

cl_float2
cls_context_siting (const ClsContext *context)
{
  const ClsVideo *video = &context->video;

  return (cl_float2){
      {video->cosited_x ? 0 : 0.5F, video->cosited_y || !video->format->sub_y ? 0 : 0.5F}};
}

cl_float4
cls_context_codes (const ClsContext *context, double red, double green, double blue)
{
  const ClsColourMatrix matrix = cls_colour_from_rgb (&context->video);
  cl_float4 codes = {{0}};

  for (guint c = 0; c < 3; c++) {
    const double *m = matrix.m[c];
    guint lane =
        cls_context_channels (context) == 4 ? context->video.format->components[c].offset : c;

    codes.s[lane] = (float) (m[0] * red + m[1] * green + m[2] * blue + m[3]);
  }
  return codes;
}

static void
describe_format (const ClsContext *context, GString *options)
{
  const ClsFormat *format = context->video.format;
  /* Lane 1 is a colour in every order of RGB. */
  guint lane = cls_context_channels (context) == 4;
  const gboolean packed = cls_context_has_chroma (context) && format->n_planes == 1;

  g_string_append_printf (options,
      " -DBYTES=%u -DBITS=%u -DSHIFT=%u -DCHROMA_ROWS=%d -DPLANAR=%d -DALPHA_LANE=%u "
      "-DHAS_ALPHA=%d -DBLACK=%ld -DWHITE=%ld",
      format->bytes, format->bits, format->shift,
      cls_context_has_chroma (context) ? 2 - format->sub_y : 0, format->n_planes == 3,
      format->components[3].offset, format->has_alpha,
      lrintf (cls_context_codes (context, 0, 0, 0).s[lane]),
      lrintf (cls_context_codes (context, 1, 1, 1).s[lane]));
  g_string_append_printf (options, " -DPACKED=%d -DLUMA_SHIFT=%d", packed,
      packed ? 8 * format->components[0].offset : 0);
}

ClsKernel *
cls_context_kernel (const ClsContext *context, ClsProgram program, const char *name,
    const char *options, GError **error)
{
  const ClsComponent *components = context->video.format->components;
  g_autoptr (GString) all = g_string_new (options);
  gboolean rgb = cls_context_channels (context) == 4;

  g_string_append_printf (all, " -DVEC=%u -DCH=%u", cls_context_run_length (context, program),
      cls_context_channels (context));
  if (program == CLS_PROGRAM_PROBE || program == CLS_PROGRAM_GAINS)
    g_string_append_printf (all, " -DRED_LANE=%d -DGREEN_LANE=%d -DBLUE_LANE=%d",
        rgb ? components[0].offset : 0, rgb ? components[1].offset : 1,
        rgb ? components[2].offset : 2);
  if (programs[program].reads_frames) {
    describe_format (context, all);
    g_string_append_printf (all, " -DODD=%d",
        cls_context_has_chroma (context) && (context->odd || program == CLS_PROGRAM_STRETCH));
  }
  /* A CPU skips gains of 1 at no cost, and is spared a program without them. */
  if (programs[program].of_join)
    g_string_append_printf (all, " -DRIG=%d -DGAINS=%d", context->rig,
        !context->rig && (context->params.exposure || context->device->is_cpu));

  return cls_kernel_new (context->device,
      &(ClsProgramParams){.file = programs[program].file,
          .options = all->str,
          .storage = programs[program].reads_frames ? context->storage : CLS_STORAGE_BUFFER},
      name, error);
}

gboolean
cls_context_check_memory (const ClsContext *context, guint frames, guint64 bytes, GError **error)
{
  const ClsVideo *video = &context->video;
  g_autofree char *what =
      g_strdup_printf ("blending a canvas of %ux%u", video->width, video->height);

  for (guint plane = 0; plane < video->format->n_planes; plane++)
    bytes += (guint64) frames * cls_video_row_bytes (video, plane) * cls_video_rows (video, plane);
  return cls_device_check_memory (context->device, bytes, what, error);
}

cl_mem
cls_context_upload (const ClsContext *context, GArray *array, GError **error)
{
  return cls_device_alloc (context->device,
      (gsize) MAX (array->len, 1) * g_array_get_element_size (array),
      array->len ? array->data : NULL, error);
}

void
cls_mem_release (cl_mem mem)
{
  if (mem)
    clReleaseMemObject (mem);
}

ClsPlace
cls_place_whole (const ClsVideo *video)
{
  return (ClsPlace){.seen = {0, 0, (int) video->width, (int) video->height}};
}
