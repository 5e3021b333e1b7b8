/* The two ways from pictures to lenses and poses. Both return the matches that the result rests
 * on, outliers among them, or NULL. */
#pragma once

#include "calibrate/model.h"

/* Any cameras, joined by their features. Adds to @warnings. */
GArray *cls_solve_mosaic (
    ClsRigModel *model, ClsLensType lens_type, GPtrArray *warnings, GError **error);

/* The two circles of a 360° camera, which share only their rims. */
GArray *cls_solve_sphere (ClsRigModel *model, GError **error);
