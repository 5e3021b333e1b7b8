#include "command/output.h"

#include "base/error.h"
#include "media/chapters.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

static gboolean
is_same_file (const char *path, const char *other)
{
  GStatBuf a, b;
  return other && g_stat (path, &a) == 0 && g_stat (other, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

static gboolean
is_input (const char *path, const ClsOptions *options, const ClsCameras *cameras)
{
  for (guint i = 0; i < cameras->n; i++)
    for (guint j = 0; j < cameras->all[i].recording->n_chapters; j++)
      if (is_same_file (path, cameras->all[i].recording->chapters[j].path))
        return TRUE;
  return is_same_file (path, options->rig);
}

static gboolean
cannot_write (const char *path, int code, GError **error)
{
  return cls_fail (error, CLS_ERROR_FILE, "cannot write %s: %s.", path, g_strerror (code));
}

gboolean
cls_output_check (
    const char *path, const ClsOptions *options, const ClsCameras *cameras, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  if (is_input (path, options, cameras))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the output %s is one of the inputs. Give it another name.", path);
  for (guint i = 0; i < cameras->n; i++)
    if (cls_chapters_takes (name) && is_same_file (folder, options->inputs[i]))
      return cls_fail (error, CLS_ERROR_SETTINGS,
          "the output %s would become a chapter of the camera %s. Write it to another folder.",
          path, options->inputs[i]);

  GStatBuf status;
  if (g_stat (path, &status) == 0 && !S_ISREG (status.st_mode))
    return cls_fail (error, CLS_ERROR_FILE, "%s is not a regular file. Give another name.", path);
  if (g_lstat (path, &status) == 0 && !options->force && !options->print_pipeline)
    return cls_fail (error, CLS_ERROR_FILE,
        "%s already exists. Give another name, or --force to overwrite it.", path);
  return g_access (folder, W_OK) == 0 || cannot_write (path, errno, error);
}

ClsOutput *
cls_output_begin (const char *path, gboolean replace, GError **error)
{
  /* The draft's name does not grow with the output's, which may be as long as a name can be. */
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *draft = g_build_filename (folder, "clstitch-XXXXXX.unfinished", NULL);
  int fd = g_mkstemp_full (draft, O_WRONLY, 0666);
  if (fd < 0) {
    cannot_write (path, errno, error);
    return NULL;
  }
  g_close (fd, NULL);

  ClsOutput *self = g_new (ClsOutput, 1);
  *self = (ClsOutput){g_strdup (path), g_steal_pointer (&draft), replace};
  return self;
}

gboolean
cls_output_write (ClsOutput *self, const void *data, gsize size, GError **error)
{
  if (g_file_set_contents_full (
          self->draft, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0666, error))
    return TRUE;
  g_prefix_error (error, "cannot write %s: ", self->path);
  return FALSE;
}

gboolean
cls_output_finish (ClsOutput *self, GError **error)
{
  /* Hours of work are kept even if the name was taken meanwhile. */
  g_autofree char *draft = g_steal_pointer (&self->draft);
  g_autoptr (GFile) from = g_file_new_for_path (draft);
  g_autoptr (GFile) to = g_file_new_for_path (self->path);
  if (g_file_move (from, to, self->replace ? G_FILE_COPY_OVERWRITE : 0, NULL, NULL, NULL, error))
    return TRUE;
  g_prefix_error (error, "the result is in %s, and could not be named %s: ", draft, self->path);
  return FALSE;
}

void
cls_output_free (ClsOutput *self)
{
  if (self->draft)
    g_unlink (self->draft);
  g_free (self->draft);
  g_free (self->path);
  g_free (self);
}
