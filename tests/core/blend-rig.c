/* Warped cameras: where their pixels land, and what becomes of them. */
#include "rig-support.h"
#include "rig/rig.h"

#include <math.h>

#define PERIOD 64 /* pixels of a zigzag */

/* From 0 to PERIOD / 2 and back. */
static double
zigzag (double position)
{
  return fabs (remainder (position, PERIOD));
}

typedef struct {
  guint bits;
  gboolean rows;
} Painter;

/* Luma counts columns or rows, U counts columns and V rows, all at the sample's own place. */
static guint
paint_positions (guint component, guint x, guint y, gconstpointer data)
{
  const Painter *painter = data;
  const double position = component == 1   ? 2.0 * x
                          : component == 2 ? 2.0 * y + 0.5
                          : painter->rows  ? y
                                           : x;

  return (guint) lrint ((20 + 6 * zigzag (position)) * (1 << (painter->bits - 8)));
}

/* The worst distance, in the finer of camera and canvas pixels, of a camera's samples from their
 * places. */
static double
position_error (
    const ClsLayout *layout, guint camera, const TestPicture *out, gboolean rows, guint *checked)
{
  double worst = 0;

  for (guint c = 0; c < 3; c++) {
    FOR_SAMPLES (out, c, x, y) {
      const double left = c ? 2.0 * x : x, top = c ? 2.0 * y + 0.5 : y;
      ClsMapped at[2], below;

      if ((x + 3 * y) % 5)
        continue;
      cls_layout_map (layout, camera, left, top, 1, 2, at);
      cls_layout_map (layout, camera, left, top + 1, 1, 1, &below);

      const double scale = hypotf (at[1].x - at[0].x, at[1].y - at[0].y) +
                           hypotf (below.x - at[0].x, below.y - at[0].y);
      const double wanted = zigzag (c == 2 || (c == 0 && rows) ? at[0].y : at[0].x),
                   blur = 2.5 + (c ? 1.5 : 0.75) * scale;

      /* The zigzag's corners and the picture's edges are blurred. */
      if (!(at[0].inside > blur) || wanted < blur || wanted > PERIOD / 2.0 - blur)
        continue;

      const double code =
          test_picture_get (out, c, x, y) / (double) (1 << (out->video.format->bits - 8));

      worst = MAX (worst, fabs ((code - 20) / 6 - wanted) / MAX (scale / 2, 1));
      (*checked)++;
    }
  }
  return worst;
}

/* Each input is shown alone, so nothing is blended. */
static void
check_positions (ClsLayout *layout, Inputs *inputs, ClsStorage storage, double limit)
{
  g_autoptr (TestBlend) blend = test_blend_new_rig (layout, inputs->at, STRAIGHT (1), storage);
  const ClsCanvas *canvas = cls_layout_canvas (layout);
  guint checked = 0;
  double worst = 0;

  for (guint camera = 0; camera < canvas->n_cameras; camera++) {
    for (guint rows = 0; rows < 2; rows++) {
      TestPicture *alone[CLS_MAX_CAMERAS] = {NULL}, *input = inputs->at[canvas->inputs[camera]];

      test_picture_paint (
          input, paint_positions, &(Painter){input->video.format->bits, (gboolean) rows});
      alone[canvas->inputs[camera]] = input;

      const double error = position_error (
          layout, camera, test_blend_run (blend, alone, inputs->count), rows, &checked);

      worst = MAX (worst, error);
    }
  }
  g_test_message ("%u samples, at most %.3f px off", checked, worst);
  g_assert_cmpuint (checked, >, 20);
  g_assert_cmpfloat (worst, <, limit);
}

