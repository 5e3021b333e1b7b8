/* What the element tests share: a pipeline that takes and gives the pictures of the core's tests.
 * Every failure in here, and every wait that runs out, ends the test with a message. */
#pragma once

#include "picture-gst.h"

#include <gst/check/gstcheck.h>

/* Runs the tests that @add_tests adds, each in a process of its own. Drivers do not survive a
 * fork, so @add_tests must not open a device. GST_CHECKS=name picks one test; CK_FORK=no runs all
 * in one process, where a failure leaves its pipeline running and so never returns. */
int test_main (int argc, char **argv, void (*add_tests) (TCase *tests));

/* @usual, or the number in the environment variable @name. */
guint test_count (const char *name, guint usual);

/* Writes a file into a folder that test_main() removes, and returns its path, which lasts as long.
 */
const char *test_write_file (const char *name, const char *format, ...) G_GNUC_PRINTF (2, 3);

#define TEST_FRAME_TIME(number) gst_util_uint64_scale (number, GST_SECOND, TEST_FPS)

typedef struct {
  GstElement *pipeline;
  GstSample *sample;                    /* the last that was pulled */
  GAsyncQueue *ends, *warnings, *notes; /* errors and EOS; warnings; element and QoS messages */
} TestPipeline;

/* As gst-launch-1.0 reads it. It is left in NULL. */
TestPipeline *test_pipeline_new (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* The first element described is named "e". An appsrc "inN" feeds its sink_N for each N below
 * @n_inputs, and the last element feeds an appsink "out" that does not sync. It is left playing. */
TestPipeline *test_pipeline_new_joining (guint n_inputs, const char *format, ...)
    G_GNUC_PRINTF (2, 3);

/* Asserts that there is no error and no warning that the test has not expected. */
void test_pipeline_free (TestPipeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPipeline, test_pipeline_free)

/* An element, or with "element.pad" a pad. Not a new reference. */
gpointer test_pipeline_get (TestPipeline *self, const char *name);

void test_pipeline_play (TestPipeline *self);
/* Waits until every element plays. The sink plays first, and if a flush reaches it before the
 * others do, GStreamer leaves it paused for good. So this goes before each flush and seek. */
void test_pipeline_settle (TestPipeline *self);
/* Waits until each source has ended, and so has posted any error of its own. */
void test_pipeline_await_sources (TestPipeline *self);

/* A copy with the picture's own strides, odd offsets, and a GstVideoMeta that says so. */
GstBuffer *test_picture_buffer (const TestPicture *picture, guint frame);

/* To the appsrc "inN". It takes @caps, which may be NULL, and @buffer. */
void test_pipeline_push_buffer (TestPipeline *self, guint input, GstCaps *caps, GstBuffer *buffer);
void test_pipeline_push (TestPipeline *self, guint input, const TestPicture *picture, guint frame);
/* Ends the appsrc "inN". */
void test_pipeline_end (TestPipeline *self, guint input);

/* The next picture of the appsink "out", or NULL at the end. */
TestPicture *test_pipeline_pull (TestPipeline *self);
/* Of the last that was pulled. */
GstClockTime test_pipeline_pts (TestPipeline *self);
const GstStructure *test_pipeline_caps (TestPipeline *self);

void test_pipeline_assert_no_error (TestPipeline *self);

/* Plays until an error, and asserts that it is the only one, comes from "e", and contains @text. */
void test_pipeline_expect_error (TestPipeline *self, const char *text);
void test_pipeline_expect_warning (TestPipeline *self, const char *text);

/* The next message of @queue. */
GstMessage *test_pipeline_pop (TestPipeline *self, GAsyncQueue *queue);
