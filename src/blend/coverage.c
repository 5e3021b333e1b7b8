#include "blend/coverage.h"

#include "base/parallel.h"
#include "blend/fitter.h"

#include <string.h>

/* A side of the squares that are skipped whole where the camera is far off. */
#define PATCH_TILES 4
#define PATCH (PATCH_TILES * CLS_TILE)
#define LATTICE (2 * PATCH_TILES + 1)
/* On a canvas no wider than this, a whole camera can lie between two points of a patch. */
#define NARROW_CANVAS 256

typedef struct {
  ClsFitter fitter;
  guint scale; /* pixels of the layout's canvas in one of the context's; above 1 for a sketch */
  ClsMapped lattice[3][LATTICE]; /* of one row of the patch in hand, half a tile apart */
} Builder;

static void
map (const Builder *builder, double x, double y, double step, guint n, ClsMapped *out)
{
  const double scale = builder->scale;

  cls_layout_map (builder->fitter.layout, builder->fitter.coverage->camera, x * scale, y * scale,
      step * scale, n, out);
}

typedef enum { UNSEEN, PARTLY_SEEN, SEEN } Sight;

/* How much a camera sees of the square around @points, which are @spacing canvas pixels apart. */
static Sight
judge (const Builder *builder, const ClsNine *points, float spacing)
{
  float least = INFINITY, most = -INFINITY, stride = spacing * (float) builder->scale;
  gboolean lost = FALSE;

  for (guint j = 0; j < 3; j++) {
    for (guint i = 0; i < 3; i++) {
      const ClsMapped point = points->at[j][i];
      const float across = cls_mapped_distance (point, points->at[j][1]),
                  down = cls_mapped_distance (point, points->at[1][i]);

      lost |= isnan (point.inside) || isnan (point.x);
      least = point.inside < least ? point.inside : least;
      most = point.inside > most ? point.inside : most;
      stride = across > stride ? across : stride;
      stride = down > stride ? down : stride;
    }
  }
  /* Towards a horizon the points spread without bound, so nothing is known of what lies between. */
  if ((lost && isfinite (most)) || builder->fitter.context->video.width <= NARROW_CANVAS)
    return PARTLY_SEEN;
  return most < -stride ? UNSEEN : least > stride ? SEEN : PARTLY_SEEN;
}

float
cls_coverage_vignette (const ClsCoverage *self, const ClsLayout *layout, double x, double y)
{
  float factors[3];

  if (!self->has_vignette || !cls_layout_photometry (layout, self->camera, x, y, factors))
    return 1;
  return isfinite (factors[1]) ? CLAMP (factors[1] / self->factors[1], 0.5F, 2) : 1;
}

ClsVideo
cls_coverage_video (const ClsCoverage *self, guint halvings)
{
  ClsVideo video = self->video;

  video.width = CLS_DIV_UP (video.width, 1U << halvings);
  video.height = CLS_DIV_UP (video.height, 1U << halvings);
  return video;
}

/* Sets the bits of the pixels that the camera sees, and tells whether there is one. */
static gboolean
look_closely (const Builder *builder, ClsCoveredTile *covered, ClsMapped pixels[CLS_TILE][CLS_TILE])
{
  const ClsVideo *canvas = &builder->fitter.context->video;
  const guint x = covered->column * CLS_TILE, y = covered->row * CLS_TILE;
  gboolean any = FALSE;

  for (guint v = 0; v < CLS_TILE; v++) {
    map (builder, x, y + v, 1, CLS_TILE, pixels[v]);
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
  ClsCoverage *self = builder->fitter.coverage;
  ClsCoveredTile covered = {.column = column, .row = row};
  ClsMapped pixels[CLS_TILE][CLS_TILE];
  ClsWarpTile tile = {0};
  ClsNine points;

  for (guint j = 0; j < 3; j++)
    for (guint i = 0; i < 3; i++)
      points.at[j][i] = builder->lattice[j][column % PATCH_TILES * 2 + i];

  const Sight sight = judge (builder, &points, CLS_HALF_TILE);

  if (sight == UNSEEN)
    return;

  const gboolean sketch = builder->scale > 1,
                 fits = sketch || cls_fitter_fit (&builder->fitter, &covered, &points, &tile);

  memset (covered.seen, 0xff, sizeof covered.seen);
  if ((sight == PARTLY_SEEN || !fits) && !look_closely (builder, &covered, pixels))
    return;
  if (!fits)
    cls_fitter_tabulate (&builder->fitter, &covered, pixels, &tile);
  if (!sketch)
    cls_fitter_finish (&builder->fitter, &covered, &tile);
  covered.depth = points.at[1][1].inside > 0 ? points.at[1][1].inside : 0;
  self->depth = MAX (self->depth, covered.depth);
  g_array_append_val (self->tiles, covered);
  g_array_append_val (self->warps, tile);
}

/* Adds the tiles of one row of patches. */
static void
add_band (Builder *builder, gint top)
{
  const ClsVideo *canvas = &builder->fitter.context->video;
  const gint columns = CLS_DIV_UP ((gint) canvas->width, CLS_TILE),
             rows = CLS_DIV_UP ((gint) canvas->height, CLS_TILE);
  const gsize patches = CLS_DIV_UP (columns, PATCH_TILES), stride = 2 * patches + 1;

  g_autofree ClsMapped *coarse = g_new (ClsMapped, 3 * stride);
  g_autofree gboolean *near = g_new0 (gboolean, patches);

  for (guint j = 0; j < 3; j++)
    map (builder, 0, top * CLS_TILE + j * PATCH / 2.0, PATCH / 2.0, stride, coarse + j * stride);
  for (gsize p = 0; p < patches; p++) {
    ClsNine points;

    for (guint j = 0; j < 3; j++)
      memcpy (points.at[j], coarse + j * stride + 2 * p, sizeof points.at[j]);
    near[p] = judge (builder, &points, PATCH / 2.0F) != UNSEEN;
  }

  for (gint row = top; row < MIN (top + PATCH_TILES, rows); row++) {
    for (gint column = 0; column < columns; column++) {
      if (!near[column / PATCH_TILES])
        continue;
      for (gint j = 0; column % PATCH_TILES == 0 && j < 3; j++)
        map (builder, column * CLS_TILE, row * CLS_TILE + j * CLS_HALF_TILE, CLS_HALF_TILE, LATTICE,
            builder->lattice[j]);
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

static ClsCoverage *
cover (const ClsContext *context, const ClsLayout *layout, guint camera, const ClsVideo *input,
    guint scale)
{
  ClsCoverage *self = g_new (ClsCoverage, 1);
  Builder builder = {.fitter = {self, context, layout}, .scale = scale};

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

typedef struct {
  const ClsContext *context;
  const ClsLayout *layout;
  const ClsVideo *inputs;
  guint scale;
  ClsCoverage **coverages;
} Rig;

static void
cover_camera (guint camera, gpointer data)
{
  const Rig *rig = data;

  if (rig->inputs[camera].format)
    rig->coverages[camera] =
        cover (rig->context, rig->layout, camera, &rig->inputs[camera], rig->scale);
}

void
cls_coverages_init (ClsCoverage *coverages[CLS_MAX_CAMERAS], const ClsContext *context,
    const ClsLayout *layout, const ClsVideo *inputs, guint scale)
{
  cls_parallel_for (cls_layout_canvas (layout)->n_cameras, cover_camera,
      &(Rig){context, layout, inputs, scale, coverages});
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
