/* Loads and stores on a plane: rows of bytes in a buffer or in an image. x counts bytes.
 *
 *   SRC (p), DST (p)               declare a plane as a parameter; PASS (p) hands it on
 *   load_u8, load_u16              one sample
 *   load4, load8, load16           bytes from any x, all within the row
 *   load4a, load8a, load16a        the same, faster on a GPU: x is a multiple of the size
 *   store4, store8, store16        x is a multiple of the size, and all bytes are within the row
 *   store16_part                   the first n bytes, where the row ends after them
 */
#ifndef PLANE_H
#define PLANE_H

#define INLINE static inline __attribute__ ((always_inline))
#define PASS(p) p, p##_at

#if IMAGES

#define SRC(p) __read_only image2d_t p, uint2 p##_at
#define DST(p) __write_only image2d_t p, uint2 p##_at

__constant sampler_t exact =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

INLINE uchar4
load4a (SRC (p), int x, int y)
{
  return convert_uchar4 (read_imageui (p, exact, (int2) (x >> 2, y)));
}

INLINE uchar8
load8a (SRC (p), int x, int y)
{
  return (uchar8) (load4a (PASS (p), x, y), load4a (PASS (p), x + 4, y));
}

INLINE uchar16
load16a (SRC (p), int x, int y)
{
  return (uchar16) (load8a (PASS (p), x, y), load8a (PASS (p), x + 8, y));
}

INLINE uchar
load_u8 (SRC (p), int x, int y)
{
  return (uchar) (as_uint (load4a (PASS (p), x, y)) >> (x & 3) * 8);
}

INLINE ushort
load_u16 (SRC (p), int x, int y)
{
  return (ushort) (as_uint (load4a (PASS (p), x, y)) >> (x & 2) * 8);
}

INLINE void
store4 (DST (p), int x, int y, uchar4 v)
{
  write_imageui (p, (int2) (x >> 2, y), convert_uint4 (v));
}

INLINE void
store8 (DST (p), int x, int y, uchar8 v)
{
  store4 (PASS (p), x, y, v.lo);
  store4 (PASS (p), x + 4, y, v.hi);
}

INLINE void
store16 (DST (p), int x, int y, uchar16 v)
{
  store8 (PASS (p), x, y, v.lo);
  store8 (PASS (p), x + 8, y, v.hi);
}

#else

/* p_at is the offset and the stride. */
#define SRC(p) __global const uchar *restrict p, uint2 p##_at
#define DST(p) __global uchar *restrict p, uint2 p##_at

#if CPU
#define ADDRESS(p, col, row) (p + ((long) p##_at.x + (long) (row) *p##_at.y) + (col))
/* The caller's memory has any alignment. vloadN says so too, but compiles to slower code. */
#define ACCESS(type)                        \
  typedef struct __attribute__ ((packed)) { \
    type v;                                 \
  } type##_in_row;
#else
#define ADDRESS(p, col, row) (p + (p##_at.x + (uint) (row) *p##_at.y + (uint) (col)))
#define ACCESS(type) \
  typedef struct {   \
    type v;          \
  } type##_in_row;
#endif

ACCESS (ushort)
ACCESS (uint)
ACCESS (uint2)
ACCESS (uint4)
#define READ(type, p, col, row) (((__global const type##_in_row *) ADDRESS (p, col, row))->v)
#define WRITE(type, p, col, row) (((__global type##_in_row *) ADDRESS (p, col, row))->v)

INLINE uchar
load_u8 (SRC (p), int x, int y)
{
  return *ADDRESS (p, x, y);
}

INLINE ushort
load_u16 (SRC (p), int x, int y)
{
  return READ (ushort, p, x, y);
}

INLINE uchar4
load4a (SRC (p), int x, int y)
{
  return as_uchar4 (READ (uint, p, x, y));
}

INLINE uchar8
load8a (SRC (p), int x, int y)
{
  return as_uchar8 (READ (uint2, p, x, y));
}

INLINE uchar16
load16a (SRC (p), int x, int y)
{
  return as_uchar16 (READ (uint4, p, x, y));
}

INLINE void
store4 (DST (p), int x, int y, uchar4 v)
{
  WRITE (uint, p, x, y) = as_uint (v);
}

INLINE void
store8 (DST (p), int x, int y, uchar8 v)
{
  WRITE (uint2, p, x, y) = as_uint2 (v);
}

INLINE void
store16 (DST (p), int x, int y, uchar16 v)
{
  WRITE (uint4, p, x, y) = as_uint4 (v);
}

#endif

#if CPU && !IMAGES

#define load4 load4a
#define load8 load8a
#define load16 load16a

INLINE void
store16_part (DST (p), int x, int y, uchar16 v, int n)
{
  union {
    uchar16 all;
    uchar at[16];
  } bytes = {v};

  for (int i = 0; i < n; i++)
    *ADDRESS (p, x + i, y) = bytes.at[i];
}

#else

/* Whole words are read, and shifted into place. */
#define WORD(k) as_uint (load4a (PASS (p), (x & ~3) + 4 * (k), y))
/* An aligned read needs no last word, and another work-item may be writing it. */
#define LAST_WORD(k) as_uint (load4a (PASS (p), ((x - 1) & ~3) + 4 * (k), y))
#define JOIN(low, high) ((uint) (upsample (high, low) >> (x & 3) * 8))

INLINE uchar4
load4 (SRC (p), int x, int y)
{
  return as_uchar4 (JOIN (WORD (0), LAST_WORD (1)));
}

INLINE uchar8
load8 (SRC (p), int x, int y)
{
  uint a = WORD (0), b = WORD (1), c = LAST_WORD (2);

  return as_uchar8 ((uint2) (JOIN (a, b), JOIN (b, c)));
}

INLINE uchar16
load16 (SRC (p), int x, int y)
{
  if ((x & 15) == 0)
    return load16a (PASS (p), x, y);

  uint a = WORD (0), b = WORD (1), c = WORD (2), d = WORD (3), e = LAST_WORD (4);

  return as_uchar16 ((uint4) (JOIN (a, b), JOIN (b, c), JOIN (c, d), JOIN (d, e)));
}

#undef WORD
#undef LAST_WORD
#undef JOIN

/* The device's own rows end in padding, so the last word is written whole. */
INLINE void
store16_part (DST (p), int x, int y, uchar16 v, int n)
{
  store4 (PASS (p), x, y, v.s0123);
  if (n > 4)
    store4 (PASS (p), x + 4, y, v.s4567);
  if (n > 8)
    store4 (PASS (p), x + 8, y, v.s89ab);
  if (n > 12)
    store4 (PASS (p), x + 12, y, v.scdef);
}

#endif

#endif
