/* Putting numbers in order. */
#pragma once

#include <glib.h>

typedef struct {
  double rank;
  guint index;
} ClsRanked;

/* Sorts @values, and gives the one that this @share of them, which is under 1, lie before. */
double cls_quantile (double *values, guint n, double share);
#define cls_median(values, n) cls_quantile (values, n, 0.5)

/* Lowest rank first. */
void cls_ranked_sort (ClsRanked *items, guint n);
