/* What the output can show, for the host code and for view.cl. */
#ifndef VIEW_TYPES_H
#define VIEW_TYPES_H

typedef enum {
  CLS_VIEW_RESULT,
  CLS_VIEW_SEAM,
  CLS_VIEW_DIFFERENCE,
  CLS_VIEW_MASK,
  CLS_VIEW_BAND,
} ClsDebugView;

#endif
