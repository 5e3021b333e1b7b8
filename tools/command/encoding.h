/* How the panorama is stored: container, codec, encoder and size. */
#pragma once

#include "command/options.h"

/* What viewers take a JPEG to hold. jpegenc stores any other range and matrix as they come. */
#define CLS_JPEG_CAPS "video/x-raw,format=Y444,colorimetry=1:4:7:1"

typedef struct {
  const char *description; /* as a piece of a pipeline */
  guint delay;             /* samples that it puts before the sound, and that no muxer takes off */
  gboolean takes_surround;
} ClsSoundEncoder;

typedef struct {
  const char *extension;
  const char *muxer;        /* NULL for a still */
  const char *codecs;       /* that it holds, with a space between them; the usual ones first */
  ClsSoundEncoder sound[2]; /* the best first */
  gboolean marks_spheres;
} ClsContainer;

typedef struct {
  const ClsContainer *container;
  ClsSize size;
  const char *element;          /* the encoder's name */
  const char *format;           /* of the raw frames that it takes */
  char *video;                  /* the encoder and its parser, as a piece of a pipeline */
  const ClsSoundEncoder *sound; /* NULL if none is installed */
} ClsEncoding;

/* By the output's extension. It also checks --codec and --bitrate against it. */
const ClsContainer *cls_container_find (const ClsOptions *options, GError **error);

/* For a picture of @natural size whose cameras have @depth bits. */
gboolean cls_encoding_choose (ClsEncoding *self, const ClsContainer *container,
    const ClsOptions *options, ClsSize natural, guint depth, GError **error);
void cls_encoding_clear (ClsEncoding *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClsEncoding, cls_encoding_clear)
