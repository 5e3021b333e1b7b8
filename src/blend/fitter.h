/* Describes to the warp where one tile of the canvas lies in a camera, and how it is sampled. */
#pragma once

#include "blend/coverage.h"

#include <math.h>

#define CLS_HALF_TILE (CLS_TILE >> 1)

typedef struct {
  ClsCoverage *coverage;
  const ClsContext *context;
  const ClsLayout *layout;
} ClsFitter;

/* A tile's corners, the middles of its sides, and its centre. */
typedef struct {
  ClsMapped at[3][3];
} ClsNine;

static inline float
cls_mapped_distance (ClsMapped a, ClsMapped b)
{
  return sqrtf ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/* Gives @tile a polynomial, and tells whether that is close enough. */
gboolean cls_fitter_fit (const ClsFitter *fitter, const ClsCoveredTile *covered,
    const ClsNine *points, ClsWarpTile *tile);
/* Else this lists every sample's position. The tile keeps its slopes, at a pixel that is seen, for
 * the taps. */
void cls_fitter_tabulate (const ClsFitter *fitter, const ClsCoveredTile *covered,
    ClsMapped pixels[CLS_TILE][CLS_TILE], ClsWarpTile *tile);
/* Adds the vignetting, the halvings, the taps and the footprints. */
void cls_fitter_finish (const ClsFitter *fitter, ClsCoveredTile *covered, ClsWarpTile *tile);
