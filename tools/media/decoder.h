/* The pipeline behind a reader: it finds one stream in a file, and decodes it into a sink. */
#pragma once

#include "media/reader.h"

typedef struct ClsDecoder ClsDecoder;

/* It runs at once. What goes wrong with the file shows in cls_decoder_failure(). */
ClsDecoder *cls_decoder_new (const char *path, const ClsReadParams *params, GError **error);
void cls_decoder_free (ClsDecoder *self);

/* Seeks and queries go to it. */
GstElement *cls_decoder_sink (ClsDecoder *self);

/* NULL at the end, after an error, and if nothing moves for long though the disk answers. */
GstSample *cls_decoder_pull (ClsDecoder *self);

/* The first reason that an element gave, or NULL. */
const char *cls_decoder_failure (ClsDecoder *self);

/* All but the duration. It is complete once there was a sample. */
ClsFileInfo cls_decoder_info (ClsDecoder *self);

ClsDamage *cls_decoder_damage (ClsDecoder *self);
