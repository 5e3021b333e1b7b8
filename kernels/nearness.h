/* Whether a place is near enough to this frame's seam to need the pyramid. */
#ifndef NEARNESS_H
#define NEARNESS_H

#include "runs.h"

#define NEAR_CORRECTED 0
#define NEAR_FEEDING 1
#define NEAR_CLEAR 2
#define NEAR_MASKED 3

/* (x, y) is a pixel of the window, or close to it. */
INLINE bool
is_near (ClsNearness nearness, __global const uint *restrict stamps, int map, int x, int y)
{
  const int column = LEAST (MOST (x, 0) / CLS_TILE, nearness.columns - 1),
            row = LEAST ((int) ((uint) y / CLS_TILE), nearness.rows - 1);

  return !nearness.frame ||
         stamps[(map * nearness.rows + row) * nearness.columns + column] == nearness.frame;
}

#endif
