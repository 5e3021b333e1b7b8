#include "media/losses.h"

#define CLOSE GST_SECOND
#define MOST_TOLD 20
#define TENTH (GST_SECOND / 10)

typedef struct {
  const ClsChapter *chapter;
  gint64 from, to;
} Stretch;

struct ClsLosses {
  const ClsRecording *recording;
  ClsReadKind kind;
  gint64 start;
  GArray *stretches;
  guint told;
};

ClsLosses *
cls_losses_new (const ClsRecording *recording, ClsReadKind kind, gint64 start)
{
  ClsLosses *self = g_new (ClsLosses, 1);
  *self = (ClsLosses){recording, kind, start, g_array_new (FALSE, FALSE, sizeof (Stretch)), 0};
  return self;
}

void
cls_losses_free (ClsLosses *self)
{
  g_array_unref (self->stretches);
  g_free (self);
}

void
cls_losses_add (ClsLosses *self, gint64 from, gint64 to)
{
  if (!self || to <= self->start)
    return;
  const ClsChapter *chapter = cls_recording_chapter_at (self->recording, from + (to - from) / 2);
  Stretch added = {chapter, MAX (from, chapter->start), MIN (to, chapter->start + chapter->length)};
  guint n = self->stretches->len;
  Stretch *last = n > self->told ? &g_array_index (self->stretches, Stretch, n - 1) : NULL;
  if (last && last->chapter == chapter && from <= last->to + CLOSE) {
    last->from = MIN (last->from, added.from);
    last->to = MAX (last->to, added.to);
  } else if (n < MOST_TOLD) {
    g_array_append_val (self->stretches, added);
  }
}

static char *
clock_text (gint64 time)
{
  int tenths = (int) (time / TENTH);
  return g_strdup_printf ("%d:%02d.%d", tenths / 600, tenths / 10 % 60, tenths % 10);
}

char *
cls_losses_take (ClsLosses *self, gint64 now, gboolean last)
{
  if (self->told == self->stretches->len)
    return NULL;
  const Stretch *stretch = &g_array_index (self->stretches, Stretch, self->told);
  if (now <= (last ? stretch->from : stretch->to + CLOSE))
    return NULL;

  self->told++;
  g_autofree char *from = clock_text (stretch->from - stretch->chapter->start + GST_MSECOND);
  g_autofree char *to = clock_text (stretch->to - stretch->chapter->start + TENTH - GST_MSECOND);
  return g_strdup_printf (self->kind == CLS_READ_SOUND
                              ? "%s has no sound that can be read from %s to %s, so the panorama "
                                "is silent there.%s"
                              : "%s has damaged or missing frames from %s to %s. Its picture "
                                "freezes or breaks up there; the cameras stay in step.%s",
      stretch->chapter->path, from, to,
      self->told == MOST_TOLD ? " Later places are not listed." : "");
}
