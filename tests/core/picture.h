/* Pictures in host memory, for tests. Random values come from g_test's seed. */
#pragma once

#include "device/frame.h"

/* Its rows have a random stride and alignment, and guard bytes all around them. */
typedef struct {
  ClsVideo video;
  ClsHostFrame host;
  ClsFrame *frame; /* see test_picture_frame() */
  guint8 *blocks[CLS_MAX_PLANES];
  gsize block_bytes[CLS_MAX_PLANES];
} TestPicture;

/* For a program that is no g_test: from now on, rows are laid out as a decoder's are. */
void test_pictures_make_plain (void);

/* BT.709 with chroma cosited in x; full range unless the format is YUV. */
ClsVideo test_video (const char *format, guint width, guint height);

/* Filled with a poison value, for an output. */
TestPicture *test_picture_new (const ClsVideo *video);
/* Every sample is a random code. */
TestPicture *test_picture_new_random (const ClsVideo *video);
/* A copy of a rectangle, whose corner is on the chroma grid. */
TestPicture *test_picture_crop (
    const TestPicture *from, guint x, guint y, guint width, guint height);
void test_picture_free (TestPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPicture, test_picture_free)

/* The code of a component's sample, without the format's shift. x and y count that component's own
 * samples: see cls_video_component_width(). */
guint test_picture_get (const TestPicture *picture, guint component, guint x, guint y);
void test_picture_set (TestPicture *picture, guint component, guint x, guint y, guint code);

/* 1, 3 or 4; the padding byte of RGBx counts. */
guint test_picture_components (const TestPicture *picture);

typedef guint (*TestPaint) (guint component, guint x, guint y, gconstpointer data);
void test_picture_paint (TestPicture *picture, TestPaint paint, gconstpointer data);
void test_picture_fill (TestPicture *picture, const guint codes[4]);

/* The largest difference between two codes. The padding byte of RGBx is left out. */
guint test_picture_difference (const TestPicture *a, const TestPicture *b);
/* The same as an assertion, which names the first sample at fault. */
void test_picture_assert_near (const TestPicture *actual, const TestPicture *expected, guint codes);
void test_picture_check_guards (const TestPicture *picture);

/* A PNG or JPEG file in any format, coded as test_video() says. A 16-bit grey PNG keeps its values
 * as GRAY16_LE. */
TestPicture *test_picture_load (const char *path, const char *format);
/* Writes an 8-bit PNG. */
void test_picture_save (const TestPicture *picture, const char *path);
