/* What the files of this folder share. */
#pragma once

#include "device/kernel.h"

#define CLS_MAX_CONTEXT_DEVICES 64

typedef struct ClsProfile ClsProfile;

typedef struct {
  ClsDevice public;
  char *identity;      /* all that a program's binary depends on, besides its source and options */
  gsize max_items[3];  /* of a work-group */
  gsize max_image[2];  /* texels; 0 where the device lacks the images that planes need */
  guint base_align;    /* bytes */
  ClsProfile *profile; /* NULL unless CLS_PROFILE=1 */
  gint uploads, downloads;
  /* On a CPU, the last kernel's event, or NULL, and the turn that enqueued it. Used in a turn. */
  cl_event last_kernel;
  guint64 last_kernel_turn;

  GMutex lock;
  GHashTable *programs;
} ClsDevicePrivate;

#define CLS_PRIVATE(device) ((ClsDevicePrivate *) (device))

static inline guint64
cls_round_up (guint64 value, guint64 multiple)
{
  return (value + multiple - 1) / multiple * multiple;
}

/* host.c: whole pages, for free(), or NULL. From half a huge page on, they are huge ones: kernels
 * that walk down narrow columns would otherwise spend much of their time on page tables. */
#define CLS_HUGE_PAGE (2 << 20)
void *cls_pages_alloc (gsize bytes);

/* status.c: the number of the caller's turn, between cls_driver_enter() and cls_driver_leave(). */
guint64 cls_driver_turn (void);

/* select.c */
char *cls_device_string (cl_device_id id, cl_device_info what);
char *cls_platform_string (cl_device_id id, cl_platform_info what);
#define CLS_QUERY(id, what, lvalue) clGetDeviceInfo (id, what, sizeof (lvalue), &(lvalue), NULL)

/* source.c: the program's text with its includes in place. */
char *cls_source_expand (const ClsProgramParams *params, GError **error);

/* binary-cache.c: a cache that cannot be read or written only costs time. The path is NULL where
 * none is kept. */
char *cls_binary_path (const char *identity, const char *options, const char *source);
GBytes *cls_binary_load (const char *path);
void cls_binary_store (const char *path, const guint8 *binary, gsize size);

/* program.c: a program belongs to its device. */
GHashTable *cls_program_table_new (void);
cl_program cls_program_get (ClsDevice *device, const ClsProgramParams *params, GError **error);

/* profile.c */
ClsProfile *cls_profile_new (void);
void cls_profile_add (ClsProfile *profile, const char *kernel, const gsize items[3],
    const gsize group[3], cl_event event); /* takes @event */
void cls_profile_print_and_free (ClsProfile *profile, const char *device);
