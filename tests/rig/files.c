/* Reading and writing rig and lens files: as released, as people save them, and broken. */
#include "rig/optics.h"
#include "support.h"

#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const samples[] = {
    "hugin.pto", "ptgui.pts", "camchain.yaml", "opencv.yml", "opencv.xml", "ros.yaml"};

/* Reads @text as the kind of file that the sample @name is. */
static ClsLayout *
read_as (const char *name, const char *text, gssize length, GError **error)
{
  g_autoptr (ClsRig) rig = NULL;
  ClsLens lens;

  if (!g_str_has_prefix (name, "opencv") && !g_str_has_prefix (name, "ros"))
    rig = cls_rig_parse (text, length, name, error);
  else if (cls_lens_parse (&lens, text, length, name, 0, CLS_LENS_AUTO, error))
    rig = cls_rig_new_from_placements (&(ClsPlacement){.lens = &lens}, 1, error);
  return rig ? cls_layout_new (rig, &(ClsLayoutParams){.canvas = {720, 300}, .fov = 180}, error)
             : NULL;
}

static void
assert_reads_like_sample (const char *name, const char *text)
{
  GError *error = NULL;
  g_autofree char *clean = sample_text (name);
  g_autoptr (ClsLayout) expected = read_as (name, clean, -1, NULL);
  g_autoptr (ClsLayout) layout = read_as (name, text, -1, &error);

  g_assert_no_error (error);
  assert_same_layout (expected, layout);
}

/* These files and figures stay as they are, so that users' rigs open the same in every release. */
static void
test_samples_keep_their_meaning (void)
{
  static const struct {
    const char *name;
    guint camera, input;
    double x, y, to_x, to_y;
  } pins[] = {
      {"hugin.pto", 0, 0, 100, 100, 125.642, 83.630},
      {"hugin.pto", 1, 0, 600, 200, 267.561, 112.845},
      {"hugin.pto", 2, 1, 400, 100, 89.695, 100.967},
      {"ptgui.pts", 0, 0, 100, 100, 88.618, 47.592},
      {"ptgui.pts", 1, 1, 600, 200, 212.448, 130.450},
      {"camchain.yaml", 0, 0, 100, 100, 100.091, 188.929},
      {"camchain.yaml", 1, 1, 600, 200, 345.615, 283.502},
      {"camchain.yaml", 2, 2, 500, 40, 264.168, 268.246},
      {"opencv.yml", 0, 0, 440, 80, 496.147, 78.894},
      {"opencv.xml", 0, 0, 440, 80, 496.147, 78.894},
      {"ros.yaml", 0, 0, 440, 80, 496.147, 78.894},
  };

  for (guint i = 0; i < G_N_ELEMENTS (pins); i++) {
    g_autofree char *text = sample_text (pins[i].name);
    g_autoptr (ClsLayout) layout = read_as (pins[i].name, text, -1, NULL);

    g_assert_cmpuint (cls_layout_canvas (layout)->inputs[pins[i].camera], ==, pins[i].input);
    assert_maps_to (layout, pins[i].camera, pins[i].x, pins[i].y, pins[i].to_x, pins[i].to_y);
  }
}

static void
test_line_ends_and_byte_order_mark_change_nothing (void)
{
  static const char *const ends[] = {"\r\n", "\r", " \n\n"};

  for (guint i = 0; i < G_N_ELEMENTS (samples) * G_N_ELEMENTS (ends); i++) {
    const char *name = samples[i / G_N_ELEMENTS (ends)];
    g_autofree char *text = sample_text (name);
    g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
    g_autofree char *joined = g_strjoinv (ends[i % G_N_ELEMENTS (ends)], lines);
    g_autofree char *marked = g_strconcat ("\xef\xbb\xbf", joined, NULL);

    assert_reads_like_sample (name, marked);
  }
}

