/* The dynamic seam, read through the mask view as a user can. */
#include "blend/bands.h"
#include "blend/seam.h"
#include "seam-path.h"
#include "seam-scene.h"

#define OUT_OF_SIGHT 10000
#define WALK_FRAMES 90

static void
test_path_is_cheapest (void)
{
  for (gint rows = 1; rows < 5; rows++)
    seam_path_check (rows, 3, 0, 100);
  /* The shortest strands that a GPU solves in batches. */
  for (gint rows = 17; rows < 19; rows++)
    seam_path_check (rows, 9, 0, 100);
  for (guint round = 0; round < (test_small () ? 2 : 100); round++)
    seam_path_check (g_test_rand_int_range (5, test_small () ? 20 : 200),
        g_test_rand_int_range (1, CLS_SEAM_MAX_REACH + 1), 0, g_test_rand_int_range (1, 255));
}

static void
test_longest_path_does_not_overflow (void)
{
  seam_path_check (cls_seam_most_rows (CLS_SEAM_MAX_REACH), CLS_SEAM_MAX_REACH, 200, 254);
  for (guint round = 0; round < 10; round++)
    seam_path_check (cls_seam_most_rows (23), 23, 250, 254);
}

static void
test_still_scene (gconstpointer scene)
{
  g_autoptr (SeamStage) stage = seam_stage_new (scene, CLS_STORAGE_BUFFER);

  for (guint frame = 0; frame < 45; frame++) {
    const guint changed = seam_stage_run (stage, 0);

    g_assert_true (frame < 5 || changed == 0);
  }
}

/* Small enough for Oclgrind. */
static void
test_goes_around (ClsStorage storage)
{
  const SeamScene scene = {
      .width = 64, .height = 18, .texture = 20, .noise = 1, .object = {8, 18, 4, 70, 0, FALSE}};
  g_autoptr (SeamStage) stage = seam_stage_new (&scene, storage);

  for (gint position = -20; position <= 0; position += 10) {
    seam_stage_run (stage, position);
    g_assert_false (seam_stage_cuts (stage, position, 0));
  }
}

/* The frames of a walk from outside the overlap to outside it in which the seam comes within
 * @margin of the object. @direction is 1 or -1. */
static guint
count_cuts (const SeamScene *scene, gint frames, gint direction, gint margin)
{
  g_autoptr (SeamStage) stage = seam_stage_new (scene, CLS_STORAGE_BUFFER);
  const gint way = scene->object.parallax + (stage->dx ? scene->width + scene->object.width
                                                       : scene->height + scene->object.height);
  guint cuts = 0;

  for (gint frame = 0; frame < frames; frame++) {
    const gint position = direction * (way * frame / (frames - 1) - way / 2);

    seam_stage_run (stage, position);
    cuts += seam_stage_cuts (stage, position, margin);
  }
  return cuts;
}

typedef struct {
  const char *name;
  SeamScene scene;
  gint frames; /* negative for a walk from the second camera to the first */
} Walk;

static void
test_walk (gconstpointer data)
{
  const Walk *walk = data;
  const gint frames = ABS (walk->frames);

  g_assert_cmpuint (
      count_cuts (&walk->scene, frames, walk->frames / frames, 0), <=, frames / WALK_FRAMES);
}

static void
test_keeps_a_margin (void)
{
  const SeamScene scene = {
      .width = 256, .height = 96, .texture = 30, .noise = 2, .object = {40, 60, 12, 80, 30, FALSE}};

  g_assert_cmpuint (count_cuts (&scene, WALK_FRAMES, 1, 8), ==, 0);
}

static void
test_identical_pictures_give_the_straight_seam (void)
{
  const SeamScene scene = {
      .width = 200, .height = 90, .texture = 60, .object = {50, 60, 0, 70, 30, FALSE}};
  g_autoptr (SeamStage) stage = seam_stage_new (&scene, CLS_STORAGE_BUFFER);

  for (gint position = -100; position < 100; position += 10) {
    seam_stage_run (stage, position);
    for (gint y = 0; y < scene.height; y++)
      g_assert_cmpint (seam_stage_offset (stage, y), ==, scene.width / 2);
  }
}

