project('gst-clstitch', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-DCLS_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wno-unused-parameter', '-Wmissing-prototypes', '-Wshadow'),
  language: 'c')

gst_version = '>= 1.22'
glib_dep = dependency('glib-2.0', version: '>= 2.66')
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
opencl_dep = dependency('OpenCL')
libm_dep = cc.find_library('m', required: false)

subdir('kernels')
subdir('src')
subdir('gst')
subdir('tools')
subdir('pipelines')
subdir('tests')
