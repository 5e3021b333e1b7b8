/* Puts one camera on the canvas. A work-item computes one block, gains included.
 *
 * @siting is how far a chroma sample lies from its first pixel, in the camera and on the canvas. */
#include "gain.h"
#include "warp_positions.h"
#if HOST_MEMORY
#include "warp_tile.h"
#elif !CPU
#include "warp_patch.h"
#endif

#define SPAN CLS_WARP_SPAN (CPU, VEC, CH *BYTES)

/* A run of any tile. */
RARE vcode
warp_run (SRC_FRAME (in), int2 in_size, __global const ClsWarpTile *restrict tile,
    __global const ClsWarpTable *restrict tables, float2 siting, int r, int left, int top)
{
  const Positions at = tile->table
                           ? listed_positions (tables + tile->table - 1, siting, r, left, top)
                           : fitted_positions (tile, siting, 0, 0, r, left, top);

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
  __local Patch patches[SPAN];

  FOR_ROLLED_BY (
      i, get_local_id (0), job.kind & CLS_WARP_STAGED ? count * CLS_TEAM : 0, get_local_size (0))
    stage_tile (PASS_FRAME (in), tiles + (uint) i / CLS_TEAM, patches + (uint) i / CLS_TEAM,
        (uint) i % CLS_TEAM);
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
#if !CPU
      if (job.kind & CLS_WARP_STAGED)
        FOR_RUNS (r)
          block.run[r] =
              sample_staged (patches + (uint) (x - job.x) / CLS_TILE, tile, siting, r, left, top);
      else
#endif
        FOR_RUNS (r)
          block.run[r] = warp_run (PASS_FRAME (in), in_size, tile, tables, siting, r, left, top);
#endif
      /* The quick ways take no notice of alpha. */
      FOR_RUNS (r)
        if (HAS_ALPHA && is_translucent (block.run[r]))
          block.run[r] = warp_run (PASS_FRAME (in), in_size, tile, tables, siting, r, left, top);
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
