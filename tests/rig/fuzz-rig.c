/* libFuzzer target: any bytes as a rig file. */
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClsRig) rig = cls_rig_parse ((const char *) data, (gssize) size, "rig", &error);

  if (!rig) {
    check_refusal (error);
    return 0;
  }
  check_rig (rig, &(ClsLayoutParams){0});
  check_rig (rig,
      &(ClsLayoutParams){size % CLS_N_PROJECTIONS, .fov = 100, .pitch = 20, .output = {64, 48}});

  g_autoptr (ClsProject) project =
      cls_project_parse ((const char *) data, (gssize) size, "rig", NULL);

  if (project)
    g_free (cls_project_to_pto (project));
  return 0;
}
