#include "blend-reference.h"

static const double taps[5] = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};

Grid *
grid_new (gint width, gint height)
{
  Grid *grid = g_malloc0 (sizeof (Grid) + sizeof (double) * width * height);

  grid->width = width;
  grid->height = height;
  return grid;
}

static gint
mirror (gint i, gint n)
{
  while (n > 1 && (i < 0 || i >= n))
    i = i < 0 ? -i : 2 * n - 2 - i;
  return n > 1 ? i : 0;
}

Grid *
grid_reduce (const Grid *fine)
{
  Grid *coarse = grid_new ((fine->width + 1) / 2, (fine->height + 1) / 2);

  for (gint y = 0; y < coarse->height; y++)
    for (gint x = 0; x < coarse->width; x++)
      for (gint j = 0; j < 5; j++)
        for (gint i = 0; i < 5; i++)
          GRID (coarse, x, y) += taps[i] * taps[j] *
                                 GRID (fine, mirror (2 * x + i - 2, fine->width),
                                     mirror (2 * y + j - 2, fine->height));
  return coarse;
}

/* Zeros go between the samples, and the result is filtered. */
Grid *
grid_expand (const Grid *coarse, gint width, gint height)
{
  Grid *fine = grid_new (width, height);

  for (gint y = 0; y < height; y++)
    for (gint x = 0; x < width; x++)
      for (gint j = y % 2; j < 5; j += 2)
        for (gint i = x % 2; i < 5; i += 2)
          GRID (fine, x, y) += 4 * taps[i] * taps[j] *
                               GRID (coarse, mirror (x + i - 2, 2 * coarse->width) / 2,
                                   mirror (y + j - 2, 2 * coarse->height) / 2);
  return fine;
}

Grid *
grid_blend (
    const Grid *a, const Grid *b, const Grid *mask, guint levels) // NOLINT(misc-no-recursion)
{
  const gint width = a->width, height = a->height;
  Grid *result = grid_new (width, height);

  for (gint i = 0; i < width * height; i++)
    result->at[i] = mask->at[i] * a->at[i] + (1 - mask->at[i]) * b->at[i];
  if (levels <= 1)
    return result;

  g_autofree Grid *small_a = grid_reduce (a), *small_b = grid_reduce (b),
                  *small_mask = grid_reduce (mask);
  g_autofree Grid *small = grid_blend (small_a, small_b, small_mask, levels - 1);
  g_autofree Grid *low_a = grid_expand (small_a, width, height),
                  *low_b = grid_expand (small_b, width, height);
  g_autofree Grid *low = grid_expand (small, width, height);

  for (gint i = 0; i < width * height; i++)
    result->at[i] += low->at[i] - mask->at[i] * low_a->at[i] - (1 - mask->at[i]) * low_b->at[i];
  return result;
}
