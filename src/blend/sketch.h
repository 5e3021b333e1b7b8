/* Lays a rig's joins out on a small canvas, to learn quickly that they cannot fit the device. */
#pragma once

#include "blend/context.h"

/* Somewhat less than the joins' pyramids will take, or 0 where any would fit. @inputs goes by
 * camera. */
guint64 cls_sketch_bytes (
    const ClsContext *context, const ClsLayout *layout, const ClsVideo *inputs);
