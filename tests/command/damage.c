/* Damage in the middle of a file is told with its time, and what follows stays in step. */
#include "media/frames.h"
#include "support.h"

#include <gst/video/video.h>
#include <string.h>

#define FPS 30
#define N_FRAMES 150
#define KEY_INTERVAL 15
#define NO_INDEX " -f avi - | cat >"
#define B_FRAMES "-bf 2 -g 15 -q:v 1 -qmin 1 -an"

/* In an MPEG stream, a packet that shares a block with the one before it has no place. */
static gsize
place_of (char **places)
{
  while (g_str_equal (*places, "N/A"))
    places++;
  return g_ascii_strtoull (*places, NULL, 10);
}

/* Overwrites the packets from number @first on, but for @spared bytes at each end of the stretch.
 */
static void
spoil (const char *path, guint first, guint n, gsize spared, int byte)
{
  g_auto (GStrv) places = g_strsplit (
      run ("ffprobe -v error -select_streams v -show_entries packet=pos -of default=nw=1:nk=1 %s",
          path)
          ->out,
      "\n", -1);
  gsize from = place_of (places + first) + spared, to = place_of (places + first + n) - spared;
  g_autofree char *data = NULL;
  gsize size;
  g_assert_true (g_file_get_contents (path, &data, &size, NULL) && from < to);
  memset (data + from, byte, to - from);
  g_assert_true (g_file_set_contents (path, data, (gssize) size, NULL));
}

static int
count_in (GstSample *sample)
{
  GstVideoInfo info;
  GstVideoFrame frame;
  g_assert_true (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  g_assert_true (gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ));
  int count = GST_VIDEO_FRAME_COMP_DATA (&frame, 0)[(gsize) 40 * frame.info.stride[0]] - COUNT_ZERO;
  gst_video_frame_unmap (&frame);
  return count;
}

/* All frames from @start on but those from @first to @end are right. Returns what the user is told.
 */
static char *
read_around (const char *path, int start, int first, int end)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClsRecording) recording = cls_recording_open (path, &error);
  g_assert_no_error (error);
  g_assert_cmpint (recording->length, ==, N_FRAMES * GST_SECOND / FPS);

  g_autoptr (ClsLosses) losses =
      cls_losses_new (recording, CLS_READ_PICTURES, start * GST_SECOND / FPS);
  g_autoptr (ClsFrames) frames = cls_frames_new (recording, losses);
  for (int i = start; i < N_FRAMES; i++) {
    GstSample *sample = cls_frames_at (frames, (gint64) i * GST_SECOND / FPS, &error);
    g_assert_no_error (error);
    if (i < first || i >= end)
      g_assert_cmpint (count_in (sample), ==, i);
  }
  char *told = cls_losses_take (losses, recording->length, TRUE);
  g_assert_null (cls_losses_take (losses, recording->length, TRUE));

  return told;
}

static void
test_a_second_is_lost (void)
{
  const struct {
    const char *path, *options;
    int byte;
  } rows[] = {
      {"a.mp4", "-c copy", 0},
      {"a.mov", "-c copy", 0xa5},
      {"a.mkv", "-c copy -cluster_time_limit 400", 0},
      {"a.mkv", "-c copy -cluster_time_limit 400", 0xa5},
      {"a.mts", "-c copy", 0},
      {"a.avi", "-c:v mjpeg -q:v 1 -pix_fmt yuv420p -strict unofficial -an", 0},
      {"a.avi", "-c:v mpeg4 " B_FRAMES, 0},
      {"a.mpg", "-c:v mpeg2video " B_FRAMES, 0},
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    run (FFMPEG " -i whole.mp4 %s %s", rows[i].options, rows[i].path);
    g_assert_null (read_around (rows[i].path, 0, 0, 0));
    spoil (rows[i].path, 62, 25, 0, rows[i].byte);
    g_autofree char *told = read_around (rows[i].path, 0, 60, 90 + KEY_INTERVAL);
    g_assert_nonnull (told);
    assert_contains (told, rows[i].path);
    g_assert_true (g_regex_match_simple ("from 0:02.[01] to 0:0(2.9|3.[0-5])", told, 0, 0));
    g_assert_null (read_around (rows[i].path, 120, 0, 0));
  }
}

