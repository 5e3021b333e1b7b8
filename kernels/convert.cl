/* Colour conversion. A block is one or two rows of VEC pairs of pixels, and each lane holds one
 * pair. A work-item converts one block on a GPU, and a band of rows on a CPU.
 *
 * FROM and TO spell a Format, and MATRIX the 3x4 matrix between their codes. Every loop and test on
 * them folds away, and so does every sample that is fetched and has no weight.
 */
#include "convert_sum.h"

typedef struct {
  int bytes, bits, shift, planes, alpha;
  int sub[2], cosited[2]; /* of chroma: across, down */
  int offset[4], step[4];
} Format;

enum { ACROSS, DOWN };

/* A component in one row of the source. */
typedef struct {
  Lanes even, odd;    /* a subsampled component has no odd samples */
  Lane before, after; /* next to the run */
} Run;

/* The block's first pair and first row, and the picture's size. */
typedef struct {
  int pair, y, width, height;
} Block;

INLINE int
sub (const Format *f, int c, int axis)
{
  return c == 1 || c == 2 ? f->sub[axis] : 0;
}

INLINE bool
reads_chroma (void)
{
  const float matrix[] = {MATRIX};

  return matrix[1] || matrix[5] || matrix[9];
}

/* A CPU reads and writes fastest one row after the other. */
INLINE int
block_rows (void)
{
  const Format from = {FROM}, to = {TO};

  return HOST_MEMORY && !(from.sub[DOWN] && reads_chroma ()) && !to.sub[DOWN] ? 1 : 2;
}

/* The samples that a pair of pixels takes in the plane of component c. */
INLINE int
per_pair (const Format *f, int c)
{
  return f->step[c] * (2 >> sub (f, c, ACROSS));
}

INLINE bool
in_plane (const Format *f, int c, int plane)
{
  return f->step[c] && (c < f->planes ? c : f->planes - 1) == plane;
}

/* The bytes from the block's start to the end of the row. Shared chroma keeps a pair whole. */
INLINE int
room (const Format *f, int plane, Block b)
{
  bool pairs = f->sub[ACROSS] && (plane > 0 || f->planes == 1);
  int pixels = (pairs ? (b.width + 1) & ~1 : b.width) - 2 * b.pair;

  return pixels * per_pair (f, plane) * f->bytes / 2;
}

#define CODE(type, f, sample) \
  ((f)->bits == 10 ? LEAST ((type) ((sample) >> (f)->shift), (type) 1023) : (sample))

INLINE Lane
code_at (SRC (p), const Format *f, int c, int x, int y)
{
  int at = f->offset[c] + x * f->step[c];
  Lane sample = f->bytes == 2 ? load_u16 (PASS (p), 2 * at, y) : load_u8 (PASS (p), at, y);

  return CODE (Lane, f, sample);
}

/* Fills runs[c][t] for the components of a plane, from the three rows that taps can reach: the
 * block's first row and its neighbours. Past the picture's edges the last sample repeats. */
INLINE void
fetch (SRC (p), int plane, Block b, bool whole, Run runs[4][3])
{
  const Format from = {FROM}, *f = &from;
  int n = per_pair (f, plane), down = sub (f, plane, DOWN);

  FOR_UNROLLED (t, 0, 3) {
    int y = (b.y >> down) + t - 1;
    Lanes samples[8];

    if (block_rows () == 1 && t != 1) {
      FOR_UNROLLED (c, 0, 4)
        runs[c][t] = (Run){0};
      continue;
    }
    if (t == 0)
      y = MOST (y, 0);
    if (t == 2 && (down || !whole))
      y = LEAST (y, (b.height - 1) >> down);
    unpack (PASS (p), b.pair * n * f->bytes, y, room (f, plane, b), whole, n, f->bytes, samples);

    FOR_UNROLLED (c, 0, 4) {
      if (!in_plane (f, c, plane))
        continue;

      int across = sub (f, c, ACROSS), each = 2 >> across;
      int first = b.pair * each, last = (b.width - 1) >> across;
      Run *run = &runs[c][t];

      run->even = CODE (Lanes, f, samples[f->offset[c]]);
      run->odd = CODE (Lanes, f, samples[f->offset[c] + (each - 1) * f->step[c]]);
      run->before = code_at (PASS (p), f, c, MOST (first - 1, 0), y);
      run->after = code_at (PASS (p), f, c, LEAST (first + each * VEC, last), y);
      if (!whole) {
        Lanes index = LANE_INDEX * (Lanes) each, end = (Lanes) (last - first);

        run->even = index <= end ? run->even : (Lanes) run->after;
        run->odd = index < end ? run->odd : (Lanes) run->after;
      }
    }
  }
}

/* Three weights that add up to 1 << bits. */
typedef struct {
  int w[3], bits;
} Taps;

