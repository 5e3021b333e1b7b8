/* What lies between a decoder and a reader, as pieces of a pipeline. */
#pragma once

#include "media/reader.h"

/* For decoded sound or pictures of @caps. */
char *cls_conversion_describe (const ClsReadParams *params, GstCaps *caps, gboolean still);

/* A recorder's inputs have no places around the listener, so they go to our channels in turn: 1 and
 * 3 left, 2 and 4 right. This is how much of @input, one of @n_inputs, goes to @channel. */
float cls_conversion_share (guint input, guint n_inputs, guint channel, guint n_channels);
