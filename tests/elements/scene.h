/* Small pictures and rigs for the elements' tests. */
#pragma once

#include "support.h"

#define BLACK 16 /* luma where no camera looks */
#define HELD 8   /* frames that start in the 250 ms for which a picture is held */

/* Options that leave each pixel to one camera, as it came, and a clblend that has them. */
#define UNBLENDED "levels=1 seam=straight exposure=false"
#define CUT "clblend overlap=16 " UNBLENDED

/* Grey, with this luma, in NV12. */
TestPicture *scene_flat (guint width, guint height, guint luma);
/* Every sample is a random code, but alpha is opaque. */
TestPicture *scene_random (const char *format, guint width, guint height);

/* Pushes a picture to each of the first two inputs, and pulls the result. */
TestPicture *scene_step (
    TestPipeline *pipeline, const TestPicture *left, const TestPicture *right, guint frame);
/* The one frame that @elements make of two pictures. */
TestPicture *scene_join (const char *elements, const TestPicture *left, const TestPicture *right);

/* Luma at half height, in the first column and in the last. */
guint scene_left (const TestPicture *picture);
guint scene_right (const TestPicture *picture);

void scene_assert_size (const TestPicture *picture, guint width, guint height);

/* As the manual says. The source's errors no longer count. */
void scene_remove_camera (TestPipeline *pipeline, const char *source_name, const char *pad_name);

/* Waits until the element has dealt with all that was sent to its @pad. */
void scene_drain (GstPad *pad);

/* The next camera-state message is about this pad and state. Returns its running time. */
GstClockTime scene_expect_camera (TestPipeline *pipeline, const char *pad, const char *state);

/* A Hugin project of @n 64x48 cameras, 60 degrees wide and 40 apart, from left to right, on a
 * canvas of 40 * n + 10 by 32 pixels and as many degrees, which they fill. */
const char *scene_rig (const char *name, guint n);
