/* One step down a Gaussian pyramid, sample by sample, in float64. */
#pragma once

#include "filter/pyramid.h"
#include "picture.h"

/* The level of size @video that follows @from. */
TestPicture *pyramid_reference (
    const TestPicture *from, const ClsVideo *video, const ClsPyramidParams *params);
