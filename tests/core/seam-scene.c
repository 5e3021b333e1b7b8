#include "seam-scene.h"

#include "blend/tiles.h"
#include "rig-support.h"

#include <math.h>

#define OWN_PART 32 /* pixels that one camera alone sees */
#define NOISE_VALUES 65536

/* Waves of several lengths, from -1 to 1. */
static double
pattern (gint x, gint y, guint c)
{
  return 0.4 * sin (x / 19.0 + c) * cos (y / 23.0) + 0.35 * sin ((x + 0.6 * y) / 5.0 + 2 * c) +
         0.25 * sin (x * 0.7 - y * 0.4);
}

static gboolean
is_chroma (const ClsVideo *video, guint c)
{
  return c > 0 && video->format->model == CLS_MODEL_YUV;
}

/* The canvas pixel at which a camera's sample lies. */
static gint
canvas_x (const SeamStage *stage, guint camera, guint c, guint x)
{
  const ClsVideo *video = &stage->cameras[0]->video;

  return (
      gint) (camera * stage->overlap.x0 + (x << (is_chroma (video, c) ? video->format->sub_x : 0)));
}

static gint
canvas_y (const SeamStage *stage, guint camera, guint c, guint y)
{
  const ClsVideo *video = &stage->cameras[0]->video;

  return (
      gint) (camera * stage->overlap.y0 + (y << (is_chroma (video, c) ? video->format->sub_y : 0)));
}

static gint16 *
paint_background (const SeamStage *stage, guint camera, guint c)
{
  const SeamScene *scene = &stage->scene;
  const TestPicture *picture = stage->cameras[camera];
  gint16 *codes = g_new (gint16, (gsize) picture->video.width * picture->video.height), *to = codes;

  FOR_SAMPLES (picture, c, x, y) {
    const double wave =
        scene->texture * pattern (canvas_x (stage, camera, c, x) + (gint) camera * scene->shift,
                             canvas_y (stage, camera, c, y), c);

    *to++ = (gint16) lrint (is_chroma (&picture->video, c) ? 128 + wave / 4 : 110 + wave);
  }
  return codes;
}

SeamStage *
seam_stage_new (const SeamScene *scene, ClsStorage storage)
{
  SeamStage *stage = g_new0 (SeamStage, 1);
  const gint dx = scene->shape != SEAM_HORIZONTAL, dy = scene->shape >= SEAM_HORIZONTAL;
  const ClsRect overlap = {
      dx * OWN_PART, dy * OWN_PART, dx * OWN_PART + scene->width, dy * OWN_PART + scene->height};
  const ClsVideo video =
      test_video (scene->format ? scene->format : "NV12", overlap.x1, overlap.y1);
  const ClsBlendParams params = {
      .seam = CLS_SEAM_DYNAMIC, .exposure = scene->brighter != 0, .debug_view = CLS_VIEW_MASK};

  *stage = (SeamStage){*scene, overlap, dx, dy,
      {test_picture_new_flat (&video, 0, 0), test_picture_new_flat (&video, 0, 0)},
      .owners = g_malloc0 ((gsize) scene->width * scene->height)};
  for (guint i = 0; i < 2; i++)
    for (guint c = 0; c < MIN (test_picture_components (stage->cameras[i]), 3); c++)
      stage->backgrounds[i][c] = paint_background (stage, i, c);
  stage->blend =
      scene->shape != SEAM_PAIR
          ? blend_shifted (stage->cameras, overlap.x0, overlap.y0, params, storage)
          : test_blend_new_pair (test_pair (stage->cameras[0], stage->cameras[1], scene->width),
                stage->cameras, params, storage);
  return stage;
}

void
seam_stage_free (SeamStage *stage)
{
  test_blend_free (stage->blend);
  for (guint i = 0; i < 2; i++) {
    test_picture_free (stage->cameras[i]);
    for (guint c = 0; c < 3; c++)
      g_free (stage->backgrounds[i][c]);
  }
  g_free (stage->owners);
  g_free (stage);
}

static ClsRect
object_in (const SeamStage *stage, guint camera, gint position)
{
  const SeamScene *scene = &stage->scene;
  const gint along = position + ((gint) camera * 2 - 1) * scene->object.parallax / 2;
  const gint x = stage->overlap.x0 + (scene->width - scene->object.width) / 2 + stage->dx * along,
             y = stage->overlap.y0 + (scene->height - scene->object.height) / 2 + stage->dy * along;

  return (ClsRect){x, y, x + scene->object.width, y + scene->object.height};
}

