/* Making frames. transfer.c moves their content. */
#include "device/private.h"

#define ROW_ALIGN 64

static gsize
texels (guint row_bytes)
{
  return (row_bytes + 3) / 4;
}

ClsStorage
cls_storage_resolve (ClsDevice *device, ClsStorage wanted, const ClsVideo *video)
{
  const gsize *max_image = CLS_PRIVATE (device)->max_image;

  if (wanted != CLS_STORAGE_IMAGE || video->height > max_image[1])
    return CLS_STORAGE_BUFFER;
  for (guint p = 0; p < video->format->n_planes; p++)
    if (texels (cls_video_row_bytes (video, p)) > max_image[0])
      return CLS_STORAGE_BUFFER;
  return CLS_STORAGE_IMAGE;
}

/* Lays the planes out in one buffer, and returns its size. A plane starts at a multiple of its
 * stride, as drivers want for a copy of a rectangle. */
static guint64
lay_out (const ClsVideo *video, ClsPlane planes[CLS_MAX_PLANES])
{
  guint64 end = ROW_ALIGN;

  for (guint p = 0; p < video->format->n_planes; p++) {
    ClsPlane *plane = &planes[p];

    plane->row_bytes = cls_video_row_bytes (video, p);
    plane->rows = cls_video_rows (video, p);
    plane->stride = cls_round_up (plane->row_bytes, ROW_ALIGN);
    end = cls_round_up (end, plane->stride);
    plane->offset = end;
    end += (guint64) plane->stride * plane->rows;
  }
  return end + ROW_ALIGN;
}

gboolean
cls_frame_check (ClsDevice *device, const ClsVideo *video, GError **error)
{
  ClsPlane planes[CLS_MAX_PLANES];
  char what[64];

  g_snprintf (
      what, sizeof what, "a %ux%u %s frame", video->width, video->height, video->format->name);
  if (MIN (video->width, video->height) < 1 || MAX (video->width, video->height) > CLS_MAX_SIDE)
    return cls_fail (error, CLS_ERROR_SETTINGS, "%s is not possible: a side has 1 to %d pixels",
        what, CLS_MAX_SIDE);
  return cls_device_check_allocation (device, lay_out (video, planes), what, error);
}

static ClsFrame *
frame_without_memory (ClsDevice *device, const ClsVideo *video, ClsStorage storage)
{
  ClsFrame *frame = g_new0 (ClsFrame, 1);

  frame->device = cls_device_ref (device);
  frame->video = *video;
  frame->storage = storage;
  return frame;
}

static gboolean
alloc_buffer (ClsFrame *frame, gsize bytes, GError **error)
{
  cl_mem mem = cls_device_alloc (frame->device, bytes, NULL, error);

  for (guint p = 0; p < frame->video.format->n_planes; p++)
    frame->planes[p].mem = mem;
  return mem != NULL;
}

static gboolean
alloc_images (ClsFrame *frame, GError **error)
{
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_uint zeros[4] = {0};
  const gsize origin[3] = {0};

  for (guint p = 0; p < frame->video.format->n_planes; p++) {
    ClsPlane *plane = &frame->planes[p];
    const gsize region[3] = {texels (plane->row_bytes), plane->rows, 1};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = region[0], .image_height = region[1]};
    cl_int status;

    plane->offset = plane->stride = 0;
    plane->mem =
        clCreateImage (frame->device->context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
    if (!cls_check (status, "clCreateImage", error) ||
        !CLS_CALL (error, clEnqueueFillImage, frame->device->compute, plane->mem, zeros, origin,
            region, 0, NULL, NULL))
      return FALSE;
  }
  return TRUE;
}

ClsFrame *
cls_frame_new (ClsDevice *device, const ClsVideo *video, ClsStorage storage, GError **error)
{
  if (!cls_frame_check (device, video, error))
    return NULL;

  g_autoptr (ClsFrame) frame =
      frame_without_memory (device, video, cls_storage_resolve (device, storage, video));
  gsize bytes = lay_out (video, frame->planes);
  gboolean allocated = frame->storage == CLS_STORAGE_IMAGE ? alloc_images (frame, error)
                                                           : alloc_buffer (frame, bytes, error);

  /* The zeros must be there before another queue writes; and drivers allocate at the first use. */
  return allocated && cls_device_drain (device, error) ? g_steal_pointer (&frame) : NULL;
}

ClsFrame *
cls_frame_wrap (ClsDevice *device, const ClsVideo *video, const ClsHostFrame *host, GError **error)
{
  g_return_val_if_fail (device->is_cpu, NULL);
  if (!cls_frame_check (device, video, error))
    return NULL;

  g_autoptr (ClsFrame) frame = frame_without_memory (device, video, CLS_STORAGE_BUFFER);

  lay_out (video, frame->planes);
  for (guint p = 0; p < video->format->n_planes; p++) {
    ClsPlane *plane = &frame->planes[p];
    cl_int status;

    g_return_val_if_fail (host->stride[p] > 0, NULL);
    /* A driver may work on a copy of memory that does not start on its alignment. */
    plane->offset = (guintptr) host->data[p] % CLS_PRIVATE (device)->base_align;
    plane->stride = host->stride[p];
    plane->mem = clCreateBuffer (device->context, CL_MEM_USE_HOST_PTR,
        plane->offset + (gsize) plane->stride * (plane->rows - 1) + plane->row_bytes,
        host->data[p] - plane->offset, &status);
    if (!cls_check (status, "clCreateBuffer", error))
      return NULL;
  }
  return g_steal_pointer (&frame);
}

void
cls_frame_free (ClsFrame *frame)
{
  if (!frame)
    return;
  for (guint p = 0; p < CLS_MAX_PLANES; p++)
    if (frame->planes[p].mem && (p == 0 || frame->planes[p].mem != frame->planes[0].mem))
      clReleaseMemObject (frame->planes[p].mem);
  cls_device_unref (frame->device);
  g_free (frame);
}
