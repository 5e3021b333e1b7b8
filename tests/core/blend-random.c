/* Random pairs and rigs, most of them odd in some way, and what must hold for every one. A case is
 * made from its seed alone, which a failure's last message names. */
#include "blend-support.h"
#include "rig/rig.h"

#include <math.h>

#define MOST_INPUTS 5
#define BLACK 16
#define FLAT 150
#define FLAT_CHROMA 90

typedef struct {
  GRand *rand;
  TestPicture *inputs[MOST_INPUTS + 1];
  guint count;
  ClsPair pair;
  ClsLayout *layout; /* NULL for a pair */
  ClsBlendParams params;
  GString *text;
} Case;

static void
case_clear (Case *c)
{
  for (guint i = 0; i < c->count; i++)
    test_picture_free (c->inputs[i]);
  g_clear_pointer (&c->layout, cls_layout_unref);
  g_string_free (c->text, TRUE);
  g_rand_free (c->rand);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Case, case_clear)

static gboolean
one_in (Case *c, gint n)
{
  return g_rand_int_range (c->rand, 0, n) == 0;
}

/* Each end of the range, and what lies next to it, comes up often. */
static gint
pick (Case *c, gint least, gint most)
{
  const gint span = most - least;
  const gint near = g_rand_int_range (c->rand, 0, 3) < span
                        ? g_rand_int_range (c->rand, 0, 3) % (span + 1)
                        : span;

  if (one_in (c, 4))
    return one_in (c, 2) ? least + near : most - near;
  return g_rand_int_range (c->rand, least, most + 1);
}

static gint
most_side (void)
{
  return test_small () ? 24 : 200;
}

static const ClsVideo *
add_input (Case *c, gint least)
{
  const gint width = pick (c, least, most_side ()), height = pick (c, least, most_side ());
  const ClsVideo video = test_video ("NV12", width, height);

  c->inputs[c->count] = test_picture_new (&video);
  g_string_append_printf (c->text, "; input %dx%d", width, height);
  return &c->inputs[c->count++]->video;
}

static gboolean
make_pair (Case *c)
{
  ClsPair *pair = &c->pair;

  for (guint i = 0; i < 2; i++) {
    const ClsVideo *video = add_input (c, 1);
    ClsPairInput *input = &pair->inputs[i];

    *input = (ClsPairInput){(gint) video->width, (gint) video->height, .merge_x = -1};
    input->valid_x = one_in (c, 3) ? pick (c, 0, input->width - 1) : 0;
    input->valid_width = input->width - input->valid_x;
    input->valid_width = one_in (c, 3) ? pick (c, 1, input->valid_width) : input->valid_width;
    input->ypos = one_in (c, 3) ? pick (c, -input->height, most_side ()) : 0;
  }
  pair->overlap = pick (c, 0, MIN (pair->inputs[0].valid_width, pair->inputs[1].valid_width));
  for (ClsPairInput *input = pair->inputs; input < pair->inputs + 2; input++) {
    if (one_in (c, 4))
      input->merge_x = input->valid_x + pick (c, 0, input->valid_width - pair->overlap);
    g_string_append_printf (c->text, "; valid %d+%d, merge-x %d, ypos %d", input->valid_x,
        input->valid_width, input->merge_x, input->ypos);
  }
  pair->merge_x = one_in (c, 4) ? pick (c, 0, 2 * most_side ()) : -1;
  pair->merge_width = one_in (c, 4) ? pick (c, 1, most_side ()) : 0;
  pair->scale_mode = one_in (c, 2) ? CLS_SCALE_GLOBAL : CLS_SCALE_LOCAL;
  pair->width = one_in (c, 5) ? pick (c, 1, 2 * most_side ()) : 0;
  pair->height = one_in (c, 5) ? pick (c, 1, most_side ()) : 0;

  const gboolean possible = cls_pair_resolve (pair, NULL);

  g_string_append_printf (c->text, "; overlap %d, window %d+%d, scale %d, output %dx%d",
      pair->overlap, pair->merge_x, pair->merge_width, pair->scale_mode, pair->width, pair->height);
  return possible;
}

