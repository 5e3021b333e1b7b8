#include "rig-support.h"

#include "rig/rig.h"

void
inputs_clear (Inputs *inputs)
{
  for (guint i = 0; i < inputs->count; i++)
    test_picture_free (inputs->at[i]);
}

Inputs
flat_inputs (guint count, const char *format, guint width, guint height)
{
  const ClsVideo video = test_video (format, width, height);
  Inputs inputs = {.count = count};

  for (guint i = 0; i < count; i++) {
    const guint more = i % 3 == 2 ? 20 : i % 2 * 40;

    inputs.at[i] = test_picture_new_flat (&video, 100 + more, 60 + more);
  }
  return inputs;
}

ClsLayout *
layout_of_homographies (
    const Inputs *inputs, const char *const *homographies, guint width, guint height)
{
  ClsPlacement placements[CLS_MAX_CAMERAS];
  ClsLayoutParams params = {.canvas = {width, height}};
  g_autoptr (ClsRig) rig = NULL;
  ClsLayout *layout = NULL;

  for (guint i = 0; i < inputs->count; i++) {
    placements[i] = (ClsPlacement){.input = i, .homography = homographies[i]};
    params.streams[i] = (ClsSize){inputs->at[i]->video.width, inputs->at[i]->video.height};
  }
  TEST_OK (rig = cls_rig_new_from_placements (placements, inputs->count, &error));
  TEST_OK (layout = cls_layout_new (rig, &params, &error));
  return layout;
}

TestBlend *
blend_shifted (
    TestPicture *const *cameras, gint x, gint y, ClsBlendParams params, ClsStorage storage)
{
  const ClsVideo *video = &cameras[0]->video;
  g_autofree char *second = g_strdup_printf ("1 0 %d 0 1 %d 0 0 1", x, y);
  ClsLayout *layout = layout_of_homographies (&(Inputs){{cameras[0], cameras[1]}, 2},
      (const char *[]){"1 0 0 0 1 0 0 0 1", second}, video->width + x, video->height + y);

  return test_blend_new_rig (layout, cameras, params, storage);
}
