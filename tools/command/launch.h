/* A pipeline as the words of a gst-launch-1.0 line. The same words are run and printed. */
#pragma once

#include <gst/gst.h>

typedef struct ClsLaunchLine ClsLaunchLine;

ClsLaunchLine *cls_launch_new (void);
void cls_launch_free (ClsLaunchLine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsLaunchLine, cls_launch_free)

/* Adds words, with spaces between them. The user's text does not belong here. */
void cls_launch_add (ClsLaunchLine *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Sets a string property of the last element that got a name=, to any text. */
void cls_launch_set (ClsLaunchLine *self, const char *property, const char *text);

/* The line for a POSIX shell. It loads the files in @plugins. */
char *cls_launch_to_shell (const ClsLaunchLine *self, const GPtrArray *plugins, GError **error);

GstElement *cls_launch_build (const ClsLaunchLine *self, GError **error);
