#include "filter/launch.h"

/* Enough that a core which comes late, or is taken away, holds up little of the frame. */
#define BANDS_PER_CORE 8

ClsLaunch
cls_launch_rows (const ClsDevice *device, guint columns, guint rows)
{
  if (!device->is_cpu)
    return (ClsLaunch){{{columns, rows}, {32, 4}}, 1};

  guint band = CLS_DIV_UP (rows, BANDS_PER_CORE * device->compute_units);

  return (ClsLaunch){{.items = {1, CLS_DIV_UP (rows, band)}}, band};
}
