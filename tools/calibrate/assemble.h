/* From pairs of cameras to a first rig. */
#pragma once

#include "calibrate/links.h"

/* Gives the cameras of @model, whose kind of lens is set, their focal lengths and poses. Returns
 * the matches of those @links that fit the result. */
GArray *cls_assemble (ClsRigModel *model, const GArray *links);