/* Shifted by whole pixels, or turned and scaled, or with a horizon that may cross the picture. */
static char *
random_homography (Case *c, const ClsVideo *video, ClsSize canvas)
{
  const gboolean shifted = one_in (c, 3), tilted = !shifted && one_in (c, 3);
  const double angle = shifted ? 0 : g_rand_double_range (c->rand, -G_PI, G_PI),
               scale = shifted ? 1 : exp2 (g_rand_double_range (c->rand, -4, 3)),
               tilt = tilted ? g_rand_double_range (c->rand, -2, 2) / video->height : 0;
  const gint x = pick (c, -20, (gint) canvas.width), y = pick (c, -20, (gint) canvas.height);

  return g_strdup_printf ("%f %f %d %f %f %d 0 %f 1", scale * cos (angle), -scale * sin (angle), x,
      scale * sin (angle), scale * cos (angle), y, tilt);
}

static ClsRig *
flat_rig (Case *c, guint count, ClsSize canvas)
{
  g_auto (GStrv) homographies = g_new0 (char *, count + 1);
  ClsPlacement placements[MOST_INPUTS];

  for (guint i = 0; i < count; i++) {
    const ClsVideo *video = add_input (c, 4);

    homographies[i] =
        i && one_in (c, 6) ? g_strdup (homographies[i - 1]) : random_homography (c, video, canvas);
    placements[i] = (ClsPlacement){.input = i, .homography = homographies[i]};
    g_string_append_printf (c->text, " at %s", homographies[i]);
  }
  return cls_rig_new_from_placements (placements, count, NULL);
}

static ClsRig *
round_rig (Case *c, guint count, ClsSize canvas)
{
  static const struct {
    gint code, widest;
  } lenses[] = {{0, 150}, {2, 240}, {3, 200}, {4, 360}},
    outputs[] = {{0, 160}, {1, 360}, {2, 360}, {4, 300}};
  const gint output = g_rand_int_range (c->rand, 0, G_N_ELEMENTS (outputs));
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "p f%d w%u h%u v%d\n", outputs[output].code, canvas.width, canvas.height,
      outputs[output].widest / (one_in (c, 4) ? 2 : 1));
  for (guint i = 0; i < count; i++) {
    const ClsVideo *video = add_input (c, 4);
    const gint lens = g_rand_int_range (c->rand, 0, G_N_ELEMENTS (lenses)),
               field = pick (c, 2, lenses[lens].widest), yaw = pick (c, -180, 180),
               pitch = pick (c, -90, 90), roll = pick (c, 0, 90);

    g_string_append_printf (text, "i w%u h%u f%d v%d y%d p%d r%d n\"%u\"\n", video->width,
        video->height, lenses[lens].code, field, yaw, pitch, roll, i);
  }
  g_string_append_printf (c->text, "\n%s", text->str);
  return cls_rig_parse (text->str, -1, "test", NULL);
}

static gboolean
make_rig (Case *c)
{
  const guint count = pick (c, 1, MOST_INPUTS);
  ClsLayoutParams params = {0};

  params.canvas.width = pick (c, 1, 2 * most_side ());
  params.canvas.height = pick (c, 1, most_side ());
  g_string_append_printf (c->text, "; canvas %ux%u", params.canvas.width, params.canvas.height);

  g_autoptr (ClsRig) rig = (one_in (c, 2) ? flat_rig : round_rig) (c, count, params.canvas);

  for (guint i = 0; i < count; i++)
    params.streams[i] = (ClsSize){c->inputs[i]->video.width, c->inputs[i]->video.height};
  c->layout = rig ? cls_layout_new (rig, &params, NULL) : NULL;
  return c->layout != NULL;
}

/* FALSE for a geometry that is refused. */
static gboolean
case_init (Case *c, guint32 seed, gboolean rig)
{
  *c = (Case){.rand = g_rand_new_with_seed (seed), .text = g_string_new (NULL)};
  c->params.levels = one_in (c, 2) ? 0 : pick (c, 1, CLS_MAX_LEVELS);
  c->params.feather = one_in (c, 3) ? 1U << pick (c, 0, 16) : 0;
  c->params.seam = one_in (c, 2) ? CLS_SEAM_DYNAMIC : CLS_SEAM_STRAIGHT;
  c->params.exposure = one_in (c, 2);
  g_string_printf (c->text, "seed %u: levels %u, feather %u, seam %d, exposure %d", seed,
      c->params.levels, c->params.feather, c->params.seam, c->params.exposure);

  const gboolean possible = rig ? make_rig (c) : make_pair (c);

  g_test_message ("%s", c->text->str);
  return possible;
}

