/* What a geometry gives the blender. */
#pragma once

#include "blend/context.h"

typedef struct ClsPlan ClsPlan;

struct ClsPlan {
  /* Lays the joins out for the inputs that have a picture: a bit for each. */
  gboolean (*show) (ClsPlan *self, guint32 present, GError **error);
  /* @inputs are in the context's coding, and are those that show() was last told of. */
  gboolean (*run) (ClsPlan *self, const ClsFrame *const *inputs, ClsFrame *output, GError **error);
  void (*free) (ClsPlan *self);
  gboolean is_blank; /* the cameras of a rig are all known to lie off the canvas */
};

/* The context outlives the plan. A pair whose window is stretched changes its size. */
ClsPlan *cls_pair_plan_new (ClsContext *context, const ClsPair *wanted, GError **error);
ClsPlan *cls_rig_plan_new (
    const ClsContext *context, ClsLayout *layout, const ClsVideo *inputs, GError **error);
