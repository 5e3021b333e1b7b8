#include "blend/stamps.h"

#include "blend/bands.h"

/* About what a GPU gets through in the time of the launch that this adds. */
#define GPU_TILES 1500

#define GPU_ITEMS_IN_TILE 32

static gint
count_marks (const ClsTiles *tiles)
{
  gint count = 0;

  CLS_FOR_TILES (tiles, column, row)
    count += CLS_MARK (tiles, column, row) != 0;
  return count;
}

gboolean
cls_stamper_pays (const ClsContext *context, const ClsTiles *meetings, const ClsTiles *compared)
{
  const gint roamed = count_marks (meetings);

  return 4 * roamed > count_marks (compared) && (context->device->is_cpu || roamed > GPU_TILES);
}

ClsStamper *
cls_stamper_new (const ClsContext *context, const ClsTiles *meetings, guint levels, GError **error)
{
  ClsStamper *self = g_new (ClsStamper, 1);
  g_autoptr (GArray) tiles = g_array_new (FALSE, FALSE, sizeof (ClsSeamTile));
  const gsize map = (gsize) meetings->columns * meetings->rows * sizeof (cl_uint);

  CLS_FOR_TILES (meetings, column, row) {
    const ClsSeamTile tile = {
        (gint16) column, (gint16) row, (gint16) (CLS_MARK (meetings, column, row) - 1)};

    if (tile.alone >= 0)
      g_array_append_val (tiles, tile);
  }
  /* Past five sixths of the reach, less than 1/1500 of a step is left. A run of level 1 is two
   * tiles wide, and must be made anew if its mask changes anywhere. */
  *self = (ClsStamper){.context = context,
      .now = {0, meetings->columns, meetings->rows},
      .n_tiles = (gint) tiles->len,
      .radius = MAX (CLS_DIV_UP (cls_bands_reach (levels) * 5 / 6, CLS_TILE), 2)};

  if (!((self->tiles = cls_context_upload (context, tiles, error)) &&
          (self->sides = cls_device_alloc (context->device, 2 * (gsize) tiles->len, NULL, error)) &&
          (self->stamps = cls_device_alloc (context->device, CLS_STAMP_MAPS * map, NULL, error)) &&
          (self->kernel =
                  cls_context_kernel (context, CLS_PROGRAM_STAMPS, "stamp_near", NULL, error))))
    g_clear_pointer (&self, cls_stamper_free);
  return self;
}

void
cls_stamper_free (ClsStamper *self)
{
  if (!self)
    return;
  cls_mem_release (self->tiles);
  cls_mem_release (self->sides);
  cls_mem_release (self->stamps);
  g_clear_pointer (&self->kernel, cls_kernel_free);
  g_free (self);
}

void
cls_stamper_advance (ClsStamper *self, ClsJoinInfo *info)
{
  /* Odd and even frames must go on taking turns when the count wraps. */
  self->now.frame = self->now.frame == G_MAXUINT ? 2 : self->now.frame + 1;
  info->stamp_grid = self->now;
}

gboolean
cls_stamper_run (
    ClsStamper *self, const ClsJoinInfo *info, cl_mem path, cl_mem field, GError **error)
{
  const ClsRange range =
      self->context->device->is_cpu
          ? (ClsRange){{1, CLS_DIV_UP (self->n_tiles, CLS_SEAM_TILES_IN_ITEM)}, {1}}
          : (ClsRange){{GPU_ITEMS_IN_TILE, self->n_tiles}, {GPU_ITEMS_IN_TILE, 4}};

  return CLS_RUN (self->kernel, &range, error, CLS_MEM (self->tiles), CLS_INT (self->n_tiles),
      CLS_VALUE (*info), CLS_MEM (path), CLS_MEM (field), CLS_MEM (self->sides),
      CLS_INT (self->radius), CLS_MEM (self->stamps));
}
