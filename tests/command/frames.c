/* Which frame of each camera goes into each frame of the panorama, and which sound with it. */
#include "support.h"

#include <math.h>

#define H264 "-c:v libx264 -qp 1 -g 12 -bf 2"
#define H265 "-c:v libx265 -x265-params lossless=1:keyint=12:log-level=none"

static void
test_start_and_duration_cut_on_exact_frames (void)
{
  make_counter ("a.mp4", "30000/1001", 0, 150, H264);
  make_counter ("b.mkv", "30000/1001", 0, 150, H265 " -output_ts_offset 1000");
  g_assert_cmpstr (
      run ("clstitch a.mp4 b.mkv " EXACT " --offset 1=0.334 -qo all.mkv")->err, ==, "");
  assert_counts ("all.mkv", 10, 0, 140);
  run ("clstitch a.mp4 b.mkv " EXACT " --offset 1=-0.1 --start 0:03.1 --duration 0.5 -o part.mkv");
  assert_counts ("part.mkv", 93, 96, 15);
  assert_refused ("a.mp4 b.mkv " EXACT " --start 6 -o late.mkv", "5.005 seconds in common");
}

static void
test_first_timestamps_and_edit_lists_do_not_count (void)
{
  make_counter ("whole.mov", "25", 0, 150, H264);
  run (FFMPEG " -ss 0.2 -i whole.mov -c copy trimmed.mov");
  make_counter ("late.mp4", "25", 0, 150, H264 " -output_ts_offset 7");
  make_counter ("camcorder.mts", "25", 0, 150, H264);
  run ("clstitch trimmed.mov late.mp4 " EXACT " -o edits.mkv");
  assert_counts ("edits.mkv", 5, 0, 145);
  run ("clstitch camcorder.mts trimmed.mov " EXACT " --start 5 -o edits.mkv -f");
  assert_counts ("edits.mkv", 125, 130, 20);
}

static void
test_other_and_variable_rates_are_paired_by_time (void)
{
  make_counter (
      "gaps.mp4", "30", 0, 12, "-vf 'select=not(between(n\\,4\\,6))' -fps_mode vfr " H264);
  make_counter ("fast.mkv", "60", 0, 24, "-s 128x96 " H264);
  run ("clstitch gaps.mp4 fast.mkv " EXACT " -o rates.mkv");
  g_autofree char *counts = read_counts ("rates.mkv");
  g_assert_cmpstr (counts, ==, "0:0 1:2 2:4 3:6 3:8 3:10 3:12 7:14 8:16 9:18 10:20 11:22 ");
  g_assert_cmpstr (probe ("rates.mkv", "v", "r_frame_rate"), ==, "30/1");

  make_counter ("dropped.mp4", "30000/1001", 0, 150, "-vf 'select=n-99' -fps_mode vfr " H264);
  assert_contains (run ("clstitch sync dropped.mp4")->err, " 29.97 fps");

  make_counter (
      "dawn.mp4", "30", 0, 200, "-vf 'select=gt(n\\,100)+mod(n\\,2)' -fps_mode vfr " H264);
  assert_contains (run ("clstitch sync dawn.mp4")->err, " 30 fps");
}

/* As a phone writes it: B-frames, no edit list, and times that are a little uneven. */
static void
test_a_phone_keeps_its_rate_and_last_frames (void)
{
  make_counter ("phone.mp4", "30", 0, 200,
      "-vf 'settb=1/90000,setpts=3000*N+500*between(N\\,40\\,90)' -fps_mode passthrough "
      "-enc_time_base 1/90000 -use_editlist 0 " H264);
  run ("clstitch phone.mp4 phone.mp4 " EXACT " --offset 1=0 -o phone.mkv");
  assert_counts ("phone.mkv", 0, 0, 200);
  g_assert_cmpstr (probe ("phone.mkv", "v", "r_frame_rate"), ==, "30/1");
}

/* Each chapter's sound lasts longer than its frames, as AAC's does. */
static void
test_ten_joins_lose_no_frame (void)
{
  make_sound ("left.raw", &(Microphone){1, 0, 6.7, .gain = 0.5, .noise = 0.2});
  make_sound ("right.raw", &(Microphone){1, 1.2012, 5, .gain = 0.1, .noise = 0.5});
  make_counter ("left.mkv", "30000/1001", 0, 198, "-c:v ffv1");
  g_autoptr (GString) chapters = g_string_new (NULL);
  for (int i = 0; i < 11; i++)
    g_string_append_printf (chapters,
        " -vf trim=start_frame=%d:end_frame=%d,setpts=PTS-STARTPTS " H264
        " -af atrim=%.4f:%.4f,asetpts=N/SR/TB -ar 48000 -aac_coder fast left/GX%02d0042.MP4",
        18 * i, 18 * i + 18, 0.6006 * i, 0.6006 * (i + 1) + 0.018, i + 1);
  run ("mkdir left; touch left/{GX010042.THM,GL010042.LRV,.DS_Store,._GX010042.MP4};" FFMPEG
       " -i left.mkv " RAW_SOUND " left.raw %s",
      chapters->str);
  make_counter ("right.mp4", "30000/1001", 0, 145, RAW_SOUND " right.raw " H264);

  run ("clstitch left/ right.mp4 " EXACT " -o joined.mkv");
  assert_counts ("joined.mkv", 36, 0, 145);
  run ("clstitch left left " EXACT " --offset 1=0 --start 5.9 -o end.mkv");
  assert_counts ("end.mkv", 177, 177, 21);
}

