/* The calibrator on real pictures, judged by Hugin. */
#include "calibrate/calibrate.h"
#include "support.h"

#include <glib/gstdio.h>
#include <string.h>

#define MAX_FILES 5
#define MAX_MEAN_ERROR 4

typedef struct {
  const char *folder;
  const char *files[MAX_FILES + 1];
  guint width, height; /* to crop to, or 0 */
  double hint;
  ClsLensType lens_type;
  double fov;        /* across a file's width, as the data's notes give it; 0 where they do not */
  const char *order; /* of the files, from left to right */
} Set;

static const Set sets[] = {
    {"photos/football", {"right.png", "left.png"}, 1912, 1072, .fov = 108, .order = "10"},
    {"photos/kayak", {"kayak_01.jpg", "kayak_02.jpg", "kayak_03.jpg", "kayak_04.jpg"}, .hint = 23,
        .fov = 63, .order = "3210"},
    {"photos/ski-slope",
        {"image01.jpg", "image02.jpg", "image03.jpg", "image04.jpg", "image05.jpg"},
        .order = "10243"},
    {"fisheye/gear360-plaza", {"frame.png"}, .lens_type = CLS_LENS_TYPE_DUAL_FISHEYE,
        .fov = 2 * 194},
    /* Its calibration puts 90 degrees at 426.5 of 480 pixels. */
    {"fisheye/theta-table", {"front.jpg", "back.jpg"}, .lens_type = CLS_LENS_TYPE_DUAL_FISHEYE,
        .fov = 180 * 480 / 426.5},
    {"fisheye/fusion-field", {"front1.jpg", "back1.jpg"}, .lens_type = CLS_LENS_TYPE_DUAL_FISHEYE,
        .fov = 190 * 784 / 765.0},
};

static double
mean_error_by_hugin (const ClsProject *project)
{
  g_autofree char *text = cls_project_to_pto (project), *path = NULL, *report = NULL;
  int file = g_file_open_tmp ("calibrate-XXXXXX.pto", &path, NULL);

  TEST_OK (g_close (file, &error) && g_file_set_contents (path, text, -1, &error));
  TEST_OK (g_spawn_sync (NULL, (char *[]){"checkpto", path, NULL}, (char *[]){"LC_ALL=C", NULL},
      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &report, NULL, NULL, &error));
  g_unlink (path);
  g_assert_nonnull (strstr (report, "All images are connected"));

  const char *line = strstr (report, "Mean error");
  g_assert_nonnull (line);
  return g_ascii_strtod (strchr (line, ':') + 1, NULL);
}

static void
test_set (gconstpointer data)
{
  const Set *set = data;
  g_autofree char *folder = test_data_path (set->folder);
  g_autoptr (GPtrArray) pictures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) test_picture_free);
  g_autoptr (ClsCalibration) result = NULL;
  ClsCalibrateInput inputs[MAX_FILES];
  ClsLuma lumas[MAX_FILES];

  if (!folder)
    return;
  for (guint i = 0; set->files[i]; i++) {
    g_autofree char *path = g_build_filename (folder, set->files[i], NULL);
    TestPicture *picture = test_picture_load (path, "GRAY8");

    g_ptr_array_add (pictures, picture);
    lumas[i] = (ClsLuma){picture->host.data[0], set->width ? set->width : picture->video.width,
        set->height ? set->height : picture->video.height, picture->host.stride[0]};
    inputs[i] = (ClsCalibrateInput){
        set->files[i], lumas[i].width, lumas[i].height, 0, 1, &lumas[i], set->hint};
  }
  TEST_OK (result = cls_calibrate (
               inputs, pictures->len, &(ClsCalibrateParams){.lens_type = set->lens_type}, &error));
  g_test_message ("%s", result->summary);

  const ClsProject *project = result->project;
  double mean_error = mean_error_by_hugin (project);
  g_assert_cmpfloat (mean_error, <=, MAX_MEAN_ERROR);
  g_assert_cmpfloat_with_epsilon (
      g_ascii_strtod (strstr (result->summary, "error ") + 6, NULL), mean_error, 0.1);
  g_assert_cmpuint (project->points->len, >=, 100);
  for (guint i = 0; i < project->images->len && set->fov > 0; i++)
    g_assert_cmpfloat_with_epsilon (cls_project_image (project, i)->fov, set->fov, 0.15 * set->fov);
  for (const char *at = set->order; at && at[1]; at++)
    g_assert_cmpfloat (cls_project_image (project, at[0] - '0')->yaw, <,
        cls_project_image (project, at[1] - '0')->yaw);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (sets); i++) {
    g_autofree char *path = g_strconcat ("/calibrate/solves/", sets[i].folder, NULL);

    g_test_add_data_func (path, &sets[i], test_set);
  }
  return test_run ();
}
