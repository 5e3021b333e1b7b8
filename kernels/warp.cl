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

/* What is left to do for the block at (left, top) of a tile once it is sampled. */
#define FINISH(block, tile, left, top) \
  finish_block (block, PASS_FRAME (in), in_size, siting, tile, tables, gained, gain, left, top)

INLINE Block
finish_block (Block block, SRC_FRAME (in), int2 in_size, float2 siting,
    __global const ClsWarpTile *restrict tile, __global const ClsWarpTable *restrict tables,
    bool gained, Gain gain, int left, int top)
{
  /* The quick ways take no notice of alpha. */
  FOR_RUNS (r)
    if (HAS_ALPHA && is_translucent (block.run[r]))
      block.run[r] = warp_run (PASS_FRAME (in), in_size, tile, tables, siting, r, left, top);
  if (gained)
    block = apply_gain (block, VIGNETTE ? add_vignette (gain, tile, left, top) : gain);
  return block;
}

#if HOST_MEMORY
/* A column of a tile's blocks, with FRACTION fractional bits: the rows of layer 0, then of chroma.
 */
typedef struct {
  vcode rows[RUNS * CLS_TILE / 2];
} Samples;

INLINE Block
sampled_block (const Samples *samples, int top)
{
  Block block;

  FOR_RUNS (r)
    block.run[r] =
        round_sample (samples->rows[r < 2 ? top + r : CLS_TILE + (top >> SUB_Y) + r - 2]);
  return block;
}

/* Samples a whole job, for frame @to. Tile by tile, the camera's rows stay in the cache. */
INLINE void
sample_job (SRC_FRAME (in), int2 in_size, float2 siting, __global const ClsWarpTile *tile,
    __global const ClsWarpTable *tables, SRC_FRAME (to), ClsJob job, Samples *restrict samples)
{
  const int in_line = 4 / PIXEL_BYTES (false); /* tiles, in one of the cache */

  for (int i = 0; i * CLS_TILE < job.width; i++, tile++, samples += CH) {
    FOR_UNROLLED (k, 0, CLS_TILE / 2 / in_line)
      prefetch_block (
          PASS_FRAME (to), job.x + i * CLS_TILE, job.y + 2 * (k * in_line + i % in_line));
    FOR_UNROLLED (chroma, 0, CHROMA_ROWS ? 2 : 1) {
      const int in_block = chroma ? CHROMA_ROWS : 2;

      prefetch_footprint (PASS_FRAME (in), chroma, tile[CLS_WARP_AHEAD].footprints[chroma]);
      FOR_ROLLED (run, 0, CH) {
        vcode *column = samples[run].rows + chroma * CLS_TILE;

        if (tile->footprints[chroma].width)
          warp_column (PASS_FRAME (in), layer_size (in_size, chroma), chroma, tile, tables, siting,
              run * BLOCK_WIDTH, column);
        else
          FOR_ROLLED (v, 0, LAYER_ROWS (chroma))
            column[v] = warp_run (PASS_FRAME (in), in_size, tile, tables, siting,
                            2 * chroma + v % in_block, run * BLOCK_WIDTH, v / in_block * 2)
                        << FRACTION;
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

#if HOST_MEMORY
#define TARGET(n)                               \
  job.kind &CLS_WARP_ASIDE ? aside##n : out##n, \
      job.kind &CLS_WARP_ASIDE ? aside##n##_at : out##n##_at
  Samples samples[SPAN * CH];

  if (!(job.kind & CLS_WARP_BLACK))
    sample_job (PASS_FRAME (in), in_size, siting, tiles, tables, TARGET (0), TARGET (1), TARGET (2),
        job, samples);
  if (!(job.kind & (CLS_WARP_BLACK | CLS_WARP_EDGES)) && (job.width | job.height) % CLS_TILE == 0) {
    FOR_ROLLED_BY (top, 0, CLS_TILE, 2)
      FOR_ROLLED (i, 0, job.width / BLOCK_WIDTH)
        store_block_if (TARGET (0), TARGET (1), TARGET (2), 0, job.x + i * BLOCK_WIDTH, job.y + top,
            FINISH (sampled_block (samples + i, top), tiles + i / CH, i % CH * BLOCK_WIDTH, top),
            true);
    return;
  }
#elif !CPU
  const int count = (job.width + CLS_TILE - 1) / CLS_TILE;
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
      block = sampled_block (samples + (uint) (x - job.x) / BLOCK_WIDTH, top);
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
      block = FINISH (block, tile, left, top);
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
