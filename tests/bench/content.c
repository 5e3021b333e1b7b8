/* Pictures to time with. A flat one would flatter seams and stereo. */
#include "bench.h"
#include "blend-support.h"

#include <string.h>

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
bench_repeat (const TestPicture *tile, guint x, guint width, guint height)
{
  ClsVideo video = tile->video, before = tile->video;

  video.width = width;
  video.height = height;
  before.width = x;

  TestPicture *picture = test_picture_new (&video);

  for (guint p = 0; p < video.format->n_planes; p++) {
    const guint bytes = cls_video_row_bytes (&video, p), skipped = cls_video_row_bytes (&before, p),
                period = cls_video_row_bytes (&tile->video, p);

    for (guint y = 0; y < cls_video_rows (&video, p); y++) {
      const guint8 *from =
          tile->host.data[p] + y % cls_video_rows (&tile->video, p) * tile->host.stride[p];

      for (guint done = 0, length; done < bytes; done += length) {
        const guint at = (skipped + done) % period;

        length = MIN (period - at, bytes - done);
        memcpy (picture->host.data[p] + y * picture->host.stride[p] + done, from + at, length);
      }
    }
  }
  return picture;
}

/* The photograph with its three mirror images. It is made once. */
static const TestPicture *
find_tile (const char *format, gboolean darker)
{
  static GData *tiles[2];
  TestPicture *tile = g_datalist_get_data (&tiles[darker], format);

  if (tile)
    return tile;

  g_autofree char *path = g_build_filename (g_getenv ("CLS_TEST_DATA"), PHOTOGRAPH, NULL);
  g_autoptr (TestPicture) photograph = NULL;
  ClsVideo video = test_video (format, 1024, 768);

  if (g_file_test (path, G_FILE_TEST_EXISTS)) {
    photograph = test_picture_load (path, format);
  } else {
    photograph = test_picture_new (&video);
    test_picture_paint (photograph, paint_texture, video.format);
  }
  if (darker)
    test_picture_scale (photograph, (double[]){0.85, 0.85, 0.8});
  video = test_video (format, 2 * photograph->video.width, 2 * photograph->video.height);
  tile = test_picture_new (&video);
  test_picture_paint (tile, paint_tiled, photograph);
  g_datalist_set_data (&tiles[darker], format, tile);
  return tile;
}

TestPicture *
bench_picture (const char *format, guint width, guint height)
{
  return bench_repeat (find_tile (format, FALSE), 0, width, height);
}

TestPicture *
bench_darker_picture (const char *format, guint x, guint width, guint height)
{
  return bench_repeat (find_tile (format, TRUE), x, width, height);
}
