/* What is wrong with a rig that could be solved all the same. */
#pragma once

#include "calibrate/links.h"

/* Adds a line to @warnings for cameras that move against each other, or else for a poor fit to
 * @matches; and one for a lens that loses its corners. */
void cls_warnings_find (
    const ClsRigModel *model, const GArray *links, const GArray *matches, GPtrArray *warnings);
