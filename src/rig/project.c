#include "rig/project.h"

static void
clear_image (gpointer image)
{
  g_free (((ClsImage *) image)->name);
}

static void
clear_mask (gpointer mask)
{
  g_free (((ClsMask *) mask)->points);
}

ClsProject *
cls_project_new (void)
{
  ClsProject *project = g_new0 (ClsProject, 1);

  project->panorama.projection = CLS_PROJECTION_EQUIRECTANGULAR;
  project->panorama.shape[0] = CLS_USUAL_COMPRESSION;
  project->images = g_array_new (FALSE, TRUE, sizeof (ClsImage));
  project->masks = g_array_new (FALSE, TRUE, sizeof (ClsMask));
  project->points = g_array_new (FALSE, TRUE, sizeof (ClsControlPoint));
  g_array_set_clear_func (project->images, clear_image);
  g_array_set_clear_func (project->masks, clear_mask);
  return project;
}

void
cls_project_free (ClsProject *project)
{
  if (!project)
    return;
  g_array_unref (project->images);
  g_array_unref (project->masks);
  g_array_unref (project->points);
  g_free (project);
}
