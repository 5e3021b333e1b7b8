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

static guint
paint_repeated (guint component, guint x, guint y, gconstpointer data)
{
  const TestPicture *tile = data;

  return test_picture_get (tile, component, x % cls_video_component_width (&tile->video, component),
      y % cls_video_component_height (&tile->video, component));
}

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

  g_autoptr (TestPicture) tile = is_real ? test_picture_load (path, video.format->name) : NULL;
  TestPicture *picture = test_picture_new (&video);

  if (tile)
    test_picture_paint (picture, paint_repeated, tile);
  else
    test_picture_fill (picture, (const guint[4]){256 * GENERATED_DISPARITY});
  return picture;
}

static void
check_output (const TestPicture *output, const TestPicture *truth, const ClsDisparityParams *params)
{
  guint64 in_range = 0, near = 0;

  for (guint y = 0; y < truth->video.height; y++)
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

#define SWEEP(name, ...)                                                   \
  {                                                                        \
    "disparity/" name, match, &(const Case){__VA_ARGS__}, 2, .sweep = TRUE \
  }
#define SOBEL CLS_PREFILTER_XSOBEL

static const BenchCase cases[] = {
    {"disparity/1080p", match, &(const Case){"GRAY8", 1920, 1080, 128, 19, SOBEL}, 2,
        .gpu_ms = 0.70},
    SWEEP ("360p-64", "NV12", 640, 360, 64, 19, SOBEL),
    SWEEP ("odd-48", "GRAY8", 741, 499, 48, 9, SOBEL),
    SWEEP ("strip-32", "GRAY8", 128, 540, 32, 9, SOBEL),
    SWEEP ("720p-64", "I420", 1280, 720, 64, 19, SOBEL),
    SWEEP ("1080p-32", "NV12", 1920, 1080, 32, 19, SOBEL),
    SWEEP ("1080p-256", "NV12", 1920, 1080, 256, 19, SOBEL),
    SWEEP ("1080p-block-5", "NV12", 1920, 1080, 128, 5, SOBEL),
    SWEEP ("1080p-block-51", "NV12", 1920, 1080, 128, 51, SOBEL),
    SWEEP ("1080p-unfiltered", "NV12", 1920, 1080, 128, 19, CLS_PREFILTER_NONE),
    SWEEP ("1080p-yuy2", "YUY2", 1920, 1080, 128, 19, SOBEL),
    SWEEP ("1080p-p010", "P010_10LE", 1920, 1080, 128, 19, SOBEL),
    SWEEP ("4k", "NV12", 3840, 2160, 128, 19, SOBEL),
    SWEEP ("8k", "NV12", 7680, 4320, 128, 19, SOBEL),
};

BENCH_CASES (cases)
