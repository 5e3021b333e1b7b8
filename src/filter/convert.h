/* Conversion between any two formats, matrices, ranges and chroma sitings, in one pass.
 *
 * Each component is interpolated linearly at the place where the target wants it, and then goes
 * through one matrix. A component whose codes and places stay the same is copied exactly. Alpha
 * is kept where both formats have it; otherwise alpha and padding are 255. */
#pragma once

#include "device/frame.h"

/* Belongs to one thread at a time. */
typedef struct ClsConverter ClsConverter;

/* @from and @to have one size. @storage is that of the frames on both sides; AUTO resolves to
 * images only if it does so for both. */
ClsConverter *cls_converter_new (ClsDevice *device, const ClsVideo *from, const ClsVideo *to,
    ClsStorage storage, GError **error);
void cls_converter_free (ClsConverter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsConverter, cls_converter_free)

/* Enqueues one frame and returns at once. The frames must stay alive until the work is done. */
gboolean cls_converter_run (ClsConverter *self, const ClsFrame *from, ClsFrame *to, GError **error);
