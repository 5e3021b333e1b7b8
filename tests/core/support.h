/* What the core's tests share. Every failure in here ends the test with a message. */
#pragma once

#include "picture.h"

/* In place of g_test_init() and g_test_run(). */
void test_init (int *argc, char ***argv);
int test_run (void);

/* One device for the whole program: the default, or what $CLS_TEST_DEVICE selects. */
ClsDevice *test_device (void);
void test_close_device (void); /* test_run() does it */

/* TRUE under Oclgrind (CLS_TEST_SMALL=1), which runs about a million operations a second: keep
 * pictures near 50 pixels a side there, make few rounds, and skip photographs. */
gboolean test_small (void);
/* The same, but it marks the test as skipped there. Other tests must run its kernels. */
gboolean test_too_slow (void);

/* Each format and storage costs a CPU driver seconds of compiling. So where it stands in for a GPU,
 * these two leave the other formats and the images to the same test under Oclgrind. */
void test_add_formats (const char *path, GTestFunc test);
/* Adds @path/buffer and @path/image. */
void test_add_storages (const char *path, void (*test) (ClsStorage storage));

/* The path of a file under $CLS_TEST_DATA. Where there is none, the test is marked as skipped and
 * the result is NULL. */
char *test_data_path (const char *name);

/* The frame that kernels see of a picture, which owns it. On a CPU, in buffer storage, it lies in
 * the picture's own memory; otherwise each call uploads the picture. */
ClsFrame *test_picture_frame (TestPicture *picture, ClsStorage storage);

/* Waits for the device, brings the frame's content back, and checks the guard bands. */
void test_picture_fetch (TestPicture *picture);

#define RANDOM(least, most) g_test_rand_int_range (least, (most) + 1)

/* Runs @call, whose last argument is &error, and asserts that it succeeds. */
#define TEST_OK(call)          \
  G_STMT_START                 \
  {                            \
    GError *error = NULL;      \
    gboolean ok_ = !!(call);   \
    g_assert_no_error (error); \
    g_assert_true (ok_);       \
  }                            \
  G_STMT_END
