/* Hugin and PTGui keep in comments what the script language has no word for. */
#pragma once

#include "rig/pto-image.h"

typedef struct {
  ClsPtoImage next; /* what has been said about the image line to come */
  gboolean ptgui, ptgui_crop, dummy;
  double output_crop[4]; /* PTGui's, as fractions */
} ClsPtoComments;

gboolean cls_pto_comments_read (ClsPtoComments *self, ClsPtoLine *line);
