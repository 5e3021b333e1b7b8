#include "media/chapters.h"

#include "base/error.h"

#include <string.h>

typedef struct {
  const char *pattern;  /* with the groups chapter, and where the camera has them take and lens */
  gboolean tells_takes; /* else the number runs on from one recording to the next */
} Scheme;

static const Scheme schemes[] = {
    /* GoPro Fusion: GPFR0042, GF010042, and GPBK0042, GB010042 for its other lens. */
    {"^GP(?<lens>[FB])[RK](?<take>\\d{4})\\.", TRUE},
    {"^G(?<lens>[FB])(?<chapter>\\d\\d)(?<take>\\d{4})\\.", TRUE},
    /* GoPro: GOPR0042, GP010042 up to the HERO5, then GX010042, GX020042. */
    {"^GOPR(?<take>\\d{4})\\.", TRUE},
    {"^G[PHXS](?<chapter>\\d\\d)(?<take>\\d{4})\\.", TRUE},
    /* Insta360: VID_20240131_120000_00_007, with 10 for 00 in the other lens's file. */
    {"^(?:PRO_)?VID_(?<take>\\d{8}_\\d{6})_(?<lens>\\d\\d)_(?<chapter>\\d{3})\\.", TRUE},
    /* DJI: DJI_0042_001, or only a counter, with or without the time. */
    {"^DJI_(?<take>\\d{4})_(?<chapter>\\d{3})\\.", TRUE},
    {"^DJI_(?:\\d{14}_)?(?<chapter>\\d{4})(?:_D)?\\.", FALSE},
};

typedef struct {
  char *path;
  char *order; /* sorts by recording, then by chapter */
  const Scheme *scheme;
  char *take, *lens;
  int chapter;
} Name;

static void
name_free (Name *name)
{
  g_free (name->path);
  g_free (name->order);
  g_free (name->take);
  g_free (name->lens);
  g_free (name);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Name, name_free)

static char *
fetch (GMatchInfo *match, const char *group)
{
  char *text = g_match_info_fetch_named (match, group);
  return text ? text : g_strdup ("");
}

static Name *
name_parse (const char *path)
{
  Name *name = g_new0 (Name, 1);
  g_autofree char *base = g_filename_display_basename (path);
  name->path = g_strdup (path);
  for (guint i = 0; i < G_N_ELEMENTS (schemes) && !name->scheme; i++) {
    g_autoptr (GRegex) regex = g_regex_new (schemes[i].pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr (GMatchInfo) match = NULL;
    if (!g_regex_match (regex, base, 0, &match))
      continue;
    g_autofree char *chapter = fetch (match, "chapter");
    name->scheme = &schemes[i];
    name->take = fetch (match, "take");
    name->lens = fetch (match, "lens");
    name->chapter = (int) g_ascii_strtoll (chapter, NULL, 10);
  }

  g_autofree char *order = name->scheme && name->scheme->tells_takes
                               ? g_strdup_printf ("%s %d", name->take, name->chapter)
                               : g_strdup (base);
  name->order = g_utf8_collate_key_for_filename (order, -1);
  return name;
}

static int
name_compare (gconstpointer a, gconstpointer b)
{
  const Name *first = *(const Name *const *) a, *second = *(const Name *const *) b;
  int order = strcmp (first->order, second->order);
  return order ? order : strcmp (first->path, second->path);
}

gboolean
cls_chapters_takes (const char *name)
{
  g_autofree char *text = g_filename_display_name (name);
  /* Insta360's small copies are LRV_*.mp4 or LRV_*.insv. */
  return g_regex_match_simple (
      "^(?!\\.|(PRO_)?LRV_).*\\.(mp4|m4v|mov|mkv|webm|avi|mts|m2ts|ts|mxf|insv)$", text,
      G_REGEX_CASELESS | G_REGEX_DOTALL, 0);
}

gboolean
cls_chapters_related (const char *path, const char *other)
{
  g_autoptr (Name) a = name_parse (path);
  g_autoptr (Name) b = name_parse (other);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *other_folder = g_path_get_dirname (other);
  if (!a->scheme || !b->scheme || strcmp (folder, other_folder) != 0 ||
      strcmp (a->take, b->take) != 0 || strcmp (a->lens, b->lens) != 0)
    return FALSE;
  return a->scheme->tells_takes ? a->chapter != b->chapter : ABS (a->chapter - b->chapter) == 1;
}

static gboolean
check_join (const Name *before, const Name *after, GPtrArray *warnings, GError **error)
{
  if (!before->scheme || !after->scheme || !after->scheme->tells_takes)
    return TRUE;
  if (strcmp (before->lens, after->lens) != 0)
    return cls_fail (error, CLS_ERROR_FILE,
        "%s and %s are two lenses of one camera. Name the two files, or give each lens's files a "
        "folder of their own.",
        before->path, after->path);
  if (strcmp (before->take, after->take) != 0) {
    if (warnings)
      g_ptr_array_add (warnings,
          g_strdup_printf ("%s starts another recording. It is joined on without the pause before "
                           "it, so from there the cameras may be out of step.",
              after->path));
    return TRUE;
  }
  return after->chapter == before->chapter + 1 ||
         cls_fail (error, CLS_ERROR_FILE,
             "%s is not the chapter that follows %s. The folder needs each chapter, once.",
             after->path, before->path);
}

GStrv
cls_chapters_list (const char *folder, GPtrArray *warnings, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  if (!dir)
    return NULL;

  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func ((GDestroyNotify) name_free);
  for (const char *entry; (entry = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, entry, NULL);
    if (cls_chapters_takes (entry) && !g_file_test (path, G_FILE_TEST_IS_DIR))
      g_ptr_array_add (names, name_parse (path));
  }
  if (names->len == 0) {
    cls_fail (error, CLS_ERROR_FILE,
        "the folder %s holds no video. A folder is one camera's chapters; name stills one by one.",
        folder);
    return NULL;
  }

  g_ptr_array_sort (names, name_compare);
  g_auto (GStrv) paths = g_new0 (char *, names->len + 1);
  for (guint i = 0; i < names->len; i++) {
    const Name *name = names->pdata[i];
    if (i > 0 && !check_join (names->pdata[i - 1], name, warnings, error))
      return NULL;
    paths[i] = g_strdup (name->path);
  }
  return g_steal_pointer (&paths);
}
