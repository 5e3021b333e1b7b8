#include "base/parallel.h"

typedef struct {
  ClsTurnFunc func;
  gpointer data;
} Loop;

static void
run_turn (gpointer task, gpointer data)
{
  const Loop *loop = data;

  loop->func (GPOINTER_TO_UINT (task) - 1, loop->data);
}

void
cls_parallel_for (guint n, ClsTurnFunc func, gpointer data)
{
  Loop loop = {func, data};
  GThreadPool *pool =
      g_thread_pool_new (run_turn, &loop, (int) g_get_num_processors (), FALSE, NULL);

  /* A task must not be NULL, so they count from 1. */
  for (guint i = 1; i <= n; i++)
    g_thread_pool_push (pool, GUINT_TO_POINTER (i), NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
}
