/* What cameras call their files. */
#include "media/chapters.h"
#include "support.h"

/* The chapters in a folder of @files, or the error. */
static char *
list (const char *files, guint n_warnings)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  run ("rm -rf d; mkdir d; cd d; touch %s", files);
  g_auto (GStrv) paths = cls_chapters_list ("d", warnings, &error);
  g_assert_cmpuint (warnings->len, ==, n_warnings);
  return paths ? g_strjoinv (" ", paths) : g_strdup (error->message);
}

static void
test_folders_are_in_the_order_of_recording (void)
{
  const struct {
    const char *files, *chapters;
    guint n_warnings;
  } rows[] = {
      {"GX0{2,1}0042.{MP4,THM} GL010042.LRV .DS_Store ._GX010042.MP4",
          "d/GX010042.MP4 d/GX020042.MP4", 0},
      {"GX010043.MP4 GX020042.MP4 GX010042.MP4", "d/GX010042.MP4 d/GX020042.MP4 d/GX010043.MP4", 1},
      {"GP020007.MP4 GOPR0007.MP4 GP010007.MP4", "d/GOPR0007.MP4 d/GP010007.MP4 d/GP020007.MP4", 0},
      {"GF010007.MP4 GPFR0007.MP4 GPFR0007.WAV", "d/GPFR0007.MP4 d/GF010007.MP4", 0},
      {"DJI_00{10,09}.{MOV,SRT,LRF} DJI_0008.JPG", "d/DJI_0009.MOV d/DJI_0010.MOV", 0},
      {"DJI_0003_00{2,1}.MP4", "d/DJI_0003_001.MP4 d/DJI_0003_002.MP4", 0},
      {"VID_20240131_120000_00_00{8,7}.insv LRV_20240131_120000_11_007.insv",
          "d/VID_20240131_120000_00_007.insv d/VID_20240131_120000_00_008.insv", 0},
      {"part{10,2,1}.mkv notes.txt", "d/part1.mkv d/part2.mkv d/part10.mkv", 0},
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autofree char *found = list (rows[i].files, rows[i].n_warnings);
    g_assert_cmpstr (found, ==, rows[i].chapters);
  }
}

static void
test_folders_that_are_not_one_recording_are_refused (void)
{
  const char *rows[][2] = {
      {"GX010042.MP4 GX030042.MP4", "not the chapter that follows"},
      {"VID_20240131_120000_{00,10}_007.insv", "two lenses"},
      {"GP{FR,BK}0007.MP4", "two lenses"},
      {"a.jpg .hidden.mp4", "holds no video"},
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autofree char *message = list (rows[i][0], 0);
    assert_contains (message, rows[i][1]);
  }
}

static void
test_loose_chapters_are_told_from_cameras (void)
{
  g_assert_true (cls_chapters_related ("GOPR0042.MP4", "gp010042.mp4"));
  g_assert_true (cls_chapters_related ("DJI_0001.MP4", "DJI_0002.MP4"));
  g_assert_false (cls_chapters_related ("DJI_0001.MP4", "DJI_0107.MP4"));
  g_assert_false (cls_chapters_related ("GX010042.MP4", "GX010043.MP4"));
  g_assert_false (cls_chapters_related ("left/GX010042.MP4", "right/GX020042.MP4"));
  g_assert_false (cls_chapters_related ("cam1.mp4", "cam2.mp4"));
  g_assert_false (
      cls_chapters_related ("VID_20240131_120000_00_007.insv", "VID_20240131_120000_10_007.insv"));
  assert_refused ("sync GX010042.MP4 GX020042.MP4", "clstitch left/ right/");
}

int
main (int argc, char **argv)
{
  scratch_init (&argc, &argv);
  ADD (folders_are_in_the_order_of_recording);
  ADD (folders_that_are_not_one_recording_are_refused);
  g_test_add_func (
      "/chapters/loose-chapters-are-told-from-cameras", test_loose_chapters_are_told_from_cameras);
  return scratch_run_tests ();
}