static void
test_comma_locale_changes_nothing (void)
{
  g_autofree char *hugin = sample_text ("hugin.pto");
  g_autoptr (ClsProject) project = cls_project_parse (hugin, -1, "rig", NULL);
  g_autofree char *expected = cls_project_to_pto (project);

  const char *locale = CLS_LOCALES "/comma";
  const char *define[] = {"localedef", "-i", "de_DE", "-f", "ISO-8859-1", locale, NULL};

  g_assert_true (g_spawn_sync (
      NULL, (char **) define, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
  g_setenv ("LOCPATH", CLS_LOCALES, TRUE);
  g_assert_nonnull (setlocale (LC_NUMERIC, "comma"));
  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");
  test_samples_keep_their_meaning ();

  g_autofree char *written = cls_project_to_pto (project);

  setlocale (LC_NUMERIC, "C");
  g_assert_cmpstr (written, ==, expected);
}

static void
test_written_project_reads_back (void)
{
  g_autofree char *text = sample_text ("hugin.pto");
  g_autoptr (ClsProject) project = cls_project_parse (text, -1, "rig", NULL);
  ClsImage *last = cls_project_image (project, 2);

  g_assert_cmpstr (last->name, ==, "Bühne.png");
  g_free (last->name);
  last->name = g_strdup ("a\" y90 n\"b\ni #.png");

  g_autofree char *written = cls_project_to_pto (project);
  g_autoptr (ClsProject) back = cls_project_parse (written, -1, "rig", NULL);

  assert_reads_like_sample ("hugin.pto", written);
  g_assert_nonnull (strstr (written, " v=0 "));
  g_assert_cmpstr (cls_project_image (back, 0)->name, ==, "both eyes.png");
  g_assert_cmpstr (cls_project_image (back, 2)->name, ==, "a%22 y90 n%22b%0Ai #.png");
  g_assert_cmpmem (back->points->data, back->points->len * sizeof (ClsControlPoint),
      project->points->data, sizeof (ClsControlPoint));
}

static void
test_disabled_image_keeps_its_pad (void)
{
  g_autofree char *text = sample_text ("ptgui.pts");
  g_autofree char *disabled = edited (text, "#-viewpoint", "#-hugin  cropFactor=1 disabled\n#");
  g_autoptr (ClsLayout) layout = layout_of_text (disabled, NULL);

  g_assert_cmpuint (cls_layout_canvas (layout)->n_cameras, ==, 1);
  g_assert_cmpuint (cls_layout_canvas (layout)->inputs[0], ==, 1);
}

/* In pixels of the panorama. */
static double
mean_point_error (const char *text)
{
  g_autoptr (ClsProject) project = cls_project_parse (text, -1, "rig", NULL);
  double sum = 0;

  for (guint i = 0; i < project->points->len; i++) {
    const ClsControlPoint *point = &g_array_index (project->points, ClsControlPoint, i);
    double rays[2][3];
    ClsOptics optics;

    for (guint j = 0; j < 2; j++) {
      cls_optics_init (&optics, cls_project_image (project, point->image[j]));
      if (!cls_optics_to_ray (&optics, (double[2]){point->x[j], point->y[j]}, rays[j]))
        return INFINITY;
    }
    sum += CLS_DEGREES (acos (cls_dot (rays[0], rays[1])));
  }
  return sum / project->points->len * project->panorama.width / project->panorama.fov;
}

/* PTGui noted a mean error of 7.1 pixels in this file. */
static void
test_ptgui_project_meets_its_control_points (void)
{
  g_autofree char *path =
      g_strdup_printf ("%s/pto/ptgui-rig/input_panorama.pts", g_getenv ("CLS_TEST_DATA"));
  g_autofree char *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL)) {
    g_test_skip ("no test data");
    return;
  }

  g_assert_cmpfloat_with_epsilon (mean_point_error (text), 7.1, 0.5);
}

static void
test_ptgui_crop_survives_writing (void)
{
  g_autofree char *sample = sample_text ("ptgui.pts");
  g_autoptr (GString) text = g_string_new (sample);

  g_assert_cmpuint (g_string_replace (text, "g=0 t=0", "g=0 t=0 C20,300,-50,230", 0), ==, 2);

  g_autoptr (ClsProject) project = cls_project_parse (text->str, -1, "rig", NULL);
  g_autofree char *written = cls_project_to_pto (project);

  g_assert_cmpfloat (fabs (mean_point_error (text->str) - mean_point_error (sample)), >, 1);
  g_assert_cmpfloat_with_epsilon (mean_point_error (written), mean_point_error (text->str), 1e-6);
}

