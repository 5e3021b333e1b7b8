/* Small things that kernels of every kind use. */
#ifndef BASICS_H
#define BASICS_H

#define PASTE(a, b) a##b
#define CAT(a, b) PASTE (a, b)

#define FOR_UNROLLED(i, from, end) _Pragma ("unroll") for (int i = (from); i < (end); i++)
#define FOR_ROLLED_BY(i, from, end, by) \
  _Pragma ("unroll 1") for (int i = (from); i < (end); i += (by))
#define FOR_ROLLED(i, from, end) FOR_ROLLED_BY (i, from, end, 1)

/* A CPU that works in the frames' own memory: it has no slack around a row, and gains from loops
 * that have no case for an edge. */
#define HOST_MEMORY (CPU && !IMAGES)

/* A CPU notices too late that a short row, or one of many, will be read. */
#if HOST_MEMORY && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(pointer) __builtin_prefetch ((const void *) (size_t) (pointer))
#else
#define PREFETCH(pointer)
#endif

/* The conversion functions of CPU drivers split wide vectors, and hide multiply-high from the
 * compiler. */
#if CPU && defined(__clang__)
#define CONVERT(type, n, v) __builtin_convertvector(v, CAT (type, n))
#else
#define CONVERT(type, n, v) CAT (convert_##type, n) (v)
#endif

/* For a function that is seldom run. At each use it would cost a CPU much time to build. */
#if CPU
#define RARE static __attribute__ ((noinline))
#else
#define RARE INLINE
#endif

/* min() and max(), which CPU drivers do not always inline. */
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

/* For kernels whose work-group on a CPU is one work-item. A barrier makes them slow to compile
 * there. */
#if CPU
#define GROUP_BARRIER(fences)
#else
#define GROUP_BARRIER(fences) barrier (fences)
#endif

/* Everything is inlined, so it does not matter how wide vectors would be passed. */
#ifdef __x86_64__
#pragma clang diagnostic ignored "-Wpsabi"
#endif

#endif
