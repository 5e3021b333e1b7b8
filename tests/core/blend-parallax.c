/* The parallax correction: what it aligns, and what it leaves alone. */
#include "blend_types.h"
#include "rig-support.h"

#include <math.h>

/* Under Oclgrind, the smallest overlap in which anything moves. */
#define OVERLAP (test_small () ? 64 : 256)
#define HEIGHT (test_small () ? 48 : 168)
#define OWN (test_small () ? 4 : 40) /* columns that one camera alone sees */

typedef struct {
  TestPicture *at[3];
} Cameras;

static void
cameras_clear (Cameras *cameras)
{
  test_picture_free (cameras->at[0]);
  test_picture_free (cameras->at[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cameras, cameras_clear)

/* A piece of an endless scene that never repeats. */
typedef struct {
  double x, y;     /* of the picture's first pixel */
  double contrast; /* 0 is blank */
  gint noise;      /* the most codes that it adds or takes */
  guint seed;
  const ClsFormat *format;
} View;

/* From -1 to 1, and smooth between whole numbers. */
static double
blobs (double x, double y, guint seed)
{
  double sum = 0;

  for (gint j = 0; j < 2; j++) {
    for (gint i = 0; i < 2; i++) {
      const double u = floor (x) + i, v = floor (y) + j;
      guint32 hash = (guint32) (gint) u * 0x9e3779b1U + (guint32) (gint) v * 0x85ebca77U + seed;

      hash = (hash ^ hash >> 15) * 0xc2b2ae3dU;
      hash = (hash ^ hash >> 13) * 0x27d4eb2fU;
      sum += (1 + cos (G_PI * (x - u))) * (1 + cos (G_PI * (y - v))) * (hash / 0x1p31 - 1) / 4;
    }
  }
  return sum;
}

static guint
paint_view (guint component, guint x, guint y, gconstpointer data)
{
  const View *view = data;
  const ClsFormat *format = view->format;
  const gboolean chroma = component && format->model == CLS_MODEL_YUV;
  const double u = view->x + (x << (chroma ? format->sub_x : 0)),
               v = view->y + (y << (chroma ? format->sub_y : 0));
  const guint seed = view->seed + 1000 * component;
  const double pattern =
      chroma ? 50 * blobs (u / 16, v / 16, seed)
             : 50 * blobs (u / 19, v / 19, seed) + 35 * blobs (u / 7, v / 7, seed + 1);

  return component == 3
             ? 255
             : (guint) lrint (
                   (128 + view->contrast * pattern + RANDOM (-view->noise, view->noise)) *
                   (1 << (format->bits - 8)));
}

static TestPicture *
film (const char *format, gint width, gint height, View view)
{
  const ClsVideo video = test_video (format, width, height);
  TestPicture *picture = test_picture_new (&video);

  view.format = video.format;
  test_picture_paint (picture, paint_view, &view);
  return picture;
}

/* The left camera shows everything (@dx, @dy) further on than the right one does. */
static Cameras
film_pair (const char *format, View view, double dx, double dy)
{
  Cameras cameras = {{film (format, OWN + OVERLAP, HEIGHT, view)}};

  view.x += OWN + dx;
  view.y += dy;
  cameras.at[1] = film (format, OWN + OVERLAP, HEIGHT, view);
  return cameras;
}

static ClsBlendParams
cross_fade (gint width, gboolean parallax)
{
  return (ClsBlendParams){.levels = 1, .feather = width, .parallax = parallax};
}

static ClsBlendParams
with_parallax (ClsBlendParams params)
{
  params.parallax = TRUE;
  return params;
}

static TestBlend *
blend_pair (const Cameras *cameras, ClsBlendParams params, ClsStorage storage)
{
  return test_blend_new_pair (
      test_pair (cameras->at[0], cameras->at[1], OVERLAP), cameras->at, params, storage);
}

/* The root of the mean square of the differences within @rect, in 8-bit codes, for the component in
 * which it is largest. */
static double
distance (const TestPicture *a, const TestPicture *b, ClsRect rect)
{
  const ClsFormat *format = a->video.format;
  double worst = 0;

  for (guint c = 0; c < MIN (test_picture_components (a), 3); c++) {
    const guint sub_x = c ? format->sub_x : 0, sub_y = c ? format->sub_y : 0;
    double sum = 0;

    for (gint y = rect.y0; y < rect.y1; y++)
      for (gint x = rect.x0; x < rect.x1; x++)
        sum += pow ((double) test_picture_get (a, c, x >> sub_x, y >> sub_y) -
                        test_picture_get (b, c, x >> sub_x, y >> sub_y),
            2);
    worst = MAX (worst, sqrt (sum / ((rect.x1 - rect.x0) * (rect.y1 - rect.y0))));
  }
  return worst / (1 << (format->bits - 8));
}

/* Each camera has moved half of the way at the seam, so that shows the view from between them. */
static void
assert_meet_halfway (const TestPicture *out, View view, double dx, double dy)
{
  const gint seam = OWN + OVERLAP / 2, margin = (gint) fabs (dy);
  const ClsRect middle = {seam - 2, margin, seam + 2, HEIGHT - margin};

  view.x += dx / 2;
  view.y += dy / 2;

  g_autoptr (TestPicture) between = film (out->video.format->name, middle.x1, HEIGHT, view);
  const double off = distance (out, between, middle);

  g_test_message ("%s, shifted by %g, %g: %.2f codes off", out->video.format->name, dx, dy, off);
  g_assert_cmpfloat (off, <, 2.5);
}

static void
check_shift (const char *format, double dx, double dy, ClsStorage storage)
{
  const View view = {.contrast = 1, .seed = g_test_rand_int ()};
  g_auto (Cameras) cameras = film_pair (format, view, dx, dy);
  g_autoptr (TestBlend) on = blend_pair (&cameras, cross_fade (OVERLAP, TRUE), storage),
                        off = blend_pair (&cameras, cross_fade (OVERLAP, FALSE), storage);
  const TestPicture *out = test_blend_run (on, cameras.at, 2),
                    *plain = test_blend_run (off, cameras.at, 2);

  assert_meet_halfway (out, view, dx, dy);
  /* Nothing moves outside the overlap, nor at its edges. */
  g_assert_cmpfloat (distance (out, plain, (ClsRect){0, 0, OWN + 1, HEIGHT}), ==, 0);
  g_assert_cmpfloat (
      distance (out, plain, (ClsRect){OWN + OVERLAP - 1, 0, 2 * OWN + OVERLAP, HEIGHT}), ==, 0);
}

static void
test_pictures_meet_halfway (ClsStorage storage)
{
  static const double shifts[][2] = {{5, 0}, {-13.5, 0}, {40, 0}, {-33, 2}, {10, 7}, {0, -6}};

  for (guint i = 0; i < (test_small () ? 1 : G_N_ELEMENTS (shifts)); i++)
    check_shift ("NV12", shifts[i][0], shifts[i][1], storage);
}

/* In a cross-fade, which shows both pictures, and with every setting at its default. */
static void
check_unchanged (const Cameras *cameras, ClsPair pair, ClsStorage storage)
{
  for (guint i = 0; i < (test_small () ? 1 : 2); i++) {
    const ClsBlendParams params = i ? DEFAULTS : cross_fade (pair.overlap, FALSE);
    g_autoptr (TestBlend) on =
        test_blend_new_pair (pair, cameras->at, with_parallax (params), storage),
                          off = test_blend_new_pair (pair, cameras->at, params, storage);

    for (guint frame = 0; frame < 2; frame++)
      test_picture_assert_near (
          test_blend_run (on, cameras->at, 2), test_blend_run (off, cameras->at, 2), 0);
  }
}

static void
check_split (const char *format, guint rounds, ClsStorage storage)
{
  for (guint round = 0; round < rounds; round++) {
    const gint start = 2 * RANDOM (1, OWN / 2), overlap = 2 * RANDOM (round ? 1 : 32, OVERLAP / 2),
               width = start + overlap + RANDOM (1, OWN), height = RANDOM (round ? 1 : 48, HEIGHT);
    const ClsVideo video = test_video (format, width, height);
    /* Noise, a scene that never repeats, and one that does. */
    g_autoptr (TestPicture) whole =
        round % 3 == 0   ? test_picture_new_random (&video)
        : round % 3 == 1 ? film (format, width, height, (View){.contrast = 1, .seed = round})
                         : test_picture_new_scene (&video);
    g_auto (Cameras) cameras = {{test_picture_crop (whole, 0, 0, start + overlap, height),
        test_picture_crop (whole, start, 0, width - start, height)}};
    g_autoptr (TestBlend) blend =
        test_blend_new_pair (test_pair (cameras.at[0], cameras.at[1], overlap), cameras.at,
            with_parallax (DEFAULTS), storage);

    for (guint frame = 0; frame < 2; frame++)
      test_picture_assert_near (test_blend_run (blend, cameras.at, 2), whole, 0);
  }
}

static void
test_a_split_picture_comes_back (ClsStorage storage)
{
  if (!test_too_slow ())
    check_split ("NV12", 24, storage);
}

static void
test_other_formats (void)
{
  static const char *const formats[] = {"I420_10LE", "YUY2", "BGRx", "BGRA"};

  for (guint i = 0; i < (test_small () ? 1 : G_N_ELEMENTS (formats)); i++) {
    const View view = {.contrast = 1, .seed = i};
    g_auto (Cameras) shifted = film_pair (formats[i], view, 6, 1),
                     split = film_pair (formats[i], view, 0, 0);
    g_autoptr (TestPicture) whole = film (formats[i], 2 * OWN + OVERLAP, HEIGHT, view);
    g_autoptr (TestBlend) blend =
        blend_pair (&split, cross_fade (OVERLAP, TRUE), CLS_STORAGE_BUFFER);

    assert_meet_halfway (test_blend_run (blend, shifted.at, 2), view, 6, 1);
    cls_blender_reset (blend->blender);
    test_picture_assert_near (test_blend_run (blend, split.at, 2), whole, 0);
  }
}

/* The scene has no blue, and the left camera's clear pixels are full of it. */
static void
test_a_clear_pixel_is_filled_in_and_lends_no_colour (void)
{
  if (test_too_slow ())
    return;

  const View view = {.contrast = 1};
  g_auto (Cameras) cameras = film_pair ("BGRA", view, 7, 1);
  g_autoptr (TestBlend) on = blend_pair (&cameras, cross_fade (OVERLAP, TRUE), CLS_STORAGE_BUFFER),
                        off =
                            blend_pair (&cameras, cross_fade (OVERLAP, FALSE), CLS_STORAGE_BUFFER);

  FOR_SAMPLES (cameras.at[0], 0, x, y) {
    const gboolean clear = x >= (guint) OWN && x % 37 < 3 && y % 29 < 2;

    test_picture_set (cameras.at[0], 2, x, y, clear ? 255 : 0);
    test_picture_set (cameras.at[0], 3, x, y, clear ? 0 : 255);
    test_picture_set (cameras.at[1], 2, x, y, 0);
  }

  const TestPicture *out = test_blend_run (on, cameras.at, 2);

  g_assert_cmpuint (test_picture_difference (out, test_blend_run (off, cameras.at, 2)), >, 20);
  FOR_SAMPLES (out, 0, x, y) {
    g_assert_cmpuint (test_picture_get (out, 2, x, y), ==, 0);
    g_assert_cmpuint (test_picture_get (out, 3, x, y), >=, 245);
  }
}

/* The chroma grids are half a sample apart, and neither picture fills the window's height. */
static void
test_odd_places (void)
{
  const View view = {.contrast = 1, .seed = 1};
  g_auto (Cameras) same = film_pair ("NV12", view, 1, 3),
                   shifted = film_pair ("NV12", view, 1 + 8, 3);
  ClsPair pair = test_pair (same.at[0], same.at[1], OVERLAP - 1);

  pair.inputs[1].ypos = 3;
  check_unchanged (&same, pair, CLS_STORAGE_BUFFER);
  if (test_small ())
    return;

  g_autoptr (TestBlend) blend =
      test_blend_new_pair (pair, shifted.at, cross_fade (OVERLAP, TRUE), CLS_STORAGE_BUFFER);
  g_autoptr (TestPicture) between =
      film ("NV12", OWN + OVERLAP, HEIGHT, (View){.x = 4, .contrast = 1, .seed = 1});
  const gint seam = OWN + OVERLAP / 2;

  g_assert_cmpfloat (distance (test_blend_run (blend, shifted.at, 2), between,
                         (ClsRect){seam - 2, 48, seam + 2, HEIGHT - 48}),
      <, 2.5);
}

static void
test_unsure_overlaps_are_left_alone (void)
{
  static const View views[][2] = {
      {{.noise = 0}, {.noise = 0}},
      {{.noise = 6}, {.noise = 6}},
      {{.noise = 100}, {.noise = 100}},
      {{.contrast = 1}, {.noise = 2}},
      {{.contrast = 1, .seed = 10}, {.contrast = 1, .seed = 20}},
  };

  for (guint i = 0; i < (test_small () ? 1 : G_N_ELEMENTS (views)); i++) {
    g_auto (Cameras) cameras = {{film ("NV12", OWN + OVERLAP, HEIGHT, views[i][0]),
        film ("NV12", OWN + OVERLAP, HEIGHT, views[i][1])}};

    g_test_message ("case %u", i);
    check_unchanged (
        &cameras, test_pair (cameras.at[0], cameras.at[1], OVERLAP), CLS_STORAGE_BUFFER);
  }
}

/* The noise is in luma, which is what is matched. Chroma has none, so it changes only if the field
 * does. Returns how many of its samples differ from the last frame's. */
static guint
count_moved (TestBlend *blend, const Cameras *clean, gint noise)
{
  g_autoptr (TestPicture) before =
      test_picture_crop (blend->output, 0, 0, blend->output->video.width, HEIGHT);
  g_auto (Cameras) noisy = {0};
  guint changed = 0;

  for (guint i = 0; i < 2; i++) {
    noisy.at[i] = test_picture_crop (clean->at[i], 0, 0, OWN + OVERLAP, HEIGHT);
    FOR_SAMPLES (noisy.at[i], 0, x, y)
      test_picture_set (
          noisy.at[i], 0, x, y, test_picture_get (clean->at[i], 0, x, y) + RANDOM (-noise, noise));
  }

  const TestPicture *out = test_blend_run (blend, noisy.at, 2);

  FOR_SAMPLES (out, 1, x, y)
    changed += test_picture_get (out, 1, x, y) != test_picture_get (before, 1, x, y);
  return changed;
}

static void
test_noise_does_not_move_the_field (void)
{
  if (test_too_slow ())
    return;

  g_auto (Cameras) clean = film_pair ("NV12", (View){.contrast = 0.6, .seed = 1}, 11.3, 2);
  g_autoptr (TestBlend) blend = blend_pair (&clean, cross_fade (OVERLAP, TRUE), CLS_STORAGE_BUFFER);

  count_moved (blend, &clean, 6);
  for (guint frame = 1; frame < 30; frame++)
    g_assert_cmpuint (count_moved (blend, &clean, 6), <=, OVERLAP * HEIGHT / 4 / 100);
}

/* Boxes at many depths hide different things from each camera, so many points are in doubt. */
static Cameras
film_boxes (guint seed)
{
  Cameras cameras = film_pair ("NV12", (View){.contrast = 1, .seed = seed}, 4, 0);

  for (guint box = 0; box < 24; box++) {
    const gint width = RANDOM (12, 48), height = RANDOM (12, 48), shift = 6 + (gint) box;
    const gint left = RANDOM (shift, OVERLAP - width), top = RANDOM (0, HEIGHT - height);
    g_autoptr (TestPicture) face =
        film ("NV12", width, height, (View){.contrast = 1, .seed = g_test_rand_int ()});

    FOR_SAMPLES (face, 0, x, y) {
      const guint code = test_picture_get (face, 0, x, y);

      test_picture_set (cameras.at[0], 0, OWN + left + x, top + y, code);
      test_picture_set (cameras.at[1], 0, left - shift + x, top + y, code);
    }
  }
  return cameras;
}

static void
test_a_still_scene_of_many_depths_comes_to_rest (void)
{
  guint restless = 0;

  for (guint seed = 0; seed < 4 && !test_too_slow (); seed++) {
    g_auto (Cameras) cameras = film_boxes (seed);
    g_autoptr (TestBlend) blend =
        blend_pair (&cameras, cross_fade (OVERLAP, TRUE), CLS_STORAGE_BUFFER);

    for (guint frame = 0; frame < 30; frame++)
      test_blend_run (blend, cameras.at, 2);

    g_autoptr (TestPicture) rested =
        test_picture_crop (blend->output, 0, 0, blend->output->video.width, HEIGHT);

    for (guint frame = 0; frame < 10; frame++)
      test_picture_assert_near (test_blend_run (blend, cameras.at, 2), rested, 0);
    for (guint frame = 0; frame < 25; frame++)
      restless += count_moved (blend, &cameras, 3) > 0;
  }
  g_test_message ("with noise, something moves in %u of 100 frames", restless);
  g_assert_cmpuint (restless, <=, 25);
}

static void
test_the_field_follows_the_scene (void)
{
  if (test_too_slow ())
    return;

  const View view = {.contrast = 1, .seed = 2};
  g_auto (Cameras) far = film_pair ("NV12", view, 0, 0), near = film_pair ("NV12", view, 24, 0);
  g_autoptr (TestPicture) whole = film ("NV12", 2 * OWN + OVERLAP, HEIGHT, view);
  g_autoptr (TestBlend) blend = blend_pair (&far, cross_fade (OVERLAP, TRUE), CLS_STORAGE_BUFFER);

  test_blend_run (blend, far.at, 2);
  for (guint frame = 0; frame < 10; frame++)
    test_blend_run (blend, near.at, 2);
  assert_meet_halfway (blend->output, view, 24, 0);
  for (guint frame = 0; frame < 12; frame++)
    test_blend_run (blend, far.at, 2);
  test_picture_assert_near (blend->output, whole, 0);

  /* A camera that comes back is aligned at once. */
  test_blend_run (blend, (TestPicture *[]){near.at[0], NULL}, 2);
  assert_meet_halfway (test_blend_run (blend, near.at, 2), view, 24, 0);
}

/* The sum of the squares of Sobel's gradient within @rect. */
static double
edge_energy (const TestPicture *picture, ClsRect rect)
{
  double sum = 0;

  for (gint y = rect.y0; y < rect.y1; y++) {
    for (gint x = rect.x0; x < rect.x1; x++) {
      double across = 0, down = 0;

      for (gint i = 0; i < 9; i++) {
        const gint dx = i % 3 - 1, dy = i / 3 - 1;
        const double code = test_picture_get (picture, 0, x + dx, y + dy);

        across += code * dx * (2 - dy * dy);
        down += code * dy * (2 - dx * dx);
      }
      sum += across * across + down * down;
    }
  }
  return sum;
}

static void
test_stereo_pairs_keep_their_edges (void)
{
  static const char *const names[] = {"tsukuba", "teddy", "motorcycle"};

  for (guint i = 0; i < G_N_ELEMENTS (names) && !test_too_slow (); i++) {
    g_auto (Cameras) cameras = {0};
    double kept[2];

    for (guint side = 0; side < 2; side++) {
      g_autofree char *name =
          g_strdup_printf ("stereo/%s/%s.png", names[i], side ? "right" : "left");
      g_autofree char *path = test_data_path (name);

      if (!path)
        return;
      cameras.at[side] = test_picture_load (path, "NV12");
    }

    const gint width = (gint) cameras.at[0]->video.width;
    const ClsRect seam = {
        width / 2 - 24, 1, width / 2 + 24, (gint) cameras.at[0]->video.height - 1};

    for (gint on = 0; on < 2; on++) {
      g_autoptr (TestBlend) blend =
          test_blend_new_pair (test_pair (cameras.at[0], cameras.at[1], width), cameras.at,
              cross_fade (width, on), CLS_STORAGE_BUFFER);

      kept[on] = 2 * edge_energy (test_blend_run (blend, cameras.at, 2), seam) /
                 (edge_energy (cameras.at[0], seam) + edge_energy (cameras.at[1], seam));
    }
    g_test_message ("%s keeps %.1f%%, and %.1f%% without", names[i], 100 * kept[1], 100 * kept[0]);
    g_assert_cmpfloat (kept[0], <, 0.65);
    g_assert_cmpfloat (kept[1], >=, 0.75);
  }
}

/* The seam runs down, across and aslant, and the shift lies across it. */
static void
test_a_rig_is_aligned_across_any_seam (ClsStorage storage)
{
  static const gint ways[][2] = {{0, 1}, {1, 0}, {1, 1}};
  const gint side = 384, apart = 160, shift = 16;

  for (guint i = 0; i < G_N_ELEMENTS (ways) && !test_too_slow (); i++) {
    const gint x = ways[i][0] * apart, y = ways[i][1] * apart;
    const double dx = ways[i][0] * shift, dy = ways[i][1] * shift;
    g_auto (Cameras) shifted = {{film ("NV12", side, side, (View){.contrast = 1}),
        film ("NV12", side, side, (View){x + dx, y + dy, .contrast = 1})}},
                     split = {{film ("NV12", side, side, (View){.contrast = 1}),
                         film ("NV12", side, side, (View){x, y, .contrast = 1})}};
    g_autoptr (TestPicture) between =
        film ("NV12", side + x, side + y, (View){dx / 2, dy / 2, .contrast = 1});
    const gint centre_x = (side + x) / 2, centre_y = (side + y) / 2;
    const gint reach_x = x ? 4 : side / 3, reach_y = y ? 4 : side / 3;
    const ClsRect seam = {
        centre_x - reach_x, centre_y - reach_y, centre_x + reach_x, centre_y + reach_y};
    ClsBlendParams params = DEFAULTS;

    params.exposure = FALSE;

    g_autoptr (TestBlend) on = blend_shifted (shifted.at, x, y, with_parallax (params), storage),
                          off = blend_shifted (shifted.at, x, y, params, storage);
    const double aligned = distance (test_blend_run (on, shifted.at, 2), between, seam),
                 plain = distance (test_blend_run (off, shifted.at, 2), between, seam);

    g_test_message ("%d, %d apart: %.2f codes off, and %.2f without", x, y, aligned, plain);
    test_picture_keep (on->output, "parallax-rig");
    g_assert_cmpfloat (aligned, <, plain / 4);

    cls_blender_reset (on->blender);
    cls_blender_reset (off->blender);
    test_picture_assert_near (
        test_blend_run (on, split.at, 2), test_blend_run (off, split.at, 2), 0);
  }
}

/* The first camera is in the output before the join, and has to move there all the same, also where
 * the pyramid does not reach. */
static void
test_the_order_of_a_rigs_cameras_does_not_matter (void)
{
  static const ClsBlendParams settings[] = {
      {.levels = 1, .feather = 64, .parallax = TRUE}, {.seam = CLS_SEAM_DYNAMIC, .parallax = TRUE}};

  if (test_too_slow ())
    return;

  const gint width = 640;
  g_auto (Cameras) cameras = {{film ("NV12", width, HEIGHT, (View){.contrast = 1}),
      film ("NV12", width, HEIGHT, (View){OWN + 16, .contrast = 1})}};
  const Inputs swapped = {{cameras.at[1], cameras.at[0]}, 2};
  g_autofree char *right = g_strdup_printf ("1 0 %d 0 1 0 0 0 1", OWN);
  const char *const homographies[] = {right, "1 0 0 0 1 0 0 0 1"};

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autoptr (TestBlend) one = blend_shifted (cameras.at, OWN, 0, settings[i], CLS_STORAGE_BUFFER),
                          other = test_blend_new_rig (
                              layout_of_homographies (&swapped, homographies, OWN + width, HEIGHT),
                              swapped.at, settings[i], CLS_STORAGE_BUFFER);
    const double apart = distance (test_blend_run (one, cameras.at, 2),
        test_blend_run (other, swapped.at, 2), (ClsRect){OWN, 0, width, HEIGHT});

    g_test_message ("%.2f codes apart", apart);
    g_assert_cmpfloat (apart, <, 0.5);
  }
}

/* Curved seams, one through the canvas's edge, and places where three cameras meet. */
static void
test_a_sphere_of_noise_is_left_alone (void)
{
  if (test_too_slow ())
    return;

  static const char sphere[] = "p f2 w800 h400 v360\n"
                               "i w300 h300 f2 v200 y60 p20 r0 n\"0\"\n"
                               "i w300 h300 f2 v200 y-60 p-10 r0 n\"1\"\n"
                               "i w300 h300 f2 v200 y140 p-15 r0 n\"2\"\n";
  const ClsVideo video = test_video ("NV12", 300, 300);
  g_autoptr (TestPicture) first = test_picture_new_random (&video),
                          second = test_picture_new_random (&video),
                          third = test_picture_new_random (&video);
  TestPicture *const in[] = {first, second, third, NULL};
  g_autoptr (TestBlend)
      on = test_blend_new_rig (
          test_layout (sphere, in), in, with_parallax (DEFAULTS), CLS_STORAGE_BUFFER),
      off = test_blend_new_rig (test_layout (sphere, in), in, DEFAULTS, CLS_STORAGE_BUFFER);

  for (guint frame = 0; frame < 2; frame++)
    test_picture_assert_near (test_blend_run (on, in, 3), test_blend_run (off, in, 3), 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_storages ("/parallax/pictures-meet-halfway", test_pictures_meet_halfway);
  test_add_storages ("/parallax/a-split-picture-comes-back", test_a_split_picture_comes_back);
  test_add_formats ("/parallax/other-formats", test_other_formats);
  test_add_formats ("/parallax/a-clear-pixel-is-filled-in-and-lends-no-colour",
      test_a_clear_pixel_is_filled_in_and_lends_no_colour);
  g_test_add_func ("/parallax/odd-places", test_odd_places);
  g_test_add_func ("/parallax/unsure-overlaps-are-left-alone", test_unsure_overlaps_are_left_alone);
  g_test_add_func ("/parallax/noise-does-not-move-the-field", test_noise_does_not_move_the_field);
  g_test_add_func ("/parallax/a-still-scene-of-many-depths-comes-to-rest",
      test_a_still_scene_of_many_depths_comes_to_rest);
  g_test_add_func ("/parallax/the-field-follows-the-scene", test_the_field_follows_the_scene);
  g_test_add_func ("/parallax/stereo-pairs-keep-their-edges", test_stereo_pairs_keep_their_edges);
  test_add_storages (
      "/parallax/a-rig-is-aligned-across-any-seam", test_a_rig_is_aligned_across_any_seam);
  g_test_add_func ("/parallax/the-order-of-a-rigs-cameras-does-not-matter",
      test_the_order_of_a_rigs_cameras_does_not_matter);
  g_test_add_func (
      "/parallax/a-sphere-of-noise-is-left-alone", test_a_sphere_of_noise_is_left_alone);
  return test_run ();
}
