recording_plugin = shared_module('gstclrecording',
  'plugin.c', 'recordingsrc.c', 'skip.c', 'spherical.c',
  dependencies: [media_dep, gst_base_dep, dependency('gstreamer-audio-1.0')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
