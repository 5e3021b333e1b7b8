/* libFuzzer target: any bytes as a lens file. Their count picks the camera, model and placement. */
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  ClsLens lens;

  if (!cls_lens_parse (
          &lens, (const char *) data, (gssize) size, "lens", size % 5 == 0, size % 3, &error)) {
    check_refusal (error);
    return 0;
  }

  ClsPlacement placement = {
      .lens = &lens, .homography = size % 8 ? "1 0 5  0 1 9  0 0.002 1" : NULL};
  g_autoptr (ClsRig) rig = cls_rig_new_from_placements (&placement, 1, NULL);

  check_rig (rig, &(ClsLayoutParams){.canvas = {640, 480}});
  return 0;
}
