#include "filter/convert.h"

#include "filter/colour.h"
#include "filter/launch.h"

struct ClsConverter {
  ClsKernel *kernel;
  ClsLaunch launch;
};

/* The bytes that two neighbouring pixels take in the plane of a component. */
static guint
pair_bytes (const ClsFormat *format, guint component)
{
  guint samples = component > 0 && format->sub_x ? 1 : 2;

  return samples * format->components[component].step * format->bytes;
}

/* A GPU writes fastest when a work-item stores up to 16 bytes of a row, and loads up to 32. */
static guint
gpu_lanes (const ClsFormat *from, const ClsFormat *to)
{
  return MIN (pair_bytes (from, 0) > 4 ? 4 : 8, 16 / pair_bytes (to, 0));
}

static void
describe_video (GString *options, const char *side, const ClsVideo *video)
{
  const ClsFormat *format = video->format;
  const ClsComponent *c = format->components;

  g_string_append_printf (options, " -D%s=%u,%u,%u,%u,%d,%u,%u,%d,%d,%u,%u,%u,%u,%u,%u,%u,%u", side,
      format->bytes, format->bits, format->shift, format->n_planes, format->has_alpha,
      format->sub_x, format->sub_y, format->sub_x && video->cosited_x,
      format->sub_y && video->cosited_y, c[0].offset, c[1].offset, c[2].offset, c[3].offset,
      c[0].step, c[1].step, c[2].step, c[3].step);
}

/* Nine decimals turn what is 0 or 1 but for rounding into just that, which the kernel looks for. */
static void
describe_matrix (GString *options, const ClsVideo *from, const ClsVideo *to)
{
  ClsColourMatrix decode = cls_colour_to_rgb (from), encode = cls_colour_from_rgb (to);
  ClsColourMatrix both = cls_colour_chain (&decode, &encode);

  g_string_append (options, " -DMATRIX=");
  for (guint i = 0; i < 12; i++) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd (text, sizeof text, "%.9f", both.m[i / 4][i % 4]);
    g_string_append_printf (options, "%sf,", text);
  }
}

ClsConverter *
cls_converter_new (
    ClsDevice *device, const ClsVideo *from, const ClsVideo *to, ClsStorage storage, GError **error)
{
  if (from->width != to->width || from->height != to->height) {
    cls_fail (error, CLS_ERROR_SETTINGS, "a conversion cannot scale %ux%u to %ux%u: keep the size",
        from->width, from->height, to->width, to->height);
    return NULL;
  }

  g_autoptr (ClsConverter) self = g_new0 (ClsConverter, 1);
  g_autoptr (GString) options = g_string_new (NULL);
  gboolean images = cls_storage_resolve (device, storage, from) == CLS_STORAGE_IMAGE &&
                    cls_storage_resolve (device, storage, to) == CLS_STORAGE_IMAGE;
  ClsStorage resolved = images ? CLS_STORAGE_IMAGE : CLS_STORAGE_BUFFER;
  guint lanes = cls_launch_is_wide (device, resolved) ? 16 : gpu_lanes (from->format, to->format);

  self->launch =
      cls_launch_rows (device, CLS_DIV_UP (from->width, 2 * lanes), CLS_DIV_UP (from->height, 2));

  g_string_printf (options, "-DVEC=%u -DDEEP=%d", lanes, to->format->bits == 16);
  describe_video (options, "FROM", from);
  describe_video (options, "TO", to);
  describe_matrix (options, from, to);

  ClsProgramParams program = {.file = "convert.cl", .options = options->str, .storage = resolved};

  self->kernel = cls_kernel_new (device, &program, "convert", error);
  return self->kernel ? g_steal_pointer (&self) : NULL;
}

void
cls_converter_free (ClsConverter *self)
{
  if (!self)
    return;
  g_clear_pointer (&self->kernel, cls_kernel_free);
  g_free (self);
}

/* Planes go in the order of their components, so that I420 and YV12 are one program. */
static ClsArg
plane_of (const ClsFrame *frame, guint component)
{
  return CLS_PLANE (&frame->planes[frame->video.format->components[component].plane]);
}

gboolean
cls_converter_run (ClsConverter *self, const ClsFrame *from, ClsFrame *to, GError **error)
{
  return CLS_RUN (self->kernel, &self->launch.range, error, plane_of (from, 0), plane_of (from, 1),
      plane_of (from, 2), plane_of (to, 0), plane_of (to, 1), plane_of (to, 2),
      CLS_INT (to->video.width), CLS_INT (to->video.height), CLS_INT (self->launch.band));
}
