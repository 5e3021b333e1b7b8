#include "blend-support.h"

#include <math.h>

ClsPair
test_pair (const TestPicture *left, const TestPicture *right, gint overlap)
{
  return (ClsPair){.inputs = {{(gint) left->video.width, (gint) left->video.height, .merge_x = -1},
                       {(gint) right->video.width, (gint) right->video.height, .merge_x = -1}},
      .overlap = overlap,
      .merge_x = -1};
}

static TestBlend *
blend_new (ClsBlendJob *job, TestPicture *const *inputs, guint width, guint height)
{
  TestBlend *blend = g_new0 (TestBlend, 1);

  for (guint i = 0; inputs[i]; i++)
    job->inputs[i] = inputs[i]->video;
  job->output = inputs[0]->video;
  job->output.width = width;
  job->output.height = height;
  blend->storage = job->storage;
  blend->output = test_picture_new (&job->output);
  TEST_OK (blend->blender = cls_blender_new (test_device (), job, NULL, &error));
  return blend;
}

TestBlend *
test_blend_new_pair (
    ClsPair pair, TestPicture *const *inputs, ClsBlendParams params, ClsStorage storage)
{
  TEST_OK (cls_pair_resolve (&pair, &error));
  return blend_new (&(ClsBlendJob){.pair = &pair, .storage = storage, .params = params}, inputs,
      pair.width, pair.height);
}

TestBlend *
test_blend_new_rig (
    ClsLayout *layout, TestPicture *const *inputs, ClsBlendParams params, ClsStorage storage)
{
  g_autoptr (ClsLayout) owned = layout;
  const ClsCanvas *canvas = cls_layout_canvas (owned);

  return blend_new (&(ClsBlendJob){.layout = owned, .storage = storage, .params = params}, inputs,
      canvas->width, canvas->height);
}

void
test_blend_free (TestBlend *blend)
{
  cls_blender_free (blend->blender);
  test_picture_free (blend->output);
  g_free (blend);
}

const TestPicture *
test_blend_run (TestBlend *blend, TestPicture *const *inputs, guint n)
{
  ClsFrame *frames[CLS_MAX_CAMERAS] = {NULL};
  const ClsVideo video = blend->output->video;

  /* A new one, so that nothing of the last frame can stand in for what this one leaves out. */
  test_picture_free (blend->output);
  blend->output = test_picture_new (&video);
  for (guint i = 0; i < n; i++)
    frames[i] = inputs[i] ? test_picture_frame (inputs[i], blend->storage) : NULL;
  TEST_OK (cls_blender_run (
      blend->blender, frames, test_picture_frame (blend->output, blend->storage), &error));
  test_picture_fetch (blend->output);
  return blend->output;
}

TestPicture *
test_picture_new_scene (const ClsVideo *video)
{
  TestPicture *picture = test_picture_new (video);
  const double scale = 1 << (video->format->bits - 8);

  for (guint c = 0; c < test_picture_components (picture); c++) {
    const double phase = g_test_rand_double_range (0, 6),
                 size = c && video->format->model == CLS_MODEL_YUV ? 0.3 : 1;

    FOR_SAMPLES (picture, c, x, y) {
      const double wave = 30 * sin (x / 23.0 + phase) * cos (y / 17.0 - phase) +
                          14 * sin ((x + 2 * y) / 7.0 + phase) + 6 * sin (x * 0.9 - y * 0.7);

      test_picture_set (picture, c, x, y,
          c == 3 ? 255 : (guint) lrint (scale * ((size < 1 ? 128 : 110) + size * wave)));
    }
  }
  return picture;
}

TestPicture *
test_picture_new_flat (const ClsVideo *video, guint first, guint others)
{
  TestPicture *picture = test_picture_new (video);

  test_picture_fill (picture, (guint[]){first, others, others, 255});
  return picture;
}

guint
test_picture_largest_step (const TestPicture *picture, guint component, gboolean wraps)
{
  const guint width = cls_video_component_width (&picture->video, component),
              height = cls_video_component_height (&picture->video, component);
  const guint black = component && picture->video.format->model == CLS_MODEL_YUV ? 128
                      : picture->video.full_range                                ? 0
                                                                                 : 16;
  guint largest = 0;

  FOR_SAMPLES (picture, component, x, y) {
    const guint here = test_picture_get (picture, component, x, y);
    const guint next[2] = {
        test_picture_get (picture, component, wraps ? (x + 1) % width : MIN (x + 1, width - 1), y),
        test_picture_get (picture, component, x, MIN (y + 1, height - 1))};

    for (guint i = 0; i < 2; i++)
      if (here != black && next[i] != black)
        largest = MAX (largest, MAX (here, next[i]) - MIN (here, next[i]));
  }
  return largest;
}

void
test_picture_keep (const TestPicture *picture, const char *name)
{
  const char *folder = g_getenv ("CLS_TEST_PICTURES");

  if (folder) {
    g_autofree char *path = g_strdup_printf ("%s/%s.png", folder, name);

    test_picture_save (picture, path);
  }
}
