#include "support.h"

static ClsDevice *shared_device;

void
test_init (int *argc, char ***argv)
{
  g_test_init (argc, argv, NULL);
}

int
test_run (void)
{
  int status = g_test_run ();

  test_close_device ();
  return status;
}

void
test_close_device (void)
{
  g_clear_pointer (&shared_device, cls_device_unref);
}

ClsDevice *
test_device (void)
{
  if (!shared_device) {
    TEST_OK (shared_device = cls_device_open (g_getenv ("CLS_TEST_DEVICE"), &error));
    if (g_test_initialized ())
      g_test_message (
          "device: %s, as a %s", shared_device->name, shared_device->is_cpu ? "CPU" : "GPU");
  }
  return shared_device;
}

gboolean
test_small (void)
{
  return g_strcmp0 (g_getenv ("CLS_TEST_SMALL"), "1") == 0;
}

gboolean
test_too_slow (void)
{
  if (test_small ())
    g_test_skip ("too slow in a simulator");
  return test_small ();
}

typedef struct {
  void (*test) (ClsStorage storage);
  ClsStorage storage;
} StorageCase;

static void
run_storage_case (gconstpointer data)
{
  const StorageCase *c = data;
  ClsVideo video = test_video ("GRAY8", 4, 4);

  if (cls_storage_resolve (test_device (), c->storage, &video) == c->storage)
    c->test (c->storage);
  else
    g_test_skip ("the device has no images");
}

static void
add_storage_case (const char *path, const char *name, StorageCase c)
{
  g_autofree char *full = g_strconcat (path, "/", name, NULL);
  StorageCase *copy = g_new (StorageCase, 1);

  *copy = c;
  g_test_add_data_func_full (full, copy, run_storage_case, g_free);
}

static gboolean
is_abridged (void)
{
  return g_getenv ("CLS_DEVICE_AS_GPU") && !test_small ();
}

void
test_add_formats (const char *path, GTestFunc test)
{
  if (!is_abridged ())
    g_test_add_func (path, test);
}

void
test_add_storages (const char *path, void (*test) (ClsStorage storage))
{
  add_storage_case (path, "buffer", (StorageCase){test, CLS_STORAGE_BUFFER});
  if (!is_abridged ())
    add_storage_case (path, "image", (StorageCase){test, CLS_STORAGE_IMAGE});
}

char *
test_data_path (const char *name)
{
  const char *folder = g_getenv ("CLS_TEST_DATA");
  g_autofree char *path = folder ? g_build_filename (folder, name, NULL) : NULL;

  if (path && g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&path);
  g_test_message ("$CLS_TEST_DATA has no %s", name);
  g_test_skip ("skipped: no test data");
  return NULL;
}

static gboolean
is_wrapped (ClsStorage storage)
{
  return test_device ()->is_cpu && storage == CLS_STORAGE_BUFFER;
}

ClsFrame *
test_picture_frame (TestPicture *picture, ClsStorage storage)
{
  ClsDevice *device = test_device ();

  storage = cls_storage_resolve (device, storage, &picture->video);
  if (picture->frame && picture->frame->storage != storage)
    g_clear_pointer (&picture->frame, cls_frame_free);
  if (!picture->frame)
    TEST_OK (picture->frame = is_wrapped (storage)
                                  ? cls_frame_wrap (device, &picture->video, &picture->host, &error)
                                  : cls_frame_new (device, &picture->video, storage, &error));
  if (!is_wrapped (storage))
    TEST_OK (cls_frame_write (picture->frame, &picture->host, &error));
  picture->frame->video = picture->video;
  return picture->frame;
}

void
test_picture_fetch (TestPicture *picture)
{
  if (is_wrapped (picture->frame->storage))
    TEST_OK (cls_device_finish (test_device (), &error));
  else
    TEST_OK (cls_frame_read (picture->frame, &picture->host, &error));
  test_picture_check_guards (picture);
}
