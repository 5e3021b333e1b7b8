/* Stands between the plugin and OpenCL in a program that exports it. It makes calls fail, and
 * counts handles. */
#pragma once

#include <glib.h>

/* A call, with the @depth innermost of the plugin's functions that led to it. */
typedef struct {
  const char *function;
  guint64 path;
} ShimSite;

/* Makes no call fail, and notes the ShimSite of each in @sites, unless it is there. */
void shim_record (GArray *sites, guint depth);

/* Makes the next call at @site fail; if @for_good, every call after it too, but for those that let
 * go of a handle. With NULL, no call fails. Returns whether the last site was reached. */
gboolean shim_fail (const ShimSite *site, gboolean for_good);

/* Makes devices that are opened from now on report this much memory; 0 is their own. */
void shim_limit_memory (guint64 bytes);

/* References to OpenCL objects that the plugin holds. */
gint shim_handles (void);

/* Calls of clBuildProgram so far. */
gint shim_builds (void);
