/* Choosing a device, building programs, and launching kernels. */
#include "device/kernel.h"
#include "support.h"

#include <glib/gstdio.h>
#include <string.h>

static const ClsProgramParams counting = {
    .file = "count.cl",
    .options = "-DFIRST=7",
    .source = "__kernel void count (__global int *out, int n) {\n"
              "  int i = get_global_id (1) * get_global_size (0) + get_global_id (0);\n"
              "  if (i < n) out[i] = FIRST + i;\n"
              "}\n",
};

static gpointer
assert_counts (gpointer device)
{
  /* No device takes such a group. */
  const ClsRange range = {{16, 3}, {16, 8192}};
  g_autoptr (ClsKernel) kernel = NULL;
  cl_int numbers[48];
  cl_mem out;

  TEST_OK (kernel = cls_kernel_new (device, &counting, "count", &error));
  TEST_OK (out = cls_device_alloc (device, sizeof numbers, NULL, &error));
  TEST_OK (CLS_RUN (kernel, &range, &error, CLS_MEM (out), CLS_INT (40)));
  TEST_OK (cls_device_drain (device, &error));
  TEST_OK (CLS_CALL (&error, clEnqueueReadBuffer, ((ClsDevice *) device)->compute, out, CL_TRUE, 0,
      sizeof numbers, numbers, 0, NULL, NULL));
  for (gint i = 0; i < 48; i++)
    g_assert_cmpint (numbers[i], ==, i < 40 ? 7 + i : 0);
  clReleaseMemObject (out);
  return NULL;
}

static void
assert_counts_on_a_new_device (void)
{
  g_autoptr (ClsDevice) device = NULL;

  TEST_OK (device = cls_device_wrap (test_device ()->context, NULL, &error));
  assert_counts (device);
}

static void
test_selectors_find_each_device (void)
{
  g_autoptr (GPtrArray) list = NULL;

  TEST_OK (list = cls_device_list (&error));
  for (guint i = 0; i < list->len; i++) {
    const ClsDeviceInfo *info = list->pdata[i];
    g_autofree char *index = g_strdup_printf ("%u", i);
    g_autofree char *part = g_ascii_strup (info->name + 1, -1);

    g_assert_true (cls_device_select (index, NULL) == info->id);
    g_assert_nonnull (cls_device_select (part, NULL));
    g_assert_true (info->is_default == (cls_device_select (NULL, NULL) == info->id));
  }
}

static void
test_a_wrong_selector_gets_the_choices (void)
{
  const char *selectors[] = {"99", "-1", "no such device"};

  for (guint i = 0; i < G_N_ELEMENTS (selectors); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (cls_device_open (selectors[i], &error));
    g_assert_error (error, CLS_ERROR, CLS_ERROR_NO_DEVICE);
    g_assert_nonnull (strstr (error->message, selectors[i]));
    g_assert_nonnull (strstr (error->message, test_device ()->name));
  }
}

static void
test_a_build_error_points_at_its_line (void)
{
  const ClsProgramParams broken = {
      .file = "broken.cl",
      .source = "#if 0\n#include \"plane.h\"\n#endif\n#include \"plane.h\"\nnonsense;\n",
  };
  g_autoptr (GError) error = NULL;

  g_assert_null (cls_kernel_new (test_device (), &broken, "any", &error));
  g_assert_error (error, CLS_ERROR, CLS_ERROR_DEVICE);
  g_assert_nonnull (strstr (error->message, "cannot build broken.cl"));
  /* NVIDIA's log takes no notice of #line, and quotes the line. */
  g_assert_nonnull (
      strstr (error->message, strstr (error->message, "<kernel>") ? "nonsense;" : "broken.cl:5:"));
}

static void
test_threads_share_a_build (void)
{
  GThread *threads[4];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, assert_counts, test_device ());
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

static char *
only_file (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *name = g_dir_read_name (entries);

  g_assert_nonnull (name);

  char *path = g_build_filename (folder, name, NULL);

  g_assert_null (g_dir_read_name (entries));
  return path;
}

/* A file that is written anew is another inode. */
static gboolean
a_run_rewrites (const char *path)
{
  GStatBuf before, after;

  g_assert_cmpint (g_stat (path, &before), ==, 0);
  assert_counts_on_a_new_device ();
  g_assert_cmpint (g_stat (path, &after), ==, 0);
  return before.st_ino != after.st_ino;
}

static void
test_a_damaged_binary_is_built_again (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *content = NULL;
  gsize size;

  g_setenv ("CLS_CACHE_DIR", folder, TRUE);
  assert_counts_on_a_new_device ();

  g_autofree char *path = only_file (folder);

  g_assert_false (a_run_rewrites (path));
  TEST_OK (g_file_get_contents (path, &content, &size, &error));
  content[size / 2] ^= 1;

  const gssize lengths[] = {0, 20, (gssize) size / 3, (gssize) size};

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++) {
    TEST_OK (g_file_set_contents (path, content, lengths[i], &error));
    g_assert_true (a_run_rewrites (path));
  }

  /* A cache that cannot be made is done without. */
  g_setenv ("CLS_CACHE_DIR", path, TRUE);
  assert_counts_on_a_new_device ();
  g_unsetenv ("CLS_CACHE_DIR");
  g_assert_cmpint (g_remove (path), ==, 0);
  g_assert_cmpint (g_rmdir (folder), ==, 0);
}

static void
test_a_profile_names_each_kernel (void)
{
  if (g_test_subprocess ()) {
    g_setenv ("CLS_PROFILE", "1", TRUE);
    assert_counts_on_a_new_device ();
    return;
  }
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr ("*count 16x*  1 *");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/device/selectors-find-each-device", test_selectors_find_each_device);
  g_test_add_func (
      "/device/a-wrong-selector-gets-the-choices", test_a_wrong_selector_gets_the_choices);
  g_test_add_func (
      "/device/a-build-error-points-at-its-line", test_a_build_error_points_at_its_line);
  g_test_add_func ("/device/threads-share-a-build", test_threads_share_a_build);
  g_test_add_func ("/device/a-damaged-binary-is-built-again", test_a_damaged_binary_is_built_again);
  g_test_add_func ("/device/a-profile-names-each-kernel", test_a_profile_names_each_kernel);
  return test_run ();
}