static void
test_senseless_value_is_named_with_its_line (void)
{
  /* clang-format off */
  static const char *const cases[][4] = {
    { "hugin.pto", "p f2", "p f7", "line 3: the output projection f7 (sinusoidal)" },
    { "hugin.pto", "p f2", "p f0", "line 3: a rectilinear output cannot be 360" },
    { "hugin.pto", "w720", "w99999", "line 3: \"w99999\"" },
    { "hugin.pto", "S0,720,30,330", "S800,900,0,9", "line 3: the crop" },
    { "hugin.pto", "m i0", "p f2", "line 4: a second p line" },
    { "hugin.pto", "m i0", "hello", "line 4: \"hello\"" },
    { "hugin.pto", "f2 v380", "f7 v380", "line 7: the lens type f7" },
    { "hugin.pto", "v380", "v380,5", "line 7: \"v380,5\"" },
    { "hugin.pto", "v380", "v1e999", "line 7: \"v1e999\"" },
    { "hugin.pto", "v380", "vnan", "line 7: the image parameter \"vnan\"" },
    { "hugin.pto", "v380", "v=1", "line 7: \"v=1\" leads to no image" },
    { "hugin.pto", "v380", "v380 TiX3", "line 7: the image parameter \"TiX3\"" },
    { "hugin.pto", "a0.01", "a2", "line 7: the distortion a2" },
    { "hugin.pto", "Vm5", "Vm6", "line 7: vignetting from a flat-field" },
    { "hugin.pto", "Er1 ", "Er0 ", "line 7: Er0" },
    { "hugin.pto", "v=0", "v=9", "line 9: \"v=9\"" },
    { "hugin.pto", "f0 v50", "f0 v180", "line 11: a rectilinear lens" },
    { "hugin.pto", "S5,150", "S150,5", "line 11: the crop" },
    { "hugin.pto", "N2", "N3", "line 16: a control point is in image 3" },
    { "hugin.pto", "k i0", "k i3", "line 18: the mask is for image 3" },
    { "hugin.pto", "100 199", "100", "line 18: a mask needs" },
    { "ptgui.pts", "#-viewpoint 0 0", "#-viewpoint 0 0.1", "line 13: viewpoint correction" },
    { "ptgui.pts", "#-viewpoint", "#-sourcemask iVBOR\n#", "line 13: a painted mask" },
    { "ptgui.pts", "# ptGui", "{\"project\": {}}", "line 1: JSON" },
    { "camchain.yaml", "cam0", "```yaml\ncam0", "take the ``` lines out" },
    { "camchain.yaml", "omni", "taylor", "line 13: the camera model \"taylor\"" },
    { "camchain.yaml", "0.6, 0.0, -0.8", "0.6, 0.0, 0.8", "line 8: the top left 3 by 3" },
    { "camchain.yaml", "T_cn_cnm1", "T", "line 7: cam1 has no T_cn_cnm1" },
    { "camchain.yaml", "cam1", "cam3", "line 7: there is a cam3, but no cam1" },
    { "camchain.yaml", "cam1", "cam32", "line 7: cam32" },
    { "camchain.yaml", "&size", "", "line 17: *size has no anchor" },
    { "opencv.yml", "5.0e+02", ".Nan", "line 9: camera_matrix has \".Nan\"" },
    { "opencv.yml", "5.0e+02", "5,0e+02", "line 5: camera_matrix has too many" },
    { "opencv.yml", "5.0e+02", "0.", "line 5: the focal lengths 0" },
    { "opencv.yml", "0., 0., 1.", "322., 238., 1.", "line 5: camera_matrix must have the rows" },
    { "opencv.yml", "03, 0. ]", "03 ]", "line 15: distortion_coefficients is 5 by 1" },
    { "opencv.yml", "distortion_coefficients", "my_distortion", "line 11: there is my_distortion" },
    { "opencv.yml", "640", "-640", "line 3: a picture cannot be -640" },
    { "opencv.xml", "</rows>", "</row>", "line 5: not valid XML" },
    { "ros.yaml", "plumb_bob", "other", "line 8: the distortion model \"other\"" },
    { "ros.yaml", "plumb_bob\ndistortion_coefficients:\n  rows: 1\n  cols: 5\n  data: [",
      "equidistant\ndistortion_coefficients:\n  data: [1, ", "line 9: the fisheye model has four" },
    { "ros.yaml", "ü", "\xfc", "line 3: not valid YAML in UTF-8" },
    { "ros.yaml", "  rows", "\trows", "indent with spaces, not tabs" },
    { "ros.yaml", "width: ", "width:\xc2\xa0", "no-break space" },
    { "ros.yaml", "image", "\xff\xfe", "line 1: the file is UTF-16" },
  };
  /* clang-format on */

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GError *error = NULL;
    g_autofree char *text = sample_text (cases[i][0]);
    g_autofree char *broken = edited (text, cases[i][1], cases[i][2]);

    g_assert_null (read_as (cases[i][0], broken, -1, &error));
    assert_error_says (&error, cases[i][3]);
  }
}

