/* Programs, built from the files of kernels/, and their launches. */
#pragma once

#include "device/frame.h"

/* How many pieces of @by it takes to cover @n. */
#define CLS_DIV_UP(n, by) (((n) + (by) -1) / (by))

/* Belongs to one thread at a time. */
typedef struct ClsKernel ClsKernel;

typedef struct {
  const char *file;    /* in kernels/; its #include "..." lines are resolved there too */
  const char *options; /* -D options, or NULL. CPU and IMAGES are always defined, as 0 or 1 */
  ClsStorage storage;  /* of every plane argument; IMAGES=1 for CLS_STORAGE_IMAGE */
  const char *source;  /* if not NULL, the text of @file, which then need not be in kernels/ */
} ClsProgramParams;

/* A program is built once for each device and set of parameters, and its binary is kept on disk. */
ClsKernel *cls_kernel_new (
    ClsDevice *device, const ClsProgramParams *program, const char *name, GError **error);
void cls_kernel_free (ClsKernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsKernel, cls_kernel_free)

/* The most work-items that a group of this kernel can have. */
gsize cls_kernel_max_group (const ClsKernel *kernel);

typedef struct {
  gsize items[3]; /* 0 counts as 1. Rounded up to whole groups, so the kernel checks its bounds */
  gsize group[3]; /* 0 counts as 1. Halved, last dimension first, until the kernel can take it */
} ClsRange;

typedef struct {
  const ClsPlane *plane; /* fills the parameters of one SRC() or DST() */
  gsize size;
  gconstpointer value; /* NULL with a size is local memory */
} ClsArg;

#define CLS_PLANE(pointer) ((ClsArg){.plane = (pointer)})
#define CLS_MEM(mem) ((ClsArg){.size = sizeof (cl_mem), .value = &(cl_mem){(mem)}})
#define CLS_INT(number) ((ClsArg){.size = sizeof (cl_int), .value = &(cl_int){(cl_int) (number)}})
#define CLS_VALUE(lvalue) ((ClsArg){.size = sizeof (lvalue), .value = &(lvalue)})
#define CLS_LOCAL(bytes) ((ClsArg){.size = (bytes)})

/* Enqueues on the compute queue and returns at once, without a flush. */
gboolean cls_kernel_run (
    ClsKernel *kernel, const ClsRange *range, const ClsArg *args, guint n_args, GError **error);

#define CLS_RUN(kernel, range, error, ...)                      \
  cls_kernel_run (kernel, range, (const ClsArg[]){__VA_ARGS__}, \
      sizeof ((const ClsArg[]){__VA_ARGS__}) / sizeof (ClsArg), error)
