#include "blend-support.h"

#include "filter/colour.h"
#include "rig/rig.h"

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

  job->output = inputs[0]->video;
  for (guint i = 0; inputs[i]; i++)
    job->inputs[i] = inputs[i]->video;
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

gboolean
test_blend_enqueue (gpointer data, GError **error)
{
  TestBlend *blend = data;

  return cls_blender_run (blend->blender, blend->inputs, blend->output->frame, error);
}

const TestPicture *
test_blend_run (TestBlend *blend, TestPicture *const *inputs, guint n)
{
  const ClsVideo video = blend->output->video;

  /* A new one, so that nothing of the last frame can stand in for what this one leaves out. */
  test_picture_free (blend->output);
  blend->output = test_picture_new (&video);
  test_picture_frame (blend->output, blend->storage);
  for (guint i = 0; i < n; i++)
    blend->inputs[i] = inputs[i] ? test_picture_frame (inputs[i], blend->storage) : NULL;
  TEST_OK (test_blend_enqueue (blend, &error));
  test_picture_fetch (blend->output);
  return blend->output;
}

ClsLayout *
test_layout_of_width (const char *text, TestPicture *const *inputs, guint width)
{
  ClsLayoutParams params = {.canvas.width = width};
  g_autoptr (ClsRig) rig = NULL;
  ClsLayout *layout = NULL;

  for (guint i = 0; inputs[i]; i++)
    params.streams[i] = (ClsSize){inputs[i]->video.width, inputs[i]->video.height};
  TEST_OK (rig = cls_rig_parse (text, -1, "test", &error));
  TEST_OK (layout = cls_layout_new (rig, &params, &error));
  return layout;
}

/* How many pixels a side of a component's sample has, as a shift. */
static guint
sub (const ClsFormat *format, guint component, gboolean down)
{
  return component % 3 == 0 ? 0 : down ? format->sub_y : format->sub_x;
}

void
test_pictures_film (
    const ClsLayout *layout, TestPicture *const *inputs, const TestPicture *scene, double dimming)
{
  const ClsCanvas *canvas = cls_layout_canvas (layout);
  const ClsFormat *format = scene->video.format;
  g_autofree ClsMapped *row = g_new (ClsMapped, canvas->width);

  for (guint camera = 0; camera < canvas->n_cameras; camera++) {
    TestPicture *input = inputs[canvas->inputs[camera]];

    for (guint y = 0; y < canvas->height; y += 2) {
      cls_layout_map (layout, camera, 0, y, 2, canvas->width / 2, row);
      /* Each point paints a square, which leaves no gaps unless the camera is much the finer. */
      for (guint x = 0; x + 1 < canvas->width; x += 2) {
        for (guint c = 0; row[x / 2].inside > 3 && c < MIN (test_picture_components (scene), 3);
             c++) {
          const guint sx = sub (format, c, FALSE), sy = sub (format, c, TRUE);
          const double code =
              test_picture_get (scene, c, x >> sx, y >> sy) * (c == 0 && camera % 2 ? dimming : 1);

          for (guint v = ((guint) row[x / 2].y - 1) >> sy; v <= ((guint) row[x / 2].y + 2) >> sy;
               v++)
            for (guint u = ((guint) row[x / 2].x - 1) >> sx; u <= ((guint) row[x / 2].x + 2) >> sx;
                 u++)
              test_picture_set (input, c, u, v, (guint) code);
        }
      }
    }
  }
}

static void
transform (const ClsColourMatrix *matrix, const double in[3], double out[3])
{
  for (guint c = 0; c < 3; c++)
    out[c] = matrix->m[c][0] * in[0] + matrix->m[c][1] * in[1] + matrix->m[c][2] * in[2] +
             matrix->m[c][3];
}

static void
read_rgb (
    const TestPicture *picture, const ClsColourMatrix *to_rgb, guint x, guint y, double rgb[3])
{
  const ClsFormat *format = picture->video.format;
  double codes[3] = {0};

  for (guint c = 0; c < MIN (test_picture_components (picture), 3); c++)
    codes[c] =
        test_picture_get (picture, c, x >> sub (format, c, FALSE), y >> sub (format, c, TRUE));
  transform (to_rgb, codes, rgb);
}

void
test_picture_rgb (const TestPicture *picture, guint x, guint y, double rgb[3])
{
  const ClsColourMatrix to_rgb = cls_colour_to_rgb (&picture->video);

  read_rgb (picture, &to_rgb, x, y, rgb);
}

void
test_picture_scale (TestPicture *picture, const double factors[3])
{
  const ClsVideo *video = &picture->video;
  const ClsColourMatrix to_rgb = cls_colour_to_rgb (video), from_rgb = cls_colour_from_rgb (video);
  const guint colours = video->format->model == CLS_MODEL_GRAY ? 1 : 3;
  g_autoptr (TestPicture) before = test_picture_crop (picture, 0, 0, video->width, video->height);

  FOR_SAMPLES (picture, 0, x, y) {
    double rgb[3], codes[3];

    read_rgb (before, &to_rgb, x, y, rgb);
    for (guint c = 0; c < 3; c++)
      rgb[c] = CLAMP (rgb[c] * factors[c], 0, 1);
    transform (&from_rgb, rgb, codes);
    for (guint c = 0; c < colours; c++)
      test_picture_set (picture, c, x >> sub (video->format, c, FALSE),
          y >> sub (video->format, c, TRUE),
          (guint) (MIN (codes[c], (1 << video->format->bits) - 1) + 0.5));
  }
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
