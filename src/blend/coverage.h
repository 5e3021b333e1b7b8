/* The tiles of the canvas that one camera of a rig sees, and where each lies in its picture. */
#pragma once

#include "blend/tiles.h"

/* Of a picture: interpolation needs two chroma samples each way. */
#define CLS_LEAST_SIDE 4
#define CLS_MOST_HALVINGS 6

typedef struct {
  gint column, row;
  guint16 seen[CLS_TILE]; /* a bit for each pixel; those past the canvas's edge are set */
  float depth;            /* how far within the camera's picture the tile is */
  guint halvings;         /* of the picture that its warp reads */
} ClsCoveredTile;

typedef struct {
  guint camera;
  ClsVideo video; /* its stream, in the coding that the kernels get it in */
  GArray *tiles;  /* of ClsCoveredTile, row by row */
  GArray *warps;  /* a ClsWarpTile for each */
  GArray *tables; /* of ClsWarpTable */
  float depth;    /* the greatest */
  guint halvings; /* the most */
  gboolean shrinks, has_vignette;
  float factors[3]; /* the rig's exposure and white balance */
} ClsCoverage;

#define CLS_COVERED(coverage, i) (&g_array_index ((coverage)->tiles, ClsCoveredTile, i))

/* Visits the cameras that have a bit in @set. */
#define CLS_FOR_CAMERAS(set, camera)                                      \
  for (guint32 left_##camera = (set), camera;                             \
       left_##camera && ((camera) = __builtin_ctz (left_##camera), TRUE); \
       left_##camera &= left_##camera - 1)

/* Makes one for each camera whose stream in @inputs has a format. With a @scale above 1 it is a
 * sketch, on a canvas that is so many times smaller than the layout's, and of no use to a warp. */
void cls_coverages_init (ClsCoverage *coverages[CLS_MAX_CAMERAS], const ClsContext *context,
    const ClsLayout *layout, const ClsVideo *inputs, guint scale);
void cls_coverage_free (ClsCoverage *self);

ClsVideo cls_coverage_video (const ClsCoverage *self, guint halvings);

/* NULL for a tile that the camera does not see. */
const ClsCoveredTile *cls_coverage_find (const ClsCoverage *self, gint column, gint row);
gboolean cls_covered_is_whole (const ClsCoveredTile *tile);

/* The factor that undoes the vignetting at a pixel of the camera. */
float cls_coverage_vignette (const ClsCoverage *self, const ClsLayout *layout, double x, double y);
