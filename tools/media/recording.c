#include "media/recording.h"

#include "base/error.h"
#include "media/chapters.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/video/video.h>
#include <math.h>

#define HEAD_PACKETS 64
#define LONGEST_KEY_INTERVAL (10 * GST_SECOND)
/* Matroska's timestamps are whole milliseconds. */
#define ROUNDING (1100 * GST_USECOND)

typedef struct {
  GArray *head; /* the times of the first packets */
  gint64 key_interval;
  int fps_n, fps_d; /* as the caps have it */
} Packets;

static int
compare_times (gconstpointer a, gconstpointer b)
{
  gint64 first = *(const gint64 *) a, second = *(const gint64 *) b;
  return (first > second) - (first < second);
}

/* FALSE if the file ended first. */
static gboolean
read_head (ClsReader *reader, Packets *packets)
{
  while (packets->head->len < HEAD_PACKETS) {
    gint64 time;
    g_autoptr (GstSample) sample = cls_reader_next (reader, &time);
    if (!sample)
      return FALSE;
    if (time < 0)
      continue;
    if (packets->head->len == 0)
      gst_structure_get_fraction (gst_caps_get_structure (gst_sample_get_caps (sample), 0),
          "framerate", &packets->fps_n, &packets->fps_d);
    else if (!GST_BUFFER_FLAG_IS_SET (gst_sample_get_buffer (sample), GST_BUFFER_FLAG_DELTA_UNIT))
      packets->key_interval =
          MIN (packets->key_interval, time - g_array_index (packets->head, gint64, 0));
    g_array_append_val (packets->head, time);
  }
  return TRUE;
}

static gboolean
read_tail (ClsReader *reader, gint64 duration, GError **error)
{
  gint64 time = duration - GST_SECOND;
  if (time > cls_reader_last_time (reader) && !cls_reader_seek (reader, time, error))
    return FALSE;
  for (GstSample *sample; (sample = cls_reader_next (reader, &time));)
    gst_sample_unref (sample);
  return TRUE;
}

/* The usual step between the sorted @times, which dropped frames do not change; 0 if none. */
static double
usual_step (GArray *times)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (gint64));
  for (guint i = 1; i < times->len; i++) {
    gint64 step = g_array_index (times, gint64, i) - g_array_index (times, gint64, i - 1);
    if (step >= GST_MSECOND / 2)
      g_array_append_val (steps, step);
  }
  if (steps->len == 0)
    return 0;

  g_array_sort (steps, compare_times);
  gint64 median = g_array_index (steps, gint64, (steps->len - 1) / 2), sum = 0;
  guint n = 0;
  for (guint i = 0; i < steps->len; i++) {
    gint64 step = g_array_index (steps, gint64, i);
    if (ABS (step - median) <= median / 3) {
      sum += step;
      n++;
    }
  }
  return (double) sum / n;
}

/* Whether frames that are @step apart have the rate of @self. A dropped frame or a short last one
 * moves the average in the caps a little off a usual rate. */
static gboolean
has_step (const ClsRecording *self, double step, guint n_times)
{
  int n, d;
  double rounding = (double) ROUNDING / step / n_times;
  double tolerance = gst_video_guess_framerate ((GstClockTime) step, &n, &d)
                         ? MIN (0.0015 + rounding, 0.01)
                         : 0.01;
  return fabs (step / (double) cls_recording_span (self, 1) - 1) <= tolerance;
}

/* A camera that starts in the dark may speed up later. */
static double
quickest_step (ClsReader *reader, double step)
{
  const gint64 length = cls_reader_last_time (reader);
  for (int i = 1; i < 4 && cls_reader_seek (reader, length / 4 * i, NULL); i++) {
    g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));
    read_head (reader, &(Packets){.head = times});
    g_array_sort (times, compare_times);
    double later = times->len >= HEAD_PACKETS / 2 ? usual_step (times) : 0;
    step = later > 0 && later < 0.9 * step ? later : step;
  }
  return step;
}

/* At a variable rate the caps have an average, or nothing. */
static void
choose_rate (ClsRecording *self, const Packets *packets, ClsReader *reader)
{
  double step = usual_step (packets->head);
  gboolean named = packets->fps_n > 0 && packets->fps_d > 0;
  self->fps_n = named ? packets->fps_n : 30;
  self->fps_d = named ? packets->fps_d : 1;
  if (step <= 0 || (named && has_step (self, step, packets->head->len)))
    return;

  step = quickest_step (reader, step);
  if (!named || !has_step (self, step, packets->head->len))
    gst_video_guess_framerate ((GstClockTime) step, &self->fps_n, &self->fps_d);
}

/* Xvid leaves the places after an AVI's first frame empty, while it waits for B-frames. */
static gint64
find_origin (const ClsRecording *self, GArray *head, const ClsFileInfo *info)
{
  gint64 first = head->len ? g_array_index (head, gint64, 0) : 0;
  gint64 pause =
      head->len > 1 ? g_array_index (head, gint64, 1) - first - cls_recording_span (self, 1) : 0;
  return info->is_avi && pause > 0 && pause < cls_recording_span (self, 5) ? first + pause : first;
}

