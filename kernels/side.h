/* Which of a join's two pictures each pixel of a block belongs to.
 *
 * With RIG=0 the pictures are rectangles and the seam runs down the window. With RIG=1 bitmaps say
 * what each sees, and a field on the tiles' corners gives the distance to the straight seam and the
 * nearest of its rows. */
#ifndef SIDE_H
#define SIDE_H

#include "gain.h"
#include "seam_line.h"
#include "stamps.h"

#define SEAM                                                                                   \
  ClsJoinInfo join, __global const float *restrict path, __global const ushort *restrict bits, \
      __global const float2 *restrict field, __global const uint *restrict stamps
#define PASS_SEAM join, path, bits, field, stamps

typedef struct {
  uint2 a, b;      /* the pixels that each picture sees */
  float2 distance; /* from each row's first pixel to the seam; positive on A's side */
  float2 slope;    /* its change from pixel to pixel */
} Side;

INLINE uint2
rect_bits (ClsRect rect, int x, int y)
{
  const int from = LEAST (MOST (rect.x0 - x, 0), BLOCK_WIDTH),
            to = LEAST (MOST (rect.x1 - x, 0), BLOCK_WIDTH);
  const uint row = ~(~0u << to) & (~0u << from);

  return (
      uint2) (y >= rect.y0 && y < rect.y1 ? row : 0, y + 1 >= rect.y0 && y + 1 < rect.y1 ? row : 0);
}

INLINE Side
find_side (SEAM, ClsRect seen_a, ClsRect seen_b, int x, int y)
{
  Side side;

#if RIG
  const float v = ((uint) y % CLS_TILE) * (1.0f / CLS_TILE);
  float2 ends[2];

  side.a = load_bits (bits, join.bits_stride, x, y);
  side.b = load_bits (bits + join.bits_plane, join.bits_stride, x, y);
  field += (uint) y / CLS_TILE * join.field_stride + (uint) x / CLS_TILE;
  FOR_UNROLLED (i, 0, 2) {
    const float2 down = field[join.field_stride + i] - field[i], at = field[i] + down * v;
    /* Corners that are nearest to different parts of the seam have no row between them. */
    const float row = fabs (down.y) > 4 * CLS_TILE * join.cell_scale ? field[i].y : at.y;

    ends[i] = (float2) (0, down.x * (1.0f / CLS_TILE)) + (at.x + seam_offset (join, path, row));
  }
  side.slope = (ends[1] - ends[0]) * (1.0f / CLS_TILE);
  side.distance = ends[0] + side.slope * (float) ((uint) x % CLS_TILE);
#else
  side.a = rect_bits (seen_a, x, y);
  side.b = rect_bits (seen_b, x, y);
  side.distance =
      join.seam_x - x - 0.5f + seam_offset (join, path, (y + 1) * join.cell_scale - 0.5f);
  side.slope = -1;
#endif
  return side;
}

/* CLS_MERGE_A or CLS_MERGE_B where the whole block is that picture's alone; else 0. */
INLINE int
sole_owner (Side side, float fade)
{
  const float2 first = side.distance - side.slope,
               last = side.distance + side.slope * (float) BLOCK_WIDTH;
  const float2 low = LEAST (first, last), high = MOST (first, last);

  if ((side.a.x & side.a.y) == ALL_PIXELS &&
      (!(side.b.x | side.b.y) || (!HAS_ALPHA && LEAST (low.x, low.y) * fade >= 0.5f)))
    return CLS_MERGE_A;
  if ((side.b.x & side.b.y) == ALL_PIXELS &&
      (!(side.a.x | side.a.y) || (!HAS_ALPHA && MOST (high.x, high.y) * fade <= -0.5f)))
    return CLS_MERGE_B;
  return 0;
}

/* At the middle of the block or tile of this @width, at (x, y) of the canvas. */
INLINE bool
is_corrected (ClsJoinInfo join, __global const uint *restrict stamps, int x, int y, int width)
{
  return is_stamped (
      join.stamp_grid, stamps, STAMP_CORRECTED, x + width / 2 - join.window.x0, y - join.window.y0);
}

