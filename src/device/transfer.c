/* Moving the content of frames: to the device, from it, and on it. */
#include "device/private.h"

typedef struct {
  ClsFrame *frame;
  const ClsHostFrame *host;
  gboolean up;
  cl_command_queue queue;
  cl_event event; /* of the last command */
} Transfer;

static const gsize corner[3] = {0};

static gsize
word_bytes (const ClsPlane *plane)
{
  return cls_round_up (plane->row_bytes, 4);
}

#define ORIGIN(plane) \
  ((const gsize[3]){(plane)->offset % (plane)->stride, (plane)->offset / (plane)->stride, 0})
#define BYTES(plane) ((const gsize[3]){(plane)->row_bytes, (plane)->rows, 1})
#define TEXELS(plane) ((const gsize[3]){word_bytes (plane) / 4, (plane)->rows, 1})

/* The bytes of the whole frame if it has no gaps, here and on the device; else 0. */
static gsize
contiguous_bytes (const Transfer *t)
{
  const ClsPlane *planes = t->frame->planes;
  gsize bytes = 0;

  for (guint p = 0; p < t->frame->video.format->n_planes; p++) {
    if (planes[p].mem != planes[0].mem || planes[p].stride != planes[p].row_bytes ||
        t->host->stride[p] != planes[p].row_bytes || planes[p].offset != planes[0].offset + bytes ||
        t->host->data[p] != t->host->data[0] + bytes)
      return 0;
    bytes += (gsize) planes[p].row_bytes * planes[p].rows;
  }
  return bytes;
}

static gboolean
move_whole (Transfer *t, gsize bytes, GError **error)
{
  const ClsPlane *plane = &t->frame->planes[0];

  if (t->up)
    return CLS_CALL (error, clEnqueueWriteBuffer, t->queue, plane->mem, CL_FALSE, plane->offset,
        bytes, t->host->data[0], 0, NULL, &t->event);
  return CLS_CALL (error, clEnqueueReadBuffer, t->queue, plane->mem, CL_FALSE, plane->offset, bytes,
      t->host->data[0], 0, NULL, &t->event);
}

static gboolean
move_plane (Transfer *t, guint p, cl_event *event, GError **error)
{
  const ClsPlane *plane = &t->frame->planes[p];
  guint8 *data = t->host->data[p];
  gsize stride = t->host->stride[p];

  if (t->frame->storage == CLS_STORAGE_IMAGE && t->up)
    return CLS_CALL (error, clEnqueueWriteImage, t->queue, plane->mem, CL_FALSE, corner,
        TEXELS (plane), stride, 0, data, 0, NULL, event);
  if (t->frame->storage == CLS_STORAGE_IMAGE)
    return CLS_CALL (error, clEnqueueReadImage, t->queue, plane->mem, CL_FALSE, corner,
        TEXELS (plane), stride, 0, data, 0, NULL, event);
  if (t->up)
    return CLS_CALL (error, clEnqueueWriteBufferRect, t->queue, plane->mem, CL_FALSE,
        ORIGIN (plane), corner, BYTES (plane), plane->stride, 0, stride, 0, data, 0, NULL, event);
  return CLS_CALL (error, clEnqueueReadBufferRect, t->queue, plane->mem, CL_FALSE, ORIGIN (plane),
      corner, BYTES (plane), plane->stride, 0, stride, 0, data, 0, NULL, event);
}

static gboolean
move (Transfer *t, GError **error)
{
  gsize bytes = contiguous_bytes (t);
  guint n_planes = t->frame->video.format->n_planes;

  if (bytes)
    return move_whole (t, bytes, error);
  for (guint p = 0; p < n_planes; p++)
    if (!move_plane (t, p, p + 1 == n_planes ? &t->event : NULL, error))
      return FALSE;
  return TRUE;
}

static cl_event
start (ClsFrame *frame, const ClsHostFrame *host, gboolean up, cl_event after, GError **error)
{
  ClsDevicePrivate *device = CLS_PRIVATE (frame->device);
  Transfer t = {frame, host, up, up ? frame->device->upload : frame->device->download, NULL};

  if (cls_queue_after (t.queue, after, error) && move (&t, error) &&
      CLS_CALL (error, clFlush, t.queue)) {
    g_atomic_int_inc (up ? &device->uploads : &device->downloads);
    return t.event;
  }
  /* Without an event, the caller cannot wait for the planes that are on their way. */
  clFinish (t.queue);
  cls_event_clear (&t.event);
  return NULL;
}

cl_event
cls_frame_upload (ClsFrame *frame, const ClsHostFrame *host, cl_event after, GError **error)
{
  return start (frame, host, TRUE, after, error);
}

cl_event
cls_frame_download (ClsFrame *frame, const ClsHostFrame *host, cl_event after, GError **error)
{
  return start (frame, host, FALSE, after, error);
}

void
cls_device_count_transfers (ClsDevice *device, guint *uploads, guint *downloads)
{
  *uploads = g_atomic_int_get (&CLS_PRIVATE (device)->uploads);
  *downloads = g_atomic_int_get (&CLS_PRIVATE (device)->downloads);
}

