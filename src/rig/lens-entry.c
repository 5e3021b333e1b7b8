#include "rig/lens-entry.h"

#include <string.h>

#define MAX_SEARCH_DEPTH 4
#define MAX_SEARCH_STEPS 2000000

static const char *const matrix_keys[] = {"cameramatrix", "cameramatrixk", "cameramat", "cammatrix",
    "intrinsicmatrix", "intrinsic", "intrinsics", "matrix", "mtx", "k", "m", NULL};

void
cls_split_key (const char *key, char stem[CLS_MAX_KEY], char tag[CLS_MAX_KEY])
{
  gsize length = strnlen (key, CLS_MAX_KEY - 1), n_stem = 0, n_tag = 0;

  for (gsize i = 0; i < length; i++) {
    char c = g_ascii_tolower (key[i]);
    gsize side = !g_ascii_strncasecmp (key + i, "left", 4) ? 4
                 : !g_ascii_strncasecmp (key + i, "right", 5)
                     ? 5
                     : i > 0 && i == length - 1 && strchr ("lr", c) &&
                           (key[i - 1] == '_' || (key[i] != c && g_ascii_islower (key[i - 1])));

    if (side || g_ascii_isdigit (c))
      tag[n_tag++] = c;
    else if (g_ascii_isalpha (c))
      stem[n_stem++] = c;
    i += side ? side - 1 : 0;
  }
  stem[n_stem] = tag[n_tag] = '\0';
}

const ClsNode *
cls_entry_find (const ClsEntry *self, const char *const *stems)
{
  const ClsNode *shared = NULL;

  for (const ClsNode *node = self->map->first; node; node = node->next) {
    char stem[CLS_MAX_KEY], tag[CLS_MAX_KEY];

    cls_split_key (node->key, stem, tag);
    if (!g_strv_contains (stems, stem) && !(tag[0] && g_str_has_prefix (stem, "camera") &&
                                              g_strv_contains (stems, stem + strlen ("camera"))))
      continue;
    if (g_str_equal (tag, self->tag))
      return node;
    if (!tag[0] && !shared)
      shared = node;
  }
  return shared;
}

/* The style of the camera that @node is the heart of. */
static ClsEntryStyle
recognize (const ClsNode *node, char tag[CLS_MAX_KEY])
{
  char stem[CLS_MAX_KEY];
  guint items = 0;

  if (!node->key[0])
    return CLS_STYLE_NONE;
  cls_split_key (node->key, stem, tag);
  for (const ClsNode *item = node->first; item && items < 9; item = item->next)
    items++;
  if (g_str_equal (stem, "pinhole") && items > 0)
    return CLS_STYLE_BOOFCV;
  if (g_str_equal (stem, "intrinsics") && items > 0 && items < 9 && node->first->text &&
      !node->first->key[0])
    return CLS_STYLE_KALIBR;
  /* A lone number is not a matrix, but k1 or the like. */
  if (g_strv_contains (matrix_keys, stem) &&
      (items > 0 || strlen (stem) > 1 || (node->text && strchr (node->text, ' '))))
    return CLS_STYLE_MATRIX;
  return CLS_STYLE_NONE;
}

ClsEntryStyle
cls_entry_search (ClsEntry *self, const ClsTree *tree, guint index, guint *count)
{
  const ClsNode *maps[MAX_SEARCH_DEPTH] = {tree->root}, *nodes[MAX_SEARCH_DEPTH] = {maps[0]->first};
  guint depth = 0;

  for (guint steps = 0; steps < MAX_SEARCH_STEPS && (depth > 0 || nodes[0]); steps++) {
    const ClsNode *node = nodes[depth];

    if (!node) {
      depth--;
      continue;
    }
    nodes[depth] = node->next;

    ClsEntryStyle style = recognize (node, self->tag);

    if (style && (*count)++ == index) {
      self->map = maps[depth];
      self->anchor = node;
      return style;
    }
    if (!style && depth + 1 < MAX_SEARCH_DEPTH) {
      maps[++depth] = node;
      nodes[depth] = node->first;
    }
  }
  return CLS_STYLE_NONE;
}
