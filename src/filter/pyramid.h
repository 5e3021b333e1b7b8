/* Gaussian pyramids, with the kernel [1 4 6 4 1] / 16. Level 0 is the picture itself. */
#pragma once

#include "device/frame.h"

/* At either scale, the last of them is one pixel for the largest picture. */
#define CLS_PYRAMID_LEVELS 64

typedef enum {
  CLS_PYRAMID_HALF, /* the even pixels of the blurred level before */
  CLS_PYRAMID_ORB,  /* the blurred level before, resized bilinearly by 2^(-1/4) */
} ClsPyramidScale;

/* What the blur sees beyond the edge of a picture abcd. */
typedef enum {
  CLS_BORDER_REFLECT,   /* cb|abcd|cb */
  CLS_BORDER_REPLICATE, /* aa|abcd|dd */
  CLS_BORDER_CONSTANT,
} ClsBorder;

typedef struct {
  ClsPyramidScale scale;
  ClsBorder border;
  guint border_value; /* a code, for every component but chroma, which is neutral */
  guint64 wanted;     /* bit N is set if the caller gives a frame for level N; bit 0 is ignored */
  ClsStorage storage; /* of all frames */
} ClsPyramidParams;

/* Belongs to one thread at a time. */
typedef struct ClsPyramid ClsPyramid;

/* Sizes are those of @base times the scale, rounded up. */
ClsVideo cls_pyramid_level (const ClsVideo *base, ClsPyramidScale scale, guint level);

/* Allocates all that frames will need. Takes grey, 32-bit RGB and NV12 pictures. */
ClsPyramid *cls_pyramid_new (
    ClsDevice *device, const ClsVideo *base, const ClsPyramidParams *params, GError **error);
void cls_pyramid_free (ClsPyramid *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsPyramid, cls_pyramid_free)

/* Enqueues one frame and returns at once. Reads levels[0] and writes each wanted levels[N].
 * The frames must stay alive until the work is done. */
gboolean cls_pyramid_run (ClsPyramid *self, ClsFrame *const *levels, GError **error);
