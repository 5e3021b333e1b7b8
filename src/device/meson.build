core_sources += embedded_kernels
core_sources += files(
  'binary-cache.c',
  'device.c',
  'event.c',
  'format.c',
  'frame.c',
  'host.c',
  'kernel.c',
  'profile.c',
  'program.c',
  'select.c',
  'source.c',
  'status.c',
  'transfer.c',
)
