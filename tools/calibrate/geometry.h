/* Small sums on rays. */
#pragma once

#include "rig/rotation.h"

typedef struct {
  double from[3], to[3];
} ClsRayPair;

/* Its rows are a right-handed frame: @first, then towards @second, then across both. */
ClsRotation cls_basis (const double first[3], const double second[3]);

/* The rotation that turns both rays as the pairs say, as nearly as one can. */
ClsRotation cls_rotation_from_pairs (const ClsRayPair *a, const ClsRayPair *b);

/* The same for any number of pairs, by least squares. */
ClsRotation cls_rotation_fit (const ClsRayPair *pairs, guint n);

/* The unit vector v for which v · (@matrix v) is least. @matrix is symmetric, with no negative
 * eigenvalue; of the two signs, v has that of @near. */
void cls_least_direction (const ClsRotation *matrix, const double near[3], double out[3]);