/* The second at which the loudest sample of a file's sound is. */
static double
find_click (const char *path)
{
  g_autofree float *samples = NULL;
  gsize size, loudest = 0;
  run (FFMPEG " -copyts -i %s -af aresample=48000:first_pts=0:min_hard_comp=0.001:async=1 -ac 1 -f "
              "f32le click.raw",
      path);
  g_assert_true (g_file_get_contents ("click.raw", (char **) &samples, &size, NULL));
  for (gsize i = 0; i < size / sizeof (float); i++)
    loudest = fabsf (samples[i]) > fabsf (samples[loudest]) ? i : loudest;
  return (double) loudest / 48000;
}

static void
test_the_first_cameras_sound_stays_with_its_frames (void)
{
  make_counter (
      "click.mp4", "30", 0, 90, "-f lavfi -i 'aevalsrc=between(t\\,2\\,2.001):s=48000:d=3' " H264);
  make_counter ("hum.mp4", "30", 0, 90, "-f lavfi -i sine=d=3 -ac 2 " H264);
  const char *outputs[] = {"sound.mp4", "sound.mov", "sound.mkv", "sound.webm"};
  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++) {
    run (
        "clstitch click.mp4 hum.mp4 --rig pair.pto --offset 1=0.5 --start 1.2 --duration 0.6 -o %s",
        outputs[i]);
    double video_start = g_ascii_strtod (probe (outputs[i], "v", "start_time"), NULL);
    g_assert_cmpfloat_with_epsilon (find_click (outputs[i]) - video_start, 0.3, 0.008);
    g_assert_cmpstr (probe (outputs[i], "a", "channels"), ==, "1");
  }
  run ("clstitch hum.mp4 click.mp4 --rig pair.pto --offset 1=0 --duration 0.2 -o stereo.mp4");
  g_assert_cmpstr (probe ("stereo.mp4", "a", "codec_name,sample_rate,channels"), ==, "aac,44100,2");
}

static void
test_a_grey_camera_stays_grey (void)
{
  make_counter ("grey.mkv", "30", 0, 1, "-pix_fmt gray -c:v ffv1");
  g_assert_cmpstr (
      run ("clstitch grey.mkv grey.mkv " EXACT " -o still-grey.mkv;" FFMPEG
           " -i still-grey.mkv -vf crop=2:2:8:16 -pix_fmt yuv420p -f rawvideo - | od -An -tu1")
          ->out,
      ==, "  20  20  20  20 128 128\n");
}

static void
test_a_drifting_camera_loses_a_frame_in_time (void)
{
  make_counter ("drift.mp4", "30", 0, 12, H264);
  run (
      "line=$(clstitch drift.mp4 drift.mp4 " EXACT " --duration 0.2 -o drift.mkv --print-pipeline);"
      "eval \"${line/name=camera1/name=camera1 speed=1.2}\"");
  g_autofree char *counts = read_counts ("drift.mkv");
  g_assert_cmpstr (counts, ==, "0:0 1:1 2:2 3:4 4:5 5:6 ");
}

static void
test_a_cut_off_file_is_named (void)
{
  make_counter ("index-last.mp4", "30", 0, 150, "-c:v mjpeg -pix_fmt yuvj420p");
  make_counter ("index-first.mp4", "30", 0, 150, "-qp 0 -g 1 -movflags faststart");
  run ("for f in index-*.mp4; do head -c $(($(stat -c %%s $f) * 2 / 3)) $f > cut-$f; done");
  assert_refused (
      "cut-index-last.mp4 index-first.mp4 " EXACT " -o cut.mkv", "cannot read cut-index-last.mp4");

  assert_contains (run ("clstitch cut-index-first.mp4 index-first.mp4 " EXACT " -o cut.mkv")->err,
      "cut-index-first.mp4 is cut off");
  int frames = (int) g_ascii_strtoll (probe ("cut.mkv", "v", "nb_read_packets"), NULL, 10);
  g_assert_true (frames > 50 && frames < 100);
  assert_counts ("cut.mkv", 0, 0, frames);

  run ("mkdir broken; cp cut-index-first.mp4 broken/1.mp4; cp index-first.mp4 broken/2.mp4");
  assert_refused ("broken index-first.mp4 " EXACT " -o joined-cut.mkv", "chapters after it");
}

int
main (int argc, char **argv)
{
  scratch_init (&argc, &argv);
  ADD (start_and_duration_cut_on_exact_frames);
  ADD (first_timestamps_and_edit_lists_do_not_count);
  ADD (other_and_variable_rates_are_paired_by_time);
  ADD (a_phone_keeps_its_rate_and_last_frames);
  ADD (ten_joins_lose_no_frame);
  ADD (the_first_cameras_sound_stays_with_its_frames);
  ADD (a_grey_camera_stays_grey);
  ADD (a_drifting_camera_loses_a_frame_in_time);
  ADD (a_cut_off_file_is_named);
  return scratch_run_tests ();
}