static void
test_four_unnamed_coefficients_need_a_model (void)
{
  const char *text = "K: [[300, 0, 320], [0, 300, 240], [0, 0, 1]]\nD: [0.1, 0, 0, 0]\n";
  g_autofree char *named = g_strconcat (text, "distortion_model: equidistant\n", NULL);
  GError *error = NULL;
  ClsLens lens;

  g_assert_false (cls_lens_parse (&lens, text, -1, "lens", 0, CLS_LENS_AUTO, &error));
  assert_error_says (&error, "set lens-model to pinhole or fisheye");
  g_assert_false (cls_lens_parse (&lens, named, -1, "lens", 0, CLS_LENS_PINHOLE, &error));
  assert_error_says (&error, "lens-model=pinhole");
  g_assert_false (cls_lens_parse (&lens, named, -1, "lens", 1, CLS_LENS_AUTO, &error));
  assert_error_says (&error, "no camera 1");
  g_assert_true (cls_lens_parse (&lens, named, -1, "lens", 0, CLS_LENS_AUTO, NULL));
  g_assert_cmpint (lens.model, ==, CLS_LENS_FISHEYE);
}

static void
test_keys_of_a_stereo_pair_stay_apart (void)
{
  static const char *const keys[][4] = {{"K_left", "D_left", "K_right", "D_right"},
      {"mtxL", "distL", "mtxR", "distR"},
      {"cameraMatrix1", "distCoeffs1", "cameraMatrix2", "distCoeffs2"}};

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++) {
    g_autofree char *text =
        g_strdup_printf ("%s: [300, 0, 9, 0, 300, 9, 0, 0, 1]\n%s: [1, 0, 0, 0, 0]\n"
                         "%s: [400, 0, 9, 0, 400, 9, 0, 0, 1]\n%s: [2, 0, 0, 0, 0]\n",
            keys[i][0], keys[i][1], keys[i][2], keys[i][3]);
    ClsLens lens;

    g_assert_true (cls_lens_parse (&lens, text, -1, "lens", 1, CLS_LENS_AUTO, NULL));
    g_assert_true (lens.fx == 400 && lens.k[0] == 2);
  }
}

/* A file that ends between two whole parts cannot be told from a shorter one. Any other cut is an
 * error with a line, or costs nothing that is used. */
static void
test_cut_file_is_refused (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autofree char *text = sample_text (samples[i]);
    g_autoptr (ClsLayout) whole = read_as (samples[i], text, -1, NULL);

    for (gssize length = 0; text[length]; length++) {
      GError *error = NULL;
      g_autoptr (ClsLayout) layout = read_as (samples[i], text, length, &error);

      if (!layout) {
        assert_error_says (&error, ", line ");
        continue;
      }
      for (guint camera = 0; camera < cls_layout_canvas (layout)->n_cameras; camera++) {
        ClsMapped expected = map_at (whole, camera, 400, 100);

        if (text[length] != '\n' && text[length - 1] != '\n')
          assert_maps_to (layout, camera, 400, 100, expected.x, expected.y);
      }
    }
  }
}

