#include "blend/coverage.h"

#include <math.h>
#include <string.h>

#define HALF_TILE (CLS_TILE >> 1)
/* A side of the squares that are skipped whole where the camera is far off. */
#define PATCH_TILES 4
#define PATCH (PATCH_TILES * CLS_TILE)
#define LATTICE (2 * PATCH_TILES + 1)
#define TOLERANCE 0.06F /* canvas pixels by which a tile's polynomial may miss */
#define MOST_TAPS 16
/* On a canvas no wider than this, a whole camera can lie between two points of a patch. */
#define NARROW_CANVAS 256

typedef struct {
  ClsCoverage *self;
  const ClsContext *context;
  const ClsLayout *layout;

  ClsMapped lattice[3][LATTICE]; /* of one row of the patch in hand, half a tile apart */
} Builder;

/* A tile's corners, the middles of its sides, and its centre. */
typedef struct {
  ClsMapped at[3][3];
} Nine;

static float
coordinate (ClsMapped point, guint axis)
{
  return axis ? point.y : point.x;
}

static float
distance (ClsMapped a, ClsMapped b)
{
  return sqrtf ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

typedef enum { UNSEEN, PARTLY_SEEN, SEEN } Sight;

/* How much a camera sees of the square around @points, which are @spacing canvas pixels apart. */
static Sight
judge (const Builder *builder, const Nine *points, float spacing)
{
  float least = INFINITY, most = -INFINITY, stride = spacing;
  gboolean lost = FALSE;

  for (guint j = 0; j < 3; j++) {
    for (guint i = 0; i < 3; i++) {
      const ClsMapped point = points->at[j][i];
      const float across = distance (point, points->at[j][1]),
                  down = distance (point, points->at[1][i]);

      lost |= isnan (point.inside) || isnan (point.x);
      least = point.inside < least ? point.inside : least;
      most = point.inside > most ? point.inside : most;
      stride = across > stride ? across : stride;
      stride = down > stride ? down : stride;
    }
  }
  /* Towards a horizon the points spread without bound, so nothing is known of what lies between. */
  if ((lost && isfinite (most)) || builder->context->video.width <= NARROW_CANVAS)
    return PARTLY_SEEN;
  return most < -stride ? UNSEEN : least > stride ? SEEN : PARTLY_SEEN;
}

/* The polynomial through the corners that bends as the sides do. Returns by how much it misses. */
static float
fit (const Nine *points, ClsWarpTile *tile)
{
  float worst = 0;

  for (guint axis = 0; axis < 2; axis++) {
#define AT(i, j) coordinate (points->at[j][i], axis)
    const float bend_u =
        (AT (0, 0) - 2 * AT (1, 0) + AT (2, 0) + AT (0, 2) - 2 * AT (1, 2) + AT (2, 2)) /
        (CLS_TILE * CLS_TILE);
    const float bend_v =
        (AT (0, 0) - 2 * AT (0, 1) + AT (0, 2) + AT (2, 0) - 2 * AT (2, 1) + AT (2, 2)) /
        (CLS_TILE * CLS_TILE);

    tile->at[axis] = AT (0, 0);
    tile->du[axis] = (AT (2, 0) - AT (0, 0)) / CLS_TILE - bend_u * CLS_TILE;
    tile->dv[axis] = (AT (0, 2) - AT (0, 0)) / CLS_TILE - bend_v * CLS_TILE;
    tile->duv[axis] = (AT (2, 2) - AT (2, 0) - AT (0, 2) + AT (0, 0)) / (CLS_TILE * CLS_TILE);
    tile->duu[axis] = bend_u;
    tile->dvv[axis] = bend_v;
    for (guint j = 0; j < 3; j++) {
      for (guint i = 0; i < 3; i++) {
        const float u = (float) i * HALF_TILE, v = (float) j * HALF_TILE;
        const float miss =
            fabsf (tile->at[axis] + u * (tile->du[axis] + v * tile->duv[axis] + u * bend_u) +
                   v * (tile->dv[axis] + v * bend_v) - AT (i, j));

        worst = isnan (miss) ? INFINITY : MAX (worst, miss);
      }
    }
#undef AT
  }
  return worst;
}

/* What the polynomial misses between the nine points, which cannot show a term of third order. */
static float
miss_between (const Builder *builder, const ClsWarpTile *tile, gint x, gint y)
{
  const float u = CLS_TILE * 0.21F, v = CLS_TILE * 0.21F;
  ClsMapped exact, fitted;

  cls_layout_map (
      builder->layout, builder->self->camera, (float) x + u, (float) y + v, 1, 1, &exact);
  fitted.x = tile->at[0] + u * (tile->du[0] + v * tile->duv[0] + u * tile->duu[0]) +
             v * (tile->dv[0] + v * tile->dvv[0]);
  fitted.y = tile->at[1] + u * (tile->du[1] + v * tile->duv[1] + u * tile->duu[1]) +
             v * (tile->dv[1] + v * tile->dvv[1]);
  return distance (exact, fitted);
}

static float
sane (float position)
{
  return isnan (position) ? 0 : CLAMP (position, -CLS_MAX_SIDE, 2 * CLS_MAX_SIDE);
}

/* Lists every sample's position. The tile keeps its slopes, at a pixel that is seen, for the taps.
 */
static void
tabulate (const Builder *builder, const ClsCoveredTile *covered,
    ClsMapped pixels[CLS_TILE][CLS_TILE], ClsWarpTile *tile)
{
  const cl_float2 siting = cls_context_siting (builder->context);
  GArray *tables = builder->self->tables;
  ClsWarpTable table = {0};
  float flattest = INFINITY;

  *tile = (ClsWarpTile){0};
  for (gint v = 0; v < CLS_TILE; v++) {
    ClsMapped chroma[HALF_TILE];

    cls_layout_map (builder->layout, builder->self->camera,
        covered->column * CLS_TILE + (double) siting.s[0],
        covered->row * CLS_TILE + v + (double) siting.s[1], 2, HALF_TILE, chroma);
    for (gint u = 0; u < CLS_TILE; u++) {
      const ClsMapped here = pixels[v][u], across = pixels[v][u ^ 1], down = pixels[v ^ 1][u];
      const float steepness = distance (here, across) + distance (here, down);

      for (guint axis = 0; axis < 2; axis++) {
        table.at[0][axis][v][u] = sane (coordinate (here, axis));
        table.at[1][axis][v][u] =
            sane (coordinate (isnan (chroma[u / 2].x) ? here : chroma[u / 2], axis));
        if (here.inside >= 0 && steepness < flattest) {
          tile->at[axis] = coordinate (here, axis);
          tile->du[axis] = coordinate (across, axis) - tile->at[axis];
          tile->dv[axis] = coordinate (down, axis) - tile->at[axis];
        }
      }
      if (here.inside >= 0 && steepness < flattest)
        flattest = steepness;
    }
  }
  g_array_append_val (tables, table);
  tile->table = (gint) tables->len;
}

float
cls_coverage_vignette (const ClsCoverage *self, const ClsLayout *layout, double x, double y)
{
  float factors[3];

  if (!self->has_vignette || !cls_layout_photometry (layout, self->camera, x, y, factors))
    return 1;
  return isfinite (factors[1]) ? CLAMP (factors[1] / self->factors[1], 0.5F, 2) : 1;
}

static float
length (const float slope[2])
{
  return sqrtf (slope[0] * slope[0] + slope[1] * slope[1]);
}

/* Of a canvas pixel, in the camera's. */
static float
find_area (const ClsWarpTile *tile)
{
  return fabsf (tile->du[0] * tile->dv[1] - tile->du[1] * tile->dv[0]);
}

/* The same across its narrower direction. */
static float
find_breadth (const ClsWarpTile *tile)
{
  return find_area (tile) / MAX (MAX (length (tile->du), length (tile->dv)), FLT_MIN);
}

/* A half has much detail close to its limit, which fewer taps would show as moiré. */
static guint
count_taps (const float slope[2], gboolean halved)
{
  return (guint) CLAMP (length (slope) + (halved ? 0.6F : 0.4F), 1, MOST_TAPS);
}

/* The polynomial's bounds over the tile, with room for the taps, the chroma's siting and rounding.
 * A CPU @clips them to the picture. */
static ClsFootprint
find_footprint (const ClsWarpTile *tile, const ClsVideo *input, guint layer, gboolean clips)
{
  const guint shifts[2] = {layer, layer ? input->format->sub_y : 0},
              sizes[2] = {input->width, input->height};
  gint first[2], count[2];

  for (guint axis = 0; axis < 2; axis++) {
    const float terms[] = {tile->du[axis], tile->dv[axis], tile->duv[axis] * CLS_TILE,
        tile->duu[axis] * CLS_TILE, tile->dvv[axis] * CLS_TILE};
    const float scale = 1.0F / (float) (1 << shifts[axis]),
                size = ceilf ((float) sizes[axis] * scale);
    float low = 0, high = 0;

    for (guint i = 0; i < G_N_ELEMENTS (terms); i++)
      *(terms[i] < 0 ? &low : &high) += terms[i];

    const float room = 0.25F + (tile->taps_u * tile->taps_v > 1 ? 2 * (high - low) : 0);
    const float from = (tile->at[axis] + low * CLS_TILE - room - 0.5F * (float) layer) * scale;
    const float to = (tile->at[axis] + high * CLS_TILE + room) * scale + 2;

    if (tile->table || !(to - from < CLS_LARGEST_FOOTPRINT) || (!clips && (from < 0 || to > size)))
      return (ClsFootprint){0};
    first[axis] = (gint) CLAMP (from, 0, size - 2);
    count[axis] = MAX ((gint) MIN (to, size) - first[axis], 2);
  }
  return (ClsFootprint){first[0], first[1], count[0], count[1]};
}

ClsVideo
cls_coverage_video (const ClsCoverage *self, guint halvings)
{
  ClsVideo video = self->video;

  video.width = CLS_DIV_UP (video.width, 1U << halvings);
  video.height = CLS_DIV_UP (video.height, 1U << halvings);
  return video;
}

/* A CPU pays for each tap. It reads a half of the picture where that is still about as fine as the
 * canvas, and not much coarser in any direction. Halving takes no notice of alpha. */
static gboolean
wants_half (const Builder *builder, const ClsWarpTile *tile, guint halvings)
{
  const ClsContext *context = builder->context;
  const ClsVideo half = cls_coverage_video (builder->self, halvings + 1);

  return context->device->is_cpu && context->storage == CLS_STORAGE_BUFFER &&
         !half.format->has_alpha && halvings < CLS_MOST_HALVINGS &&
         MIN (half.width, half.height) >= CLS_LEAST_SIDE && find_area (tile) > 3.6F &&
         find_breadth (tile) > 1.4F;
}

static void
halve (ClsWarpTile *tile, GArray *tables)
{
  float *listed =
      tile->table ? (float *) &g_array_index (tables, ClsWarpTable, tile->table - 1) : NULL;

  for (gsize i = 0; listed && i < sizeof (ClsWarpTable) / sizeof (float); i++)
    listed[i] = (listed[i] - 0.5F) / 2;
  for (guint axis = 0; axis < 2; axis++) {
    tile->at[axis] = (tile->at[axis] - 0.5F) / 2;
    tile->du[axis] /= 2;
    tile->dv[axis] /= 2;
    tile->duv[axis] /= 2;
    tile->duu[axis] /= 2;
    tile->dvv[axis] /= 2;
  }
}

static void
finish_tile (const Builder *builder, ClsCoveredTile *covered, ClsWarpTile *tile)
{
  ClsCoverage *self = builder->self;

#define VIGNETTE(u, v)                                                                             \
  cls_coverage_vignette (self, builder->layout, tile->at[0] + (u) *tile->du[0] + (v) *tile->dv[0], \
      tile->at[1] + (u) *tile->du[1] + (v) *tile->dv[1])
  const float across = tile->table ? 0 : VIGNETTE (CLS_TILE, HALF_TILE) - VIGNETTE (0, HALF_TILE);
  const float down = tile->table ? 0 : VIGNETTE (HALF_TILE, CLS_TILE) - VIGNETTE (HALF_TILE, 0);
  const float middle = tile->table ? VIGNETTE (0, 0) : VIGNETTE (HALF_TILE, HALF_TILE);

  tile->vignette = (gint16) lrintf ((middle - (across + down) / 2 - 1) * CLS_GAIN_ONE);
  tile->vignette_du = (gint16) lrintf (across * CLS_GAIN_ONE);
  tile->vignette_dv = (gint16) lrintf (down * CLS_GAIN_ONE);
#undef VIGNETTE
  for (; wants_half (builder, tile, covered->halvings); covered->halvings++)
    halve (tile, self->tables);

  const ClsVideo input = cls_coverage_video (self, covered->halvings);

  self->halvings = MAX (self->halvings, covered->halvings);
  tile->taps_u = count_taps (tile->du, covered->halvings > 0);
  tile->taps_v = count_taps (tile->dv, covered->halvings > 0);
  for (guint layer = 0; layer < 2; layer++)
    tile->footprints[layer] =
        find_footprint (tile, &input, layer, builder->context->device->is_cpu);
  self->shrinks |= tile->taps_u * tile->taps_v > 1;
}

/* Sets the bits of the pixels that the camera sees, and tells whether there is one. */
static gboolean
look_closely (const Builder *builder, ClsCoveredTile *covered, ClsMapped pixels[CLS_TILE][CLS_TILE])
{
  const ClsVideo *canvas = &builder->context->video;
  const guint x = covered->column * CLS_TILE, y = covered->row * CLS_TILE;
  gboolean any = FALSE;

  for (guint v = 0; v < CLS_TILE; v++) {
    cls_layout_map (builder->layout, builder->self->camera, x, y + v, 1, CLS_TILE, pixels[v]);
    covered->seen[v] = 0;
    for (guint u = 0; u < CLS_TILE; u++) {
      /* A pixel past the canvas's edge goes with the last one within it. */
      const gboolean seen =
          pixels[MIN (v, canvas->height - 1 - y)][MIN (u, canvas->width - 1 - x)].inside >= 0;

      covered->seen[v] |= seen << u;
      any |= seen;
    }
  }
  return any;
}

static void
add_tile (const Builder *builder, gint column, gint row)
{
  ClsCoverage *self = builder->self;
  ClsCoveredTile covered = {.column = column, .row = row};
  ClsMapped pixels[CLS_TILE][CLS_TILE];
  ClsWarpTile tile = {0};
  Nine points;

  for (guint j = 0; j < 3; j++)
    for (guint i = 0; i < 3; i++)
      points.at[j][i] = builder->lattice[j][column % PATCH_TILES * 2 + i];

  const Sight sight = judge (builder, &points, HALF_TILE);

  if (sight == UNSEEN)
    return;

  const float miss = fit (&points, &tile);
  const float scale = sqrtf (find_area (&tile));
  const float tolerance = TOLERANCE * MAX (CLAMP (scale, 0.25F, 1.5F), find_breadth (&tile));
  const gboolean fits = miss < tolerance && miss_between (builder, &tile, column * CLS_TILE,
                                                row * CLS_TILE) < tolerance;

  memset (covered.seen, 0xff, sizeof covered.seen);
  if ((sight == PARTLY_SEEN || !fits) && !look_closely (builder, &covered, pixels))
    return;
  if (!fits)
    tabulate (builder, &covered, pixels, &tile);
  finish_tile (builder, &covered, &tile);
  covered.depth = points.at[1][1].inside > 0 ? points.at[1][1].inside : 0;
  self->depth = MAX (self->depth, covered.depth);
  g_array_append_val (self->tiles, covered);
  g_array_append_val (self->warps, tile);
}

/* Adds the tiles of one row of patches. */
static void
add_band (Builder *builder, gint top)
{
  const ClsVideo *canvas = &builder->context->video;
  const gint columns = CLS_DIV_UP ((gint) canvas->width, CLS_TILE),
             rows = CLS_DIV_UP ((gint) canvas->height, CLS_TILE);
  const gsize patches = CLS_DIV_UP (columns, PATCH_TILES), stride = 2 * patches + 1;
  const guint camera = builder->self->camera;
  g_autofree ClsMapped *coarse = g_new (ClsMapped, 3 * stride);
  g_autofree gboolean *near = g_new0 (gboolean, patches);

  for (guint j = 0; j < 3; j++)
    cls_layout_map (builder->layout, camera, 0, top * CLS_TILE + j * PATCH / 2.0, PATCH / 2.0,
        stride, coarse + j * stride);
  for (gsize p = 0; p < patches; p++) {
    Nine points;

    for (guint j = 0; j < 3; j++)
      memcpy (points.at[j], coarse + j * stride + 2 * p, sizeof points.at[j]);
    near[p] = judge (builder, &points, PATCH / 2.0F) != UNSEEN;
  }

  for (gint row = top; row < MIN (top + PATCH_TILES, rows); row++) {
    for (gint column = 0; column < columns; column++) {
      if (!near[column / PATCH_TILES])
        continue;
      for (gint j = 0; column % PATCH_TILES == 0 && j < 3; j++)
        cls_layout_map (builder->layout, camera, column * CLS_TILE, row * CLS_TILE + j * HALF_TILE,
            HALF_TILE, LATTICE, builder->lattice[j]);
      add_tile (builder, column, row);
    }
  }
}

/* The smallest factors are the camera's exposure; what is left elsewhere is vignetting. */
static void
find_photometry (
    ClsCoverage *self, const ClsContext *context, const ClsLayout *layout, const ClsVideo *input)
{
  float factors[3];

  self->factors[0] = self->factors[1] = self->factors[2] = 1;
  for (guint i = 0; context->params.exposure && i < 81; i++) {
    if (!cls_layout_photometry (layout, self->camera, (i % 9 + 0.5) * input->width / 9,
            (floor (i / 9.0) + 0.5) * input->height / 9, factors))
      return;
    self->has_vignette |= i > 0 && fabsf (factors[1] / self->factors[1] - 1) > 0.002F;
    if (i == 0 || factors[1] < self->factors[1])
      memcpy (self->factors, factors, sizeof factors);
  }
}

ClsCoverage *
cls_coverage_new (
    const ClsContext *context, const ClsLayout *layout, guint camera, const ClsVideo *input)
{
  ClsCoverage *self = g_new (ClsCoverage, 1);
  Builder builder = {.self = self, .context = context, .layout = layout};

  *self = (ClsCoverage){.camera = camera,
      .video = context->video,
      .tiles = g_array_new (FALSE, FALSE, sizeof (ClsCoveredTile)),
      .warps = g_array_new (FALSE, TRUE, sizeof (ClsWarpTile)),
      .tables = g_array_new (FALSE, FALSE, sizeof (ClsWarpTable))};
  self->video.width = input->width;
  self->video.height = input->height;
  find_photometry (self, context, layout, input);
  for (gint top = 0; top * CLS_TILE < (gint) context->video.height; top += PATCH_TILES)
    add_band (&builder, top);
  g_array_set_size (self->warps, self->warps->len + CLS_WARP_AHEAD);
  return self;
}

void
cls_coverage_free (ClsCoverage *self)
{
  if (!self)
    return;
  g_array_unref (self->tiles);
  g_array_unref (self->warps);
  g_array_unref (self->tables);
  g_free (self);
}

static int
compare_places (const void *first, const void *second)
{
  const ClsCoveredTile *a = first, *b = second;

  return a->row != b->row ? a->row - b->row : a->column - b->column;
}

const ClsCoveredTile *
cls_coverage_find (const ClsCoverage *self, gint column, gint row)
{
  return bsearch (&(ClsCoveredTile){.column = column, .row = row}, self->tiles->data,
      self->tiles->len, sizeof (ClsCoveredTile), compare_places);
}

gboolean
cls_covered_is_whole (const ClsCoveredTile *tile)
{
  guint16 all = G_MAXUINT16;

  for (gint v = 0; v < CLS_TILE; v++)
    all &= tile->seen[v];
  return all == G_MAXUINT16;
}
