/* The search for a path, against a scalar reference that goes from top to bottom. */
#pragma once

#include "support.h"

/* Asserts that the kernel's path through random costs is as cheap as any. The costs' square roots
 * lie between the two bounds. */
void seam_path_check (gint rows, gint reach, gint least_root, gint most_root);
