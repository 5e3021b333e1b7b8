/* A progress bar on a terminal, and a line now and then in a log. */
#pragma once

#include <glib.h>

typedef struct {
  guint total;  /* frames */
  double fps;   /* of the video */
  gint64 began; /* the monotonic time of the first frame; 0 before it */
  guint done_then;
  gint64 shown;
  gboolean on_screen;
} ClsProgress;

void cls_progress_update (ClsProgress *self, guint done);

/* Takes the bar away, so that a message can be printed. */
void cls_progress_hide (ClsProgress *self);
