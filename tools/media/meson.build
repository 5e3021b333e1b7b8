media_deps = [core_dep, gst_dep, gst_video_dep, dependency('gstreamer-app-1.0'),
  dependency('gstreamer-pbutils-1.0'), dependency('zlib')]
media_dep = declare_dependency(
  link_with: static_library('clstitch-media',
    'avi.c', 'box.c', 'chapters.c', 'colours.c', 'conversion.c', 'damage.c', 'decoder.c',
    'frames.c', 'losses.c', 'quicktime.c', 'reader.c', 'recording.c', 'sound.c', 'sphere.c',
    'timestamps.c', 'transport.c',
    include_directories: '..',
    dependencies: media_deps,
    gnu_symbol_visibility: 'hidden',
    pic: true),
  include_directories: '..',
  dependencies: media_deps)