/* The taps that give source component k at the place of target component c, for the pair's first
 * or second pixel or row. The middle tap is the source's first sample in the pair. */
INLINE Taps
taps (int k, int c, int axis, int second)
{
  const Format from = {FROM}, to = {TO};
  int coarse_from = sub (&from, k, axis), coarse_to = sub (&to, c, axis);
  int half_pixels = coarse_to ? !to.cosited[axis] : 2 * second;
  int quarters = coarse_from ? half_pixels - !from.cosited[axis] : 2 * half_pixels;

  if (coarse_to && !coarse_from && quarters == 0)
    return (Taps){{1, 2, 1}, 2};

  int bits = quarters & 1 ? 2 : quarters & 2 ? 1 : 0;
  int left = MOST (-quarters, 0) >> (2 - bits), right = MOST (quarters, 0) >> (2 - bits);

  return (Taps){{left, (1 << bits) - left - right, right}, bits};
}

#define WEIGH(type, t, a, b, c) \
  ((type) ((a) * (type) ((t).w[0]) + (b) * (type) ((t).w[1]) + (c) * (type) ((t).w[2])))

/* The result has across.bits + down.bits bits of fraction. */
INLINE Lanes
interpolate (const Run *rows, bool subsampled, Taps across, Taps down)
{
  Lanes even = WEIGH (Lanes, down, rows[0].even, rows[1].even, rows[2].even);
  Lanes odd = WEIGH (Lanes, down, rows[0].odd, rows[1].odd, rows[2].odd);
  Lanes before = WEIGH (Lane, down, rows[0].before, rows[1].before, rows[2].before);
  Lanes after = WEIGH (Lane, down, rows[0].after, rows[1].after, rows[2].after);

  if (subsampled)
    return WEIGH (Lanes, across, LEFT_OF (even, before), even, RIGHT_OF (even, after));
  return WEIGH (Lanes, across, LEFT_OF (odd, before), even, odd);
}

/* Whether component c, which is @row of the matrix, has the same codes in `from` and `to`. */
#define KEEPS_CODES(row, c)                                              \
  (from.bits == to.bits && (row)[c] == 1 && (row)[((c) + 1) % 3] == 0 && \
      (row)[((c) + 2) % 3] == 0 && (row)[3] == 0)

/* Target component c, for the first or second pixel of each pair in the first or second row. */
INLINE Lanes
component (Run runs[4][3], int c, int second_pixel, int second_row)
{
  const Format from = {FROM}, to = {TO};
  const float matrix[] = {MATRIX 0, 0, 0, 255}, *row = matrix + 4 * c;

  if (c == 3) {
    const Run *alpha = &runs[3][1 + second_row];

    return !from.alpha || !to.alpha ? (Lanes) 255 : second_pixel ? alpha->odd : alpha->even;
  }

  bool same = KEEPS_CODES (row, c);
  Sum sum = sum_start (row, to.bits);
  Lanes kept = 0;

  FOR_UNROLLED (k, 0, 3) {
    if (row[k] == 0)
      continue;

    Taps across = taps (k, c, ACROSS, second_pixel), down = taps (k, c, DOWN, second_row);
    Lanes term = interpolate (runs[k], sub (&from, k, ACROSS), across, down);
    int fraction = across.bits + down.bits;

    kept = (term + (Lanes) ((1 << fraction) / 2)) >> fraction;
    sum = sum_add (sum, to.bits, row[k], term, fraction, from.bits + fraction);
  }
  return same ? kept : sum_end (sum, to.bits);
}

INLINE void
emit (DST (p), int plane, Block b, bool whole, Run runs[4][3])
{
  const Format from = {FROM}, to = {TO}, *f = &to;
  const float matrix[] = {MATRIX};
  int n = per_pair (f, plane), down = sub (f, plane, DOWN);
  bool clamps = false;

  FOR_UNROLLED (c, 0, 3)
    clamps |=
        HOST_MEMORY && f->bits == 8 && in_plane (f, c, plane) && !KEEPS_CODES (matrix + 4 * c, c);
  FOR_UNROLLED (row, 0, 2) {
    Lanes samples[8];

    if (row && (down || block_rows () == 1 || (!whole && b.y + 1 == b.height)))
      continue;
    FOR_UNROLLED (i, 0, 8) {
      int c = i / 2, second = i % 2;

      if (in_plane (f, c, plane) && !(second && sub (f, c, ACROSS)))
        samples[f->offset[c] + second * f->step[c]] = component (runs, c, second, row) << f->shift;
    }
    pack (PASS (p), b.pair * n * f->bytes, (b.y >> down) + row, room (f, plane, b), whole, n,
        f->bytes, clamps, samples);
  }
}

