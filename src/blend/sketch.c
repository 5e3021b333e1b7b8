#include "blend/sketch.h"

#include "blend/groups.h"
#include "blend/rig-join.h"

#include <math.h>

#define SKETCH_PIXELS 400000.0
#define SAMPLE_BYTES 9 /* of a pyramid with two levels; more take up to 11 */
/* Of the tiles that a join corrects around its seam, on the sketch's canvas, both sides together.
 */
#define MARGINS (4 * CLS_TILE)

/* The pixels of the window of the join of these @sides. */
static double
measure_join (const ClsContext *context, const ClsCanvas *canvas, ClsCoverage *const *coverages,
    const guint32 sides[2])
{
  g_autoptr (ClsField) field = cls_field_new (canvas, coverages, sides);
  g_auto (ClsJoinShape) shape = {0};

  cls_tiles_free (cls_rig_join_shape (context, field, FALSE, &shape));

  const ClsRect bounds = cls_tiles_bounds (shape.corrected);

  return (double) MAX (bounds.x1 - bounds.x0 - MARGINS, 0) *
         MAX (bounds.y1 - bounds.y0 - MARGINS, 0);
}

/* The same for all joins. On a small canvas more cameras share a tile, which makes more groups. */
static double
measure_joins (const ClsContext *context, const ClsCanvas *canvas, ClsCoverage *const *coverages)
{
  const ClsGroups groups = cls_groups_form (canvas, coverages, G_MAXUINT32);
  guint32 earlier = groups.cameras[0];
  double pixels = 0;

  for (guint g = 1; g < groups.count; earlier |= groups.cameras[g++])
    pixels += measure_join (context, canvas, coverages, (guint32[]){earlier, groups.cameras[g]});
  return groups.least > 1 ? pixels * (groups.least - 1) / (groups.count - 1) : 0;
}

guint64
cls_sketch_bytes (const ClsContext *context, const ClsLayout *layout, const ClsVideo *inputs)
{
  ClsCanvas canvas = *cls_layout_canvas (layout);
  const double pixels = (double) canvas.width * canvas.height,
               samples = cls_context_has_chroma (context) ? 2 - 0.5 * context->video.format->sub_y
                                                          : cls_context_channels (context);
  const guint scale = (guint) sqrt (pixels / SKETCH_PIXELS);
  ClsCoverage *coverages[CLS_MAX_CAMERAS] = {NULL};
  ClsContext small = *context;

  if (scale < 2 || context->params.levels == 1 ||
      pixels * samples * SAMPLE_BYTES * (canvas.n_cameras - 1) < (double) context->device->memory)
    return 0;

  small.params = (ClsBlendParams){.levels = 2, .seam = CLS_SEAM_STRAIGHT};
  small.video.width = canvas.width = CLS_DIV_UP (canvas.width, scale);
  small.video.height = canvas.height = CLS_DIV_UP (canvas.height, scale);
  cls_coverages_init (coverages, &small, layout, inputs, scale);

  const double measured = measure_joins (&small, &canvas, coverages);

  for (guint camera = 0; camera < canvas.n_cameras; camera++)
    cls_coverage_free (coverages[camera]);
  return (guint64) (measured * scale * scale * samples * SAMPLE_BYTES);
}
