/* Moves poses and lenses until the matches fit: robust least squares, held by what is likely. */
#pragma once

#include "calibrate/model.h"

/* The time of an adjustment grows with its matches, and more than this add nothing. */
#define CLS_MAX_ADJUSTED 1200

/* What may change besides the poses and the focal lengths. */
typedef enum {
  CLS_FREE_NOTHING = 0,
  CLS_FREE_BARREL = 1 << 0, /* Hugin's b */
  CLS_FREE_WAVE = 1 << 1,   /* a and c */
  CLS_FREE_CENTRE = 1 << 2, /* d and e, of each camera */
  /* Every match pulls, however far off: for closing a ring of cameras. */
  CLS_NO_OUTLIERS = 1 << 3,
} ClsFreedom;

/* The first camera keeps its pose. Returns a cost by which models can be compared on the same
 * matches: the logarithm of a typical error, raised for an unlikely lens. */
double cls_adjust (ClsRigModel *model, const GArray *matches, ClsFreedom freedom);

/* How unlikely the camera's focal length is, in standard deviations squared. */
double cls_focal_surprise (const ClsModelCamera *camera);
