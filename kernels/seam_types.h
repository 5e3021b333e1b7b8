/* What the seam's host code and its kernels both read. */
#ifndef SEAM_TYPES_H
#define SEAM_TYPES_H

#define CLS_SEAM_MAX_REACH 63
#define CLS_SEAM_MAX_STEP 2 /* cells that a seam can move from one row to the next */

/* A pair's rows have this many more cells at either end than the seam may take, so that it keeps
 * its margin from what comes in there. */
#define CLS_SEAM_OUTLOOK 2

/* Cells from one row to the next. */
#define CLS_SEAM_STRIDE(reach) ((2 * (reach) + 8) / 8 * 8)

/* The work-items that give each cell of two rows its own. */
#define CLS_SEAM_GROUP (2 * CLS_SEAM_STRIDE (CLS_SEAM_MAX_REACH))

/* What is measured of a cell, and remembered: three colours of picture A, and the difference. */
#define CLS_SEAM_MEASURES 4

/* A cell's cost is the square of its byte, in this many parts of an 8-bit code. */
#define CLS_SEAM_CODE 256
#define CLS_SEAM_FORBIDDEN 255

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
  /* A step of one cell sideways is a third of a cell longer than a straight one, and one of two a
   * whole cell. That length costs what the cell does, and this much more. */
  int bend;
  int leave;    /* each time that it leaves the last path */
  int stray;    /* for each row off the last path */
  int distance; /* for each row, and each cell between it and the last path, up to CLS_SEAM_FAR */
} ClsSeamPrices;

#define CLS_SEAM_FAR 24

/* Prices grow with the cameras' noise and with how badly they are aligned. So a clean scene's seam
 * gives way to a faint object, and a rough scene's does not chase every gain. */
static inline ClsSeamPrices
cls_seam_prices (ClsSeamNorm norm, int age)
{
  const int bend = norm.spread / 128;
  /* A young seam gives way more easily, so no better path is left that noise could tip it to. */
  const int ease = age < CLS_SEAM_SETTLED ? 2 : 1;

  /* The first path only leans to the straight one, enough that noise does not bend it. */
  if (age == 0)
    return (ClsSeamPrices){bend, norm.spread, norm.mean / 16, 1 + norm.spread / 512};
  return (ClsSeamPrices){.bend = bend,
      .leave = (norm.flicker * 20 + norm.spread + norm.mean / 2) / ease,
      .stray = (norm.flicker / 2 + norm.mean / 32) / ease,
      .distance = norm.spread / 24 / ease};
}

#endif
