sync_deps = [media_dep, dependency('gstreamer-fft-1.0')]
sync_dep = declare_dependency(
  link_with: static_library('clstitch-sync', 'correlate.c', 'sync.c', 'votes.c',
    dependencies: sync_deps),
  dependencies: sync_deps)
