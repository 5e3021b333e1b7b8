/* What the blender's tests share. */
#pragma once

#include "blend/blender.h"
#include "support.h"

#define FOR_SAMPLES(picture, c, x, y)                                               \
  for (guint y = 0; (y) < cls_video_component_height (&(picture)->video, c); (y)++) \
    for (guint x = 0; (x) < cls_video_component_width (&(picture)->video, c); (x)++)

#define STRAIGHT(bands) ((ClsBlendParams){.levels = (bands), .seam = CLS_SEAM_STRAIGHT})
#define DEFAULTS ((ClsBlendParams){.seam = CLS_SEAM_DYNAMIC, .exposure = TRUE})

/* A blender with a picture for its output. */
typedef struct {
  ClsBlender *blender;
  ClsStorage storage;
  TestPicture *output;
  ClsFrame *inputs[CLS_MAX_CAMERAS]; /* of the last run */
} TestBlend;

/* Two pictures that overlap by so many columns, with every other value at its default. */
ClsPair test_pair (const TestPicture *left, const TestPicture *right, gint overlap);

/* The output has the first picture's coding. @inputs ends with NULL. */
TestBlend *test_blend_new_pair (
    ClsPair pair, TestPicture *const *inputs, ClsBlendParams params, ClsStorage storage);
/* Takes over @layout. */
TestBlend *test_blend_new_rig (
    ClsLayout *layout, TestPicture *const *inputs, ClsBlendParams params, ClsStorage storage);
void test_blend_free (TestBlend *blend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestBlend, test_blend_free)

/* Blends one frame of the @n inputs, of which any may be NULL, and returns the output. */
const TestPicture *test_blend_run (TestBlend *blend, TestPicture *const *inputs, guint n);

/* Enqueues the last run's frame once more. */
gboolean test_blend_enqueue (gpointer data, GError **error);

/* The layout of a rig file's @text, for these streams. */
ClsLayout *test_layout_of_width (const char *text, TestPicture *const *inputs, guint width);
#define test_layout(text, inputs) test_layout_of_width (text, inputs, 0)
/* Paints what the cameras see of @scene, which is as large as the canvas, into @inputs, to the
 * nearest pixel. Every second camera has its first component multiplied by @dimming. */
void test_pictures_film (
    const ClsLayout *layout, TestPicture *const *inputs, const TestPicture *scene, double dimming);

/* Multiplies R, G and B, and clips them. */
void test_picture_scale (TestPicture *picture, const double factors[3]);
/* The R, G and B of a pixel, from 0 to 1. */
void test_picture_rgb (const TestPicture *picture, guint x, guint y, double rgb[3]);

/* Smooth shapes with some fine detail, well away from black and white. */
TestPicture *test_picture_new_scene (const ClsVideo *video);
TestPicture *test_picture_new_flat (const ClsVideo *video, guint first, guint others);

/* The largest difference between two neighbouring samples of a component, black ones aside. */
guint test_picture_largest_step (const TestPicture *picture, guint component, gboolean wraps);

/* Writes NAME.png into $CLS_TEST_PICTURES, if that is set. */
void test_picture_keep (const TestPicture *picture, const char *name);
