/* A loop whose turns run on all cores. */
#pragma once

#include <glib.h>

typedef void (*ClsTurnFunc) (guint index, gpointer data);

/* Calls @func for each index below @n, in no fixed order, and returns when all are done. */
void cls_parallel_for (guint n, ClsTurnFunc func, gpointer data);
