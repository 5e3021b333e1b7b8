/* Colour conversion by the standards' formulas, sample by sample, in float64. */
#pragma once

#include "picture.h"

/* The code, not rounded, of a sample of @to. x and y count that component's own samples. */
double convert_reference (
    const TestPicture *from, const ClsVideo *to, guint component, guint x, guint y);
