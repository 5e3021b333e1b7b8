/* From the matcher's disparities to the moves of both pictures. A work-item takes points in turn:
 * on a GPU one, on a CPU a stretch of them. */
#include "basics.h"
#include "parallax_types.h"
#include "plane.h"

#define PATCH CLS_PARALLAX_PATCH
#define RADIUS CLS_PARALLAX_RADIUS

/* The variance of a patch, in codes squared, that may be noise alone. */
#ifndef NOISE
#define NOISE 2.0f
#endif
/* Patches that correlate this well start to count, and count in full. */
#ifndef DOUBTFUL
#define DOUBTFUL 0.7f
#endif
#define SURE 0.95f
/* By how much another shift must correlate better to replace the one in hand. */
#define LOYALTY 0.03f
/* The most cells by which the pictures are taken to be misaligned along the seam. */
#define MOST_ALONG 6.0f
/* The weight of "no shift" beside a sure vote at the point itself, across and along the seam. */
#ifndef REST_ACROSS
#define REST_ACROSS 0.02f
#endif
#ifndef REST_ALONG
#define REST_ALONG 0.05f
#endif
#ifndef PEAK
#define PEAK 1.0f
#endif
/* The field stays put while it is within so many cells of what is measured, and else goes this part
 * of the way in a frame. */
#define SLACK 0.15f
#define PACE 0.5f

#if CPU
#define FOR_POINTS(i, count)                                                     \
  for (int i = (long) (count) *get_global_id (0) / get_global_size (0),          \
           end = (long) (count) * (get_global_id (0) + 1) / get_global_size (0); \
       i < end; i++)
#define TO_FLOATS(v) __builtin_convertvector(v, float8)
#else
#define FOR_POINTS(i, count) for (int i = get_global_id (0); i < (count); i = (count))
#define TO_FLOATS convert_float8
#endif

#define WITHIN(v, low, high) LEAST (MOST (v, low), high)

typedef struct {
  __global const uchar *a, *b;
  int stride;
  ClsStripSize size;
} Strips;

/* The patches of both strips that a shift would bring to a point. B's lies between cells. */
typedef struct {
  int a, b; /* their first cells */
  float2 fraction;
  bool fits;
} Patches;

typedef struct {
  float mean_a, mean_b, variance_a, variance_b, covariance;
} Moments;

/* What a point has found, with how firmly it holds to that in each direction: an edge says nothing
 * about a shift along itself. */
typedef struct {
  float2 shift;
  float3 firmness; /* xx, xy and yy of a symmetric matrix */
} Vote;

INLINE float
mean (float8 sums)
{
  const float4 four = sums.lo + sums.hi;
  const float2 two = four.lo + four.hi;

  return (two.x + two.y) * (1.0f / (PATCH * PATCH));
}

INLINE int
round_down (float v)
{
  return (int) (v + 1024) - 1024;
}

INLINE Patches
find_patches (Strips strips, ClsParallaxPoint point, float2 shift)
{
  const int back_x = round_down (-shift.x), back_y = round_down (-shift.y);
  const int x = round_down (point.column + point.share * shift.x) + 1 - PATCH / 2;
  const int wanted = round_down (point.row + point.share * shift.y) + 1 - PATCH / 2;
  const int y = WITHIN (wanted, MOST (1, -back_y), strips.size.rows - PATCH - 1 - MOST (back_y, 0));

  return (Patches){y * strips.stride + x, (y + back_y) * strips.stride + x + back_x,
      -shift - (float2) (back_x, back_y),
      LEAST (x - 1, x + back_x) >= 0 && x + MOST (back_x, 0) + PATCH < strips.size.columns};
}

/* Centred on grey, which keeps the sums of squares exact enough. */
INLINE float8
cells (__global const uchar *at)
{
#if CPU
  return TO_FLOATS (as_uchar8 (((__global const uint2_in_row *) at)->v)) - 128;
#else
  return TO_FLOATS (vload8 (0, at)) - 128;
#endif
}

INLINE float8
between (float8 from, float8 to, float part)
{
  return from + (to - from) * part;
}

/* Runs the next statement with a and b at each row of the patches, and at on that of A. */
#define ROW_OF_B(j)                                           \
  between (cells (strips.b + patches.b + (j) *strips.stride), \
      cells (strips.b + patches.b + (j) *strips.stride + 1), patches.fraction.x)

INLINE Moments
compare (Strips strips, Patches patches)
{
  float8 sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0, above = ROW_OF_B (0);

  UNROLLED (j, PATCH) {
    const float8 a = cells (strips.a + patches.a + j * strips.stride), below = ROW_OF_B (j + 1);
    const float8 b = between (above, below, patches.fraction.y);

    sum_a += a;
    sum_b += b;
    aa += a * a;
    bb += b * b;
    ab += a * b;
    above = below;
  }

  const float a = mean (sum_a), b = mean (sum_b);

  return (Moments){a, b, mean (aa) - a * a, mean (bb) - b * b, mean (ab) - a * b};
}

