/* Follows a field's straight seam, whatever its shape, and lays rows of cells across it. */
#pragma once

#include "blend/field.h"
#include "blend/seam.h"

/* Fills @cells, which has no rows yet, and makes the field's corners measure from those rows. The
 * cells' reach stays 0 unless the seam is @dynamic. Returns half the width, in pixels, that the
 * widest overlap has along most of its seam. */
gint cls_strands_trace (ClsField *field, gboolean dynamic, ClsSeamCells *cells);
