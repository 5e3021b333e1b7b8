/* What a photograph says of its camera. */
#pragma once

#include "calibrate/calibrate.h"

/* Fills in the rotation and the hint at the field of view, where the JPEG at @path has them. */
void cls_exif_read (const char *path, ClsCalibrateInput *input);
