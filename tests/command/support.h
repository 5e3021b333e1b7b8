/* Runs the command as a user does, in a scratch folder, on recordings that FFmpeg makes. FFmpeg
 * also judges what comes out. */
#pragma once

#include <glib.h>

#define FFMPEG "ffmpeg -nostdin -v error -y"

/* For counters: nothing of one camera shows in the other's part, and nothing is lost. */
#define EXACT "--rig pair.pto --set exposure=false --set levels=1 --codec ffv1"

/* Makes a scratch folder with pair.pto, a rig of two cameras with a canvas of 96x32, in it. */
void scratch_init (int *argc, char ***argv);
int scratch_run_tests (void);
#define ADD(name) g_test_add_func ("/" #name, test_##name)

typedef struct {
  int status; /* as a shell has it */
  char *out, *err;
} Result;

/* Runs a line of bash. The result lasts until the next one. */
const Result *attempt (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* The line has to succeed. */
const Result *run (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* `clstitch @arguments` has to fail with @words in its one message, and to leave no file. */
void assert_refused (const char *arguments, const char *words);

void assert_contains (const char *text, const char *words);

/* ffprobe's @entries of a file's stream, such as "v" and "width,height", with commas between. */
const char *probe (const char *path, const char *stream, const char *entries);

#define COUNT_ZERO 20 /* the luma of the count 0 */

/* A flat 64x48 video whose frame N shows the count @first + N, up to 200. @options are FFmpeg's. */
void make_counter (const char *path, const char *rate, int first, int frames, const char *options);

/* The counts that a panorama shows, as "left:right " for each frame. */
char *read_counts (const char *path);

/* The panorama has @frames frames that count up from @left and @right. */
void assert_counts (const char *path, int left, int right, int frames);

typedef struct {
  guint32 world;         /* microphones in one world hear the same voices and bangs */
  double start, seconds; /* on the world's clock */
  double drift;          /* by how much the camera's clock is slow */
  double gain, noise;    /* the microphone's own noise is relative to the world's sound */
} Microphone;

#define SOUND_RATE 8000
#define RAW_SOUND "-f f32le -ar " G_STRINGIFY (SOUND_RATE) " -ac 1 -i"

/* Writes what FFmpeg reads with RAW_SOUND. */
void make_sound (const char *path, const Microphone *microphone);
