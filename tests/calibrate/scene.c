#include "scene.h"

#include <math.h>
#include <string.h>

#define DEGREE (G_PI / 180)

static double
lattice (int x, int y, int z)
{
  guint32 hash = (guint32) x * 73856093U ^ (guint32) y * 19349663U ^ (guint32) z * 83492791U;

  hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
  hash = (hash ^ hash >> 12) * 0x297a2d39U;
  return (hash >> 16) / 32768.0 - 1;
}

/* Smooth, from -1 to 1, with @frequency bumps a unit. */
static double
bumps (const double at[3], double frequency)
{
  int cell[3];
  double blend[3][2], sum = 0;

  for (int i = 0; i < 3; i++) {
    double position = (at[i] + 2) * frequency, t = position - (int) position;

    cell[i] = (int) position;
    blend[i][1] = t * t * (3 - 2 * t);
    blend[i][0] = 1 - blend[i][1];
  }
  for (int i = 0; i < 8; i++) {
    int x = i & 1, y = i >> 1 & 1, z = i >> 2;

    sum +=
        blend[0][x] * blend[1][y] * blend[2][z] * lattice (cell[0] + x, cell[1] + y, cell[2] + z);
  }
  return sum;
}

static double
shade (World world, const double ray[3])
{
  if (world == WORLD_BLANK || (world == WORLD_SHORE && fabs (ray[1]) > 3 * DEGREE))
    return 120;

  double detail = 45 * bumps (ray, 19) + 45 * bumps (ray, 57);
  if (world == WORLD_FIELD)
    return (ray[1] < 0 ? 200 : 60) + detail / 3;
  return 120 + detail;
}

static void
turn (double *a, double *b, double degrees)
{
  double c = cos (degrees * DEGREE), s = sin (degrees * DEGREE), old = *a;

  *a = c * old - s * *b;
  *b = s * old + c * *b;
}

void
shot_ray (const Shot *shot, guint width, double x, double y, double ray[3])
{
  double radius = hypot (x, y) + 1e-9, half = shot->fov / 2 * DEGREE, out = radius / (width / 2.0);
  double angle = shot->fisheye ? out * half : atan (out * tan (half));

  ray[0] = x / radius * sin (angle);
  ray[1] = y / radius * sin (angle);
  ray[2] = cos (angle);
  turn (&ray[0], &ray[1], shot->roll);
  turn (&ray[1], &ray[2], shot->pitch);
  turn (&ray[2], &ray[0], shot->yaw);
}

static ClsLuma
film (const Filming *filming, const Shot *shot, guint width, guint height)
{
  guint8 *pixels = g_malloc_n (width, height);

  for (guint row = 0; row < height; row++) {
    for (guint column = 0; column < width; column++) {
      double x = column - (width - 1) / 2.0, y = row - (height - 1) / 2.0, ray[3];

      shot_ray (shot, width, x, y, ray);

      double value = shade (filming->world, ray) * (filming->gain > 0 ? filming->gain : 1);
      if (filming->noise > 0)
        value += filming->noise * sqrt (3) * g_test_rand_double_range (-1, 1);
      if (filming->round && hypot (x, y) > MIN (width, height) / 2.0)
        value = 4;
      if (filming->caption && row > height * 3 / 4)
        value = lattice ((int) column / 4, (int) row / 4, 0) > 0 ? 255 : 0;
      pixels[row * width + column] = (guint8) CLAMP (value + 0.5, 0, 255);
    }
  }
  return (ClsLuma){pixels, width, height, width};
}

Footage *
footage_new (const Filming *filming, const Shot *shots, guint n)
{
  Footage *footage = g_new0 (Footage, 1);
  guint width = filming->width ? filming->width : 520,
        height = filming->height ? filming->height : 390;

  footage->n = n;
  footage->blocks = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < n; i++) {
    char *name = g_strdup_printf ("cam%u", i);
    Shot shot = shots[i];

    g_ptr_array_add (footage->blocks, name);
    footage->inputs[i] = (ClsCalibrateInput){
        name, width, height, shot.rotation, MAX (filming->n_moments, 1), footage->moments[i], 0};
    for (guint moment = 0; moment < footage->inputs[i].n_moments; moment++) {
      footage->moments[i][moment] = film (filming, &shot, width, height);
      g_ptr_array_add (footage->blocks, (gpointer) footage->moments[i][moment].pixels);
      shot.yaw += shot.drift;
    }
  }
  return footage;
}

void
footage_free (Footage *footage)
{
  g_ptr_array_unref (footage->blocks);
  g_free (footage);
}

void
footage_join (Footage *footage)
{
  ClsLuma *first = footage->moments[0];
  guint8 *pixels = g_malloc_n (first->stride, 2 * first->height);

  for (guint row = 0; row < 2 * first->height; row++)
    memcpy (pixels + row * first->stride,
        footage->moments[row % 2][0].pixels + row / 2 * first->stride, first->stride);
  g_ptr_array_add (footage->blocks, pixels);
  *first = (ClsLuma){pixels, 2 * first->width, first->height, 2 * first->stride};
  footage->inputs[0].width *= 2;
  footage->n = 1;
}
