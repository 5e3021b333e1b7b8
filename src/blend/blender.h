/* Joins the cameras' frames into one. A blender is one plan: it is made anew when a size, the
 * geometry or a parameter changes. It belongs to one thread at a time, but for cls_blender_gains().
 */
#pragma once

#include "blend/pair.h"
#include "device/frame.h"
#include "rig/layout.h"
#include "view_types.h"

#define CLS_MAX_LEVELS 10

typedef enum {
  CLS_SEAM_STRAIGHT,
  CLS_SEAM_DYNAMIC,
} ClsSeamMode;

typedef struct {
  guint levels;  /* bands; 0 picks the most that each overlap allows */
  guint feather; /* pixels */
  ClsSeamMode seam;
  gboolean exposure;
  gboolean parallax;
  ClsDebugView debug_view;
  guint debug_level;
} ClsBlendParams;

typedef struct {
  /* Exactly one of the two. */
  const ClsPair *pair;
  ClsLayout *layout;

  /* By input number. format is NULL for an input that has no caps yet: it never has a frame.
   * An input whose coding is not the output's is converted. */
  ClsVideo inputs[CLS_MAX_CAMERAS];
  ClsVideo output;    /* as large as the pair's or the layout's canvas */
  ClsStorage storage; /* of every input frame and of the output frame; not AUTO */
  ClsBlendParams params;
} ClsBlendJob;

typedef struct ClsBlender ClsBlender;

/* Allocates all that frames of this job will need. It takes over the gains of @previous, which may
 * be NULL, where both have the same number of cameras. */
ClsBlender *cls_blender_new (
    ClsDevice *device, const ClsBlendJob *job, ClsBlender *previous, GError **error);
void cls_blender_free (ClsBlender *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsBlender, cls_blender_free)

/* Enqueues one frame on the compute queue and returns at once. @inputs goes by input number; NULL
 * is a camera without a picture, whose neighbours fill what they can see. */
gboolean cls_blender_run (
    ClsBlender *self, ClsFrame *const inputs[CLS_MAX_CAMERAS], ClsFrame *output, GError **error);

/* What the user should be told although the blender works, or NULL. */
const char *cls_blender_warning (const ClsBlender *self);

/* Forgets the seams and gains, as after a seek: the next frame is treated as the first. */
void cls_blender_reset (ClsBlender *self);

/* Fills in each camera's gains for R, G and B and returns the number of cameras, or 0 after a
 * device fault. It waits, in the calling thread alone, for the frames enqueued so far. */
guint cls_blender_gains (ClsBlender *self, float gains[CLS_MAX_CAMERAS][3]);
