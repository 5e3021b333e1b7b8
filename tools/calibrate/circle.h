/* The round picture that a fisheye lens throws on a larger sensor. */
#pragma once

#include "calibrate/model.h"

/* In stored pixels. The picture's edges may cut the circle. FALSE where there is none. */
gboolean cls_circle_find (
    const ClsModelCamera *camera, guint n_moments, double centre[2], double *radius);
