/* Small things that kernels of every kind use. */
#ifndef BASICS_H
#define BASICS_H

#define PASTE(a, b) a##b
#define CAT(a, b) PASTE (a, b)

#define UNROLLED(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)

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
