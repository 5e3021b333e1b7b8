/* Runs of interleaved samples as vectors, one for each place in the pattern that repeats.
 *
 * A run is VEC groups of n samples, of 1 or 2 bytes each. unpack() puts sample k of group i in
 * lane i of samples[k], and pack() is its inverse. x counts bytes; unless in HOST_MEMORY, it is a
 * multiple of the run's size. The row ends `room` bytes after x; a run that is `whole` is known to
 * fit. Where pack() `clamps`, which is for single bytes in HOST_MEMORY, samples are signed and may
 * lie outside 0 to 255. n, bytes, whole and clamps are constants.
 */
#ifndef LANES_H
#define LANES_H

#include "vectors.h"

#define LANES_AS(type, v) CONVERT (type, VEC, v)

#if HOST_MEMORY

/* VEC is 16, and the arithmetic is in 16 bits. */
typedef ushort Lane;
typedef vushort Lanes;
#define AS_LANES(v) LANES_AS (ushort, v)

ACCESS (uchar16)
ACCESS (ushort16)

typedef union {
  ushort16 words[4];
  uchar16 narrow;
  uchar at[128];
} Bytes;

/* In steps of 8 bytes, of which the last may overlap the one before. */
#define COPY(to_space, to, from_space, from, count)                \
  if (count < 8)                                                   \
    for (int i = 0; i < count; i++)                                \
      (to)[i] = (from)[i];                                         \
  else                                                             \
    for (int i = 0; i < count; i += 8)                             \
    ((to_space uint2_in_row *) ((to) + LEAST (i, count - 8)))->v = \
        ((from_space const uint2_in_row *) ((from) + LEAST (i, count - 8)))->v

RARE void
read_part (Bytes *to, __global const uchar *restrict from, int count)
{
  COPY (__private, to->at, __global, from, count);
}

RARE void
write_part (__global uchar *restrict to, const Bytes *from, int count)
{
  COPY (__global, to, __private, from->at, count);
}

#define THIRDS(a, b, c, k)                                                                        \
  __builtin_shufflevector (__builtin_shufflevector (a, b, k, k + 3, k + 6, k + 9, k + 12, k + 15, \
                               k + 18, k + 21, k + 24, k + 27, (k + 30) % 32, 0, 0, 0, 0, 0),     \
      c, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, k < 2 ? 10 : 16, k + 17, k + 20, k + 23, k + 26, k + 29)

/* Word k of the interleaved whole, as an index into a and b, or into that result and c. */
#define OF_TWO(k) ((k) / 3 + ((k) % 3 == 1 ? 16 : 0))
#define OF_THREE(k) ((k) % 3 == 2 ? 16 + (k) / 3 : (k) % 16)
#define BRAID(a, b, c, k)   \
  __builtin_shufflevector ( \
      __builtin_shufflevector (a, b, SIXTEEN (OF_TWO, k)), c, SIXTEEN (OF_THREE, k))

#define OF_PAIRS(k) ((k) / 2 + (k) % 2 * 16)
#define ZIP_PAIRS(a, b, k)               \
  as_ushort16 (__builtin_shufflevector ( \
      as_uint8 (a), as_uint8 (b), k, k + 8, k + 1, k + 9, k + 2, k + 10, k + 3, k + 11))

typedef char Bytes32 __attribute__ ((vector_size (32)));

#define SHUFFLE_BYTES(a, b, f)                                         \
  as_ushort16 (__builtin_shufflevector (__builtin_astype (a, Bytes32), \
      __builtin_astype (b, Bytes32), SIXTEEN (f, 0), SIXTEEN (f, 16)))

/* A CPU shuffles fastest within each half of a vector. These are byte k of such a shuffle, and
 * SWAP_MIDDLE makes it one of whole vectors. */
#define EVEN_BYTES(k) ((k) % 8 * 2 + (k) % 16 / 8 * 32 + (k) / 16 * 16)
#define ODD_BYTES(k) (EVEN_BYTES (k) + 1)
#define FIRST_IN_TURN(k) ((k) % 16 / 2 + (k) % 2 * 32 + (k) / 16 * 16)
#define LAST_IN_TURN(k) (FIRST_IN_TURN (k) + 8)
#define HALVES_IN_TURN(k) ((k) % 16 / 2 + (k) % 2 * 8 + (k) / 16 * 16)
#define SWAP_MIDDLE(v) as_ushort16 (as_ulong4 (v).s0213)

INLINE ushort16
to_byte (ushort16 v, bool clamps)
{
  short16 positive = MOST (as_short16 (v), (short16) 0);

  return clamps ? as_ushort16 (LEAST (positive, (short16) 255)) : v;
}

