/* What the command writes, and what it leaves alone. */
#include "support.h"

#include <string.h>

#define PAIR "a.mp4 b.mp4 --rig pair.pto --offset 1=0 "

static gboolean
skip_without_x265 (void)
{
  gboolean absent = attempt ("gst-inspect-1.0 --exists x265enc")->status == 1;
  if (absent)
    g_test_skip ("the cases for H.265 need x265enc");
  return absent;
}

static void
test_defaults_keep_the_depth_and_play (void)
{
  run ("clstitch " PAIR "-o plain.mp4");
  g_assert_cmpstr (probe ("plain.mp4", "v", "codec_name,width,height,pix_fmt,nb_read_packets"), ==,
      "h264,96,32,yuv420p,6");
  g_assert_cmpstr (probe ("plain.mp4", "a", "index"), ==, "");
  if (skip_without_x265 ())
    return;

  make_counter (
      "deep.mov", "30", 0, 3, "-pix_fmt yuv420p10le -c:v libx265 -x265-params log-level=none");
  run ("clstitch deep.mov deep.mov --rig pair.pto --size 192x64 -o deep.mp4");
  g_assert_cmpstr (probe ("deep.mp4", "v", "codec_name,codec_tag_string,width,pix_fmt"), ==,
      "hevc,hvc1,192,yuv420p10le");
}

static void
test_unusual_recordings_keep_what_they_have (void)
{
  const char *rows[][3] = {
      {"-pix_fmt yuvj420p", "mp4", "yuvj420p,pc"},
      {"-pix_fmt yuvj420p -colorspace bt709 -color_trc bt709 -color_primaries bt709", "mp4",
          "yuvj420p,pc"},
      {"-flags +ildct+ilme", "webm", "yuv420p,tv"},
      {"-f lavfi -i sine=d=0.2 -ac 4 -c:a pcm_s24le -c:v prores", "mp4", "yuv420p10le,tv"},
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autofree char *output = g_strconcat ("unusual.", rows[i][1], NULL);
    make_counter ("unusual.mov", "30", 0, 4, rows[i][0]);
    run ("clstitch unusual.mov unusual.mov --rig pair.pto -fo %s", output);
    g_assert_cmpstr (probe (output, "v", "pix_fmt,color_range"), ==, rows[i][2]);
  }
  run ("clstitch " PAIR "--codec vp9 -o vp9.mp4");
  g_assert_cmpstr (probe ("vp9.mp4", "v", "codec_name,nb_read_packets"), ==, "vp9,6");
}

static void
test_size_and_codec_follow_what_players_take (void)
{
  const char *rows[][3] = {
      {"w4097 h1001", "", "width=4096,height=1000 "},

      {"w7000 h2000", "--codec h264", "width=4096,height=1170 "},

      {"w7000 h2000", "--codec x264enc --bitrate 1.5M", " bitrate=1500 "},
      {"w7000 h2000", "", "265enc "},
      {"w12000 h6000", "", "width=8192,height=4096 "},
  };
  const guint first_h265 = 3;
  for (guint i = 0; i < G_N_ELEMENTS (rows) && !(i == first_h265 && skip_without_x265 ()); i++)
    assert_contains (run ("sed '1s/w96 h32/%s/' pair.pto > wide.pto;"
                          "clstitch " PAIR "--rig wide.pto %s -o wide.mp4 --print-pipeline",
                         rows[i][0], rows[i][1])
                         ->out,
        rows[i][2]);
}

static void
test_nothing_is_overwritten_unasked (void)
{
  run ("echo mine > taken.mp4; ln -s a.mp4 link.mp4; mkdir camera; cp a.mp4 camera");
  assert_refused (PAIR "-o taken.mp4", "--force");
  assert_refused (PAIR "-o ./a.mp4 --force", "one of the inputs");
  assert_refused (PAIR "-o link.mp4 --force", "one of the inputs");
  assert_refused ("camera b.mp4 -o camera/new.mp4", "would become a chapter");
  run ("clstitch " PAIR "-o taken.mp4 --force");
  g_assert_cmpstr (probe ("taken.mp4", "v", "nb_read_packets"), ==, "6");
}

static void
test_bad_input_gets_a_message_and_leaves_nothing (void)
{
  const char *rows[][2] = {
      {"", "no camera"},
      {"a.mp4 b.mp4", "no output"},
      {"a.mp4 gone.mp4 -o o.mp4", "gone.mp4: No such file"},
      {"a.mp4 notes.txt -o o.mp4", "cannot read notes.txt"},
      {"a.mp4 b.mp4 pair.pto -o o.mp4", "Put --rig before it"},
      {"a.mp4 b.mp4 -o o.pto", "clstitch calibrate"},
      {"-q sync a.mp4 b.mp4", "sync has to come first"},
      {"a.mp4 --rig pair.pto -o o.mp4", "takes 2 inputs"},
      {PAIR "-o o.avi", ".mp4"},
      {PAIR "-o gone/o.mp4", "cannot write gone/o.mp4"},
      {PAIR "-o o.webm --codec h264", "vp9 av1"},
      {PAIR "-o o.mp4 --size 101x100", "even"},
      {PAIR "-o o.mp4 --size 99999x100", "--size 99999x100"},
      {PAIR "-o o.mp4 --crop 90,0,16,16", "96x32"},
      {PAIR "-o o.mp4 --offset 2=1", "0 to 1"},
      {PAIR "-o o.mp4 --start nan", "--start nan"},
      {PAIR "-o o.mp4 --bitrate 20", "40M"},
      {PAIR "-o o.mp4 --projection rectilinear --fov 200", "200 degrees"},
      {PAIR "-o o.mp4 --set 'seam=straight ! fakesink'", "cannot be that"},
      {PAIR "-o o.mp4 --device no-such-device", "no-such-device"},
  };
  run ("cp pair.pto notes.txt");
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    assert_refused (rows[i][0], rows[i][1]);
}

