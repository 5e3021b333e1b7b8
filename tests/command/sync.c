/* Matching recordings by their sound. */
#include "support.h"

#include <math.h>
#include <string.h>

#define PCM "-c:a pcm_s16le"
#define AAC "-c:a aac -aac_coder fast -ar 16000"
/* Well under a frame at 60 a second. */
#define CLOSE 0.004

static void
record (const char *path, Microphone microphone, const char *options)
{
  make_sound ("sound.raw", &microphone);
  run (FFMPEG " -f lavfi -i color=s=16x16:r=2:d=%d " RAW_SOUND " sound.raw -preset ultrafast %s %s",
      (int) microphone.seconds, options, path);
}

static double
printed (const Result *result, const char *key)
{
  assert_contains (result->out, key);
  return g_ascii_strtod (strstr (result->out, key) + strlen (key), NULL);
}

static void
assert_not_shifted (const char *cameras, const char *words)
{
  const Result *result = run ("clstitch sync %s", cameras);
  assert_contains (result->err, words);
  assert_contains (result->err, "--offset 1=SECONDS");
  g_assert_cmpfloat (printed (result, "offset 1="), ==, 0);
}

static void
test_either_camera_may_be_five_minutes_late (void)
{
  record ("early.mov", (Microphone){1, 0, 320, .gain = 0.8, .noise = 0.3}, PCM);
  record ("late.mp4", (Microphone){1, 299.7654, 25, .gain = -0.03, .noise = 1.5},
      "-af highpass=300 -ac 2 " AAC);
  const Result *result = run ("clstitch sync early.mov late.mp4");
  g_assert_cmpfloat_with_epsilon (printed (result, "offset 1="), 299.7654, CLOSE);
  assert_contains (result->err, "confidence high");
  result = run ("clstitch sync late.mp4 early.mov");
  g_assert_cmpfloat_with_epsilon (printed (result, "offset 1="), -299.7654, CLOSE);
}

static void
test_drift_is_measured (void)
{
  record ("true.mov", (Microphone){2, 0, 240, .gain = 0.5, .noise = 0.5}, PCM);
  record ("slow.mov", (Microphone){2, 3.21, 240, 80e-6, .gain = 0.2, .noise = 0.5}, PCM);
  const Result *result = run ("clstitch sync true.mov slow.mov");
  g_assert_cmpfloat_with_epsilon (printed (result, "offset 1="), 3.21, CLOSE);
  g_assert_cmpfloat_with_epsilon (printed (result, "drift 1="), 80, 3);
}

static void
test_unrelated_sound_is_no_match (void)
{
  record ("here.mov", (Microphone){3, 0, 20, .gain = 0.5, .noise = 0.1}, PCM);
  record ("there.mov", (Microphone){4, 0, 20, .gain = 0.5, .noise = 0}, PCM);
  assert_not_shifted ("here.mov there.mov", "no match");
}

static void
test_sound_that_repeats_is_no_match (void)
{
  run ("for late in 0 0.3; do " FFMPEG " -f lavfi -i color=s=16x16:r=2:d=12 -f lavfi -i "
       "sine=440:b=3:r=8000:d=13 -af atrim=$late,asetpts=N/SR/TB " PCM " beeps$late.mov; done");
  assert_not_shifted ("beeps0.mov beeps0.3.mov", "no match");
}

static void
test_no_sound_is_said (void)
{
  record ("loud.mov", (Microphone){5, 0, 3, .gain = 0.5}, PCM);
  record ("silent.mov", (Microphone){5, 0, 3, .gain = 0}, PCM);
  record ("mute.mov", (Microphone){5, 0, 3, .gain = 0}, "-an");
  assert_not_shifted ("loud.mov silent.mov", "silent.mov has no sound");
  assert_not_shifted ("mute.mov loud.mov", "mute.mov has no sound");
}

static void
test_offset_overrides_the_sound (void)
{
  record ("one.mov", (Microphone){6, 0, 4, .gain = 0.5}, PCM);
  const Result *result = run ("clstitch sync one.mov one.mov one.mov --offset 2=-0:01.5");
  g_assert_cmpfloat (printed (result, "offset 1="), ==, 0);
  g_assert_cmpfloat (printed (result, "offset 2="), ==, -1.5);
  g_assert_cmpfloat (printed (result, "length "), ==, 2.5);
  assert_refused ("sync one.mov one.mov --offset 1=5", "no moment in common");
}

int
main (int argc, char **argv)
{
  scratch_init (&argc, &argv);
  ADD (either_camera_may_be_five_minutes_late);
  ADD (drift_is_measured);
  ADD (unrelated_sound_is_no_match);
  ADD (sound_that_repeats_is_no_match);
  ADD (no_sound_is_said);
  ADD (offset_overrides_the_sound);
  return scratch_run_tests ();
}
