/* OpenCV's StereoBM, on all cores. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#include "bench.h"
#include "filter/disparity.h"

/* Both pictures have 8-bit planar luma. */
void time_stereo_bm (
    const TestPicture *left, const TestPicture *right, const ClsDisparityParams *params);

G_END_DECLS
