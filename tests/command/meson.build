# These run the command, and need FFmpeg and GNU parallel.
command_tests = ['chapters', 'damage', 'files', 'frames', 'panorama', 'sound', 'sync']

command_env = environment(test_env)
command_env.prepend('PATH', command_dir)
command_env.set('G_TEST_SRCDIR', meson.current_source_dir())
command_support = static_library('command-support', 'support.c', dependencies: glib_dep)

foreach name : command_tests
  test('command-' + name,
    executable('test-command-' + name, name + '.c',
      link_with: command_support,
      dependencies: media_dep),
    args: seeded,
    env: command_env,
    depends: [clstitch_command, plugin, recording_plugin],
    protocol: 'tap',
    timeout: 300,
    suite: 'command')
endforeach
