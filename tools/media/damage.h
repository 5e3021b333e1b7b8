/* Tells damage in a file's pictures. Decoders pass over it without a word, so the packets that the
 * demuxer gives are looked at, and compared with the frames that come of them. */
#pragma once

#include <gst/gst.h>

typedef enum {
  CLS_DAMAGE_NONE,
  CLS_DAMAGE_BEFORE, /* if frames are missing before this one, the camera did not leave them out */
  CLS_DAMAGE_HERE,
} ClsDamageKind;

typedef struct ClsDamage ClsDamage;

ClsDamage *cls_damage_new (void);
void cls_damage_free (ClsDamage *self);

/* @pad is the demuxer's, and has to stop before @self is freed. */
void cls_damage_watch (ClsDamage *self, GstPad *pad);

/* Call it for each decoded @frame, in order. */
ClsDamageKind cls_damage_judge (ClsDamage *self, GstBuffer *frame);

/* The latest timestamp before @stop of a broken packet that no frame has followed, or 0. */
GstClockTime cls_damage_last_broken (ClsDamage *self, GstClockTime stop);
