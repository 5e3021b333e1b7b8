/* The geometry of two aligned pictures side by side. All values are pixels. */
#pragma once

#include <glib.h>

typedef enum {
  CLS_SCALE_LOCAL,
  CLS_SCALE_GLOBAL,
} ClsScaleMode;

typedef struct {
  gint width, height; /* of the input */
  gint valid_x;
  gint valid_width; /* 0: up to the right edge */
  gint merge_x;     /* where the overlap starts; -1: at the inner end of the valid area */
  gint ypos;        /* may be negative */
} ClsPairInput;

typedef struct {
  ClsPairInput inputs[2];
  gint overlap;
  gint merge_x;     /* the window in the output; -1: where the overlap falls */
  gint merge_width; /* 0: as wide as the overlap */
  ClsScaleMode scale_mode;
  gint width, height; /* of the output; 0: what the inputs need */
} ClsPair;

/* Replaces each value that stands for a default with what it comes to, and refuses what cannot be.
 */
gboolean cls_pair_resolve (ClsPair *pair, GError **error);

/* Whether the window has another width than the overlap. @pair need not be resolved. */
gboolean cls_pair_is_stretched (const ClsPair *pair);
