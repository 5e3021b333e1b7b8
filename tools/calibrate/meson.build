calibrate_deps = [core_dep, cc.find_library('vl', has_headers: 'vl/sift.h'), dependency('cminpack')]

calibrate_lib = static_library('calibrate',
  'adjust.c', 'assemble.c', 'calibrate.c', 'canvas.c', 'circle.c', 'consensus.c', 'crop.c',
  'feature.c', 'geometry.c', 'horizon.c', 'level.c', 'links.c', 'match.c', 'model.c',
  'mosaic.c', 'patches.c', 'picture.c', 'result.c', 'sphere.c', 'warnings.c',
  include_directories: include_directories('..'),
  c_args: '-DG_LOG_DOMAIN="calibrate"',
  dependencies: calibrate_deps,
  # Matching and correlation are written for the vectoriser.
  override_options: ['optimization=3'])

calibrate_dep = declare_dependency(
  link_with: calibrate_lib,
  include_directories: include_directories('..'),
  dependencies: calibrate_deps)
