/* Block matching on a rectified pair. Pixel x of the left picture has disparity d when it shows
 * what pixel x - d of the right one does. */
#pragma once

#include "device/frame.h"

#define CLS_MAX_DISPARITIES 256
#define CLS_MIN_BLOCK_SIZE 3
#define CLS_MAX_BLOCK_SIZE 51
#define CLS_MAX_PREFILTER_CAP 63
#define CLS_MAX_UNIQUENESS 100

typedef enum {
  CLS_PREFILTER_XSOBEL, /* match the horizontal gradient, which ignores a brightness difference */
  CLS_PREFILTER_NONE,   /* match the luma itself */
} ClsPrefilter;

typedef struct {
  gint disparities; /* candidates, from min_disparity up */
  gint min_disparity;
  gint block_size; /* odd */
  ClsPrefilter prefilter;
  gint prefilter_cap;     /* gradients are clipped to this size */
  gint texture_threshold; /* the least sum of clipped gradients over a block that is matched */
  gint uniqueness;        /* percent by which a match must beat all but its two neighbours */
} ClsDisparityParams;

#define CLS_DISPARITY_DEFAULTS             \
  ((ClsDisparityParams){.disparities = 64, \
      .block_size = 19,                    \
      .prefilter_cap = 31,                 \
      .texture_threshold = 3,              \
      .uniqueness = 14})

/* The plan for one size and set of parameters. Belongs to one thread at a time. */
typedef struct ClsDisparity ClsDisparity;

/* Allocates all that a run will need. @left and @right have one size, and any grey or YUV formats.
 * @storage, never AUTO, is that of all three frames of a run. */
ClsDisparity *cls_disparity_new (ClsDevice *device, const ClsVideo *left, const ClsVideo *right,
    ClsStorage storage, const ClsDisparityParams *params, GError **error);
void cls_disparity_free (ClsDisparity *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsDisparity, cls_disparity_free)

/* Enqueues two launches and returns at once. @output has the size of the inputs, and holds for each
 * pixel of @left its disparity less min_disparity: in 256ths as GRAY16_LE, in whole pixels as
 * GRAY8. 0 is "no match", so a match is at least 1. With a NULL input, nothing matches. */
gboolean cls_disparity_run (ClsDisparity *self, const ClsFrame *left, const ClsFrame *right,
    ClsFrame *output, GError **error);
