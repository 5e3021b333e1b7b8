/* Films a made-up world with cameras whose truth is known. It has its own arithmetic of lenses and
 * angles, so that it shares no mistake with the product. */
#pragma once

#include "calibrate/calibrate.h"

typedef struct {
  double yaw, pitch, roll; /* Hugin's */
  double fov;
  gboolean fisheye;
  guint rotation; /* the tag */
  double drift;   /* degrees of yaw from one moment to the next */
} Shot;

typedef enum {
  WORLD_CLOUDS, /* detail everywhere */
  WORLD_SHORE,  /* detail only along the horizon */
  WORLD_FIELD,  /* a bright sky over dark ground */
  WORLD_BLANK,
} World;

typedef struct {
  World world;
  guint width, height; /* 0 for 520x390 */
  guint n_moments;     /* 0 for 1 */
  gboolean round;      /* black outside the inscribed circle */
  gboolean caption;    /* burnt in, the same in every camera */
  double gain, noise;  /* 0 for 1; codes */
} Filming;

typedef struct {
  guint n;
  ClsCalibrateInput inputs[CLS_MAX_CAMERAS]; /* named cam0, cam1, ... */
  ClsLuma moments[CLS_MAX_CAMERAS][CLS_MAX_MOMENTS];
  GPtrArray *blocks;
} Footage;

Footage *footage_new (const Filming *filming, const Shot *shots, guint n);
void footage_free (Footage *footage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Footage, footage_free)

/* Makes one frame of the first two cameras, side by side. */
void footage_join (Footage *footage);

/* The world's ray through a point, given in pixels from the centre of a picture @width wide. */
void shot_ray (const Shot *shot, guint width, double x, double y, double ray[3]);
