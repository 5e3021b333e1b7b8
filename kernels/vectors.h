/* Vectors of VEC lanes, which is 2, 4, 8 or 16. */
#ifndef VECTORS_H
#define VECTORS_H

#include "basics.h"
#include "plane.h"

#define FOUR(f, k) f ((k)), f ((k + 1)), f ((k + 2)), f ((k + 3))
#define SIXTEEN(f, k) FOUR (f, k), FOUR (f, k + 4), FOUR (f, k + 8), FOUR (f, k + 12)

/* What follows the type in a vector whose lane i is f (i). */
#if VEC == 2
#define LANES(f) (f (0), f (1))
#elif VEC == 4
#define LANES(f) (f (0), f (1), f (2), f (3))
#elif VEC == 8
#define LANES(f) (f (0), f (1), f (2), f (3), f (4), f (5), f (6), f (7))
#else
#define LANES(f) (SIXTEEN (f, 0))
#endif

typedef CAT (float, VEC) vfloat;
typedef CAT (int, VEC) vint;
typedef CAT (uint, VEC) vuint;
typedef CAT (short, VEC) vshort;
typedef CAT (ushort, VEC) vushort;

/* For each type: one lane; pixels @first, @first + @step, ... of @a followed by @b, which have @ch
 * lanes each; and the lanes of @a and @b in turn, from lane @first of both on. With constant
 * numbers these compile to shuffles. */
#define TAKEN(i) lane_of (a, b, (first + (i) / ch * step) * ch + (i) % ch)
#define INTERLEAVED(i) lane_of (a, b, first + (i) / 2 + (i) % 2 * VEC)
#define DEFINE_LANES(vector, scalar)                                                      \
  INLINE __attribute__ ((overloadable)) scalar lane (vector v, int i)                     \
  {                                                                                       \
    return v[i];                                                                          \
  }                                                                                       \
  INLINE __attribute__ ((overloadable)) scalar lane_of (vector a, vector b, int i)        \
  {                                                                                       \
    return i < VEC ? lane (a, i) : lane (b, i - VEC);                                     \
  }                                                                                       \
  INLINE __attribute__ ((overloadable)) vector take (                                     \
      vector a, vector b, int first, int step, int ch)                                    \
  {                                                                                       \
    return (vector) LANES (TAKEN);                                                        \
  }                                                                                       \
  INLINE __attribute__ ((overloadable)) vector interleave (vector a, vector b, int first) \
  {                                                                                       \
    return (vector) LANES (INTERLEAVED);                                                  \
  }
DEFINE_LANES (vfloat, float)
DEFINE_LANES (vshort, short)
DEFINE_LANES (vushort, ushort)
DEFINE_LANES (vint, int)
DEFINE_LANES (vuint, uint)

/* The high 16 bits of a product of two 16-bit numbers. CPU drivers compute mul_hi() lane by lane,
 * and compilers do not always find the instruction. */
#if CPU && VEC == 16 && defined(__AVX2__)
#define HIGH_PRODUCT(type, wide, instruction) \
  CAT (as_##type, VEC) (__builtin_ia32_##instruction##256(as_short16 (a), as_short16 (b)))
#else
#define HIGH_PRODUCT(type, wide, instruction) \
  CONVERT (type, VEC, CONVERT (wide, VEC, a) * CONVERT (wide, VEC, b) >> 16)
#endif

INLINE __attribute__ ((overloadable)) vshort
mul_high (vshort a, vshort b)
{
  return HIGH_PRODUCT (short, int, pmulhw);
}

INLINE __attribute__ ((overloadable)) vushort
mul_high (vushort a, vushort b)
{
  return HIGH_PRODUCT (ushort, uint, pmulhuw);
}

INLINE __attribute__ ((overloadable)) vint
mul_high (vint a, vint b)
{
  return a * b >> 16;
}

#endif