/* Demuxers give such files timestamps that are missing, repeated or in the order of decoding. */
static void
test_healthy_files_give_each_frame_once_and_no_warning (void)
{
  const struct {
    const char *path, *options;
  } rows[] = {
      {"b.avi", "-c:v mpeg4 " B_FRAMES},
      {"b.avi", "-c:v libxvid -vf tpad=stop=9:stop_mode=clone -frames 152 " B_FRAMES},
      {"b.avi", "-qp 1 -g 15 -c:v libx264 -x264-params open-gop=1:b-adapt=0 -an"},
      {"b.avi", "-c:v mpeg4 " B_FRAMES NO_INDEX},
      {"b.avi", "-qp 1 -g 15 -c:v libx264 -an" NO_INDEX},
      {"b.asf", "-c:v mpeg4 " B_FRAMES},
      {"b.mpg", "-c:v mpeg2video " B_FRAMES},
      {"b.vob", "-c:v mpeg2video -vf crop=64:32:0:16,scale=64:48 " B_FRAMES},
      {"b.mxf", "-c:v mpeg2video " B_FRAMES},
      {"b.mp4", "-c copy -use_editlist 0"},
      {"b.mov", "-c:v dnxhd -profile:v dnxhr_lb -vf pad=256:120 -pix_fmt yuv422p -an"},
      {"b.y4m", ""},
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    run (FFMPEG " -i whole.mp4 %s %s", rows[i].options, rows[i].path);
    for (int start = 0; start < N_FRAMES; start += 68)
      g_assert_null (read_around (rows[i].path, start, 0, 0));
  }
}

static void
test_a_hole_in_one_frame_is_told (void)
{
  for (int byte = 0; byte <= 0xff; byte += 0xff) {
    run (FFMPEG " -i whole.mp4 -c copy -an hole.mp4");
    spoil ("hole.mp4", 60, 1, 100, byte);
    g_autofree char *told = read_around ("hole.mp4", 0, 60, 60 + KEY_INTERVAL);
    g_assert_nonnull (told);
    assert_contains (told, "from 0:02.0 to 0:02.1");
  }
}

static void
test_wrong_bytes_in_one_frame_are_blamed_on_their_camera (void)
{
  run (FFMPEG " -i whole.mp4 -c copy -an wrong.mp4");
  spoil ("wrong.mp4", 90, 1, 100, 0xa5);
  const Result *result = run ("clstitch whole.mp4 wrong.mp4 " EXACT " --offset 1=1 -qo wrong.mkv");
  g_assert_true (g_regex_match_simple (
      "^clstitch: warning: wrong.mp4 has damaged .* from 0:0(2\\.\\d|3\\.0) to 0:03\\.[^\\n]*\\n$",
      result->err, 0, 0));
}

/* As a copy leaves it that took the file's room first, and was then stopped. */
static void
test_a_chapter_that_ends_in_zeros_keeps_its_length (void)
{
  run ("mkdir camera;" FFMPEG
       " -i whole.mp4 -c copy -f segment -segment_frames 90 -reset_timestamps 1 camera/%%d.mp4");
  spoil ("camera/0.mp4", 30, 59, 0, 0);
  const Result *result = run ("clstitch camera whole.mp4 " EXACT " --offset 1=0 -qo joined.mkv");
  assert_contains (result->err, "camera/0.mp4 has damaged or missing frames from 0:00.9 to 0:03.0");
  assert_contains (result->err, "camera/0.mp4 has no sound that can be read from 0:0");
  g_autofree char *counts = read_counts ("joined.mkv");
  assert_contains (counts, " 27:27 28:28 ");
  assert_contains (counts, " 90:90 91:91 ");
  g_assert_true (g_str_has_suffix (counts, " 149:149 "));
}

int
main (int argc, char **argv)
{
  scratch_init (&argc, &argv);
  gst_init (NULL, NULL);
  /* The noise along the top makes the packets long enough to be spoilt inside. Each thread of the
   * filter and of the encoder would make other ones. */
  run (FFMPEG " -cpucount 1 -f lavfi -i "
              "\"color=s=64x48:r=%d,geq='%d+N+lt(Y,10)*60*random(0)':128:128,trim=end_frame=%d\" "
              "-f lavfi -i sine=d=5:r=48000 -aac_coder fast -c:v libx264 -qp 1 -g %d -sc_threshold "
              "0 -threads 1 whole.mp4",
      FPS, COUNT_ZERO, N_FRAMES, KEY_INTERVAL);
  ADD (a_second_is_lost);
  ADD (healthy_files_give_each_frame_once_and_no_warning);
  ADD (a_hole_in_one_frame_is_told);
  ADD (wrong_bytes_in_one_frame_are_blamed_on_their_camera);
  ADD (a_chapter_that_ends_in_zeros_keeps_its_length);
  return scratch_run_tests ();
}
