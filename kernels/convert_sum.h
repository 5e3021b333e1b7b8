/* A Sum is a row of the matrix in the making, for a target whose codes have @bits. A term has
 * @fraction bits of fraction, and @used bits in all. DEEP says that the target has 16 bits.
 */
#ifndef CONVERT_SUM_H
#define CONVERT_SUM_H

#include "lanes.h"

#if HOST_MEMORY && !DEEP

/* 13 bits span the codes. Three truncated products and their rounded factors stay within half a
 * code of 10 bits. */
typedef ushort16 Sum;
#define ONE(bits) (1 << (13 - (bits)))

INLINE Sum
sum_start (const float *row, int bits)
{
  float start = (row[3] + 0.5f) * ONE (bits);

  FOR_UNROLLED (k, 0, 3)
    start += row[k] > 0 ? 0.5f : row[k] < 0 ? -0.5f : 0;
  return (Sum) (ushort) (int) (start + 65536);
}

INLINE Sum
sum_add (Sum sum, int bits, float factor, Lanes term, int fraction, int used)
{
  uint scale = (factor < 0 ? -factor : factor) * ONE (bits) * (1 << (used - fraction)) + 0.5f;
  Sum product = mul_high (term << (16 - used), (Sum) (ushort) scale);

  return factor < 0 ? sum - product : sum + product;
}

/* Bytes are left for pack() to clamp. */
INLINE Lanes
sum_end (Sum sum, int bits)
{
  if (bits == 8)
    return as_ushort16 (as_short16 (sum) >> 5);

  short16 positive = MOST (as_short16 (sum), (short16) 0);

  return as_ushort16 (LEAST (positive, (short16) 8191)) >> (13 - bits);
}

#else

/* 0 to 1 spans the codes, which a GPU clamps for free. A float from 2^23 up holds a whole number
 * in its low bits, and that converts faster than a GPU's own instructions. */
typedef vfloat Sum;
#define TOP(bits) ((1 << (bits)) - 1.0f)

INLINE Sum
sum_start (const float *row, int bits)
{
  return row[3] / TOP (bits);
}

INLINE Sum
sum_add (Sum sum, int bits, float factor, Lanes term, int fraction, int used)
{
  Sum value = CAT (as_float, VEC) (LANES_AS (uint, term) + 0x4b000000) - 0x1p23f;

  return value * (factor / TOP (bits) / (1 << fraction)) + sum;
}

INLINE Lanes
sum_end (Sum sum, int bits)
{
#if HOST_MEMORY
  sum = MOST (sum, (Sum) 0);
  return LANES_AS (ushort, as_uint16 (LEAST (sum, (Sum) 1) * TOP (bits) + 0x1p23f));
#else
  return CAT (as_uint, VEC) (fmin (fmax (sum, 0.0f), 1.0f) * TOP (bits) + 0x1p23f) - 0x4b000000;
#endif
}

#endif

#endif
