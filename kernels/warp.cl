/* Puts one camera on the canvas. A work-item computes one block, gains included.
 *
 * @siting is how far a chroma sample lies from its first pixel, in the camera and on the canvas. */
#include "gain.h"
#include "sample.h"
#if HOST_MEMORY
#include "warp_tile.h"
#elif !CPU
#include "warp_patch.h"
#endif

#define SPAN CLS_WARP_SPAN (CPU, VEC, CH *BYTES)

typedef struct {
  vfloat x, y;
} Positions;

/* Of run @r of the block at (left, top) of a tile, in 1 / WHOLE pixels of its layer from @corner.
 */
INLINE Positions
fitted_positions (__global const ClsWarpTile *restrict tile, float2 siting, float2 corner, int r,
    int left, int top)
{
  const float2 scale = layer_scale (r >= 2) * WHOLE, origin = r >= 2 ? siting : (float2) 0;
  const vfloat u = TO_FLOAT (r >= 2 ? lane_pixels (2) * 2 : lane_pixels (CH)) + (left + origin.x);
  const float v = top + (r & 1) + origin.y;
  const float2 start =
      (TERM (at) - origin + v * (TERM (dv) + v * TERM (dvv))) * scale - corner * WHOLE;
  const float2 slope = (TERM (du) + v * TERM (duv)) * scale, bend = TERM (duu) * scale;

  return (Positions){start.x + u * (slope.x + u * bend.x), start.y + u * (slope.y + u * bend.y)};
}

INLINE Positions
listed_positions (
    __global const ClsWarpTable *restrict table, float2 siting, int r, int left, int top)
{
#define LISTED(axis, i) \
  table->at[r >= 2][axis][top + (r & 1)][left + (r >= 2 ? (i) & ~1 : (i) / CH)]
#define LISTED_X(i) LISTED (0, i)
#define LISTED_Y(i) LISTED (1, i)
  const float2 scale = layer_scale (r >= 2) * WHOLE, origin = r >= 2 ? siting : (float2) 0;

  return (Positions){((vfloat) LANES (LISTED_X) - origin.x) * scale.x,
      ((vfloat) LANES (LISTED_Y) - origin.y) * scale.y};
}

/* A run of any tile. */
RARE vcode
warp_run (SRC_FRAME (in), int2 in_size, __global const ClsWarpTile *restrict tile,
    __global const ClsWarpTable *restrict tables, float2 siting, int r, int left, int top)
{
  const Positions at = tile->table
                           ? listed_positions (tables + tile->table - 1, siting, r, left, top)
                           : fitted_positions (tile, siting, 0, r, left, top);

  const float2 pixel = r >= 2 ? (float2) (2, 1 << SUB_Y) : (float2) 1,
               scale = layer_scale (r >= 2) * WHOLE;

  return sample_patch (PASS_FRAME (in), r >= 2, layer_size (in_size, r >= 2), at.x, at.y,
      TERM (du) * scale * pixel.x, TERM (dv) * scale * pixel.y,
      SHRINKS ? (int2) (tile->taps_u, tile->taps_v) : (int2) 1);
}

/* Folds the factor that undoes a lens's vignetting into the gain. */
INLINE Gain
add_vignette (Gain gain, __global const ClsWarpTile *restrict tile, int left, int top)
{
  const vcode across =
      TO_CODE (lane_pixels (CH) + left) * (vcode) (code) (tile->vignette_du / CLS_TILE);
  const vcode factor =
      (across + (vcode) (code) (tile->vignette + top * tile->vignette_dv / CLS_TILE)) &
      ~alpha_lanes ();

  gain.first += factor + (mul_high (gain.first, factor) << 3);
  gain.chroma += factor + (mul_high (gain.chroma, factor) << 3);
  return gain;
}

#if HOST_MEMORY
/* Samples a whole job into @blocks, row by row. Tile by tile, the camera's rows stay in the cache.
 */
