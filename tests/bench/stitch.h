/* The dual-fisheye camera of the benchmark. */
#pragma once

#include <glib.h>

/* FFmpeg's filter for it, as a format for the canvas's width and height. */
#define BENCH_V360 "v360=dfisheye:e:ih_fov=195:iv_fov=195:w=%u:h=%u"

/* The text of its rig file, for a canvas as large as the stream. */
char *bench_fisheye_rig (guint width, guint height);