static void
check_lenses (const char *format, ClsStorage storage, double limit)
{
  static const char *const rigs[] = {
      "p f0 w%u h%u v100\ni w300 h220 f0 v60 y9 p-7 r33 a0.01 b-0.04 n\"0\"\n",
      "p f2 w%u h%u v360\ni w300 h220 f2 v200 y170 p50 r10 n\"0\"\n",
      "p f2 w%u h%u v360\ni w300 h150 f4 v360 y40 p70 r0 n\"0\"\n",
      "p f4 w%u h%u v220\ni w300 h220 f3 v150 y-20 p5 r95 n\"0\"\n",
  };

  for (guint i = 0; i < (test_small () ? 1 : 2 * G_N_ELEMENTS (rigs)); i++) {
    const guint width = test_small ()
                            ? 50
                            : 2 * (i < G_N_ELEMENTS (rigs) ? g_test_rand_int_range (200, 400)
                                                           : g_test_rand_int_range (60, 90));
    g_autofree char *text =
        g_strdup_printf (rigs[i % G_N_ELEMENTS (rigs)], width, width / 2 + i % 2);
    const guint side = test_small () ? 45 : 301;
    g_auto (Inputs) inputs = flat_inputs (1, format, side, side * (i % 4 == 2 ? 150 : 220) / 300);
    g_autoptr (ClsLayout) layout = test_layout (text, inputs.at);

    check_positions (cls_layout_ref (layout), &inputs, storage, limit);
  }
}

static void
test_pixels_land_in_their_places (ClsStorage storage)
{
  check_lenses ("NV12", storage, 0.25);
}

static void
test_pixels_land_in_their_places_in_other_formats (void)
{
  check_lenses ("I420", CLS_STORAGE_BUFFER, 0.25);
  check_lenses ("P010_10LE", CLS_STORAGE_BUFFER, 0.15);
}

/* At a position in the component's own samples. */
static double
bilinear (const TestPicture *picture, guint c, double x, double y)
{
  const guint right = cls_video_component_width (&picture->video, c) - 1,
              bottom = cls_video_component_height (&picture->video, c) - 1;
  const double u = CLAMP (x, 0, right), v = CLAMP (y, 0, bottom);
  double sum = 0;

  for (guint j = (guint) v; j <= MIN ((guint) v + 1, bottom); j++)
    for (guint i = (guint) u; i <= MIN ((guint) u + 1, right); i++)
      sum += (1 - fabs (u - i)) * (1 - fabs (v - j)) * test_picture_get (picture, c, i, j);
  return sum;
}

/* Noise shows any sample that is taken from the wrong place, at any slant and up to the edges. */
static void
check_noise (const char *format)
{
  const guint side = test_small () ? 24 : 150;
  const ClsVideo video = test_video (format, side + 1, side);
  g_auto (Inputs) inputs = {{test_picture_new_random (&video)}, 1};

  FOR_SAMPLES (inputs.at[0], 0, x, y)
    if (video.format->has_alpha)
      test_picture_set (inputs.at[0], 3, x, y, 255);
  for (guint round = 0; round < (test_small () ? 1 : 16); round++) {
    const double angle = (round + g_test_rand_double_range (-0.5, 0.5)) * G_PI / 8,
                 scale = g_test_rand_double_range (640, 2000);
    const long a = lrint (scale * cos (angle)), b = lrint (scale * sin (angle)), half = side / 2;
    g_autofree char *homography = g_strdup_printf ("%ld %ld %ld %ld %ld %ld 0 0 1000", a, -b,
        (1000 - a + b) * half, b, a, (1000 - a - b) * half);
    g_autoptr (ClsLayout) layout =
        layout_of_homographies (&inputs, (const char *[]){homography}, side, side);
    g_autoptr (TestBlend) blend =
        test_blend_new_rig (cls_layout_ref (layout), inputs.at, STRAIGHT (1), CLS_STORAGE_BUFFER);
    const TestPicture *out = test_blend_run (blend, inputs.at, 1);

    for (guint c = 0; c < 3; c++) {
      const double step = c && video.format->sub_x ? 2 : 1, down = c && video.format->sub_y ? 2 : 1,
                   top = (down - 1) / 2;

      FOR_SAMPLES (out, c, x, y) {
        ClsMapped at;

        cls_layout_map (layout, 0, step * x, down * y + top, 1, 1, &at);
        if (at.inside > step - 1)
          g_assert_cmpfloat_with_epsilon (test_picture_get (out, c, x, y),
              bilinear (inputs.at[0], c, at.x / step, (at.y - top) / down), 7);
      }
    }
  }
}

static void
test_samples_are_bilinear (void)
{
  check_noise ("NV12");
}

static void
test_samples_are_bilinear_in_other_formats (void)
{
  check_noise ("I420");
  check_noise ("BGRA");
  check_noise ("UYVY");
}

