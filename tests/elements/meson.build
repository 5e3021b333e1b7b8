# A test is one line: its name, and its files.
element_tests = {
  'blend': files('blend.c'),
  'change': files('change.c'),
  'cldisparity': files('cldisparity.c'),
  'endurance': files('endurance.c', 'driver-shim.c'),
  'faults': files('faults.c', 'driver-shim.c'),
  'live': files('live.c'),
  'memory': files('memory.c'),
  'negotiation': files('negotiation.c'),
  'stitch': files('stitch.c'),
  'storm': files('storm.c'),
  'timing': files('timing.c'),
  'clconvert': files('clconvert.c'),
  'clpyramid': files('clpyramid.c'),
}

element_deps = [
  gst_support_dep,
  application_dep,
  dependency('gstreamer-app-1.0', version: gst_version),
  dependency('gstreamer-check-1.0', version: gst_version),
  dependency('gstreamer-controller-1.0', version: gst_version),
]
sanitizer_aids = {'thread': files('glib-locks.c'), 'address,undefined': files('glib-quarks.c')}
element_support_dep = declare_dependency(
  sources: sanitizer_aids.get(get_option('b_sanitize'), []),
  link_with: static_library('element-support', 'scene.c', 'support.c', dependencies: element_deps),
  dependencies: element_deps)

# A GStreamer object that is left at exit fails the test.
element_env = test_env + {'GST_TRACERS': 'leaks', 'G_DEBUG': 'fatal-warnings'}
if get_option('b_sanitize') == 'thread'
  # ThreadSanitizer stops checking in a process that was forked beside other threads.
  element_env += {'CK_FORK': 'no'}
endif

# malloc counts as in use the freed blocks that glibc and GLib keep for each thread.
extra_env = {
  'endurance': {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0', 'G_SLICE': 'always-malloc'},
}

# These run a second time, with a GPU's queues and transfers.
also_as_gpu = ['clpyramid', 'endurance', 'faults', 'memory', 'storm']

foreach name, sources : element_tests
  program = executable('test-element-' + name, sources, dependencies: element_support_dep)
  foreach suffix, env : {'': element_env, '-as-gpu': element_env + as_gpu_env}
    if suffix == '' or name in also_as_gpu
      test('element-' + name + suffix, program, args: '--seed=R02S00000001000000020000000300000004',
        env: env + extra_env.get(name, {}), depends: plugin, timeout: 300, suite: 'elements')
    endif
  endforeach
endforeach

test('cldisparity-accuracy', find_program('cldisparity-accuracy.py'), env: test_env, depends: plugin,
  protocol: 'tap', timeout: 300, suite: 'peers')
