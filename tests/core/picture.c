#include "picture.h"

#include <string.h>

#define GUARD 0xA5
#define POISON 0xC0
#define GUARD_BYTES 128

#define EACH_SAMPLE(picture, c, x, y)                                            \
  for (guint c = 0; (c) < test_picture_components (picture); (c)++)              \
    for (guint y = 0, rows_ = cls_video_component_height (&(picture)->video, c), \
               width_ = cls_video_component_width (&(picture)->video, c);        \
         (y) < rows_; (y)++)                                                     \
      for (guint x = 0; (x) < width_; (x)++)

static gboolean plain;

void
test_pictures_make_plain (void)
{
  plain = TRUE;
}

ClsVideo
test_video (const char *format, guint width, guint height)
{
  ClsVideo video = {cls_format_find (format), width, height, .cosited_x = TRUE};

  g_assert_nonnull (video.format);
  video.full_range = video.format->model != CLS_MODEL_YUV;
  return video;
}

TestPicture *
test_picture_new (const ClsVideo *video)
{
  TestPicture *self = g_new0 (TestPicture, 1);

  self->video = *video;
  for (guint p = 0; p < video->format->n_planes; p++) {
    gssize bytes = cls_video_row_bytes (video, p), rows = cls_video_rows (video, p);
    gssize stride = (bytes + 3) / 4 * 4;

    if (!plain)
      stride = bytes + (g_test_rand_int_range (0, 4) ? g_test_rand_int_range (1, 40) : 0);

    self->block_bytes[p] = stride * rows + 3 * GUARD_BYTES;
    self->blocks[p] = memset (g_malloc (self->block_bytes[p]), GUARD, self->block_bytes[p]);
    self->host.data[p] = self->blocks[p] + GUARD_BYTES +
                         (plain ? -(guintptr) self->blocks[p] % GUARD_BYTES
                                : (guintptr) g_test_rand_int_range (0, 32));
    self->host.stride[p] = stride;
    for (gssize y = 0; y < rows; y++)
      memset (self->host.data[p] + y * stride, POISON, bytes);
  }
  return self;
}

TestPicture *
test_picture_new_random (const ClsVideo *video)
{
  TestPicture *self = test_picture_new (video);
  guint32 state = (plain ? g_random_int () : (guint32) g_test_rand_int ()) | 1;

  EACH_SAMPLE (self, c, x, y) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    test_picture_set (self, c, x, y, state >> (32 - video->format->bits));
  }
  return self;
}

TestPicture *
test_picture_crop (const TestPicture *from, guint x, guint y, guint width, guint height)
{
  ClsVideo video = from->video, corner = from->video;

  g_assert_cmpuint (x + width, <=, video.width);
  g_assert_cmpuint (y + height, <=, video.height);
  video.width = width;
  video.height = height;
  corner.width = x;
  corner.height = y;

  TestPicture *self = test_picture_new (&video);

  EACH_SAMPLE (self, c, i, j) {
    guint column = MIN (cls_video_component_width (&corner, c) + i,
        cls_video_component_width (&from->video, c) - 1);
    guint row = MIN (cls_video_component_height (&corner, c) + j,
        cls_video_component_height (&from->video, c) - 1);

    test_picture_set (self, c, i, j, test_picture_get (from, c, column, row));
  }
  return self;
}

void
test_picture_free (TestPicture *picture)
{
  if (!picture)
    return;
  if (picture->frame)
    cls_device_finish (picture->frame->device, NULL);
  cls_frame_free (picture->frame);
  for (guint p = 0; p < CLS_MAX_PLANES; p++)
    g_free (picture->blocks[p]);
  g_free (picture);
}

static guint8 *
sample_at (const TestPicture *self, guint component, guint x, guint y)
{
  const ClsFormat *format = self->video.format;
  const ClsComponent *c = &format->components[component];

  return self->host.data[c->plane] + y * self->host.stride[c->plane] +
         (gsize) (c->offset + x * c->step) * format->bytes;
}

guint
test_picture_get (const TestPicture *picture, guint component, guint x, guint y)
{
  const ClsFormat *format = picture->video.format;
  const guint8 *at = sample_at (picture, component, x, y);

  return (format->bytes == 2 ? at[0] | at[1] << 8 : at[0]) >> format->shift;
}

void
test_picture_set (TestPicture *picture, guint component, guint x, guint y, guint code)
{
  const ClsFormat *format = picture->video.format;
  guint8 *at = sample_at (picture, component, x, y);

  at[0] = code << format->shift;
  if (format->bytes == 2)
    at[1] = code << format->shift >> 8;
}

guint
test_picture_components (const TestPicture *picture)
{
  const ClsComponent *components = picture->video.format->components;

  return components[3].step ? 4 : components[1].step ? 3 : 1;
}

void
test_picture_paint (TestPicture *picture, TestPaint paint, gconstpointer data)
{
  EACH_SAMPLE (picture, c, x, y)
    test_picture_set (picture, c, x, y, paint (c, x, y, data));
}

void
test_picture_fill (TestPicture *picture, const guint codes[4])
{
  EACH_SAMPLE (picture, c, x, y)
    test_picture_set (picture, c, x, y, codes[c]);
}

static gboolean
same_bytes (const TestPicture *a, const TestPicture *b)
{
  for (guint p = 0; p < a->video.format->n_planes; p++)
    for (guint y = 0; y < cls_video_rows (&a->video, p); y++)
      if (memcmp (a->host.data[p] + y * a->host.stride[p], b->host.data[p] + y * b->host.stride[p],
              cls_video_row_bytes (&a->video, p)) != 0)
        return FALSE;
  return TRUE;
}

static guint
compare (const TestPicture *a, const TestPicture *b, guint allowed)
{
  guint largest = 0;

  g_assert_cmpstr (a->video.format->name, ==, b->video.format->name);
  g_assert_cmpuint (a->video.width, ==, b->video.width);
  g_assert_cmpuint (a->video.height, ==, b->video.height);
  if (same_bytes (a, b))
    return 0;
  EACH_SAMPLE (a, c, x, y) {
    guint first = test_picture_get (a, c, x, y), second = test_picture_get (b, c, x, y);

    if (c < 3 || a->video.format->has_alpha)
      largest = MAX (largest, MAX (first, second) - MIN (first, second));
    if (largest > allowed)
      g_error ("%s %ux%u: component %u at (%u, %u) is %u, not %u", a->video.format->name,
          a->video.width, a->video.height, c, x, y, first, second);
  }
  return largest;
}

guint
test_picture_difference (const TestPicture *a, const TestPicture *b)
{
  return compare (a, b, G_MAXUINT);
}

void
test_picture_assert_near (const TestPicture *actual, const TestPicture *expected, guint codes)
{
  compare (actual, expected, codes);
}

void
test_picture_check_guards (const TestPicture *picture)
{
  for (guint p = 0; p < picture->video.format->n_planes; p++) {
    gssize bytes = cls_video_row_bytes (&picture->video, p), stride = picture->host.stride[p];
    gssize first = picture->host.data[p] - picture->blocks[p];
    gssize end = stride * cls_video_rows (&picture->video, p);

    for (gssize at = -first; at < (gssize) picture->block_bytes[p] - first; at++) {
      if (at >= 0 && at < end && at % stride == 0)
        at += bytes - 1;
      else if (picture->host.data[p][at] != GUARD)
        g_error ("%s %ux%u: byte %zd of row %zd, outside plane %u, was written",
            picture->video.format->name, picture->video.width, picture->video.height, at % stride,
            at / stride, p);
    }
  }
}
