/* How the filters that work along rows share a picture out among work-items. */
#pragma once

#include "device/kernel.h"

typedef struct {
  ClsRange range;
  guint band; /* rows of blocks for each work-item */
} ClsLaunch;

/* A work-item gets one block on a GPU, and a band of whole rows of blocks on a CPU. */
ClsLaunch cls_launch_rows (const ClsDevice *device, guint columns, guint rows);

/* Whether kernels/lanes.h works in its 16 lanes of 16 bits. */
static inline gboolean
cls_launch_is_wide (const ClsDevice *device, ClsStorage storage)
{
  return device->is_cpu && storage == CLS_STORAGE_BUFFER;
}