static void
test_real_projects_land_in_their_places (void)
{
  static const struct {
    const char *path;
    guint width, height;
  } projects[] = {{"pto/cemetery/hugin.pto", 239, 320}, {"pto/kayak/kayak.pto", 1024, 768},
      {"pto/football/football.pto", 956, 536}, {"pto/stereopi/stereopi-template.pto", 640, 480},
      {"pto/fisheye-4shot/template.pto", 684, 384}};

  for (guint i = 0; i < G_N_ELEMENTS (projects) && !test_small (); i++) {
    g_autofree char *path = test_data_path (projects[i].path);
    g_autoptr (ClsRig) rig = NULL;
    g_autoptr (ClsLayout) layout = NULL;
    ClsLayoutParams params = {.canvas = {.width = 900}};

    if (!path)
      return;
    TEST_OK (rig = cls_rig_load (path, &error));

    g_auto (Inputs) inputs = flat_inputs (
        g_bit_storage (cls_rig_inputs (rig)), "P010_10LE", projects[i].width, projects[i].height);

    for (guint n = 0; n < inputs.count; n++)
      params.streams[n] = (ClsSize){projects[i].width, projects[i].height};
    TEST_OK (layout = cls_layout_new (rig, &params, &error));
    check_positions (cls_layout_ref (layout), &inputs, CLS_STORAGE_BUFFER, 0.15);
  }
}

static void
check_split (const char *format, ClsStorage storage)
{
  const guint side = test_small () ? 36 : 130,
              step = 2 * g_test_rand_int_range (4, (gint) side / 2);
  const ClsVideo video = test_video (format, side + step, side + step);
  g_autoptr (TestPicture) whole = test_picture_new_random (&video);
  g_auto (Inputs) inputs = {.count = 4};
  g_auto (GStrv) homographies = g_new0 (char *, 5);

  for (guint i = 0; i < 4; i++) {
    inputs.at[i] = test_picture_crop (whole, i % 2 * step, i / 2 * step, side, side);
    homographies[i] = g_strdup_printf ("1 0 %u 0 1 %u 0 0 1", i % 2 * step, i / 2 * step);
  }

  g_autoptr (TestBlend) blend =
      test_blend_new_rig (layout_of_homographies (&inputs, (const char *const *) homographies,
                              video.width, video.height),
          inputs.at, DEFAULTS, storage);

  test_picture_assert_near (test_blend_run (blend, inputs.at, 4), whole, 0);
}

static void
test_a_split_picture_comes_back (ClsStorage storage)
{
  for (guint round = 0; round < (test_small () ? 1 : 8); round++)
    check_split ("NV12", storage);
}

static void
test_a_split_picture_comes_back_in_other_formats (void)
{
  check_split ("BGRA", CLS_STORAGE_BUFFER);
  check_split ("UYVY", CLS_STORAGE_BUFFER);
}

static guint
stripes (guint component, guint x, guint y, gconstpointer data)
{
  return (x + y) % 2 ? 200 : 40;
}

static void
test_a_small_canvas_does_not_alias (void)
{
  g_auto (Inputs) inputs =
      flat_inputs (1, "NV12", test_small () ? 80 : 900, test_small () ? 60 : 700);

  test_picture_paint (inputs.at[0], stripes, NULL);
  for (guint shrink = test_small () ? 41 : 20; shrink < (test_small () ? 42 : 300);
       shrink += shrink / 3 + 1) {
    g_autofree char *homography = g_strdup_printf ("10 0 0 0 10 0 0 0 %u", shrink);
    const guint width = inputs.at[0]->video.width * 10 / shrink,
                height = inputs.at[0]->video.height * 10 / shrink;
    g_autoptr (TestBlend) blend = test_blend_new_rig (
        layout_of_homographies (&inputs, (const char *[]){homography}, width, height), inputs.at,
        STRAIGHT (0), CLS_STORAGE_BUFFER);
    const TestPicture *out = test_blend_run (blend, inputs.at, 1);

    /* One sample for each pixel would swing by 80 codes. */
    FOR_SAMPLES (out, 0, x, y)
      if (x > 1 && y > 1 && x + 2 < width && y + 2 < height)
        g_assert_cmpfloat_with_epsilon (test_picture_get (out, 0, x, y), 120, 10);
  }
}

