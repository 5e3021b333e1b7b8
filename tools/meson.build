subdir('calibrate')
subdir('media')
subdir('sync')
subdir('elements')
subdir('command')

clstitch_command = executable('clstitch', command_sources,
  c_args: '-DCLS_PLUGINS_FROM_BINDIR="@0@"'.format(plugins_from_bindir),
  dependencies: [calibrate_dep, sync_dep, dependency('gio-2.0'), dependency('libexif')],
  install: true)
command_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir() / 'elements'}, method: 'prepend')

install_man('../docs/clstitch.1')
install_data('stitch-in-parts')
