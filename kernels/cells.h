/* Neighbouring cells of a seam's row as one value: eight on a CPU, and one on a GPU. */
#ifndef CELLS_H
#define CELLS_H

#include "basics.h"
#include "plane.h"
#include "seam_types.h"

#define MOST_CELLS CLS_SEAM_MOST_CELLS

#if CPU
#define CELLS 8
#define CELL_NUMBERS ((int8) (0, 1, 2, 3, 4, 5, 6, 7))
#define CELLS_AS(type, v) __builtin_convertvector(v, type)
typedef uchar8 Bytes;
typedef int8 Ints;
typedef float8 Floats;
#else
#define CELLS 1
#define CELL_NUMBERS 0
#define CELLS_AS(type, v) ((type) (v))
typedef uchar Bytes;
typedef int Ints;
typedef float Floats;
#endif

/* The cells from @pointer on, which need be aligned for only one of them. */
#define CELLS_AT(space, type, pointer) (((space Loose##type *) (pointer))->cells)
#define DEFINE_LOOSE(type, size)                            \
  typedef struct __attribute__ ((packed, aligned (size))) { \
    type cells;                                             \
  } Loose##type;
DEFINE_LOOSE (Bytes, 1)
DEFINE_LOOSE (Ints, 4)
DEFINE_LOOSE (Floats, 4)

/* The first of the cells that this work-item takes at a time, of a row that its group shares. */
#define FOR_MY_FIRST_CELLS(first, stride) \
  FOR_ROLLED_BY (first, get_local_id (0) * CELLS, stride, get_local_size (0) * CELLS)

/* Written so that it does not become an intrinsic which Oclgrind lacks. */
#define APART(a, b) (MOST (a, b) - LEAST (a, b))

#endif
