/* The metadata by which players know a full equirectangular sphere. */
#pragma once

#include <glib.h>

/* A copy of @data with the metadata in it, or NULL if @data is something else. */
typedef GByteArray *(*ClsSphereMarker) (const guint8 *data, gsize size, int width, int height);

/* Both versions of the Spherical Video metadata, in an MP4's moov box. The box grows, so it has to
 * stand after the samples. */
GByteArray *cls_sphere_mark_moov (const guint8 *data, gsize size, int width, int height);

/* Photo Sphere XMP. */
GByteArray *cls_sphere_mark_jpeg (const guint8 *data, gsize size, int width, int height);
GByteArray *cls_sphere_mark_png (const guint8 *data, gsize size, int width, int height);
