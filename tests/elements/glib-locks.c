/* Tells ThreadSanitizer how GLib and GStreamer order threads. Their locks and counts are futexes
 * and atomics in code that it does not see, so without this every locked access would look like a
 * race. It is linked into programs built with that sanitizer, and stands before the libraries. */
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

/* The library's own function of that name. */
#define REAL(name)                                                           \
  __extension__({                                                            \
    static void *found;                                                      \
    if (__atomic_load_n (&found, __ATOMIC_RELAXED) == NULL)                  \
      __atomic_store_n (&found, dlsym (RTLD_NEXT, #name), __ATOMIC_RELAXED); \
    (__typeof__ (&(name))) __atomic_load_n (&found, __ATOMIC_RELAXED);       \
  })

/* What the libraries do among themselves is not ours to judge, and cannot be seen whole. */
const char *__tsan_default_options (void);
const char *
__tsan_default_options (void)
{
  return "ignore_noninstrumented_modules=1:ignore_interceptors_accesses=1:report_thread_leaks=0";
}

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);

  gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);

  __tsan_acquire (mutex);
  return signalled;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* A pool's job follows its push, and precedes the end of the pool. */
typedef struct {
  GFunc func;
  gpointer user_data;
  char pushed, done;
} Pool;

static void
run_job (gpointer data, gpointer user_data)
{
  Pool *pool = user_data;

  __tsan_acquire (&pool->pushed);
  pool->func (data, pool->user_data);
  __tsan_release (&pool->done);
}

GThreadPool *
g_thread_pool_new (
    GFunc func, gpointer user_data, gint max_threads, gboolean exclusive, GError **error)
{
  Pool *pool = g_new (Pool, 1);

  *pool = (Pool){.func = func, .user_data = user_data};
  return REAL (g_thread_pool_new) (run_job, pool, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  if (pool->func == run_job)
    __tsan_release (&((Pool *) pool->user_data)->pushed);
  return REAL (g_thread_pool_push) (pool, data, error);
}

void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait_)
{
  Pool *ours = pool->func == run_job && wait_ ? pool->user_data : NULL;

  REAL (g_thread_pool_free) (pool, immediate, wait_);
  if (ours != NULL)
    __tsan_acquire (&ours->done);
  g_free (ours);
}

/* Whoever drops the last reference follows all who dropped one before. */
static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  if (clear_box != NULL)
    clear_box (box);
}

void
g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_box = clear;
  REAL (g_atomic_rc_box_release_full) (box, acquire_and_clear);
}

void
gst_object_unref (gpointer object)
{
  __tsan_release (object);
  __tsan_acquire (object);
  REAL (gst_object_unref) (object);
}

void
gst_mini_object_unref (GstMiniObject *object)
{
  __tsan_release (object);
  __tsan_acquire (object);
  REAL (gst_mini_object_unref) (object);
}