/* Normally distributed, with a standard deviation of 256. */
static const gint16 *
noise_values (void)
{
  static gint16 values[NOISE_VALUES];
  static gboolean drawn;

  for (guint i = 0; !drawn && i < NOISE_VALUES; i++)
    values[i] = (gint16) (256 * sqrt (-2 * log (1 - g_test_rand_double ())) *
                          cos (2 * G_PI * g_test_rand_double ()));
  drawn = TRUE;
  return values;
}

/* The object's code at its own pixel (x, y), where the background has @behind. */
static gint
object_code (const SeamScene *scene, gboolean chroma, gint x, gint y, gint behind)
{
  const gint code =
      scene->object.contrast +
      (scene->object.texture ? (gint) (scene->object.texture * pattern (2 * x, y, 5)) : 0);

  if (scene->object.chroma_only)
    return chroma ? 128 + code : behind;
  return chroma ? 128 : 110 + code;
}

static void
paint_component (SeamStage *stage, guint camera, guint c, ClsRect object, GRand *dice)
{
  const SeamScene *scene = &stage->scene;
  TestPicture *picture = stage->cameras[camera];
  const gboolean chroma = is_chroma (&picture->video, c);
  const gint16 *background = stage->backgrounds[camera][c], *noise = noise_values ();
  const gint gain = 100 + (camera && !chroma ? scene->brighter : 0);
  guint start = 0;

  FOR_SAMPLES (picture, c, x, y) {
    const gint u = canvas_x (stage, camera, c, x), v = canvas_y (stage, camera, c, y);
    gint code = *background++;

    if (x == 0 && y % (1U << scene->grain) == 0)
      start = g_rand_int_range (dice, 0, NOISE_VALUES);
    if (u >= object.x0 && u < object.x1 && v >= object.y0 && v < object.y1)
      code = object_code (scene, chroma, u - object.x0, v - object.y0, code);
    code = code * gain * 256 / 100 + 128 +
           scene->noise * noise[(start + (x >> scene->grain)) % NOISE_VALUES];
    test_picture_set (
        picture, c, x, y, CLAMP (code, 0, 65535) >> (16 - picture->video.format->bits));
  }
}

guint
seam_stage_run (SeamStage *stage, gint position)
{
  guint8 *owner = stage->owners;
  guint changed = 0;

  if (stage->frames++ % MAX (stage->scene.key_frames, 1) == 0)
    stage->noise_seed = g_test_rand_int ();

  g_autoptr (GRand) dice = g_rand_new_with_seed (stage->noise_seed);

  for (guint i = 0; i < 2; i++)
    for (guint c = 0; c < 3 && stage->backgrounds[i][c]; c++)
      paint_component (stage, i, c, object_in (stage, i, position), dice);

  const TestPicture *mask = test_blend_run (stage->blend, stage->cameras, 2);

  for (gint y = stage->overlap.y0; y < stage->overlap.y1; y++)
    for (gint x = stage->overlap.x0; x < stage->overlap.x1; x++, owner++) {
      const guint8 first = test_picture_get (mask, 0, x, y) >> (mask->video.format->bits - 1);

      changed += first != *owner;
      *owner = first;
    }
  return changed;
}

gboolean
seam_stage_cuts (const SeamStage *stage, gint position, gint margin)
{
  const ClsRect overlap = stage->overlap;
  const gint wider = margin * stage->dx, higher = margin * stage->dy;
  guint owners = 0;

  for (guint i = 0; i < 2; i++) {
    const ClsRect object = object_in (stage, i, position);
    const ClsRect near = cls_rect_intersect (overlap,
        (ClsRect){object.x0 - wider, object.y0 - higher, object.x1 + wider, object.y1 + higher});

    for (gint y = near.y0; y < near.y1; y++)
      for (gint x = near.x0; x < near.x1; x++)
        owners |= 1U << stage->owners[(y - overlap.y0) * stage->scene.width + x - overlap.x0];
  }
  return owners == 3;
}

gint
seam_stage_offset (const SeamStage *stage, gint y)
{
  gint count = 0;

  for (gint x = 0; x < stage->scene.width; x++)
    count += stage->owners[y * stage->scene.width + x];
  return count;
}
