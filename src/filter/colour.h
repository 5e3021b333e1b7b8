/* The arithmetic between a video's codes and R'G'B', as ITU-T H.273 gives it. */
#pragma once

#include "device/format.h"

/* out[i] = m[i][0] * in[0] + m[i][1] * in[1] + m[i][2] * in[2] + m[i][3] */
typedef struct {
  double m[3][4];
} ClsColourMatrix;

/* R, G and B run from 0 to 1. Codes are those of the format's first three components, without
 * its shift. A grey format has one component, so the rows or columns of the other two are zero. */
ClsColourMatrix cls_colour_from_rgb (const ClsVideo *video);
ClsColourMatrix cls_colour_to_rgb (const ClsVideo *video);

/* The matrix that applies @first and then @second. */
ClsColourMatrix cls_colour_chain (const ClsColourMatrix *first, const ClsColourMatrix *second);