/* An object nearly as wide as the seam's room pushes it to the end of that. */
static void
test_leaves_the_pyramid_its_reach (void)
{
  const SeamScene scene = {.width = 256, .height = 48, .object = {140, 48, 10, 60, 60, FALSE}};
  const gint reach = cls_bands_reach (5);

  for (gint direction = -1; direction <= 1; direction += 2) {
    g_autoptr (SeamStage) stage = seam_stage_new (&scene, CLS_STORAGE_BUFFER);
    gint farthest = 0;

    for (gint position = -200; position < 100; position += 4) {
      seam_stage_run (stage, direction * position);
      for (gint y = 0; y < scene.height; y++)
        farthest = MAX (farthest, ABS (seam_stage_offset (stage, y) - scene.width / 2));
    }
    g_assert_cmpint (farthest, ==, scene.width / 2 - reach);
  }
}

static void
test_stays_until_a_reset (void)
{
  const SeamScene scene = {.width = 200, .height = 48, .object = {30, 48, 10, 60, 40, FALSE}};
  g_autoptr (SeamStage) stage = seam_stage_new (&scene, CLS_STORAGE_BUFFER);

  for (guint frame = 0; frame < 10; frame++) {
    const guint changed = seam_stage_run (stage, frame < 5 ? 0 : OUT_OF_SIGHT);

    g_assert_false (seam_stage_cuts (stage, 0, 0));
    g_assert_true (frame < 5 || changed == 0);
  }
  cls_blender_reset (stage->blend->blender);
  seam_stage_run (stage, OUT_OF_SIGHT);
  g_assert_cmpint (seam_stage_offset (stage, scene.height / 2), ==, scene.width / 2);
}

static const struct {
  const char *name;
  SeamScene scene;
} stills[] = {
    {"plain", {.width = 200, .height = 120, .noise = 2}},
    {"faint-noise", {.width = 96, .height = 122, .texture = 60, .shift = 3, .noise = 1}},
    {"heavy-noise", {.width = 160, .height = 240, .texture = 20, .shift = 1, .noise = 25}},
    {"coarse-noise",
        {.width = 256, .height = 120, .texture = 40, .shift = 8, .noise = 8, .grain = 2}},
    {"key-frames", {.width = 200, .height = 240, .noise = 2, .key_frames = 15}},
    {"key-frames-textured",
        {.width = 160, .height = 120, .texture = 40, .shift = 2, .noise = 3, .key_frames = 15}},
    {"exposure",
        {.width = 160, .height = 120, .texture = 60, .shift = 2, .noise = 5, .brighter = 25}},
    {"standing-object", {.width = 256,
                            .height = 120,
                            .texture = 30,
                            .noise = 4,
                            .object = {40, 70, 12, 60, 40, FALSE}}},
    {"tall", {.width = 64, .height = 1300, .texture = 40, .shift = 2, .noise = 4}},
    {"10-bit",
        {.format = "P010_10LE", .width = 128, .height = 90, .texture = 40, .shift = 2, .noise = 6}},
    {"rgb", {.format = "BGRx", .width = 128, .height = 90, .texture = 40, .shift = 2, .noise = 6}},
    {"rig", {SEAM_DIAGONAL, .width = 160, .height = 160, .texture = 40, .shift = 2, .noise = 6}},
};

