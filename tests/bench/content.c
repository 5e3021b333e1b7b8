/* Pictures to time with. A flat one would flatter seams and stereo. */
#include "bench.h"

#define PHOTOGRAPH "photos/kayak/kayak_02.jpg"

static guint
mirror (guint at, guint size)
{
  return at / size % 2 ? size - 1 - at % size : at % size;
}

static guint
paint_tiled (guint component, guint x, guint y, gconstpointer data)
{
  const TestPicture *tile = data;

  return test_picture_get (tile, component,
      mirror (x, cls_video_component_width (&tile->video, component)),
      mirror (y, cls_video_component_height (&tile->video, component)));
}

/* Patches of five sizes, laid over each other. */
static guint
paint_texture (guint component, guint x, guint y, gconstpointer data)
{
  const ClsFormat *format = data;
  guint code = 40;

  if (component == 3)
    return 255;
  for (guint scale = 0; scale < 10; scale += 2) {
    guint32 hash = ((x >> scale) * 0x9E3779B1U ^ (y >> scale) * 0x85EBCA77U) + component + scale;

    code += ((hash ^ hash >> 15) * 0xC2B2AE3DU >> 24) * (scale + 3) / 50;
  }
  return code << (format->bits - 8);
}

TestPicture *
bench_picture (const char *format, guint width, guint height)
{
  g_autofree char *path = g_build_filename (g_getenv ("CLS_TEST_DATA"), PHOTOGRAPH, NULL);
  g_autoptr (TestPicture) tile = NULL;
  ClsVideo video = test_video (format, width, height), tile_video = test_video (format, 1024, 768);
  TestPicture *picture = test_picture_new (&video);

  if (g_file_test (path, G_FILE_TEST_EXISTS)) {
    tile = test_picture_load (path, format);
  } else {
    tile = test_picture_new (&tile_video);
    test_picture_paint (tile, paint_texture, video.format);
  }
  test_picture_paint (picture, paint_tiled, tile);
  return picture;
}
