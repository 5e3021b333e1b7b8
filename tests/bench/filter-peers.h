/* OpenCV and libyuv on the work of clconvert and clpyramid. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#include "filter/pyramid.h"
#include "picture.h"

typedef struct {
  const TestPicture *from; /* NV12 */
  TestPicture *to;         /* RGBA */
} ConvertJob;

void convert_with_libyuv (gpointer job);
void convert_with_opencv (gpointer job);

#define PYRAMID_JOB_LEVELS 5

typedef struct {
  TestPicture *levels[PYRAMID_JOB_LEVELS];
  ClsPyramidParams params;
} PyramidJob;

void pyramid_with_opencv (gpointer job);

G_END_DECLS
