/* Pictures in host memory. */
#pragma once

#include "device/device.h"
#include "device/format.h"

typedef struct {
  guint8 *data[CLS_MAX_PLANES];
  gssize stride[CLS_MAX_PLANES];
} ClsHostFrame;

/* Copies the picture's own bytes, on several threads if that is worth it. Strides may be negative.
 */
void cls_host_frame_copy (const ClsVideo *video, const ClsHostFrame *from, const ClsHostFrame *to);

/* Host memory that the device reaches fastest: pinned on a GPU, as long as the driver has some. */
typedef struct {
  guint8 *data;
  ClsDevice *device;
  cl_mem pinned; /* NULL for ordinary memory */
} ClsHostBlock;

ClsHostBlock *cls_host_block_new (ClsDevice *device, gsize bytes, GError **error);
void cls_host_block_free (ClsHostBlock *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsHostBlock, cls_host_block_free)
