/* A Hugin project in memory, with Hugin's parameters and units: angles in degrees, positions in the
 * pixels of an image's own width and height. */
#pragma once

#include "base/limits.h"
#include "rig/projection.h"

/* Right and bottom are exclusive. All zero is no crop. */
typedef struct {
  int left, right, top, bottom;
} ClsCrop;

static inline gboolean
cls_crop_is_set (const ClsCrop *crop)
{
  return crop->right > crop->left && crop->bottom > crop->top;
}

typedef struct {
  char *name; /* owned by the project; images that share one come from one stream */
  guint width, height;
  ClsProjection lens;
  gboolean circular; /* its crop is round, as that of Hugin's circular fisheye */
  double fov;        /* across the whole width */
  double yaw, pitch, roll;
  double a, b, c; /* radial distortion */
  double d, e;    /* shift of the centre */
  double g, t;    /* shear */
  double translation[3], plane_yaw, plane_pitch;
  ClsCrop crop;
  /* PTGui's way: fov, distortion and shift refer to the crop, not to the whole picture. */
  gboolean lens_in_crop;

  double exposure;      /* EV */
  double red, blue;     /* white balance */
  double vignetting[4]; /* factors of r^0, r^2, r^4 and r^6 */
  double vignetting_shift[2];
  gboolean linear; /* its codes are proportional to light */

  /* Images with the same number above 0 have one lens, or stand in one stack. The writer links
   * those of fov, a, b, c, d, e, g and t that are equal within a lens. */
  guint lens_group, stack_group;
  gboolean disabled;
} ClsImage;

/* A rectilinear image that changes nothing; size and fov are still to be set. */
#define CLS_IMAGE_INIT                                                           \
  {                                                                              \
    .lens = CLS_PROJECTION_RECTILINEAR, .red = 1, .blue = 1, .vignetting = { 1 } \
  }

typedef enum {
  CLS_MASK_EXCLUDE,
  CLS_MASK_INCLUDE,
  CLS_MASK_EXCLUDE_STACK,
  CLS_MASK_INCLUDE_STACK,
  CLS_MASK_EXCLUDE_LENS,
} ClsMaskKind;

typedef struct {
  guint image;
  ClsMaskKind kind;
  guint n_points;
  double (*points)[2]; /* owned by the project */
} ClsMask;

typedef struct {
  guint image[2];
  double x[2], y[2];
} ClsControlPoint;

#define CLS_USUAL_COMPRESSION 100 /* of the general Panini */

typedef struct {
  ClsProjection projection;
  double shape[3];     /* of the general Panini: compression, tops, bottoms */
  guint width, height; /* Hugin makes an odd equirectangular width even */
  double fov;          /* across the whole width, before the crop */
  ClsCrop crop;
  double exposure; /* EV */
} ClsPanorama;

typedef struct {
  ClsPanorama panorama;
  GArray *images; /* of ClsImage */
  GArray *masks;  /* of ClsMask */
  GArray *points; /* of ClsControlPoint */
} ClsProject;

ClsProject *cls_project_new (void);
void cls_project_free (ClsProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsProject, cls_project_free)

#define cls_project_image(project, index) (&g_array_index ((project)->images, ClsImage, index))

/* Reads a Hugin .pto or a PTGui text .pts. @length may be -1; @name stands in the messages. */
ClsProject *cls_project_parse (const char *text, gssize length, const char *name, GError **error);
ClsProject *cls_project_load (const char *path, GError **error);

/* The text of a .pto. The format cannot hold a double quote or a line break in a file name: those
 * are written as %22, %0A and %0D, which keeps distinct names distinct and the file whole. */
char *cls_project_to_pto (const ClsProject *project);
