/* The whole job on cameras that look into one generated world. */
#include "support.h"

#include <math.h>
#include <string.h>

#define WORLD_WIDTH 1536
#define WORLD_HEIGHT 768
#define VIEW "v360=e:flat:h_fov=70:v_fov=43:w=480:h=270:yaw="

static void
make_world (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  g_autoptr (GString) file = g_string_new (NULL);
  g_string_printf (file, "P5 %d %d 255\n", WORLD_WIDTH, WORLD_HEIGHT);
  const gsize header = file->len, size = (gsize) WORLD_WIDTH * WORLD_HEIGHT;
  char *pixels = memset (g_string_set_size (file, header + size)->str + header, 110, size);
  for (int i = 0; i < 30000; i++) {
    int width = g_rand_int_range (random, 3, 20), height = g_rand_int_range (random, 3, 20);
    gsize x = g_rand_int_range (random, 0, WORLD_WIDTH - width);
    gsize y = g_rand_int_range (random, 0, WORLD_HEIGHT - height);
    int grey = g_rand_int_range (random, 40, 200);
    for (gsize row = y; row < y + height; row++)
      memset (pixels + row * WORLD_WIDTH + x, grey, width);
  }
  g_assert_true (g_file_set_contents ("world.pgm", file->str, (gssize) file->len, NULL));
  run (FFMPEG " -i world.pgm -vf " VIEW "-20 -pix_fmt rgb24 left.png -vf " VIEW
              "20 -pix_fmt rgb24 right.png -vf " VIEW "180 -pix_fmt rgb24 behind.png");
}

typedef struct {
  guint8 *pixels;
  gsize size;
} Grey;

