/* Pools of CLMemory, and the allocation query. */
#pragma once

#include "device/device.h"

#include <gst/gst.h>

G_BEGIN_DECLS

/* Offers upstream a pool whose frames reach @device without a copy on the host. */
gboolean gst_cls_pool_propose (ClsDevice *device, GstQuery *query);

/* Leaves the pool for our output first in @query, configured. */
gboolean gst_cls_pool_decide (ClsDevice *device, GstQuery *query, GError **error);

G_END_DECLS
