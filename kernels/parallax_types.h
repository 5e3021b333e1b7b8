/* What the host code and the kernels of the parallax correction both read.
 *
 * A strip is the overlap of one picture, reduced to cells, with its rows across the seam. A shift
 * is where A shows a thing less where B shows it, in cells: along a row and from row to row. */
#ifndef PARALLAX_TYPES_H
#define PARALLAX_TYPES_H

#define CLS_PARALLAX_PATCH 8  /* cells a side of what a point compares */
#define CLS_PARALLAX_RANGE 32 /* the most cells of a shift */
#define CLS_PARALLAX_RADIUS 4 /* the corners to each side whose votes a point hears */

typedef struct {
  int cell; /* pixels a side */
  int columns, rows;
  int range; /* the matcher tries shifts from -range to range - 1 */
} ClsStripSize;

/* A corner of the tiles at which the pictures may move. */
typedef struct __attribute__ ((aligned (16))) {
  float column, row;    /* in the strips */
  float step_x, step_y; /* pixels from cell to cell, towards B */
  float share;          /* of the shift, that A moves by; B moves by the rest */
  float room;           /* the most pixels that either may move, in x and in y */
  int corner;
} ClsParallaxPoint;

#endif
