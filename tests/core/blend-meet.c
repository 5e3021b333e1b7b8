/* Flat cameras that differ in brightness and colour, and how they meet. */
#include "rig-support.h"

#include <math.h>

/* No step between flat cameras, no fringe, and black exactly where no camera sees. */
static void
check_smooth (
    ClsLayout *layout, Inputs *inputs, ClsSeamMode seam, ClsStorage storage, const char *name)
{
  g_autoptr (TestBlend) blend = test_blend_new_rig (
      cls_layout_ref (layout), inputs->at, (ClsBlendParams){.seam = seam}, storage);
  const ClsCanvas *canvas = cls_layout_canvas (layout);
  const TestPicture *out = test_blend_run (blend, inputs->at, inputs->count);
  g_autofree ClsMapped *row = g_new (ClsMapped, canvas->width);

  test_picture_keep (out, name);
  g_test_message ("%s: steps of %u and %u", name, test_picture_largest_step (out, 0, canvas->wraps),
      test_picture_largest_step (out, 1, canvas->wraps));
  for (guint c = 0; c < 3; c++)
    g_assert_cmpuint (test_picture_largest_step (out, c, canvas->wraps), <=, 2);
  for (guint y = 0; y < canvas->height; y += 3) {
    g_autofree gboolean *seen = g_new0 (gboolean, canvas->width);

    for (guint camera = 0; camera < canvas->n_cameras; camera++) {
      cls_layout_map (layout, camera, 0, y, 1, canvas->width, row);
      for (guint x = 0; x < canvas->width; x++)
        seen[x] |= row[x].inside >= 0;
    }
    for (guint x = 0; x < canvas->width; x++)
      g_assert_cmpfloat_with_epsilon (
          test_picture_get (out, 0, x, y), seen[x] ? 120 : 16, seen[x] ? 21.5 : 0.5);
  }
}

static void
test_flat_rectangles_meet_without_a_step (ClsStorage storage)
{
  static const struct {
    const char *name, *homographies[4];
  } rigs[] = {
      {"corners", {"1 0 10 0 1 10 0 0 1", "1 0 231 0 1 157 0 0 1"}},
      {"sliver", {"1 0 0 0 1 0 0 0 1", "1 0 297 0 1 3 0 0 1"}},
      {"wedge", {"1 0 0 0 1 60 0 0 1", "0.96 -0.28 310 0.28 0.96 20 0 0 1"}},
      {"stacked", {"1 0 100 0 1 0 0 0 1", "1 0 90 0 1 190 0 0 1"}},
      {"three", {"1 0 0 0 1 0 0 0 1", "1 0 250 0 1 10 0 0 1", "0.99 -0.1 140 0.1 0.99 170 0 0 1"}},
      {"thin-gap", {"1.15 0 132 0 2.5 -34 0 0 1", "1.37 0 304 0 2.5 -39 0 0 1",
                       "1.34 0 -100 0 2.5 -43 0 0 1"}},
      {"inset", {"1.9 0 0 0 1.8 0 0 0 1", "0.7 0 200 0 0.7 120 0 0 1"}},
      {"four", {"1 0 0 0 1 0 0 0 1", "1 0 270 0 1 0 0 0 1", "1 0 0 0 1 200 0 0 1",
                   "1 0 270 0 1 200 0 0 1"}},
  };

  for (guint i = 0; i < G_N_ELEMENTS (rigs) && !test_small (); i++) {
    g_auto (Inputs) inputs = flat_inputs (rigs[i].homographies[3]   ? 4
                                          : rigs[i].homographies[2] ? 3
                                                                    : 2,
        "NV12", 300, 230);
    g_autoptr (ClsLayout) layout = layout_of_homographies (&inputs, rigs[i].homographies, 601, 433);

    check_smooth (layout, &inputs, CLS_SEAM_DYNAMIC, storage, rigs[i].name);
    check_smooth (layout, &inputs, CLS_SEAM_STRAIGHT, storage, rigs[i].name);
  }
}

/* The cameras differ in brightness alone: at the apex, a notch is too thin for chroma to show it.
 */
static void
test_flat_cameras_meet_in_a_notch_without_a_step (void)
{
  static const struct {
    const char *name, *homographies[4];
  } rigs[] = {
      {"notch", {"1 0 298 0 1 41 0 0 1", "1 0 186 0 1 10 0 0 1",
                    "0.96 -0.28 27 0.28 0.96 115 0 0 1", "1 0 113 0 1 3 0 0 1"}},
      {"gap", {"1 0 27 0 1 8 0 0 1", "0.98 0.19 339 -0.19 0.98 99 0 0 1", "1 0 109 0 1 167 0 0 1"}},
      {"fan", {"0.89 -0.45 114 0.45 0.89 50 0 0 1", "0.99 -0.12 204 0.12 0.99 32 0 0 1",
                  "0.98 -0.22 -8 0.22 0.98 79 0 0 1", "1 0 315 0 1 152 0 0 1"}},
  };

  for (guint i = 0; i < G_N_ELEMENTS (rigs) && !test_small (); i++) {
    g_auto (Inputs) inputs = flat_inputs (rigs[i].homographies[3] ? 4 : 3, "NV12", 300, 230);
    g_autoptr (ClsLayout) layout = layout_of_homographies (&inputs, rigs[i].homographies, 601, 433);

    for (guint n = 0; n < inputs.count; n++)
      test_picture_fill (
          inputs.at[n], (guint[]){test_picture_get (inputs.at[n], 0, 0, 0), 60, 60, 0});
    check_smooth (layout, &inputs, CLS_SEAM_STRAIGHT, CLS_STORAGE_BUFFER, rigs[i].name);
  }
}