#if HOST_MEMORY
/* The sole owner of the tile at (x, y) of a job of this @kind, and only if its blocks are whole. */
INLINE int
tile_owner (SEAM, ClsRect seen_a, ClsRect seen_b, int kind, int x, int y)
{
  const int named = kind & (CLS_MERGE_A | CLS_MERGE_B);
  const int first =
      MOST (named & CLS_MERGE_A ? seen_a.x0 : x - 2, named & CLS_MERGE_B ? seen_b.x0 : x - 2);
  const int end =
      LEAST (named & CLS_MERGE_A ? seen_a.x1 : INT_MAX, named & CLS_MERGE_B ? seen_b.x1 : INT_MAX);

  if (kind & CLS_MERGE_EDGES || x < first + 2 * ODD || x + CLS_TILE > end - 2 * ODD)
    return 0;
  if (named != (CLS_MERGE_A | CLS_MERGE_B))
    return named;

  /* It may lie on two of the window's tiles. */
  FOR_UNROLLED (i, 0, HAS_ALPHA ? 2 : 0)
    if (is_stamped (join.stamp_grid, stamps, STAMP_CLEAR, x + i * (CLS_TILE - 1) - join.window.x0,
            y - join.window.y0))
      return 0;
  return tile_side (join, path, field, x, y);
}

/* Added to the owner of a tile that its job's kind has the pyramid reach, but this frame's seam
 * not. */
#define IDLE 4

/* Cuts the leftmost tiles that have one owner off @job, as @part, and returns that owner. The job
 * counts from canvas pixel @origin. */
INLINE int
next_part (SEAM, ClsRect seen_a, ClsRect seen_b, int2 origin, ClsJob *job, ClsJob *part)
{
#define LEFT_AT(offset) (origin.x + job->x + (offset))
#define OWNER_AT(offset)                                                                       \
  ((job->height % 2 || job->width - (offset) < CLS_TILE                                        \
           ? 0                                                                                 \
           : tile_owner (                                                                      \
                 PASS_SEAM, seen_a, seen_b, job->kind, LEFT_AT (offset), origin.y + job->y)) + \
      (job->kind & CLS_MERGE_CORRECTED &&                                                      \
                  !is_corrected (join, stamps, LEFT_AT (offset), origin.y + job->y, CLS_TILE)  \
              ? IDLE                                                                           \
              : 0))
  const int owner = OWNER_AT (0);
  int width = CLS_TILE;

  while (width < job->width && OWNER_AT (width) == owner)
    width += CLS_TILE;
  *part = *job;
  part->width = LEAST (width, job->width);
  job->x += part->width;
  job->width -= part->width;
  return owner;
}
#endif

typedef struct {
  /* From 0 for B to 1 for A. The pyramid goes by the seam alone, so a picture that must fill a gap
   * on the other's side is corrected to look like the other. */
  vfloat by_seam, mask;
  vcode both; /* -1 where both pictures see the sample */
} Share;

/* For run @r, whose samples are @a and @b. Chroma starts @chroma_shift pixels after the block. */
INLINE Share
find_share (Side side, float fade, int r, vcode a, vcode b, float chroma_shift)
{
  /* A chroma sample that the seam halves goes with its first pixel. */
  const vfloat pixels = r < 2 ? TO_FLOAT (lane_pixels (CH))
                              : TO_FLOAT (lane_pixels (2)) * 2 + (0.4999f + chroma_shift);
  const vfloat distance =
      r & 1 ? side.distance.y + side.slope.y * pixels : side.distance.x + side.slope.x * pixels;
  const vfloat faded = distance * fade + 0.5f, above = MOST (faded, (vfloat) 0);
  vcode sees_a = lanes_set (side.a, r), sees_b = lanes_set (side.b, r);
  Share share = {.both = sees_a & sees_b};

#if HAS_ALPHA
  /* A warp leaves a rim of part-transparent pixels, which give way to a more opaque picture. */
  const vcode alpha_a = spread_alpha (a), alpha_b = spread_alpha (b);

  /* No mask is negated, which Oclgrind gets wrong. */
  sees_a -= share.both & (alpha_a + (alpha_a >> 5) - alpha_b) >> 15;
  sees_b -= share.both & (alpha_b + (alpha_b >> 5) - alpha_a) >> 15;
  share.both = sees_a & sees_b & -alpha_a >> 15;
#endif
  share.by_seam = LEAST (above, (vfloat) 1);
  share.mask = TO_INT (sees_a ^ sees_b) ? -TO_FLOAT (sees_a) : share.by_seam;
  return share;
}

#endif
