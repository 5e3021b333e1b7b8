/* OpenCV's MultiBandBlender on the overlap of two pictures' first planes, as three channels. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#include "picture.h"

typedef struct BlendPeer BlendPeer;

BlendPeer *blend_peer_new (
    const TestPicture *left, const TestPicture *right, guint overlap, guint levels);
void blend_peer_run (gpointer peer);
void blend_peer_free (BlendPeer *peer);

G_END_DECLS
