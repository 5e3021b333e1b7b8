/* Burt and Adelson's kernel, [1 4 6 4 1] / 16, for scalars and vectors of any type. */
#ifndef TAPS_H
#define TAPS_H

#include "basics.h"
#include "plane.h"

/* Each is 16 times the result. */
#define TAPS_OF_SUMS(outer, inner, centre) ((outer) + (uchar) 4 * (inner) + (uchar) 6 * (centre))
#define TAPS(a, b, c, d, e) TAPS_OF_SUMS ((a) + (e), (b) + (d), c)

/* Mirrors an index up to 2 outside @n samples about the edge sample: OpenCV's BORDER_REFLECT_101.
 */
INLINE int
reflect_index (int i, int n)
{
  /* Without a branch, which would keep a GPU from sharing and batching the loads behind it. */
  return MOST (LEAST (i, 2 * n - 2 - i), -i) & (n <= 2 ? n - 1 : ~0);
}

#endif
