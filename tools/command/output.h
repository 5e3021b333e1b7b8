/* A file that gets its name only once it is finished. */
#pragma once

#include "command/cameras.h"

/* Refuses a path that is an input, or that exists unless --force is given. */
gboolean cls_output_check (
    const char *path, const ClsOptions *options, const ClsCameras *cameras, GError **error);

typedef struct {
  char *path;
  char *draft; /* an empty file beside it, to write to */
  gboolean replace;
} ClsOutput;

ClsOutput *cls_output_begin (const char *path, gboolean replace, GError **error);
gboolean cls_output_write (ClsOutput *self, const void *data, gsize size, GError **error);
gboolean cls_output_finish (ClsOutput *self, GError **error);

/* Deletes the draft of an output that was not finished. */
void cls_output_free (ClsOutput *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsOutput, cls_output_free)
