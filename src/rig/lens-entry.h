/* Finds a camera and its keys in a calibration file. OpenCV fixes no names, so a key is matched by
 * its letters alone. */
#pragma once

#include "rig/tree.h"

#define CLS_MAX_KEY 64

typedef enum {
  CLS_STYLE_NONE,
  CLS_STYLE_MATRIX, /* OpenCV's and ROS's */
  CLS_STYLE_KALIBR,
  CLS_STYLE_BOOFCV,
} ClsEntryStyle;

typedef struct {
  const ClsNode *map;    /* that holds the camera's keys */
  const ClsNode *anchor; /* its matrix or intrinsics */
  char tag[CLS_MAX_KEY]; /* that its keys carry where the map holds several: "2" of M2, or "l" */
} ClsEntry;

/* Finds camera @index in the order of the file, and adds those that it meets to @count. */
ClsEntryStyle cls_entry_search (ClsEntry *self, const ClsTree *tree, guint index, guint *count);

/* The camera's own key with one of @stems, or else the one that all cameras share, or NULL. */
const ClsNode *cls_entry_find (const ClsEntry *self, const char *const *stems);

/* Parts "Camera2_Matrix" into "cameramatrix" and "2", and "K_left" or "mtxL" into a stem and "l".
 */
void cls_split_key (const char *key, char stem[CLS_MAX_KEY], char tag[CLS_MAX_KEY]);
