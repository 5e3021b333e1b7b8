/* How pictures lie in memory, and what their numbers mean. */
#pragma once

#include "base/limits.h"

#include <glib.h>

#define CLS_MAX_PLANES 3

typedef enum {
  CLS_MODEL_GRAY,
  CLS_MODEL_YUV,
  CLS_MODEL_RGB,
} ClsModel;

/* Sample x of a component is sample (offset + x * step) of its plane's row. */
typedef struct {
  guint8 plane, offset, step;
} ClsComponent;

typedef struct {
  const char *name; /* as GStreamer spells it */
  ClsModel model;
  guint8 bytes;        /* of a sample: 1 or 2 */
  guint8 bits, shift;  /* a sample holds code << shift */
  guint8 sub_x, sub_y; /* log2 of the chroma subsampling */
  guint8 n_planes;
  gboolean has_alpha;
  /* Y U V, or R G B and the alpha or padding byte; step is 0 for one that is absent. */
  ClsComponent components[4];
} ClsFormat;

typedef enum {
  CLS_MATRIX_BT709,
  CLS_MATRIX_BT601,
  CLS_MATRIX_BT2020,
} ClsMatrix;

typedef struct {
  const ClsFormat *format;
  guint width, height;
  ClsMatrix matrix;
  gboolean full_range;
  /* Chroma lies on the even luma samples; otherwise midway between two. */
  gboolean cosited_x, cosited_y;
} ClsVideo;

/* NULL for a name that is not in the table. */
const ClsFormat *cls_format_find (const char *name);
const ClsFormat *cls_formats (guint *count);

/* A rank for showing pictures of one format in another: 0 for the same. Colour counts most, then
 * alpha, depth and chroma resolution; and any loss outweighs all changes that lose nothing. */
guint cls_format_loss (const ClsFormat *from, const ClsFormat *to);

/* The samples that a component has in a row, and its rows. */
guint cls_video_component_width (const ClsVideo *video, guint component);
guint cls_video_component_height (const ClsVideo *video, guint component);

guint cls_video_row_bytes (const ClsVideo *video, guint plane);
guint cls_video_rows (const ClsVideo *video, guint plane);

/* Whether both have the same format and give its numbers the same meaning; size aside. */
gboolean cls_video_same_coding (const ClsVideo *a, const ClsVideo *b);
/* Size included. Either may be without a format. */
gboolean cls_video_equal (const ClsVideo *a, const ClsVideo *b);
