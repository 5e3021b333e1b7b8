/* What both libFuzzer targets do with a rig once it has been read. */
#pragma once

#include "rig/rig.h"

#include <math.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* A refusal is one line of UTF-8. */
static inline void
check_refusal (const GError *error)
{
  g_assert_true (
      error && g_utf8_validate (error->message, -1, NULL) && !strchr (error->message, '\n'));
}

/* A point that a camera shows lies in its stream, and has finite gains. */
static inline void
check_rig (ClsRig *rig, ClsLayoutParams *params)
{
  enum { WIDTH = 320, HEIGHT = 240, COLUMNS = 9, ROWS = 5 };
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    params->streams[i] = (ClsSize){WIDTH, HEIGHT};

  g_autoptr (ClsLayout) layout = cls_layout_new (rig, params, &error);

  if (!layout) {
    check_refusal (error);
    return;
  }

  const ClsCanvas *canvas = cls_layout_canvas (layout);

  for (guint i = 0; i < canvas->n_cameras * ROWS; i++) {
    ClsMapped row[COLUMNS];
    float gains[3];

    cls_layout_map (layout, i / ROWS, -1, canvas->height * (i % ROWS) / (ROWS - 1.0),
        canvas->width / (COLUMNS - 1.0), COLUMNS, row);
    for (const ClsMapped *point = row; point < row + COLUMNS; point++) {
      if (!(point->inside >= 0))
        continue;
      g_assert_true (point->x > -1 && point->x < WIDTH && point->y > -1 && point->y < HEIGHT);
      cls_layout_photometry (layout, i / ROWS, point->x, point->y, gains);
      g_assert_true (isfinite (point->inside + gains[0] + gains[1] + gains[2]));
    }
  }
}
