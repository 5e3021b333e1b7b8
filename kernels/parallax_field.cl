/* From the matcher's disparities to the moves of both pictures. A work-item takes points in turn:
 * on a GPU one, on a CPU a stretch of them. */
#include "parallax_patch.h"

#define RADIUS CLS_PARALLAX_RADIUS

/* The least likeness that is worth refining, and by how much a shift must beat the one in hand. */
#define HOPELESS 0.3f
#define LOYALTY 0.03f
/* What the last start gains in likeness, so that noise does not tip a point between two. */
#define HABIT 0.07f

/* A find stands until its firmness, or its shift in cells, is off by more than this. */
#define SAME_FIND 0.3f

/* The most cells by which the pictures are taken to be misaligned along the seam. */
#define MOST_ALONG 6.0f

/* Finds agree when they are less than so many cells apart. One starts to count with a FEW sure
 * neighbours that agree, and counts in full with MANY. */
#define AGREE 2.0f
#define FEW 1.0f
#define MANY 3.0f

/* The weight of "no shift" beside a sure vote at the point itself, across and along the seam. */
#define REST_ACROSS 0.02f
#define REST_ALONG 0.05f

/* The field stays put while it is within so many cells of what is measured, and else goes this part
 * of the way in a frame. */
#define SLACK 0.15f
#define PACE 0.5f

#if CPU
#define FOR_POINTS(i, count)                                                     \
  for (int i = (long) (count) *get_global_id (0) / get_global_size (0),          \
           end = (long) (count) * (get_global_id (0) + 1) / get_global_size (0); \
       i < end; i++)
#else
#define FOR_POINTS(i, count) for (int i = get_global_id (0); i < (count); i = (count))
#endif

INLINE float2
bounded (float2 shift)
{
  const float2 most = (float2) (CLS_PARALLAX_RANGE, MOST_ALONG), above = MOST (shift, -most);

  return LEAST (above, most);
}

INLINE float
magnitude (float2 v)
{
  const float2 sizes = MOST (v, -v);

  return MOST (sizes.x, sizes.y);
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

/* Each point checks the matcher's shift against no shift, its last start, the field so far and its
 * hint, and refines the best. All but the matcher's count as 0 if @fresh.
 *
 * Only a clearly better shift replaces the last start. So a still scene comes to rest, although
 * finds make the field and the hints, and those the next finds.
 *
 * A find is stored as its firmness, the trace of that, its shift, and the shift it started from. */
__kernel void
parallax_find (__global const ClsParallaxPoint *restrict points, int n_points, ClsStripSize size,
    SRC (a), SRC (b), SRC (matches), __global const float2 *restrict field,
    __global const float2 *restrict hints, __global float8 *restrict finds, int fresh)
{
  const Strips strips = {ADDRESS (a, 0, 0), ADDRESS (b, 0, 0), a_at.y, size};

  FOR_POINTS (i, n_points)
  {
    const ClsParallaxPoint point = points[i];
    const float2 held = fresh ? 0 : field[i], hint = fresh ? 0 : hints[i];
    const float8 old = finds[point.corner];
    const float2 last = fresh ? 0 : old.s67;
    const float2 matched = (float2) (find_match (PASS (matches), size, point, held.x), held.y);
    float2 start = 0;
    Find find = {0};
    Moments moments = {0};
    float best = HOPELESS;
    bool agree = false;

    _Pragma ("unroll 1") for (int n = 0; n < 5 && !agree; n++)
    {
      const float2 shift = n == 0 ? 0 : n == 1 ? last : n == 2 ? held : n == 3 ? hint : matched;
      const float2 apart = shift - start;
      const Patches patches = find_patches (strips, point, shift);

      if (!patches.fits || (n > 0 && apart.x * apart.x + apart.y * apart.y < 0.1f))
        continue;

      const Moments m = compare (strips, patches);
      const float score = likeness (m) + (magnitude (shift - last) == 0 ? HABIT : 0);

      if (score > best) {
        best = score + LOYALTY;
        moments = m;
        start = shift;
      }
      /* Where the pictures agree as they are, nothing can do better. */
      agree = n == 0 && m.variance_a + m.variance_b - 2 * m.covariance < 0.01f * NOISE;
    }
    if (moments.covariance > 0)
      find = refine (strips, find_patches (strips, point, start), moments, start);

    const float8 now =
        (float8) (find.firmness, find.firmness.x + find.firmness.z, bounded (find.shift), start);
    const float8 change = now - old;

    if (fresh || agree || magnitude (change.s67) > 0 ||
        MOST (magnitude (change.s33), magnitude (change.s45)) > SAME_FIND)
      finds[point.corner] = now;
  }
}

/* A find becomes a vote as far as its neighbours, @spacing corners away, have found the same. One
 * that is in doubt takes the surest neighbour's as the hint for its next search.
 *
 * A vote is stored as its firmness, a spare number, and its firmness times its shift. */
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

    FOR_UNROLLED (n, 0, 9) {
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

  FOR_UNROLLED (j, 0, 2 * RADIUS + 1) {
    float8 row = 0;

    FOR_UNROLLED (i, 0, 2 * RADIUS + 1) {
      const float square = (i - RADIUS) * (i - RADIUS) + (j - RADIUS) * (j - RADIUS);
      const float taper = 1 - square / ((RADIUS + 0.6f) * (RADIUS + 0.6f)), peak = 1 + square;

      if (taper > 0)
        row += votes[(j - RADIUS) * stride + i - RADIUS] * (taper / (peak * peak));
    }
    sum += row;
  }

  /* Among many votes it would only make a large shift fall short. */
  const float rest = REST_ACROSS / (1 + 16 * sum.s0 * sum.s0);

  return solve (sum.s012 + (float3) (rest, 0, REST_ALONG), sum.s45);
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
    const float2 wanted = bounded (count_votes (votes + point.corner, stride)), held = field[i];
    const float2 next = at_once                              ? wanted
                        : magnitude (wanted - held) <= SLACK ? held
                                                             : held + (wanted - held) * PACE;
    /* The slack must not keep pictures that agree from coming to rest. */
    const float2 shift = magnitude (wanted) < SLACK / 4 && magnitude (next) <= SLACK ? 0 : next;
    const float2 pixels = (float2) (shift.x * point.step_x - shift.y * point.step_y,
        shift.x * point.step_y + shift.y * point.step_x);

    field[i] = shift;
    moves[point.corner] = shorten (pixels * point.share, point.room);
    moves[point.corner + plane] = shorten (pixels * (point.share - 1), point.room);
  }
}