static gboolean
move_and_wait (ClsFrame *frame, const ClsHostFrame *host, gboolean up, GError **error)
{
  if (!cls_device_drain (frame->device, error))
    return FALSE;

  cl_event done = start (frame, host, up, NULL, error);
  gboolean ok = done && cls_device_wait (frame->device, done, error);

  cls_event_clear (&done);
  return ok;
}

static gboolean
is_whole_words (const ClsFrame *frame, const ClsHostFrame *host)
{
  for (guint p = 0; p < frame->video.format->n_planes; p++)
    if (host->stride[p] <= 0 || host->stride[p] % 4 || frame->planes[p].row_bytes % 4)
      return FALSE;
  return TRUE;
}

/* A picture whose rows are not whole words goes through a copy whose rows are. */
static gboolean
move_any (ClsFrame *frame, const ClsHostFrame *host, gboolean up, GError **error)
{
  if (is_whole_words (frame, host))
    return move_and_wait (frame, host, up, error);

  ClsHostFrame words = {0};

  for (guint p = 0; p < frame->video.format->n_planes; p++) {
    words.stride[p] = (gssize) word_bytes (&frame->planes[p]);
    words.data[p] = g_malloc0_n (frame->planes[p].rows, words.stride[p]);
  }
  if (up)
    cls_host_frame_copy (&frame->video, host, &words);

  gboolean ok = move_and_wait (frame, &words, up, error);

  if (ok && !up)
    cls_host_frame_copy (&frame->video, &words, host);
  for (guint p = 0; p < CLS_MAX_PLANES; p++)
    g_free (words.data[p]);
  return ok;
}

gboolean
cls_frame_write (ClsFrame *frame, const ClsHostFrame *host, GError **error)
{
  return move_any (frame, host, TRUE, error);
}

gboolean
cls_frame_read (ClsFrame *frame, const ClsHostFrame *host, GError **error)
{
  return move_any (frame, host, FALSE, error);
}

static gboolean
is_image (const ClsPlane *plane)
{
  return plane->stride == 0;
}

/* Between a buffer and an image, the buffer's rows must be whole texels with no gaps. */
static gboolean
copy_directly (cl_command_queue queue, const ClsPlane *from, const ClsPlane *to, GError **error)
{
  if (is_image (from) && is_image (to))
    return CLS_CALL (error, clEnqueueCopyImage, queue, from->mem, to->mem, corner, corner,
        TEXELS (from), 0, NULL, NULL);
  if (is_image (from))
    return CLS_CALL (error, clEnqueueCopyImageToBuffer, queue, from->mem, to->mem, corner,
        TEXELS (from), to->offset, 0, NULL, NULL);
  if (is_image (to))
    return CLS_CALL (error, clEnqueueCopyBufferToImage, queue, from->mem, to->mem, from->offset,
        corner, TEXELS (from), 0, NULL, NULL);
  if (from->stride == from->row_bytes && to->stride == to->row_bytes)
    return CLS_CALL (error, clEnqueueCopyBuffer, queue, from->mem, to->mem, from->offset,
        to->offset, (gsize) from->row_bytes * from->rows, 0, NULL, NULL);
  return CLS_CALL (error, clEnqueueCopyBufferRect, queue, from->mem, to->mem, ORIGIN (from),
      ORIGIN (to), BYTES (from), from->stride, 0, to->stride, 0, 0, NULL, NULL);
}

static gboolean
copy_plane (ClsDevice *device, const ClsPlane *from, const ClsPlane *to, GError **error)
{
  const ClsPlane *buffer = is_image (from) ? to : from;

  if (is_image (from) == is_image (to) ||
      (buffer->stride == buffer->row_bytes && (buffer->stride | buffer->offset) % 4 == 0))
    return copy_directly (device->compute, from, to, error);

  ClsPlane packed = {.stride = word_bytes (from), .row_bytes = from->row_bytes, .rows = from->rows};

  packed.mem = cls_device_alloc (device, (gsize) packed.stride * packed.rows, NULL, error);

  gboolean ok = packed.mem && copy_directly (device->compute, from, &packed, error) &&
                copy_directly (device->compute, &packed, to, error);

  g_clear_pointer (&packed.mem, clReleaseMemObject);
  return ok;
}

gboolean
cls_frame_copy (const ClsFrame *from, ClsFrame *to, GError **error)
{
  g_return_val_if_fail (from->video.format == to->video.format, FALSE);
  g_return_val_if_fail (from->video.width == to->video.width, FALSE);
  g_return_val_if_fail (from->video.height == to->video.height, FALSE);

  for (guint p = 0; p < from->video.format->n_planes; p++)
    if (!copy_plane (to->device, &from->planes[p], &to->planes[p], error))
      return FALSE;
  return TRUE;
}

const ClsFrame *
cls_frame_readable (ClsFrame *frame, ClsFrame *spare, GError **error)
{
  if (frame->storage == CLS_STORAGE_BUFFER)
    return frame;
  return cls_frame_copy (frame, spare, error) ? spare : NULL;
}
