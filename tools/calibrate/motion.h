/* Notices cameras that move against each other, which no fixed rig fits. */
#pragma once

#include "calibrate/links.h"

/* Adds at most one line to @warnings. */
void cls_motion_check (const ClsRigModel *model, const GArray *links, GPtrArray *warnings);
