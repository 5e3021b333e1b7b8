/* What the seam's host code and its kernels both read. */
#ifndef SEAM_TYPES_H
#define SEAM_TYPES_H

#define CLS_SEAM_MAX_REACH 63
#define CLS_SEAM_MAX_STEP 7 /* cells that a seam can run sideways within a row */

/* A pair's rows have this many more cells at either end than the seam may take, so that it keeps
 * its margin from what comes in there. */
#define CLS_SEAM_OUTLOOK 2

/* Cells from one row to the next. */
#define CLS_SEAM_STRIDE(reach) ((2 * (reach) + 8) / 8 * 8)
#define CLS_SEAM_MOST_CELLS CLS_SEAM_STRIDE (CLS_SEAM_MAX_REACH)

/* The work-items that give each cell of two rows its own. */
#define CLS_SEAM_GROUP (2 * CLS_SEAM_MOST_CELLS)

/* The work-items that measure a cell of so many pixels on a GPU. A pair has few cells, and much to
 * do for their gains. */
#define CLS_SEAM_PIECES(cell, rig) ((rig) ? 1 : (cell) > 8 ? 4 : 2)

/* What is remembered of a cell: three colours of picture A, and the difference in the last even and
 * odd frame. */
#define CLS_SEAM_MEMORIES 5

/* Costs count in this many parts of an 8-bit code. */
#define CLS_SEAM_CODE 256
#define CLS_SEAM_MOST_CODES 255 /* of a cell, and so of its flicker: a path's total must fit */
#define CLS_SEAM_FORBIDDEN (-1)

/* A path that goes straight through a row pays its cell's cost. One that runs sideways pays these
 * for the two cells at its ends, and for each that it passes between them. */
#define CLS_SEAM_AT_END(cost) (7 * (cost) >> 3)
#define CLS_SEAM_PASSING(cost) (11 * (cost) >> 3)

/* Of a row. A sideways run costs its left cell's part plus its right cell's. */
typedef struct {
  int costs[CLS_SEAM_MOST_CELLS], left_parts[CLS_SEAM_MOST_CELLS], right_parts[CLS_SEAM_MOST_CELLS];
} ClsSeamCosts;

/* A seam of this many frames has settled, and is held with full force. */
#define CLS_SEAM_SETTLED 4

/* What is normal for the cells of a strand's path, as costs. Each of its rows has a copy. */
typedef struct __attribute__ ((aligned (16))) {
  int mean;
  int spread;      /* their mean distance from that */
  int flicker;     /* their change from frame to frame */
  int row_flicker; /* the same for this row and frame alone */
} ClsSeamNorm;

/* What a path pays besides its cells. */
typedef struct {
  int leave;    /* each time that it leaves the last path */
  int stray;    /* for each row off the last path */
  int distance; /* for each row, and each cell between it and the last path, up to CLS_SEAM_FAR */
} ClsSeamPrices;

#define CLS_SEAM_FAR 48

/* Prices grow with the cameras' noise and with how badly they are aligned. So a clean scene's seam
 * gives way to a faint object, and a rough scene's does not chase every gain. */
static inline ClsSeamPrices
cls_seam_prices (ClsSeamNorm norm, int age)
{
  /* A young seam gives way more easily, so no better path is left that noise could tip it to. */
  const int ease = age < CLS_SEAM_SETTLED ? 3 : 1;
  /* A recording's noise can stand still until the next key frame, so some is always expected,
   * unless the cells are too much alike to hide it. */
  const int coded = CLS_SEAM_CODE + norm.mean / 16;
  const int hidden = coded < norm.spread / 2 ? coded : norm.spread / 2;
  const int noise = norm.flicker > hidden ? norm.flicker : hidden;

  /* The first path only leans to the straight one, enough that noise does not bend it. */
  if (age == 0)
    return (ClsSeamPrices){norm.spread, norm.mean / 16, 1 + norm.spread / 512};
  return (ClsSeamPrices){.leave = (noise * 24 + norm.mean / 4) / ease,
      .stray = (noise * 3 / 4 + norm.mean / 64) / ease,
      .distance = norm.spread / 22 / ease};
}

#endif