/* The correlation, but lower for faint patches and for ones of unlike contrast. */
INLINE float
likeness (Moments m)
{
  return 2 * m.covariance / (m.variance_a + m.variance_b + NOISE);
}

/* Solves the system of the symmetric matrix @m. */
INLINE float2
solve (float3 m, float2 v)
{
  return (float2) (m.z * v.x - m.y * v.y, m.x * v.y - m.y * v.x) / (m.x * m.z - m.y * m.y);
}

/* One step of Lucas and Kanade's, which finds the fraction of a cell and what the matcher cannot:
 * the shift along the seam. */
INLINE Vote
refine (Strips strips, Patches patches, Moments m, float2 shift)
{
  const float gain = native_sqrt ((m.variance_a + NOISE) / (m.variance_b + NOISE));
  float8 xx = 0, xy = 0, yy = 0, ex = 0, ey = 0, sum_x = 0, sum_y = 0, above = ROW_OF_B (0);

  UNROLLED (j, PATCH) {
    __global const uchar *at = strips.a + patches.a + j * strips.stride;
    const float8 below = ROW_OF_B (j + 1), b = between (above, below, patches.fraction.y);
    const float8 error = (b - m.mean_b) * gain - (cells (at) - m.mean_a);
    const float8 x = (cells (at + 1) - cells (at - 1)) * 0.5f;
    const float8 y = (cells (at + strips.stride) - cells (at - strips.stride)) * 0.5f;

    sum_x += x;
    sum_y += y;
    xx += x * x;
    xy += x * y;
    yy += y * y;
    ex += error * x;
    ey += error * y;
    above = below;
  }

  /* An even slope looks the same when it is shifted as when it is brighter. */
  const float x = mean (sum_x), y = mean (sum_y);
  const float3 edges = (float3) (mean (xx) - x * x, mean (xy) - x * y, mean (yy) - y * y);
  const float strength = edges.x + edges.z + NOISE, damping = 0.05f * strength;
  const float2 step =
      solve (edges + (float3) (damping, 0, damping), (float2) (mean (ex), mean (ey)));
  const float trust = WITHIN ((likeness (m) - DOUBTFUL) / (SURE - DOUBTFUL), 0.0f, 1.0f);

  return (Vote){shift + WITHIN (step, (float2) -1, (float2) 1), edges * (trust * trust / strength)};
}

/* The matcher gives disparities by A's cells. This is the one whose cell comes to lie at @point;
 * where there is none, @otherwise. */
INLINE float
find_match (SRC (matches), ClsStripSize size, ClsParallaxPoint point, float otherwise)
{
  float found = otherwise, least = 2;
  const int row = WITHIN ((int) (point.row + 0.5f), 0, size.rows - 1);

  for (int tried = 1 - size.range; tried < size.range; tried += 2) {
    const int column = (int) (point.column + 0.5f + point.share * tried);
    const int value = load_u16 (PASS (matches), 2 * WITHIN (column, 0, size.columns - 1), row);
    const float shift = value * (1.0f / 256) - size.range,
                off = MOST (shift - tried, tried - shift);
    const bool nearer = (value != 0) & (off < least);

    found = nearer ? shift : found;
    least = nearer ? off : least;
  }
  return found;
}

/* Each point checks the matcher's shift against no shift, the field so far and its own last find,
 * and votes for the best. @field and @finds count as 0 if @fresh. */
__kernel void
parallax_vote (__global const ClsParallaxPoint *restrict points, int n_points, ClsStripSize size,
    SRC (a), SRC (b), SRC (matches), __global const float2 *restrict field,
    __global const float2 *restrict hints, __global float8 *restrict finds, int fresh)
{
  const Strips strips = {ADDRESS (a, 0, 0), ADDRESS (b, 0, 0), a_at.y, size};

  FOR_POINTS (i, n_points)
  {
    const ClsParallaxPoint point = points[i];
    const float2 held = fresh ? 0 : field[i], last = fresh ? 0 : hints[i];
    const float2 matched = (float2) (find_match (PASS (matches), size, point, held.x), held.y);
    Vote vote = {0};
    Moments moments = {0};
    float best = 0.3f;

    _Pragma ("unroll 1") for (int n = 0; n < 4; n++)
    {
      const float2 shift = n == 0 ? 0 : n == 1 ? held : n == 2 ? last : matched;
      const float2 apart = shift - vote.shift;
      const Patches patches = find_patches (strips, point, shift);

      if (!patches.fits || (n > 0 && apart.x * apart.x + apart.y * apart.y < 0.1f))
        continue;

      const Moments m = compare (strips, patches);

      if (likeness (m) > best) {
        best = likeness (m) + LOYALTY;
        moments = m;
        vote.shift = shift;
      }
      /* Where the pictures agree as they are, nothing can do better. */
      if (n == 0 && m.variance_a + m.variance_b - 2 * m.covariance < 0.01f * NOISE)
        break;
    }
    if (moments.covariance > 0)
      vote = refine (strips, find_patches (strips, point, vote.shift), moments, vote.shift);

    const float2 most = (float2) (size.range, MOST_ALONG), shift = WITHIN (vote.shift, -most, most);

    finds[point.corner] = (float8) (vote.firmness, vote.firmness.x + vote.firmness.z, shift, 0, 0);
  }
}