/* Waves across the diagonal, of so many cycles in a pixel. */
static guint
waves (guint component, guint x, guint y, gconstpointer frequency)
{
  return (guint) lrint (
      128 + 100 * sin (2 * G_PI * *(const double *) frequency * (0.94 * x + 0.34 * y)));
}

/* The strength of the waves in a component, away from the edges. */
static double
amplitude (const TestPicture *picture, guint c)
{
  double squares = 0, count = 0;

  FOR_SAMPLES (picture, c, x, y) {
    if (x > 1 && y > 1 && x + 2 < cls_video_component_width (&picture->video, c) &&
        y + 2 < cls_video_component_height (&picture->video, c)) {
      squares += pow (test_picture_get (picture, c, x, y) - 128.0, 2);
      count++;
    }
  }
  return sqrt (2 * squares / count);
}

static void
check_waves (const char *format)
{
  static const guint shrinks[] = {21, 29, 37, 60};
  g_auto (Inputs) inputs = flat_inputs (1, format, 243, 181);

  for (guint i = 0; i < G_N_ELEMENTS (shrinks) && !test_small (); i++) {
    g_autofree char *homography = g_strdup_printf ("10 0 0 0 10 0 0 0 %u", shrinks[i]);
    g_autoptr (TestBlend) blend =
        test_blend_new_rig (layout_of_homographies (&inputs, (const char *[]){homography},
                                2430 / shrinks[i], 1810 / shrinks[i]),
            inputs.at, STRAIGHT (0), CLS_STORAGE_BUFFER);

    /* A fifth of a cycle in each of the canvas's pixels has to stay, and nine tenths to go. */
    for (guint fine = 0; fine < 2; fine++) {
      test_picture_paint (inputs.at[0], waves, &(double){(fine ? 9.0 : 2.0) / shrinks[i]});

      const TestPicture *out = test_blend_run (blend, inputs.at, 1);

      for (guint c = 0; c < 3; c++) {
        g_test_message ("%u, %u, %u: %.1f", shrinks[i], fine, c, amplitude (out, c));
        g_assert_cmpfloat_with_epsilon (amplitude (out, c), fine ? 0 : 90, 20);
      }
    }
  }
}

static void
test_a_small_canvas_keeps_the_detail_that_it_can_show (void)
{
  check_waves ("NV12");
  check_waves ("UYVY");
}

/* Opaque grey, with clear white patches. */
static guint
patches (guint component, guint x, guint y, gconstpointer data)
{
  const gboolean clear = (x / 5 + y / 3) % 3 == 0;

  return component == 3 ? (clear ? 0 : 255) : clear ? 255 : 60;
}

static void
test_a_clear_pixel_lends_no_colour (void)
{
  static const char *const homographies[][2] = {{"1 0 0.5 0 1 0.5 0 0 1", "1 0 9.3 0 1 2.6 0 0 1"},
      {"1.6 -0.5 9 0.5 1.6 -9 0 0 1", "0.3 0.1 3 -0.1 0.3 8 0 0 1"}};
  const guint side = test_small () ? 20 : 120;
  g_auto (Inputs) inputs = flat_inputs (2, "BGRA", side, side);

  for (guint i = 0; i < 2; i++)
    test_picture_paint (inputs.at[i], patches, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (homographies); i++) {
    g_autoptr (TestBlend) blend =
        test_blend_new_rig (layout_of_homographies (&inputs, homographies[i], side, side),
            inputs.at, DEFAULTS, CLS_STORAGE_BUFFER);
    const TestPicture *out = test_blend_run (blend, inputs.at, 2);
    guint rim = 0;

    FOR_SAMPLES (out, 0, x, y) {
      const guint alpha = test_picture_get (out, 3, x, y);

      rim += alpha % 255 != 0;
      for (guint c = 0; alpha && c < 3; c++)
        g_assert_cmpfloat_with_epsilon (test_picture_get (out, c, x, y), 60, 1.5);
    }
    g_assert_cmpuint (rim, >, side);
  }
}

