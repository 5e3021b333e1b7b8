/* What the blender's host code and its kernels both read. */
#ifndef BLEND_TYPES_H
#define BLEND_TYPES_H

#define CLS_TILE 16       /* pixels a side */
#define CLS_MASK_ONE 1022 /* the mask where picture A alone shows */
#define CLS_ROW_PAD 16    /* samples before each row of a level */

/* A rectangle of work: one work-group's on a GPU, one work-item's on a CPU. */
typedef struct __attribute__ ((aligned (16))) {
  int x, y;
  unsigned short width, height;
  int kind;
} ClsJob;

/* The kind of a merge job: the pictures that can show in it; with neither, it is black. A job of
 * the difference names the sides that it can be on, and has edges unless both pictures see all of
 * it. */
#define CLS_MERGE_A 1
#define CLS_MERGE_B 2
#define CLS_MERGE_EDGES 4     /* some of it is not seen by a picture that it names */
#define CLS_MERGE_CORRECTED 8 /* the pyramid reaches it */
#define CLS_MERGE_AGAIN 16    /* a later join merges it too */

/* The blocks that a GPU's work-item takes where one picture is only copied. */
#define CLS_COPY_BLOCKS 4

/* The kind of a warp job; above these bits is the index of its first tile. */
#define CLS_WARP_BLACK 1
#define CLS_WARP_EDGES 2
#define CLS_WARP_ASIDE 4  /* into the picture that waits to be joined, and not into the output */
#define CLS_WARP_STAGED 8 /* on a GPU: one tap, and a footprint that fits a patch */
#define CLS_WARP_KIND_BITS 4
#define CLS_PATCH_SIDE 32 /* pixels */
/* The most tiles in one job. A GPU's patches for them must fit in 32 KiB. */
#define CLS_WARP_SPAN(cpu, run, pixel_bytes) \
  ((cpu) ? 16 : 2 * (run) / (pixel_bytes) > 8 ? 8 : 2 * (run) / (pixel_bytes))
#define CLS_WARP_AHEAD                                                       \
  2 /* a CPU looks this many tiles ahead, so as many spare ones end the list \
     */

typedef struct {
  int x0, y0, x1, y1;
} ClsRect;

/* A picture on the canvas. */
typedef struct {
  int x, y;     /* of its top left pixel */
  ClsRect seen; /* the part of the canvas that it may fill; nothing else of it is read */
} ClsPlace;

/* The planes of level 0, which are shorts, and of the others, which are floats. */
#define CLS_PLANE_DIFFERENCE 0 /* weight * (A - B) */
#define CLS_PLANE_MASK 1       /* at level 0, with CLS_STATE_BOTH added for the weight */
#define CLS_PLANE_WEIGHT 2     /* 1 where both pictures see */
#define CLS_PLANE_FOR_A 3      /* the correction that A gets from this level and the coarser ones */
#define CLS_PLANE_FOR_B 4
#define CLS_PLANES 5
#define CLS_STATE_BOTH 1024
#define CLS_DIFFERENCE_BIAS 1023 /* added at level 0, so that nothing there is negative */

/* One level of one layer. Layer 0 is luma or RGB, layer 1 is U and V interleaved. */
typedef struct __attribute__ ((aligned (16))) {
  int start[CLS_PLANES]; /* where each plane's first sample is, or would be */
  int stride;
  int width, height; /* pixels; 0 where the layer has no such level */
} ClsLevel;

/* Two neighbouring levels; index 0 and 1 are the layers. */
typedef struct {
  ClsLevel fine[2], coarse[2];
  int planes; /* a bit for each plane that is reduced */
  int wraps;
  int first_job, n_jobs; /* in a cascade */
  /* The level that the jobs write, if they may skip what is far from the seam; else 0. */
  int skipping_level;
  int sub_y; /* of chroma */
} ClsStep;

/* The kind of a pyramid's job is its layer, plus twice the plane that it reduces or one of these.
 */
#define CLS_BANDS_COLLAPSE 3
#define CLS_BANDS_TOP 4
#define CLS_TEAM 32 /* the work-items of a GPU that share such a job */

