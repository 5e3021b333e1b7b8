#include "base/rank.h"

#include <stdlib.h>

static int
compare_doubles (const void *a, const void *b)
{
  double x = *(const double *) a, y = *(const double *) b;

  return (x > y) - (x < y);
}

double
cls_quantile (double *values, guint n, double share)
{
  qsort (values, n, sizeof *values, compare_doubles);
  return values[(guint) (n * share)];
}

void
cls_ranked_sort (ClsRanked *items, guint n)
{
  G_STATIC_ASSERT (G_STRUCT_OFFSET (ClsRanked, rank) == 0);
  if (n > 0)
    qsort (items, n, sizeof *items, compare_doubles);
}
