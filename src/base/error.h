/* The core's error domain. A message names the value at fault and the way out. */
#pragma once

#include <glib.h>

#define CLS_ERROR (cls_error_quark ())

typedef enum {
  CLS_ERROR_NO_DEVICE, /* no driver, or no device that matches */
  CLS_ERROR_DEVICE,    /* an OpenCL call or a program build failed */
  CLS_ERROR_MEMORY,    /* the job does not fit the device */
  CLS_ERROR_SETTINGS,  /* values that cannot be met */
  CLS_ERROR_FILE,      /* a rig or lens file that cannot be used */
} ClsError;

GQuark cls_error_quark (void);

/* Sets @error in our domain. Always FALSE, so that it can be returned. */
gboolean cls_fail (GError **error, ClsError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Whether the setting @name, which may follow the name of its @owner, is from @least to @most. */
gboolean cls_check_range (
    const char *owner, const char *name, gint value, gint least, gint most, GError **error);