static void
test_flat_circles_meet_without_a_step (void)
{
  static const struct {
    const char *name, *text;
  } rigs[] = {
      {"circles", "p f2 w700 h350 v360\ni w200 h200 f2 v120 y-50 n\"0\"\ni w200 h200 f2 v120 y50 "
                  "p15 n\"1\"\n"},
      {"at-the-wrap", "p f2 w746 h373 v360\ni w200 h200 f2 v195 y90 n\"0\"\ni w200 h200 f2 v195 "
                      "y-93 p2 n\"1\"\n"},
      {"tilted", "p f2 w802 h401 v360\ni w200 h200 f2 v195 y20 p40 n\"0\"\ni w200 h200 f2 v195 "
                 "y200 p-40 n\"1\"\n"},
      {"up-and-down",
          "p f2 w650 h325 v360\ni w200 h200 f2 v200 p90 n\"0\"\ni w200 h200 f2 v200 p-90 n\"1\"\n"},
  };

  for (guint i = 0; i < G_N_ELEMENTS (rigs) && !test_small (); i++) {
    g_auto (Inputs) inputs = flat_inputs (2, "NV12", 200, 200);
    g_autoptr (ClsLayout) layout = test_layout (rigs[i].text, inputs.at);

    check_smooth (layout, &inputs, CLS_SEAM_DYNAMIC, CLS_STORAGE_BUFFER, rigs[i].name);
  }
}

static void
test_thirty_two_cameras_meet_without_a_step (void)
{
  g_autoptr (GString) text = g_string_new ("p f2 w1500 h750 v360\n");
  g_auto (Inputs) inputs = flat_inputs (CLS_MAX_CAMERAS, "NV12", 160, 160);

  for (gint i = 0; i < CLS_MAX_CAMERAS; i++)
    g_string_append_printf (text, "i w160 h160 f0 v56 y%d p%d r%d n\"%d\"\n",
        i % 8 * 45 + i / 8 * 11, i / 8 * 44 - 66, i % 5, i);

  g_autoptr (ClsLayout) layout = test_layout (text->str, inputs.at);

  if (!test_small ())
    check_smooth (layout, &inputs, CLS_SEAM_DYNAMIC, CLS_STORAGE_BUFFER, "thirty-two");
}

/* Two to five cameras 40 codes apart, at random places; half of them are turned. */
static ClsLayout *
scatter (guint32 seed, Inputs *inputs)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

  *inputs = flat_inputs (g_rand_int_range (rand, 2, 6), "NV12", 300, 230);

  g_auto (GStrv) homographies = g_new0 (char *, inputs->count + 1);

  for (guint i = 0; i < inputs->count; i++) {
    const double angle = g_rand_boolean (rand) ? 0 : g_rand_double_range (rand, -0.5, 0.5);
    const long c = lrint (100 * cos (angle)), s = lrint (100 * sin (angle));
    const gint x = g_rand_int_range (rand, -20, 360), y = g_rand_int_range (rand, -20, 240);
    const guint drawn = g_rand_int_range (rand, 0, 2), more = 40 * (i < 2 ? i : drawn);

    homographies[i] =
        g_strdup_printf ("%ld %ld %d %ld %ld %d 0 0 100", c, -s, 100 * x, s, c, 100 * y);
    test_picture_fill (inputs->at[i], (guint[]){100 + more, 50 + more, 50 + more, 0});
  }
  return layout_of_homographies (inputs, (const char *const *) homographies, 601, 433);
}

/* Each of these has a notch in which a third camera bridges a gap, or in which two cameras share
 * a chroma sample and no pixel. */
static void
test_scattered_cameras_meet_without_a_step (void)
{
  static const guint32 seeds[] = {4, 116, 157, 159, 174, 184, 211, 290, 417, 426, 551, 554};

  for (guint i = 0; i < G_N_ELEMENTS (seeds) && !test_small (); i++) {
    g_auto (Inputs) inputs = {0};
    g_autoptr (ClsLayout) layout = scatter (seeds[i], &inputs);
    g_autofree char *name = g_strdup_printf ("scattered-%u", seeds[i]);

    check_smooth (layout, &inputs, seeds[i] % 2 ? CLS_SEAM_DYNAMIC : CLS_SEAM_STRAIGHT,
        CLS_STORAGE_BUFFER, name);
  }
}

/* In each row, the outer two of three cameras touch or leave a sliver, which the middle one covers.
 */
