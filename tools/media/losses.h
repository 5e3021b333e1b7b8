/* The stretches of a recording that its frames or its sound are missing from, for the user. Times
 * are the recording's. */
#pragma once

#include "media/recording.h"

typedef struct ClsLosses ClsLosses;

/* @recording must outlive the result. What ends before @start is left out. */
ClsLosses *cls_losses_new (const ClsRecording *recording, ClsReadKind kind, gint64 start);
void cls_losses_free (ClsLosses *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsLosses, cls_losses_free)

/* Stretches that lie close together become one. @self may be NULL. */
void cls_losses_add (ClsLosses *self, gint64 from, gint64 to);

/* A sentence on the next stretch that is well over at @now, or if @last has begun by then; or NULL.
 */
char *cls_losses_take (ClsLosses *self, gint64 now, gboolean last);
