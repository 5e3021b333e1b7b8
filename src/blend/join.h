/* A join blends two pictures, A and B: it finds the seam, takes their difference through the
 * pyramid, and writes the output. A pair is one join. A rig is a chain of them, each of which adds
 * cameras that do not touch each other to what the earlier ones made. */
#pragma once

#include "blend/field.h"
#include "blend/seam.h"
#include "blend/tiles.h"

/* What a geometry works out for a join. */
typedef struct {
  ClsJoinInfo info; /* the join fills in seam_rows, cell_scale and fade */
  guint levels;
  ClsTiles *compared; /* of the window: 1 + the kind of its job of the difference */
  /* Of the window, as cls_stamper_new() takes it; NULL where the pictures can meet anywhere. */
  ClsTiles *meetings;
  gboolean fills_in; /* most of those are there in case one picture has to fill in for the other */
  ClsTiles *corrected; /* of the window: where the pyramid reaches */
  ClsTiles *merged;    /* of the canvas: 1 + the kind of its merge job */
  ClsSeamCells cells;  /* the seam is straight where their reach is 0 */
  cl_mem bits, field;  /* a rig's */
  cl_mem rests; /* of a rig with several joins, which share and do not own it: a byte for each
                   sample of the canvas */

  /* Where both pictures see: a pair's rectangle, or a rig's field, which is not owned. */
  ClsRect overlap;
  const ClsField *sight;
} ClsJoinShape;

void cls_join_shape_clear (ClsJoinShape *shape);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsJoinShape, cls_join_shape_clear)

typedef struct ClsJoin ClsJoin;

ClsJoin *cls_join_new (const ClsContext *context, const ClsJoinShape *shape, GError **error);
/* A new join has no memory for its pyramid yet, so that a plan can first add up what all need. */
guint64 cls_join_bytes (const ClsJoin *self);
gboolean cls_join_allocate (ClsJoin *self, GError **error);
void cls_join_free (ClsJoin *self);

/* The pictures' places must be the same in every call. In buffer storage, A may be @output. */
gboolean cls_join_run (
    ClsJoin *self, const ClsPictures *pictures, ClsFrame *output, GError **error);

/* Draws the debug view of the last run over @result, into @output. In buffer storage they may be
 * one frame. */
gboolean cls_join_draw (ClsJoin *self, const ClsPictures *pictures, const ClsFrame *result,
    ClsFrame *output, GError **error);