/* A hole moves about on its own camera's side of the seam, where the other must show, corrected. */
static void
test_a_neighbour_fills_a_hole (void)
{
  const gint width = test_small () ? 100 : 700, height = test_small () ? 16 : 120, shift = 10;
  g_auto (Inputs) inputs = flat_inputs (2, "BGRA", width, height);
  g_autoptr (TestBlend) blend =
      blend_shifted (inputs.at, shift, 0, STRAIGHT (test_small () ? 2 : 4), CLS_STORAGE_BUFFER);

  for (guint frame = 0; frame < (test_small () ? 2 : 8); frame++) {
    const guint camera = frame % 2, own = camera ? 140 : 100,
                x = g_test_rand_int_range (2 * shift, width / 3),
                y = g_test_rand_int_range (0, height), column = camera ? width - x : x;

    for (guint i = 0; i < 2; i++)
      test_picture_fill (inputs.at[i], (guint[]){100 + 40 * i, 90, 90, 255});
    test_picture_set (inputs.at[camera], 3, column, y, 0);

    const TestPicture *out = test_blend_run (blend, inputs.at, 2);

    g_assert_cmpuint (test_picture_get (out, 3, column + camera * shift, y), ==, 255);
    g_assert_cmpuint (test_picture_get (out, 0, column + camera * shift, y), ==, own);
  }
}

static void
test_neighbours_fill_in_for_a_missing_camera (void)
{
  static const char *const homographies[] = {
      "1 0 0 0 1 0 0 0 1", "1 0 20 0 1 0 0 0 1", "1 0 44 0 1 0 0 0 1"};
  g_auto (Inputs) inputs = flat_inputs (3, "NV12", 40, 18);
  g_autoptr (TestBlend) blend =
      test_blend_new_rig (layout_of_homographies (&inputs, homographies, 84, 18), inputs.at,
          STRAIGHT (1), CLS_STORAGE_BUFFER);

  for (guint present = 8; present-- > 0;) {
    TestPicture *in[3];

    for (guint i = 0; i < 3; i++)
      in[i] = present >> i & 1 ? inputs.at[i] : NULL;

    const TestPicture *out = test_blend_run (blend, in, 3);

    FOR_SAMPLES (out, 0, x, y) {
      const guint code = test_picture_get (out, 0, x, y);
      const gboolean sees[3] = {in[0] && x < 40, in[1] && x >= 20 && x < 60, in[2] && x >= 44};

      g_assert_true (code == 16    ? !sees[0] && !sees[1] && !sees[2]
                     : code == 100 ? sees[0]
                     : code == 140 ? sees[1]
                                   : code == 120 && sees[2]);
    }
  }
}

static void
test_the_mask_view_shows_every_join (void)
{
  static const char *const homographies[] = {
      "1 0 0 0 1 0 0 0 1", "1 0 20 0 1 0 0 0 1", "1 0 0 0 1 24 0 0 1"};
  g_auto (Inputs) inputs = flat_inputs (3, "NV12", 40, 30);
  g_autoptr (TestBlend) blend =
      test_blend_new_rig (layout_of_homographies (&inputs, homographies, 60, 54), inputs.at,
          (ClsBlendParams){.levels = 1, .debug_view = CLS_VIEW_MASK}, CLS_STORAGE_BUFFER);
  const TestPicture *out = test_blend_run (blend, inputs.at, 3);

  g_assert_cmpuint (test_picture_get (out, 0, 21, 2), ==, 235);
  g_assert_cmpuint (test_picture_get (out, 0, 38, 2), ==, 16);
  g_assert_cmpuint (test_picture_get (out, 0, 2, 24), ==, 235);
  g_assert_cmpuint (test_picture_get (out, 0, 2, 29), ==, 16);
  g_assert_cmpuint (test_picture_get (out, 0, 2, 2), ==, 100);
}

/* The MiB that the refusal of @count cameras names, each of which nearly fills the canvas. */
static guint64
refuse (guint count, guint zoom, guint64 mebibytes)
{
  ClsDevice *device = test_device ();
  const guint64 memory = device->memory;
  g_auto (Inputs) inputs = flat_inputs (count, "NV12", 40, 30);
  g_auto (GStrv) homographies = g_new0 (char *, count + 1);
  ClsBlendJob job = {
      .output = test_video ("NV12", 40 * zoom, 30 * zoom), .storage = CLS_STORAGE_BUFFER};
  g_autoptr (GError) refusal = NULL;

  for (guint i = 0; i < count; i++) {
    homographies[i] = g_strdup_printf ("%u 0 %u 0 %u 0 0 0 1", zoom, i, zoom);
    job.inputs[i] = inputs.at[i]->video;
  }
  job.layout = layout_of_homographies (
      &inputs, (const char *const *) homographies, job.output.width, job.output.height);
  device->memory = mebibytes << 20;
  g_assert_null (cls_blender_new (device, &job, NULL, &refusal));
  device->memory = memory;
  g_assert_error (refusal, CLS_ERROR, CLS_ERROR_MEMORY);
  cls_layout_unref (job.layout);
  g_test_message ("%s", refusal->message);
  return g_ascii_strtoull (strstr (refusal->message, "needs ") + strlen ("needs "), NULL, 10);
}

