/* The clstitch command, from a dual-fisheye recording in H.264 to a panorama in H.264. The floor is
 * FFmpeg decoding and encoding alone, and the peer the same with v360 in between. A frame's time is
 * what a longer job takes more than a short one. */
#include "harness.h"
#include "stitch.h"

#define FPS 25
#define FEW 1
#define FFMPEG "ffmpeg -nostdin -v error -y"

typedef struct {
  guint width, height;
  const char *recording, *rig, *output;
} Job;

static double
run_command (const Job *job, guint frames)
{
  const char *device = g_getenv ("CLS_TEST_DEVICE");

  return bench_run ("\"%s\" -f \"%s\" --rig \"%s\" -o \"%s\" --size %ux%u --codec x264enc "
                    "--duration %g --set storage=%s --device \"%s\" -q",
      BENCH_COMMAND, job->recording, job->rig, job->output, job->width, job->height,
      (double) frames / FPS, bench_options.storage ? bench_options.storage : "auto",
      device ? device : "")
      .ms;
}

/* With the command's settings of the encoder. */
static double
run_ffmpeg (const Job *job, const char *filter, guint frames)
{
  return bench_run (FFMPEG
      " -i \"%s\" -vf %s -frames:v %u -c:v libx264 -preset fast -crf 21 \"%s\"",
      job->recording, filter, frames, job->output)
      .ms;
}

static double
time_ffmpeg (const Job *job, const char *filter, guint frames)
{
  return (run_ffmpeg (job, filter, FEW + frames) - run_ffmpeg (job, filter, FEW)) / frames;
}

static void
sweep (gconstpointer data)
{
  const BenchShape *s = data;
  /* H.264 has no odd sizes. */
  const guint width = s->width / 4 * 4, height = width / 2;
  const guint frames = 2 + 15000000 / width / height * g_get_num_processors ();
  g_autofree char *name = g_strdup_printf ("%s-%u.mp4", s->format, width),
                  *rig = bench_fisheye_rig (width, height),
                  *v360 = g_strdup_printf (BENCH_V360, width, height);
  g_autofree char *output = g_strconcat ("from-", name, NULL);
  const Job job = {width, height, bench_file (name, "", 0), bench_file ("rig.pto", rig, -1),
      bench_file (output, "", 0)};
  Job small = job;

  if (!bench_run (FFMPEG
          " -f lavfi -i testsrc2=s=%ux%u:r=%d -frames:v %u -pix_fmt %s -preset ultrafast \"%s\"",
          width, height, FPS, FEW + frames,
          g_str_equal (s->format, "I420") ? "yuv420p" : "yuv420p10le", job.recording)
           .ms) {
    bench_note ("needs FFmpeg");
    return;
  }
  /* The driver compiles in this one. */
  small.width = 512;
  small.height = 256;
  run_command (&small, FEW);

  const double few = run_command (&job, FEW), many = run_command (&job, FEW + frames);
  const BenchRun count =
      bench_run ("ffprobe -v error -select_streams v -count_packets -show_entries "
                 "stream=nb_read_packets -of csv=p=0 \"%s\"",
          job.output);

  bench_check (
      many > 0 && g_ascii_strtoull (count.printed, NULL, 10) == FEW + frames, "frames are missing");
  bench_report_pipeline ((many - few) / frames);
  bench_note ("one frame %.1f s", few / 1000);
  bench_report_floor (time_ffmpeg (&job, "null", frames));
  if (bench_wants_peers ())
    bench_report_peer ("FFmpeg with v360", time_ffmpeg (&job, v360, frames));
}

BENCH_SWEEP ("command", sweep, "I420 I420_10LE")
