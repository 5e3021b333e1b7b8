# A test is one line: its name, and its files. Those that launch kernels run twice, the second time
# through the GPU's code paths, and .ci/run runs both under Oclgrind too.
kernel_tests = {
  'blend-exposure': files('blend-exposure.c'),
  'blend-pair': files('blend-pair.c', 'blend-reference.c'),
  'blend-place': files('blend-place.c'),
  'blend-random': files('blend-random.c'),
  'blend-meet': files('blend-meet.c'),
  'blend-rig': files('blend-rig.c'),
  'blend-seam': files('blend-seam.c', 'seam-path.c', 'seam-scene.c'),
  'blend-parallax': files('blend-parallax.c'),
  'convert': files('convert.c'),
  'disparity': files('disparity.c'),
  'frame': files('frame.c'),
  'pyramid': files('pyramid.c'),
}

host_tests = {
  'device': files('device.c'),
}

support_deps = [core_dep, dependency('libpng'), dependency('libjpeg')]
core_support_dep = declare_dependency(
  link_with: static_library('core-support', 'picture.c', 'picture-file.c', 'support.c',
    'blend-support.c', 'rig-support.c', 'convert-reference.c', 'pyramid-reference.c',
    'disparity-reference.c',
    dependencies: support_deps),
  include_directories: include_directories('.'),
  dependencies: support_deps)
gst_support_dep = declare_dependency(
  link_with: static_library('gst-support', 'picture-gst.c', dependencies: [core_dep, gst_video_dep]),
  dependencies: [core_support_dep, gst_video_dep])

# Run by hand, a test draws a new seed and prints it.
seeded = ['--tap', '--seed=R02S00000001000000020000000300000004']

foreach name, sources : kernel_tests + host_tests
  program = executable('test-' + name, sources, dependencies: core_support_dep)
  test(name, program, args: seeded, env: test_env, protocol: 'tap', timeout: 300,
    suite: name in kernel_tests ? 'kernels' : 'host')
  if name in kernel_tests
    test(name + '-as-gpu', program, args: seeded, env: as_gpu_env, protocol: 'tap', timeout: 300,
      suite: 'kernels')
  endif
  if name == 'disparity'
    test(name + '-small-groups', program, args: seeded + ['-p', '/disparity/equals-reference/buffer'],
      env: as_gpu_env, protocol: 'tap', timeout: 300, suite: 'kernels')
  endif
endforeach
