test_env = {
  'CLS_TEST_DATA': meson.project_source_root() / '..' / 'shared' / 'data',
  'POCL_SIGFPE_HANDLER': '0',
}
as_gpu_env = test_env + {'CLS_DEVICE_AS_GPU': '1'}

subdir('core')
subdir('elements')
subdir('bench')
