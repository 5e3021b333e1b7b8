#include "blend/fitter.h"

#define TOLERANCE 0.06F /* canvas pixels by which a tile's polynomial may miss */
#define MOST_TAPS 16

#define TABLE(tables, tile) (&g_array_index (tables, ClsWarpTable, (tile)->table - 1))

static float
coordinate (ClsMapped point, guint axis)
{
  return axis ? point.y : point.x;
}

static float
evaluate (const ClsWarpTile *tile, guint axis, float u, float v)
{
  return tile->at[axis] + u * (tile->du[axis] + v * tile->duv[axis] + u * tile->duu[axis]) +
         v * (tile->dv[axis] + v * tile->dvv[axis]);
}

/* The polynomial through the corners that bends as the sides do. Returns by how much it misses. */
static float
fit (const ClsNine *points, ClsWarpTile *tile)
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
        const float miss =
            fabsf (evaluate (tile, axis, (float) i * CLS_HALF_TILE, (float) j * CLS_HALF_TILE) -
                   AT (i, j));

        worst = isnan (miss) ? INFINITY : MAX (worst, miss);
      }
    }
#undef AT
  }
  return worst;
}

/* What the polynomial misses between the nine points, which cannot show a term of third order. */
static float
miss_between (const ClsFitter *fitter, const ClsWarpTile *tile, gint x, gint y)
{
  const float u = CLS_TILE * 0.21F, v = CLS_TILE * 0.21F;
  ClsMapped exact;

  cls_layout_map (
      fitter->layout, fitter->coverage->camera, (float) x + u, (float) y + v, 1, 1, &exact);
  return cls_mapped_distance (
      exact, (ClsMapped){evaluate (tile, 0, u, v), evaluate (tile, 1, u, v), 0});
}

static float
sane (float position)
{
  return isnan (position) ? 0 : CLAMP (position, -CLS_MAX_SIDE, 2 * CLS_MAX_SIDE);
}

