/* Scenes for the seam's tests: two cameras, a background, and an object that walks across. */
#pragma once

#include "blend-support.h"
#include "blend_types.h"

typedef enum {
  SEAM_PAIR,       /* side by side, without a rig */
  SEAM_VERTICAL,   /* the same as a rig */
  SEAM_HORIZONTAL, /* one above the other */
  SEAM_DIAGONAL,   /* corner over corner */
} SeamShape;

/* Lengths are pixels, and amounts are 8-bit codes. */
typedef struct {
  SeamShape shape;
  const char *format; /* NULL is NV12 */
  gint width, height; /* of the overlap */
  gint texture;       /* of the background; 0 is plain */
  gint shift;         /* of the background, between the cameras */
  gint noise;         /* its standard deviation */
  gint grain;         /* the noise is the same in squares of 2^grain pixels */
  gint key_frames;    /* the noise stays for so many frames, as a recording's does; 0 is 1 */
  gint brighter;      /* percent, of the second camera; it turns exposure on */
  struct {
    gint width, height;
    gint parallax; /* along its way */
    gint contrast, texture;
    gboolean chroma_only;
  } object;
} SeamScene;

typedef struct {
  SeamScene scene;
  ClsRect overlap; /* on the canvas */
  gint dx, dy;     /* the way across the seam: 0 or 1 */
  TestPicture *cameras[3];
  TestBlend *blend;
  gint16 *backgrounds[2][3];
  guint32 frames, noise_seed;
  guint8 *owners; /* of each pixel of the overlap in the last frame: 1 for the first camera */
} SeamStage;

SeamStage *seam_stage_new (const SeamScene *scene, ClsStorage storage);
void seam_stage_free (SeamStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SeamStage, seam_stage_free)

/* Blends a frame with new noise and the object @position pixels from the middle of the overlap.
 * Returns the number of pixels that changed their owner. */
guint seam_stage_run (SeamStage *stage, gint position);

/* Whether the seam comes within @margin of the object at @position, in either camera. */
gboolean seam_stage_cuts (const SeamStage *stage, gint position, gint margin);

/* The pixels that the first camera owns in row @y of the overlap. */
gint seam_stage_offset (const SeamStage *stage, gint y);
