/* Short ways to make a layout from text and to ask it about one point. */
#pragma once

#include "rig/rig.h"

/* The bytes of a file in samples/. */
char *sample_text (const char *name);

/* A copy of @text with the first @from, which must be there, replaced. */
char *edited (const char *text, const char *from, const char *to);

/* These must succeed. @params may be NULL. */
ClsLayout *layout_of_text (const char *text, const ClsLayoutParams *params);
ClsLayout *layout_of_placement (const ClsPlacement *placement, const ClsLayoutParams *params);

ClsMapped map_at (const ClsLayout *layout, guint camera, double x, double y);
void assert_maps_to (
    const ClsLayout *layout, guint camera, double x, double y, double to_x, double to_y);
void assert_same_layout (const ClsLayout *a, const ClsLayout *b);

/* Checks that *@error is ours and holds @part, and clears it. */
void assert_error_says (GError **error, const char *part);
