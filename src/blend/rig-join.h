/* Works out one join of a rig: its seam, its levels, and the tiles that each pass must touch. */
#pragma once

#include "blend/field.h"
#include "blend/join.h"

/* What becomes of a tile of the canvas in this join. */
typedef enum {
  CLS_FATE_KEPT,     /* B has no part in it, though A may be corrected */
  CLS_FATE_JOINED,   /* B is warped aside, and merged with A */
  CLS_FATE_REPLACED, /* B is warped straight into the output, and A is never read */
} ClsFate;

/* Fills @shape, but for its device memory, and returns each tile's fate. @notched is as in
 * ClsGroups. */
ClsTiles *cls_rig_join_shape (
    const ClsContext *context, ClsField *field, gboolean notched, ClsJoinShape *shape);
