/* Burt and Adelson's blend as the textbook has it, in doubles, with OpenCV's borders. */
#pragma once

#include <glib.h>

typedef struct {
  gint width, height;
  double at[];
} Grid;

#define GRID(grid, x, y) ((grid)->at[(gsize) (y) * (grid)->width + (x)])

/* Zeros. Freed with g_free(). */
Grid *grid_new (gint width, gint height);
Grid *grid_reduce (const Grid *fine);
Grid *grid_expand (const Grid *coarse, gint width, gint height);

/* @mask is 1 for @a and 0 for @b. */
Grid *grid_blend (const Grid *a, const Grid *b, const Grid *mask, guint levels);
