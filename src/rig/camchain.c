#include "rig/camchain.h"

#include "rig/camera.h"
#include "rig/lens-file.h"
#include "rig/text.h"

#include <math.h>
#include <string.h>

/* The rotation of a 4 by 4 transform. */
static gboolean
read_rotation (const ClsTree *tree, const ClsNode *node, ClsRotation *rotation, GError **error)
{
  double t[4][4];

  if (cls_tree_numbers (tree, node, (double *) t, 16, 16, error) < 0)
    return FALSE;

  double normal[3];

  cls_cross (t[0], t[1], normal);

  double defect = fabs (cls_dot (normal, t[2]) - 1);

  for (guint i = 0; i < 3; i++) {
    defect += fabs (cls_dot (t[i], t[i]) - 1);
    memcpy (rotation->m[i], t[i], sizeof rotation->m[i]);
  }
  return defect < 0.05 || cls_fail_at (error, tree->name, node->line,
                              "the top left 3 by 3 of %s is not a rotation", node->key);
}

/* From the axes of the camera before to those of @camera. */
static gboolean
read_step (const ClsTree *tree, const ClsNode *before, const ClsNode *camera, ClsRotation *step,
    GError **error)
{
  const ClsNode *direct = cls_node_child (camera, "T_cn_cnm1");
  const ClsNode *from = cls_node_child (before, "T_cam_imu"),
                *to = cls_node_child (camera, "T_cam_imu");
  ClsRotation first, second;

  if (direct)
    return read_rotation (tree, direct, step, error);
  if (!from || !to)
    return cls_fail_at (
        error, tree->name, camera->line, "%s has no T_cn_cnm1 to say where it looks", camera->key);
  if (!read_rotation (tree, from, &first, error) || !read_rotation (tree, to, &second, error))
    return FALSE;
  first = cls_rotation_inverse (&first);
  *step = cls_rotation_multiply (&second, &first);
  return TRUE;
}

/* Sorts the camN maps by N, and returns how many there are, or 0 with an error. */
static guint
list_cameras (const ClsTree *tree, const ClsNode *cameras[CLS_MAX_CAMERAS], GError **error)
{
  guint n = 0;

  for (const ClsNode *node = tree->root->first; node; node = node->next) {
    guint64 index;

    if (!g_str_has_prefix (node->key, "cam") ||
        !g_ascii_string_to_unsigned (node->key + strlen ("cam"), 10, 0, G_MAXUINT64, &index, NULL))
      continue;
    if (index >= CLS_MAX_CAMERAS || cameras[index]) {
      cls_fail_at (error, tree->name, node->line,
          "%.40s is one too many; a rig has cam0 to cam%d, once each", node->key,
          CLS_MAX_CAMERAS - 1);
      return 0;
    }
    cameras[index] = node;
    n = MAX (n, (guint) index + 1);
  }
  if (n == 0)
    cls_fail_at (error, tree->name, tree->root->line,
        "neither a Hugin or PTGui project nor a Kalibr camchain with cam0; a single calibration "
        "goes into a pad's lens");
  for (guint i = 0; i < n; i++)
    if (!cameras[i]) {
      cls_fail_at (
          error, tree->name, cameras[n - 1]->line, "there is a cam%u, but no cam%u", n - 1, i);
      return 0;
    }
  return n;
}

ClsRig *
cls_camchain_parse (char *text, const char *name, GError **error)
{
  g_autoptr (ClsTree) tree = cls_tree_parse (text, name, error);
  g_autoptr (ClsRig) rig = cls_rig_new ();
  const ClsNode *cameras[CLS_MAX_CAMERAS] = {NULL};
  guint n = tree ? list_cameras (tree, cameras, error) : 0;
  ClsRotation to_lens = cls_rotation_from_angles (0, 0, 0), step = to_lens;

  for (guint i = 0; i < n; i++) {
    ClsLens lens;

    if (!cls_lens_read_kalibr (&lens, tree, cameras[i], error) ||
        (i > 0 && !read_step (tree, cameras[i - 1], cameras[i], &step, error)))
      return NULL;
    to_lens = cls_rotation_multiply (&step, &to_lens);
    cls_rig_add_lens (rig, i, &lens, &to_lens);
  }
  return n ? g_steal_pointer (&rig) : NULL;
}
