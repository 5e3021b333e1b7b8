/* Finds from their sound how two recordings lie against each other. */
#pragma once

#include "media/recording.h"

typedef enum {
  CLS_SYNC_NO_SOUND, /* one of the two has no sound track, or a silent one */
  CLS_SYNC_NO_MATCH,
  CLS_SYNC_LIKELY, /* it rests on one or two pieces of sound */
  CLS_SYNC_SURE,
} ClsSyncVerdict;

typedef struct {
  ClsSyncVerdict verdict;
  const ClsRecording *silent; /* for CLS_SYNC_NO_SOUND */
  /* The camera's second t is the reference's second offset + (1 + drift) * t. Both are 0 without
   * a match. */
  double offset, drift;
  guint n_agreeing, n_pieces; /* the pieces of sound that agree, of those that both recorded */
  /* How many seconds at the end of the time that both recorded hold no agreeing piece. */
  double unconfirmed;
} ClsSync;

/* The two may have started some six minutes apart. Fails only if a file cannot be read. */
gboolean cls_sync_find (
    const ClsRecording *reference, const ClsRecording *camera, ClsSync *sync, GError **error);