static TestBlend *
case_blend (const Case *c)
{
  return c->layout ? test_blend_new_rig (
                         cls_layout_ref (c->layout), c->inputs, c->params, CLS_STORAGE_BUFFER)
                   : test_blend_new_pair (c->pair, c->inputs, c->params, CLS_STORAGE_BUFFER);
}

static gboolean
sees (const Case *c, guint camera, gint x, gint y)
{
  if (c->layout) {
    ClsMapped at;

    cls_layout_map (c->layout, camera, x, y, 1, 1, &at);
    return at.inside >= 0;
  }

  const ClsPairInput *input = &c->pair.inputs[camera];
  const gint column = x - c->pair.merge_x + input->merge_x;

  return y >= input->ypos && y < input->ypos + input->height && column >= input->valid_x &&
         column < input->valid_x + input->valid_width &&
         (camera ? x >= c->pair.merge_x : x < c->pair.merge_x + c->pair.overlap);
}

/* The second frame lacks some cameras. A stretched window mixes black into the pictures' edges. */
static void
check_flat (Case *c)
{
  g_autoptr (TestBlend) blend = case_blend (c);
  const gboolean stretched = !c->layout && c->pair.merge_width != c->pair.overlap;

  for (guint i = 0; i < c->count; i++)
    test_picture_fill (c->inputs[i], (guint[]){FLAT, FLAT_CHROMA, FLAT_CHROMA, 0});
  for (guint frame = 0; frame < 2; frame++) {
    TestPicture *present[MOST_INPUTS] = {NULL};

    for (guint i = 0; i < c->count; i++)
      present[i] = frame && one_in (c, 3) ? NULL : c->inputs[i];

    const TestPicture *out = test_blend_run (blend, present, c->count);

    FOR_SAMPLES (out, 0, x, y) {
      const guint code = test_picture_get (out, 0, x, y);
      gboolean seen = FALSE;

      if (stretched) {
        g_assert_true (code >= BLACK && code <= FLAT);
        continue;
      }
      for (guint i = 0; i < c->count && !seen; i++)
        seen = present[i] && sees (c, i, (gint) x, (gint) y);
      g_assert_cmpuint (code, ==, seen ? FLAT : BLACK);
      if (seen)
        g_assert_cmpuint (test_picture_get (out, 1, x / 2, y / 2), ==, FLAT_CHROMA);
    }
  }
}

/* The output of a new blender's second frame. */
static TestPicture *
blend_anew (Case *c)
{
  g_autoptr (TestBlend) blend = case_blend (c);

  test_blend_run (blend, c->inputs, c->count);

  const TestPicture *out = test_blend_run (blend, c->inputs, c->count);

  return test_picture_crop (out, 0, 0, out->video.width, out->video.height);
}

static void
check_repeatable (Case *c)
{
  for (guint i = 0; i < c->count; i++) {
    const ClsVideo video = c->inputs[i]->video;

    test_picture_free (c->inputs[i]);
    c->inputs[i] = test_picture_new_scene (&video);
  }

  g_autoptr (TestPicture) first = blend_anew (c), second = blend_anew (c);

  test_picture_assert_near (second, first, 0);
}

static void
check_case (guint32 seed, gboolean rig)
{
  g_auto (Case) c = {0};

  if (case_init (&c, seed, rig)) {
    check_flat (&c);
    check_repeatable (&c);
  }
}

static guint
rounds (guint quick)
{
  return test_small () ? 2 : g_test_thorough () ? 50 * quick : quick;
}

static void
test_pairs (void)
{
  for (guint round = 0; round < rounds (24); round++)
    check_case (g_test_rand_int (), FALSE);
}

static void
test_rigs (void)
{
  for (guint round = 0; round < rounds (6); round++)
    check_case (g_test_rand_int (), TRUE);
}

/* Canvases of a few pixels, and cameras next to the horizon of their homography. */
static void
test_rigs_whose_cameras_are_easily_missed (void)
{
  static const guint32 seeds[] = {87, 215, 331};

  for (guint i = 0; i < G_N_ELEMENTS (seeds) && !test_small (); i++)
    check_case (seeds[i], TRUE);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/random/pairs", test_pairs);
  g_test_add_func ("/random/rigs", test_rigs);
  g_test_add_func (
      "/random/rigs-whose-cameras-are-easily-missed", test_rigs_whose_cameras_are_easily_missed);
  return test_run ();
}
