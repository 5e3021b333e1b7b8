/* Reads a Kalibr camchain as a rig. The world's axes are those of cam0. */
#pragma once

#include "rig/rig.h"

/* @text is from cls_text_clean(), and is changed. */
ClsRig *cls_camchain_parse (char *text, const char *name, GError **error);