/* Whether the file's sound, if not its video, lasts as long as the header says. */
static gboolean
sound_reaches (const ClsChapter *chapter, gint64 time)
{
  const ClsReadParams params = {.kind = CLS_READ_SOUND, .rate = 8000, .channels = 1};
  g_autoptr (ClsReader) reader =
      chapter->sound_tracks ? cls_reader_open (chapter->path, &params, NULL) : NULL;
  if (!reader || !cls_reader_seek (reader, time, NULL))
    return FALSE;
  for (gint64 reached = 0; reached < time;) {
    g_autoptr (GstSample) sample = cls_reader_next (reader, &reached);
    if (!sample)
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_whole (ClsRecording *self, const ClsChapter *chapter, gint64 duration, GError **error)
{
  gint64 nearly = duration - GST_SECOND / 2 - cls_recording_span (self, 2);
  if (chapter->origin + chapter->length >= nearly || sound_reaches (chapter, nearly))
    return TRUE;

  g_autofree char *fact = g_strdup_printf ("%s is cut off after %.1f of its %.1f seconds",
      chapter->path, (double) chapter->length / GST_SECOND, (double) duration / GST_SECOND);
  if (chapter != &self->chapters[self->n_chapters - 1])
    return cls_fail (error, CLS_ERROR_FILE,
        "%s, which would put the chapters after it out of step. Copy it again.", fact);
  g_ptr_array_add (self->warnings, g_strdup_printf ("%s; the rest is missing.", fact));
  return TRUE;
}

static gboolean
check_file (const char *path, GError **error)
{
  GStatBuf status;
  if (g_stat (path, &status) != 0 || g_access (path, R_OK) != 0)
    return cls_fail (error, CLS_ERROR_FILE, "cannot read %s: %s.", path, g_strerror (errno));
  if (!S_ISREG (status.st_mode))
    return cls_fail (error, CLS_ERROR_FILE,
        "%s is not a file. For cameras and streams, use the clstitch element in a pipeline.", path);
  return status.st_size > 0 || cls_fail (error, CLS_ERROR_FILE, "%s is empty.", path);
}

static gboolean
add_chapter (ClsRecording *self, ClsChapter *chapter, GError **error)
{
  const ClsReadParams params = {.kind = CLS_READ_PACKETS};
  g_autoptr (ClsReader) reader =
      check_file (chapter->path, error) ? cls_reader_open (chapter->path, &params, error) : NULL;
  if (!reader)
    return FALSE;

  g_autoptr (GArray) head = g_array_new (FALSE, FALSE, sizeof (gint64));
  Packets packets = {.head = head, .key_interval = LONGEST_KEY_INTERVAL};
  ClsFileInfo info = cls_reader_info (reader);
  cls_reader_expect (reader, info.duration);
  if (!info.still && read_head (reader, &packets) && !read_tail (reader, info.duration, error))
    return FALSE;
  g_array_sort (head, compare_times);
  const gint64 last_time = cls_reader_last_time (reader);

  if (chapter == self->chapters) {
    self->info = info;
    self->key_interval = packets.key_interval;
    choose_rate (self, &packets, reader);
  } else if (!self->info.sound.tracks) {
    self->info.sound = info.sound;
  }
  if (info.has_unknown_sound && !info.sound.tracks)
    g_ptr_array_add (self->warnings,
        g_strdup_printf (
            "the sound of %s is left out, as GStreamer has no decoder for it. Its libav "
            "plugin has the usual ones.",
            chapter->path));
  chapter->sound_tracks = info.sound.tracks;
  chapter->origin = find_origin (self, head, &info);
  chapter->start = self->length;
  gint64 last = cls_recording_snap (self, last_time - chapter->origin);
  self->length = cls_recording_snap (self, chapter->start + last + cls_recording_span (self, 1));
  chapter->length = self->length - chapter->start;
  return info.still || check_whole (self, chapter, info.duration, error);
}

ClsRecording *
cls_recording_open (const char *path, GError **error)
{
  g_autoptr (ClsRecording) self = g_new0 (ClsRecording, 1);
  self->path = g_strdup (path);
  self->warnings = g_ptr_array_new_with_free_func (g_free);

  g_auto (GStrv) paths = g_file_test (path, G_FILE_TEST_IS_DIR)
                             ? cls_chapters_list (path, self->warnings, error)
                             : g_strdupv ((char *[]){self->path, NULL});
  if (!paths)
    return NULL;
  self->n_chapters = g_strv_length (paths);
  self->chapters = g_new0 (ClsChapter, self->n_chapters);
  for (guint i = 0; i < self->n_chapters; i++) {
    self->chapters[i].path = g_strdup (paths[i]);
    if (!add_chapter (self, &self->chapters[i], error))
      return NULL;
  }

  if (self->info.has_deep_dvd_pcm)
    g_ptr_array_add (self->warnings,
        g_strdup_printf ("the sound of %s will be distorted, as GStreamer misreads a DVD's PCM of "
                         "more than 16 bits. Convert it to 16 bits.",
            path));
  if (self->info.picture_streams > 1)
    g_ptr_array_add (self->warnings,
        g_strdup_printf ("%s has %u video tracks, and only the first is read. If they are lenses, "
                         "copy each track to a file of its own.",
            path, self->info.picture_streams));
  return g_steal_pointer (&self);
}

void
cls_recording_free (ClsRecording *self)
{
  for (guint i = 0; i < self->n_chapters; i++)
    g_free (self->chapters[i].path);
  g_free (self->chapters);
  g_ptr_array_unref (self->warnings);
  g_free (self->path);
  g_free (self);
}

const ClsChapter *
cls_recording_chapter_at (const ClsRecording *self, gint64 time)
{
  guint i = self->n_chapters - 1;
  while (i > 0 && self->chapters[i].start > time)
    i--;
  return &self->chapters[i];
}

gint64
cls_recording_span (const ClsRecording *self, guint64 frames)
{
  return (gint64) gst_util_uint64_scale (frames, self->fps_d * GST_SECOND, self->fps_n);
}

gint64
cls_recording_snap (const ClsRecording *self, gint64 time)
{
  gint64 snapped = cls_recording_span (
      self, gst_util_uint64_scale_round (MAX (time, 0), self->fps_n, self->fps_d * GST_SECOND));
  return ABS (snapped - time) <= ROUNDING ? snapped : time;
}