#if HOST_MEMORY
/* Whether both sides have the same codes in groups of four bytes, as YUY2 and UYVY do. */
INLINE bool
only_reorders (void)
{
  const Format from = {FROM}, to = {TO};
  const float matrix[] = {MATRIX};

  return from.step[1] == 4 && to.step[1] == 4 && KEEPS_CODES (matrix, 0) &&
         KEEPS_CODES (matrix + 4, 1) && KEEPS_CODES (matrix + 8, 2);
}

/* A whole block of RGB of that kind, whose pixels need not come apart. */
INLINE void
reorder_block (SRC (p), DST (q), Block b)
{
  const Format from = {FROM}, to = {TO};

  FOR_UNROLLED (k, 0, 4) {
    const Bytes32 in = __builtin_astype (READ (ushort16, p, 8 * b.pair + 32 * k, b.y), Bytes32);
    Bytes32 out;

    FOR_UNROLLED (i, 0, 32)
      out[i / 4 * 4 + to.offset[i % 4]] = in[i / 4 * 4 + from.offset[i % 4]];
    WRITE (ushort16, q, 8 * b.pair + 32 * k, b.y) =
        as_ushort16 (as_uint8 (out) | (from.alpha && to.alpha ? 0 : 255u << 8 * to.offset[3]));
  }
}
#endif

#define PLANES SRC (from0), SRC (from1), SRC (from2), DST (to0), DST (to1), DST (to2)
#define PASS_PLANES PASS (from0), PASS (from1), PASS (from2), PASS (to0), PASS (to1), PASS (to2)

INLINE void
convert_block (PLANES, Block b, bool whole)
{
  const Format from = {FROM}, to = {TO};
  Run runs[4][3];

#if HOST_MEMORY
  if (whole && only_reorders () && from.step[3] && to.step[3]) {
    reorder_block (PASS (from0), PASS (to0), b);
    return;
  }
#endif
  fetch (PASS (from0), 0, b, whole, runs);
  if (from.planes > 1)
    fetch (PASS (from1), 1, b, whole, runs);
  if (from.planes > 2)
    fetch (PASS (from2), 2, b, whole, runs);

  emit (PASS (to0), 0, b, whole, runs);
  if (to.planes > 1)
    emit (PASS (to1), 1, b, whole, runs);
  if (to.planes > 2)
    emit (PASS (to2), 2, b, whole, runs);
}

#if HOST_MEMORY
/* Asks for as much of the next rows, in the order of memory, as a block takes of its own. */
INLINE void
prefetch_plane (SRC (p), const Format *f, int plane, Block b)
{
  int down = sub (f, plane, DOWN), size = per_pair (f, plane) * f->bytes * (block_rows () >> down);

  FOR_UNROLLED (line, 0, 4)
    if (plane < f->planes && 64 * line < size * VEC)
      PREFETCH (ADDRESS (p, b.pair * size + 64 * line, (b.y + block_rows ()) >> down));
}

INLINE void
prefetch_block (PLANES, Block b)
{
  const Format from = {FROM}, to = {TO};

  /* What is as quick as a copy would only be slowed. */
  if (only_reorders ())
    return;
  prefetch_plane (PASS (from0), &from, 0, b);
  if (reads_chroma ()) {
    prefetch_plane (PASS (from1), &from, 1, b);
    prefetch_plane (PASS (from2), &from, 2, b);
  }
  /* Single rows are written in the order of memory, which needs no hint. */
  if (block_rows () == 2) {
    prefetch_plane (PASS (to0), &to, 0, b);
    prefetch_plane (PASS (to1), &to, 1, b);
    prefetch_plane (PASS (to2), &to, 2, b);
  }
}
#endif

__kernel void
convert (PLANES, int width, int height, int band)
{
#if CPU
  int top = get_global_id (1) * 2 * band, bottom = LEAST (top + 2 * band, height);
  int steps_back = HOST_MEMORY && width > 2 * VEC && width % 2 == 0 && width % (2 * VEC);

  for (int y = top; y < bottom; y += block_rows ()) {
    bool whole = y + block_rows () <= height;
    int pair = 0, last = width / 2 - VEC;

    /* Where the row ends in a whole pair, a second round steps back to end in a whole block. */
    FOR_ROLLED (round, 0, whole ? 1 + steps_back : 0) {
      if (round)
        pair = last;
      for (; pair <= last; pair += VEC) {
#if HOST_MEMORY
        prefetch_block (PASS_PLANES, (Block){pair, y, width, height});
#endif
        convert_block (PASS_PLANES, (Block){pair, y, width, height}, true);
      }
    }
    for (; 2 * pair < width; pair += VEC)
      convert_block (PASS_PLANES, (Block){pair, y, width, height}, false);
  }
#else
  Block b = {get_global_id (0) * VEC, get_global_id (1) * 2, width, height};

  if (2 * (b.pair + VEC) <= width && b.y + 1 < height)
    convert_block (PASS_PLANES, b, true);
  else if (2 * b.pair < width && b.y < height)
    convert_block (PASS_PLANES, b, false);
#endif
}
