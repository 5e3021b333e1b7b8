/* Block matching by brute force, as docs/disparity.md states it. */
#pragma once

#include "filter/disparity.h"
#include "picture.h"

/* Fills @output, which is GRAY8 or GRAY16_LE. */
void reference_disparity (const TestPicture *left, const TestPicture *right,
    const ClsDisparityParams *params, TestPicture *output);