INLINE ushort16
join_bytes (ushort16 low, ushort16 high, bool clamps)
{
#ifdef __AVX2__
  if (clamps) {
    Bytes32 both = __builtin_ia32_packuswb256 (as_short16 (low), as_short16 (high));

    return SHUFFLE_BYTES (both, both, HALVES_IN_TURN);
  }
#endif
  low = to_byte (low, clamps);
  high = to_byte (high, clamps);
#ifdef __SPIR__
  /* Oclgrind cannot run the byte swaps and funnel shifts that LLVM makes of the other form. */
  return as_ushort16 (__builtin_shufflevector (LANES_AS (uchar, low), LANES_AS (uchar, high),
      SIXTEEN (OF_PAIRS, 0), SIXTEEN (OF_PAIRS, 16)));
#else
  return low | high << 8;
#endif
}

INLINE void
split_words (uint16 pairs, ushort16 *w)
{
  w[0] = AS_LANES (pairs);
  w[1] = AS_LANES (pairs >> 16);
}

INLINE void
unweave (ushort16 *w, int n)
{
  ushort16 a = w[0], b = w[n > 1], c = w[n > 2 ? 2 : 0], d = w[n - 1];

  if (n == 2) {
    split_words ((uint16) (as_uint8 (a), as_uint8 (b)), w);
  } else if (n == 3) {
    w[0] = THIRDS (a, b, c, 0);
    w[1] = THIRDS (a, b, c, 1);
    w[2] = THIRDS (a, b, c, 2);
  } else if (n == 4) {
    uint16 first = (uint16) (as_uint8 (a), as_uint8 (b)),
           last = (uint16) (as_uint8 (c), as_uint8 (d));

    split_words ((uint16) (first.even, last.even), w);
    split_words ((uint16) (first.odd, last.odd), w + 2);
  }
}

INLINE void
weave (ushort16 *w, int n)
{
  ushort16 a = w[0], b = w[n > 1], c = w[n > 2 ? 2 : 0], d = w[n - 1];

  if (n == 2) {
    w[0] = interleave (a, b, 0);
    w[1] = interleave (a, b, 8);
  } else if (n == 3) {
    w[0] = BRAID (a, b, c, 0);
    w[1] = BRAID (a, b, c, 16);
    w[2] = BRAID (a, b, c, 32);
  } else if (n == 4) {
    w[0] = ZIP_PAIRS (interleave (a, b, 0), interleave (c, d, 0), 0);
    w[1] = ZIP_PAIRS (interleave (a, b, 0), interleave (c, d, 0), 4);
    w[2] = ZIP_PAIRS (interleave (a, b, 8), interleave (c, d, 8), 0);
    w[3] = ZIP_PAIRS (interleave (a, b, 8), interleave (c, d, 8), 4);
  }
}

/* The sample that is byte k of the words once they are apart. Groups of four bytes come apart into
 * even and odd ones, so that the luma of YUY2 stays as it is in a plane. */
#define IS_PACKED_YUV(n, bytes) ((n) == 4 && (bytes) == 1)
#define SAMPLE_IN(n, bytes, k) (IS_PACKED_YUV (n, bytes) ? (k) / 2 + (k) % 2 * 2 : (k))

/* A run as it lies in memory, at @size bytes a group. Single bytes are widened. */
INLINE void
load_words (SRC (p), int x, int y, int room, bool whole, int size, ushort16 words[4])
{
  Bytes part = {{0}};

  if (!whole)
    read_part (&part, ADDRESS (p, x, y), LEAST (room, 16 * size));
  if (size == 1)
    words[0] = AS_LANES (whole ? READ (uchar16, p, x, y) : part.narrow);
  FOR_UNROLLED (k, 0, 4)
    if (2 * k + 1 < size)
      words[k] = whole ? READ (ushort16, p, x + 32 * k, y) : part.words[k];
}

INLINE void
unpack (SRC (p), int x, int y, int room, bool whole, int n, int bytes, Lanes *samples)
{
  int size = n * bytes;
  ushort16 words[4];

  load_words (PASS (p), x, y, room, whole, size, words);
  if (IS_PACKED_YUV (n, bytes)) {
    ushort16 even = SHUFFLE_BYTES (words[0], words[1], EVEN_BYTES);
    ushort16 odd = SHUFFLE_BYTES (words[0], words[1], ODD_BYTES);

    words[0] = SWAP_MIDDLE (even);
    words[1] = SWAP_MIDDLE (odd);
  } else if (size > 2) {
    unweave (words, size / 2);
  }
  FOR_UNROLLED (k, 0, 8)
    if (k < n)
      samples[SAMPLE_IN (n, bytes, k)] = bytes == 2 ? words[k]
                                         : k & 1    ? words[k / 2] >> 8
                                                    : words[k / 2] & (Lanes) 255;
}

