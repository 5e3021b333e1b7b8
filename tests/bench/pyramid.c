/* clpyramid: four reductions, each of them delivered. */
#include "bench.h"
#include "filter-peers.h"
#include "pyramid-reference.h"

#define LAST (PYRAMID_JOB_LEVELS - 1)

typedef struct {
  const char *format;
  guint width, height;
  ClsPyramidParams params;
} Reduction;

typedef struct {
  ClsPyramid *pyramid;
  ClsFrame *frames[PYRAMID_JOB_LEVELS];
  PyramidJob job;
  GPtrArray *inputs; /* copies of level 0 */
  guint turn;
} Work;

static GPtrArray *
make_copies (const TestPicture *picture)
{
  GPtrArray *copies = g_ptr_array_new_with_free_func ((GDestroyNotify) test_picture_free);

  while (copies->len < bench_copies ())
    g_ptr_array_add (
        copies, bench_repeat (picture, 0, picture->video.width, picture->video.height));
  return copies;
}

static TestPicture *
next_input (Work *work)
{
  return work->inputs->pdata[work->turn++ % work->inputs->len];
}

static gboolean
enqueue (gpointer data, GError **error)
{
  Work *work = data;

  work->frames[0] = next_input (work)->frame;
  return cls_pyramid_run (work->pyramid, work->frames, error);
}

static void
time_library (PyramidJob *job, GPtrArray *inputs)
{
  const ClsVideo *base = &job->levels[0]->video;
  Work work = {.inputs = inputs};

  job->params.wanted = (1 << PYRAMID_JOB_LEVELS) - 1;
  job->params.storage = bench_storage (base);
  TEST_OK (work.pyramid = cls_pyramid_new (test_device (), base, &job->params, &error));
  for (guint i = 0; i < inputs->len; i++)
    test_picture_frame (inputs->pdata[i], job->params.storage);
  for (guint level = 1; level <= LAST; level++)
    work.frames[level] = test_picture_frame (job->levels[level], job->params.storage);
  bench_time_device (enqueue, &work);
  for (guint level = 1; level <= LAST; level++)
    test_picture_fetch (job->levels[level]);
  cls_pyramid_free (work.pyramid);

  g_autoptr (TestPicture) expected =
      pyramid_reference (job->levels[LAST - 1], &job->levels[LAST]->video, &job->params);

  bench_check (test_picture_difference (job->levels[LAST], expected) <= 1, "the last level");
}

static void
time_element (const PyramidJob *job)
{
  static const char *const borders[] = {"reflect", "replicate", "constant"};
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "in0. ! clpyramid name=p scale=%s border=%s border-value=%u",
      job->params.scale == CLS_PYRAMID_ORB ? "orb" : "half", borders[job->params.border],
      job->params.border_value);
  /* The only sink that prerolls comes first, so that no branch needs a queue. */
  g_string_append_printf (text, " p.src_%d ! out.", LAST);
  for (guint level = 1; level < LAST; level++)
    g_string_append_printf (text, " p.src_%u ! video/x-raw%s ! fakesink async=false", level,
        test_device ()->is_cpu ? "" : "(memory:CLMemory)");

  g_autoptr (TestPicture) last =
      bench_time_pipeline (&(BenchPipeline){.description = text->str, .inputs = {job->levels[0]}});

  bench_check (test_picture_difference (last, job->levels[LAST]) == 0, "the element's last level");
}

#if BENCH_PEERS
static void
run_peer (gpointer data)
{
  Work *work = data;

  work->job.levels[0] = next_input (work);
  pyramid_with_opencv (&work->job);
}
#endif

static void
time_peer (const PyramidJob *ours, GPtrArray *inputs)
{
#if BENCH_PEERS
  PyramidJob job = *ours;

  for (guint level = 1; level <= LAST; level++)
    job.levels[level] = test_picture_new (&ours->levels[level]->video);
  bench_time_peer ("OpenCV", run_peer, &(Work){.job = job, .inputs = inputs});

  guint difference = test_picture_difference (job.levels[1], ours->levels[1]);

  bench_note ("level 1 differs from it by %u", difference);
  bench_check (difference <= 1, "level 1");
  for (guint level = 1; level <= LAST; level++)
    test_picture_free (job.levels[level]);
#endif
}

static void
reduction (gconstpointer data)
{
  const Reduction *r = data;
  PyramidJob job = {{bench_picture (r->format, r->width, r->height)}, r->params};
  g_autoptr (GPtrArray) inputs = make_copies (job.levels[0]);

  for (guint level = 1; level <= LAST; level++) {
    ClsVideo video = cls_pyramid_level (&job.levels[0]->video, r->params.scale, level);

    job.levels[level] = test_picture_new (&video);
  }
  time_library (&job, inputs);
  time_element (&job);
  bench_time_copy (&job.levels[0]->video);
  if (bench_wants_peers ())
    time_peer (&job, inputs);
  for (guint level = 0; level <= LAST; level++)
    test_picture_free (job.levels[level]);
}

#define EXTRA(name, format, width, height, ...)                                     \
  {                                                                                 \
    "pyramid/" name, reduction, &(Reduction){format, width, height, {__VA_ARGS__}}, \
        .cpu_ratio = 1, .extra = TRUE                                               \
  }

static const BenchCase cases[] = {
    {"pyramid/GRAY8-4k", reduction, &(Reduction){"GRAY8", 3840, 2160, {0}}, .cpu_ratio = 1,
        .gpu_ms = 0.030},
    EXTRA ("replicate-odd", "GRAY8", 1917, 1079, .border = CLS_BORDER_REPLICATE),
    EXTRA ("constant-odd", "GRAY8", 1917, 1079, .border = CLS_BORDER_CONSTANT, .border_value = 90),
    EXTRA ("orb-4k", "GRAY8", 3840, 2160, .scale = CLS_PYRAMID_ORB),
};

BENCH_CASES (cases)

static void
sweep (gconstpointer data)
{
  const BenchShape *s = data;

  reduction (&(Reduction){s->format, s->width, s->height, {0}});
}

BENCH_SWEEP ("clpyramid", sweep, "GRAY8 GRAY16_LE NV12 RGBA")
