/* Pictures on the device. */
#pragma once

#include "device/device.h"
#include "device/host.h"

/* Rows of bytes: part of a buffer, or an RGBA8 image that holds four bytes in each texel.
 * On a GPU, a buffer's offset and stride are multiples of 64, and 64 bytes before and after each
 * row may be read. On a CPU the memory may be the caller's own, with any alignment and no slack. */
typedef struct {
  cl_mem mem;
  guint offset, stride; /* bytes; 0 in an image */
  guint row_bytes, rows;
} ClsPlane;

typedef struct {
  ClsDevice *device;
  ClsVideo video;
  ClsStorage storage; /* never AUTO */
  ClsPlane planes[CLS_MAX_PLANES];
} ClsFrame;

/* What @wanted comes to for such frames: buffers where the device has no image that holds them. */
ClsStorage cls_storage_resolve (ClsDevice *device, ClsStorage wanted, const ClsVideo *video);

/* Refuses a size that is past the limits, or past what the device can hold. */
gboolean cls_frame_check (ClsDevice *device, const ClsVideo *video, GError **error);

/* A frame of zeros. */
ClsFrame *cls_frame_new (
    ClsDevice *device, const ClsVideo *video, ClsStorage storage, GError **error);
void cls_frame_free (ClsFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsFrame, cls_frame_free)

/* CPU devices only: a frame, in buffer storage, over @host's own memory, whose strides are
 * positive. The host sees what kernels wrote once it has waited for them. */
ClsFrame *cls_frame_wrap (
    ClsDevice *device, const ClsVideo *video, const ClsHostFrame *host, GError **error);

/* Both wait for the kernels enqueued so far, and for the copy. */
gboolean cls_frame_write (ClsFrame *frame, const ClsHostFrame *host, GError **error);
gboolean cls_frame_read (ClsFrame *frame, const ClsHostFrame *host, GError **error);

/* Both start a copy, on the device's queue of that name, that follows @after (which may be NULL),
 * and return its event. @host's strides are positive multiples of 4, and the bytes that fill up the
 * last word of a row are copied too. */
cl_event cls_frame_upload (
    ClsFrame *frame, const ClsHostFrame *host, cl_event after, GError **error);
cl_event cls_frame_download (
    ClsFrame *frame, const ClsHostFrame *host, cl_event after, GError **error);

/* How many frames went to and came from the device so far. */
void cls_device_count_transfers (ClsDevice *device, guint *uploads, guint *downloads);

/* Enqueues a copy, on the compute queue, between frames of one size and format in any storage. */
gboolean cls_frame_copy (const ClsFrame *from, ClsFrame *to, GError **error);

/* A frame from which a kernel that writes @frame can read its content: @frame itself, or for
 * images, which no kernel may both read and write, a copy in @spare. */
const ClsFrame *cls_frame_readable (ClsFrame *frame, ClsFrame *spare, GError **error);
