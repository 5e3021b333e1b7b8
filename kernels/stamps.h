/* Whether a place is near enough to this frame's seam to need the pyramid. */
#ifndef STAMPS_H
#define STAMPS_H

#include "runs.h"

#define STAMP_CORRECTED 0
#define STAMP_FEEDING 1
#define STAMP_CLEAR 2
#define STAMP_MASKED 3

/* (x, y) is a pixel of the window, or close to it. */
INLINE bool
is_stamped (ClsStampGrid grid, __global const uint *restrict stamps, int map, int x, int y)
{
  const int column = LEAST (MOST (x, 0) / CLS_TILE, grid.columns - 1),
            row = LEAST ((int) ((uint) y / CLS_TILE), grid.rows - 1);

  return !grid.frame || stamps[(map * grid.rows + row) * grid.columns + column] == grid.frame;
}

#endif
