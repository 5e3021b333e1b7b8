/* Sound as cameras and recorders write it. */
#include "media/sound.h"
#include "support.h"

#include <math.h>
#include <string.h>

#define RATE 48000
#define LEVEL 0.4
#define PITCH(input) (500.0 + 300 * (input))

/* Input N hears a tone of its own, in the second half of one second. */
static void
record (const char *path, guint rate, guint inputs, const char *options)
{
  g_autoptr (GString) tones = g_string_new (NULL);
  for (guint i = 0; i < inputs; i++)
    g_string_append_printf (
        tones, "%sgte(t\\,0.5)*2/5*sin(2*PI*%d*t)", i ? "|" : "", (int) PITCH (i));
  run (FFMPEG " -f lavfi -i color=s=16x16:r=25:d=1 -f lavfi -i 'aevalsrc=%s:s=%u:d=1' -c:v "
              "mpeg2video %s %s",
      tones->str, rate, options, path);
}

/* The amplitude of @input's tone, in a fifth of a second of one channel. */
static double
level_of (const float *samples, guint channels, guint input)
{
  const guint n = RATE / 5;
  double sine = 0, cosine = 0;
  for (gsize i = 0; i < n; i++) {
    sine += samples[i * channels] * sin (2 * G_PI * PITCH (input) * (double) i / RATE);
    cosine += samples[i * channels] * cos (2 * G_PI * PITCH (input) * (double) i / RATE);
  }
  return 2 * hypot (sine, cosine) / n;
}

/* @samples are from 0.25 to 0.75 s. The inputs go to the channels in turn, and share them. */
static void
assert_tones (const float *samples, gsize channels, guint inputs)
{
  for (guint input = 0; input < inputs; input++)
    for (gsize channel = 0; channel < channels; channel++) {
      double expected = input % channels == channel ? LEVEL * (double) channels / inputs : 0;
      g_assert_cmpfloat (level_of (samples + channel, channels, input), <, 0.01);
      g_assert_cmpfloat_with_epsilon (
          level_of (samples + RATE * 3 / 10 * channels + channel, channels, input), expected, 0.02);
    }
}

static void
assert_heard (const char *path, guint inputs, guint channels)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClsRecording) recording = cls_recording_open (path, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (cls_sound_usual_channels (&recording->info.sound), ==, channels);

  const ClsSoundParams params = {.rate = RATE, .channels = channels, .tolerance = GST_MSECOND};
  g_autoptr (ClsSound) sound = cls_sound_new (recording, &params, GST_SECOND / 4);
  g_autofree float *samples = g_new (float, (gsize) channels *RATE / 2);
  cls_sound_read (sound, samples, RATE / 2, &error);
  g_assert_no_error (error);
  assert_tones (samples, channels, inputs);
}

static void
test_each_input_is_heard_in_its_channel_and_on_time (void)
{
  const struct {
    const char *path, *options;
    guint rate, inputs, channels;
  } rows[] = {
      {"a.mov", "-c:a pcm_s24le", 192000, 2, 2},
      {"a.mov", "-c:a pcm_s16be", 96000, 1, 1},
      {"a.mov", "-c:a pcm_f32le", 96000, 2, 2},
      {"a.mov", "-c:a pcm_f32le", 48000, 2, 2},
      {"a.mov", "-c:a pcm_f64le", 48000, 1, 1},
      {"a.mov", "-c:a pcm_s32le", 44100, 2, 2},
      {"a.mov", "-c:a pcm_s32be", 48000, 2, 2},
      {"a.mov", "-c:a pcm_s24le", 48000, 6, 6},
      {"a.m2ts", "-c:a pcm_bluray -sample_fmt s32", 48000, 2, 2},
      {"a.m2ts", "-c:a pcm_bluray -sample_fmt s32", 96000, 6, 6},
      {"a.m2ts", "-c:a pcm_bluray -sample_fmt s16", 48000, 1, 1},
      {"a.avi", "-c:a adpcm_ima_wav", 22050, 1, 1},
      {"a.avi", "-c:a adpcm_ms", 44100, 1, 1},
      {"a.avi", "-c:a adpcm_ms", 44100, 2, 2},
      {"a.mxf",
          "-map 0 -map [a] -map [b] -map [c] -map [d] -filter_complex channelsplit=4.0[a][b][c][d] "
          "-c:a pcm_s24le",
          48000, 4, 2},
      {"a.mov", "-filter_complex channelsplit -c:a pcm_s16le", 48000, 2, 2},
  };
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    record (rows[i].path, rows[i].rate, rows[i].inputs, rows[i].options);
    assert_heard (rows[i].path, rows[i].inputs, rows[i].channels);
  }
}