/* An object has a width, a height, a parallax, a contrast and a texture. */
static const Walk walks[] = {
    {"textured",
        {.width = 256,
            .height = 120,
            .texture = 40,
            .noise = 3,
            .object = {50, 80, 14, 20, 70, FALSE}},
        90},
    {"textured-back",
        {.width = 256,
            .height = 120,
            .texture = 40,
            .noise = 3,
            .object = {50, 80, 14, 20, 70, FALSE}},
        -90},
    {"plain",
        {.width = 256,
            .height = 120,
            .texture = 30,
            .noise = 3,
            .object = {70, 60, 10, 70, 0, FALSE}},
        90},
    {"plain-tall-back", {.width = 256, .height = 64, .object = {100, 64, 8, -70, 0, FALSE}}, -90},
    {"faint", {.width = 192, .height = 120, .noise = 1, .object = {30, 60, 10, 20, 0, FALSE}}, 90},
    {"chroma-only",
        {.width = 192,
            .height = 96,
            .texture = 40,
            .noise = 2,
            .object = {30, 60, 10, 40, 0, TRUE}},
        -90},
    {"slow",
        {.width = 128,
            .height = 64,
            .texture = 30,
            .noise = 2,
            .object = {36, 40, 8, 70, 0, FALSE}},
        270},
    {"fast",
        {.width = 320,
            .height = 120,
            .texture = 30,
            .noise = 2,
            .object = {50, 80, 16, -70, 0, FALSE}},
        -20},
    {"ball",
        {.width = 256,
            .height = 120,
            .texture = 30,
            .noise = 2,
            .object = {12, 12, 6, 90, 0, FALSE}},
        90},
    {"narrow-overlap",
        {.width = 64,
            .height = 48,
            .texture = 30,
            .noise = 2,
            .object = {12, 30, 6, 70, 30, FALSE}},
        90},
    {"wide-overlap",
        {.width = 1100,
            .height = 64,
            .texture = 30,
            .noise = 2,
            .object = {200, 64, 30, -60, 30, FALSE}},
        -45},
    {"large",
        {.width = 512,
            .height = 1700,
            .texture = 30,
            .noise = 3,
            .object = {140, 500, 40, 70, 30, FALSE}},
        14},
    {"misaligned",
        {.width = 256,
            .height = 120,
            .texture = 40,
            .shift = 2,
            .noise = 3,
            .brighter = 15,
            .object = {40, 80, 14, -60, 40, FALSE}},
        90},
    {"10-bit",
        {.format = "P010_10LE",
            .width = 192,
            .height = 64,
            .texture = 30,
            .noise = 2,
            .object = {30, 40, 10, 60, 0, FALSE}},
        45},
    {"rgb",
        {.format = "BGRx",
            .width = 192,
            .height = 64,
            .texture = 30,
            .noise = 2,
            .object = {30, 40, 10, 60, 0, FALSE}},
        -45},
    {"rig-vertical",
        {SEAM_VERTICAL, .width = 256, .height = 120, .texture = 30, .noise = 2,
            .object = {40, 60, 12, 70, 30, FALSE}},
        90},
    {"rig-horizontal",
        {SEAM_HORIZONTAL, .width = 120, .height = 256, .texture = 30, .noise = 2,
            .object = {60, 40, 12, 70, 0, FALSE}},
        -90},
    {"rig-edge-to-edge",
        {SEAM_HORIZONTAL, .width = 96, .height = 256, .texture = 30, .noise = 2,
            .object = {96, 50, 14, -70, 0, FALSE}},
        60},
    {"rig-diagonal",
        {SEAM_DIAGONAL, .width = 288, .height = 288, .texture = 30, .noise = 2,
            .object = {30, 30, 8, 70, 30, FALSE}},
        90},
};

static void
add_case (const char *group, const char *name, const SeamScene *scene, gconstpointer data,
    GTestDataFunc test)
{
  g_autofree char *path = g_strdup_printf ("/seam/%s/%s", group, name);
  /* A second run on the same device repeats only the scenes that are read in another way. */
  const gboolean ordinary =
      !scene->format && scene->shape == SEAM_PAIR && !scene->brighter && scene->height < 1200;

  if (!ordinary || !g_getenv ("CLS_DEVICE_AS_GPU"))
    g_test_add_data_func (path, data, test);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/seam/path-is-cheapest", test_path_is_cheapest);
  test_add_storages ("/seam/goes-around", test_goes_around);
  if (test_small ())
    return test_run ();

  g_test_add_func ("/seam/longest-path-does-not-overflow", test_longest_path_does_not_overflow);
  g_test_add_func ("/seam/keeps-a-margin", test_keeps_a_margin);
  g_test_add_func ("/seam/identical-pictures-give-the-straight-seam",
      test_identical_pictures_give_the_straight_seam);
  g_test_add_func ("/seam/leaves-the-pyramid-its-reach", test_leaves_the_pyramid_its_reach);
  g_test_add_func ("/seam/stays-until-a-reset", test_stays_until_a_reset);
  for (guint i = 0; i < G_N_ELEMENTS (stills); i++)
    add_case ("stands-still", stills[i].name, &stills[i].scene, &stills[i].scene, test_still_scene);
  for (guint i = 0; i < G_N_ELEMENTS (walks); i++)
    add_case ("does-not-cut", walks[i].name, &walks[i].scene, &walks[i], test_walk);
  return test_run ();
}
