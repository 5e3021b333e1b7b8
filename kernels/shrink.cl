/* Halves a camera's picture, on a CPU, for the tiles in which it is much finer than the canvas. A
 * work-item computes one job of the half, whose pixel (0, 0) lies at (0.5, 0.5) of the whole.
 *
 * The filter stops what would alias, and is sharp enough to make up for the bilinear sample that
 * follows it. */
#include "block.h"

#define STRETCH (64 * CH) /* blocks that are done at once */

/* In sixteenths, for the pixels from 2 before to 3 after twice the place of the result. Chroma that
 * sits on its first pixel does so in the half too, and so lies a quarter of a sample further left.
 */
INLINE vcode
filter (const vcode v[6], bool cosited)
{
  return (cosited ? v[1] * (code) 3 + v[2] * (code) 8 + v[3] * (code) 6 + v[4]
                  : (v[1] + v[4]) * (code) 2 + (v[2] + v[3]) * (code) 7) -
         (v[0] + v[5]);
}

/* The columns of one row, filtered: the even and the odd pixels, with a run to spare at each end.
 */
typedef union {
  vcode runs[2][STRETCH + 2];
  code at[2][(STRETCH + 2) * VEC];
} Columns;

typedef struct __attribute__ ((packed)) {
  vcode v;
} Unaligned;

/* The run of @whole that starts at pixel @x, for row @y of the half. It fits 11 bits. */
INLINE vcode
filter_down (SRC_FRAME (f), bool chroma, ClsRect rect, bool cosited, int x, int y, bool inside)
{
  vcode rows[6];

  FOR_UNROLLED (k, 0, 6)
    rows[k] = load_layer (PASS_FRAME (f), chroma, x, 2 * y + k - 2, rect, inside);
  return (filter (rows, cosited) + (code) (1 << (BITS - 7))) >> (BITS - 6);
}

RARE vcode
filter_down_edge (SRC_FRAME (f), bool chroma, ClsRect rect, bool cosited, int x, int y)
{
  return filter_down (PASS_FRAME (f), chroma, rect, cosited, x, y, false);
}

/* For @count runs of one layer of the half, from its pixel (x, y) on. */
INLINE void
filter_columns (
    SRC_FRAME (f), bool chroma, int2 size, bool cosited, int x, int y, int count, Columns *out)
{
  const int ch = chroma ? 2 : CH, width = VEC / ch;
  const ClsRect rect = {0, 0, size.x, size.y};

  FOR_ROLLED (i, 0, count + 2) {
    const int left = 2 * (x + (i - 1) * width);
    vcode two[2];

    if (!chroma)
      prefetch_block (PASS_FRAME (f), left, 2 * y + 8);

    FOR_UNROLLED (k, 0, 2)
      two[k] = left >= 0 && left + 2 * width <= size.x
                   ? filter_down (PASS_FRAME (f), chroma, rect, cosited, left + k * width, y, true)
                   : filter_down_edge (PASS_FRAME (f), chroma, rect, cosited, left + k * width, y);
    FOR_UNROLLED (k, 0, 2)
      out->runs[k][i] = take (two[0], two[1], k, 2, ch);
  }
}

INLINE vcode
filter_across (const Columns *columns, int ch, bool cosited, int run)
{
  vcode pixels[6];

  FOR_UNROLLED (k, 0, 6)
    pixels[k] = ((const Unaligned *) &columns->at[k % 2][(run + 1) * VEC + (k / 2 - 1) * ch])->v;
  return within ((filter (pixels, cosited) + (code) (1 << (13 - BITS))) >> (14 - BITS), (vcode) 0,
      (vcode) MAX_CODE);
}

/* @siting is as the warp takes it. */
__kernel void
shrink (__global const ClsJob *restrict jobs, SRC_FRAME (in), int2 in_size, float2 siting,
    DST_FRAME (out), int2 size)
{
  const ClsJob job = jobs[get_group_id (0)];
  const int2 chroma_size = (in_size + (int2) (1, SUB_Y)) >> (int2) (1, SUB_Y);
  Columns columns[RUNS];

  FOR_EACH_RUN (job, STRETCH * BLOCK_WIDTH, 2) {
    const int count = LEAST ((job.x + job.width - x + BLOCK_WIDTH - 1) / BLOCK_WIDTH, STRETCH);

    FOR_ROLLED (r, 0, 2)
      filter_columns (PASS_FRAME (in), false, in_size, false, x, y + r, count, &columns[r]);
    FOR_ROLLED (r, 2, RUNS)
      filter_columns (PASS_FRAME (in), true, chroma_size, SUB_Y && !siting.y, x / 2,
          (y >> SUB_Y) + r - 2, count, &columns[r]);
    FOR_ROLLED (i, 0, count) {
      const int left = x + i * BLOCK_WIDTH;
      Block block;

      FOR_RUNS (r)
        block.run[r] = filter_across (&columns[r], r < 2 ? CH : 2, r >= 2 && !siting.x, i);
      if (left + BLOCK_WIDTH <= size.x && y + 2 <= size.y)
        store_block_if (PASS_FRAME (out), size, left, y, block, true);
      else
        store_block (PASS_FRAME (out), size, left, y, block);
    }
  }
}
