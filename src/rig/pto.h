/* The words of the PanoTools script language, in which Hugin and PTGui write their projects. */
#pragma once

#include "rig/project.h"
#include "rig/text.h"

#define CLS_PTO_CIRCULAR_FISHEYE 2 /* a lens's f */

/* Hugin has no word for lenses that refer to their crops, so a .pto of ours says it in a comment.
 */
#define CLS_PTO_PTGUI_CROP "#-clstitch-crop ptgui"

/* A number of an image line that "=N" can link to another image's. */
typedef struct {
  const char *key;
  gsize value; /* its offset in ClsImage */
  gsize group; /* the offset of the group that a link puts two images in, or 0 */
} ClsPtoVariable;

#define CLS_PTO_N_VARIABLES 25

/* Ends with a NULL key. */
extern const ClsPtoVariable cls_pto_variables[CLS_PTO_N_VARIABLES + 1];

static inline double *
cls_pto_value (ClsImage *image, const ClsPtoVariable *variable)
{
  return G_STRUCT_MEMBER_P (image, variable->value);
}

static inline guint *
cls_pto_group (ClsImage *image, const ClsPtoVariable *variable)
{
  return variable->group ? G_STRUCT_MEMBER_P (image, variable->group) : NULL;
}

/* One line, read word by word. A word is a key of letters and a value, bare or in quotes. */
typedef struct {
  const char *name; /* of the file */
  guint number;
  char *rest; /* cut up in place */
  char key[8];
  const char *value;
  gboolean cut; /* a quote was left open */
  GError **error;
} ClsPtoLine;

/* If the rest of the line starts with the whole of @word, steps over it. */
gboolean cls_pto_take (ClsPtoLine *line, const char *word);

/* Steps to the next word. FALSE at the end of the line, or with @cut and the error set. */
gboolean cls_pto_next (ClsPtoLine *line);

gboolean cls_pto_is (const ClsPtoLine *line, const char *key);

/* These read the current word's value, or set the error. */
gboolean cls_pto_number (ClsPtoLine *line, double *number);
gboolean cls_pto_whole (ClsPtoLine *line, guint min, guint max, guint *number);
gboolean cls_pto_crop (ClsPtoLine *line, ClsCrop *crop);

#define cls_pto_fail(line, ...) \
  cls_fail_at ((line)->error, (line)->name, (line)->number, __VA_ARGS__)