static void
test_a_write_that_fails_keeps_the_old_file (void)
{
  /* The limit is set once the driver has written its own files. */
  run ("mkdir full; echo old > full/o.mkv");
  const Result *result =
      attempt ("clstitch long.mp4 long.mp4 " EXACT " -o full/o.mkv -f & "
               "until [ -s full/*.unfinished ] || ! kill -0 $!; do sleep 0.02; done;"
               "prlimit --pid $! --fsize=1000; wait $!");
  g_assert_cmpint (result->status, ==, 1);
  assert_contains (result->err, "cannot write full/o.mkv");
  g_assert_cmpstr (run ("ls -A full; cat full/o.mkv")->out, ==, "o.mkv\nold\n");
}

static void
test_ctrl_c_leaves_a_playable_file (void)
{
  const Result *result = attempt (
      "mkdir stop; clstitch long.mp4 long.mp4 --rig pair.pto --offset 1=0 -o stop/o.mp4 2> log & "
      "until grep -qs left log || ! kill -0 $!; do sleep 0.02; done;"
      "kill -INT $!; wait $!");
  g_assert_cmpint (result->status, ==, 130);
  g_assert_true (
      g_regex_match_simple ("\\d+%.* fps.* \\d+:\\d\\d left", run ("cat log")->out, 0, 0));
  g_assert_cmpstr (
      run ("ls -A stop;" FFMPEG " -xerror -i stop/o.mp4 -f null -")->out, ==, "o.mp4\n");
  double video = g_ascii_strtod (probe ("stop/o.mp4", "v", "duration"), NULL);
  g_assert_true (video > 0 && video < 600);
  g_assert_cmpfloat_with_epsilon (
      g_ascii_strtod (probe ("stop/o.mp4", "a", "duration"), NULL), video, 0.15);
}

static void
test_the_printed_pipeline_gives_the_same_with_any_names (void)
{
  g_setenv ("LEFT", "-l e'f\"t ! $(x) `y` \\\" \xc3\xa9.mp4", TRUE);
  g_setenv ("RIGHT", "ri\ng,h=t;%d (1)\\ .mp4", TRUE);
  run ("unset GST_PLUGIN_PATH; export GST_REGISTRY=\"${GST_REGISTRY-$PWD/}.bare\";"
       "mkdir names; cd names; cp ../a.mp4 \"./$LEFT\"; cp ../b.mp4 \"$RIGHT\";"
       "cp ../pair.pto \"./$LEFT.pto\";"
       "job=(clstitch \"$LEFT\" \"$RIGHT\" --rig \"$LEFT.pto\" --offset 1=0.04 --start 0.04 --yaw "
       "2.5);"
       "\"${job[@]}\" --crop 4,2,80,24 -o \"$LEFT.mkv\";"
       "\"${job[@]}\" --crop 4,2,80,24 -o \"$LEFT$RIGHT.mkv\" --print-pipeline > ../line;"
       "(cd /; sh \"$OLDPWD/../line\");"
       "mv \"./$LEFT.mkv\" ../ran.mkv; mv \"./$LEFT$RIGHT.mkv\" ../printed.mkv");
  g_assert_cmpstr (probe ("ran.mkv", "v", "width,height,nb_read_packets"), ==, "80,24,4");
  run ("cmp <(" FFMPEG " -i ran.mkv -f framemd5 -) <(" FFMPEG " -i printed.mkv -f framemd5 -)");

  run ("cp a.mp4 $'caf\\xe9.mp4'; clstitch $'caf\\xe9.mp4' b.mp4 --rig pair.pto -o $'\\xe9.mp4'");
}

static void
test_help_manual_and_docs_name_every_option (void)
{
  run ("for option in $(clstitch --help | grep -o -- '--[a-z-]*'); do"
       "  grep -q -- $option \"$G_TEST_SRCDIR/../../docs/command.md\";"
       "  tr -d '\\\\' < \"$G_TEST_SRCDIR/../../docs/clstitch.1\" | grep -c -- $option;"
       "done");
  assert_contains (run ("clstitch help")->out, "--print-pipeline");
  assert_contains (run ("clstitch devices")->out, "the default");
  assert_contains (run ("clstitch --version")->out, CLS_VERSION);
}

int
main (int argc, char **argv)
{
  scratch_init (&argc, &argv);
  make_counter ("a.mp4", "30", 0, 6, "");
  make_counter ("b.mp4", "30", 100, 6, "");
  make_counter ("short.mp4", "30", 0, 30, "-f lavfi -i sine=d=1:r=8000");
  run (FFMPEG " -stream_loop 600 -i short.mp4 -c copy long.mp4");
  ADD (defaults_keep_the_depth_and_play);
  ADD (unusual_recordings_keep_what_they_have);
  ADD (size_and_codec_follow_what_players_take);
  ADD (nothing_is_overwritten_unasked);
  ADD (bad_input_gets_a_message_and_leaves_nothing);
  ADD (a_write_that_fails_keeps_the_old_file);
  ADD (ctrl_c_leaves_a_playable_file);
  ADD (the_printed_pipeline_gives_the_same_with_any_names);
  ADD (help_manual_and_docs_name_every_option);
  return scratch_run_tests ();
}