INLINE void
sample_job (SRC_FRAME (in), int2 in_size, float2 siting, __global const ClsWarpTile *tile,
    __global const ClsWarpTable *tables, int count, Block *restrict blocks)
{
  const int across = count * CH;

  for (int i = 0; i < count; i++, tile++, blocks += CH) {
    FOR_UNROLLED (chroma, 0, CHROMA_ROWS ? 2 : 1) {
      const ClsFootprint foot = tile->footprints[chroma];
      const int rows = chroma ? CLS_TILE >> SUB_Y : CLS_TILE, in_block = chroma ? CHROMA_ROWS : 2;
      vcode column[CLS_TILE];

      prefetch_footprint (PASS_FRAME (in), chroma, tile[CLS_WARP_AHEAD].footprints[chroma]);
      FOR_ROLLED (run, 0, CH) {
        if (footprint_fits (foot))
          warp_column (PASS_FRAME (in), chroma, tile, foot, siting, run * BLOCK_WIDTH, column);
        else
          FOR_ROLLED (v, 0, rows)
            column[v] = warp_run (PASS_FRAME (in), in_size, tile, tables, siting,
                2 * chroma + v % in_block, run * BLOCK_WIDTH, v / in_block * 2);
        FOR_UNROLLED (v, 0, rows)
          blocks[v / in_block * across + run].run[2 * chroma + v % in_block] = column[v];
      }
    }
  }
}
#endif

__kernel void
warp (__global const ClsJob *restrict jobs, SRC_FRAME (in), int2 in_size, float2 siting,
    __global const ClsWarpTile *restrict tiles, __global const ClsWarpTable *restrict tables,
    __global const ushort *restrict bits, int bits_start, int bits_stride,
    __global const ClsGain *restrict gains, int camera, DST_FRAME (out), DST_FRAME (aside),
    int2 size)
{
  const ClsJob job = jobs[get_group_id (0)];
  const bool gained = GAINS && (VIGNETTE || gains[camera].active);
  const Gain gain = load_gain (gains + camera);

  tiles += job.kind >> CLS_WARP_KIND_BITS;

  const int count = (job.width + CLS_TILE - 1) / CLS_TILE;
#if HOST_MEMORY
  Block blocks[SPAN * CH * CLS_TILE / 2];

  if (!(job.kind & CLS_WARP_BLACK))
    sample_job (PASS_FRAME (in), in_size, siting, tiles, tables, count, blocks);
#elif !CPU
  const int me = get_local_id (0), all = get_local_size (0),
            shift = 31 - clz (MOST (all / SPAN, 1));
  __local Patch patches[SPAN];

  for (int i = me >> shift; i < count && !(job.kind & CLS_WARP_BLACK); i += LEAST (all, SPAN))
    stage_tile (PASS_FRAME (in), tiles + i, patches + i, me & ((1 << shift) - 1), 1 << shift);
  barrier (CLK_LOCAL_MEM_FENCE);
#endif

  FOR_EACH_RUN (job, BLOCK_WIDTH, 2) {
    const int left = BLOCK_WIDTH == CLS_TILE ? 0 : (uint) x % CLS_TILE, top = (uint) y % CLS_TILE;
    __global const ClsWarpTile *tile = tiles + (uint) (x - job.x) / CLS_TILE;
    Block block = black_block ();

    if (!(job.kind & CLS_WARP_BLACK)) {

#if HOST_MEMORY
      block = blocks[top / 2 * count * CH + (uint) (x - job.x) / BLOCK_WIDTH];
#else
      FOR_RUNS (r) {
#if !CPU
        const Staged staged = find_staged (tile, r >= 2);
        const ClsFootprint foot = tile->footprints[r >= 2];

        if (staged.fits) {
          const Positions at =
              fitted_positions (tile, siting, (float2) (foot.x, foot.y), r, left, top);

          block.run[r] =
              round_sample (sample_staged (patches + (tile - tiles), staged, r >= 2, at.x, at.y));
          continue;
        }
#endif
        block.run[r] = warp_run (PASS_FRAME (in), in_size, tile, tables, siting, r, left, top);
      }
#endif
      if (gained)
        block = apply_gain (block, VIGNETTE ? add_vignette (gain, tile, left, top) : gain);
    }
    if (job.kind & CLS_WARP_EDGES) {
      const uint2 seen = load_bits (bits + bits_start, bits_stride, x, y);

      FOR_RUNS (r)
        block.run[r] = lanes_set (seen, r) ? block.run[r] : black_run (r);
    }
    if (job.kind & CLS_WARP_ASIDE)
      store_block (PASS_FRAME (aside), size, x, y, block);
    else
      store_block (PASS_FRAME (out), size, x, y, block);
  }
}
