/* What the command can do. */
#pragma once

#include "command/options.h"

typedef gboolean ClsJobFunc (const ClsOptions *options, GError **error);

ClsJobFunc cls_job_stitch, cls_job_calibrate;
