/* Which cameras overlap, by their features. */
#pragma once

#include "calibrate/consensus.h"

typedef struct {
  guint camera[2];
  GArray *candidates; /* all that look alike, true or not */
  ClsConsensus consensus;
} ClsLink;

/* Returns ClsLinks, the most trusted first. Fails unless they join all cameras into one. */
GArray *cls_links_find (const ClsRigModel *model, ClsLensType lens_type, GError **error);

#define cls_link_at(links, index) (&g_array_index (links, ClsLink, index))
