#include "media/sphere.h"

#include "media/box.h"

#include <string.h>
#include <zlib.h>

#define RDF "xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\""

static void
append (GByteArray *out, const void *data, gsize size)
{
  g_byte_array_append (out, data, size);
}

static void
append_zeros (GByteArray *out, gsize size)
{
  g_byte_array_set_size (out, out->len + size);
  memset (out->data + out->len - size, 0, size);
}

/* An MP4 box and a PNG chunk both open with a length and a type. */
static gsize
open_box (GByteArray *out, const void *type)
{
  append_zeros (out, 4);
  append (out, type, 4);
  return out->len - CLS_BOX_HEADER;
}

static void
close_box (GByteArray *out, gsize box)
{
  GST_WRITE_UINT32_BE (out->data + box, out->len - box);
}

static void
append_zero_box (GByteArray *out, const char *type, gsize size)
{
  gsize box = open_box (out, type);
  append_zeros (out, size);
  close_box (out, box);
}

static void
append_version_1 (GByteArray *out)
{
  static const char uuid[] = "\xff\xcc\x82\x63\xf8\x55\x4a\x93\x88\x14\x58\x7a\x02\x52\x1f\xdd";
  static const char xml[] = "<?xml version=\"1.0\"?><rdf:SphericalVideo " RDF
                            " xmlns:GSpherical=\"http://ns.google.com/videos/1.0/spherical/\">"
                            "<GSpherical:Spherical>true</GSpherical:Spherical>"
                            "<GSpherical:Stitched>true</GSpherical:Stitched>"
                            "<GSpherical:StitchingSoftware>clstitch</GSpherical:StitchingSoftware>"
                            "<GSpherical:ProjectionType>equirectangular</GSpherical:ProjectionType>"
                            "</rdf:SphericalVideo>";
  gsize box = open_box (out, "uuid");
  append (out, uuid, sizeof uuid - 1);
  append (out, xml, sizeof xml - 1);
  close_box (out, box);
}

/* Zeros are version 0, one eye, no turn, and nothing cropped. */
static void
append_version_2 (GByteArray *out)
{
  append_zero_box (out, "st3d", 5);
  gsize sphere = open_box (out, "sv3d");
  gsize header = open_box (out, "svhd");
  append_zeros (out, 4);
  append (out, "clstitch", sizeof "clstitch");
  close_box (out, header);
  gsize projection = open_box (out, "proj");
  append_zero_box (out, "prhd", 16);
  append_zero_box (out, "equi", 20);
  close_box (out, projection);
  close_box (out, sphere);
}

/* The boxes from the movie down to a track's sample entry, which has its codec's name, and the
 * bytes that each has before its children. */
static const struct {
  const char *type;
  gsize prefix;
} path[] = {
    {"moov", 0}, {"trak", 0}, {"mdia", 0}, {"minf", 0}, {"stbl", 0}, {"stsd", 8}, {NULL, 0}};
enum { TRACK = 1, MEDIA_INFO = 3, ENTRY = 6 };

GByteArray *
cls_sphere_mark_moov (const guint8 *data, gsize size, int width, int height)
{
  if (!cls_box_is_whole (data, size, "moov"))
    return NULL;
  const guint8 *boxes[G_N_ELEMENTS (path)] = {data};
  for (guint depth = 1; depth <= ENTRY; depth++) {
    boxes[depth] =
        cls_box_find (boxes[depth - 1], CLS_BOX_HEADER + path[depth - 1].prefix, path[depth].type);
    if (!boxes[depth])
      return NULL;
  }
  if (!cls_box_find (boxes[MEDIA_INFO], CLS_BOX_HEADER, "vmhd"))
    return NULL;

  /* All the boxes start before what is put in, so they stay where they are. */
  GByteArray *out = g_byte_array_new ();
  const guint8 *copied = data;
  for (int depth = ENTRY; depth >= 0; depth--) {
    const guint8 *end = boxes[depth] + GST_READ_UINT32_BE (boxes[depth]);
    append (out, copied, end - copied);
    copied = end;
    if (depth == ENTRY)
      append_version_2 (out);
    else if (depth == TRACK)
      append_version_1 (out);
    close_box (out, boxes[depth] - data);
  }
  return out;
}

static void
append_xmp (GByteArray *out, int width, int height)
{
  g_autofree char *xmp = g_strdup_printf (
      "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF " RDF "><rdf:Description rdf:about=\"\""
      " xmlns:GPano=\"http://ns.google.com/photos/1.0/panorama/\""
      " GPano:ProjectionType=\"equirectangular\" GPano:UsePanoramaViewer=\"True\""
      " GPano:FullPanoWidthPixels=\"%d\" GPano:FullPanoHeightPixels=\"%d\""
      " GPano:CroppedAreaImageWidthPixels=\"%d\" GPano:CroppedAreaImageHeightPixels=\"%d\""
      " GPano:CroppedAreaLeftPixels=\"0\" GPano:CroppedAreaTopPixels=\"0\"/></rdf:RDF></x:xmpmeta>",
      width, height, width, height);
  append (out, xmp, strlen (xmp));
}

GByteArray *
cls_sphere_mark_jpeg (const guint8 *data, gsize size, int width, int height)
{
  static const char name[] = "http://ns.adobe.com/xap/1.0/";
  if (size < 6 || GST_READ_UINT16_BE (data) != 0xffd8)
    return NULL;
  /* The JFIF segment stays first. */
  gsize head = data[3] == 0xe0 ? MIN (4u + GST_READ_UINT16_BE (data + 4), size) : 2;

  GByteArray *out = g_byte_array_new ();
  append (out, data, head);
  append (out, "\xff\xe1\0\0", 4);
  append (out, name, sizeof name);
  append_xmp (out, width, height);
  GST_WRITE_UINT16_BE (out->data + head + 2, out->len - head - 2);
  append (out, data + head, size - head);
  return out;
}

GByteArray *
cls_sphere_mark_png (const guint8 *data, gsize size, int width, int height)
{
  static const char keyword[] = "XML:com.adobe.xmp";
  const gsize head = 33; /* the signature and the IHDR chunk */
  if (size < head || memcmp (data + 1, "PNG", 3) != 0)
    return NULL;

  GByteArray *out = g_byte_array_new ();
  append (out, data, head);
  open_box (out, "iTXt");
  append (out, keyword, sizeof keyword);
  append_zeros (out, 4); /* not compressed, and in no language */
  append_xmp (out, width, height);
  guint length = out->len - head - CLS_BOX_HEADER;
  GST_WRITE_UINT32_BE (out->data + head, length);
  guint32 check = GUINT32_TO_BE ((guint32) crc32 (0, out->data + head + 4, length + 4));
  append (out, &check, 4);
  append (out, data + head, size - head);
  return out;
}
