/* The image lines of a project, which link to one another and so are settled after the last. */
#pragma once

#include "rig/pto.h"

/* More than a rig has cameras: some may be disabled, and PTGui adds a dummy. */
#define CLS_PTO_MAX_IMAGES 256

typedef struct {
  ClsImage image;
  guint line;
  guint links[CLS_PTO_N_VARIABLES]; /* 1 + the image that each variable is taken from, or 0 */
  guint stack_link;                 /* likewise, for j */
  guint vignetting_mode;
} ClsPtoImage;

#define CLS_PTO_IMAGE_INIT                        \
  {                                               \
    .image = CLS_IMAGE_INIT, .vignetting_mode = 1 \
  }

/* Reads an i or o line on top of what @image has. */
gboolean cls_pto_image_read (ClsPtoImage *image, ClsPtoLine *line);

/* Follows the links and forms the groups. */
gboolean cls_pto_images_link (ClsPtoImage *images, guint n, const char *name, GError **error);

gboolean cls_pto_image_check (const ClsPtoImage *self, const char *name, GError **error);
