/* Inner and outer crops of rigs whose outlines can be worked out by hand. */
#include "calibrate/crop.h"
#include "rig/rig.h"
#include "support.h"

/* On this canvas a picture of 200x100 and 53.13 degrees keeps its size: tan 26.565 is 1/2. */
#define FLAT "p f0 w400 h400 v90\n"
#define PICTURE "i w200 h100 f0 v53.130102 r0 p0 y0 "
#define RING_PICTURE "i w400 h200 f1 v130 r0 p0 "

typedef struct {
  const char *name, *rig;
  ClsCropMode mode;
  ClsCropRect expected; /* all zero for an error */
} Case;

static const Case cases[] = {
    {"inner-passes-over-a-narrow-overlap",
        FLAT PICTURE "n\"a\"\n"
                     "i w100 h100 f0 v28.072487 r0 p0 y0 d-120 e-90 n\"b\"\n",
        CLS_CROP_INNER, {100, 150, 200, 100}},
    {"inner-spans-two-cameras", FLAT PICTURE "d80 n\"a\"\n" PICTURE "d-80 e-20 n\"b\"\n",
        CLS_CROP_INNER, {20, 170, 360, 80}},
    {"outer-holds-both", FLAT PICTURE "d80 n\"a\"\n" PICTURE "d-80 e-20 n\"b\"\n", CLS_CROP_OUTER,
        {20, 150, 360, 120}},
    {"a-filled-canvas-stays-whole", "p f0 w4002 h3000 v20\n" PICTURE "n\"a\"\n", CLS_CROP_INNER,
        {0, 0, 4002, 3000}},
    /* One of three cylinders is half as high: 100 px at 400 px for 130 degrees, on 2 px a degree.
     */
    {"inner-keeps-a-whole-turn",
        "p f1 w720 h300 v360\n" RING_PICTURE "y0 n\"a\"\n" RING_PICTURE "y120 n\"b\"\n"
        "i w400 h100 f1 v130 r0 p0 y240 n\"c\"\n",
        CLS_CROP_INNER, {0, 118, 720, 64}},
    {"refuses-an-empty-canvas", FLAT "i w200 h100 f0 v50 r0 p0 y180 n\"a\"\n", CLS_CROP_OUTER, {0}},
};

static void
run_case (gconstpointer data)
{
  const Case *test = data;
  const ClsCropRect *expected = &test->expected;
  g_autoptr (ClsRig) rig = NULL;
  g_autoptr (ClsLayout) layout = NULL;
  g_autoptr (GError) refusal = NULL;
  ClsCropRect rect;

  TEST_OK (rig = cls_rig_parse (test->rig, -1, "rig.pto", &error));
  TEST_OK (layout = cls_layout_new (rig, &(ClsLayoutParams){0}, &error));
  g_assert_cmpint (cls_crop_find (layout, test->mode, &rect, &refusal), ==, expected->width > 0);
  if (refusal) {
    g_assert_true (g_str_has_prefix (refusal->message, "the cameras show nothing of the 400x400"));
    return;
  }

  /* Up to a cell of two pixels from each edge, and only on the safe side of it. */
  int inwards[] = {(int) (rect.x - expected->x), (int) (rect.y - expected->y),
      (int) (expected->x + expected->width - rect.x - rect.width),
      (int) (expected->y + expected->height - rect.y - rect.height)};
  for (guint i = 0; i < G_N_ELEMENTS (inwards); i++) {
    g_assert_cmpint (ABS (inwards[i]), <=, 2);
    g_assert_cmpint (test->mode == CLS_CROP_INNER ? inwards[i] : -inwards[i], >=, 0);
  }
  g_assert_cmpuint ((rect.x | rect.y | rect.width | rect.height) & 1, ==, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/crop/", cases[i].name, NULL);

    g_test_add_data_func (path, &cases[i], run_case);
  }
  return test_run ();
}
