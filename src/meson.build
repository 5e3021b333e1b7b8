core_sources = []
core_deps = [glib_dep, opencl_dep, libm_dep]

subdir('base')
subdir('device')
subdir('rig')
subdir('filter')
subdir('blend')

core_inc = include_directories('.', '../kernels')
core_lib = static_library('clstitch-core', core_sources,
  include_directories: core_inc,
  dependencies: core_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core_dep = declare_dependency(link_with: core_lib, include_directories: core_inc, dependencies: core_deps)
