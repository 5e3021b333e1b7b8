#include "command/progress.h"

#include "command/say.h"

#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 20
#define TERMINAL_INTERVAL (G_USEC_PER_SEC / 5)
#define LOG_INTERVAL (10L * G_USEC_PER_SEC)

void
cls_progress_update (ClsProgress *self, guint done)
{
  const gint64 now = g_get_monotonic_time ();
  const gboolean terminal = isatty (STDERR_FILENO);
  /* The speed is counted from the first frame, which waits for the kernels to be built. */
  if (!self->began && done > 0) {
    self->began = now;
    self->done_then = done;
  }
  if (cls_say_is_quiet () || done <= self->done_then || now <= self->began ||
      (self->shown && now - self->shown < (terminal ? TERMINAL_INTERVAL : LOG_INTERVAL)))
    return;

  self->shown = now;
  double share = (double) MIN (done, self->total) / self->total;
  double speed = (done - self->done_then) * (double) G_USEC_PER_SEC / (double) (now - self->began);
  g_autofree char *left = cls_clock_text ((1 - share) * self->total / speed);
  g_autofree char *bar = g_strnfill ((gsize) (share * BAR_WIDTH), '#');
  fprintf (stderr, "%s[%-*s] %3d%%  %u/%u  %.1f fps (%.2fx)  %s left%s", terminal ? "\r" : "",
      BAR_WIDTH, bar, (int) (100 * share), done, self->total, speed, speed / self->fps, left,
      terminal ? "\033[K" : "\n");
  self->on_screen = terminal;
}

void
cls_progress_hide (ClsProgress *self)
{
  if (self->on_screen)
    fputs ("\r\033[K", stderr);
  self->on_screen = FALSE;
}
