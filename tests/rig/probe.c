/* Prints where a grid of canvas points falls in each camera, for comparing with other programs.
 * The first line is "width height wraps cameras". Then each camera has a line for each point, row
 * by row: "x y inside red green blue". */
#include "rig/rig.h"

#include <stdio.h>

static char *rig_path, *lens_path, *homography;
static int lens_index, lens_model, step = 16, canvas_width, canvas_height;
static double fov, yaw, pitch, roll;
static gboolean binary, rewrite;

/* clang-format off */
static const GOptionEntry options[] = {
  { "rig", 0, 0, G_OPTION_ARG_FILENAME, &rig_path, "A rig file", "FILE" },
  { "lens", 0, 0, G_OPTION_ARG_FILENAME, &lens_path, "Or a lens file", "FILE" },
  { "lens-index", 0, 0, G_OPTION_ARG_INT, &lens_index, "Its camera", "N" },
  { "lens-model", 0, 0, G_OPTION_ARG_INT, &lens_model, "1 is pinhole, 2 fisheye", "N" },
  { "homography", 0, 0, G_OPTION_ARG_STRING, &homography, "Places the lens", "NUMBERS" },
  { "yaw", 0, 0, G_OPTION_ARG_DOUBLE, &yaw, "Of the lens", "DEGREES" },
  { "pitch", 0, 0, G_OPTION_ARG_DOUBLE, &pitch, "Of the lens", "DEGREES" },
  { "roll", 0, 0, G_OPTION_ARG_DOUBLE, &roll, "Of the lens", "DEGREES" },
  { "fov", 0, 0, G_OPTION_ARG_DOUBLE, &fov, "Of the canvas", "DEGREES" },
  { "width", 0, 0, G_OPTION_ARG_INT, &canvas_width, "Of the canvas", "PIXELS" },
  { "height", 0, 0, G_OPTION_ARG_INT, &canvas_height, "Of the canvas", "PIXELS" },
  { "step", 0, 0, G_OPTION_ARG_INT, &step, "Between points", "PIXELS" },
  { "binary", 0, 0, G_OPTION_ARG_NONE, &binary, "Write the points as floats", NULL },
  { "rewrite", 0, 0, G_OPTION_ARG_NONE, &rewrite, "Print the project as we would write it", NULL },
  { 0 },
};
/* clang-format on */

static ClsRig *
load (GError **error)
{
  ClsLens lens;
  ClsPlacement placement = {0, &lens, yaw, pitch, roll, homography};

  if (rig_path)
    return cls_rig_load (rig_path, error);
  if (!cls_lens_load (&lens, lens_path ? lens_path : "", lens_index, lens_model, error))
    return NULL;
  return cls_rig_new_from_placements (&placement, 1, error);
}

static void
print_row (const ClsLayout *layout, guint camera, guint y)
{
  guint n = (cls_layout_canvas (layout)->width + step - 1) / step;
  g_autofree ClsMapped *row = g_new (ClsMapped, n);

  cls_layout_map (layout, camera, 0, y, step, n, row);
  for (guint i = 0; i < n; i++) {
    float v[6] = {row[i].x, row[i].y, row[i].inside};

    cls_layout_photometry (layout, camera, v[0], v[1], v + 3);
    if (binary)
      fwrite (v, sizeof v, 1, stdout);
    else
      printf ("%.3f %.3f %.3f %.3f %.3f %.3f\n", v[0], v[1], v[2], v[3], v[4], v[5]);
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, options, NULL);

  g_autoptr (ClsRig) rig =
      g_option_context_parse (context, &argc, &argv, &error) ? load (&error) : NULL;
  ClsLayoutParams params = {.fov = fov, .canvas = {canvas_width, canvas_height}};
  g_autoptr (ClsLayout) layout = rig ? cls_layout_new (rig, &params, &error) : NULL;

  if (!layout) {
    fprintf (stderr, "%s\n", error->message);
    return 1;
  }

  if (rewrite) {
    g_autoptr (ClsProject) project = cls_project_load (rig_path, NULL);
    g_autofree char *text = project ? cls_project_to_pto (project) : NULL;

    return !text || fputs (text, stdout) < 0;
  }

  const ClsCanvas *canvas = cls_layout_canvas (layout);

  step = MAX (step, 1);
  printf ("%u %u %d %u\n", canvas->width, canvas->height, canvas->wraps, canvas->n_cameras);
  for (guint camera = 0; camera < canvas->n_cameras; camera++)
    for (guint y = 0; y < canvas->height; y += step)
      print_row (layout, camera, y);
  return 0;
}