static void
grey_clear (Grey *grey)
{
  g_free (grey->pixels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Grey, grey_clear)

static Grey
read_grey (const char *path, const char *filter)
{
  Grey grey;
  run (FFMPEG " -i %s -vf %s -fps_mode passthrough -pix_fmt gray -f rawvideo grey.raw", path,
      filter);
  g_assert_true (g_file_get_contents ("grey.raw", (char **) &grey.pixels, &grey.size, NULL));
  return grey;
}

static double
mean_difference (const char *path, const char *filter, const char *other, const char *other_filter)
{
  g_auto (Grey) a = read_grey (path, filter);
  g_auto (Grey) b = read_grey (other, other_filter);
  double sum = 0;
  g_assert_cmpuint (a.size, ==, b.size);
  for (gsize i = 0; i < a.size; i++)
    sum += ABS (a.pixels[i] - b.pixels[i]);
  return sum / (double) a.size;
}

static int
side (const char *path, const char *which)
{
  return (int) g_ascii_strtoll (probe (path, "v", which), NULL, 10);
}

#define AHEAD "--projection rectilinear --fov 40 --size 160x90"

/* Upright: straight ahead is what the world has there. */
static void
assert_is_ahead (const char *path)
{
  g_assert_cmpfloat (mean_difference (path, "scale=16:9", "world.pgm",
                         "v360=e:flat:h_fov=40:v_fov=23.1:w=160:h=90,scale=16:9"),
      <, 10);
}

static void
test_two_recordings_become_a_panorama (void)
{
  make_sound ("left.raw", &(Microphone){1, 0, 3, .gain = 0.5, .noise = 0.2});
  make_sound ("right.raw", &(Microphone){1, 0.6, 3, .gain = 0.2, .noise = 0.2});
  /* The right camera hangs upside down, and says so. */
  run (FFMPEG " -r 5 -loop 1 -t 3 -i left.png " RAW_SOUND
              " left.raw -pix_fmt yuv420p left.mp4;" FFMPEG
              " -r 5 -loop 1 -t 3 -i right.png " RAW_SOUND
              " right.raw -vf hflip,vflip -pix_fmt yuv420p turned.mp4;" FFMPEG
              " -i turned.mp4 -c copy -metadata:s:v rotate=180 right.mp4");
  run ("clstitch right.mp4 left.mp4 -o match.mp4");
  g_assert_cmpstr (probe ("match.mp4", "v", "nb_read_packets"), ==, "12");
  g_assert_cmpstr (probe ("match.mp4", "a", "codec_name"), ==, "aac");
  g_assert_cmpint (side ("match.mp4", "width"), >, 600);
  g_assert_cmpstr (run ("ls | grep -c clstitch- || true")->out, ==, "0\n");

  run ("mkdir rigs; clstitch calibrate right.mp4 left.mp4 -o rigs/r.pto;"
       "cd rigs; checkpto r.pto; nona -m PNG -o hugin r.pto");
  g_assert_cmpfloat (
      mean_difference ("match.mp4", "trim=end_frame=1", "rigs/hugin.png", "null"), <, 8);

  run ("clstitch right.mp4 left.mp4 --rig rigs/r.pto " AHEAD " -o ahead.png");
  assert_is_ahead ("ahead.png");
  assert_contains (
      run ("clstitch left.mp4 right.mp4 --rig rigs/r.pto -o o.png --print-pipeline")->err,
      "rig's order");
}

/* As HDV and AVCHD store 1920 columns in 1440. */
static void
test_wide_pixels_are_calibrated_as_they_are_shown (void)
{
  run ("for c in left right; do " FFMPEG
       " -i $c.png -vf scale=360:270,setsar=4/3 -pix_fmt yuv420p -crf 12 wide-$c.mp4; done;"
       "clstitch calibrate wide-{left,right}.mp4 -o wide.pto");
  g_assert_cmpstr (probe ("wide-0-wide-left.mp4.jpg", "v", "width,height"), ==, "480,270");
  run ("clstitch wide-{left,right}.mp4 --rig wide.pto " AHEAD " -o wide.png");
  assert_is_ahead ("wide.png");
}

static void
test_pictures_that_do_not_fit_give_no_rig (void)
{
  run (FFMPEG " -f lavfi -i color=gray:s=480x270 -frames 1 blank.png; cp blank.png blank2.png");
  assert_refused ("calibrate left.png behind.png -o none.pto", "overlap");
  assert_refused ("blank.png blank2.png -o none.png", "nothing");
  assert_refused ("left.png right.png -o none.mp4", "stills give a still");
}

static void
write_true_rig (const char *path, const char *panorama)
{
  run ("printf '%%s\\n' 'p %s' 'i w480 h270 f0 v70 y-20 p0 r0 n\"l\"' 'i w480 h270 f0 v70 y20 p0 "
       "r0 n\"r\"' > %s",
      panorama, path);
}

static gboolean
is_opaque (const char *path)
{
  g_auto (Grey) alpha = read_grey (path, "alphaextract");
  return memchr (alpha.pixels, 0, alpha.size) == NULL;
}

static void
test_crops_count_in_the_aimed_picture (void)
{
  write_true_rig ("true.pto", "f2 w600 h300 v150 S100,500,90,230");
  const char *job =
      "clstitch left.png right.png --rig true.pto --set exposure=false --set seam=straight";
  const char *aim = "--projection cylindrical --fov 80 --yaw 5 --roll 2";
  run ("%s %s -o aimed.png; %s %s --crop 31,20,301,90 -o part.png", job, aim, job, aim);
  g_assert_cmpfloat (mean_difference ("part.png", "null", "aimed.png", "crop=301:90:31:20"), <, 1);

  /* The cameras span 110 degrees, at 4 pixels a degree. */
  run ("%s --crop inner -o inner.png; %s --crop outer -o outer.png", job, job);
  g_assert_cmpfloat_with_epsilon (side ("outer.png", "width"), 440, 8);
  g_assert_cmpint (side ("outer.png", "height"), >, side ("inner.png", "height"));
  g_assert_true (is_opaque ("inner.png"));
  g_assert_false (is_opaque ("outer.png"));
}

static void
test_only_a_full_sphere_is_marked_as_one (void)
{
  const char *show = "ffprobe -v error -show_streams";
  write_true_rig ("sphere.pto", "f2 w256 h128 v360");
  make_counter ("c.mp4", "30", 0, 3, "-f lavfi -i sine=d=0.1");
  run ("for o in s.mp4 s.mov s.jpg s.png; do clstitch c.mp4 c.mp4 --rig sphere.pto -o $o;"
       "" FFMPEG " -err_detect crccheck+explode -xerror -i $o -f null -; done");
  assert_contains (run ("%s s.mp4", show)->out, "projection=equirectangular");
  assert_contains (run ("%s s.mov", show)->out, "projection=equirectangular");
  run ("grep -q GSpherical:Stitched s.mp4; for o in s.jpg s.png; do grep -q "
       "'FullPanoWidthPixels=\"256\"' $o; done");

  run ("clstitch c.mp4 c.mp4 --rig sphere.pto --size 256x64 --preview -o band.mp4");
  g_assert_null (strstr (run ("%s band.mp4", show)->out, "equirectangular"));
  g_assert_cmpstr (probe ("band.mp4", "v", "nb_read_packets"), ==, "1");
}

/* The right camera darkens just before the second part, whose gains are then still on their way. */
static void
test_parts_meet_without_a_jump (void)
{
  const char *scene = FFMPEG " -f lavfi -i color=s=64x48:r=20:d=3 -f lavfi -i sine=d=3:r=48000 -vf";
  run ("%s geq=140:128:128 '{1} steady.mp4'; %s 'geq=140-40*gte(T\\,0.99):128:128' dims.mp4", scene,
      scene);
  run ("cameras=('{1} steady.mp4' dims.mp4 --offset 1=0);"
       "clstitch \"${cameras[@]}\" --rig pair.pto --size 480x160 -o one.mov;"
       "PARALLEL_HOME=$PWD \"$G_TEST_SRCDIR/../../tools/stitch-in-parts\" 1 parts.mp4 pair.pto "
       "\"${cameras[@]}\" -- --size 480x160");
  const char *left_part = "crop=64:64:40:40,scale=1:1:flags=area";
  g_auto (Grey) one = read_grey ("one.mov", left_part);
  g_auto (Grey) parts = read_grey ("parts.mp4", left_part);
  g_assert_cmpuint (parts.size, ==, 60);
  g_assert_cmpint (one.pixels[20] - one.pixels[59], >, 5);
  for (gsize i = 0; i < parts.size; i++)
    g_assert_cmpint (ABS (parts.pixels[i] - one.pixels[i]), <=, 2);
  g_assert_cmpstr (probe ("parts.mp4", "a", "duration"), ==, "3.000000");
}

static void
test_parts_are_kept_if_they_cannot_be_joined (void)
{
  make_counter ("brief.mp4", "30", 0, 3, "");
  const Result *result =
      attempt ("PARALLEL_HOME=$PWD \"$G_TEST_SRCDIR/../../tools/stitch-in-parts\" 1 parts.unknown "
               "pair.pto brief.mp4 brief.mp4");
  g_assert_cmpint (result->status, !=, 0);
  assert_contains (result->err, "The finished parts are in");
  g_assert_cmpstr (probe ("clstitch-*.unfinished/0.mov", "v", "nb_read_packets"), ==, "3");
}

int
main (int argc, char **argv)
{
  scratch_init (&argc, &argv);
  make_world ();
  ADD (two_recordings_become_a_panorama);
  ADD (wide_pixels_are_calibrated_as_they_are_shown);
  ADD (pictures_that_do_not_fit_give_no_rig);
  ADD (crops_count_in_the_aimed_picture);
  ADD (only_a_full_sphere_is_marked_as_one);
  ADD (parts_meet_without_a_jump);
  ADD (parts_are_kept_if_they_cannot_be_joined);
  return scratch_run_tests ();
}