void
cls_fitter_tabulate (const ClsFitter *fitter, const ClsCoveredTile *covered,
    ClsMapped pixels[CLS_TILE][CLS_TILE], ClsWarpTile *tile)
{
  const cl_float2 siting = cls_context_siting (fitter->context);
  GArray *tables = fitter->coverage->tables;
  ClsWarpTable table = {0};
  float flattest = INFINITY;

  *tile = (ClsWarpTile){0};
  for (gint v = 0; v < CLS_TILE; v++) {
    ClsMapped chroma[CLS_HALF_TILE];

    cls_layout_map (fitter->layout, fitter->coverage->camera,
        covered->column * CLS_TILE + (double) siting.s[0],
        covered->row * CLS_TILE + v + (double) siting.s[1], 2, CLS_HALF_TILE, chroma);
    for (gint u = 0; u < CLS_TILE; u++) {
      const ClsMapped here = pixels[v][u], across = pixels[v][u ^ 1], down = pixels[v ^ 1][u];
      const float steepness = cls_mapped_distance (here, across) + cls_mapped_distance (here, down);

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

gboolean
cls_fitter_fit (const ClsFitter *fitter, const ClsCoveredTile *covered, const ClsNine *points,
    ClsWarpTile *tile)
{
  const float miss = fit (points, tile), scale = sqrtf (find_area (tile));
  const float tolerance = TOLERANCE * MAX (CLAMP (scale, 0.25F, 1.5F), find_breadth (tile));

  return miss < tolerance && miss_between (fitter, tile, covered->column * CLS_TILE,
                                 covered->row * CLS_TILE) < tolerance;
}

/* A half has much detail close to its limit, which fewer taps would show as moiré. */
static guint
count_taps (const float slope[2], gboolean halved)
{
  return (guint) CLAMP (length (slope) + (halved ? 0.6F : 0.4F), 1, MOST_TAPS);
}

typedef struct {
  float low, high;
} Span;

/* The polynomial's bounds over the tile, with room for the taps. */
static Span
fitted_span (const ClsWarpTile *tile, guint axis)
{
  const float terms[] = {tile->du[axis], tile->dv[axis], tile->duv[axis] * CLS_TILE,
      tile->duu[axis] * CLS_TILE, tile->dvv[axis] * CLS_TILE};
  float low = 0, high = 0;

  for (guint i = 0; i < G_N_ELEMENTS (terms); i++)
    *(terms[i] < 0 ? &low : &high) += terms[i];

  const float room = tile->taps_u * tile->taps_v > 1 ? 2 * (high - low) : 0;

  return (Span){tile->at[axis] + low * CLS_TILE - room, tile->at[axis] + high * CLS_TILE + room};
}

static Span
listed_span (const ClsWarpTable *table, guint layer, guint axis)
{
  Span span = {INFINITY, -INFINITY};

  for (gint v = 0; v < CLS_TILE; v++) {
    for (gint u = 0; u < CLS_TILE; u++) {
      span.low = MIN (span.low, table->at[layer][axis][v][u]);
      span.high = MAX (span.high, table->at[layer][axis][v][u]);
    }
  }
  return span;
}

/* With room for the chroma's siting and for rounding. A CPU clips it to the picture, and has one
 * for a table too, if that has one tap. */
static ClsFootprint
find_footprint (
    const ClsFitter *fitter, const ClsWarpTile *tile, const ClsVideo *input, guint layer)
{
  const gboolean cpu = fitter->context->device->is_cpu;
  const guint shifts[2] = {layer, layer ? input->format->sub_y : 0},
              sizes[2] = {input->width, input->height};
  gint first[2], count[2];

  if (tile->table && (!cpu || tile->taps_u * tile->taps_v > 1))
    return (ClsFootprint){0};
  for (guint axis = 0; axis < 2; axis++) {
    const Span span = tile->table
                          ? listed_span (TABLE (fitter->coverage->tables, tile), layer, axis)
                          : fitted_span (tile, axis);
    const float scale = 1.0F / (float) (1 << shifts[axis]),
                size = ceilf ((float) sizes[axis] * scale);
    const float from = (span.low - 0.25F - 0.5F * (float) layer) * scale,
                to = (span.high + 0.25F) * scale + 2;

    if (!(to - from < CLS_LARGEST_FOOTPRINT) || (!cpu && (from < 0 || to > size)))
      return (ClsFootprint){0};
    first[axis] = (gint) CLAMP (from, 0, size - 2);
    count[axis] = MAX ((gint) MIN (to, size) - first[axis], 2);
  }
  return (ClsFootprint){first[0], first[1], count[0], count[1]};
}

/* A CPU pays for each tap. It reads a half of the picture where that is still about as fine as the
 * canvas, and not much coarser in any direction. Halving takes no notice of alpha. */
static gboolean
wants_half (const ClsFitter *fitter, const ClsWarpTile *tile, guint halvings)
{
  const ClsContext *context = fitter->context;
  const ClsVideo half = cls_coverage_video (fitter->coverage, halvings + 1);

  return cls_context_in_host_memory (context) && !half.format->has_alpha &&
         halvings < CLS_MOST_HALVINGS && MIN (half.width, half.height) >= CLS_LEAST_SIDE &&
         find_area (tile) > 3.6F && find_breadth (tile) > 1.4F;
}

static void
halve (ClsWarpTile *tile, GArray *tables)
{
  float *listed = tile->table ? (float *) TABLE (tables, tile) : NULL;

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

void
cls_fitter_finish (const ClsFitter *fitter, ClsCoveredTile *covered, ClsWarpTile *tile)
{
  ClsCoverage *self = fitter->coverage;

#define VIGNETTE(u, v)                                                                            \
  cls_coverage_vignette (self, fitter->layout, tile->at[0] + (u) *tile->du[0] + (v) *tile->dv[0], \
      tile->at[1] + (u) *tile->du[1] + (v) *tile->dv[1])
  const float across =
      tile->table ? 0 : VIGNETTE (CLS_TILE, CLS_HALF_TILE) - VIGNETTE (0, CLS_HALF_TILE);
  const float down =
      tile->table ? 0 : VIGNETTE (CLS_HALF_TILE, CLS_TILE) - VIGNETTE (CLS_HALF_TILE, 0);
  const float middle = tile->table ? VIGNETTE (0, 0) : VIGNETTE (CLS_HALF_TILE, CLS_HALF_TILE);

  tile->vignette = (gint16) lrintf ((middle - (across + down) / 2 - 1) * CLS_GAIN_ONE);
  tile->vignette_du = (gint16) lrintf (across * CLS_GAIN_ONE);
  tile->vignette_dv = (gint16) lrintf (down * CLS_GAIN_ONE);
#undef VIGNETTE
  for (; wants_half (fitter, tile, covered->halvings); covered->halvings++)
    halve (tile, self->tables);

  const ClsVideo input = cls_coverage_video (self, covered->halvings);

  self->halvings = MAX (self->halvings, covered->halvings);
  tile->taps_u = count_taps (tile->du, covered->halvings > 0);
  tile->taps_v = count_taps (tile->dv, covered->halvings > 0);
  for (guint layer = 0; layer < 2; layer++)
    tile->footprints[layer] = find_footprint (fitter, tile, &input, layer);
  self->shrinks |= tile->taps_u * tile->taps_v > 1;
}
