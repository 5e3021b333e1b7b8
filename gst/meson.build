plugin_sources = files(
  'gstclblend.c',
  'gstclconvert.c',
  'gstcldisparity.c',
  'gstclpyramid.c',
  'gstclpyramidpad.c',
  'gstclpyramidstream.c',
  'gstclsaggregator.c',
  'gstclsaggregatorpad.c',
  'gstclsblendbase.c',
  'gstclscaps.c',
  'gstclscontext.c',
  'gstclsglue.c',
  'gstclshost.c',
  'gstclsinputcheck.c',
  'gstclsintake.c',
  'gstclsmemory.c',
  'gstclsoutputcaps.c',
  'gstclspads.c',
  'gstclsplan.c',
  'gstclsplanner.c',
  'gstclspool.c',
  'gstclspresence.c',
  'gstclsseek.c',
  'gstclssettings.c',
  'gstclssinkpads.c',
  'gstclsstream.c',
  'gstclstitch.c',
  'gstclstransform.c',
  'gstcltransfer.c',
  'plugin.c',
)

plugin = shared_module('gstclstitch', plugin_sources,
  dependencies: [core_dep, gst_dep, gst_base_dep, gst_video_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
plugin_dir = meson.current_build_dir()

install_headers('clstitch/clstitch.h', subdir: 'gstreamer-1.0/gst/clstitch')
# What an application that includes <gst/clstitch/clstitch.h> needs.
application_dep = declare_dependency(
  include_directories: include_directories('..'),
  dependencies: [gst_dep, gst_video_dep, opencl_dep])

devenv = environment()
devenv.prepend('GST_PLUGIN_PATH', plugin_dir)
meson.add_devenv(devenv)
