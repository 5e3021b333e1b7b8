#include "support.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>

#define CANVAS_WIDTH 96
#define CANVAS_HEIGHT 32

static char *scratch;
static Result last;

void
scratch_init (int *argc, char ***argv)
{
  g_test_init (argc, argv, NULL);
  scratch = g_dir_make_tmp ("clstitch-test-XXXXXX", NULL);
  g_assert_cmpint (g_chdir (scratch), ==, 0);
  g_assert_true (g_file_set_contents ("pair.pto",
      "p f2 w96 h32 v100\n"
      "i w64 h48 f0 v60 y-22 p0 r0 n\"left\"\n"
      "i w64 h48 f0 v60 y22 p0 r0 n\"right\"\n",
      -1, NULL));
}

int
scratch_run_tests (void)
{
  int status = g_test_run ();
  g_autofree char *quoted = g_shell_quote (scratch);
  run ("rm -r %s", quoted);
  return status;
}

static const Result *G_GNUC_PRINTF (1, 0) spawn (const char *format, va_list args)
{
  g_autofree char *line = g_strdup_vprintf (format, args);
  g_autoptr (GError) error = NULL;
  const char *argv[] = {"bash", "-eo", "pipefail", "-c", line, NULL};
  int status;
  g_clear_pointer (&last.out, g_free);
  g_clear_pointer (&last.err, g_free);
  g_test_message ("%s", line);
  g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &last.out, &last.err,
      &status, &error);
  g_assert_no_error (error);
  last.status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
  if (strstr (last.err, "CRITICAL") || strstr (last.err, "-WARNING") ||
      strstr (last.err, "Sanitizer"))
    g_error ("%s: %s", line, last.err);
  return &last;
}

const Result *
attempt (const char *format, ...)
{
  va_list args;
  va_start (args, format);
  spawn (format, args);
  va_end (args);
  return &last;
}

const Result *
run (const char *format, ...)
{
  va_list args;
  va_start (args, format);
  spawn (format, args);
  va_end (args);
  if (last.status != 0)
    g_error ("status %d: %s%s", last.status, last.out, last.err);
  return &last;
}

void
assert_contains (const char *text, const char *words)
{
  if (!strstr (text, words))
    g_error ("\"%s\" is not in: %s", words, text);
}

void
assert_refused (const char *arguments, const char *words)
{
  const char *list = "find . -type f -printf '%p %s %T@\\n' | sort";
  g_autofree char *before = g_strdup (run ("%s", list)->out);
  attempt ("clstitch %s", arguments);
  g_assert_true (last.status == 1 || last.status == 2);
  assert_contains (last.err, words);
  g_assert_cmpstr (run ("%s", list)->out, ==, before);
}

const char *
probe (const char *path, const char *stream, const char *entries)
{
  run ("ffprobe -v error -count_packets -select_streams %s -show_entries stream=%s -of csv=p=0 %s",
      stream, entries, path);
  return g_strchomp (last.out);
}

void
make_counter (const char *path, const char *rate, int first, int frames, const char *options)
{
  run (FFMPEG " -f lavfi -i \"color=s=64x48:r=%s,geq=%d+N:128:128,trim=end_frame=%d\" %s %s", rate,
      COUNT_ZERO + first, frames, options, path);
}

char *
read_counts (const char *path)
{
  const gsize frame = CANVAS_WIDTH * CANVAS_HEIGHT * 3 / 2, row = CANVAS_WIDTH * CANVAS_HEIGHT / 2;
  g_autofree guint8 *pixels = NULL;
  gsize size;
  run (FFMPEG " -i %s -fps_mode passthrough -pix_fmt yuv420p -f rawvideo counts.yuv", path);
  g_assert_true (g_file_get_contents ("counts.yuv", (char **) &pixels, &size, NULL));

  GString *counts = g_string_new (NULL);
  for (gsize at = row; at < size; at += frame)
    g_string_append_printf (
        counts, "%d:%d ", pixels[at + 8] - COUNT_ZERO, pixels[at + CANVAS_WIDTH - 8] - COUNT_ZERO);
  return g_string_free (counts, FALSE);
}

void
assert_counts (const char *path, int left, int right, int frames)
{
  g_autofree char *counts = read_counts (path);
  g_autoptr (GString) expected = g_string_new (NULL);
  for (int i = 0; i < frames; i++)
    g_string_append_printf (expected, "%d:%d ", left + i, right + i);
  g_assert_cmpstr (counts, ==, expected->str);
}

/* From -1 to 1, and the same for the same arguments. */
static double
scramble (guint64 seed, gint64 index)
{
  guint64 x = (seed << 40) + (guint64) index;
  for (int i = 0; i < 3; i++)
    x = (x ^ x >> 29) * 0x9e3779b97f4a7c15u;
  return (double) (x >> 11) / (1ull << 52) - 1;
}

/* Each quarter of a second has a burst of noise or a tone, of any loudness. */
static double
world_sound (guint32 world, double time)
{
  gint64 beat = (gint64) floor (4 * time);
  double level = pow (scramble (world + 100, beat), 2) * exp (-3 * (4 * time - (double) beat));
  double kind = scramble (world + 200, beat), at = time * SOUND_RATE / 2, part = at - floor (at);
  if (kind > 0)
    return level * sin (2 * G_PI * (150 + 1000 * kind) * time);
  return level *
         ((1 - part) * scramble (world, (gint64) at) + part * scramble (world, (gint64) at + 1));
}

void
make_sound (const char *path, const Microphone *microphone)
{
  const double world_rms = 0.11, uniform_rms = 0.577;
  const gsize n = (gsize) (microphone->seconds * SOUND_RATE);
  g_autofree float *samples = g_new (float, n);
  for (gsize i = 0; i < n; i++) {
    double time = microphone->start + (1 + microphone->drift) * (double) i / SOUND_RATE;
    double noise = microphone->noise * world_rms / uniform_rms * g_test_rand_double_range (-1, 1);
    samples[i] = (float) (microphone->gain * (world_sound (microphone->world, time) + noise));
  }
  g_assert_true (g_file_set_contents (path, (char *) samples, (gssize) (n * sizeof (float)), NULL));
}