/* Which tiles of a window are near the seam in this frame: those whose stamp is the frame's. The
 * first map has the tiles that are corrected, and the second also those that feed them. On a CPU,
 * a third has those in which a picture is not opaque, and a fourth those in which level 1
 * mixes the pictures, or its mask has changed. */
#define CLS_STAMP_MAPS 4
typedef struct {
  unsigned int frame; /* 0 where there are no stamps, and every tile counts as near */
  int columns, rows;
} ClsStampGrid;

#define CLS_SEAM_TILES_IN_ITEM 64 /* on a CPU */

/* A tile of a window that the seam can come to. */
typedef struct {
  short column, row;
  short alone; /* CLS_MERGE_A if it has a pixel that only A sees, and the same for B */
} ClsSeamTile;

/* Where two pictures are joined. */
typedef struct {
  ClsRect window; /* of the canvas; level 0 covers it */
  int wraps;
  int seam_x;       /* a pair's straight seam */
  int seam_rows;    /* 0 where the seam is straight */
  float cell_scale; /* seam rows in a pixel */
  float fade;       /* 1 / feather */
  int bits_stride;  /* a rig's bitmaps have one short for each row of a tile */
  int bits_plane;   /* shorts from A's bitmap to B's */
  int field_stride;
  ClsStampGrid stamp_grid;
} ClsJoinInfo;

/* A row of cells across a seam. */
typedef struct {
  float x, y;           /* of the straight seam */
  float step_x, step_y; /* from cell to cell, towards B */
  int first, last;      /* the cells that the seam may take, counted from the straight seam */
} ClsSeamRow;

/* The rows of one unbroken seam. */
typedef struct {
  int first, count;
} ClsStrand;

/* What a gain adds to a sample, as factors in 1/8192. Each row repeats along the samples. */
#define CLS_GAIN_ONE 8192
typedef struct __attribute__ ((aligned (8))) {
  short first[4];       /* layer 0 from itself */
  short from_chroma[4]; /* luma from U and from V */
  short from_luma[4];   /* U and V from luma */
  short chroma[4];      /* U from U, V from V */
  short crossed[4];     /* U from V, V from U */
  /* In sixteenths: the most luma that tints chroma, over the distance to white. */
  int knee;
  int active;
  float factors[3]; /* for R, G and B */
} ClsGain;

#define CLS_PROBE_WIDTH 8
#define CLS_PROBE_HEIGHT 4

/* A place where a camera's colour is measured. Slots 2n and 2n + 1 show the same thing. */
typedef struct {
  int x, y;
  int slot;
  float vignette;
} ClsProbe;

typedef struct {
  int cameras[2];
  int first, count; /* pairs of slots */
} ClsOverlap;

/* Codes to R, G and B from 0 to 1, and back. */
typedef struct {
  float to_rgb[3 * 4], from_rgb[3 * 4]; /* Mesa 22 takes an array of arrays for a smaller one */
} ClsColours;

/* The pixels of one layer of a camera that a tile reads. Empty where they are too many, or on a GPU
 * would leave the picture or come from a table. A CPU counts positions, and twice their change down
 * a tile, in shorts.
 */
#define CLS_LARGEST_FOOTPRINT 120
typedef struct __attribute__ ((aligned (8))) {
  unsigned short x, y, width, height;
} ClsFootprint;

/* Where a tile lies in its camera. Pixel (u, v) of it is at
 * at + u * du + v * dv + u * v * duv + u * u * duu + v * v * dvv. */
typedef struct __attribute__ ((aligned (16))) {
  float at[2], du[2], dv[2], duv[2], duu[2], dvv[2];
  ClsFootprint footprints[2];
  int table; /* 1 + the index of the tile's table, where those terms do not fit it */
  unsigned short taps_u, taps_v;
  short vignette, vignette_du, vignette_dv; /* the factor less 1, and its change over the tile */
} ClsWarpTile;

/* Each sample's position, for luma and for chroma, as x and as y. */
typedef struct {
  float at[2][2][CLS_TILE][CLS_TILE];
} ClsWarpTable;

/* Columns up to @end of the output come from column (x + 0.5) * scale + offset - 0.5. */
typedef struct {
  int end[3];
  float scale[3], offset[3];
} ClsStretch;

#endif