#ifndef FEW
#define FEW 1.0f
#endif
#ifndef MANY
#define MANY 3.0f
#endif
#ifndef AGREE
#define AGREE 2.0f
#endif
/* A find becomes a vote as far as its neighbours, @spacing corners away, have found the same. One
 * that is in doubt takes the surest neighbour's as the hint for its next search. */
__kernel void
parallax_confirm (__global const ClsParallaxPoint *restrict points, int n_points,
    __global const float8 *restrict finds, int stride, int spacing, __global float2 *restrict hints,
    __global float8 *restrict votes)
{
  FOR_POINTS (i, n_points)
  {
    const int corner = points[i].corner;
    const float8 own = finds[corner];
    const float2 shift = own.s45;
    float support = 0, surest = 2 * own.s3;
    float2 hint = shift;

    UNROLLED (n, 9) {
      const float8 other = finds[corner + ((n / 3 - 1) * stride + n % 3 - 1) * spacing];
      const float2 apart = other.s45 - shift;
      const float near = 1 - (apart.x * apart.x + apart.y * apart.y) * (1 / (AGREE * AGREE));

      support += n == 4 ? 0 : other.s3 * MOST (near, 0.0f);
      hint = other.s3 > surest ? other.s45 : hint;
      surest = MOST (surest, other.s3);
    }

    const float3 m = own.s012 * WITHIN ((support - FEW) / (MANY - FEW), 0.0f, 1.0f);

    hints[i] = hint;
    votes[corner] =
        (float8) (m, 0, m.x * shift.x + m.y * shift.y, m.y * shift.x + m.z * shift.y, 0, 0);
  }
}

/* The shift that suits the votes around a corner best. It is 0 far from any. */
INLINE float2
count_votes (__global const float8 *restrict votes, int stride)
{
  float8 sum = 0;

  UNROLLED (j, 2 * RADIUS + 1) {
    float8 row = 0;

    UNROLLED (i, 2 * RADIUS + 1) {
      const float square = (i - RADIUS) * (i - RADIUS) + (j - RADIUS) * (j - RADIUS);
      const float taper = 1 - square / ((RADIUS + 0.6f) * (RADIUS + 0.6f)),
                  peak = 1 + PEAK * square;

      if (taper > 0)
        row += votes[(j - RADIUS) * stride + i - RADIUS] * (taper / (peak * peak));
    }
    sum += row;
  }

  /* Among many votes it would only make a large shift fall short. */
  const float rest = REST_ACROSS / (1 + 16 * sum.s0 * sum.s0);

  return solve (sum.s012 + (float3) (rest, 0, REST_ALONG), sum.s45);
}

INLINE float
magnitude (float2 v)
{
  const float2 sizes = MOST (v, -v);

  return MOST (sizes.x, sizes.y);
}

INLINE float2
shorten (float2 move, float room)
{
  return move * (room / MOST (magnitude (move), room));
}

/* Brings the field at each point towards the votes, or @at_once to them, and shares it out as the
 * pictures' moves. B's follow A's by @plane. */
__kernel void
parallax_settle (__global const ClsParallaxPoint *restrict points, int n_points,
    __global const float8 *restrict votes, int stride, __global float2 *restrict field,
    __global float2 *restrict moves, int plane, int at_once)
{
  FOR_POINTS (i, n_points)
  {
    const ClsParallaxPoint point = points[i];
    const float2 wanted = count_votes (votes + point.corner, stride), held = field[i];
    const float2 next = at_once                              ? wanted
                        : magnitude (wanted - held) <= SLACK ? held
                                                             : held + (wanted - held) * PACE;
    const float2 shift = MOST (magnitude (wanted), magnitude (next) / 2) < SLACK / 2 &&
                                 (at_once || magnitude (wanted) < SLACK / 8)
                             ? 0
                             : next;
    const float2 pixels = (float2) (shift.x * point.step_x - shift.y * point.step_y,
        shift.x * point.step_y + shift.y * point.step_x);

    field[i] = shift;
    moves[point.corner] = shorten (pixels * point.share, point.room);
    moves[point.corner + plane] = shorten (pixels * (point.share - 1), point.room);
  }
}