/* Each of the 31 pyramids would fit the device alone. */
static void
test_joins_that_do_not_fit_together_are_refused (void)
{
  refuse (CLS_MAX_CAMERAS, 10, 16);
}

/* The figure is that of all joins, before one is planned; and it is not too high. */
static void
test_a_large_rig_is_refused_from_a_sketch (void)
{
  if (test_small ())
    return;

  const guint64 needed = refuse (8, 40, 6);

  g_assert_cmpuint (needed, >, 30);
  refuse (8, 40, needed);
}

static void
test_vignetting_is_undone (void)
{
  static const char text[] =
      "p f0 w480 h360 v50\ni w480 h360 f0 v50 Vm5 Va1 Vb-0.5 Vc0 Vd0 n\"0\"\n";
  g_auto (Inputs) inputs = flat_inputs (1, "GRAY8", 480, 360);
  g_autoptr (ClsLayout) layout = test_layout (text, inputs.at);
  float factors[3];

  if (test_small ())
    return;
  FOR_SAMPLES (inputs.at[0], 0, x, y) {
    g_assert_true (cls_layout_photometry (layout, 0, x, y, factors));
    test_picture_set (inputs.at[0], 0, x, y, lrintf (120 / factors[1]));
  }
  g_assert_cmpuint (test_picture_get (inputs.at[0], 0, 0, 0), <, 100);

  g_autoptr (TestBlend) blend =
      test_blend_new_rig (cls_layout_ref (layout), inputs.at, DEFAULTS, CLS_STORAGE_BUFFER);
  const TestPicture *out = test_blend_run (blend, inputs.at, 1);

  FOR_SAMPLES (out, 0, x, y)
    g_assert_cmpfloat_with_epsilon (test_picture_get (out, 0, x, y), 120, 2.5);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_storages ("/rig/pixels-land-in-their-places", test_pixels_land_in_their_places);
  test_add_formats ("/rig/pixels-land-in-their-places-in-other-formats",
      test_pixels_land_in_their_places_in_other_formats);
  g_test_add_func ("/rig/samples-are-bilinear", test_samples_are_bilinear);
  test_add_formats (
      "/rig/samples-are-bilinear-in-other-formats", test_samples_are_bilinear_in_other_formats);
  g_test_add_func (
      "/rig/real-projects-land-in-their-places", test_real_projects_land_in_their_places);
  test_add_storages ("/rig/a-split-picture-comes-back", test_a_split_picture_comes_back);
  test_add_formats ("/rig/a-split-picture-comes-back-in-other-formats",
      test_a_split_picture_comes_back_in_other_formats);
  test_add_formats ("/rig/a-small-canvas-keeps-the-detail-that-it-can-show",
      test_a_small_canvas_keeps_the_detail_that_it_can_show);
  test_add_formats ("/rig/a-clear-pixel-lends-no-colour", test_a_clear_pixel_lends_no_colour);
  test_add_formats ("/rig/a-neighbour-fills-a-hole", test_a_neighbour_fills_a_hole);
  g_test_add_func ("/rig/a-small-canvas-does-not-alias", test_a_small_canvas_does_not_alias);
  g_test_add_func (
      "/rig/neighbours-fill-in-for-a-missing-camera", test_neighbours_fill_in_for_a_missing_camera);
  g_test_add_func ("/rig/the-mask-view-shows-every-join", test_the_mask_view_shows_every_join);
  g_test_add_func ("/rig/joins-that-do-not-fit-together-are-refused",
      test_joins_that_do_not_fit_together_are_refused);
  g_test_add_func (
      "/rig/a-large-rig-is-refused-from-a-sketch", test_a_large_rig_is_refused_from_a_sketch);
  g_test_add_func ("/rig/vignetting-is-undone", test_vignetting_is_undone);
  return test_run ();
}
