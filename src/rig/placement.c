/* Makes a rig from lenses that a pose or a homography places. */
#include "base/error.h"
#include "rig/camera.h"
#include "rig/text.h"

#include <math.h>

/* The adjugate of a homography H is its inverse times det (H). It gives the rays a positive z just
 * where det (H) w > 0, in front of the camera, whatever H was scaled by. */
static gboolean
invert_homography (const ClsRotation *h, ClsRotation *adjugate)
{
  ClsRotation cofactors = cls_cofactors (h);
  double size = 0, determinant = cls_dot (h->m[0], cofactors.m[0]);

  for (guint i = 0; i < 3; i++)
    size += fabs (h->m[0][i] * cofactors.m[0][i]);
  *adjugate = cls_rotation_inverse (&cofactors);
  /* An affine map has no horizon, so one that mirrors is taken at its word. */
  if (h->m[2][0] == 0 && h->m[2][1] == 0 && adjugate->m[2][2] < 0)
    for (guint i = 0; i < 9; i++)
      adjugate->m[i / 3][i % 3] *= -1;
  return fabs (determinant) > 1e-12 * size;
}

static gboolean
add_homography (ClsRig *rig, const ClsPlacement *placement, GError **error)
{
  /* With no lens the picture is undistorted already, and any long focal length does. */
  ClsLens lens = {CLS_LENS_PINHOLE, .fx = CLS_MAX_SIDE, .fy = CLS_MAX_SIDE};
  ClsRotation h, to_picture;

  if (cls_text_numbers (placement->homography, " \t\r\n,;[]<>", (double *) h.m, 9) != 9)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the homography \"%s\" of sink_%u needs nine numbers such as -12.5, row by row",
        placement->homography, placement->input);
  if (!invert_homography (&h, &to_picture))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "the homography \"%s\" of sink_%u is singular: it flattens the picture to a line",
        placement->homography, placement->input);
  if (placement->yaw != 0 || placement->pitch != 0 || placement->roll != 0)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "sink_%u has both a homography and a yaw, pitch or roll; set one or the other",
        placement->input);
  if (placement->lens)
    lens = *placement->lens;
  else
    cls_lens_complete (&lens);
  lens.fold = MIN (lens.fold, G_PI_2);

  double shear = lens.skew / (lens.fx * lens.fy);
  ClsRotation to_ray = {{{1 / lens.fx, -shear, shear * lens.cy - lens.cx / lens.fx},
      {0, 1 / lens.fy, -lens.cy / lens.fy}, {0, 0, 1}}};
  ClsRotation to_lens = cls_rotation_multiply (&to_ray, &to_picture);

  cls_rig_add_lens (rig, placement->input, &lens, &to_lens)->kind = CLS_CAMERA_HOMOGRAPHY;
  return TRUE;
}

static gboolean
add_placement (ClsRig *rig, const ClsPlacement *placement, GError **error)
{
  if (placement->input >= CLS_MAX_CAMERAS || rig->n_cameras == CLS_MAX_CAMERAS)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "sink_%u is past the last of the %d cameras that a rig may have", placement->input,
        CLS_MAX_CAMERAS);
  if (placement->homography && placement->homography[0])
    return add_homography (rig, placement, error);
  if (!placement->lens)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "nothing says where sink_%u looks; set rig, or the pad's lens or homography",
        placement->input);

  ClsRotation pose = cls_rotation_from_angles (placement->yaw, placement->pitch, placement->roll);
  ClsRotation to_lens = cls_rotation_inverse (&pose);

  cls_rig_add_lens (rig, placement->input, placement->lens, &to_lens);
  return TRUE;
}

ClsRig *
cls_rig_new_from_placements (const ClsPlacement *placements, guint n, GError **error)
{
  g_autoptr (ClsRig) rig = cls_rig_new ();

  if (n == 0) {
    cls_fail (error, CLS_ERROR_SETTINGS, "there is no camera; link one to sink_0");
    return NULL;
  }
  for (guint i = 0; i < n; i++)
    if (!add_placement (rig, &placements[i], error))
      return NULL;
  return g_steal_pointer (&rig);
}
