test_env = {
  'CLS_TEST_DATA': meson.project_source_root() / '..' / 'shared' / 'data',
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'POCL_SIGFPE_HANDLER': '0',
}
as_gpu_env = test_env + {
  'CLS_DEVICE_AS_GPU': '1',
  'POCL_MAX_WORK_GROUP_SIZE': '32',
  'POCL_WORK_GROUP_METHOD': 'loops', # compiles faster
}

subdir('core')
subdir('rig')
subdir('calibrate')
subdir('elements')
subdir('bench')
subdir('command')
subdir('manual')
