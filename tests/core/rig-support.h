/* What the tests of rigs share. */
#pragma once

#include "blend-support.h"

typedef struct {
  TestPicture *at[CLS_MAX_CAMERAS + 1];
  guint count;
} Inputs;

void inputs_clear (Inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Inputs, inputs_clear)

/* Flat pictures; every second is 40 codes brighter, and every third lies between. */
Inputs flat_inputs (guint count, const char *format, guint width, guint height);

ClsLayout *layout_of_homographies (
    const Inputs *inputs, const char *const *homographies, guint width, guint height);

/* A rig of two cameras of one size, of which the second lies (@x, @y) from the first. */
TestBlend *blend_shifted (
    TestPicture *const *cameras, gint x, gint y, ClsBlendParams params, ClsStorage storage);