static void
test_huge_file_is_refused (void)
{
  static const struct {
    const char *name, *start, *repeated;
    guint times;
    const char *part;
  } cases[] = {
      {"ros.yaml", "a: ", "[", 100000, "nested more than"},
      {"opencv.xml", "", "<a>", 100000, "nested more than"},
      {"ros.yaml", "a: [", "0,", 1000001, "more than 1000000 values"},
      /* Each line holds the one before it four times over. */
      {"ros.yaml", "a: &a [1]\n", "a: &a [*a, *a, *a, *a]\n", 500, "no camera_matrix"},
      {"hugin.pto", "p f2 w8 h4 v9\n", "i w9 h9 v9 n\"a\"\n", 33, "line 34: a rig has at most 32"},
      {"hugin.pto", "p f2 w8 h4 v9\n", "i w9 h9 v9 n\"a\"\n", 9999, "more than 256 images"},
      {"hugin.pto", "", "k i0 p\"0 0 1 1 2 0\"\n", 9999, "more than 256 masks"},
      {"hugin.pto", "", "################\n", 1 << 20, "16 MiB"},
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) text = g_string_new (cases[i].start);
    GError *error = NULL;

    for (guint j = 0; j < cases[i].times; j++)
      g_string_append (text, cases[i].repeated);
    g_assert_null (read_as (cases[i].name, text->str, -1, &error));
    assert_error_says (&error, cases[i].part);
  }
}

static void
assert_not_loaded (const char *path, const char *part)
{
  GError *error = NULL;
  ClsLens lens;

  g_assert_null (cls_rig_load (path, &error));
  assert_error_says (&error, part);
  g_assert_false (cls_lens_load (&lens, path, 0, CLS_LENS_AUTO, &error));
  assert_error_says (&error, part);
}

static void
test_only_a_regular_file_is_opened (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL), *text = sample_text ("hugin.pto");
  g_autofree char *path = g_build_filename (folder, "die Bühne.pto", NULL);

  assert_not_loaded (path, "die Bühne.pto: No such file");
  assert_not_loaded (folder, "not a regular file");
  assert_not_loaded ("/dev/zero", "not a regular file");
  g_assert_cmpint (mkfifo (path, 0600), ==, 0);
  assert_not_loaded (path, "not a regular file");
  g_remove (path);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));

  g_autoptr (ClsRig) rig = cls_rig_load (path, NULL);

  g_assert_cmphex (cls_rig_inputs (rig), ==, 0x3);
  g_assert_cmpint (truncate (path, 1 << 30), ==, 0);
  assert_not_loaded (path, "16 MiB");
  g_remove (path);
  g_remove (folder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rig/files/samples-keep-their-meaning", test_samples_keep_their_meaning);
  g_test_add_func ("/rig/files/line-ends-and-byte-order-mark-change-nothing",
      test_line_ends_and_byte_order_mark_change_nothing);
  g_test_add_func ("/rig/files/comma-locale-changes-nothing", test_comma_locale_changes_nothing);
  g_test_add_func ("/rig/files/written-project-reads-back", test_written_project_reads_back);
  g_test_add_func ("/rig/files/disabled-image-keeps-its-pad", test_disabled_image_keeps_its_pad);
  g_test_add_func ("/rig/files/ptgui-project-meets-its-control-points",
      test_ptgui_project_meets_its_control_points);
  g_test_add_func ("/rig/files/ptgui-crop-survives-writing", test_ptgui_crop_survives_writing);
  g_test_add_func ("/rig/files/senseless-value-is-named-with-its-line",
      test_senseless_value_is_named_with_its_line);
  g_test_add_func ("/rig/files/four-unnamed-coefficients-need-a-model",
      test_four_unnamed_coefficients_need_a_model);
  g_test_add_func (
      "/rig/files/keys-of-a-stereo-pair-stay-apart", test_keys_of_a_stereo_pair_stay_apart);
  g_test_add_func ("/rig/files/cut-file-is-refused", test_cut_file_is_refused);
  g_test_add_func ("/rig/files/huge-file-is-refused", test_huge_file_is_refused);
  g_test_add_func ("/rig/files/only-a-regular-file-is-opened", test_only_a_regular_file_is_opened);
  return g_test_run ();
}
