# Built into the binary. They name each other, and the host names them, without a folder.
kernel_files = files(
  'convert.cl',
  'disparity_cpu.cl',
  'disparity_gpu.cl',
  'disparity_job.h',
  'disparity_match.h',
  'disparity_prefilter.cl',
  'lanes.h',
  'plane.h',
  'pyramid.cl',
)

embedded_kernels = custom_target('embedded-kernels',
  input: kernel_files,
  output: 'embedded.c',
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'])
