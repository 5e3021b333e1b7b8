/* Finds, for each frame and on the device, how far each row of a seam moves from the straight one.
 */
#pragma once

#include "blend/context.h"
#include "seam_types.h"

typedef struct {
  gint cell;       /* pixels from row to row, and from cell to cell */
  gint reach;      /* the most cells that any row has to either side */
  GArray *rows;    /* of ClsSeamRow */
  GArray *strands; /* of ClsStrand */
} ClsSeamCells;

/* No rows yet, with a cell size that suits a canvas of this height. */
void cls_seam_cells_init (ClsSeamCells *cells, gint height);
void cls_seam_cells_clear (ClsSeamCells *cells);

/* The most rows that a strand can have, with so many cells to either side. */
gint cls_seam_most_rows (gint reach);

typedef struct ClsSeam ClsSeam;

/* @wrap is the width of a canvas that wraps, else 0. The offsets, in pixels, go to @path. */
ClsSeam *cls_seam_new (
    const ClsContext *context, const ClsSeamCells *cells, gint wrap, cl_mem path, GError **error);
void cls_seam_free (ClsSeam *self);
gboolean cls_seam_run (ClsSeam *self, const ClsPictures *pictures, GError **error);
