/* Device time for each kernel and range, for CLS_PROFILE=1. */
#include "device/private.h"

/* Launches are read this far behind, so that reading them does not stall the queue. */
#define MAX_PENDING 4096

typedef struct {
  char *label;
  guint64 launches, total, least; /* nanoseconds */
} Row;

typedef struct {
  Row *row;
  cl_event event;
} Launch;

struct ClsProfile {
  GMutex lock;
  GPtrArray *rows; /* in the order of their first launch */
  GHashTable *by_label;
  GQueue pending;
};

ClsProfile *
cls_profile_new (void)
{
  ClsProfile *profile = g_new0 (ClsProfile, 1);

  g_mutex_init (&profile->lock);
  profile->rows = g_ptr_array_new_with_free_func (g_free);
  profile->by_label = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return profile;
}

static cl_ulong
event_time (cl_event event, cl_profiling_info what)
{
  cl_ulong time = 0;

  clGetEventProfilingInfo (event, what, sizeof time, &time, NULL);
  return time;
}

static void
read_oldest (ClsProfile *profile)
{
  g_autofree Launch *launch = g_queue_pop_head (&profile->pending);
  Row *row = launch->row;

  if (clWaitForEvents (1, &launch->event) == CL_SUCCESS) {
    guint64 time = event_time (launch->event, CL_PROFILING_COMMAND_END) -
                   event_time (launch->event, CL_PROFILING_COMMAND_START);

    row->least = row->launches++ ? MIN (row->least, time) : time;
    row->total += time;
  }
  clReleaseEvent (launch->event);
}

void
cls_profile_add (ClsProfile *profile, const char *kernel, const gsize items[3],
    const gsize group[3], cl_event event)
{
  g_autofree char *label = g_strdup_printf ("%s %zux%zux%zu / %zux%zux%zu", kernel, items[0],
      items[1], items[2], group[0], group[1], group[2]);
  Launch *launch = g_new (Launch, 1);

  g_mutex_lock (&profile->lock);
  launch->event = event;
  launch->row = g_hash_table_lookup (profile->by_label, label);
  if (!launch->row) {
    launch->row = g_new0 (Row, 1);
    launch->row->label = g_steal_pointer (&label);
    g_hash_table_insert (profile->by_label, launch->row->label, launch->row);
    g_ptr_array_add (profile->rows, launch->row);
  }
  g_queue_push_tail (&profile->pending, launch);
  if (profile->pending.length > MAX_PENDING)
    read_oldest (profile);
  g_mutex_unlock (&profile->lock);
}

void
cls_profile_print_and_free (ClsProfile *profile, const char *device)
{
  while (profile->pending.length)
    read_oldest (profile);
  if (profile->rows->len)
    g_printerr ("Kernel times on %s\n%-56s %9s %10s %10s %10s\n", device, "kernel items / group",
        "launches", "mean us", "least us", "total ms");
  for (guint i = 0; i < profile->rows->len; i++) {
    const Row *row = profile->rows->pdata[i];

    g_printerr ("%-56s %9" G_GUINT64_FORMAT " %10.1f %10.1f %10.2f\n", row->label, row->launches,
        (double) row->total / 1e3 / (double) MAX (row->launches, 1), (double) row->least / 1e3,
        (double) row->total / 1e6);
  }
  g_hash_table_unref (profile->by_label);
  g_ptr_array_unref (profile->rows);
  g_mutex_clear (&profile->lock);
  g_free (profile);
}
