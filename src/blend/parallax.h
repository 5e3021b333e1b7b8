/* Aligns the two pictures of a join where they overlap: each moves part of the way to the other. */
#pragma once

#include "blend/parallax-strip.h"

typedef struct ClsParallax ClsParallax;

ClsParallax *cls_parallax_new (const ClsContext *context, const ClsStrip *strip, GError **error);
void cls_parallax_free (ClsParallax *self);

/* Fills in @moved with pictures that hold the strip's tiles alone, until the next run. */
gboolean cls_parallax_run (
    ClsParallax *self, const ClsPictures *pictures, ClsPictures *moved, GError **error);
