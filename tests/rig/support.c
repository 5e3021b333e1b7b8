#include "support.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

#define TOLERANCE 0.002

char *
sample_text (const char *name)
{
  g_autofree char *path = g_build_filename (CLS_SAMPLES, name, NULL);
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

char *
edited (const char *text, const char *from, const char *to)
{
  const char *at = strstr (text, from);

  if (!at)
    g_error ("no \"%s\" in the text", from);
  return g_strdup_printf ("%.*s%s%s", (int) (at - text), text, to, at + strlen (from));
}

static ClsLayout *
layout_of (ClsRig *rig, const ClsLayoutParams *params, GError **error)
{
  g_assert_no_error (*error);

  ClsLayout *layout = cls_layout_new (rig, params ? params : &(ClsLayoutParams){0}, error);

  g_assert_no_error (*error);
  cls_rig_unref (rig);
  return layout;
}

ClsLayout *
layout_of_text (const char *text, const ClsLayoutParams *params)
{
  GError *error = NULL;

  return layout_of (cls_rig_parse (text, -1, "rig", &error), params, &error);
}

ClsLayout *
layout_of_placement (const ClsPlacement *placement, const ClsLayoutParams *params)
{
  GError *error = NULL;

  return layout_of (cls_rig_new_from_placements (placement, 1, &error), params, &error);
}

ClsMapped
map_at (const ClsLayout *layout, guint camera, double x, double y)
{
  ClsMapped mapped;

  cls_layout_map (layout, camera, x, y, 1, 1, &mapped);
  return mapped;
}

void
assert_maps_to (const ClsLayout *layout, guint camera, double x, double y, double to_x, double to_y)
{
  ClsMapped mapped = map_at (layout, camera, x, y);

  if (!(hypot (mapped.x - to_x, mapped.y - to_y) < TOLERANCE))
    g_error ("(%g, %g) is (%.4f, %.4f) in camera %u, not (%.4f, %.4f)", x, y, mapped.x, mapped.y,
        camera, to_x, to_y);
}

void
assert_same_layout (const ClsLayout *a, const ClsLayout *b)
{
  const ClsCanvas *canvas = cls_layout_canvas (a);
  guint seen = 0;

  g_assert_cmpmem (canvas, sizeof *canvas, cls_layout_canvas (b), sizeof *canvas);
  for (guint camera = 0; camera < canvas->n_cameras; camera++)
    for (guint y = 0; y < canvas->height; y += canvas->height / 16 + 1)
      for (guint x = 0; x < canvas->width; x += canvas->width / 32 + 1) {
        ClsMapped mapped = map_at (a, camera, x, y), other = map_at (b, camera, x, y);

        if (mapped.inside > 0 || other.inside > 0) {
          assert_maps_to (b, camera, x, y, mapped.x, mapped.y);
          g_assert_cmpfloat_with_epsilon (mapped.inside, other.inside, TOLERANCE);
          seen++;
        }
      }
  g_assert_cmpuint (seen, >, 0);
}

void
assert_error_says (GError **error, const char *part)
{
  if (!*error || (*error)->domain != CLS_ERROR || !strstr ((*error)->message, part))
    g_error ("expected an error with \"%s\", got: %s", part, *error ? (*error)->message : "none");
  g_clear_error (error);
}
