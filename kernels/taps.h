/* Burt and Adelson's kernel, [1 4 6 4 1] / 16, for scalars and vectors of any type. */
#ifndef TAPS_H
#define TAPS_H

#include "plane.h"

/* Each is 16 times the result. */
#define TAPS_OF_SUMS(outer, inner, centre) ((outer) + (uchar) 4 * (inner) + (uchar) 6 * (centre))
#define TAPS(a, b, c, d, e) TAPS_OF_SUMS ((a) + (e), (b) + (d), c)

/* Mirrors an index up to 2 outside @n samples about the edge sample: OpenCV's BORDER_REFLECT_101.
 */
INLINE int
reflect_index (int i, int n)
{
  return n <= 2 ? i & (n - 1) : i < 0 ? -i : i < n ? i : 2 * n - 2 - i;
}

#endif