INLINE void
pack (DST (p), int x, int y, int room, bool whole, int n, int bytes, bool clamps,
    const Lanes *samples)
{
  int size = n * bytes;
  ushort16 words[4];
  Bytes part;

  if (size == 1 && whole) {
    WRITE (uchar16, p, x, y) = LANES_AS (uchar, to_byte (samples[0], clamps));
  } else if (size == 1) {
    part.narrow = LANES_AS (uchar, to_byte (samples[0], clamps));
  } else {
    FOR_UNROLLED (k, 0, 4)
      if (2 * k < size)
        words[k] = bytes == 2 ? samples[k]
                              : join_bytes (samples[SAMPLE_IN (n, 1, 2 * k)],
                                    samples[SAMPLE_IN (n, 1, 2 * k + 1)], clamps);
    if (IS_PACKED_YUV (n, bytes)) {
      ushort16 even = SWAP_MIDDLE (words[0]), odd = SWAP_MIDDLE (words[1]);

      words[0] = SHUFFLE_BYTES (even, odd, FIRST_IN_TURN);
      words[1] = SHUFFLE_BYTES (even, odd, LAST_IN_TURN);
    } else {
      weave (words, size / 2);
    }
    FOR_UNROLLED (k, 0, 4) {
      if (2 * k < size && whole)
        WRITE (ushort16, p, x + 32 * k, y) = words[k];
      else if (2 * k < size)
        part.words[k] = words[k];
    }
  }

  if (!whole)
    write_part (ADDRESS (p, x, y), &part, LEAST (room, 16 * size));
}

#else

/* VEC is 2, 4 or 8, and a run has at most 64 bytes. One that is packed has whole words. */
typedef uint Lane;
typedef vuint Lanes;
#define AS_LANES(v) LANES_AS (uint, v)

typedef union {
  Lanes all;
  Lane at[VEC];
} LaneArray;

/* The widest access that a run of so many bytes is aligned for. */
#define CHUNK(size) ((size) % 16 == 0 ? 16 : (size) % 8 == 0 ? 8 : (size) % 4 == 0 ? 4 : 2)

INLINE void
unpack (SRC (p), int x, int y, int room, bool whole, int n, int bytes, Lanes *samples)
{
  int size = n * bytes * VEC, chunk = CHUNK (size);
  uint words[20];

  FOR_UNROLLED (i, 0, 4) {
    if (i * chunk >= size)
      continue;

    int at = whole || i * chunk < room ? x + i * chunk : x;
    uint4 v = chunk == 16  ? as_uint4 (load16a (PASS (p), at, y))
              : chunk == 8 ? as_uint2 (load8a (PASS (p), at, y)).xyxy
              : chunk == 4 ? (uint4) as_uint (load4a (PASS (p), at, y))
                           : (uint4) load_u16 (PASS (p), at, y);
    uint *to = words + i * chunk / 4;

    to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w;
  }

  FOR_UNROLLED (k, 0, 8) {
    LaneArray lanes;

    if (k >= n)
      continue;
    FOR_UNROLLED (i, 0, VEC) {
      int byte = (i * n + k) * bytes;

      lanes.at[i] = words[byte / 4] >> byte % 4 * 8 & (bytes == 2 ? 0xffff : 0xff);
    }
    samples[k] = lanes.all;
  }
}

INLINE void
pack (DST (p), int x, int y, int room, bool whole, int n, int bytes, bool clamps,
    const Lanes *samples)
{
  int size = n * bytes * VEC, chunk = CHUNK (size);
  uint words[16] = {0};

  FOR_UNROLLED (k, 0, 8) {
    if (k >= n)
      continue;

    LaneArray lanes = {samples[k]};

    FOR_UNROLLED (i, 0, VEC) {
      int byte = (i * n + k) * bytes;

      words[byte / 4] += lanes.at[i] << byte % 4 * 8;
    }
  }

  FOR_UNROLLED (i, 0, 4) {
    int at = i * chunk;
    const uint *from = words + at / 4;
    uchar16 v = as_uchar16 ((uint4) (from[0], from[1], from[2], from[3]));

    if (at >= size || (!whole && at >= room))
      continue;
    if (!whole && at + chunk > room)
      store16_part (PASS (p), x + at, y, v, room - at);
    else if (chunk == 16)
      store16 (PASS (p), x + at, y, v);
    else if (chunk == 8)
      store8 (PASS (p), x + at, y, v.lo);
    else
      store4 (PASS (p), x + at, y, v.lo.lo);
  }
}

#endif

#define LANE_INDEX ((Lanes) LANES (+))

/* LEFT_OF and RIGHT_OF give each lane its neighbour; @next is the run on that side. */
#if VEC == 2
#define LEFT_OF(v, next) ((__typeof__ (v)) ((next).s1, (v).s0))
#define RIGHT_OF(v, next) ((__typeof__ (v)) ((v).s1, (next).s0))
#elif VEC == 4
#define LEFT_OF(v, next) ((__typeof__ (v)) ((next).s3, (v).s012))
#define RIGHT_OF(v, next) ((__typeof__ (v)) ((v).s123, (next).s0))
#elif VEC == 8
#define LEFT_OF(v, next) ((__typeof__ (v)) ((next).s7, (v).s012, (v).s3456))
#define RIGHT_OF(v, next) ((__typeof__ (v)) ((v).s1234, (v).s567, (next).s0))
#else
#define LEFT_OF(v, next) __builtin_shufflevector (next, v, SIXTEEN (+, 15))
#define RIGHT_OF(v, next) __builtin_shufflevector (v, next, SIXTEEN (+, 1))
#endif

#endif
