/* Block matching, on a real pair that is repeated to the size of the case. */
#include "disparity-peer.h"

#define SCENE "stereo/motorcycle"
#define GENERATED_DISPARITY 24

typedef struct {
  const char *format;
  guint width, height;
  gint disparities, block_size;
  ClsPrefilter prefilter;
} Case;

enum { LEFT, RIGHT, TRUTH, N_PICTURES };

typedef struct {
  ClsDisparity *plan;
  ClsFrame *left, *right, *output;
} Run;

/* The truth is in 256ths of a pixel. Without the test data, the pair shows one flat surface. */
static TestPicture *
scene_picture (const Case *c, guint which)
{
  static const char *const files[N_PICTURES] = {"left.png", "right.png", "disp_left.png"};
  g_autofree char *path = g_build_filename (g_getenv ("CLS_TEST_DATA"), SCENE, files[which], NULL);
  const ClsVideo video = test_video (which == TRUTH ? "GRAY16_LE" : c->format, c->width, c->height);
  const gboolean is_real = g_file_test (path, G_FILE_TEST_EXISTS);

  if (!is_real && which != TRUTH) {
    g_autoptr (TestPicture) wide =
        bench_picture (c->format, c->width + GENERATED_DISPARITY, c->height);

    return test_picture_crop (wide, which * GENERATED_DISPARITY, 0, c->width, c->height);
  }

  if (!is_real) {
    TestPicture *truth = test_picture_new (&video);

    test_picture_fill (truth, (const guint[4]){256 * GENERATED_DISPARITY});
    return truth;
  }

  g_autoptr (TestPicture) file = test_picture_load (path, video.format->name);
  g_autoptr (TestPicture) tile =
      test_picture_crop (file, 0, 0, file->video.width & ~1U, file->video.height);

  return bench_repeat (tile, 0, c->width, c->height);
}

static void
check_output (const TestPicture *output, const TestPicture *truth, const ClsDisparityParams *params)
{
  guint64 in_range = 0, near = 0;

  for (guint y = 0; y < truth->video.height; y += 7)
    for (guint x = 0; x < truth->video.width; x++) {
      const gint known = (gint) test_picture_get (truth, 0, x, y);

      if (known > 0 && known < 256 * MIN (params->disparities, (gint) x)) {
        in_range++;
        near += ABS ((gint) test_picture_get (output, 0, x, y) - known) <= 256;
      }
    }
  bench_check (4 * near > in_range, "under a quarter of the pixels are right");
}

static gboolean
enqueue (gpointer data, GError **error)
{
  const Run *run = data;

  return cls_disparity_run (run->plan, run->left, run->right, run->output, error);
}

static void
match (gconstpointer data)
{
  const Case *c = data;
  ClsDisparityParams params = CLS_DISPARITY_DEFAULTS;
  g_autoptr (TestPicture) left = scene_picture (c, LEFT);
  g_autoptr (TestPicture) right = scene_picture (c, RIGHT);
  g_autoptr (TestPicture) truth = scene_picture (c, TRUTH);
  g_autoptr (TestPicture) output = test_picture_new (&truth->video);
  g_autoptr (ClsDisparity) plan = NULL;
  const ClsStorage storage = bench_storage (&output->video);

  params.disparities = c->disparities;
  params.block_size = c->block_size;
  params.prefilter = c->prefilter;
  TEST_OK (plan = cls_disparity_new (
               test_device (), &left->video, &right->video, storage, &params, &error));
  bench_time_device (
      enqueue, &(Run){plan, test_picture_frame (left, storage), test_picture_frame (right, storage),
                   test_picture_frame (output, storage)});
  test_picture_fetch (output);
  check_output (output, truth, &params);

  g_autofree char *description =
      g_strdup_printf ("cldisparity name=e disparities=%d block-size=%d prefilter=%d ! out. "
                       "in0. ! e.sink_0 in1. ! e.sink_1",
          c->disparities, c->block_size, c->prefilter);
  g_autoptr (TestPicture) piped =
      bench_time_pipeline (&(BenchPipeline){.description = description, .inputs = {left, right}});

  bench_check (test_picture_difference (piped, output) == 0, "the element's output differs");
  bench_time_copy (&output->video);
#if BENCH_PEERS
  if (bench_wants_peers () &&
      left->video.format->bytes * left->video.format->components[0].step == 1)
    time_stereo_bm (left, right, &params);
#endif
}

#define EXTRA(name, ...)                                                   \
  {                                                                        \
    "disparity/" name, match, &(const Case){__VA_ARGS__}, 2, .extra = TRUE \
  }
#define SOBEL CLS_PREFILTER_XSOBEL

static const BenchCase cases[] = {
    {"disparity/1080p", match, &(const Case){"GRAY8", 1920, 1080, 128, 19, SOBEL}, 2,
        .gpu_ms = 0.70},
    EXTRA ("odd-48", "GRAY8", 741, 499, 48, 9, SOBEL),
    EXTRA ("strip-32", "GRAY8", 128, 540, 32, 9, SOBEL),
    EXTRA ("720p-64", "I420", 1280, 720, 64, 19, SOBEL),
    EXTRA ("1080p-32", "NV12", 1920, 1080, 32, 19, SOBEL),
    EXTRA ("1080p-256", "NV12", 1920, 1080, 256, 19, SOBEL),
    EXTRA ("1080p-block-5", "NV12", 1920, 1080, 128, 5, SOBEL),
    EXTRA ("1080p-block-51", "NV12", 1920, 1080, 128, 51, SOBEL),
    EXTRA ("1080p-unfiltered", "NV12", 1920, 1080, 128, 19, CLS_PREFILTER_NONE),
};

BENCH_CASES (cases)

static void
sweep (gconstpointer data)
{
  const BenchShape *s = data;

  match (&(Case){s->format, s->width, s->height, 64, 19, SOBEL});
}

BENCH_SWEEP ("cldisparity", sweep, "NV12 YUY2 P010_10LE")
