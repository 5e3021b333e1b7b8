/* The marked tiles of a map, as a list of jobs on the device. */
#pragma once

#include "blend/tiles.h"

typedef struct {
  cl_mem mem;
  guint count;
} ClsJobs;

/* Appends a ClsJob for each stretch of equal marks. Its kind is the mark less 1. On a GPU, a job
 * has about a work-group of pieces of @item_area. */
void cls_jobs_append (
    GArray *jobs, const ClsContext *context, const ClsTiles *tiles, guint item_area);
gboolean cls_jobs_upload (ClsJobs *self, const ClsContext *context, GArray *jobs, GError **error);
/* Both at once, for a program whose work-items compute blocks. */
gboolean cls_jobs_init (ClsJobs *self, const ClsContext *context, ClsProgram program,
    const ClsTiles *tiles, GError **error);
void cls_jobs_clear (ClsJobs *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsJobs, cls_jobs_clear)

/* The pixels of a block. */
guint cls_jobs_block_area (const ClsContext *context, ClsProgram program);

/* Launches a kernel whose first parameter is the jobs. Without jobs it does nothing. */
ClsRange cls_jobs_range (const ClsJobs *self, const ClsContext *context, const ClsKernel *kernel);
#define CLS_RUN_JOBS(context, kernel, jobs, error, ...)                                         \
  ((jobs)->count == 0 || CLS_RUN (kernel, (ClsRange[]){cls_jobs_range (jobs, context, kernel)}, \
                             error, CLS_MEM ((jobs)->mem), __VA_ARGS__))
