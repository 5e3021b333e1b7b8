#include "blend/pair.h"

#include "base/error.h"
#include "base/limits.h"

/* With each value within the limit on a side, no sum below can overflow. */
static gboolean
check_ranges (const ClsPair *pair, GError **error)
{
  for (guint i = 0; i < 2; i++) {
    const ClsPairInput *input = &pair->inputs[i];
    const char *pad = i == 0 ? "sink_0 " : "sink_1 ";

    if (!cls_check_range (pad, "width", input->width, 1, CLS_MAX_SIDE, error) ||
        !cls_check_range (pad, "height", input->height, 1, CLS_MAX_SIDE, error) ||
        !cls_check_range (pad, "valid-x", input->valid_x, 0, CLS_MAX_SIDE, error) ||
        !cls_check_range (pad, "valid-width", input->valid_width, 0, CLS_MAX_SIDE, error) ||
        !cls_check_range (pad, "merge-x", input->merge_x, -1, CLS_MAX_SIDE, error) ||
        !cls_check_range (pad, "ypos", input->ypos, -CLS_MAX_SIDE, CLS_MAX_SIDE, error))
      return FALSE;
  }
  return cls_check_range ("", "overlap", pair->overlap, 0, CLS_MAX_SIDE, error) &&
         cls_check_range ("", "merge-x", pair->merge_x, -1, CLS_MAX_SIDE, error) &&
         cls_check_range ("", "merge-width", pair->merge_width, 0, CLS_MAX_SIDE, error) &&
         cls_check_range ("output ", "width", pair->width, 0, CLS_MAX_SIDE, error) &&
         cls_check_range ("output ", "height", pair->height, 0, CLS_MAX_SIDE, error);
}

static gboolean
resolve_input (ClsPairInput *input, guint pad, gint overlap, GError **error)
{
  if (input->valid_x >= input->width)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "valid-x %d lies outside sink_%u (%d px): use at most %d", input->valid_x, pad,
        input->width, input->width - 1);

  gint room = input->width - input->valid_x;

  if (input->valid_width > room)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "valid-width %d from valid-x %d runs past sink_%u (%d px): use at most %d",
        input->valid_width, input->valid_x, pad, input->width, room);
  if (input->valid_width == 0)
    input->valid_width = room;

  if (overlap > input->valid_width)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "overlap %d is wider than %ssink_%u (%d px): use at most %d", overlap,
        input->valid_width < input->width ? "the valid area of " : "", pad, input->valid_width,
        input->valid_width);

  gint last = input->valid_x + input->valid_width - overlap;

  if (input->merge_x < 0)
    input->merge_x = pad == 0 ? last : input->valid_x;
  if (input->merge_x < input->valid_x || input->merge_x > last)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "merge-x %d puts the overlap (%d px) outside the valid area of sink_%u: use %d to %d",
        input->merge_x, overlap, pad, input->valid_x, last);
  return TRUE;
}

gboolean
cls_pair_is_stretched (const ClsPair *pair)
{
  return pair->merge_width != 0 && pair->merge_width != pair->overlap;
}

gboolean
cls_pair_resolve (ClsPair *pair, GError **error)
{
  ClsPairInput *left = &pair->inputs[0], *right = &pair->inputs[1];

  if (!check_ranges (pair, error) || !resolve_input (left, 0, pair->overlap, error) ||
      !resolve_input (right, 1, pair->overlap, error))
    return FALSE;

  if (pair->overlap == 0 && pair->merge_width > 0)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "merge-width %d has nothing to show with overlap 0: set overlap, or merge-width=0",
        pair->merge_width);
  if (pair->merge_width == 0)
    pair->merge_width = pair->overlap;
  if (pair->merge_x < 0)
    pair->merge_x = left->merge_x - left->valid_x;

  gint right_part = right->valid_x + right->valid_width - right->merge_x - pair->overlap;
  gint unscaled = pair->merge_x + pair->overlap + right_part;
  gint bottom = MAX (left->ypos + left->height, right->ypos + right->height);

  if (bottom <= 0)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "ypos %d and %d put both inputs above the output: raise one of them", left->ypos,
        right->ypos);
  if (pair->width == 0)
    pair->width = pair->merge_x + pair->merge_width + right_part;
  if (pair->height == 0)
    pair->height = bottom;

  if (pair->width == 0)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "merge-x leaves no column of either input: set overlap, or move merge-x");
  if (pair->width > CLS_MAX_SIDE || pair->height > CLS_MAX_SIDE)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the output would be %dx%d, past the limit of %d px a side: use smaller inputs or offsets",
        pair->width, pair->height, CLS_MAX_SIDE);
  if (cls_pair_is_stretched (pair) && unscaled > CLS_MAX_SIDE)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "before merge-width %d is applied the row is %d px wide, past the limit of %d: use smaller "
        "inputs or offsets",
        pair->merge_width, unscaled, CLS_MAX_SIDE);
  return TRUE;
}