/* Writes @size bytes of @text at @offset from the start of the last box of @type. */
static void
patch (const char *path, const char *type, gsize offset, const char *text, gsize size)
{
  g_autofree char *data = NULL;
  gsize length;
  g_assert_true (g_file_get_contents (path, &data, &length, NULL));
  char *box = data + length - 8;
  while (memcmp (box + 4, type, 4) != 0)
    box--;
  memcpy (box + offset, text, size);
  g_assert_true (g_file_set_contents (path, data, (gssize) length, NULL));
}

static void
test_inputs_without_places_go_left_and_right (void)
{
  record ("four.mov", 48000, 4, "-c:a pcm_s24le");
  patch ("four.mov", "chan", 4, "free", 4);
  assert_heard ("four.mov", 4, 2);
}

/* FFmpeg 5 does not write ISO's description, so QuickTime's is turned into it. */
static void
test_iso_pcm_is_read (void)
{
  record ("iso.mov", 48000, 2, "-c:a pcm_s24be");
  patch ("iso.mov", "stsd", 16 + 16, "\0\0", 2);
  patch ("iso.mov", "stsd", 16 + 36,
      "\0\0\0\x0epcmC\0\0\0\0\0\x18\0\0\0\x40"
      "free",
      22);
  patch ("iso.mov", "stsd", 16 + 4, "ipcm", 4);
  assert_heard ("iso.mov", 2, 2);
}

static void
test_left_and_right_stay_apart_in_the_panorama (void)
{
  g_autofree float *samples = NULL;
  record ("pair.mov", 192000, 2, "-c:a pcm_s24le");
  run ("clstitch pair.mov pair.mov --rig pair.pto --offset 1=0 -o pair.mp4;" FFMPEG
       " -i pair.mp4 -ss 0.25 -t 0.5 -f f32le pair.raw");
  g_assert_true (g_file_get_contents ("pair.raw", (char **) &samples, NULL, NULL));
  assert_tones (samples, 2, 2);
}

static void
test_what_is_left_out_is_said (void)
{
  const char *job = "clstitch said.mov said.mov --rig pair.pto --offset 1=0 --print-pipeline -o";
  record ("said.mov", 48000, 6, "-map 0 -map 1 -map 1 -c:a pcm_s16le");
  const Result *result = run ("%s o.mov", job);
  assert_contains (result->err, "6 channels of said.mov are mixed to stereo");
  assert_contains (result->err, "1 of the 2 sound tracks of said.mov is left out");

  record ("said.mov", 48000, 2, "-c:a pcm_s16le");
  patch ("said.mov", "sowt", 4, "what", 4);
  assert_contains (run ("%s o.mp4", job)->err, "the sound of said.mov is left out");
}

static void
test_a_dvds_deep_pcm_draws_a_warning (void)
{
  record ("16.vob", 48000, 2, "-c:a pcm_dvd -sample_fmt s16");
  g_assert_null (strstr (run ("clstitch sync 16.vob")->err, "distorted"));
  record ("24.vob", 48000, 2, "-c:a pcm_dvd -sample_fmt s32");
  assert_contains (run ("clstitch sync 24.vob")->err, "24.vob will be distorted");
}

int
main (int argc, char **argv)
{
  scratch_init (&argc, &argv);
  gst_init (NULL, NULL);
  ADD (each_input_is_heard_in_its_channel_and_on_time);
  ADD (inputs_without_places_go_left_and_right);
  ADD (iso_pcm_is_read);
  ADD (left_and_right_stay_apart_in_the_panorama);
  ADD (what_is_left_out_is_said);
  ADD (a_dvds_deep_pcm_draws_a_warning);
  return scratch_run_tests ();
}
