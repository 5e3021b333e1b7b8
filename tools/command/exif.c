#include "command/exif.h"

#include "rig/rotation.h"

#include <libexif/exif-data.h>
#include <math.h>

#define FULL_FRAME_DIAGONAL 43.267 /* mm */

static guint
read_short (ExifData *data, ExifIfd directory, ExifTag tag)
{
  const ExifEntry *entry = exif_content_get_entry (data->ifd[directory], tag);
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2)
    return 0;
  return exif_get_short (entry->data, exif_data_get_byte_order (data));
}

void
cls_exif_read (const char *path, ClsCalibrateInput *input)
{
  static const guint rotations[] = {[3] = 180, [6] = 90, [8] = 270};
  ExifData *data = exif_data_new_from_file (path);
  if (!data)
    return;
  guint orientation = read_short (data, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
  guint focal = read_short (data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM);
  exif_data_unref (data);

  if (orientation < G_N_ELEMENTS (rotations))
    input->rotation = rotations[orientation];
  if (focal > 0) {
    double width = FULL_FRAME_DIAGONAL * input->width / hypot (input->width, input->height);
    input->fov_hint = CLS_DEGREES (2 * atan (width / 2 / focal));
  }
}
