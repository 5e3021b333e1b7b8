/* Putting numbers in order. */
#pragma once

#include <glib.h>

typedef struct {
  double rank;
  guint index;
} ClsRanked;

/* Sorts @values. */
double cls_median (double *values, guint n);

/* Lowest rank first. */
void cls_ranked_sort (ClsRanked *items, guint n);
