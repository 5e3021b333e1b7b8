test_env = environment()
test_env.set('CLS_TEST_DATA', meson.project_source_root() / '..' / 'shared' / 'data')
test_env.set('POCL_SIGFPE_HANDLER', '0')

subdir('core')
subdir('elements')
subdir('bench')
