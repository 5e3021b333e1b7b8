foreach name : ['files', 'layout']
  program = executable('test-rig-' + name, name + '.c', 'support.c', dependencies: core_dep,
    c_args: [
      '-DCLS_SAMPLES="@0@"'.format(meson.current_source_dir() / 'samples'),
      '-DCLS_LOCALES="@0@"'.format(meson.current_build_dir()),
    ])
  test('rig-' + name, program, args: seeded, env: test_env,
    protocol: 'tap', timeout: 300, suite: 'host')
endforeach

probe = executable('rig-probe', 'probe.c', dependencies: core_dep)

# The distribution's own Python is the one that has its OpenCV.
peer_python = find_program('/usr/bin/python3', 'python3')
foreach peer : ['hugin', 'opencv']
  test('rig-' + peer, peer_python, args: ['-B', files(peer + '.py')], depends: probe,
    env: test_env + {'CLS_RIG_PROBE': probe.full_path()}, timeout: 300, suite: 'host')
endforeach

# libFuzzer comes with Clang. Another compiler only keeps the targets compiling.
foreach name : ['fuzz-rig', 'fuzz-lens']
  if cc.get_id() == 'clang'
    fuzzing = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
    executable(name, name + '.c', rig_sources, include_directories: core_inc, link_with: core_lib,
      dependencies: core_deps, c_args: fuzzing, link_args: fuzzing, build_by_default: false)
  else
    static_library(name, name + '.c', dependencies: core_dep)
  endif
endforeach
