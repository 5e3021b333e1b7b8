#include "rig/pto-comments.h"

#include <string.h>

/* #-imgfile WIDTH HEIGHT "NAME" */
static gboolean
read_ptgui_file (ClsImage *image, ClsPtoLine *line)
{
  guint words = 0;

  for (; words < 3 && cls_pto_next (line); words++) {
    if (words < 2 && !cls_pto_whole (line, 1, CLS_MAX_SIDE, words ? &image->height : &image->width))
      return FALSE;
  }
  if (words < 3)
    return !line->cut && cls_pto_fail (line, "#-imgfile needs a width, a height and a file name");
  g_free (image->name);
  image->name = g_strconcat (line->key, line->value, NULL);
  return TRUE;
}

gboolean
cls_pto_comments_read (ClsPtoComments *self, ClsPtoLine *line)
{
  static const struct {
    const char *word, *what, *unused; /* the characters of a value that asks for nothing */
  } refused[] = {
      {"#-viewpoint", "viewpoint correction", " \t0.-"},
      {"#-sourcemask", "a painted mask", " \t"},
      {"#-imginactive", "leaving an image out", " \t"},
      {"#-rect_compression_x", "horizontal compression", " \t0."},
      {"#-rect_compression_y", "vertical compression", " \t0."},
      {"#-cylindrical_compression_y", "vertical compression", " \t0."},
  };

  for (guint i = 0; i < G_N_ELEMENTS (refused); i++)
    if (cls_pto_take (line, refused[i].word))
      return line->rest[strspn (line->rest, refused[i].unused)] == '\0' ||
             cls_pto_fail (line, "%s (%s) is not supported; take it out in PTGui", refused[i].what,
                 refused[i].word);

  if (cls_pto_take (line, "#-hugin"))
    self->next.image.disabled = strstr (line->rest, " disabled") != NULL;
  else if (cls_pto_take (line, "#-dummyimage"))
    self->dummy = TRUE;
  else if (cls_pto_take (line, CLS_PTO_PTGUI_CROP))
    self->ptgui_crop = TRUE;
  else if (cls_pto_take (line, "#-outputcrop")) {
    const double *edges = self->output_crop;

    if (cls_text_numbers (line->rest, " \t", self->output_crop, 4) != 4 ||
        !(edges[0] >= 0 && edges[0] < edges[1] && edges[1] <= 1) ||
        !(edges[2] >= 0 && edges[2] < edges[3] && edges[3] <= 1))
      return cls_pto_fail (line, "#-outputcrop needs left, right, top and bottom, from 0 to 1");
  } else if (cls_pto_take (line, "#-imgfile")) {
    self->ptgui = TRUE;
    return read_ptgui_file (&self->next.image, line);
  }
  return TRUE;
}
