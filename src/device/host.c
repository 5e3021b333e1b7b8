#include "device/private.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define PAGE 4096
#define CACHE_LINE 64
/* Less than this is copied sooner than another thread wakes up on one of many cores. On one of few
 * it must first displace a thread, so its share is larger. */
#define BYTES_PER_THREAD (256 << 10)
#define MANY_CORES 16
/* More than these only share the same memory bandwidth. */
#define MAX_THREADS 8
/* Microseconds. A thread that copies less often than this keeps a camera's pace and has time, and
 * more threads would only raise the load. */
#define LEISURE 15000

typedef struct {
  const ClsVideo *video;
  const ClsHostFrame *from, *to;
  gboolean is_large;
  guint bands;
  gint next_band;
  GMutex lock;
  GCond done;
  guint helpers; /* that have not finished */
} Copy;

/* Past the cache, which a large frame would only sweep: that takes a third less processor time. */
static void
stream_bytes (guint8 *to, const guint8 *from, gsize bytes)
{
  gsize at = 0;

#ifdef __SSE2__
  at = MIN (-(guintptr) to % CACHE_LINE, bytes);
  memcpy (to, from, at);
  for (; at + CACHE_LINE <= bytes; at += CACHE_LINE)
    for (gsize i = at; i < at + CACHE_LINE; i += sizeof (__m128i))
      _mm_stream_si128 ((void *) (to + i), _mm_loadu_si128 ((const void *) (from + i)));
#endif
  memcpy (to + at, from + at, bytes - at);
}

static void
copy_band (Copy *copy)
{
  guint band = (guint) g_atomic_int_add (&copy->next_band, 1);

  for (guint p = 0; p < copy->video->format->n_planes; p++) {
    gssize bytes = cls_video_row_bytes (copy->video, p), rows = cls_video_rows (copy->video, p);
    gssize first = rows * band / copy->bands, end = rows * (band + 1) / copy->bands;
    gssize from = copy->from->stride[p], to = copy->to->stride[p];
    gssize run = from == bytes && to == bytes ? end - first : 1;

    for (gssize y = first; y < end; y += run) {
      if (copy->is_large)
        stream_bytes (copy->to->data[p] + y * to, copy->from->data[p] + y * from, bytes * run);
      else
        memcpy (copy->to->data[p] + y * to, copy->from->data[p] + y * from, bytes * run);
    }
  }
#ifdef __SSE2__
  /* After each row, it would double the time of a frame that has gaps between them. */
  _mm_sfence ();
#endif
}

static void
help (gpointer data, gpointer unused)
{
  Copy *copy = data;

  copy_band (copy);
  g_mutex_lock (&copy->lock);
  if (--copy->helpers == 0)
    g_cond_signal (&copy->done);
  g_mutex_unlock (&copy->lock);
}

static gpointer
start_helpers (gpointer unused)
{
  return g_thread_pool_new (help, NULL, MAX_THREADS - 1, TRUE, NULL);
}

void
cls_host_frame_copy (const ClsVideo *video, const ClsHostFrame *from, const ClsHostFrame *to)
{
  static GOnce helpers = G_ONCE_INIT;
  static _Thread_local gint64 last_end;
  Copy copy = {.video = video, .from = from, .to = to};
  gsize bytes = (gsize) cls_video_row_bytes (video, 0) * video->height;
  gboolean has_time = last_end && g_get_monotonic_time () - last_end > LEISURE;
  guint cores = MIN (g_get_num_processors (), MANY_CORES);
  guint threads = has_time ? 1 : MIN (cores, MAX_THREADS);
  gsize share = (gsize) BYTES_PER_THREAD * MANY_CORES / cores;

  copy.is_large = bytes >= share;
  copy.bands = CLAMP (bytes / share + 1, 1, threads);
  copy.helpers = copy.bands - 1;
  g_mutex_init (&copy.lock);
  g_cond_init (&copy.done);
  for (guint i = 1; i < copy.bands; i++)
    g_thread_pool_push (g_once (&helpers, start_helpers, NULL), &copy, NULL);
  copy_band (&copy);

  g_mutex_lock (&copy.lock);
  while (copy.helpers > 0)
    g_cond_wait (&copy.done, &copy.lock);
  g_mutex_unlock (&copy.lock);
  g_cond_clear (&copy.done);
  g_mutex_clear (&copy.lock);
  last_end = g_get_monotonic_time ();
}

void *
cls_pages_alloc (gsize bytes)
{
  gsize page = bytes >= CLS_HUGE_PAGE / 2 ? CLS_HUGE_PAGE : PAGE, size = cls_round_up (bytes, page);
  void *pages = aligned_alloc (page, size);

#ifdef MADV_HUGEPAGE
  if (pages && page == CLS_HUGE_PAGE)
    madvise (pages, size, MADV_HUGEPAGE);
#endif
  return pages;
}

static void
pin (ClsHostBlock *block, gsize bytes)
{
  ClsDevice *device = block->device;

  block->pinned = clCreateBuffer (device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
  if (!block->pinned)
    return;

  cl_event mapped = NULL;

  cls_driver_enter ();
  guint8 *data = clEnqueueMapBuffer (device->upload, block->pinned, CL_FALSE,
      CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, &mapped, NULL);

  if (cls_driver_leave (clFlush (device->upload)) == CL_SUCCESS && data &&
      cls_device_wait (device, mapped, NULL))
    block->data = data;
  else
    g_clear_pointer (&block->pinned, clReleaseMemObject);
  cls_event_clear (&mapped);
}

ClsHostBlock *
cls_host_block_new (ClsDevice *device, gsize bytes, GError **error)
{
  g_autoptr (ClsHostBlock) block = g_new0 (ClsHostBlock, 1);

  block->device = cls_device_ref (device);
  if (!device->is_cpu)
    pin (block, bytes);
  if (!block->data)
    block->data = cls_pages_alloc (bytes);
  if (!block->data) {
    cls_fail (error, CLS_ERROR_MEMORY,
        "the host has no %" G_GSIZE_FORMAT " MiB free for a frame; use smaller pictures",
        bytes >> 20);
    return NULL;
  }
  return g_steal_pointer (&block);
}

void
cls_host_block_free (ClsHostBlock *block)
{
  if (!block)
    return;
  if (block->pinned) {
    CLS_CALL (NULL, clEnqueueUnmapMemObject, block->device->upload, block->pinned, block->data, 0,
        NULL, NULL);
    CLS_CALL (NULL, clFlush, block->device->upload);
    clReleaseMemObject (block->pinned);
  } else {
    free (block->data);
  }
  cls_device_unref (block->device);
  g_free (block);
}