static void
test_cameras_that_overlap_by_half_meet_without_a_step (void)
{
  static const char *const rigs[][6] = {
      {"1 0 -12 0 1 0 0 0 1", "1 0 288 0 1 0 0 0 1", "1 0 -12 0 1 180 0 0 1",
          "1 0 288 0 1 180 0 0 1", "1 0 138 0 1 0 0 0 1", "1 0 138 0 1 180 0 0 1"},
      {"1.18 0 295 0 1.18 183 0 0 1", "1.29 0 -96 0 1.29 -42 0 0 1", "1.18 0 114 0 1.18 -52 0 0 1",
          "1.34 0 302 0 1.34 -55 0 0 1", "1.38 0 -114 0 1.38 171 0 0 1",
          "1.35 0.09 96 -0.09 1.35 189 0 0 1"}};

  for (guint i = 0; i < G_N_ELEMENTS (rigs) && !test_small (); i++) {
    g_auto (Inputs) inputs = flat_inputs (6, "NV12", 300, 230);
    g_autoptr (ClsLayout) layout = layout_of_homographies (&inputs, rigs[i], 588, 410);

    check_smooth (
        layout, &inputs, CLS_SEAM_DYNAMIC, CLS_STORAGE_BUFFER, i ? "sliver-gap" : "halves");
  }
}

/* Cameras 0 and 1 differ. Below them, across a gap, lie one or two that are alike. */
static void
test_a_join_does_not_reach_across_a_gap (void)
{
  static const char *const rigs[][4] = {
      {"1 0 0 0 1 0 0 0 1", "1 0 30 0 1 0 0 0 1", "1 0 0 0 1 15 0 0 1"},
      {"1 0 0 0 1 0 0 0 1", "1 0 30 0 1 0 0 0 1", "1 0 0 0 1 16 0 0 1", "1 0 20 0 1 16 0 0 1"}};

  for (guint count = 3; count <= 4; count++) {
    g_auto (Inputs) inputs = flat_inputs (count, "NV12", 40, 14);

    for (guint i = 2; i < count; i++)
      test_picture_fill (inputs.at[i], (guint[]){120, 80, 80, 0});

    g_autoptr (TestBlend) blend =
        test_blend_new_rig (layout_of_homographies (&inputs, rigs[count - 3], 70, 29), inputs.at,
            STRAIGHT (0), CLS_STORAGE_BUFFER);
    const TestPicture *out = test_blend_run (blend, inputs.at, count);

    g_assert_cmpuint (test_picture_get (out, 0, 25, 13), >, 105);
    FOR_SAMPLES (out, 0, x, y)
      if (y >= 12 + count && x < 20 * (count - 1))
        g_assert_cmpuint (test_picture_get (out, 0, x, y), ==, 120);
  }
}

/* The hole moves about on the first camera's side, far from the seam, and at last closes. */
static void
test_a_hole_is_filled_without_a_step (void)
{
  static const char *const homographies[] = {"1 0 0 0 1 0 0 0 1", "1 0 40 0 1 5 0 0 1"};
  const guint width = test_small () ? 70 : 700, height = test_small () ? 12 : 60;
  g_auto (Inputs) inputs = flat_inputs (2, "BGRA", width, height);
  g_autoptr (TestBlend) blend =
      test_blend_new_rig (layout_of_homographies (&inputs, homographies, width + 40, height),
          inputs.at, STRAIGHT (4), CLS_STORAGE_BUFFER);

  for (guint frame = 0; frame < (test_small () ? 1 : 4); frame++) {
    const guint left = 44 + 53 * frame;

    FOR_SAMPLES (inputs.at[0], 3, x, y)
      test_picture_set (inputs.at[0], 3, x, y, frame < 3 && x - left < 5 && y - 7 < 4 ? 0 : 255);

    const TestPicture *out = test_blend_run (blend, inputs.at, 2);

    FOR_SAMPLES (out, 0, x, y) {
      if (x + 40 < width / 2) {
        g_assert_cmpuint (test_picture_get (out, 3, x, y), ==, 255);
        g_assert_cmpfloat_with_epsilon (test_picture_get (out, 0, x, y), 100, 1.5);
      }
    }
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_storages (
      "/meet/flat-rectangles-meet-without-a-step", test_flat_rectangles_meet_without_a_step);
  g_test_add_func ("/meet/flat-cameras-meet-in-a-notch-without-a-step",
      test_flat_cameras_meet_in_a_notch_without_a_step);
  g_test_add_func ("/meet/flat-circles-meet-without-a-step", test_flat_circles_meet_without_a_step);
  g_test_add_func (
      "/meet/thirty-two-cameras-meet-without-a-step", test_thirty_two_cameras_meet_without_a_step);
  g_test_add_func (
      "/meet/scattered-cameras-meet-without-a-step", test_scattered_cameras_meet_without_a_step);
  g_test_add_func ("/meet/cameras-that-overlap-by-half-meet-without-a-step",
      test_cameras_that_overlap_by_half_meet_without_a_step);
  g_test_add_func (
      "/meet/a-join-does-not-reach-across-a-gap", test_a_join_does_not_reach_across_a_gap);
  test_add_formats ("/meet/a-hole-is-filled-without-a-step", test_a_hole_is_filled_without_a_step);
  return test_run ();
}
